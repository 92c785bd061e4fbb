"""The one way to a standing: what each attempt earns, which one counts, and by which result."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from autograder.classroom.model import decisions as kinds
from autograder.classroom.model.decisions import EVERYONE, TOTAL, Attempt, Override, PartCredit
from autograder.classroom.model.log import DecisionLog, Entry
from autograder.classroom.model.paper import Paper
from autograder.classroom.model.policy import Lateness, Policy
from autograder.classroom.model.standing import (
    Change,
    Lapse,
    Marked,
    Standing,
    known_as,
    mark_of,
    open_disputes,
)
from autograder.classroom.model.summaries import Outcome, Summary
from autograder.classroom.names import Student

Judged = TypeVar("Judged", bound=kinds.Judgement)


@dataclass(frozen=True)
class Case:
    """All that one student's standing depends on."""

    student: Student
    attempts: Sequence[Attempt]  # those that are not withdrawn, in the order of arrival
    owners: Mapping[str, list[str]]  # of each attempt
    keys: Mapping[str, str]  # of each attempt's result by today's checks
    flags: Mapping[str, list[str]]  # for staff, by key
    summary: Callable[[str], Summary]  # by key
    log: DecisionLog
    paper: Paper
    policy: Policy
    hides_ticks: bool = False  # whether a mark that final answers earned is shown as pending
    is_shared: bool = False  # whether to leave out overrides that a partner does not have

    def judgements(self, kind: type[Judged], about: Callable[..., str]) -> Iterator[Entry[Judged]]:
        """On each subject, the one about this work, or else the latest, which has lapsed.

        The site's come last, since they go before the policy's.
        """
        subjects: dict[tuple[str, ...], list[Entry[Judged]]] = {}
        for entry in self.log.last_of_each(kind, self.student.id):
            subjects.setdefault(entry.decision.name[:-1], []).append(entry)
        for _, entries in sorted(subjects.items()):
            work = about(*entries[0].decision.subject)
            entry = max(entries, key=lambda each: (each.decision.about == work, each.order))
            if not entry.decision.lifted:
                yield entry

    def timed(self, attempt: Attempt) -> Attempt:
        """With the time of hand-in that staff have entered for it."""
        entered = (each.decision for each in self.judgements(kinds.HandInTime, lambda: attempt.id))
        times = [each.at for each in entered if each.about == attempt.id]
        return attempt.but(submitted=times[-1]) if times else attempt

    def lateness(self, attempt: Attempt) -> Lateness:
        extensions = self.log.decided(kinds.Extension, self.student.id)
        extension = max(extensions, key=lambda each: each.due, default=None)
        return self.policy.lateness(attempt.submitted, attempt.late, extension)


def tally(case: Case, attempt: Attempt, key: str) -> Standing:
    """Without an override of the total, or an excuse."""
    attempt = case.timed(attempt)
    summary = case.summary(key)
    if attempt.unread:
        summary = Summary(outcome=attempt.unread, cause=attempt.cause)
    found = case.flags.get(case.keys.get(attempt.id, ""), [])
    student = replace(case.student, submitted=attempt.submitted, late=attempt.late)
    student.team, student.notes = attempt.team, [*attempt.notes]
    student.flags = [*student.flags, *attempt.flags, *found]
    standing = Standing(student, attempt, summary, key)
    if summary.has_score:
        standing.lateness = case.lateness(attempt)
        standing.aliases = {e.name: e.known_as for e in case.log.decided(kinds.Alias, student.id)}
        _mark(case, standing, attempt)
        standing.checks = [check.score for check in summary.checks]
        standing.points = {**summary.scores, **{q: m.points for q, m in standing.marks.items()}}
        if all(
            e.decision.about != attempt.id for e in case.judgements(kinds.Release, standing.about)
        ):
            standing.holds = [*summary.holds, *attempt.holds]
            if attempt.has_left:
                standing.holds.append(
                    f"This is {attempt.team}'s work, and the student has left it."
                )
        _doubt_time(case, standing, attempt)
        _adjust(case, standing)
        _add_up(case, standing)
    return standing


