"""A class's download, once its system has said whose each file is."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from autograder.classroom.lms.roster import Person
from autograder.classroom.sheets import Sheet
from autograder.classroom.tree import Part, read_parts
from autograder.course.manifest import Limits, Manifest
from autograder.errors import Refused
from autograder.submission.archives import is_archive
from autograder.submission.naming import asked_as

PLAIN = "plain"


@dataclass(eq=False)
class HandIn:
    """What one student or one group uploaded."""

    id: str  # as the download has it: a student's, a group's, or a folder's name
    authors: list[Person]  # empty for a group whose members only the roster knows
    parts: list[Part] | None = None  # None if the download lists them, but they uploaded nothing
    group: str = ""  # its name, if the download says that this is a group's
    address: str = ""  # the name under which its system takes feedback on it
    comment: str = ""  # what staff have written on it already
    submitted: datetime | None = None
    late: bool | None = None
    notes: list[str] = field(default_factory=list)  # for the student
    flags: list[str] = field(default_factory=list)  # for staff
    holds: list[str] = field(default_factory=list)  # doubts over whose it is


@dataclass
class Download:
    hand_ins: list[HandIn]
    system: str = PLAIN
    title: str = ""  # the name of the folder that holds the students
    sheet: Sheet | None = None  # the grade file in it
    feedback_folder: str = ""  # its name, which depends on the version or the language


def are_alike(hand_ins: list[HandIn], limits: Limits) -> bool:
    first, *others = (each.parts or [] for each in hand_ins)
    try:
        return all(read_parts(parts, limits) == read_parts(first, limits) for parts in others)
    except Refused:
        return False


def latest_versions(
    manifest: Manifest, files: Iterable[tuple[str, Part]]
) -> tuple[list[Part], list[str]]:
    """The files that count, and notes on the others.

    `files` come newest first, each with the name that it had before the system numbered it.
    """
    files = list(files)
    given = {name for _, (name, _) in files}
    parts, notes = [], []
    taken: dict[str, str] = {}
    for original, (name, node) in files:
        # notes-1.pdf and notes-2.pdf may be two documents, so those keep their names.
        repeats = asked_as(manifest, original) or original.endswith(".py")
        used = original if repeats or (original in given and is_archive(original)) else name
        slot = asked_as(manifest, used) or used
        if slot in taken:
            notes.append(f"Used {taken[slot]}, which was uploaded after {name}.")
        else:
            taken[slot] = name
            parts.append((used, node))
    return parts, notes
