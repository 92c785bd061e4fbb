"""One student's marks, put together from the checks, staff's decisions and the policy."""

from collections.abc import Callable
from dataclasses import dataclass, field

from autograder.classroom.model.decisions import EVERYONE, TOTAL, Bonus, Override, Release
from autograder.classroom.model.log import DecisionLog
from autograder.classroom.model.marks import Marked
from autograder.classroom.model.paper import question_label
from autograder.classroom.model.policy import Lateness, Policy
from autograder.classroom.model.results import Outcome, Summary
from autograder.classroom.sheets import number
from autograder.classroom.student import Student
from autograder.course.manifest import Manifest
from autograder.text import counted

NO_SCORE = {
    Outcome.ABSENT: "Nothing was handed in.",
    Outcome.EMPTY: "The upload holds no files, or only empty ones.",
    Outcome.GONE: "The latest download has no upload from this student. Staff's marks are kept.",
}


@dataclass(frozen=True)
class Change:
    """What an override did."""

    question: str  # or TOTAL
    check: str
    before: float | None
    points: float
    reason: str

    def __str__(self) -> str:
        what = _title(self.question, self.check)
        instead = "" if self.before is None else f", in place of {number(self.before)}"
        return f"{what} is set to {number(self.points)}{instead}: {self.reason.rstrip('.')}."


@dataclass
class Standing:
    student: Student
    summary: Summary
    marks: dict[str, Marked]  # by written question
    lateness: Lateness
    points: dict[str, float | None] = field(default_factory=dict)  # by question; None if pending
    changes: list[Change] = field(default_factory=list)
    bonuses: list[Bonus] = field(default_factory=list)
    holds: list[str] = field(default_factory=list)  # what staff have yet to release
    score: float | None = None  # autograded
    written: float | None = None
    penalty: float | None = None
    total: float | None = None  # None until it is final

    @property
    def bonus(self) -> float:
        return round(sum(each.points for each in self.bonuses), 4)

    @property
    def overrides(self) -> list[str]:
        return list(map(str, self.changes))

    @property
    def pending(self) -> list[str]:
        return [question for question, points in self.points.items() if points is None]

    @property
    def why_no_total(self) -> str:
        if self.total is not None:
            return ""
        if not self.summary.has_score:
            return self.summary.cause or NO_SCORE[self.summary.outcome]
        waits = [counted(len(self.pending), "written mark")] if self.pending else []
        if self.lateness.percent is None:
            waits.append("the time of hand-in")
        if self.holds:
            waits.append("a review by staff")
        return f"Pending: {' and '.join(waits)}."


def work_out(
    student: Student,
    summary: Summary,
    marks: dict[str, Marked],
    manifest: Manifest,
    policy: Policy,
    log: DecisionLog,
    code_digest: Callable[[str], str],  # of the student's code for a question
) -> Standing:
    standing = Standing(student, summary, marks, Lateness(None, 0, []))
    worth = {TOTAL: manifest.points}
    if summary.has_score:
        worth |= summary.worth | {question_label(item): item.points for item in manifest.written}
        standing.points = {**summary.scores, **{q: mark.points for q, mark in marks.items()}}
        standing.lateness = policy.lateness(student)
        standing.holds = list(summary.holds)
    overrides = _overrides(standing, worth, policy, log)
    total = overrides.pop((TOTAL, ""), None)
    if summary.has_score:
        # Checks first, as an override of their whole question goes before theirs.
        for override in sorted(overrides.values(), key=lambda each: not each.check):
            _apply(override, standing, worth, code_digest)
        standing.holds = [
            hold
            for hold in standing.holds
            if student not in policy.released and not log.latest(Release, student.id, hold)
        ]
        bonuses = [*log.in_force(Bonus, EVERYONE), *log.in_force(Bonus, student.id)]
        by_reason = {each.decision.reason: each.decision for each in bonuses}
        standing.bonuses = [bonus for bonus in by_reason.values() if bonus.points]
        _add_up(standing)
    if total and total.points is not None:
        standing.changes.append(Change(TOTAL, "", None, total.points, total.reason))
        standing.total, standing.penalty = total.points, None
        standing.bonuses, standing.holds = [], []
    return standing


def _overrides(
    standing: Standing, worth: dict[str, float], policy: Policy, log: DecisionLog
) -> dict[tuple[str, ...], Override]:
    """A student's own goes before the policy's, then credit, and then one for everyone."""
    student = standing.student
    entries = policy.overrides_of(student, worth, only_total=not standing.summary.has_score)
    own = [entry.decision for entry in log.in_force(Override, student.id)]
    in_order = [
        *(entry.decision for entry in log.in_force(Override, EVERYONE)),
        *(each for each in own if each.code),
        *(Override(question=q, points=e.points, reason=e.reason) for q, e in entries.items()),
        *(each for each in own if not each.code),
    ]
    chosen: dict[tuple[str, ...], Override] = {}
    for each in in_order:
        if each.points is None:
            continue
        other = chosen.get(each.name)
        if not (each.code and other and each.points < (other.points or 0)):
            chosen[each.name] = each
    return chosen


def _apply(
    override: Override,
    standing: Standing,
    worth: dict[str, float],
    code_digest: Callable[[str], str],
) -> None:
    question, points = override.question, override.points or 0
    before, most = standing.points.get(question), worth.get(question)
    if override.check:
        named = (question, override.check)
        checks = [each for each in standing.summary.checks if (each.target, each.title) == named]
        before = sum(each.score for each in checks)
        most = sum(each.max_score for each in checks) if checks else None
    what = f"{_title(question, override.check)} was set to {number(points)}"
    if most is None or points > most + 1e-3:
        standing.holds.append(f"{what}, but has since been dropped or is worth less.")
    elif override.code and points < (before or 0):
        return
    elif override.code and override.code != code_digest(question):
        if points > (before or 0):
            standing.holds.append(f"{what} for code that has changed since, so that has lapsed.")
    else:
        standing.changes.append(Change(question, override.check, before, points, override.reason))
        rest = (standing.points[question] or 0) - (before or 0)  # what its other checks earned
        standing.points[question] = round(rest + points, 4)


def _add_up(standing: Standing) -> None:
    points, percent = standing.points, standing.lateness.percent
    standing.score = round(sum(points[target] or 0 for target in standing.summary.scores), 4)
    if standing.pending:
        return
    standing.written = round(sum(points[question] or 0 for question in standing.marks), 4)
    if percent is not None:
        earned = standing.score + standing.written
        standing.penalty = min(earned, round(earned * percent / 100, 2))
        if not standing.holds:
            standing.total = round(earned - standing.penalty + standing.bonus, 4)


def _title(question: str, check: str) -> str:
    return f'The check "{check}" of {question}' if check else question or "The total"
