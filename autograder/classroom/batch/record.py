"""What grading one upload leaves: a small summary to hold, and the bulk to store."""

from dataclasses import dataclass, field
from enum import StrEnum

from pydantic import BaseModel

from autograder.classroom.batch.writeups import WriteUps, read_write_ups
from autograder.classroom.similarity import fingerprints
from autograder.course.assignment import Assignment
from autograder.result import Result, Status
from autograder.submission.locating import Submission
from autograder.submission.reading import Files


class Outcome(StrEnum):
    GRADED = "graded"
    NOT_STARTED = "not started"
    EMPTY = "empty upload"
    REFUSED = "refused"
    FAULT = "grader fault"
    ABSENT = "no upload"
    GONE = "gone from the download"


class Summary(BaseModel):
    outcome: Outcome
    cause: str = ""  # why there is no score
    scores: dict[str, float] = {}  # by function or file
    worth: dict[str, float] = {}
    mistakes: list[str] = []
    flags: list[str] = []
    student_seconds: float = 0
    write_ups: WriteUps = WriteUps()
    prints: dict[str, tuple[int, ...]] = {}
    outputs: dict[str, str] = {}

    @property
    def has_score(self) -> bool:
        return self.outcome in (Outcome.GRADED, Outcome.NOT_STARTED)


class Details(BaseModel):
    result: Result
    sources: dict[str, str]


@dataclass
class Record:
    summary: Summary
    details: str = ""  # as JSON
    attachments: Files = field(default_factory=dict)


def without_score(outcome: Outcome, cause: str) -> Record:
    return Record(Summary(outcome=outcome, cause=cause))


def make_record(assignment: Assignment, submission: Submission, result: Result) -> Record:
    write_ups, attachments = read_write_ups(assignment, submission)
    sources = fingerprints.own_sources(assignment, submission)
    summary = Summary(
        outcome=Outcome.GRADED if result.started else Outcome.NOT_STARTED,
        mistakes=sorted({row.mistake for row in result.rows if row.mistake}),
        flags=result.staff_flags,
        student_seconds=result.student_seconds,
        write_ups=write_ups,
        prints={
            name: tuple(fingerprints.own_prints(assignment, source))
            for name, source in sources.items()
        },
        outputs=fingerprints.output_digests(assignment, submission),
    )
    for row in result.rows:
        if row.status is Status.FAULT:
            summary.outcome, summary.cause = Outcome.FAULT, f"{row.name} {row.message}"
        if row.max_score:
            summary.scores[row.target] = summary.scores.get(row.target, 0) + row.score
            summary.worth[row.target] = round(summary.worth.get(row.target, 0) + row.max_score, 4)
    return Record(summary, Details(result=result, sources=sources).model_dump_json(), attachments)
