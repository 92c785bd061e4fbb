"""The note, in a kit and in what is packed from it, of which data the work was done on."""

import json
from pathlib import PurePosixPath

from autograder.course.assignment import Assignment
from autograder.errors import Refused
from autograder.submission.reading import Files
from autograder.text import shorten

STAMP_FILE = "data-stamp.json"


def make_stamp(assignment: Assignment) -> bytes:
    data = assignment.data.in_use
    stamp = {"format_version": 1, "assignment": assignment.name, "data": data.fingerprint}
    return (json.dumps(stamp | {"practice": data.practice}, indent=1) + "\n").encode()


def refuse_other_data(assignment: Assignment, files: Files) -> None:
    ours = assignment.data.in_use
    stamped: dict[str, bool] = {}
    for path, content in files.items():
        if PurePosixPath(path).name == STAMP_FILE and len(content) < 1000:
            try:
                stamp = json.loads(content)
                if stamp["assignment"] == assignment.name:
                    stamped[str(stamp["data"])] = stamp["practice"] is True
            except (ValueError, KeyError, TypeError, RecursionError):
                continue  # says nothing either way
    if stamped and ours.fingerprint not in stamped:
        fingerprint, practice = stamped.popitem()
        theirs = f"{'the practice data' if practice else 'other data'} ({shorten(fingerprint, 12)})"
        raise Refused(
            f"This work was done on {theirs}, and the grader has {ours.description} "
            f"({ours.fingerprint}). It has not been marked. Staff: grade it with the data that its "
            f"kit was released with, using --data."
        )
