"""A student's place in one class of a term, and the slip days that they spend there."""

from datetime import datetime, timedelta

from autograder.classroom.lms.route import EXCUSED
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import Extension
from autograder.classroom.model.standing import Standing
from autograder.classroom.model.summaries import Outcome
from autograder.classroom.sheets import Cell
from autograder.text import counted


class Seat:
    def __init__(self, cohort: Cohort, id: str, is_excused_in_lms: bool = False) -> None:
        self.cohort, self.id, self.out_of = cohort, id, cohort.paper.manifest.points
        self.is_excused = is_excused_in_lms or bool(self.standing.excused)

    @property
    def standing(self) -> Standing:
        return self.cohort.standing(self.id)

    @property
    def is_missing(self) -> bool:
        outcomes = (Outcome.ABSENT, Outcome.EMPTY, Outcome.CLOSED)
        return not self.is_excused and self.standing.summary.outcome in outcomes

    @property
    def total(self) -> float | None:
        return None if self.is_excused else self.standing.total

    @property
    def shown(self) -> Cell:
        if self.total is not None:
            return self.total
        return EXCUSED if self.is_excused else "missing" if self.is_missing else "pending"

    @property
    def given(self) -> Extension | None:
        return self.cohort.log.current(Extension, self.id, "term")

    @property
    def days(self) -> int:
        if not (self.cohort.policy.due and self.given):
            return 0
        return max(0, round((self.given.due - self._deadline()) / timedelta(1)))

    def days_worth_spending(self, left: int) -> int:
        """The fewest that do the student as much good as all that are `left` would.

        It takes no account of what was spent here before, so no day is ever spent twice.
        """
        if self.is_excused or not (left and self.cohort.policy.due):
            return 0
        best = self._with(left)
        if best.lateness.percent is None or not best.summary.has_score:
            return 0
        return next(days for days in range(left + 1) if _is_as_good(self._with(days), best))

    def extension(self, days: int) -> Extension:
        """Of no days, it lifts the one that was given."""
        due, reason = self._deadline() + timedelta(days), counted(days, "slip day")
        reason += " after an extension" if self._from_staff() else ""
        return Extension(student=self.id, due=due, reason=reason, origin="term", lifted=not days)

    def _with(self, days: int) -> Standing:
        return self.cohort.supposing([self.extension(days)], [self.id])[0]

    def _from_staff(self) -> list[datetime]:
        return [e.due for e in self.cohort.log.decided(Extension, self.id) if e.origin != "term"]

    def _deadline(self) -> datetime:
        policy = self.cohort.policy
        assert policy.due
        return policy.on_clock(max(self._from_staff(), default=policy.due))


def _is_as_good(standing: Standing, best: Standing) -> bool:
    if standing.total is not None and best.total is not None:
        return standing.total >= best.total
    is_same_work = standing.attempt_id == best.attempt_id
    return is_same_work and standing.lateness.percent == best.lateness.percent
