"""The way in: from a download and a roster to the students, and the route back to their LMS."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from autograder.classroom.lms.download import HandIn
from autograder.classroom.lms.groups import add_groups
from autograder.classroom.lms.matching import match
from autograder.classroom.lms.plain import KNOWN_LAYOUTS
from autograder.classroom.lms.route import Route
from autograder.classroom.lms.system import Matched
from autograder.classroom.lms.systems import (
    GITHUB,
    NO_SYSTEM,
    SYSTEMS,
    read_roster,
    system_of,
    unwrap,
)
from autograder.classroom.student import Student
from autograder.classroom.tree import Node, read_parts
from autograder.course.assignment import Assignment
from autograder.errors import Refused


@dataclass
class Intake:
    system: str  # that of the download
    students: list[Student]
    has_roster: bool
    notices: list[str]
    route: Route


def read_class(
    root: Node,
    assignment: Assignment,
    roster: Path | None = None,
    groups: Path | None = None,
    column: str | None = None,
) -> Intake:
    root, strays = unwrap(root, assignment)
    system = system_of(root)
    known = read_roster(roster) if roster else system.grade_file(root)
    if roster and known and not list(known.sheet.body()):
        raise Refused(f"{known.label} lists no students.")
    has_roster = known is not None
    second = read_roster(groups) if groups else None
    if system is NO_SYSTEM and GITHUB.name in (each.system for each in (known, second) if each):
        system = GITHUB
    if second:
        known = add_groups(known, second)

    download = system.read_download(root, assignment, known)
    download.system, download.title = system.name, root.name
    if not download.hand_ins:
        raise Refused(f"The download holds no submissions. {KNOWN_LAYOUTS}")
    same_ids = system.has_own_ids and known is not None and known.system == system.name
    places, warnings = match(download.hand_ins, known, same_ids, partial(_same_files, assignment))

    claimed = set(system.claims(root))
    strays += [name for name, node in root.children.items() if node not in claimed]
    return Intake(
        system.name,
        [place.student for place in places],
        has_roster,
        [
            *(known.warnings if known else []),
            *warnings,
            *(f"{name} belongs to nobody, and was not graded." for name in strays),
        ],
        _plan_route(Matched(assignment, download, known, places, column)),
    )


def _same_files(assignment: Assignment, hand_ins: list[HandIn]) -> bool:
    try:
        first, *others = hand_ins
        files = read_parts(first.parts or [], assignment.manifest.limits)
        return all(read_parts(e.parts or [], assignment.manifest.limits) == files for e in others)
    except Refused:
        return False


def _plan_route(matched: Matched) -> Route:
    """To the LMS that exported the roster, or else to the one that made the download."""
    sources = (each.system for each in (matched.roster, matched.download) if each)
    system = next((SYSTEMS[name] for name in sources if SYSTEMS[name].imports_grades), None)
    if system is None:
        return Route()
    route = Route(system=system.name, points=matched.assignment.manifest.points)
    for place in matched.places:
        route.labels[place.student.id] = place.student.label
        if place.student.team:
            route.teams.setdefault(place.student.team, []).append(place.student.id)
    system.plan(matched, route)
    return route
