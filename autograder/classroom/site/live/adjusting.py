"""Credit for failing code, overrides, bonus points, publishing, and the history of it all."""

from flask import Blueprint, abort, request, url_for
from werkzeug.wrappers import Response

from autograder.classroom.marking import publishing
from autograder.classroom.model.decisions import EVERYONE
from autograder.classroom.site.live.failures import FailingGroup, failing_groups, source_of
from autograder.classroom.site.live.site import (
    acting,
    back,
    see,
    seen_student,
    typed_integer,
    typed_number,
    visit,
)
from autograder.errors import Refused
from autograder.result import Row, Status

routes = Blueprint("adjusting", __name__)


@routes.get("/failures")
def failures() -> str:
    live = visit()
    return live.page("live/failures.html", groups=list(live.site.kept(failing_groups).values()))


@routes.get("/failures/<id>")
def group_page(id: str) -> str:
    live, group = visit(), _group(id)
    cohort, sources, failed = live.cohort, [], list[Row]()
    for author in group.authors:
        if details := cohort.details(author):
            sources.append(
                (cohort.standing(author), source_of(group, details, cohort.paper.manifest))
            )
            rows = (row for row in details.result.rows if row.target == group.question)
            failed = failed or [row for row in rows if row.status is Status.FAILED]
    values = {
        "group": group,
        "sources": sources,
        "failed": failed,
        "last": group.last_credit(cohort),
    }
    with cohort.lock:
        rival = live.site.queues.open(live.marker, id)
    return live.page("live/group.html", rival=rival, **values)


@routes.post("/failures/<id>")
def credit(id: str) -> Response:
    with acting() as live:
        group, form = _group(id), request.form
        chosen = sorted(set(group.authors) & set(form.getlist("student")))
        if form["seen"] != group.version(live.cohort):
            raise Refused("Newer work has been graded. Reload the page to read it.")
        points = typed_number(form["points"], "Credit") if form["points"].strip() else None
        if points is not None and points < group.score:
            raise Refused(f"Credit cannot be less than the {group.score:g} that the checks gave.")
        live.did(live.staff.credit(chosen, group.question, points, form["comment"]))
    return next_group(id)


@routes.get("/failures/<id>/next")
def next_group(id: str) -> Response:
    live = visit()
    groups = list(live.site.kept(failing_groups).values())
    with live.cohort.lock:
        for group in groups[groups.index(_group(id)) + 1 :]:
            if not (group.reviewed(live.cohort) or live.site.queues.rival(live.marker, group.id)):
                return see(url_for(".group_page", id=group.id))
    return see(url_for(".failures"))


@routes.get("/adjust")
def in_force() -> str:
    live = visit()
    scopes = [EVERYONE, *live.cohort.students]
    return live.page("live/adjust.html", entries=[e for id in scopes for e in live.in_force(id)])


@routes.post("/override")
def override() -> Response:
    if not request.form["what"]:
        raise Refused("Choose what to override.")
    question, _, check = request.form["what"].partition("|")  # a bare | is the total
    points, reason = typed_number(request.form["points"], "An override"), request.form["reason"]
    with acting() as live:
        live.did(live.staff.override(_students(), question, points, reason, check))
    return back()


@routes.post("/bonus")
def bonus() -> Response:
    with acting() as live:
        points, form = typed_number(request.form["points"], "A bonus"), request.form
        live.did(live.staff.bonus(_students(), points, form["reason"], form.get("id", "")))
    return back()


@routes.post("/excuse")
def excuse() -> Response:
    with acting() as live:
        reason = request.form["reason"]
        live.did(live.staff.excuse(seen_student(), reason))
    return back()


@routes.post("/release")
def release() -> Response:
    with acting() as live:
        live.did(live.staff.release(seen_student()))
    return back()


@routes.post("/lift")
def lift() -> Response:
    with acting() as live:
        live.did(live.staff.lift(typed_integer("entry")))
    return back()


@routes.post("/publish")
def publish() -> Response:
    live = visit()  # other markers need not wait while the results are put in the archive
    live.did(publishing.publish(live.cohort, live.who, bool(request.form["published"])))
    return back()


@routes.post("/regrade")
def accept_regrade() -> Response:
    with acting() as live:
        if request.form["seen"] != live.cohort.snapshot.generation:
            raise Refused("The class has been graded again. Reload the page to see who would move.")
        live.did(publishing.accept_regrade(live.cohort, live.who))
    return back()


def _group(id: str) -> FailingGroup:
    return visit().site.kept(failing_groups).get(id) or abort(404)


def _students() -> list[str] | None:
    """None for everyone."""
    return [seen_student()] if request.form["student"] else None
