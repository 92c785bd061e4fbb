"""The pages and files that the class's folder also holds, as they stand now."""

import io

from flask import Blueprint, abort, send_file, send_from_directory
from werkzeug.wrappers import Response

from autograder.classroom.outputs import REPORTS
from autograder.classroom.site.live.attempts import steps_of
from autograder.classroom.site.live.failures import failing_groups
from autograder.classroom.site.live.site import visit
from autograder.classroom.site.overview import Overview, troubles
from autograder.classroom.site.pages import question_page
from autograder.classroom.site.pairs import Leads
from autograder.classroom.site.report import Report
from autograder.errors import Refused
from autograder.files import make_zip

routes = Blueprint("reading", __name__)


@routes.get("/")
@routes.get("/index.html")
def class_page() -> str:
    live = visit()
    progress = live.site.writer.progress
    overview = Overview(live.cohort, progress.uploads, progress.warnings)
    return live.page("class.html", overview=overview, leads=live.site.kept(Leads))


@routes.get("/lists/<name>")
def subset_page(name: str) -> str:
    live = visit()
    subsets = {subset.path: subset for subset in Overview(live.cohort).subsets}
    return live.page("subset.html", subset=subsets.get(f"lists/{name}") or abort(404))


@routes.get("/written/<name>")
def all_answers(name: str) -> str:
    live = visit()
    questions = {
        question_page(item): question for question, item in live.cohort.paper.written.items()
    }
    return live.page("question.html", question=questions.get(f"written/{name}") or abort(404))


@routes.get("/reports/<stem>.html")
def student_page(stem: str) -> str:
    live = visit()
    site, cohort = live.site, live.cohort
    id = next((id for id, each in cohort.students.items() if each.stem == stem), None) or abort(404)
    standing, team = cohort.standing(id), set(cohort.team(id))
    pairs = [each for each in site.kept(Leads).by_path.values() if not each.is_shared_by_many]
    groups = site.kept(failing_groups).values()
    return live.page(
        "live/student.html",
        report=Report(cohort, standing),
        troubles=troubles(cohort, standing, with_lapses=False),
        lapses=standing.lapses,
        attempts=steps_of(cohort, id),
        entries=live.in_force(id),
        groups=[group for group in groups if not team.isdisjoint(group.authors)],
        pairs=[pair for pair in pairs if any(each.student in team for each in pair.authors)],
    )


@routes.get("/similarity.html")
def similarity_page() -> str:
    live = visit()
    return live.page("similarity.html", leads=live.site.kept(Leads))


@routes.get("/pairs/<name>")
def pair_page(name: str) -> str:
    live = visit()
    leads = live.site.kept(Leads)
    pair = leads.by_path.get(f"pairs/{name}") or abort(404)
    return live.page("pair.html", leads=leads, pair=pair)


@routes.get("/<name>")
def grades(name: str) -> Response:
    """The gradebook, the reports or a file for the LMS, with every mark that has been given."""
    live = visit()
    if not name.endswith((".csv", ".zip")):
        abort(404)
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
