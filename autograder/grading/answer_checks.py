"""The two checks of `answers.toml`: that it can be read, and that an answer is right."""

from collections.abc import Sequence

from autograder.answers.arithmetic import Unreadable
from autograder.answers.entries import (
    is_right,
    is_right_to_two_figures,
    read_answer,
    read_entries,
)
from autograder.checks.calls import show
from autograder.checks.verdicts import Explained, NotStarted
from autograder.course.assignment import Assignment
from autograder.course.manifest import ANSWERS_FILE, Manifest
from autograder.errors import GraderFault
from autograder.grading.clues import Clues

MAX_LISTED = 6


def require_complete(text: str, prefix: str, manifest: Manifest) -> None:
    if keys := [key for key in manifest.required_answers if key.startswith(prefix)]:
        _read(text, keys, manifest)


def require_right(text: str, keys: Sequence[str], assignment: Assignment, clues: Clues) -> str:
    """Gives the complaint about answers that are only too short, if there are any."""
    try:
        true = _read(assignment.reference_files[ANSWERS_FILE].decode(), keys, assignment.manifest)
    except Explained as error:
        raise GraderFault(f"the reference's {ANSWERS_FILE}: {error}") from error
    given = _read(text, keys, assignment.manifest)
    asked = assignment.manifest.answers
    clues.answers = {
        key: given[key] for key in keys if not is_right(given[key], true[key], asked[key].within)
    }
    complaints = [
        f"{key} is {show(value)}, but should be {_rounded(true[key])}."
        for key, value in clues.answers.items()
    ]
    if not all(is_right_to_two_figures(given[key], true[key]) for key in clues.answers):
        _complain(complaints)
    reason = "That is right to only two significant figures. Three are needed, so it keeps half."
    return "\n".join([*complaints, reason]) if complaints else ""


def _rounded(value: float | str) -> str:
    return value if isinstance(value, str) else f"{value:.6g}"


def _read(text: str, keys: Sequence[str], manifest: Manifest) -> dict[str, float | str]:
    entries = read_entries(text)
    empty = [key for key in keys if key.casefold() not in entries]
    if len(empty) == len(keys):
        raise NotStarted(f"Not started: {ANSWERS_FILE} has no answer for {_listed(keys)}.")
    values, complaints = {}, [f"There is no answer yet for {_listed(empty)}."] if empty else []
    for key in keys:
        try:
            if key not in empty:
                values[key] = read_answer(entries[key.casefold()], key, manifest.answers[key])
        except Unreadable as error:
            complaints.append(str(error))
    _complain(complaints)
    return values


def _listed(keys: Sequence[str]) -> str:
    more = len(keys) - MAX_LISTED
    return ", ".join(keys[:MAX_LISTED]) + (f" and {more} more" if more > 0 else "")


def _complain(complaints: list[str]) -> None:
    if complaints:
        raise Explained("\n".join(complaints))
