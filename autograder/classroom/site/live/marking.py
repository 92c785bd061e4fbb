"""Marking written answers, one at a time."""

from itertools import islice

from flask import Blueprint, abort, request, url_for
from werkzeug.wrappers import Response

from autograder.classroom.marking.adjustments import Staff
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import Mark, SavedComment
from autograder.classroom.names import short_hash
from autograder.classroom.site.live.documents import changes
from autograder.classroom.site.live.queues import Queue
from autograder.classroom.site.live.site import Visit, acting, back, see, typed_number, visit
from autograder.errors import Refused

DOCUMENTS_SHOWN, ANSWERS_PREPARED = 20, 3

routes = Blueprint("marking", __name__)


@routes.get("/mark")
def next_question() -> Response:
    live = visit()
    queues = live.site.queues.of
    unfinished = [question for question, queue in queues.items() if queue.unmarked]
    return see(live.question_url([*unfinished, *queues][0])) if queues else abort(404)


@routes.get("/mark/<question>")
def next_answer(question: str) -> Response | str:
    live = visit()
    queues = live.site.queues
    with live.cohort.lock:
        if author := queues.take_next(live.marker, question, request.args.get("after", "")):
            return see(live.answer_url(question, author))
        return live.page("live/finished.html", question=question, queue=queues.of[question])


@routes.get("/mark/<question>/<alias>")
def answer(question: str, alias: str) -> str:
    live = visit()
    site, cohort = live.site, live.cohort
    with cohort.lock:
        author, queue = site.author(alias), site.queues.of[question]
        item, pile = cohort.paper.written[question], queue.pile_of[author]
        marked, shown = cohort.marked(author, question), cohort.answer(author, question)
        rival = site.queues.open(live.marker, pile)
        values = {
            "marked": marked,
            "seen": _seen(cohort, question, author),
            "draft": _undone_mark(live, question, author) if marked.points is None else None,
            "tags": _tags(cohort, question, _chosen(queue, author)),
            "alike": len(_chosen(queue, author)),
            "alone": request.args.get("alone"),
            "details": cohort.details(author) if item.shows else None,
            "texts": cohort.summary(author).write_ups.texts,
            "neighbours": [queue.neighbour(author, step) for step in (-1, 1)],
        }
        _prepare_documents(live, queue, pile)
    assert shown
    links = shown.in_view[:DOCUMENTS_SHOWN]
    documents = [site.previews.open(link, cohort.paper.manifest.written, item) for link in links]
    return live.page(
        "live/answer.html",
        question=question,
        author=author,
        alias=alias,
        earlier=marked.earlier and changes(live, author, question, marked.earlier.answer),
        answer=shown,
        queue=queue,
        pile=pile,
        rival=rival,
        documents=documents,
        other_files=[link for link in shown.links if link not in links],
        **values,
    )


@routes.post("/mark/<question>/<alias>")
def save(question: str, alias: str) -> Response:
    form, verdict = request.form, request.form.get("verdict", "ticked")
    with acting() as live:
        site, cohort = live.site, live.cohort
        author, queue = site.author(alias), site.queues.of[question]
        _require_unchanged(cohort, question, author)
        authors = _chosen(queue, author)
        if verdict == "withdraw":
            live.did(live.staff.withdraw(authors, question))
            return back()
        criteria, adjustment = _ticked(cohort, question, verdict)
        comment, comments = form.get("comment", ""), form.getlist("comments")
        if form.get("keep") and comment.strip():
            comment, comments = "", [*comments, _keep_comment(live, question, comment)]
        comments = list(dict.fromkeys(comments))
        if verdict == "earlier":
            action = live.staff.keep_mark(author, question, comment, comments)
        else:
            given = authors, question, criteria, adjustment, comment, comments, verdict == "full"
            action = live.staff.mark(*given)
        live.did(action)
        if request.args.get("alone") == "report":
            return who(question, alias)
        return _onwards(live, question, queue.pile_of[author])


@routes.post("/mark/<question>/blanks")
def zero_blanks(question: str) -> Response:
    with acting() as live:
        if blanks := live.site.queues.of[question].unmarked_blanks:
            live.did(Staff(live.cohort, live.who).mark(blanks, question))
        return _onwards(live, question, "")


@routes.get("/mark/<question>/<alias>/who")
def who(question: str, alias: str) -> Response:
    live = visit()
    student = live.cohort.students[live.site.author(alias)]
    return see(url_for("reading.student_page", stem=student.stem))


def _onwards(live: Visit, question: str, pile: str) -> Response:
    author = live.site.queues.take_next(live.marker, question, pile)
    return see(live.answer_url(question, author) if author else live.question_url(question))


def _chosen(queue: Queue, author: str) -> list[str]:
    return [author] if request.args.get("alone") else queue.alike(author)


def _ticked(cohort: Cohort, question: str, verdict: str) -> tuple[list[str], float]:
    """Full marks and no marks overrule what was earned, and leave what was taken off."""
    criteria, typed = request.form.getlist("criteria"), request.form.get("adjustment", "").strip()
    adjustment = typed_number(typed or "0", "The adjustment")
    if verdict != "ticked":
        deductions = {each.id for each in cohort.criteria(question) if each.points < 0}
        return [each for each in criteria if each in deductions], min(adjustment, 0)
    if not (criteria or typed):  # a stray Enter must not give anyone a zero
        raise Refused("Nothing is ticked. Press Esc, and then 0 for no marks or F for full marks.")
    return criteria, adjustment


def _undone_mark(live: Visit, question: str, author: str) -> Mark | None:
    """Its ticks and comment come back into the form, to be mended."""
    name, log = (question, live.cohort.digest(author, question)), live.cohort.log
    decisions = (each for id in reversed(live.undone) for each in log.actions[id - 1].decisions)
    marks = (each for each in decisions if isinstance(each, Mark) and not each.pending)
    return next((each for each in marks if (each.student, each.name) == (author, name)), None)


def _keep_comment(live: Visit, question: str, text: str) -> str:
    for saved in live.cohort.comments(question):
        if saved.text.split() == text.split():
            return saved.id
    [new] = live.staff.save_comment(question, text).decisions
    assert isinstance(new, SavedComment)
    return new.id


def _tags(cohort: Cohort, question: str, authors: list[str]) -> str:
    """Of the marks that a page shows or stands for, as a form's `replaces`."""
    members = (member for author in authors for member in cohort.team(author))
    entries = (cohort.log.latest(Mark, id, question, cohort.digest(id, question)) for id in members)
    return " ".join(sorted({entry.action.tag for entry in entries if entry}))


def _seen(cohort: Cohort, question: str, author: str) -> str:
    """The answer and the rubric that a page shows."""
    rubric = repr([cohort.criteria(question), cohort.paper.worth[question]])
    return f"{cohort.digest(author, question)}-{short_hash(rubric, 8)}"


def _require_unchanged(cohort: Cohort, question: str, author: str) -> None:
    if request.form["seen"].partition("-")[0] != cohort.digest(author, question):
        raise Refused("A newer answer has been handed in. Reload the page to read it.")
    if request.form["seen"] != _seen(cohort, question, author):
        raise Refused("The rubric has changed. Reload the page to see it: what you typed is kept.")


def _prepare_documents(live: Visit, queue: Queue, pile: str) -> None:
    for later in islice(queue.waiting_after(pile), ANSWERS_PREPARED):
        if coming := live.cohort.answer(queue.first_of(later), queue.question):
            live.site.previews.prepare(coming.in_view[:DOCUMENTS_SHOWN])
