"""Noticing answers that are wrong in the work's own edition, and right in another."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property

from autograder.answers.entries import Value
from autograder.answers.keys import read_key, right_keys
from autograder.course.assignment import Assignment
from autograder.course.manifest import ANSWERS_FILE, DEFAULT_EDITION
from autograder.course.mistakes import apply_mistake
from autograder.errors import Refused
from autograder.submission.contents import text_of
from autograder.submission.naming import listed

YEARS_BACK = 4
ENOUGH = 2  # different numbers; one may fit by chance

Numbers = Mapping[str, float]


def numbers_in(answers: Mapping[str, Value]) -> dict[str, float]:
    """Choices and formulas are left out, as they tell little or nothing of the edition."""
    return {key: value for key, value in answers.items() if isinstance(value, float)}


class Key:
    """One edition's numeric answers."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment, self.asked = assignment, assignment.manifest.answers
        self.right = self._numbers(assignment.solution.files)

    def fitted(self, given: Numbers, true: Numbers | None = None) -> set[str]:
        return right_keys(given, self.right if true is None else true, self.asked)

    @cached_property
    def mistaken(self) -> list[Numbers]:
        return [
            self._numbers(apply_mistake(mistake, self.assignment.solution.files))
            for mistake in self.assignment.solution.mistakes
            if mistake.target == ANSWERS_FILE
        ]

    def _numbers(self, files: Mapping[str, bytes]) -> Numbers:
        return numbers_in(read_key(text_of(files.get(ANSWERS_FILE, b"")), self.asked))


class OtherKeys:
    """Of these editions, of their namesakes in earlier years, and of the default edition."""

    def __init__(self, assignment: Assignment, labels: Iterable[str]) -> None:
        self.assignment, self._key = assignment, cache(self._work_out)
        self.labels = [*dict.fromkeys([*(labels := [*labels]), DEFAULT_EDITION, *_earlier(labels)])]

    def flags(self, given: Numbers, edition: str) -> list[str]:
        """For staff alone: a student must not learn from it that an answer is wrong."""
        if not (given and self.assignment.parameters.can_draw and (own := self._key(edition))):
            return []
        right = own.fitted(given)
        if len(given) - len(right) < ENOUGH:
            return []
        explained = right.union(*(own.fitted(given, wrong) for wrong in own.mistaken))
        best: tuple[list[str], str] = [], ""
        for label in self.labels:
            if label != edition and (other := self._key(label)):
                fitted = other.fitted(given)
                telling = [key for key in given if key in fitted - explained]
                # Two or three may fit by chance among many that are the student's own.
                outweighs = len(telling) > min(len(right - fitted), 2 * ENOUGH)
                if outweighs and len({given[key] for key in telling}) >= ENOUGH:
                    best = max(best, (telling, label), key=lambda pair: len(pair[0]))
        if not best[0]:
            return []
        return [
            f"Answers that are wrong in the work's edition, {edition}, fit the key of edition "
            f"{best[1]}: {listed(best[0])}."
        ]

    def _work_out(self, label: str) -> Key | None:
        try:
            return Key(self.assignment.in_edition(label))
        except Refused:  # as when the default edition does not suit this class's data
            return None


def _earlier(labels: Iterable[str]) -> Iterator[str]:
    """2027-a gives 2026-a and so on, and fall27 gives fall26."""
    for label in labels:
        if year := re.search(r"(?<!\d)(20)?[2-9]\d(?!\d)", label):
            for back in range(1, YEARS_BACK + 1):
                yield f"{label[: year.start()]}{int(year[0]) - back}{label[year.end() :]}"