def conclude(case: Case, standing: Standing) -> Standing:
    """Apply what is decided of the student's total, whichever attempt counts."""
    entries = [e for e in case.judgements(Override, standing.about) if e.decision.question == TOTAL]
    if about_this := [e.decision for e in entries if e.decision.about == standing.attempt_id]:
        standing.changes.append(Change(about_this[-1], None))
        standing.total, standing.penalty = about_this[-1].points, None
        standing.bonuses, standing.holds, standing.lapses = [], [], []
    elif entries:
        standing.lapses += map(Lapse, entries)
        standing.total = None
    for excuse in case.log.decided(kinds.Excused, case.student.id):
        standing.excused, standing.total, standing.penalty = excuse, None, None
        standing.bonuses, standing.holds, standing.lapses = [], [], []
    return standing


def _mark(case: Case, standing: Standing, attempt: Attempt) -> None:
    team = list(dict.fromkeys([case.student.id, *case.owners[attempt.id]]))
    disputed = {each.name: each.text for each in open_disputes(case.log, team).values()}
    for question, item in case.paper.written.items():
        answer = standing.summary.write_ups.answers[item.id]
        digest = standing.answers[question] = known_as(case.log, team, question, answer.digest)
        marked = mark_of(case.log, case.paper, team, question, answer)
        if text := disputed.get((question, digest)):
            marked = Marked(waits_for=text, disputed=marked)
        standing.marks[question] = Marked() if case.hides_ticks and marked.is_automatic else marked


def _doubt_time(case: Case, standing: Standing, attempt: Attempt) -> None:
    """A time that was entered for another attempt matters only if it would change the penalty."""
    entries = list(case.judgements(kinds.HandInTime, standing.about))
    if all(entry.decision.about != attempt.id for entry in entries):
        for entry in entries:
            if_kept = case.lateness(attempt.but(submitted=entry.decision.at))
            if if_kept.percent != standing.lateness.percent:
                standing.lapses.append(Lapse(entry))


def _adjust(case: Case, standing: Standing) -> None:
    """Checks come before their question. A student's own override goes before all else."""
    general = case.log.in_force(Override, EVERYONE)
    own = [e for e in case.judgements(Override, standing.about) if e.decision.question != TOTAL]
    own = [e for e in own if not case.is_shared or _is_shared(case, standing, e.decision)]
    credits = list(case.judgements(PartCredit, standing.about))

    def fits(each: kinds.Judgement) -> bool:
        return each.about == standing.about(*each.subject)

    personal = {e.decision.subject: e for e in own if fits(e.decision)}
    overrides = {e.decision.subject: e for e in general} | personal
    for entry in sorted(overrides.values(), key=lambda each: not each.decision.check):
        _set_points(case, standing, entry)
    judged: list[Entry[Override] | Entry[PartCredit]] = [*credits, *own]
    for each in (each for each in judged if each.decision.subject not in personal):
        now = _points(standing, *each.decision.subject)
        is_credit = isinstance(each.decision, PartCredit)
        if each.decision.points == now or (is_credit and each.decision.points < (now or 0)):
            continue  # it would change nothing, so nothing waits for it
        if fits(each.decision):
            _set_points(case, standing, each)
        else:
            standing.lapses.append(Lapse(each, _is_within_worth(case, standing, each.decision)))
    remarks = (entry.decision for entry in case.judgements(kinds.Remark, standing.about))
    standing.remarks = list(filter(fits, remarks))


def _is_shared(case: Case, standing: Standing, override: Override) -> bool:
    team = case.owners[standing.attempt_id]
    have_it = [id for id in team if override.but(student=id) in case.log.decided(Override, id)]
    return len(have_it) == len(team) > 1


def _places(standing: Standing, question: str, check: str) -> list[int]:
    checks = enumerate(standing.summary.checks)
    return [at for at, each in checks if each.target == question and check in ("", each.title)]


def _points(standing: Standing, question: str, check: str) -> float | None:
    if check:
        return round(sum(standing.checks[at] for at in _places(standing, question, check)), 4)
    points = standing.points.get(question)
    return points and round(points, 4)


def _is_within_worth(case: Case, standing: Standing, decision: Override | PartCredit) -> bool:
    if decision.question in standing.marks:
        return decision.points <= case.paper.worth[decision.question] + 1e-3
    worth = [standing.summary.checks[at].max_score for at in _places(standing, *decision.subject)]
    return any(worth) and decision.points <= sum(worth) + 1e-3


