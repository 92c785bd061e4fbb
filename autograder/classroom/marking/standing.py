"""One student's marks, put together from the checks, staff's marks and the policy."""

from collections.abc import Mapping
from dataclasses import dataclass

from autograder.classroom.batch.record import Outcome, Summary
from autograder.classroom.marking.marks import Key, Mark, question_label
from autograder.classroom.marking.policy import Lateness, Policy
from autograder.classroom.sheets import number
from autograder.classroom.student import Student
from autograder.course.manifest import Manifest
from autograder.text import counted

NO_SCORE = {
    Outcome.ABSENT: "Nothing was handed in.",
    Outcome.EMPTY: "The upload holds no files, or only empty ones.",
    Outcome.GONE: "The latest download has no upload from this student. Staff's marks are kept.",
}


@dataclass
class Standing:
    student: Student
    summary: Summary
    points: dict[str, float | None]  # by question; None while pending
    marks: dict[str, Mark]  # by written question
    lateness: Lateness
    overrides: list[str]
    score: float | None = None  # autograded
    written: float | None = None
    penalty: float | None = None
    total: float | None = None

    @property
    def pending(self) -> list[str]:
        return [question for question, points in self.points.items() if points is None]

    @property
    def why_no_total(self) -> str:
        if self.total is not None:
            return ""
        if not self.summary.has_score:
            return self.summary.cause or NO_SCORE[self.summary.outcome]
        waits = [f"{counted(len(self.pending), 'written mark')}"] * bool(self.pending)
        waits += ["the time of hand-in"] * (self.lateness.percent is None)
        return f"Pending: {' and '.join(waits)}."


def work_out(
    student: Student,
    summary: Summary,
    manifest: Manifest,
    marks: Mapping[Key, Mark],
    policy: Policy,
) -> Standing:
    written = {question_label(item): item for item in manifest.written}
    own = {
        label: marks[student, item.id]
        for label, item in written.items()
        if (student, item.id) in marks
    }
    points: dict[str, float | None] = {}
    worth = {"": manifest.points}
    lateness = Lateness(None, 0, [])
    if summary.has_score:
        points = {**summary.scores, **{label: mark.points for label, mark in own.items()}}
        worth |= summary.worth | {label: item.points for label, item in written.items()}
        lateness = policy.lateness(student)
    standing = Standing(student, summary, points, own, lateness, [])
    overrides = policy.overrides_of(student, worth, only_total=not summary.has_score)
    for question, override in overrides.items():
        before = points.get(question)
        instead = "" if before is None else f", in place of {number(before)}"
        change = f"{question or 'The total'} is set to {number(override.points)}{instead}"
        standing.overrides.append(f"{change}: {override.reason.rstrip('.')}.")
        if question:
            points[question] = override.points
    if summary.has_score:
        standing.score = round(sum(points[target] or 0 for target in summary.scores), 4)
        if not standing.pending:
            standing.written = round(sum(points[label] or 0 for label in written), 4)
            if lateness.percent is not None:
                earned = standing.score + standing.written
                standing.penalty = min(earned, round(earned * lateness.percent / 100, 2))
                standing.total = round(earned - standing.penalty, 4)
    if "" in overrides:
        standing.total, standing.penalty = overrides[""].points, None
    return standing
