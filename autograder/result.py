"""The one result of grading a submission, from which every report is rendered."""

from enum import StrEnum
from typing import Any, Literal

from pydantic import BaseModel, Field, model_validator

from autograder.text import printable


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    NOT_STARTED = "not started"
    WAITING = "waiting"  # for a check that has to pass first
    FAULT = "grader fault"


class Cause(StrEnum):
    """What the engine itself can find wrong with a value, a figure or a sample."""

    NO_VALUE = "no value"
    NO_DATA = "no data"
    NO_LABEL = "no label"
    NO_LEGEND = "no legend"
    NOT_NAMED = "not named"
    NO_MARKERS = "no markers"
    NOT_3D = "not 3D"
    OUT_OF_VIEW = "out of view"
    AXES_EXCHANGED = "axes exchanged"
    NO_X_VALUES = "no x values"
    FREQUENCIES = "frequencies"
    DEPENDENCE = "dependence"


class Distribution(BaseModel):
    """Observed against expected shares, from a statistical comparison that failed."""

    label: str
    outcomes: list[str]
    observed: list[float]
    expected: list[float]


class Row(BaseModel):
    """One check. Every text in it may come from the student: escape it on the way out."""

    title: str
    target: str
    problem: int
    hidden: bool
    max_score: float
    score: float = 0
    status: Status
    message: str = ""
    trace: str = ""  # of the student's own variables, in the call that the message shows
    printed: str = ""
    hint: str = ""
    mistake: str = ""  # the name of the known mistake behind the hint
    timed_out: bool = False
    unloadable: bool = False  # its whole file could not be loaded or read
    failure_key: str = ""  # the same for all who fail the same cases with the same values
    distribution: Distribution | None = None
    pictures: list[str] = Field(default_factory=list)  # SVG or PNG files in base64

    @property
    def name(self) -> str:
        return f"{self.target}: {self.title}"

    def concealed(self) -> "Row":
        """The row as it may be shown before grades are published."""
        if not self.hidden:
            return self
        shown = {"title", "target", "problem", "hidden", "max_score", "score", "status"}
        return Row(**self.model_dump(include=shown))


class WrittenRow(BaseModel):
    """A question that staff mark."""

    id: str
    problem: int
    max_score: float
    files: list[str]  # the write-ups for its problem, less untouched templates


class Note(BaseModel, frozen=True):
    """A remark for the student. Code goes by its `cause` and what it is `about`, never its text."""

    text: str
    cause: Literal["", "passed over", "flag"] = ""
    about: str = ""  # a file

    @model_validator(mode="before")
    @classmethod
    def _from_stored_text(cls, stored: Any) -> Any:
        """A class that 0.4.0 graded holds just the text."""
        return {"text": stored} if isinstance(stored, str) else stored

    def __str__(self) -> str:
        return printable(self.text)


class DataInUse(BaseModel):
    description: str
    practice: bool
    fingerprint: str
    edition: str = ""  # unless it is the default one

    @property
    def line(self) -> str:
        """How every report names the data."""
        label = "Practice data" if self.practice else "Data"
        edition = f"Edition {self.edition}. " if self.edition else ""
        return printable(f"{edition}{label}: {self.description} ({self.fingerprint})")


class Result(BaseModel):
    format_version: Literal[1] = 1
    assignment: str
    title: str
    problems: dict[int, str]
    data: DataInUse
    confinement: str
    trust: bool = False  # whether staff gave --trust
    rows: list[Row]
    written: list[WrittenRow]
    hidden_points: dict[int, dict[str, float]] = {}  # of checks not run, by problem and target
    notes: list[Note] = []  # which file was used, and the like
    staff_flags: list[str] = []
    holds: list[str] = []  # why the total waits for staff
    student_seconds: float = 0

    @property
    def score(self) -> float:
        return round(sum(row.score for row in self.rows), 4)

    @property
    def max_score(self) -> float:
        return round(sum(row.max_score for row in self.rows), 4)

    @property
    def unchecked_points(self) -> float:
        return round(sum(sum(targets.values()) for targets in self.hidden_points.values()), 4)

    @property
    def percent(self) -> float:
        return 100 * self.score / self.max_score if self.max_score else 0

    @property
    def faulty(self) -> bool:
        """Whether a check itself broke, so that `score` is not a mark."""
        return any(row.status is Status.FAULT for row in self.rows)

    @property
    def started(self) -> bool:
        return any(row.status in (Status.PASSED, Status.FAILED, Status.FAULT) for row in self.rows)

    def concealed(self) -> "Result":
        """The result as it may be shown before grades are published."""
        return self.model_copy(update={"rows": [row.concealed() for row in self.rows]})
