"""What grading one upload leaves: a small summary to hold, and the bulk to store."""

import fnmatch
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Literal

from pydantic import BaseModel, Field

from autograder.classroom.names import short_hash
from autograder.course.manifest import DEFAULT_EDITION, Written
from autograder.result import Result, Row, Status
from autograder.submission.reading import Files

LOGS = (".log", ".out", ".err")  # these change with each run of a script, and answer nothing


class Link(BaseModel):
    name: str
    file: str  # under written/files/
    # The student's own document may hold the answer. A figure is only shown beside it. A notebook,
    # or a document for another problem, is one click away.
    role: Literal["own", "beside", "other"] = "own"


class Final(BaseModel):
    """A final formula or number from answers.toml."""

    typed: str
    reading: str  # "" if it cannot be read
    is_right: bool


class WrittenAnswer(BaseModel):
    text: str  # what stands under the question's heading
    whole: list[str] = []  # the write-ups to show in full, as the answer may be elsewhere in them
    links: list[Link] = []
    version: str  # changes when the answer does
    beside: str = ""  # a digest of the student's figures and numbers that are shown with it
    finals: dict[str, Final] = {}  # those that are filled in, by key
    is_blank: bool = False  # nothing was handed in that may hold it

    @cached_property
    def digest(self) -> str:
        """The version of the text, and then of all that came with it. Marks are stored by this."""
        documents = {link.file for link in self.documents}
        finals = {key + "".join(final.typed.split()) for key, final in self.finals.items()}
        beside = (short_hash(" ".join(sorted(each)), 6) for each in (documents, finals) if each)
        return self.version + "".join(beside)

    @property
    def documents(self) -> list[Link]:
        """Those that a mark is about."""
        own = (link for link in self.links if link.role == "own")
        return [link for link in own if not link.name.lower().endswith(LOGS)]

    @property
    def in_view(self) -> list[Link]:
        return [link for link in self.links if link.role != "other"]


class WriteUps(BaseModel):
    answers: dict[str, WrittenAnswer] = {}
    texts: dict[str, str] = {}  # by file name


class Texts(BaseModel):
    """A work, by the name of each part: a file, or a written question."""

    code: dict[str, str] = {}
    prose: dict[str, str] = {}
    outputs: dict[str, bytes] = Field(default={}, exclude=True)


class Fingerprints(BaseModel):
    """Of each part, less those of what students were given."""

    code: dict[str, tuple[int, ...]] = {}
    prose: dict[str, tuple[int, ...]] = {}
    outputs: dict[str, str] = {}  # a digest of each
    marked: list[str] = []  # the code that has the reference's solution markers


class Outcome(StrEnum):
    GRADED = "graded"
    NOT_STARTED = "not started"
    EMPTY = "empty upload"
    REFUSED = "refused"
    FAULT = "grader fault"
    ABSENT = "no upload"
    GONE = "gone from the download"  # only in a folder of an earlier version
    CLOSED = "after closing"
    UNGRADED = "not yet graded"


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
    outcome: Outcome = Outcome.UNGRADED
    cause: str = ""  # why there is no score
    scores: dict[str, float] = {}  # by function or file
    worth: dict[str, float] = {}
    checks: list[CheckScore] = []
    digests: dict[str, str] = {}  # of each function with all that it uses, and of each file
    edition: str = DEFAULT_EDITION
    numbers: dict[str, float] = {}  # the numeric answers, to set beside other editions' keys
    holds: list[str] = []  # reasons for which the total waits for staff
    loads_in_part: bool = False  # statements of a module had to be passed over
    mistakes: list[str] = []
    flags: list[str] = []
    unconfined: bool = False
    student_seconds: float = 0
    write_ups: WriteUps = WriteUps()
    fingerprints: Fingerprints = Fingerprints()

    @property
    def has_score(self) -> bool:
        return self.outcome in (Outcome.GRADED, Outcome.NOT_STARTED)

    @cached_property
    def outline(self) -> str:
        """The same for two results from which the same marks follow."""
        scores = [(check.name, check.score, check.max_score) for check in self.checks]
        answers = {id: answer.digest for id, answer in self.write_ups.answers.items()}
        return short_hash(repr([scores, self.digests, answers, self.holds, self.edition]), 16)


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
