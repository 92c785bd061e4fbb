"""What the site holds while it runs, and what it knows of the marker who makes a request."""

from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from typing import Any, TypeGuard, TypeVar, cast

from flask import abort, g, redirect, request, url_for
from werkzeug.local import LocalProxy
from werkzeug.wrappers import Response

from autograder.classroom.marking.adjustments import Staff
from autograder.classroom.marking.rubrics import new_id
from autograder.classroom.model import decisions as kinds
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import Decision
from autograder.classroom.model.log import RUN, Action, Entry
from autograder.classroom.model.standing import earned_then, title
from autograder.classroom.sheets import as_number, number
from autograder.classroom.site.live.queues import Marker, Queues, alias_of
from autograder.classroom.site.live.writer import Writer
from autograder.classroom.site.pages import render
from autograder.classroom.writeups.previews import Previews
from autograder.errors import Refused

Value = TypeVar("Value")
ADJUSTMENTS: tuple[type[Decision], ...] = (
    *(kinds.Override, kinds.PartCredit, kinds.Remark, kinds.Bonus),
    *(kinds.Release, kinds.HandInTime, kinds.Choice, kinds.Excused),
)


class Site:
    def __init__(self, cohort: Cohort, writer: Writer) -> None:
        self.cohort, self.writer = cohort, writer
        self.queues = Queues(cohort)
        self.previews = Previews(cohort.folder / "written" / "files")
        self.visits: dict[Marker, Visit] = {}
        self._made = lru_cache(4)(lambda make, version: make(cohort))

    def catch_up(self) -> None:
        with self.cohort.lock:
            self.cohort.refresh()
            self.queues.catch_up()

    def kept(self, make: Callable[[Cohort], Value]) -> Value:
        """`make(cohort)`, worked out anew only when other work counts."""
        return cast(Value, self._made(make, self.cohort.version))

    def author(self, alias: str) -> str:
        return self.queues.by_alias.get(alias) or abort(404)


class Visit:
    """One marker in one browser, since the site started. Views and templates know it as `live`."""

    def __init__(self, site: Site, marker: Marker) -> None:
        self.site, self.cohort, self.marker, self.who = site, site.cohort, marker, marker.name
        self.actions: list[Action] = []
        self.undone: list[int] = []  # the actions to redo, the next one last

    @property
    def staff(self) -> Staff:
        """Their changes replace only the decisions that were made before its page was."""
        tags, last = [each.tag for each in self.cohort.log.actions], request.form.get("replaces")
        seen = tags[: tags.index(last) + 1] if last in tags else []
        return Staff(self.cohort, self.who, set(seen))

    @property
    def undoable(self) -> Action | None:
        is_undone = self.cohort.log.is_undone
        return next((a for a in reversed(self.actions) if not (a.undoes or is_undone(a.id))), None)

    def did(self, action: Action, undone: Iterable[int] = ()) -> None:
        self.actions.append(action)
        self.undone = list(undone)
        self.site.catch_up()

    def page(self, template: str, **values: Any) -> str:
        return render(template, self.cohort, f"{request.script_root}/", self, last=g.last, **values)

    def in_force(self, scope: str) -> list[Entry[Decision]]:
        """Less those about other work."""
        entries = (entry for kind in ADJUSTMENTS for entry in self.cohort.log.in_force(kind, scope))
        return [
            entry
            for entry in entries
            if not (scope and isinstance(each := entry.decision, kinds.Judgement))
            or each.about == self.cohort.standing(scope).about(*each.subject)
        ]

    def withdrawal(self, scope: str, of: object) -> Entry[kinds.Withdrawal] | None:
        entry = self.cohort.log.latest(kinds.Withdrawal, scope, str(of))
        return entry if entry and not entry.decision.lifted else None

    new_id = staticmethod(new_id)

    def can_undo(self, action: Action) -> bool:
        return not (action.undoes or action.who.startswith(RUN))

    def can_show(self, decision: Decision) -> TypeGuard[kinds.Mark]:
        """Whether it is the mark of an answer that is still in the class."""
        return (
            isinstance(decision, kinds.Mark)
            and decision.student in self.cohort.students
            and decision.question in self.cohort.paper.written
            and self.cohort.answer(decision.student, decision.question) is not None
        )

    def question_url(self, question: str) -> str:
        return url_for("marking.next_answer", question=question)

    def answer_url(self, question: str, student: str) -> str:
        alias = alias_of(self.cohort.team(student)[0])
        return url_for("marking.answer", question=question, alias=alias)

    def in_words(self, each: Decision | None) -> list[str]:
        """What a decision says, in parts that can change separately. A run's notes say nothing."""
        cohort = self.cohort
        match None if each is None or each.lifted else each:
            case kinds.Mark() as mark:
                points = f"{number(earned_then(cohort.log, mark))} of {number(mark.out_of)}"
                kept = [c.text for c in cohort.comments(mark.question) if c.id in mark.comments]
                comments = [f'"{text}"' for text in (*kept, mark.comment) if text]
                return [f"{mark.question}: {'no mark' if mark.pending else points}", *comments]
            case kinds.QuestionRubric(criteria=criteria):
                return [f"{number(c.points)} for: {c.text}" for c in criteria]
            case kinds.SavedComment(text=text) if text:
                return [f'"{text}"']
            case kinds.Override(points=points_set, reason=reason, subject=subject):
                return [f"{title(*subject)} is set to {number(points_set)}", f'"{reason}"']
            case kinds.PartCredit(question=question, points=least):
                return [f"Credit of {number(least)} for {question}"]
            case kinds.Remark(question=question, text=text):
                return [f'On {question}: "{text}"']
            case kinds.Bonus(points=bonus, reason=reason):
                return [f"A bonus of {number(bonus)}", f'"{reason}"']
            case kinds.HandInTime(at=at):
                return [f"Handed in {cohort.policy.shown(at)}"]
            case kinds.Extension(due=due):
                return [f"Due {cohort.policy.shown(due)}"]
            case kinds.Excused(reason=reason) | kinds.Release(reason=reason):
                verb = "Excused" if isinstance(each, kinds.Excused) else "Released"
                return [verb, *[f'"{reason}"'] * bool(reason)]
            case kinds.Choice(student=student, attempt=attempt):
                ids = [one.id for one in cohort.register.attempts(student)]
                return [f"Attempt {at} is chosen" for at, id in enumerate(ids, 1) if id == attempt]
        return []


live = cast(Visit, LocalProxy(lambda: g.visit))
see = partial(redirect, code=303)


def back() -> Response:
    """To the page that sent the form."""
    sender = request.referrer or ""
    return see(sender if sender.startswith(request.url_root) else f"{request.script_root}/")


def typed_integer(field: str) -> int:
    value = request.form.get(field, type=int)
    return abort(400) if value is None else value


def typed_number(text: str, what: str) -> float:
    if (value := as_number(text)) is None:
        raise Refused(f"{what} must be a number, such as 2 or 0.5.")
    return value
