"""Recognising a known mistake by what the work does: in every case, or in enough of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from autograder.answers.keys import read_key, right_keys
from autograder.checks.calls import Call
from autograder.course.assignment import Assignment
from autograder.course.manifest import ANSWERS_FILE
from autograder.course.mistakes import Mistake, TypicalSlip, apply_mistake
from autograder.evidence.elements import ENOUGH_WEIGHT, WHOLE, Element, elements_of, weight_of
from autograder.evidence.observations import Observation
from autograder.evidence.reference import Raised, Unknown
from autograder.evidence.relations import wrong_values


class MistakenValues(Protocol):
    """The reference with its edits, or what a kit holds in their place."""

    @property
    def mistakes(self) -> Sequence[Mistake]: ...

    def typical(self, function: str) -> Sequence[TypicalSlip]: ...

    def mistaken(self, mistake: Mistake, call: Call) -> Any: ...


@dataclass(frozen=True)
class Replay:
    """One known mistake, set beside the student's values or one element of them."""

    values: MistakenValues
    mistake: Mistake
    element: Element = WHOLE

    def value(self, seen: Observation) -> Any:
        return self.values.mistaken(self.mistake, seen.call)

    def agrees(self, seen: Observation) -> bool:
        mistaken = self.value(seen)
        if mistaken is Raised or seen.reply.failure:
            return mistaken is Raised and bool(seen.reply.failure)
        return mistaken is not Unknown and self.element.agrees(seen, mistaken)

    def agrees_throughout(self, seen: Sequence[Observation]) -> bool:
        """On every call of every check, wrong and right ones alike."""
        # Code that only ever crashes agrees with any mistake that does, whatever the cause.
        if all(each.reply.failure for each in seen):
            return False
        wrong_first = sorted(seen, key=lambda each: not each.is_wrong)
        if not all(self.agrees(each) or self.value(each) is Unknown for each in wrong_first):
            return False
        return any(each.is_wrong and self.agrees(each) for each in wrong_first)

    def agrees_but_for_guards(self, seen: Sequence[Observation]) -> bool:
        """Code may treat an edge case apart, and so be right where the mistake is not."""
        if not self.agrees_throughout([each for each in seen if each.is_wrong]):
            return False
        known = [each for each in seen if self.value(each) is not Unknown]
        matched = [each.reply.value for each in known if each.complaint]
        guarded = [each for each in known if not self.agrees(each)]
        return weight_of(matched) >= 2 * ENOUGH_WEIGHT and len(guarded) <= len(matched)

    def is_refuted(self, seen: Sequence[Observation], elements: Sequence[Element]) -> bool:
        """Whether the work is right somewhere that the mistake is not, if only in one element."""
        return any(
            not (each.reply.failure or element.is_wrong(each))
            and not Replay(self.values, self.mistake, element).agrees(each)
            and self.value(each) is not Unknown
            for element in elements
            for each in seen
        )


def known_mistakes_in(values: MistakenValues, seen: Sequence[Observation]) -> list[Replay]:
    """Those that the work agrees with throughout."""
    return _best_fits(_replays(values, seen, WHOLE), seen)


def typical_slips_in(values: MistakenValues, seen: Sequence[Observation]) -> list[Replay]:
    """Those that give the work's values, if that can hardly be chance."""
    cases = [each for each in seen if not each.call.is_derived]  # a kit holds no others
    # A slip in a loop may leave no value at all where the loop has no pass to make.
    with_values = [each for each in cases if each.reply.value is not None]
    cases = with_values if len(with_values) >= 2 / 3 * len(cases) else cases
    wrong = wrong_values(cases)
    if weight_of(each.reply.value for each in wrong) < ENOUGH_WEIGHT:
        return []
    replays = (Replay(values, each) for each in values.typical(wrong[0].expectation.function))
    return _best_fits([each for each in replays if each.agrees(wrong[0])], cases)


def partly_agreeing(
    values: MistakenValues,
    element: Element,
    wrong: Sequence[Observation],
    seen: Sequence[Observation],
) -> Iterator[tuple[Replay, bool]]:
    """The known mistakes that give many of the `wrong` values, and whether each gives them all."""
    agreed = [
        (each, {n for n, case in enumerate(wrong) if each.agrees(case)})
        for each in _replays(values, seen, element)
    ]
    elements = [WHOLE, *elements_of(wrong)]
    agreed = [(one, cases) for one, cases in agreed if cases and not one.is_refuted(seen, elements)]
    largest = {len(wrong) - 2, len(wrong) - 1}
    for replay, cases in sorted(agreed, key=lambda pair: -len(pair[1])):
        if any(
            cases <= more and other.mistake.hint != replay.mistake.hint for other, more in agreed
        ):
            continue
        weight = weight_of(element.of(wrong[n].reply.value) for n in cases)
        if len(cases) == len(wrong) and weight >= ENOUGH_WEIGHT:
            yield replay, True
        # Two different mistakes often agree on small cases, so the largest have to agree.
        elif len(cases) >= len(wrong) / 2 and weight >= 2 * ENOUGH_WEIGHT and largest <= cases:
            yield replay, False


def _replays(values: MistakenValues, seen: Sequence[Observation], element: Element) -> list[Replay]:
    functions = {each.expectation.function for each in seen}
    known = (m for m in values.mistakes if m.target in functions and not m.is_told_by_failure)
    return [Replay(values, mistake, element) for mistake in known]


def _best_fits(replays: Sequence[Replay], seen: Sequence[Observation]) -> list[Replay]:
    """Those that agree throughout; or else those that do but for a few cases that are right."""
    exact = [each for each in replays if each.agrees_throughout(seen)]
    return exact or [each for each in replays if each.agrees_but_for_guards(seen)]


def gives_answers_of(
    assignment: Assignment, mistake: Mistake, wrong: Mapping[str, float | str]
) -> bool:
    """Whether each wrong answer is the one that the mistake gives."""
    if mistake.target != ANSWERS_FILE or not wrong:
        return False
    edited = apply_mistake(mistake, assignment.solution.files)[ANSWERS_FILE].decode()
    asked = {key: assignment.manifest.answers[key] for key in wrong}
    return right_keys(wrong, read_key(edited, asked), asked) == wrong.keys()
