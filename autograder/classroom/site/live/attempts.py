"""A student's attempts, what changed between them, and which of them counts."""

import difflib
from dataclasses import dataclass, field
from itertools import pairwise

from flask import Blueprint, request
from werkzeug.wrappers import Response

from autograder.classroom.dates import parse_time
from autograder.classroom.model.archive import Archive
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import Attempt
from autograder.classroom.model.standing import Standing
from autograder.classroom.model.tally import standing_of
from autograder.classroom.sheets import number
from autograder.classroom.site.live.site import acting, back, seen_student, typed_integer
from autograder.errors import Refused
from autograder.text import decode, shorten

MAX_FILES, MAX_LINES, MAX_SHOWN = 20, 1000, 8000

routes = Blueprint("attempts", __name__)


@dataclass
class AttemptRow:
    """One attempt, beside the one before it."""

    attempt: Attempt
    standing: Standing
    state: str
    changes: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)  # how each differs


def steps_of(cohort: Cohort, student: str) -> list[AttemptRow]:
    case, steps = cohort.case(student), []
    for attempt in cohort.register.attempts(student):
        state = "after closing" if case.lateness(case.timed(attempt)).is_closed else ""
        state = "withdrawn" if cohort.register.is_withdrawn(attempt) else state
        steps.append(AttemptRow(attempt, standing_of(case, attempt), state))
    for last, step in pairwise(steps):
        old, new, edited = last.standing, step.standing, []
        for question in (each for each in new.points if each in old.points):
            before, after = old.summary.scores.get(question), new.summary.scores.get(question)
            if before != after:
                step.changes.append(f"{question}: {number(before or 0)} → {number(after or 0)}")
            elif old.about(question) != new.about(question) != new.attempt_id:
                edited.append(question)
        if edited:
            step.changes.append(f"Changed: {', '.join(edited)}.")
        if last.attempt.files and step.attempt.files:
            step.files = _differences(cohort.store.archive, last.attempt.files, step.attempt.files)
            step.changes += [] if step.files else ["The same files."]
    return steps


def _differences(archive: Archive, first: str, second: str) -> dict[str, str]:
    try:
        old, new = archive.files(first), archive.files(second)
    except Refused as refusal:
        return {"The files cannot be compared": str(refusal)}
    differences = {}
    for name in sorted(n for n in old | new if old.get(n) != new.get(n))[:MAX_FILES]:
        how = "new" if name not in old else "gone" if name not in new else "changed"
        contents = [each.get(name, b"") for each in (old, new)]
        before, after = (decode(each[:200_000]).split("\n")[:MAX_LINES] for each in contents)
        lines = list(difflib.unified_diff(before, after, lineterm="", n=2))[2:]
        is_text = lines and not any(b"\0" in each or each.startswith(b"%PDF") for each in contents)
        text = shorten("\n".join(lines), MAX_SHOWN) if is_text else "It cannot be shown here."
        differences[f"{name}: {how}"] = text
    return differences


@routes.post("/choose")
def choose() -> Response:
    with acting() as live:
        student, attempt = seen_student(), request.form["attempt"]
        live.did(live.staff.choose(student, attempt))
    return back()


@routes.post("/withdraw")
def withdraw() -> Response:
    with acting() as live:
        form = request.form
        if "download" in form:
            live.did(live.staff.withdraw_download(typed_integer("download")))
        else:
            live.did(live.staff.withdraw_attempt(form["student"], form["attempt"]))
    return back()


@routes.post("/time")
def set_time() -> Response:
    try:
        at = parse_time(request.form["at"])
    except ValueError as error:
        raise Refused(f"{error}.") from error
    with acting() as live:
        student, attempt = request.form["student"], request.form["attempt"]
        live.did(live.staff.set_time(student, attempt, at))
    return back()


@routes.post("/lapse")
def settle() -> Response:
    with acting() as live:
        entry, keep = typed_integer("entry"), bool(request.form.get("keep"))
        live.did(live.staff.settle_lapse(seen_student(), entry, keep))
    return back()
