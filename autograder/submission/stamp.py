"""The note, in a kit and in what is packed from it, of the edition and data that the work had."""

import json
from pathlib import PurePosixPath

from pydantic import BaseModel, ValidationError

from autograder.course.assignment import Assignment
from autograder.course.manifest import DEFAULT_EDITION
from autograder.errors import Refused
from autograder.submission.reading import Files
from autograder.text import decode, shorten

STAMP_FILE = "data-stamp.json"
MAX_BYTES = 20_000
MAX_VALUE = 400


class Stamp(BaseModel, defer_build=True):
    format_version: int = 2
    assignment: str
    data: str  # the fingerprint
    practice: bool
    # Version 1 had neither, and its kits were of the default edition.
    edition: str = DEFAULT_EDITION
    parameters: dict[str, str] = {}  # so that no edit or upgrade changes a label's meaning unseen


def make_stamp(assignment: Assignment) -> bytes:
    data = assignment.data.in_use
    stamp = Stamp(
        assignment=assignment.name,
        data=data.fingerprint,
        practice=data.practice,
        edition=assignment.edition,
        parameters=_parameters(assignment),
    )
    return (json.dumps(stamp.model_dump(), indent=1) + "\n").encode()


def read_stamps(name: str, files: Files) -> list[Stamp]:
    stamps = []
    for path, content in sorted(files.items()):
        if PurePosixPath(path).name == STAMP_FILE and len(content) < MAX_BYTES:
            try:
                stamps.append(Stamp.model_validate_json(decode(content)))
            except ValidationError:
                continue  # says nothing either way
    return [stamp for stamp in stamps if stamp.assignment == name]


def refuse_other_kits(assignment: Assignment, files: Files) -> None:
    stamps, ours = read_stamps(assignment.name, files), assignment.data.in_use
    own = [stamp for stamp in stamps if stamp.edition == assignment.edition]
    if stamps and not own:
        raise Refused(
            f"This work is from edition {shorten(stamps[0].edition, 40)}, which this class was not "
            f"given. It has not been marked. Work in your own class's kit, and pack it there."
        )
    if own and ours.fingerprint not in [stamp.data for stamp in own]:
        kind = "the practice data" if own[-1].practice else "other data"
        raise Refused(
            f"This work was done on {kind} ({shorten(own[-1].data, 12)}), and the grader has "
            f"{ours.description} ({ours.fingerprint}). It has not been marked. Staff: grade it "
            f"with the data that its kit was released with, using --data."
        )


def changed_parameters(assignment: Assignment, files: Files) -> list[str]:
    """Why the total has to wait, if the edition's numbers are no longer those of the work's kit."""
    holds = []
    for stamp in read_stamps(assignment.name, files):
        if stamp.edition == assignment.edition:
            ours, theirs = _parameters(assignment), stamp.parameters
            changed = [name for name in ours if theirs.get(name, ours[name]) != ours[name]]
            if not changed:
                return []
            name = changed[0]
            holds = [
                f"Its kit had {name} = {shorten(theirs[name], 60)}, but it was graded with "
                f"{shorten(ours[name], 60)}. The course has changed since that kit was released."
            ]
    return holds


def _parameters(assignment: Assignment) -> dict[str, str]:
    """Only plain values read the same in every run and version."""
    texts = {name: repr(value) for name, value in assignment.parameters.given.items()}
    return {n: shorten(text, MAX_VALUE) for n, text in texts.items() if " at 0x" not in text}
