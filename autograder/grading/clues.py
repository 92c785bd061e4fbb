"""What one check saw: the evidence for partial credit and for hints."""

from collections.abc import Callable
from dataclasses import dataclass, field

from autograder.grading.cases import Observation


@dataclass
class Shortfall:
    """One thing that a check found wrong."""

    error: AssertionError
    keeps: float  # the share of the check's points that it leaves
    printed: str
    last_call: Callable[[], str] | None
    case: Observation | None = None


@dataclass
class Clues:
    observations: list[Observation] = field(default_factory=list)
    shortfalls: list[Shortfall] = field(default_factory=list)
    suspicions: dict[str, Callable[[], bool]] = field(default_factory=dict)  # by mistake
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
        try:
            return mistake in self.suspicions and bool(self.suspicions[mistake]())
        except Exception:  # the work is too far gone for the question to apply
            return False
