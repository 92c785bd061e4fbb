"""What the reference, or a known mistake, returns for a call. Kept from student to student."""

import hashlib
import pickle
from collections.abc import Callable
from typing import Any

from autograder.checks.calls import Call
from autograder.course.assignment import Assignment
from autograder.course.mistakes import Mistake, apply_mistake
from autograder.course.modules import Modules, call_quietly
from autograder.errors import GraderFault
from autograder.grading.reference import Reference
from autograder.sandbox.launcher import Launcher

MAX_KEPT = 2000


class Raised:
    """Stands for any exception in place of a value."""


def evaluate(function: Callable[..., Any], call: Call) -> Any:
    """The arguments are copied, since a function may change them."""
    copy: Call = pickle.loads(pickle.dumps(call))
    value = call_quietly(function, copy.arguments)
    return value if copy.then is None else call_quietly(value, copy.then)


class Oracle:
    def __init__(self, launcher: Launcher, assignment: Assignment) -> None:
        self.launcher, self.assignment = launcher, assignment
        self.pure: set[str] = set()  # judged by their values, so the same call gives the same
        # One answers a student's calls of right parts; the other calls the student's parts.
        self.lender, self.borrower = (Reference(launcher, assignment, self.pure) for _ in range(2))
        self.mistaken: dict[str, Modules] = {}
        self.kept: dict[tuple[str, bytes], Any] = {}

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

    def remembered(self, label: str, function: Callable[..., Any], call: Call) -> Any:
        key = label, hashlib.blake2b(pickle.dumps(call), digest_size=16).digest()
        if key not in self.kept:
            if len(self.kept) >= MAX_KEPT:
                self.kept.clear()
            self.kept[key] = evaluate(function, call)
        return self.kept[key]

    def close(self) -> None:
        self.lender.close()
        self.borrower.close()
