"""Marking written answers, one at a time, and changing their rubric meanwhile."""

from collections import Counter
from itertools import islice

from flask import Blueprint, abort, request, url_for
from werkzeug.wrappers import Response

from autograder.classroom.marking.adjustments import Staff
from autograder.classroom.model.decisions import (
    Mark,
    RubricItem,
    SavedComment,
)
from autograder.classroom.names import short_hash
from autograder.classroom.site.live.documents import changes, opened
from autograder.classroom.site.live.queues import Queue
from autograder.classroom.site.live.site import back, live, see, typed_number
from autograder.errors import Refused

DOCUMENTS_SHOWN, ANSWERS_PREPARED = 20, 3

routes = Blueprint("marking", __name__)


@routes.get("/mark")
def next_question() -> Response:
    queues = live.site.queues.of
    unfinished = [question for question, queue in queues.items() if queue.unmarked]
    return see(live.question_url([*unfinished, *queues][0])) if queues else abort(404)


@routes.get("/mark/<question>")
def next_answer(question: str) -> Response | str:
    queues = live.site.queues
    with live.cohort.lock:
        if author := queues.take_next(live.marker, question, request.args.get("after", "")):
            return see(live.answer_url(question, author))
        return live.page("live/finished.html", question=question, queue=queues.of[question])


@routes.get("/mark/<question>/<alias>")
def answer(question: str, alias: str) -> str:
    site, cohort = live.site, live.cohort
    with cohort.lock:
        author, queue = site.author(alias), site.queues.of[question]
        shown = cohort.answer(author, question)
        values = {
            "marked": (marked := cohort.marked(author, question)),
            "rival": site.queues.open(live.marker, queue.pile_of[author]),
            "seen": _seen(question, author),
            "draft": _undone_mark(question, author) if marked.points is None else None,
            "alike": len(_chosen(queue, author)),
        }
        for later in islice(queue.waiting_after(queue.pile_of[author]), ANSWERS_PREPARED):
            coming = cohort.answer(queue.first_of(later), question)
            for link in coming.in_view[:DOCUMENTS_SHOWN] if coming else ():
                site.previews.background.submit(site.previews.of, link)
    assert shown
    return live.page(
        "live/answer.html",
        question=question,
        author=author,
        alias=alias,
        answer=shown,
        alone=request.args.get("alone"),
        earlier=marked.earlier and changes(author, question, marked.earlier.answer),
        documents=[opened(link, question) for link in shown.in_view[:DOCUMENTS_SHOWN]],
        **values,
    )


@routes.post("/mark/<question>/<alias>")
def save(question: str, alias: str) -> Response:
    form, verdict = request.form, request.form.get("verdict", "ticked")
    author, queue = live.site.author(alias), live.site.queues.of[question]
    if form["seen"].partition("-")[0] != live.cohort.digest(author, question):
        raise Refused("A newer answer has been handed in. Reload the page to read it.")
    if form["seen"] != _seen(question, author):
        raise Refused("The rubric has changed. Reload the page: what you typed is kept.")
    authors = _chosen(queue, author)
    if verdict == "withdraw":
        live.did(live.staff.withdraw(authors, question))
        return back()
    criteria, adjustment = _ticked(question, author, verdict)
    comment, comments = form.get("comment", ""), form.getlist("comments")
    if form.get("keep") and comment.strip():
        comment, comments = "", [*comments, _keep_comment(question, comment)]
    comments = list(dict.fromkeys(comments))
    if verdict == "earlier":
        live.did(live.staff.keep_mark(author, question, comment, comments))
    else:
        given = authors, question, criteria, adjustment, comment, comments, verdict == "full"
        live.did(live.staff.mark(*given))
    if request.args.get("alone") == "report":
        return who(question, alias)
    return _onwards(question, queue.pile_of[author])


@routes.post("/mark/<question>/blanks")
def zero_blanks(question: str) -> Response:
    if blanks := live.site.queues.of[question].unmarked_blanks:
        live.did(Staff(live.cohort, live.who).mark(blanks, question))
    return _onwards(question, "")


