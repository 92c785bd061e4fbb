"""What the reference, or a known mistake, returns for one of a check's cases.

It is worked out in the grader, which only the checks' own inputs reach, and is kept from student
to student. So are the answers that the confined reference gives to stand-ins.
"""

import contextlib
import itertools
import pickle
import sys
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from operator import attrgetter
from types import FrameType
from typing import Any

from cachetools import LRUCache

from autograder.checks.calls import Call
from autograder.course.assignment import Assignment
from autograder.course.mistakes import Mistake, TypicalSlip, apply_mistake
from autograder.course.modules import PREFIX, call_quietly
from autograder.errors import BrokenAssignment
from autograder.evidence.observations import Raised
from autograder.evidence.typical import typical_slips
from autograder.sandbox import wire
from autograder.sandbox.connection import Reply
from autograder.sandbox.values import Instance, Opaque, items_of, made

MAX_KEPT_BYTES = 32 * 2**20
ENTRY_BYTES = 400
VALUE_BYTES = 8000  # a value is taken to need this, besides as much as its arguments
MAX_STEPS = 100_000


def evaluate(find: Callable[[str], Any], call: Call, target: str = "") -> Any:
    """`find` gives a function, class or variable. It may change its arguments, so gets copies."""

    def follow(*values: Any) -> Any:
        first, *later = call.with_values(tuple(made(each, find) for each in values)).plan(target)
        code = find(first.name)
        value = subject = code if first.arguments is None else code(*first.arguments)
        for step in later:
            value = attrgetter(step.name)(subject) if step.name else subject
            value = value if step.arguments is None else value(*step.arguments)
        return as_received(items_of(value, call.limit, wire.MAX_ITEMS))

    return call_quietly(follow, pickle.loads(pickle.dumps(call.values)))


def as_received(value: Any) -> Any:
    """The value as it would come from a child, so that like is compared with like."""

    def convert(each: Any) -> Any:
        return (Instance if type(each).__module__.startswith(PREFIX) else Opaque).of(each)

    received = wire.decode(wire.encode(value, convert))
    return value if isinstance(received, Opaque) else received  # for a check's own comparison


class ReferenceValues:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.compared: set[str] = set()  # judged by their values, so they leave nothing to chance
        self.kept: LRUCache[object, tuple[Any, int]] = LRUCache(
            MAX_KEPT_BYTES, getsizeof=lambda entry: min(entry[1], MAX_KEPT_BYTES)
        )

    @cached_property
    def mistakes(self) -> tuple[Mistake, ...]:
        return self.assignment.solution.mistakes

    def typical(self, function: str) -> list[TypicalSlip]:
        module = self.assignment.manifest.module_of[function]
        return typical_slips(self.assignment.solution.files[module], function)

    def right(self, function: str, call: Call) -> Any:
        self.compared.add(function)
        try:
            find = partial(getattr, self.assignment.solution.reference)
            return self.remembered(function, call, lambda: evaluate(find, call, function))
        except Exception as error:  # an AssertionError here must not count against the student
            raise BrokenAssignment(f"the reference's {function} raised {error!r}") from error

    def mistaken(self, mistake: Mistake, call: Call) -> Any:
        is_untried = call.is_derived or isinstance(mistake, TypicalSlip)

        def work_out() -> Any:
            try:
                find = self.loaded(mistake)  # a stale edit may not even load
                with _few_steps() if is_untried else contextlib.nullcontext():
                    return evaluate(find, call, mistake.target)
            except Exception:
                return Raised

        return self.remembered((mistake.target, mistake.name, is_untried), call, work_out)

    def loaded(self, mistake: Mistake) -> Callable[[str], Any]:
        """Afresh each time: a mistake may keep state, and a share must not depend on past calls."""
        solution = self.assignment.solution
        if isinstance(mistake, TypicalSlip):
            file = self.assignment.manifest.module_of[mistake.target]
            names = dict(vars(solution.reference.module(file.removesuffix(".py"))))
            exec(mistake.source, names)
            return names.__getitem__
        return partial(getattr, solution.modules_of(apply_mistake(mistake, solution.files)))

    def remembered(self, code: object, call: Call, work_out: Callable[[], Any]) -> Any:
        if (entry := self.kept.get(key := (code, call.digest))) is None:
            entry = self.kept[key] = work_out(), call.size + VALUE_BYTES
        return entry[0]

    def kept_answer(self, part: str, arguments: bytes) -> Reply | None:
        """What the confined reference has told a stand-in before, if it is still here."""
        if (entry := self.kept.get((part, arguments))) is None:
            return None
        value, printed = wire.decode(entry[0])
        return Reply(value, printed, repeatable=True)

    def keep_answer(self, part: str, arguments: bytes, reply: Reply) -> None:
        packed = wire.encode([reply.value, reply.printed])
        self.kept[part, arguments] = packed, len(arguments) + len(packed) + ENTRY_BYTES


@contextlib.contextmanager
def _few_steps() -> Iterator[None]:
    """For code and calls that nobody has tried together. Only the course's own lines count."""
    steps, earlier = itertools.count(), sys.gettrace()

    def trace(frame: FrameType, event: str, argument: Any) -> Any:
        if not frame.f_globals.get("__name__", "").startswith(PREFIX):
            return None
        if next(steps) > MAX_STEPS:
            raise TimeoutError
        return trace

    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(earlier)
