"""What every worker needs to know, and when an earlier result still holds."""

import sys
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.classroom.names import digest
from autograder.course.layout import PACKAGE

if TYPE_CHECKING:
    from autograder.course.assignment import Assignment

LIBRARIES = ("numpy", "matplotlib")


@dataclass(frozen=True)
class Job:
    """Light to import and to send, so that a worker's launcher warms up while the rest loads."""

    name: str
    course: Path | None  # None for the course that came with the program, wherever that is
    data: Path | None
    trusted: bool
    private: tuple[Path, ...]
    grader_digest: str
    editions: tuple[str, ...]  # those that the class was given
    edition: str = ""  # the edition to which the roster ties these students


def grader_digest(assignment: "Assignment") -> str:
    """A digest of all that a mark depends on, other than the submission."""
    source, data = assignment.source, assignment.data.files
    engine = [path for path in PACKAGE.rglob("*.py") if "_course" not in path.parts]
    # Rewording the handout or the rubric changes no mark.
    checks = [
        path
        for path in source.rglob("*")
        if path.is_file()
        and not any(
            part.startswith((".", "__pycache__")) for part in path.relative_to(source).parts
        )
        and path.relative_to(source).parts[0] not in ("handout.md", "rubric.toml", "correct")
    ]
    files = {f"engine/{path.relative_to(PACKAGE).as_posix()}": path.read_bytes() for path in engine}
    files |= {f"checks/{path.relative_to(source).as_posix()}": path.read_bytes() for path in checks}
    files |= {f"data/{file}": content for file, content in data.items()}
    versions = map(version, [*LIBRARIES, *assignment.manifest.libraries])
    return digest(repr([sys.version_info[:2], *versions]), files)