def _set_points(case: Case, standing: Standing, entry: Entry[Override] | Entry[PartCredit]) -> None:
    decision, question = entry.decision, entry.decision.question
    if not _is_within_worth(case, standing, decision):
        standing.lapses.append(Lapse(entry, can_be_kept=False))
        return
    before = _points(standing, *decision.subject)
    if before == decision.points:
        return
    standing.changes.append(Change(decision, before))
    step = decision.points - (before or 0)
    standing.points[question] = round((standing.points[question] or 0) + step, 4)
    # Checks share a rise by what each had lost, and a cut by what each had earned.
    checks, scores = standing.summary.checks, standing.checks
    places = _places(standing, *decision.subject)
    shares = {at: checks[at].max_score - scores[at] if step > 0 else scores[at] for at in places}
    while shares:
        whole = sum(shares.values())
        at, share = shares.popitem()
        part = round(step * share / whole, 4) if whole else 0
        scores[at], step = round(scores[at] + part, 4), step - part


def _add_up(case: Case, standing: Standing) -> None:
    bonuses = [
        *case.log.decided(kinds.Bonus, EVERYONE),
        *case.log.decided(kinds.Bonus, case.student.id),
    ]
    standing.bonuses = [each for each in {b.id: b for b in bonuses}.values() if each.points]
    points, percent = standing.points, standing.lateness.percent
    standing.score = round(sum(points[target] or 0 for target in standing.summary.scores), 4)
    if standing.pending:
        return
    standing.written = round(sum(points[question] or 0 for question in standing.marks), 4)
    if percent is not None:
        earned = standing.score + standing.written
        standing.penalty = min(earned, round(earned * percent / 100, 2))
        if not (standing.holds or standing.lapses):
            standing.total = round(earned - standing.penalty + standing.bonus, 4)


def work_out(case: Case) -> Standing:
    standing = _counting(case, is_regraded=False)
    if standing.is_as_published and standing.attempt_id in case.keys:
        standing.regraded = _counting(case, is_regraded=True)
    return standing


def in_order(case: Case) -> list[Attempt]:
    """By time. One whose time is not known keeps its place in the order of arrival."""
    attempts = list(map(case.timed, case.attempts))
    times = {each.id: case.policy.minute(each.submitted) for each in attempts if each.submitted}
    timed = iter(sorted((each for each in attempts if each.submitted), key=lambda e: times[e.id]))
    return [next(timed) if each.submitted else each for each in attempts]


def standing_of(case: Case, attempt: Attempt, is_regraded: bool = False) -> Standing:
    """By today's result, unless that is worse than the one that was published."""
    today = tally(case, attempt, case.keys.get(attempt.id, ""))
    kept = case.log.current(kinds.Published, case.student.id, attempt.id)
    if not kept or (is_regraded and today.key):
        return today
    if kept.outline == today.summary.outline and not kept.is_fixed:
        return today
    published = tally(case, attempt, kept.key)
    return published if kept.is_fixed or _is_worse(today, published) else today


def _is_worse(today: Standing, published: Standing) -> bool:
    if published.total is not None:
        return today.total is None or today.total < published.total
    return today.score is None or today.score < (published.score or 0)


def _counting(case: Case, is_regraded: bool) -> Standing:
    attempts = in_order(case)
    chosen = {each.attempt for each in case.log.decided(kinds.Choice, case.student.id)}
    candidates = [each for each in attempts if each.id in chosen]
    if not candidates:
        candidates = [each for each in attempts if not case.lateness(each).is_closed]
    if not candidates:
        outcome = Outcome.CLOSED if attempts else Outcome.ABSENT
        return conclude(case, Standing(case.student, None, Summary(outcome=outcome)))
    if case.policy.rules.attempt == "latest":
        candidates = candidates[-1:]
    standings = [standing_of(case, each, is_regraded) for each in reversed(candidates)]
    leader = max(standings, key=lambda each: (_most(case, each), each.total is not None))
    return conclude(case, leader)


def _most(case: Case, standing: Standing) -> float:
    """That it could still earn. What is pending, held or unread might be worth full marks."""
    assert standing.attempt
    worth, most = case.paper.worth, case.paper.manifest.points
    if standing.summary.outcome is Outcome.EMPTY:
        return -1
    if standing.summary.has_score and not standing.holds:
        most = sum(worth[q] if points is None else points for q, points in standing.points.items())
    percent = case.lateness(standing.attempt).percent or 0
    return round(most * (1 - percent / 100), 4)
