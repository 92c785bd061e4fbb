"""What the last run of `autograder class` found: all that is needed without the download."""

import secrets
from collections.abc import Mapping
from datetime import datetime
from typing import Any, Self

from pydantic import BaseModel, Field

from autograder.classroom.lms.route import Route
from autograder.classroom.model.paper import Paper
from autograder.classroom.model.results import Summary
from autograder.classroom.similarity.leads import Similarity
from autograder.classroom.student import Student


class Enrolled(BaseModel):
    """A student, with the key of their record in the cache, or else the summary itself."""

    id: str
    name: str
    aliases: list[str]
    submitted: datetime | None
    late: bool | None
    team: str
    notes: list[str]
    flags: list[str]
    has_upload: bool
    upload: str  # a digest of its files
    key: str
    summary: Summary | None

    @classmethod
    def of(cls, student: Student, summary: Summary, key: str = "", upload: str = "") -> Self:
        has_upload = student.parts is not None
        return cls(
            **vars(student),
            has_upload=has_upload,
            upload=upload,
            key=key,
            summary=None if key else summary,
        )

    def student(self) -> Student:
        fields = self.model_dump(exclude={"has_upload", "upload", "key", "summary"})
        return Student(**fields, parts=[] if self.has_upload else None)


class Move(BaseModel):
    student: str
    label: str
    change: str


class Snapshot(BaseModel):
    generation: str = Field(default_factory=lambda: secrets.token_hex(8))
    paper: Paper
    system: str
    route: Route
    policy_name: str
    policy_text: str
    students: list[Enrolled]
    graded_now: int
    reused: int
    notices: list[str]
    similarity: Similarity = Field(default_factory=Similarity)
    moves: list[Move] = []

    def revised(self, changes: Mapping[str, Any]) -> Self:
        return self.model_copy(update={**changes, "generation": secrets.token_hex(8)})
