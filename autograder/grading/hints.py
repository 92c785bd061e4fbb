"""Choosing the hint for a failed check. No hint is better than a wrong one."""

from collections.abc import Sequence

from autograder.course.mistakes import Mistake
from autograder.grading.clues import Clues
from autograder.grading.recognition import behaves_like, gives_answers_of
from autograder.grading.reference import ReferenceValues
from autograder.result import Row, Status


def add_hints(values: ReferenceValues, judged: Sequence[tuple[Row, Clues]]) -> None:
    """`judged` are all the checks of one target."""
    known = [m for m in values.assignment.mistakes if m.target == judged[0][0].target]
    # What a waiting check saw came from a broken part, and says nothing of this function.
    own = [clues for row, clues in judged if row.status is not Status.WAITING]
    seen = [observation for clues in own for observation in clues.observations]
    replayed = [m for m in known if not m.symptom and behaves_like(values, m, seen)]
    for row, clues in judged:
        if row.status is Status.FAILED:
            fitting = replayed or [m for m in known if _shows(values, m, row, clues)]
            if len({mistake.hint for mistake in fitting}) == 1:
                row.hint, row.mistake = fitting[0].hint, fitting[0].name


def _shows(values: ReferenceValues, mistake: Mistake, row: Row, clues: Clues) -> bool:
    if mistake.name in clues.suspicions:
        return clues.confirms(mistake.name)
    if mistake.symptom:
        return bool(mistake.symptom.search(row.message))
    return gives_answers_of(values.assignment, mistake, clues.answers)
