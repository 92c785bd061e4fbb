"""Recognising a known mistake by what the work does: in every case, or in enough of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from autograder.answers.keys import read_key, right_keys
from autograder.checks.calls import Call, show
from autograder.course.assignment import Assignment
from autograder.course.manifest import ANSWERS_FILE
from autograder.course.mistakes import Mistake, TypicalSlip, apply_mistake
from autograder.grading.cases import Observation
from autograder.grading.feedback.relations.pairs import (
    ENOUGH_EVIDENCE,
    WHOLE,
    Pair,
    Piece,
    Relation,
    evidence,
    pieces_of,
)
from autograder.grading.feedback.relations.search import find_relation, wrong_values
from autograder.grading.reference import Raised


class Unknown:
    """Stands for a value that a kit does not hold."""


class MistakenValues(Protocol):
    """The reference with its edits, or what a kit holds in their place."""

    @property
    def mistakes(self) -> Sequence[Mistake]: ...

    def typical(self, function: str) -> Sequence[TypicalSlip]: ...

    def mistaken(self, mistake: Mistake, call: Call) -> Any: ...


@dataclass
class Replay:
    """One known mistake, set beside the student's values or one piece of them."""

    values: MistakenValues
    mistake: Mistake
    piece: Piece = WHOLE

    def value(self, seen: Observation) -> Any:
        return self.values.mistaken(self.mistake, seen.call)

    def agrees(self, seen: Observation) -> bool:
        mistaken = self.value(seen)
        if mistaken is Raised or seen.reply.failure:
            return mistaken is Raised and bool(seen.reply.failure)
        return mistaken is not Unknown and self.piece.agrees(seen, mistaken)

    def agrees_throughout(self, seen: Sequence[Observation]) -> bool:
        """On every call of every check, wrong and right ones alike."""
        # Code that only ever crashes agrees with any mistake that does, whatever the cause.
        if all(each.reply.failure for each in seen):
            return False
        wrong_first = sorted(seen, key=lambda each: not each.complaint)
        if not all(self.agrees(each) or self.value(each) is Unknown for each in wrong_first):
            return False
        return any(each.complaint and self.agrees(each) for each in wrong_first)

    def agrees_but_for_guards(self, seen: Sequence[Observation]) -> bool:
        """Code may treat an edge case apart, and so be right where the mistake is not."""
        wrong = [each for each in seen if each.complaint]
        if not self.agrees_throughout(wrong):
            return False
        known = [each for each in seen if self.value(each) is not Unknown]
        matched = [each.reply.value for each in known if WHOLE.is_wrong(each)]
        guarded = [each for each in known if not self.agrees(each)]
        return evidence(matched) >= 2 * ENOUGH_EVIDENCE and len(guarded) <= len(matched)

    def is_refuted(self, seen: Sequence[Observation], pieces: Sequence[Piece]) -> bool:
        """Whether the work is right somewhere that the mistake is not, if only in one piece."""
        return any(
            not (each.reply.failure or piece.is_wrong(each))
            and not Replay(self.values, self.mistake, piece).agrees(each)
            and self.value(each) is not Unknown
            for piece in pieces
            for each in seen
        )


def best_fits(replays: Sequence[Replay], seen: Sequence[Observation]) -> list[Replay]:
    """Those that agree throughout; or else those that do but for a few cases that are right."""
    exact = [each for each in replays if each.agrees_throughout(seen)]
    return exact or [each for each in replays if each.agrees_but_for_guards(seen)]


def typical_slips_in(values: MistakenValues, seen: Sequence[Observation]) -> list[Replay]:
    """Those that give the work's values, if that can hardly be chance."""
    cases = [each for each in seen if not each.call.is_derived]  # a kit holds no others
    # A slip in a loop may leave no value at all where the loop has no pass to make.
    with_values = [each for each in cases if each.reply.value is not None]
    cases = with_values if len(with_values) >= 2 / 3 * len(cases) else cases
    wrong = wrong_values(cases)
    is_constant = len({show(each.reply.value) for each in cases if not each.reply.failure}) < 2
    if is_constant or evidence(each.reply.value for each in wrong) < ENOUGH_EVIDENCE:
        return []
    replays = (Replay(values, each) for each in values.typical(wrong[0].expectation.function))
    return best_fits([each for each in replays if each.agrees(wrong[0])], cases)


def partly_agreeing(
    replays: Sequence[Replay], wrong: Sequence[Observation], seen: Sequence[Observation]
) -> Iterator[tuple[Replay, bool]]:
    """The mistakes that give many of the `wrong` values, and whether each gives them all."""
    agreed = [(each, {n for n, case in enumerate(wrong) if each.agrees(case)}) for each in replays]
    pieces = [WHOLE, *pieces_of(wrong)]
    agreed = [(one, cases) for one, cases in agreed if cases and not one.is_refuted(seen, pieces)]
    largest = {len(wrong) - 2, len(wrong) - 1}
    for replay, cases in sorted(agreed, key=lambda pair: -len(pair[1])):
        if any(
            cases <= more and other.mistake.hint != replay.mistake.hint for other, more in agreed
        ):
            continue
        weight = evidence(replay.piece.of(wrong[n].reply.value) for n in cases)
        if len(cases) == len(wrong) and weight >= ENOUGH_EVIDENCE:
            yield replay, True
        # Two different mistakes often agree on small cases, so the largest have to agree.
        elif len(cases) >= len(wrong) / 2 and weight >= 2 * ENOUGH_EVIDENCE and largest <= cases:
            yield replay, False


def beside_a_slip(
    replays: Sequence[Replay], wrong: Sequence[Observation]
) -> tuple[Replay, Relation] | None:
    """The only mistake whose values become the student's by one slip, such as rounding."""
    # So many pairs of a mistake and a slip are tried that one would fit a few round numbers.
    if evidence(each.reply.value for each in wrong) < 3 * ENOUGH_EVIDENCE:
        return None
    found = []
    for replay in replays:
        pairs = [Pair(each, WHOLE, replay.value(each)) for each in wrong]
        has_values = all(pair.base is not Raised and pair.base is not Unknown for pair in pairs)
        if not has_values or any(map(replay.agrees, wrong)):
            continue
        if (relation := find_relation(pairs, only_slips=True)) and relation.is_exact:
            found.append((replay, relation))
    return found[0] if len(found) == 1 else None


def gives_answers_of(
    assignment: Assignment, mistake: Mistake, wrong: Mapping[str, float | str]
) -> bool:
    """Whether each wrong answer is the one that the mistake gives."""
    if mistake.target != ANSWERS_FILE or not wrong:
        return False
    edited = apply_mistake(mistake, assignment.reference_files)[ANSWERS_FILE].decode()
    asked = {key: assignment.manifest.answers[key] for key in wrong}
    return right_keys(wrong, read_key(edited, asked), asked) == wrong.keys()
