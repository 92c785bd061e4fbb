"""Finding out whether a function changes its arguments. It is for feedback, and moves no mark."""

from collections.abc import Sequence

from autograder.grading.hints import Clues
from autograder.grading.program import Program


class SideEffects:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.notes: dict[tuple[str, int], str] = {}  # by function and number of checks seen

    def describe(self, function: str, seen: Sequence[Clues]) -> str:
        """By the first call of each of its checks so far. Empty if it changes nothing."""
        if (key := (function, len(seen))) not in self.notes:
            place = self.changed_argument(function, seen)
            self.notes[key] = (
                f"Your {function} changes its argument number {place} in place, as `+=` does to an "
                f"array. If you use that value again after calling it, have it work on a copy."
            ) * bool(place)
        return self.notes[key]

    def changed_argument(self, function: str, seen: Sequence[Clues]) -> int:
        calls = [clues.observations[0].call for clues in seen if clues.observations]
        tasks = [("changed_argument", function, call.packed[0]) for call in calls]
        replies = self.program.for_diagnosis().call_each(function, tasks) if tasks else []
        return next((r.value for r in replies if type(r.value) is int and 0 < r.value < 100), 0)
