"""What the site holds while it runs, and what one request knows."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeGuard, TypeVar

from flask import abort, g, redirect, request, url_for
from werkzeug.wrappers import Response

from autograder.classroom.marking.adjustments import Staff
from autograder.classroom.marking.rubrics import new_id
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import (
    Bonus,
    Choice,
    Decision,
    Excused,
    HandInTime,
    Judgement,
    Mark,
    Override,
    PartCredit,
    Release,
    Remark,
    Withdrawal,
)
from autograder.classroom.model.log import RUN, Action, Entry
from autograder.classroom.names import short_hash
from autograder.classroom.sheets import as_number
from autograder.classroom.site.live.edits import in_words
from autograder.classroom.site.live.queues import Marker, Queues
from autograder.classroom.site.live.writer import Writer
from autograder.classroom.site.pages import render
from autograder.classroom.writeups.previews import Previews
from autograder.errors import Refused

Value = TypeVar("Value")
ADJUSTMENTS: tuple[type[Decision], ...] = (
    Override,
    PartCredit,
    Remark,
    Bonus,
    Release,
    HandInTime,
    Choice,
    Excused,
)


class Site:
    def __init__(self, cohort: Cohort, writer: Writer) -> None:
        self.cohort, self.writer = cohort, writer
        self.queues = Queues(cohort)
        self.previews = Previews(cohort.folder / "written" / "files")
        self.actions_of: dict[Marker, list[Action]] = {}
        self.undone_by: dict[Marker, list[int]] = {}  # the actions to redo, the next one last
        self._kept: dict[object, tuple[object, Any]] = {}

    def catch_up(self) -> None:
        with self.cohort.lock:
            self.cohort.refresh()
            self.queues.catch_up()

    def kept(self, make: Callable[[Cohort], Value]) -> Value:
        """`make(cohort)`, worked out anew only when other work counts."""
        version = self.cohort.version
        if make not in self._kept or self._kept[make][0] != version:
            self._kept[make] = version, make(self.cohort)
        value: Value = self._kept[make][1]
        return value

    def author(self, alias: str) -> str:
        return self.kept(_authors_by_alias).get(alias) or abort(404)


def alias_of(author: str) -> str:
    """What stands for a student in an address, since marking is anonymous."""
    return short_hash(f"alias {author}", 12)


def _authors_by_alias(cohort: Cohort) -> dict[str, str]:
    return {alias_of(author): author for author in cohort.authors}


@dataclass
class Visit:
    """Templates know this as `live`."""

    site: Site
    marker: Marker

    @property
    def cohort(self) -> Cohort:
        return self.site.cohort

    @property
    def who(self) -> str:
        return self.marker.name

    @property
    def staff(self) -> Staff:
        """Their changes replace only the decisions that the form says they saw."""
        return Staff(self.cohort, self.who, request.form.get("replaces", "").split())

    @property
    def problem(self) -> str:
        return self.site.writer.progress.problem

    @property
    def actions(self) -> list[Action]:
        """From this browser, since the site started."""
        return self.site.actions_of.setdefault(self.marker, [])

    @property
    def undoable(self) -> Action | None:
        is_undone = self.cohort.log.is_undone
        return next((a for a in reversed(self.actions) if not (a.undoes or is_undone(a.id))), None)

    @property
    def undone(self) -> list[int]:
        return self.site.undone_by.get(self.marker, [])

    def did(self, action: Action, undone: Iterable[int] = ()) -> None:
        self.actions.append(action)
        self.site.undone_by[self.marker] = list(undone)
        self.site.catch_up()

    def page(self, template: str, **values: Any) -> str:
        return render(template, self.cohort, f"{request.script_root}/", self, **values)

    def in_force(self, scope: str) -> list[Entry[Decision]]:
        """Less those about other work."""
        entries = (entry for kind in ADJUSTMENTS for entry in self.cohort.log.in_force(kind, scope))
        return [
            entry
            for entry in entries
            if not (scope and isinstance(each := entry.decision, Judgement))
            or each.about == self.cohort.standing(scope).about(*each.subject)
        ]

    def tags(self, scopes: Iterable[str]) -> str:
        """For a form's `replaces`."""
        log, scopes = self.cohort.log, self.cohort.register.with_partners([*scopes])
        entries = (e for scope in scopes for kind in ADJUSTMENTS for e in log.in_force(kind, scope))
        return " ".join(sorted({entry.action.tag for entry in entries}))

    def withdrawal(self, scope: str, of: object) -> Entry[Withdrawal] | None:
        entry = self.cohort.log.latest(Withdrawal, scope, str(of))
        return entry if entry and not entry.decision.lifted else None

    new_id = staticmethod(new_id)

    def can_undo(self, action: Action) -> bool:
        return not (action.undoes or action.who.startswith(RUN))

    def in_words(self, decision: Decision) -> list[str]:
        return in_words(self.cohort, decision)

    def can_show(self, decision: Decision) -> TypeGuard[Mark]:
        """Whether it is the mark of an answer that is still in the class."""
        return (
            isinstance(decision, Mark)
            and decision.student in self.cohort.students
            and decision.question in self.cohort.paper.written
            and self.cohort.answer(decision.student, decision.question) is not None
        )

    def question_url(self, question: str) -> str:
        return url_for("marking.next_answer", question=question)

    def rubric_url(self, question: str) -> str:
        return url_for("rubrics.show", question=question)

    def answer_url(self, question: str, student: str) -> str:
        alias = alias_of(self.cohort.team(student)[0])
        return url_for("marking.answer", question=question, alias=alias)


def visit() -> Visit:
    current: Visit = g.visit
    return current


@contextmanager
def acting() -> Iterator[Visit]:
    """For a change. Meanwhile the class is up to date, and no other request changes it."""
    live = visit()
    with live.cohort.lock:
        live.site.catch_up()
        yield live


def seen_student() -> str:
    """The one whom the form is for, if the attempt that its page showed still counts."""
    student, cohort = request.form["student"], visit().cohort
    if student not in cohort.students:
        raise Refused(f"There is no student {student} in the class.")
    if request.form["seen"] != cohort.standing(student).attempt_id:
        raise Refused("Another attempt counts now. Reload the page to read it.")
    return student


def typed_integer(field: str) -> int:
    value = request.form.get(field, type=int)
    return abort(400) if value is None else value


def see(url: str) -> Response:
    return redirect(url, 303)


def back() -> Response:
    """To the page that sent the form."""
    sender = request.referrer or ""
    return see(sender if sender.startswith(request.url_root) else url_for("reading.class_page"))


def typed_number(text: str, what: str) -> float:
    if (value := as_number(text)) is None:
        raise Refused(f"{what} must be a number, such as 2 or 0.5.")
    return value
