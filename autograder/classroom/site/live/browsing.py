"""The pages and files that the class's folder also holds, and a student's attempts."""

import difflib
import io
from dataclasses import dataclass, field
from itertools import pairwise

from flask import Blueprint, abort, send_file, send_from_directory
from werkzeug.wrappers import Response

from autograder.classroom.model.archive import Archive
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import Attempt
from autograder.classroom.model.standing import Standing
from autograder.classroom.model.tally import standing_of
from autograder.classroom.outputs import REPORTS
from autograder.classroom.sheets import number
from autograder.classroom.site.live.failure_groups import failing_groups
from autograder.classroom.site.live.site import live
from autograder.classroom.site.overview import Overview, troubles
from autograder.classroom.site.pages import CLASS_PAGE, pages_of
from autograder.classroom.site.pairs import Leads
from autograder.classroom.site.report import Report
from autograder.errors import Refused
from autograder.files import make_zip
from autograder.text import decode, shorten

MAX_FILES, MAX_LINES, MAX_SHOWN = 20, 1000, 8000

routes = Blueprint("browsing", __name__)


@routes.get("/")
@routes.get("/<path:path>")
def page(path: str = CLASS_PAGE) -> str | Response:
    if not path.endswith(".html"):
        return _download(path)
    progress = live.site.writer.progress
    overview = Overview(live.cohort, progress.uploads, progress.warnings)
    for at, template, values in pages_of(overview, live.site.kept(Leads)):
        if at == path:
            return live.page(template, **values)
    return abort(404)


@routes.get("/reports/<stem>.html")
def student_page(stem: str) -> str:
    site, cohort = live.site, live.cohort
    id = next((id for id, each in cohort.students.items() if each.stem == stem), None) or abort(404)
    standing, team = cohort.standing(id), set(cohort.team(id))
    pairs = [each for each in site.kept(Leads).by_path.values() if not each.is_shared_by_many]
    groups = site.kept(failing_groups).values()
    return live.page(
        "live/student.html",
        report=Report(cohort, standing),
        troubles=troubles(cohort, standing, with_lapses=False),
        attempts=steps_of(cohort, id),
        entries=live.in_force(id),
        groups=[group for group in groups if not team.isdisjoint(group.authors)],
        pairs=[pair for pair in pairs if any(each.student in team for each in pair.authors)],
    )


def _download(name: str) -> Response:
    """The gradebook, the reports or a file for the LMS, with every mark that has been given."""
    progress = live.site.writer.write_now()
    if progress.problem:
        raise Refused(progress.problem)
    if name == "reports.zip":
        paths = sorted((live.cohort.folder / REPORTS).glob("*.html"))
        content = io.BytesIO(make_zip((path.name, path.read_bytes()) for path in paths))
        return send_file(content, as_attachment=True, download_name=name)
    if name not in ("gradebook.csv", *(upload.file for upload in progress.uploads)):
        abort(404)
    return send_from_directory(live.cohort.folder.resolve(), name, as_attachment=True)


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
