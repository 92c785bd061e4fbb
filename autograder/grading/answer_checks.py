"""The two checks of `answers.toml`: that it can be read, and that an answer is right."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from autograder.answers.entries import Reading, Value, read_answers, show_value, values_of
from autograder.answers.keys import is_right_to_two_figures, read_key, right_keys
from autograder.checks.verdicts import Explained, NotStarted
from autograder.course.assignment import Assignment
from autograder.course.manifest import ANSWERS_FILE, Answer, Manifest
from autograder.errors import BrokenAssignment
from autograder.submission.notebooks import places_in_notebook

MAX_LISTED = 6
TOO_SHORT = "That is right to only two significant figures. Three are needed, so it keeps half."


@dataclass(frozen=True)
class WrongAnswers:
    given: dict[str, Value]  # by key; empty if all are right
    complaint: str
    is_slip: bool  # whether each of them is right to two figures


def require_complete(text: str, prefix: str, manifest: Manifest) -> None:
    if keys := [key for key in manifest.required_answers if key.startswith(prefix)]:
        _require_readable(text, keys, manifest)


def require_right(text: str, keys: Sequence[str], assignment: Assignment) -> WrongAnswers:
    """An answer that is blank or cannot be read raises. Wrong ones are returned."""
    asked = {key: assignment.manifest.answers[key] for key in keys}
    true = _key(assignment, asked)
    if lacking := [key for key in keys if key not in true]:
        raise BrokenAssignment(
            f"the reference's {ANSWERS_FILE} has no readable {_listed(lacking)}."
        )
    given = _require_readable(text, keys, assignment.manifest)
    right = right_keys(given, true, asked)
    wrong = {key: given[key] for key in keys if key not in right}
    lines = [f"{k} is {_quoted(given[k])}, but should be {show_value(true[k])}." for k in wrong]
    is_slip = bool(wrong) and all(is_right_to_two_figures(given[k], true[k]) for k in wrong)
    return WrongAnswers(wrong, "\n".join([*lines, TOO_SHORT] if is_slip else lines), is_slip)


def right_final_answers(readings: Mapping[str, Reading], assignment: Assignment) -> set[str]:
    """Of the optional ones. If a key is missing or cannot be read, staff decide."""
    asked = {k: each for k in readings if (each := assignment.manifest.answers[k]).written}
    return right_keys(values_of(readings), _key(assignment, asked), asked)


def no_answer(keys: Sequence[str]) -> str:
    return f"{ANSWERS_FILE} has no answer yet for {_listed(keys)}."


def _key(assignment: Assignment, asked: Mapping[str, Answer]) -> dict[str, Value]:
    return read_key(assignment.solution.files.get(ANSWERS_FILE, b"").decode(), asked)


def _require_readable(text: str, keys: Sequence[str], manifest: Manifest) -> dict[str, Value]:
    asked = {key: manifest.answers[key] for key in keys}
    readings = read_answers(text, asked, places_in_notebook(text))
    if not readings:
        raise NotStarted(f"Not started: {no_answer(keys)}")
    complaints = [each.complaint for each in readings.values() if each.complaint]
    if blank := [key for key in keys if key not in readings]:
        complaints.insert(0, no_answer(blank))
    if complaints:
        raise Explained("\n".join(complaints))
    return values_of(readings)


def _quoted(value: Value) -> str:
    return f'"{value}"' if isinstance(value, str) else show_value(value)


def _listed(keys: Sequence[str]) -> str:
    more = len(keys) - MAX_LISTED
    return ", ".join(keys[:MAX_LISTED]) + (f" and {more} more" if more > 0 else "")
