"""Checking what staff ask for, before it becomes an action. Each refusal is worded for them."""

import math
from collections.abc import Sequence

from autograder.classroom.graded import GradedClass
from autograder.classroom.marking.decisions import EVERYONE, TOTAL
from autograder.classroom.sheets import number
from autograder.errors import Refused

MAX_TEXT = 20_000


def known_students(room: GradedClass, students: Sequence[str] | None) -> Sequence[str]:
    if students is None:
        return [EVERYONE]
    if not students:
        raise Refused("No student was chosen.")
    for student in students:
        if student not in room.students:
            raise Refused(f"There is no student {student} in the class.")
    return students


def with_teams(room: GradedClass, students: Sequence[str]) -> list[str]:
    return list(
        dict.fromkeys(m for student in known_students(room, students) for m in room.team(student))
    )


def answer_digests(room: GradedClass, students: Sequence[str], question: str) -> dict[str, str]:
    """The digest of each one's answer, and of their groups' members."""
    room.refresh()
    written_worth(room, question)
    digests = {student: room.digest(student, question) for student in with_teams(room, students)}
    if not all(digests.values()):
        raise Refused("There is no graded work to mark.")
    return digests


def written_worth(room: GradedClass, question: str) -> float:
    if question not in room.written:
        raise Refused(f"There is no written question {question}.")
    return room.worth[question]


def worth_of(room: GradedClass, question: str, check: str) -> float:
    if check:
        checks = next((each.checks for each in room.summaries.values() if each.has_score), [])
        found = [
            each.max_score for each in checks if (each.target, each.title) == (question, check)
        ]
        if not found:
            raise Refused(f'{question} has no check "{check}".')
        return sum(found)
    if question != TOTAL and question not in room.worth:
        raise Refused(f"There is no question {question}.")
    return room.worth.get(question, room.manifest.points)


def require_range(value: float, least: float, most: float, what: str) -> None:
    if not (math.isfinite(value) and least <= value <= most + 1e-6):
        raise Refused(f"{what} here must be between {number(least)} and {number(most)}.")


def checked_text(text: str, needed: str = "") -> str:
    if needed and not text.strip():
        raise Refused(f"Give {needed}, for the student to read.")
    if len(text) > MAX_TEXT:
        raise Refused(f"That text is longer than the limit, {MAX_TEXT:,} characters.")
    return text.replace("\r\n", "\n").strip()
