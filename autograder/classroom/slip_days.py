"""Slip days: late days that each student has for the whole term, spent as ordinary extensions."""

from datetime import datetime, timedelta

from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.counting import work_out
from autograder.classroom.model.decisions import Extension
from autograder.classroom.model.standing import Standing
from autograder.text import counted


def days_worth_spending(cohort: Cohort, student: str, left: int) -> int:
    """The fewest that do the student as much good as all that are `left` would.

    It takes no account of what was spent here before, so no day is ever spent twice.
    """

    def standing_with(days: int) -> Standing:
        with cohort.log.supposing([extension(cohort, student, days)]):
            return work_out(cohort.case(student))

    if not (left and cohort.policy.due):
        return 0
    best = standing_with(left)
    if best.excused or best.lateness.percent is None or not best.summary.has_score:
        return 0
    return next(days for days in range(left + 1) if _is_as_good(standing_with(days), best))


def _is_as_good(standing: Standing, best: Standing) -> bool:
    if standing.total is not None and best.total is not None:
        return standing.total >= best.total
    is_same_work = standing.attempt_id == best.attempt_id
    return is_same_work and standing.lateness.percent == best.lateness.percent


def extension(cohort: Cohort, student: str, days: int) -> Extension:
    """Of no days, it lifts the one that was given."""
    due, reason = _deadline(cohort, student) + timedelta(days), counted(days, "slip day")
    return Extension(student=student, due=due, reason=reason, origin="term", lifted=not days)


def given(cohort: Cohort, student: str) -> Extension | None:
    own = cohort.log.decided(Extension, student)
    return next((each for each in own if each.origin == "term"), None)


def days_spent(cohort: Cohort, student: str) -> int:
    if not (cohort.policy.due and (spent := given(cohort, student))):
        return 0
    return max(0, round((spent.due - _deadline(cohort, student)) / timedelta(1)))


def _deadline(cohort: Cohort, student: str) -> datetime:
    """With staff's extensions. It is in the class's zone, as days go by the clock."""
    policy = cohort.policy
    assert policy.due
    extended = [e.due for e in cohort.log.decided(Extension, student) if e.origin != "term"]
    return max(extended, default=policy.due).astimezone(policy.zone or policy.due.tzinfo)
