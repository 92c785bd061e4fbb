"""What a kit holds in place of the reference, so that it can give hints: values, and no code.

For each public case, that is what every known mistake and typical slip returns, the smallest calls
at which the known ones still fail, and a few calls like it. It follows from the public cases alone.
"""

import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from autograder.checks.calls import Call
from autograder.course.assignment import Assignment
from autograder.course.manifest import ANSWERS_FILE
from autograder.course.mistakes import Mistake, TypicalSlip
from autograder.errors import BrokenAssignment, GraderFault
from autograder.evidence.observations import Expectation, Observation
from autograder.evidence.reference import Raised, ReferenceValues, Unknown
from autograder.feedback.plain_values import from_plain, to_plain
from autograder.feedback.shrinking import neighbours
from autograder.feedback.small_calls import is_allowed, smallest
from autograder.files import short_digest
from autograder.sandbox.connection import Failure, Reply

HINTS_FILE = "hints.json"
FORMAT_VERSION = 1
MAX_VALUE_CHARACTERS = 4000


class KitHints:
    def __init__(
        self, mistakes: list[Mistake], cases: dict[str, Any], slips: dict[str, dict[str, str]]
    ) -> None:
        self.mistakes, self.cases = mistakes, cases
        self.slips = slips  # by function and name, the hint of each typical slip
        self.keys: dict[object, str] = {}

    @classmethod
    def read(cls, content: bytes) -> "KitHints":
        stored = json.loads(content)
        if stored["format_version"] != FORMAT_VERSION:
            raise GraderFault(f"{HINTS_FILE} is from another version. Get the kit again.")
        mistakes = [Mistake(**each) for each in stored["mistakes"]]
        return cls(mistakes, stored["cases"], stored["slips"])

    def key(self, function: str, call: Call) -> str:
        """Kept, as every mistake asks for it."""
        if (packed := (function, call.packed)) not in self.keys:
            self.keys[packed] = _key(function, call)
        return self.keys[packed]

    def typical(self, function: str) -> list[TypicalSlip]:
        slips = self.slips.get(function, {}).items()
        return [TypicalSlip(name=name, target=function, hint=h) for name, h in slips]

    def slip_values(self, function: str, call: Call) -> dict[str, Any]:
        """Of those that do not raise."""
        values: dict[str, Any] = self.entry(function, call).get("slips", {})
        return values

    def entry(self, function: str, call: Call) -> dict[str, Any]:
        entry: str | dict[str, Any] = self.cases.get(key := self.key(function, call), {})
        if isinstance(entry, str):  # each is read only when it is needed, as most never are
            self.cases[key] = json.loads(entry)
            return self.entry(function, call)
        return entry

    def mistaken(self, mistake: Mistake, call: Call) -> Any:
        if isinstance(mistake, TypicalSlip):
            if call.is_derived:
                return Unknown
            values = self.slip_values(mistake.target, call)
            return from_plain(values[mistake.name]) if mistake.name in values else Raised
        values = self.entry(mistake.target, call).get("mistaken", {})
        return from_plain(values[mistake.name]) if mistake.name in values else Unknown

    def calls_near(self, failed: Observation) -> Iterator[tuple[Expectation, Call]]:
        """Calls that were made from this case, each with what the same check asks of it."""
        expectation = failed.expectation
        for small in self.entry(expectation.function, failed.call).get("near", []):
            call = failed.call.with_values(from_plain(small["arguments"]))
            right = call if isinstance(failed.expected, Call) else from_plain(small["right"])
            yield replace(expectation, accepted=partial(_only, right)), call


