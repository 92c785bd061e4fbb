"""Overrides, bonus points, attempts and publishing, and the history of all decisions."""

from flask import Blueprint, abort, request
from werkzeug.wrappers import Response

from autograder.classroom.dates import parse_time
from autograder.classroom.marking import publishing
from autograder.classroom.model.decisions import EVERYONE, Decision, QuestionRubric
from autograder.classroom.model.log import Action
from autograder.classroom.site.live.site import back, live, see, typed_integer, typed_number
from autograder.errors import Refused

ACTIONS_ON_A_PAGE, DECISIONS_SHOWN = 100, 60

routes = Blueprint("adjusting", __name__)


@routes.get("/adjust")
def in_force() -> str:
    scopes = [EVERYONE, *live.cohort.students]
    return live.page("live/adjust.html", entries=[e for id in scopes for e in live.in_force(id)])


@routes.post("/<kind>")
def decide(kind: str) -> Response:
    live.did(_decide(kind))
    return back()


def _decide(kind: str) -> Action:
    staff, form = live.staff, request.form
    match kind:
        case "override":
            if not form["what"]:
                raise Refused("Choose what to override.")
            question, _, check = form["what"].partition("|")  # a bare | is the total
            points = typed_number(form["points"], "An override")
            return staff.override(_whom(), question, points, form["reason"], check)
        case "bonus":
            points = typed_number(form["points"], "A bonus")
            return staff.bonus(_whom(), points, form["reason"], form.get("id", ""))
        case "excuse":
            return staff.excuse(_student(), form["reason"])
        case "release":
            return staff.release(_student())
        case "lift":
            return staff.lift(typed_integer("entry"))
        case "lapse":
            return staff.settle_lapse(_student(), typed_integer("entry"), bool(form.get("keep")))
        case "choose":
            return staff.choose(_student(), form["attempt"])
        case "withdraw" if "download" in form:
            return staff.withdraw_download(typed_integer("download"))
        case "withdraw":
            return staff.withdraw_attempt(form["student"], form["attempt"])
        case "time":
            try:
                at = parse_time(form["at"])
            except ValueError as error:
                raise Refused(f"{error}.") from error
            return staff.set_time(form["student"], form["attempt"], at)
        case "publish":
            return publishing.publish(live.cohort, live.who, bool(form["published"]))
        case "regrade":
            if form["seen"] != live.cohort.snapshot.generation:
                raise Refused("The class has been graded again. Reload to see who would move.")
            return publishing.accept_regrade(live.cohort, live.who)
    return abort(404)


def _student() -> str:
    """The one whom the form is for, if the attempt that its page showed still counts."""
    student = request.form["student"]
    if student not in live.cohort.students:
        raise Refused(f"There is no student {student} in the class.")
    if request.form["seen"] != live.cohort.standing(student).attempt_id:
        raise Refused("Another attempt counts now. Reload the page to read it.")
    return student


def _whom() -> list[str] | None:
    """None for everyone."""
    return [_student()] if request.form["student"] else None


@routes.get("/history")
def history() -> str:
    everything = live.cohort.log.actions
    end = request.args.get("until", len(everything), type=int)
    start = max(0, end - ACTIONS_ON_A_PAGE)
    actions = [(each, _edits(each)) for each in everything[start:end][::-1]]
    return live.page("live/history.html", actions=actions, earlier=start, most=DECISIONS_SHOWN)


def _edits(action: Action) -> dict[tuple[str, str], list[Decision]]:
    """Its decisions, by what held before and after each."""
    edits: dict[tuple[str, str], list[Decision]] = {}
    for entry in live.cohort.log.entries_of(action)[:DECISIONS_SHOWN]:
        old, new = live.in_words(entry.replaced), live.in_words(entry.decision)
        old, new = (new, old) if action.undoes else (old, new)
        if isinstance(entry.decision, QuestionRubric):  # only the criteria that differ
            old, new = [c for c in old if c not in new], [c for c in new if c not in old]
        if old or new:
            edits.setdefault(("; ".join(old), "; ".join(new)), []).append(entry.decision)
    return edits


@routes.post("/<any(undo, redo):verb>/<int:id>")
def undo_or_redo(verb: str, id: int) -> Response:
    log, others = live.cohort.log, [each for each in live.undone if each != id]
    if verb == "undo":
        live.did(log.undo(id, live.who), undone=[*others, id])
    else:
        live.did(log.redo(id, live.who), undone=others)
    for first in log.actions[id - 1].decisions[:1]:
        if request.form.get("revisit") and live.can_show(first):  # as from the keyboard
            return see(live.answer_url(first.question, first.student))
    return back()
