"""What one check saw: the evidence for partial credit and for hints."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from autograder.grading.cases import Observation
from autograder.result import Row, Status
from autograder.sandbox.connection import Reply


@dataclass
class Shortfall:
    """One thing that a check found wrong."""

    error: AssertionError
    keeps: float  # the share of the check's points that it leaves
    reply: Reply  # the last one before it
    last_call: Callable[[], str] | None
    case: Observation | None = None


@dataclass
class Clues:
    observations: list[Observation] = field(default_factory=list)
    shortfalls: list[Shortfall] = field(default_factory=list)
    suspicions: dict[str, Callable[[], bool]] = field(default_factory=dict)  # by mistake
    confirmed: dict[str, bool] = field(default_factory=dict)  # those that have been tested
    answers: dict[str, float | str] = field(default_factory=dict)  # the wrong ones

    @property
    def worst(self) -> Shortfall | None:
        """The first of those that cost the most."""
        return min(self.shortfalls, key=lambda each: each.keeps, default=None)

    @property
    def failed_only_cases(self) -> bool:
        """Whether the observations tell all that is wrong."""
        return all(each.case for each in self.shortfalls)

    def confirms(self, mistake: str) -> bool:
        """Whether the check suspects this mistake, and rightly."""
        if mistake in self.suspicions and mistake not in self.confirmed:
            try:
                self.confirmed[mistake] = bool(self.suspicions[mistake]())
            except Exception:  # the work is too far gone for the question to apply
                self.confirmed[mistake] = False
        return self.confirmed.get(mistake, False)


Judged = Sequence[tuple[Row, Clues]]  # the checks of one target


def observations_of(judged: Judged) -> list[Observation]:
    """What a waiting check saw came from a broken part, and says nothing of this function."""
    ran = [clues for row, clues in judged if row.status is not Status.WAITING]
    return [each for clues in ran for each in clues.observations]
