"""One student, as the download and the roster describe them."""

from dataclasses import dataclass, field
from datetime import datetime

from autograder.classroom.names import clean, file_stem


@dataclass(eq=False)
class Student:
    id: str
    name: str
    aliases: list[str] = field(default_factory=list)  # other IDs, and the email address
    submitted: datetime | None = None  # without a zone if the LMS gives none
    late: bool | None = None  # Canvas's marker
    team: str = ""  # the same for those who share one upload
    edition: str = ""  # if the roster ties them to one
    notes: list[str] = field(default_factory=list)  # for the student
    flags: list[str] = field(default_factory=list)  # for staff

    def __post_init__(self) -> None:
        self.id = clean(self.id) or "(blank)"
        self.name = clean(self.name) or self.id

    @property
    def label(self) -> str:
        return self.id if self.name == self.id else f"{self.name} ({self.id})"

    @property
    def stem(self) -> str:
        return file_stem(self.id)
