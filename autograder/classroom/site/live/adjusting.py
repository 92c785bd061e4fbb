"""Credit for failing code, overrides, bonus points, publishing, and the history of it all."""

from flask import Blueprint, abort, request, url_for
from werkzeug.wrappers import Response

from autograder.classroom.marking import actions
from autograder.classroom.model.decisions import EVERYONE, Bonus, Override
from autograder.classroom.site.live.failures import FailingGroup, failing_groups, source_of
from autograder.classroom.site.live.site import back, see, typed_number, visit
from autograder.errors import Refused
from autograder.result import Row, Status

ACTIONS_ON_A_PAGE = 200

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
    values = {"group": group, "sources": sources, "failed": failed}
    with cohort.lock:
        rival = live.site.queues.open(live.marker, id)
    return live.page("live/group.html", rival=rival, **values)


@routes.post("/failures/<id>")
def credit(id: str) -> Response:
    live, form = visit(), request.form
    with live.cohort.lock:
        group = _group(id)
        chosen = sorted(set(group.authors) & set(form.getlist("student")))
        if form["seen"] != group.version(live.cohort):
            raise Refused("Newer work has been graded. Reload the page to read it.")
        points = typed_number(form["points"], "Credit") if form["points"].strip() else None
        if points is not None and points < group.score:
            raise Refused(f"Credit cannot be less than the {group.score:g} that the checks gave.")
        comment = form["comment"]
        live.did(actions.credit(live.cohort, live.who, chosen, group.question, points, comment))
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
def adjustments() -> str:
    live = visit()
    log, scopes = live.cohort.log, [EVERYONE, *live.cohort.students]
    overrides = [each for who in scopes for each in log.in_force(Override, who)]
    bonuses = [each for who in scopes for each in log.in_force(Bonus, who)]
    return live.page(
        "live/adjust.html",
        overrides=[each for each in overrides if each.decision.points is not None],
        bonuses=[each for each in bonuses if each.decision.points],
    )


@routes.post("/override")
def override() -> Response:
    live, form = visit(), request.form
    question, _, check = form["what"].partition("|")
    points = None if form.get("lift") else typed_number(form["points"], "An override")
    reason = form.get("reason", "")
    live.did(actions.override(live.cohort, live.who, _students(), question, points, reason, check))
    return back()


@routes.post("/bonus")
def bonus() -> Response:
    live, form = visit(), request.form
    points = typed_number(form["points"], "A bonus")
    live.did(actions.bonus(live.cohort, live.who, _students(), points, form["reason"]))
    return back()


@routes.post("/release")
def release() -> Response:
    live = visit()
    live.did(actions.release(live.cohort, live.who, request.form["student"]))
    return back()


@routes.post("/publish")
def publish() -> Response:
    live = visit()
    live.did(actions.publish(live.cohort, live.who, bool(request.form["published"])))
    return back()


@routes.get("/history")
def history() -> str:
    live = visit()
    everything = live.cohort.log.actions
    end = request.args.get("until", len(everything), type=int)
    start = max(0, end - ACTIONS_ON_A_PAGE)
    return live.page("live/history.html", actions=everything[start:end][::-1], earlier=start)


def _group(id: str) -> FailingGroup:
    return visit().site.kept(failing_groups).get(id) or abort(404)


def _students() -> list[str] | None:
    """None for everyone."""
    return [student] if (student := request.form["student"]) else None