@routes.get("/mark/<question>/<alias>/who")
def who(question: str, alias: str) -> Response:
    student = live.cohort.students[live.site.author(alias)]
    return see(url_for("browsing.student_page", stem=student.stem))


def _onwards(question: str, pile: str) -> Response:
    author = live.site.queues.take_next(live.marker, question, pile)
    return see(live.answer_url(question, author) if author else live.question_url(question))


def _chosen(queue: Queue, author: str) -> list[str]:
    return [author] if request.args.get("alone") else queue.alike(author)


def _ticked(question: str, author: str, verdict: str) -> tuple[list[str], float]:
    """Full marks and no marks overrule what was earned, and leave what was taken off."""
    criteria, typed = request.form.getlist("criteria"), request.form.get("adjustment", "").strip()
    adjustment = typed_number(typed or "0", "The adjustment")
    automatic = live.cohort.ticks(author, question)
    if verdict == "earlier" and (adjustment or set(criteria) - {each.id for each in automatic}):
        raise Refused("The earlier mark would drop what you ticked or adjusted. Clear that first.")
    if verdict != "ticked":
        deductions = {each.id for each in live.cohort.criteria(question) if each.points < 0}
        return [each for each in criteria if each in deductions], min(adjustment, 0)
    if not (criteria or typed):  # a stray Enter must not give anyone a zero
        raise Refused("Nothing is ticked. Press Esc, and then 0 for no marks or F for full marks.")
    return criteria, adjustment


def _undone_mark(question: str, author: str) -> Mark | None:
    """Its ticks and comment come back into the form, to be mended."""
    name, log = (question, live.cohort.digest(author, question)), live.cohort.log
    decisions = (each for id in reversed(live.undone) for each in log.actions[id - 1].decisions)
    marks = (each for each in decisions if isinstance(each, Mark) and not each.pending)
    return next((each for each in marks if (each.student, each.name) == (author, name)), None)


def _keep_comment(question: str, text: str) -> str:
    for saved in live.cohort.comments(question):
        if saved.text.split() == text.split():
            return saved.id
    [new] = live.staff.save_comment(question, text).decisions
    assert isinstance(new, SavedComment)
    return new.id


def _seen(question: str, author: str) -> str:
    """The answer and the rubric that a page shows."""
    rubric = repr([live.cohort.criteria(question), live.cohort.paper.worth[question]])
    return f"{live.cohort.digest(author, question)}-{short_hash(rubric, 8)}"


@routes.get("/rubric/<question>")
def rubric(question: str) -> str:
    cohort = live.cohort
    marks = [cohort.marked(author, question) for author in cohort.authors]
    given = [each.mark for each in marks if each.mark and not each.mark.pending]
    return live.page(
        "live/rubric.html",
        question=question,
        came_from=request.args.get("from", ""),
        way_back=_way_back(question),
        uses=Counter(criterion.id for each in marks for criterion in each.ticked),
        outdated=sum(mark.out_of != cohort.paper.worth[question] for mark in given),
    )


@routes.post("/rubric/<question>")
def save_rubric(question: str) -> Response:
    rows = zip(*map(request.form.getlist, ("id", "text", "points")), strict=False)
    criteria = [
        RubricItem(id=id, text=text, points=typed_number(points, "A criterion's points"))
        for id, text, points in rows
        if text.strip() or (points.strip() and not id)
    ]
    live.did(live.staff.set_rubric(question, criteria))
    return see(_way_back(question))


@routes.post("/rubric/<question>/<any(comment, carry):kind>")
def comment_or_carry(question: str, kind: str) -> Response:
    if kind == "carry":
        live.did(live.staff.carry_over(question, scale=bool(request.form["scale"])))
    elif request.form["id"] or request.form["text"].strip():
        live.did(live.staff.save_comment(question, request.form["text"], request.form["id"]))
    return back()


def _way_back(question: str) -> str:
    """To the answer that was open."""
    if alias := request.args.get("from"):
        return url_for("marking.answer", question=question, alias=alias)
    return live.question_url(question)
