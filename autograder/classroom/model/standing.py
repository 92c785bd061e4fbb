"""Where one student stands. The gradebook, the uploads, the site and reports only show it."""

from dataclasses import dataclass, field

from autograder.classroom.model.decisions import (
    NO_ATTEMPT,
    TOTAL,
    Attempt,
    Bonus,
    Decision,
    Excused,
    HandInTime,
    Judgement,
    Override,
    PartCredit,
    Remark,
)
from autograder.classroom.model.log import Entry
from autograder.classroom.model.marks import Marked
from autograder.classroom.model.policy import Lateness
from autograder.classroom.model.results import Outcome, Summary
from autograder.classroom.model.store import KEPT
from autograder.classroom.sheets import number
from autograder.classroom.student import Student
from autograder.text import counted

NO_SCORE = {
    Outcome.ABSENT: "Nothing was handed in.",
    Outcome.EMPTY: "The upload holds no files, or only empty ones.",
    Outcome.GONE: "The last download had no upload from this student. Staff's marks are kept.",
    Outcome.CLOSED: "The work came after the assignment had closed.",
    Outcome.UNGRADED: "The work has yet to be graded.",
}


def title(question: str, check: str = "") -> str:
    return f'The check "{check}" of {question}' if check else question or "The total"


@dataclass(frozen=True)
class Change:
    """What an override or credit did."""

    decision: Override | PartCredit
    before: float | None

    @property
    def question(self) -> str:
        return self.decision.question

    def __str__(self) -> str:
        each = self.decision
        instead = "" if self.before is None else f", in place of {number(self.before)}"
        if isinstance(each, PartCredit):
            return f"Staff give {each.question} {number(each.points)}{instead}."
        what = f"{title(*each.subject)} is set to {number(each.points)}"
        return f"{what}{instead}: {each.reason.rstrip('.')}."


@dataclass(frozen=True)
class Lapse:
    """A decision that no longer fits. The total waits until staff keep or drop it."""

    entry: Entry[Override] | Entry[PartCredit] | Entry[HandInTime]
    can_be_kept: bool = True  # not if the question is gone, or is worth less

    def __str__(self) -> str:
        each = self.entry.decision
        if isinstance(each, HandInTime):
            return (
                f"The time of hand-in, {each.at:%Y-%m-%d %H:%M}, was entered for another attempt."
            )
        what = f"{title(*each.subject)} was set to {number(each.points)}"
        if not self.can_be_kept:
            return f"{what}, but has since been dropped or is worth less."
        if each.about == NO_ATTEMPT:
            return f"{what} when nothing had been handed in, so that has lapsed."
        return f"{what} for other work, so that has lapsed."


@dataclass
class Standing:
    student: Student  # with the time, notes and flags of the attempt
    attempt: Attempt | None  # the one that counts
    summary: Summary
    key: str = ""  # of its result
    lateness: Lateness = field(default_factory=lambda: Lateness(None, 0, []))
    marks: dict[str, Marked] = field(default_factory=dict)  # by written question
    answers: dict[str, str] = field(default_factory=dict)  # the digest that each is known by
    checks: list[float] = field(default_factory=list)  # each one's points, after decisions
    points: dict[str, float | None] = field(default_factory=dict)  # by question; None if pending
    changes: list[Change] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)
    bonuses: list[Bonus] = field(default_factory=list)
    holds: list[str] = field(default_factory=list)  # doubts, until staff release the attempt
    lapses: list[Lapse] = field(default_factory=list)
    excused: Excused | None = None
    score: float | None = None  # autograded
    written: float | None = None
    penalty: float | None = None
    total: float | None = None  # None until it is final
    regraded: "Standing | None" = None  # by today's results, if a published one counts instead

    @property
    def attempt_id(self) -> str:
        return self.attempt.id if self.attempt else NO_ATTEMPT

    def about(self, question: str = TOTAL, check: str = "") -> str:
        """What stands for the work that one sees who judges this."""
        if question in self.answers:
            return self.answers[question]
        digests = self.summary.digests
        return digests.get(f"{question}: {check}") or digests.get(question) or self.attempt_id

    def applied(self, decision: Decision) -> Decision:
        """If it is a judgement of one student, with the work that counts here."""
        if isinstance(decision, Judgement) and decision.student:
            return decision.but(about=self.about(*decision.subject))
        return decision

    @property
    def status(self) -> str:
        return "excused" if self.excused else self.summary.outcome.value

    @property
    def is_as_published(self) -> bool:
        return self.key.startswith(KEPT)

    @property
    def would_move(self) -> bool:
        new = self.regraded
        return new is not None and (new.score, new.total) != (self.score, self.total)

    @property
    def bonus(self) -> float:
        return round(sum(each.points for each in self.bonuses), 4)

    @property
    def set_total(self) -> Change | None:
        return next((each for each in self.changes if each.question == TOTAL), None)

    @property
    def is_overridden(self) -> bool:
        """By a decision for this student alone."""
        return any(each.decision.student for each in self.changes)

    @property
    def pending(self) -> list[str]:
        if self.excused or self.total is not None:
            return []
        return [question for question, points in self.points.items() if points is None]

    @property
    def why_no_total(self) -> str:
        if self.excused:
            reason = self.excused.reason.rstrip(".")
            return f"Excused: {reason}." if reason else "Excused."
        if self.total is not None:
            return ""
        if not self.summary.has_score:
            return self.summary.cause or NO_SCORE[self.summary.outcome]
        waits = [counted(len(self.pending), "written mark")] if self.pending else []
        if self.lateness.percent is None:
            waits.append("the time of hand-in")
        if self.holds or self.lapses:
            waits.append("a review by staff")
        return f"Pending: {' and '.join(waits)}."
