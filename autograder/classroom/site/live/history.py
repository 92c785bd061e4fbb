"""The history of decisions, and undoing and redoing them."""

from flask import Blueprint, request
from werkzeug.wrappers import Response

from autograder.classroom.site.live.edits import DECISIONS_SHOWN, edits_of
from autograder.classroom.site.live.site import Visit, acting, back, see, visit

ACTIONS_ON_A_PAGE = 100

routes = Blueprint("history", __name__)


@routes.get("/history")
def history() -> str:
    live = visit()
    everything = live.cohort.log.actions
    end = request.args.get("until", len(everything), type=int)
    start = max(0, end - ACTIONS_ON_A_PAGE)
    actions = [(each, edits_of(live.cohort, each)) for each in everything[start:end][::-1]]
    return live.page("live/history.html", actions=actions, earlier=start, most=DECISIONS_SHOWN)


@routes.post("/undo/<int:action_id>")
def undo(action_id: int) -> Response:
    with acting() as live:
        live.did(live.cohort.log.undo(action_id, live.who), undone=[*live.undone, action_id])
        return _revisit(live, action_id)


@routes.post("/redo/<int:action_id>")
def redo(action_id: int) -> Response:
    with acting() as live:
        others = [each for each in live.undone if each != action_id]
        live.did(live.cohort.log.redo(action_id, live.who), undone=others)
        return _revisit(live, action_id)


def _revisit(live: Visit, action_id: int) -> Response:
    """From the keyboard, an undo also goes back to the answer."""
    for first in live.cohort.log.actions[action_id - 1].decisions[:1]:
        if request.form.get("revisit") and live.can_show(first):
            return see(live.answer_url(first.question, first.student))
    return back()
