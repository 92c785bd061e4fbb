"""What a kit holds in place of the reference, so that it can give hints: values, and no code.

For each public case, that is what every known mistake and typical slip returns, the smallest calls
at which the known ones still fail, and a few calls like it. It follows from the public cases alone.
"""

import contextlib
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from autograder.checks.calls import Call
from autograder.course.assignment import Assignment
from autograder.course.manifest import ANSWERS_FILE
from autograder.course.mistakes import Mistake, TypicalSlip
from autograder.errors import BrokenAssignment, GraderFault
from autograder.evidence.observations import Expectation, Observation, Raised, Unknown
from autograder.evidence.recognition import replays_of
from autograder.evidence.reference import ReferenceValues
from autograder.feedback.small_calls import neighbours, smallest
from autograder.files import short_digest
from autograder.sandbox.connection import Failure, Reply
from autograder.sandbox.values import File, Instance, New

HINTS_FILE = "hints.json"
FORMAT_VERSION = 2
MAX_VALUE_CHARACTERS = 4000
NEAR = ""  # in an entry, beside the mistakes' names: pairs of arguments and the right value
KINDS: dict[str, Any] = {  # how each kind of value that JSON lacks is made from its items
    "complex": lambda items: complex(*items),
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "dict": dict,
    "array": lambda items: np.array(items[0], items[1]).reshape(items[2]),
    "file": lambda items: File(*items),
    "instance": lambda items: Instance(*items),
    "new": lambda items: New(*items),
    "raised": lambda _: Raised,
    "unknown": lambda _: Unknown,
}

_dumps = partial(json.dumps, separators=(",", ":"), ensure_ascii=False)


class KitHints:
    def __init__(self, mistakes: list[Mistake], slips: dict[str, Any], cases: dict[str, str]):
        self.mistakes, self.cases = mistakes, cases
        self.slips = slips  # by function and name, the hint of each typical slip
        self.entries: dict[tuple[str, bytes], dict[str, Any]] = {}

    @classmethod
    def read(cls, content: bytes) -> "KitHints":
        stored = json.loads(content)
        if stored["format_version"] != FORMAT_VERSION:
            raise GraderFault(f"{HINTS_FILE} is from another version. Get the kit again.")
        mistakes = [Mistake(**each) for each in stored["mistakes"]]
        return cls(mistakes, stored["slips"], stored["cases"])

    def typical(self, function: str) -> list[TypicalSlip]:
        slips = self.slips.get(function, {}).items()
        return [TypicalSlip(name=name, target=function, hint=hint) for name, hint in slips]

    def entry(self, function: str, call: Call) -> dict[str, Any]:
        """Each is read only when it is needed, as most never are."""
        if (at := (function, call.digest)) not in self.entries:
            self.entries[at] = json.loads(self.cases.get(_key(function, call), "{}"))
        return self.entries[at]

    def mistaken(self, mistake: Mistake, call: Call) -> Any:
        entry, is_slip = self.entry(mistake.target, call), isinstance(mistake, TypicalSlip)
        if is_slip and call.is_derived:  # they are tried on the checks' own cases only
            return Unknown
        unsaid = Raised if is_slip else Unknown  # as most slips raise
        return from_plain(entry[mistake.name]) if mistake.name in entry else unsaid

    def calls_near(self, case: Observation) -> Iterator[tuple[Expectation, Call]]:
        """Calls that were made from this case, each with what the same check asks of it."""
        entry = self.entry(case.expectation.function, case.call)
        for arguments, right in from_plain(entry.get(NEAR, [])):
            call = case.call.with_values(arguments)
            accepted = partial(_only, call if isinstance(case.expected, Call) else right)
            yield replace(case.expectation, accepted=accepted), call


