"""What every system does. A subclass overrides the parts that its system has."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from autograder.classroom.lms.download import Download, HandIn
from autograder.classroom.lms.roster import Person, Roster
from autograder.classroom.lms.route import Report, Returned, Route, Totals
from autograder.classroom.sheets import Sheet, number
from autograder.classroom.student import Student
from autograder.classroom.tree import Node
from autograder.course.assignment import Assignment


@dataclass
class Place:
    """A student, with their row of the roster and their upload."""

    student: Student
    person: Person | None
    hand_in: HandIn | None
    author: Person | None = None  # how the download names them, if it does


@dataclass
class Matched:
    """All that a system may need to plan the way back."""

    assignment: Assignment
    download: Download
    roster: Roster | None
    places: list[Place]
    column: str | None  # staff's choice of the assignment's column

    def export_of(self, system: str) -> Roster | None:
        return self.roster if self.roster and self.roster.system == system else None

    def known_to(self, system: str) -> Iterator[tuple[Place, Person]]:
        """Those whose ID in `system` is known: from its export if there is one, or its download."""
        for place in self.places:
            if person := (place.person if self.export_of(system) else place.author):
                yield place, person

    def by_hand_in(self) -> dict[HandIn, list[Place]]:
        owners: dict[HandIn, list[Place]] = {}
        for place in self.places:
            if place.hand_in:
                owners.setdefault(place.hand_in, []).append(place)
        return owners


class System:
    name = ""
    has_own_ids = False  # whether only an ID can match its download to its export
    imports_grades = False
    imports_excuses = False

    def claims(self, root: Node) -> list[Node]:
        """The entries of a download that bear this system's names."""
        return []

    def grade_file(self, root: Node) -> Roster | None:
        """The roster that comes inside the download."""
        return None

    def read_download(self, root: Node, assignment: Assignment, roster: Roster | None) -> Download:
        raise NotImplementedError

    def is_export(self, rows: list[list[str]]) -> bool:
        """Whether these rows, the first of them a header, are this system's list of students."""
        return False

    def read_roster(self, sheet: Sheet, label: str) -> Roster:
        raise NotImplementedError

    def plan(self, matched: Matched, route: Route) -> None:
        """Fill in where each grade and each report goes."""

    def write(
        self, route: Route, totals: Totals, report: Report | None, excused: Collection[str]
    ) -> Returned:
        """The files to import. There is no `report` until reports are published."""
        return Returned()


def ids_of(places: list[Place]) -> list[str]:
    return [place.student.id for place in places]


def check_maximum(route: Route, maximum: str) -> None:
    if re.fullmatch(r"\d+([.,]\d+)?", maximum) and float(maximum.replace(",", ".")) != route.points:
        route.warnings.append(
            f"The totals are out of {number(route.points)}, but {route.system} has the "
            f"assignment out of {maximum}. Change that before you import them."
        )
