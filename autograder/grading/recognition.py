"""Recognising a known mistake by what the work does."""

from collections.abc import Mapping, Sequence

from autograder.course.assignment import Assignment
from autograder.course.manifest import ANSWERS_FILE
from autograder.course.mistakes import Mistake, apply_mistake
from autograder.grading.cases import Observation
from autograder.grading.reference import Raised, ReferenceValues
from autograder.submission.answers import Unreadable, is_right, read_answer, read_entries


def behaves_like(values: ReferenceValues, mistake: Mistake, seen: Sequence[Observation]) -> bool:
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
