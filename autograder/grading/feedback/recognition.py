"""Recognising a known mistake by what the work does: in every case, or in enough of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from autograder.checks.calls import Call
from autograder.course.assignment import Assignment
from autograder.course.manifest import ANSWERS_FILE
from autograder.course.mistakes import Mistake, apply_mistake
from autograder.grading.cases import Observation
from autograder.grading.feedback.relations.pairs import (
    ENOUGH_EVIDENCE,
    WHOLE,
    Pair,
    Piece,
    Relation,
    evidence,
)
from autograder.grading.feedback.relations.search import find_relation
from autograder.grading.reference import Raised
from autograder.submission.answers import is_right, read_answer, read_entries
from autograder.submission.arithmetic import Unreadable


class Unknown:
    """Stands for a value that a kit does not hold."""


class MistakenValues(Protocol):
    """The reference with its edits, or what a kit holds in their place."""

    @property
    def mistakes(self) -> Sequence[Mistake]: ...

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

    def is_refuted(self, seen: Sequence[Observation]) -> bool:
        """Whether the work is right somewhere that the mistake is not."""
        return any(
            not (each.reply.failure or self.piece.is_wrong(each) or self.agrees(each))
            and self.value(each) is not Unknown
            for each in seen
        )


def partly_agreeing(
    replays: Sequence[Replay], wrong: Sequence[Observation], seen: Sequence[Observation]
) -> Iterator[tuple[Replay, bool]]:
    """The mistakes that give many of the `wrong` values, and whether each gives them all."""
    agreed = [(each, {n for n, case in enumerate(wrong) if each.agrees(case)}) for each in replays]
    agreed = [(each, cases) for each, cases in agreed if cases and not each.is_refuted(seen)]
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
    found = []
    for replay in replays:
        pairs = [Pair(each, WHOLE, replay.value(each)) for each in wrong]
        has_values = all(pair.base is not Raised and pair.base is not Unknown for pair in pairs)
        if has_values and (relation := find_relation(pairs, only_slips=True)):
            found.append((replay, relation))
    return found[0] if len(found) == 1 else None


def gives_answers_of(
    assignment: Assignment, mistake: Mistake, wrong: Mapping[str, float | str]
) -> bool:
    """Whether each wrong answer is the one that the mistake gives."""
    if mistake.target != ANSWERS_FILE or not wrong:
        return False
    edited = read_entries(apply_mistake(mistake, assignment.reference_files)[ANSWERS_FILE].decode())
    questions = assignment.manifest.answers
    try:
        return all(
            is_right(given, read_answer(edited[key.casefold()], key, questions[key]))
            for key, given in wrong.items()
        )
    except Unreadable:
        return False
