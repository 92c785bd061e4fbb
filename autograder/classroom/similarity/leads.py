"""What a comparison finds. Leads are for staff to review, and change no marks."""

from dataclasses import dataclass, field
from enum import StrEnum


class LeadKind(StrEnum):
    REFERENCE = "reference"
    OUTSIDE = "outside"
    SAME_OUTPUT = "same output"
    SAME_CODE = "same code"
    CLOSE = "close"
    LIBRARY = "library"


class Medium(StrEnum):
    CODE = "code"
    PROSE = "prose"
    OUTPUT = "output"


@dataclass(frozen=True)
class Author:
    """A student, who stands for their team, or a work from outside the class."""

    label: str
    key: str  # of the work in the store
    student: str = ""  # the ID


@dataclass(frozen=True)
class Likeness:
    """Of two parts, each a file or a written answer."""

    medium: Medium
    first: str  # the part of the lead's first author
    second: str
    share: float  # of the shorter one's fingerprints
    has_markers: bool = False


@dataclass
class Match:
    author: Author
    parts: list[Likeness]

    @property
    def has_markers(self) -> bool:
        return any(each.has_markers for each in self.parts)


@dataclass
class Lead:
    """One work, and the others that are like it."""

    kind: LeadKind
    first: Author
    matches: list[Match]
    defines: list[str] = field(default_factory=list)  # a library's functions and classes

    @property
    def authors(self) -> list[Author]:
        return [self.first, *(match.author for match in self.matches)]

    @property
    def students(self) -> list[str]:
        return [author.student for author in self.authors if author.student]

    @property
    def is_code(self) -> bool:
        return any(part.medium is Medium.CODE for part in self.matches[0].parts)


@dataclass
class Similarity:
    leads: list[Lead] = field(default_factory=list)
    pairs_left_out: int = 0
    folders: dict[str, int] = field(default_factory=dict)  # of --compare, with the works in each
    unread: list[str] = field(default_factory=list)  # what in them could not be read, and why
