"""Two students' files side by side, for each lead of the similarity page."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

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
class Stretch:
    left: Lines
    right: Lines
    is_match: bool = False


@dataclass
class Listing:
    file: str
    rows: list[Stretch]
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
                left, right = (_numbered(each.excerpts[file]) for each in (first, second))
                listings.append(Listing(file, [Stretch(left, right, True)], is_excerpt=True))
        return listings

    def _with_first(self, group: leads.IdenticalWork) -> list[Comparison]:
        first, *others = group.students
        return [self._comparison((first, other), group.files) for other in others]

    def _comparison(self, students: tuple[Student, Student], files: Sequence[str]) -> Comparison:
        shown = [files, *((each.label, self.room.keys.get(each.id)) for each in students)]
        return Comparison(students, files, f"pairs/{short_hash(repr(shown), 16)}.html")


def _paired(first: str, second: str, given: tuple[str, ...]) -> list[Stretch]:
    """The first file in its order, with each match beside it, and what leads up to that match."""
    left, right = _numbered(first), _numbered(second)
    blocks = matching_blocks(first, second, given)
    unshown = set(range(len(right))).difference(*(other for _, other in blocks))
    rows, shown = [], 0
    for own, other in blocks:
        before = list(takewhile(unshown.__contains__, reversed(range(other.start))))
        unshown.difference_update(before)
        rows.append(Stretch(left[shown : own.start], [right[at] for at in reversed(before)]))
        rows.append(Stretch(left[own.start : own.stop], right[other.start : other.stop], True))
        shown = own.stop
    rows.append(Stretch(left[shown:], [right[at] for at in sorted(unshown)]))
    return [row for row in rows if any(text.strip() for _, text in row.left + row.right)]


def _numbered(text: str) -> Lines:
    return list(enumerate(text.split("\n"), start=1))
