"""What the reference, or a known mistake, returns for one of a check's cases.

It is worked out in the grader, which only the checks' own inputs reach, and is kept from student
to student. So are the answers that the confined reference gives to stand-ins.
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
from autograder.sandbox import wire
from autograder.sandbox.connection import Reply

MAX_KEPT_BYTES = 32 * 2**20
ENTRY_BYTES = 400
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
        self.compared: set[str] = set()  # judged by their values, so they leave nothing to chance
        self.kept: LRUCache[object, tuple[Any, int]] = LRUCache(
            MAX_KEPT_BYTES, getsizeof=lambda entry: min(entry[1], MAX_KEPT_BYTES)
        )

    def right(self, function: str, call: Call) -> Any:
        self.compared.add(function)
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

    def kept_answer(self, part: str, arguments: bytes) -> Reply | None:
        """What the confined reference has told a stand-in before, if it is still here."""
        if (entry := self.kept.get((part, arguments))) is None:
            return None
        value, printed = wire.decode(entry[0])
        return Reply(value, printed, repeatable=True)

    def keep_answer(self, part: str, arguments: bytes, reply: Reply) -> None:
        packed = wire.encode([reply.value, reply.printed])
        self.kept[part, arguments] = packed, len(arguments) + len(packed) + ENTRY_BYTES
