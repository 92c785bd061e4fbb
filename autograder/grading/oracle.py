"""What the reference, or a known mistake, returns for a call. Kept from student to student."""

import contextlib
import pickle
from collections.abc import Callable
from typing import Any

from autograder.checks.calls import Call
from autograder.checks.shrinking import Candidate, Make, Route
from autograder.course.assignment import Assignment
from autograder.course.mistakes import Mistake, apply_mistake
from autograder.course.modules import Modules, call_quietly
from autograder.errors import GraderFault
from autograder.grading.memo import Memo
from autograder.grading.reference import Reference
from autograder.sandbox.launcher import Launcher

MAX_KEPT_BYTES = 32 * 2**20
VALUE_BYTES = 8000  # allowed for a value, besides the size of its call
CALL_COPIES, CALL_BYTES = 4, 1000  # a call is held packed and as objects, which take more


class Raised:
    """Stands for any exception in place of a value."""


def evaluate(function: Callable[..., Any], call: Call) -> Any:
    """The arguments are copied, since a function may change them."""
    arguments, then = pickle.loads(pickle.dumps((call.arguments, call.then)))
    value = call_quietly(function, arguments)
    return value if then is None else call_quietly(value, then)


class Oracle:
    def __init__(self, launcher: Launcher, assignment: Assignment) -> None:
        self.launcher, self.assignment = launcher, assignment
        self.pure: set[str] = set()  # judged by their values, so the same call gives the same
        # One answers a student's calls of right parts; the other calls the student's parts.
        self.lender, self.borrower = (Reference(launcher, assignment, self.pure) for _ in range(2))
        self.mistaken: dict[str, Modules] = {}
        self.kept: Memo[tuple[object, bytes], tuple[Any]] = Memo(MAX_KEPT_BYTES)
        self.smaller: Memo[tuple[str, bytes, Route], tuple[Call | None]] = Memo(MAX_KEPT_BYTES)

    def right(self, function: str, call: Call) -> Any:
        self.pure.add(function)
        try:
            return self.remembered(function, getattr(self.assignment.reference, function), call)
        except Exception as error:  # an AssertionError here must not count against the student
            raise GraderFault(f"the reference's {function} raised {error!r}") from error

    def wrong(self, mistake: Mistake, call: Call) -> Any:
        if mistake.name not in self.mistaken:
            files = apply_mistake(mistake, self.assignment.reference_files)
            self.mistaken[mistake.name] = self.assignment.modules_of(files)
        function = getattr(self.mistaken[mistake.name], mistake.target)
        try:
            return self.remembered(f"mistake {mistake.name}", function, call)
        except Exception:
            return Raised

    def remembered(self, label: object, function: Callable[..., Any], call: Call) -> Any:
        digest, size = call.fingerprint
        if (kept := self.kept.get((label, digest))) is None:
            kept = self.kept.keep((label, digest), (evaluate(function, call),), size + VALUE_BYTES)
        return kept[0]

    def candidates(self, function: str, call: Call) -> Candidate | None:
        """Gives those calls that `call` shrinks to which the handout allows, if that is known."""
        test = getattr(self.assignment.domains, function, None)
        if test is None or not self.assignment.has_reference:
            return None

        def allowed(make: Make) -> Call | None:
            with contextlib.suppress(Exception):
                if evaluate(test, Call(values := make())):
                    return call.with_values(values)
            return None

        def candidate(route: Route, make: Make) -> Call | None:
            key = function, call.fingerprint[0], route
            if (kept := self.smaller.get(key)) is None:
                smaller = allowed(make)
                size = CALL_COPIES * smaller.fingerprint[1] + CALL_BYTES if smaller else 0
                kept = self.smaller.keep(key, (smaller,), size + 8 * len(route))
            return kept[0]

        return candidate

    def close(self) -> None:
        self.lender.close()
        self.borrower.close()
