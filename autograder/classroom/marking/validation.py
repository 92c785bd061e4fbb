"""Checking what staff ask for, before it becomes an action. Each refusal is worded for them."""

import math
from collections.abc import Sequence

from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import EVERYONE, TOTAL
from autograder.classroom.sheets import number
from autograder.errors import Refused

MAX_TEXT = 20_000


def known_students(cohort: Cohort, students: Sequence[str] | None) -> Sequence[str]:
    if students is None:
        return [EVERYONE]
    if not students:
        raise Refused("No student was chosen.")
    for student in students:
        if student not in cohort.students:
            raise Refused(f"There is no student {student} in the class.")
    return students


def with_teams(cohort: Cohort, students: Sequence[str]) -> list[str]:
    return list(
        dict.fromkeys(
            m for student in known_students(cohort, students) for m in cohort.team(student)
        )
    )


def answer_digests(cohort: Cohort, students: Sequence[str], question: str) -> dict[str, str]:
    """The digest of each one's answer, and of their groups' members."""
    cohort.refresh()
    written_worth(cohort, question)
    digests = {
        student: cohort.digest(student, question) for student in with_teams(cohort, students)
    }
    if not all(digests.values()):
        raise Refused("There is no graded work to mark.")
    return digests


def written_worth(cohort: Cohort, question: str) -> float:
    if question not in cohort.paper.written:
        raise Refused(f"There is no written question {question}.")
    return cohort.paper.worth[question]


def worth_of(cohort: Cohort, question: str, check: str, students: Sequence[str] | None) -> float:
    """By the first of `students` who has a result, as a published one may have other checks."""
    summaries = map(cohort.summary, [*(students or []), *cohort.students])
    summary = next((each for each in summaries if each.has_score), None)
    if check:
        checks = summary.checks if summary else []
        if not (found := [c.max_score for c in checks if (c.target, c.title) == (question, check)]):
            raise Refused(f'{question} has no check "{check}".')
        return sum(found)
    worth = {TOTAL: cohort.paper.manifest.points} | cohort.paper.worth
    worth |= summary.worth if summary else {}
    if question not in worth:
        raise Refused(f"There is no question {question}.")
    return worth[question]


def require_range(value: float, least: float, most: float, what: str) -> None:
    if not (math.isfinite(value) and least <= value <= most + 1e-6):
        raise Refused(f"{what} here must be between {number(least)} and {number(most)}.")


def checked_text(text: str, needed: str = "") -> str:
    if needed and not text.strip():
        raise Refused(f"Give {needed}, for the student to read.")
    if len(text) > MAX_TEXT:
        raise Refused(f"That text is longer than the limit, {MAX_TEXT:,} characters.")
    return text.replace("\r\n", "\n").strip()
