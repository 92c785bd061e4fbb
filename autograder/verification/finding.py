"""One line of the table that `autograder verify` prints."""

from dataclasses import dataclass, field
from enum import StrEnum


class Kind(StrEnum):
    REFERENCE = "reference"
    STUBS = "stubs"
    CORRECT = "correct solution"
    MISTAKE = "known mistake"
    NONSENSE = "nonsense"
    STRUCTURE = "structure"


@dataclass
class Finding:
    kind: Kind
    name: str
    outcome: str
    gaps: list[str] = field(default_factory=list)
