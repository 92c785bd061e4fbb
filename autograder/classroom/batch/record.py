"""What grading one upload leaves: a small summary to hold, and the bulk to store."""

import fnmatch
from dataclasses import dataclass, field
from enum import StrEnum

from pydantic import BaseModel

from autograder.answers.entries import read_entries, values_of
from autograder.classroom.batch.writeups import WriteUps, read_write_ups
from autograder.classroom.names import short_hash
from autograder.classroom.similarity.fingerprints import Fingerprints, own_fingerprints, own_sources
from autograder.course.assignment import Assignment
from autograder.course.manifest import ANSWERS_FILE, DEFAULT_EDITION, Written
from autograder.result import Result, Row, Status
from autograder.submission.locating import Submission
from autograder.submission.other_keys import numbers_in
from autograder.submission.reading import Files
from autograder.text import decode

EXCERPT_BYTES = 600


class Outcome(StrEnum):
    GRADED = "graded"
    NOT_STARTED = "not started"
    EMPTY = "empty upload"
    REFUSED = "refused"
    FAULT = "grader fault"
    ABSENT = "no upload"
    GONE = "gone from the download"


@dataclass(frozen=True, slots=True)
class CheckScore:
    """A row of the result, without its feedback."""

    target: str
    title: str
    problem: int
    score: float
    max_score: float
    status: Status
    failure: str = ""  # the same for those who failed it in the same way
    timed_out: bool = False
    unloadable: bool = False

    @property
    def name(self) -> str:
        return f"{self.target}: {self.title}"


class Summary(BaseModel):
    outcome: Outcome
    cause: str = ""  # why there is no score
    scores: dict[str, float] = {}  # by function or file
    worth: dict[str, float] = {}
    checks: list[CheckScore] = []
    edition: str = DEFAULT_EDITION
    numbers: dict[str, float] = {}  # the numeric answers, to set beside other editions' keys
    holds: list[str] = []  # reasons for which the total waits for staff
    loads_in_part: bool = False  # statements of a module had to be passed over
    mistakes: list[str] = []
    flags: list[str] = []
    student_seconds: float = 0
    write_ups: WriteUps = WriteUps()
    fingerprints: Fingerprints = Fingerprints()

    @property
    def has_score(self) -> bool:
        return self.outcome in (Outcome.GRADED, Outcome.NOT_STARTED)


class Details(BaseModel):
    result: Result
    sources: dict[str, str]
    excerpts: dict[str, str] = {}  # the start of each output file, and each typed-in answer

    def figure(self, function: str) -> Row | None:
        """The last check that took a picture of what `function` draws."""
        rows = reversed(self.result.rows)
        return next((row for row in rows if row.target == function and row.pictures), None)

    def shown_with(self, item: Written) -> list[str]:
        """The names of the figures and excerpts that a written question refers to."""
        drawn = dict.fromkeys(row.target for row in self.result.rows if row.pictures)
        return [
            name for each in item.shows for name in fnmatch.filter([*drawn, *self.excerpts], each)
        ]


@dataclass
class Record:
    summary: Summary
    details: str = ""  # as JSON
    attachments: Files = field(default_factory=dict)


def without_score(outcome: Outcome, cause: str) -> Record:
    return Record(Summary(outcome=outcome, cause=cause))


def make_record(assignment: Assignment, submission: Submission, result: Result) -> Record:
    write_ups, attachments = read_write_ups(assignment, submission)
    sources = own_sources(assignment, submission)
    details = Details(result=result, sources=sources, excerpts=_excerpts(assignment, submission))
    for item in assignment.manifest.written:
        shown = [
            row.pictures if (row := details.figure(name)) else details.excerpts[name]
            for name in details.shown_with(item)
        ]
        # The same words may be right in one edition and wrong in another.
        write_ups.answers[item.id].beside = short_hash(repr([assignment.edition, shown]), 16)
    summary = Summary(
        outcome=Outcome.GRADED if result.started else Outcome.NOT_STARTED,
        checks=[_check(row) for row in result.rows],
        edition=assignment.edition,
        numbers=numbers_in(values_of(submission.answers)),
        holds=result.holds,
        loads_in_part=any(note.cause == "passed over" for note in result.notes),
        mistakes=sorted({row.mistake for row in result.rows if row.mistake}),
        flags=result.staff_flags,
        student_seconds=result.student_seconds,
        write_ups=write_ups,
        fingerprints=own_fingerprints(assignment, submission, write_ups),
    )
    for row in result.rows:
        if row.status is Status.FAULT:
            summary.outcome, summary.cause = Outcome.FAULT, f"{row.name} {row.message}"
        if row.max_score:
            summary.scores[row.target] = summary.scores.get(row.target, 0) + row.score
            summary.worth[row.target] = round(summary.worth.get(row.target, 0) + row.max_score, 4)
    return Record(summary, details.model_dump_json(), attachments)


def _check(row: Row) -> CheckScore:
    failure = short_hash(row.failure_key or row.message, 12) if row.status is Status.FAILED else ""
    marks = (row.target, row.title, row.problem, row.score, row.max_score, row.status)
    return CheckScore(*marks, failure, row.timed_out, row.unloadable and bool(failure))


def _excerpts(assignment: Assignment, submission: Submission) -> dict[str, str]:
    manifest = assignment.manifest
    entries = read_entries(decode(submission.content(ANSWERS_FILE) or b""))
    excerpts = {
        key: entries[key.casefold()][0].text if key.casefold() in entries else ""
        for key in manifest.answers
    }
    if manifest.answers:
        # Staff's credit for autograded answers hangs on this text, so optional ones stay out.
        lines = (f"{key} = {excerpts[key]}" for key in manifest.required_answers)
        excerpts[ANSWERS_FILE] = "\n".join(lines)
    for name in manifest.outputs:
        excerpts[name] = decode((submission.content(name) or b"")[:EXCERPT_BYTES])
    return excerpts
