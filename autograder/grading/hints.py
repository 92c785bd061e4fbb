"""Recognising a known mistake by what the work does. No hint is better than a wrong one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from autograder.course.manifest import ANSWERS_FILE
from autograder.course.mistakes import Mistake, apply_mistake
from autograder.grading.cases import Observation
from autograder.grading.reference import Raised, ReferenceValues
from autograder.result import Row, Status
from autograder.submission.answers import is_right, read_answer, read_entries


@dataclass
class Clues:
    """What one check saw."""

    observations: list[Observation] = field(default_factory=list)
    suspicions: dict[str, Callable[[], bool]] = field(default_factory=dict)  # by mistake
    answers: dict[str, float | str] = field(default_factory=dict)  # the wrong ones


def add_hints(values: ReferenceValues, judged: Sequence[tuple[Row, Clues]]) -> None:
    failed = [(row, clues) for row, clues in judged if row.status is Status.FAILED]
    for target in dict.fromkeys(row.target for row, _ in failed):
        known = [mistake for mistake in values.assignment.mistakes if mistake.target == target]
        # What a waiting check saw came from a broken part, and says nothing of this function.
        own = [c for row, c in judged if row.target == target and row.status is not Status.WAITING]
        seen = [observation for clues in own for observation in clues.observations]
        replayed = [m for m in known if not m.symptom and _behaves_like(values, m, seen)]
        for row, clues in failed:
            if row.target == target:
                fitting = replayed or [m for m in known if _shows(values, m, row, clues)]
                if len({mistake.hint for mistake in fitting}) == 1:
                    row.hint, row.mistake = fitting[0].hint, fitting[0].name


def _behaves_like(values: ReferenceValues, mistake: Mistake, seen: list[Observation]) -> bool:
    """Whether the two agree on every call of every check, wrong and right ones alike."""
    # Code that only ever crashes agrees with any mistake that does, whatever the cause.
    if not any(each.complaint for each in seen) or all(each.reply.failure for each in seen):
        return False
    for each in sorted(seen, key=lambda each: not each.complaint):
        mistaken = values.mistaken(mistake, each.call)
        if (mistaken is Raised) != bool(each.reply.failure):
            return False
        if mistaken is not Raised and not each.agrees_with(mistaken):
            return False
    return True


def _shows(values: ReferenceValues, mistake: Mistake, row: Row, clues: Clues) -> bool:
    if mistake.name in clues.suspicions:
        try:
            return bool(clues.suspicions[mistake.name]())
        except Exception:  # the work is too far gone for the question to apply
            return False
    if mistake.symptom:
        return bool(mistake.symptom.search(row.message))
    if mistake.target != ANSWERS_FILE or not clues.answers:
        return False
    assignment = values.assignment
    edited = read_entries(apply_mistake(mistake, assignment.reference_files)[ANSWERS_FILE].decode())
    return all(
        is_right(given, read_answer(edited[key.casefold()], key, assignment.manifest.answers[key]))
        for key, given in clues.answers.items()
    )