class WorkedOutHints(KitHints):
    """The same from the reference, each value when it is first needed."""

    def __init__(self, values: ReferenceValues) -> None:
        super().__init__(mistakes_for_kits(values.assignment), {}, {})
        self.values = values

    def typical(self, function: str) -> list[TypicalSlip]:
        return self.values.typical(function)

    def mistaken(self, mistake: Mistake, call: Call) -> Any:
        entry, is_slip = self.entry(mistake.target, call), isinstance(mistake, TypicalSlip)
        if mistake.name not in entry and not (is_slip and call.is_derived):
            value = self.values.mistaken(mistake, call)
            if not (is_slip and value is Raised):
                entry[mistake.name] = to_plain(value if _is_small(value) else Unknown)
        return super().mistaken(mistake, call)

    def calls_near(self, case: Observation) -> Iterator[tuple[Expectation, Call]]:
        if NEAR not in (entry := self.entry(case.expectation.function, case.call)):
            entry[NEAR] = []
            for call in {_key("", each): each for each in self._derived(case)}.values():
                with contextlib.suppress(BrokenAssignment):  # the reference cannot take it
                    right = next(case.expectation.accepted(call))
                    if _is_small(near := [call.values, right]):
                        entry[NEAR].append(to_plain(near))
        return super().calls_near(case)

    def _derived(self, case: Observation) -> Iterator[Call]:
        """Each mistake's smallest failing call; then others, as one case may fit by coincidence."""

        def observe(mistake: Mistake, call: Call) -> Observation:
            value = self.values.mistaken(mistake, call)
            reply = Reply(failure=Failure("")) if value is Raised else Reply(value)
            return case.expectation.judge(call, reply)

        domains = self.values.assignment.solution.domains
        for mistake in (each.mistake for each in replays_of(self, [case])):
            first = observe(mistake, case.call)
            small = smallest(first, domains, partial(observe, mistake)) if first.is_wrong else first
            if small is not first:
                yield small.call
        yield from neighbours(case, domains)

    def written(self, cases: Iterable[Observation]) -> bytes:
        """The file for these public cases."""
        for case in cases:
            function = case.expectation.function
            for slip in self.typical(function):
                if self.mistaken(slip, case.call) is not Raised:
                    self.slips.setdefault(function, {})[slip.name] = slip.hint
            for call in (case.call, *(call for _, call in self.calls_near(case))):
                for replay in replays_of(self, [case]):
                    self.mistaken(replay.mistake, call)
                self.cases[_key(function, call)] = _dumps(self.entry(function, call))
        fields = {"name", "target", "hint", "symptom", "cause"}
        mistakes = [each.model_dump(mode="json", include=fields) for each in self.mistakes]
        stored = {"mistakes": mistakes, "slips": self.slips, "cases": self.cases}
        return _dumps({"format_version": FORMAT_VERSION, **stored}).encode()


def hints_as_in_kit(values: ReferenceValues) -> KitHints | None:
    """None in a kit that was released without hints."""
    if values.assignment.has_solution:
        return WorkedOutHints(values)
    path = values.assignment.source / HINTS_FILE
    return KitHints.read(path.read_bytes()) if path.exists() else None


def mistakes_for_kits(assignment: Assignment) -> list[Mistake]:
    """The hint for a wrong answer would tell which answers are wrong."""
    return [m for m in assignment.solution.mistakes if m.target != ANSWERS_FILE or m.symptom]


def to_plain(value: Any) -> Any:
    """As JSON that a person, and the scan for leaks, can read. Each object names a kind."""
    match value:
        case np.generic():
            return to_plain(value.item())
        case None | int() | float() | str():
            return value
        case list():
            return list(map(to_plain, value))
        case complex():
            return {"complex": [value.real, value.imag]}
        case tuple():
            return {"tuple": list(map(to_plain, value))}
        case set() | frozenset():
            kind = "set" if isinstance(value, set) else "frozenset"
            return {kind: sorted(map(to_plain, value), key=repr)}
        case dict():
            return {"dict": [[to_plain(key), to_plain(item)] for key, item in value.items()]}
        case np.ndarray():
            return {"array": [to_plain(value.ravel().tolist()), value.dtype.str, list(value.shape)]}
        case File() | Instance() | New():
            return {type(value).__name__.lower(): list(map(to_plain, vars(value).values()))}
    return {"raised" if value is Raised else "unknown": []}


def from_plain(plain: Any) -> Any:
    if isinstance(plain, dict):
        [(kind, items)] = plain.items()
        return KINDS[kind](from_plain(items))
    return list(map(from_plain, plain)) if isinstance(plain, list) else plain


def _only(right: Any, _: Call) -> Iterator[Any]:
    yield right


def _key(function: str, call: Call) -> str:
    """A check may compute its arguments, and their last digits differ between machines."""
    text = json.dumps(to_plain(call.values)) + call.shape
    text = re.sub(r"\d+\.\d{9,}", lambda number: repr(float(f"{float(number[0]):.8g}")), text)
    return f"{function} {short_digest(text.encode())}"


def _is_small(value: Any) -> bool:
    return len(json.dumps(to_plain(value))) <= MAX_VALUE_CHARACTERS
