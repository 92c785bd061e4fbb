"""What the reference, or a known mistake, returns for one of a check's cases.

These run in the grader, on the checks' own inputs only, and are kept from student to student.
"""

import hashlib
import pickle
from collections.abc import Callable
from typing import Any

from cachetools import LRUCache

from autograder.checks.calls import Call
from autograder.course.assignment import Assignment
from autograder.course.mistakes import Mistake, apply_mistake
from autograder.course.modules import Modules, call_quietly
from autograder.errors import GraderFault

MAX_KEPT_BYTES = 32 * 2**20
VALUE_BYTES = 8000  # a value is taken to need this, besides as much as its arguments


class Raised:
    """Stands for any exception in place of a value."""


def evaluate(function: Callable[..., Any], call: Call) -> Any:
    """The arguments are copied, since a function may change them."""
    arguments, then = pickle.loads(pickle.dumps((call.arguments, call.then)))
    value = call_quietly(function, arguments)
    return value if then is None else call_quietly(value, then)


class ReferenceValues:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.mistaken_modules: dict[str, Modules] = {}
        self.kept: LRUCache[object, tuple[Any, int]] = LRUCache(
            MAX_KEPT_BYTES, getsizeof=lambda entry: min(entry[1], MAX_KEPT_BYTES)
        )

    def right(self, function: str, call: Call) -> Any:
        try:
            return self.value_of(getattr(self.assignment.reference, function), call)
        except Exception as error:  # an AssertionError here must not count against the student
            raise GraderFault(f"the reference's {function} raised {error!r}") from error

    def mistaken(self, mistake: Mistake, call: Call) -> Any:
        if mistake.name not in self.mistaken_modules:
            files = apply_mistake(mistake, self.assignment.reference_files)
            self.mistaken_modules[mistake.name] = self.assignment.modules_of(files)
        function = getattr(self.mistaken_modules[mistake.name], mistake.target)
        try:
            return self.value_of(function, call)
        except Exception:
            return Raised

    def value_of(self, function: Callable[..., Any], call: Call) -> Any:
        packed = b"".join(filter(None, call.packed))
        if (entry := self.kept.get(key := (function, hashlib.sha256(packed).digest()))) is None:
            entry = self.kept[key] = evaluate(function, call), len(packed) + VALUE_BYTES
        return entry[0]
