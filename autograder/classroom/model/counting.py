"""The one way to a standing: which attempt counts, and by which result."""

from autograder.classroom.model.decisions import Attempt, Choice, Published
from autograder.classroom.model.results import Outcome, Summary
from autograder.classroom.model.standing import Standing
from autograder.classroom.model.tally import Case, conclude, tally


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
    entry = case.log.latest(Published, case.student.id, attempt.id)
    if not entry or entry.decision.lifted or (is_regraded and today.key):
        return today
    if entry.decision.outline == today.summary.outline and not entry.decision.is_fixed:
        return today
    published = tally(case, attempt, entry.decision.key)
    return published if entry.decision.is_fixed or _is_worse(today, published) else today


def _is_worse(today: Standing, published: Standing) -> bool:
    if published.total is not None:
        return today.total is None or today.total < published.total
    return today.score is None or today.score < (published.score or 0)


def _counting(case: Case, is_regraded: bool) -> Standing:
    attempts = in_order(case)
    chosen = {each.attempt for each in case.log.decided(Choice, case.student.id)}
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
