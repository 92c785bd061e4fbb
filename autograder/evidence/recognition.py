"""Recognising a known mistake by what the work does: in every case, or in enough of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from autograder.answers.keys import read_key, right_keys
from autograder.checks.calls import Call
from autograder.course.assignment import Assignment
from autograder.course.manifest import ANSWERS_FILE
from autograder.course.mistakes import Mistake, TypicalSlip, apply_mistake
from autograder.evidence.coincidence import ENOUGH_WEIGHT, weight_of
from autograder.evidence.observations import Observation, Unknown, element_of, wrong_values


class MistakenValues(Protocol):
    """The reference with its edits, or what a kit holds in their place."""

    @property
    def mistakes(self) -> Sequence[Mistake]: ...

    def typical(self, function: str) -> Sequence[TypicalSlip]: ...

    def mistaken(self, mistake: Mistake, call: Call) -> Any: ...


@dataclass(frozen=True, eq=False)
class Replay:
    """One mistake, set beside the student's values."""

    values: MistakenValues
    mistake: Mistake

    def is_known(self, seen: Observation) -> bool:
        return self.values.mistaken(self.mistake, seen.call) is not Unknown

    def agrees(self, seen: Observation) -> bool:
        return seen.agrees(element_of(self.values.mistaken(self.mistake, seen.call), seen.key))

    def differs(self, seen: Observation) -> bool:
        return not self.agrees(seen) and self.is_known(seen)


def replays_of(values: MistakenValues, seen: Sequence[Observation]) -> list[Replay]:
    functions = {each.expectation.function for each in seen}
    known = (m for m in values.mistakes if m.target in functions and not m.is_told_by_failure)
    return [Replay(values, mistake) for mistake in known]


def known_mistakes_in(values: MistakenValues, seen: Sequence[Observation]) -> list[Replay]:
    """Those that the work agrees with throughout."""
    return _best_fits(replays_of(values, seen), seen)


def typical_slips_in(values: MistakenValues, seen: Sequence[Observation]) -> list[Replay]:
    """Those that give the work's values, if that can hardly be chance."""
    cases = [each for each in seen if not each.call.is_derived]  # a kit holds no others
    # A slip in a loop may leave no value at all where the loop has no pass to make.
    with_values = [each for each in cases if each.got is not None]
    cases = with_values if len(with_values) >= 2 / 3 * len(cases) else cases
    wrong = wrong_values(cases)
    if weight_of(each.got for each in wrong) < ENOUGH_WEIGHT:
        return []
    replays = (Replay(values, each) for each in values.typical(wrong[0].expectation.function))
    return _best_fits([each for each in replays if each.agrees(wrong[0])], cases)


def _best_fits(replays: Sequence[Replay], seen: Sequence[Observation]) -> list[Replay]:
    """Those that agree on every call; or else those that do but for a few calls that are right."""
    # Code that only ever crashes agrees with any mistake that does, whatever the cause.
    if all(each.reply.failure for each in seen):
        return []
    wrong = [each for each in seen if each.is_wrong]
    exact, guarded = [], []
    for replay in replays:
        if any(map(replay.differs, wrong)) or not any(map(replay.is_known, wrong)):
            continue
        # Code may treat an edge case apart, and so be right where the mistake is not.
        guards = sum(replay.differs(each) for each in seen if not each.is_wrong)
        matched = [each.got for each in wrong if each.complaint and replay.is_known(each)]
        if not guards:
            exact.append(replay)
        elif guards <= len(matched) and weight_of(matched) >= 2 * ENOUGH_WEIGHT:
            guarded.append(replay)
    return exact or guarded


def partly_agreeing(replays: Sequence[Replay], wrong: Sequence[Observation]) -> dict[Replay, bool]:
    """Those that give many of the `wrong` values, and whether each gives them all."""
    agreed = {one: {n for n, case in enumerate(wrong) if one.agrees(case)} for one in replays}
    found = {}
    for one, cases in sorted(agreed.items(), key=lambda pair: -len(pair[1])):
        if any(cases <= agreed[r] for r in replays if r.mistake.hint != one.mistake.hint):
            continue
        weight = weight_of(wrong[n].got for n in cases)
        # Two different mistakes often agree on small cases, so the largest have to agree.
        is_in_most = len(cases) >= len(wrong) / 2 and {len(wrong) - 2, len(wrong) - 1} <= cases
        if len(cases) == len(wrong) and weight >= ENOUGH_WEIGHT:
            found[one] = True
        elif is_in_most and weight >= 2 * ENOUGH_WEIGHT:
            found[one] = False
    return found


def gives_answers_of(
    assignment: Assignment, mistake: Mistake, wrong: Mapping[str, float | str]
) -> bool:
    """Whether each wrong answer is the one that the mistake gives."""
    if mistake.target != ANSWERS_FILE or not wrong:
        return False
    edited = apply_mistake(mistake, assignment.solution.files)[ANSWERS_FILE].decode()
    asked = {key: assignment.manifest.answers[key] for key in wrong}
    return right_keys(wrong, read_key(edited, asked), asked) == wrong.keys()
