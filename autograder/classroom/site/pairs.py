"""Two students' files side by side, for each lead of the similarity page."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from autograder.classroom.graded import GradedClass
from autograder.classroom.names import short_hash
from autograder.classroom.similarity import leads
from autograder.classroom.similarity.blocks import matching_blocks
from autograder.classroom.student import Student

CLOSE_PAIRS_LISTED = 500

Lines = list[tuple[int, str]]  # each with its number


@dataclass
class Comparison:
    students: tuple[Student, Student]
    files: Sequence[str]
    path: str  # of its page. It changes with anything that the page shows


@dataclass
class Listing:
    file: str
    rows: list[tuple[Lines, Lines]]  # a row with both sides is a match
    is_excerpt: bool = False


class Leads:
    def __init__(self, room: GradedClass) -> None:
        self.room = room
        self.found = leads.compare({room.students[id]: s for id, s in room.summaries.items()})
        self.same_output = list(map(self._with_first, self.found.same_output))
        self.same_code = list(map(self._with_first, self.found.same_code))
        self.close = [
            (pair.share, self._comparison(pair.students, [pair.file]))
            for pair in self.found.close_code[:CLOSE_PAIRS_LISTED]
        ]
        grouped = (each for group in self.same_output + self.same_code for each in group)
        self.by_path = {each.path: each for each in (*grouped, *(each for _, each in self.close))}

    def listings(self, comparison: Comparison) -> list[Listing]:
        first, second = (self.room.details(student.id) for student in comparison.students)
        if not (first and second):
            return []
        listings = []
        for file in comparison.files:
            if file in first.sources:
                rows = _paired(first.sources[file], second.sources[file], self.room.given_sources)
                listings.append(Listing(file, rows))
            else:
                row = _numbered(first.excerpts[file]), _numbered(second.excerpts[file])
                listings.append(Listing(file, [row], is_excerpt=True))
        return listings

    def _with_first(self, group: leads.Group) -> list[Comparison]:
        first, *others = group.students
        return [self._comparison((first, other), group.files) for other in others]

    def _comparison(self, students: tuple[Student, Student], files: Sequence[str]) -> Comparison:
        shown = [files, *((each.label, self.room.keys.get(each.id)) for each in students)]
        return Comparison(students, files, f"pairs/{short_hash(repr(shown), 16)}.html")


def _paired(first: str, second: str, given: tuple[str, ...]) -> list[tuple[Lines, Lines]]:
    """The first file in its order, with each match beside it. Then the rest of the second."""
    left, right = _numbered(first), _numbered(second)
    rows: list[tuple[Lines, Lines]] = []
    shown, matched = 0, set[int]()
    for own, other in matching_blocks(first, second, given):
        rows.append((left[shown : own.start], []))
        rows.append((left[own.start : own.stop], right[other.start : other.stop]))
        shown = own.stop
        matched.update(other)
    rows.append((left[shown:], []))
    for is_matched, lines in groupby(right, key=lambda line: line[0] - 1 in matched):
        if not is_matched:
            rows.append(([], list(lines)))
    return [row for row in rows if any(text.strip() for side in row for _, text in side)]


def _numbered(text: str) -> Lines:
    return list(enumerate(text.split("\n"), start=1))
