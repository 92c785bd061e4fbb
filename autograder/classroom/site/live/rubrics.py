"""Changing a question's rubric and reusable comments while it is being marked."""

from collections import Counter

from flask import Blueprint, request, url_for
from werkzeug.wrappers import Response

from autograder.classroom.model.decisions import EVERYONE, QuestionRubric, RubricItem, SavedComment
from autograder.classroom.site.live.site import acting, back, see, typed_number, visit

routes = Blueprint("rubrics", __name__)


@routes.get("/rubric/<question>")
def show(question: str) -> str:
    live = visit()
    cohort = live.cohort
    marks = [cohort.marked(author, question) for author in cohort.authors]
    given = [each.mark for each in marks if each.mark and not each.mark.pending]
    entries = [
        e
        for kind in (QuestionRubric, SavedComment)
        for e in cohort.log.in_force(kind, EVERYONE)
        if e.decision.name[0] == question
    ]
    return live.page(
        "live/rubric.html",
        question=question,
        came_from=request.args.get("from", ""),
        way_back=_way_back(question),
        tags=" ".join(entry.action.tag for entry in entries),
        uses=Counter(criterion.id for each in marks for criterion in each.ticked),
        outdated=sum(mark.out_of != cohort.paper.worth[question] for mark in given),
    )


@routes.post("/rubric/<question>")
def save(question: str) -> Response:
    rows = zip(*map(request.form.getlist, ("id", "text", "points")), strict=False)
    criteria = [
        RubricItem(id=id, text=text, points=typed_number(points, "A criterion's points"))
        for id, text, points in rows
        if text.strip() or (points.strip() and not id)
    ]
    with acting() as live:
        live.did(live.staff.set_rubric(question, criteria))
    return see(_way_back(question))


@routes.post("/rubric/<question>/comment")
def save_comment(question: str) -> Response:
    text, id = request.form["text"], request.form["id"]
    if id or text.strip():
        with acting() as live:
            live.did(live.staff.save_comment(question, text, id))
    return back()


@routes.post("/rubric/<question>/carry")
def carry_over(question: str) -> Response:
    with acting() as live:
        live.did(live.staff.carry_over(question, scale=bool(request.form["scale"])))
    return back()


def _way_back(question: str) -> str:
    """To the answer that was open."""
    if alias := request.args.get("from"):
        return url_for("marking.answer", question=question, alias=alias)
    return visit().question_url(question)