class WorkedOutHints(KitHints):
    """The same from the reference, each entry when it is first needed."""

    def __init__(self, values: ReferenceValues) -> None:
        super().__init__(mistakes_for_kits(values.assignment), {}, {})
        self.values = values

    def typical(self, function: str) -> list[TypicalSlip]:
        return self.values.typical(function)

    def slip_values(self, function: str, call: Call) -> dict[str, Any]:
        if "slips" not in (entry := self.entry(function, call)):
            entry["slips"] = {}
            for slip in self.typical(function):
                if (value := self.values.mistaken(slip, call)) is not Raised:
                    plain = to_plain(value)
                    entry["slips"][slip.name] = plain if _is_small(plain) else to_plain(Unknown)
                    self.slips.setdefault(function, {})[slip.name] = slip.hint
        return super().slip_values(function, call)

    def replayed(self, function: str) -> list[Mistake]:
        return [
            each
            for each in self.mistakes
            if each.target == function and not each.is_told_by_failure
        ]

    def entry(self, function: str, call: Call) -> dict[str, Any]:
        if (key := self.key(function, call)) not in self.cases:
            values = {
                m.name: to_plain(self.values.mistaken(m, call)) for m in self.replayed(function)
            }
            self.cases[key] = {"mistaken": {n: v for n, v in values.items() if _is_small(v)}}
        return super().entry(function, call)

    def calls_near(self, failed: Observation) -> Iterator[tuple[Expectation, Call]]:
        function = failed.expectation.function
        if "near" not in (entry := self.entry(function, failed.call)):
            entry["near"] = []
            for call in {_key(function, each): each for each in self.derived(failed)}.values():
                with contextlib.suppress(BrokenAssignment):  # the reference cannot take it
                    right = next(failed.expectation.accepted(call))
                    right = None if isinstance(right, Call) else right
                    near = {"arguments": to_plain(call.values), "right": to_plain(right)}
                    if _is_small(near):
                        entry["near"].append(near)
                        self.entry(function, call)
        return super().calls_near(failed)

    def derived(self, case: Observation) -> Iterator[Call]:
        """Each mistake's smallest failing call; then others, as one case may fit by coincidence."""
        assignment, function = self.values.assignment, case.expectation.function
        for mistake in self.replayed(function):
            observe = partial(self.observe, mistake, case.expectation)
            first = observe(case.call)
            if first.is_wrong and (small := smallest(assignment, first, observe)) is not first:
                yield small.call
        yield from neighbours(case.call, partial(is_allowed, assignment, function))

    def observe(self, mistake: Mistake, expectation: Expectation, call: Call) -> Observation:
        value = self.values.mistaken(mistake, call)
        return expectation.judge(
            call, Reply(failure=Failure("")) if value is Raised else Reply(value)
        )

    def written(self) -> bytes:
        mistakes = [
            each.model_dump(mode="json", include={"name", "target", "hint", "symptom", "cause"})
            for each in self.mistakes
        ]
        dumps = partial(json.dumps, separators=(",", ":"), ensure_ascii=False)
        cases = {key: dumps(entry) for key, entry in self.cases.items()}
        stored = {"mistakes": mistakes, "slips": self.slips, "cases": cases}
        return dumps({"format_version": FORMAT_VERSION, **stored}).encode()


def hints_as_in_kit(values: ReferenceValues) -> KitHints | None:
    """None in a kit that was released without hints."""
    if values.assignment.has_solution:
        return WorkedOutHints(values)
    path = values.assignment.source / HINTS_FILE
    return KitHints.read(path.read_bytes()) if path.exists() else None


def mistakes_for_kits(assignment: Assignment) -> list[Mistake]:
    """The hint for a wrong answer would tell which answers are wrong."""
    return [
        each for each in assignment.solution.mistakes if each.target != ANSWERS_FILE or each.symptom
    ]


def _only(right: Any, _: Call) -> Iterator[Any]:
    yield right


def _key(function: str, call: Call) -> str:
    """A check may compute its arguments, and their last digits differ between machines."""
    text = json.dumps(to_plain(call.values))
    text = re.sub(r"\d+\.\d{9,}", lambda number: repr(float(f"{float(number[0]):.8g}")), text)
    return f"{function} {short_digest(text.encode())}"


def _is_small(plain: Any) -> bool:
    return len(json.dumps(plain)) <= MAX_VALUE_CHARACTERS
