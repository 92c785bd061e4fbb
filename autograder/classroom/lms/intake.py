"""The way in: from a download and a roster to the students, and the route back to their LMS."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from autograder.classroom.lms.download import are_alike
from autograder.classroom.lms.groups import add_groups
from autograder.classroom.lms.matching import match
from autograder.classroom.lms.plain import KNOWN_LAYOUTS
from autograder.classroom.lms.roster import Person, Roster
from autograder.classroom.lms.route import Route
from autograder.classroom.lms.system import Matched
from autograder.classroom.lms.systems import (
    GITHUB,
    NO_SYSTEM,
    SYSTEMS,
    IsKnown,
    read_roster,
    system_of,
    unwrap,
)
from autograder.classroom.names import letters, loose, spellings
from autograder.classroom.student import Student
from autograder.classroom.tree import Node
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
    enrolled: Sequence[Student] = (),
) -> Intake:
    """Those who are `enrolled` from earlier downloads keep their IDs."""
    first, second = (read_roster(path) if path else None for path in (roster, groups))
    if first and not first.sheet.body():
        raise Refused(f"{first.label} lists no students.")
    root, strays = unwrap(root, assignment, _names_in([first, second], enrolled))
    system = system_of(root)
    known = first or system.grade_file(root)
    has_roster = known is not None
    if system is NO_SYSTEM and GITHUB.name in (each.system for each in (known, second) if each):
        system = GITHUB
    if second:
        known = add_groups(known, second)
    if not assignment.parameters.can_draw:  # one roster may serve the whole term
        for person in known.people if known else ():
            person.edition = ""

    download = system.read_download(root, assignment, known)
    download.system, download.title = system.name, root.name
    if not download.hand_ins:
        raise Refused(f"The download holds no submissions. {KNOWN_LAYOUTS}")
    same_ids = system.has_own_ids and known is not None and known.system == system.name
    alike = partial(are_alike, limits=assignment.manifest.limits)
    places = match(download.hand_ins, known, same_ids, alike, enrolled)

    claimed = set(system.claims(root))
    strays += [name for name, node in root.children.items() if node not in claimed]
    return Intake(
        system.name,
        [place.student for place in places],
        has_roster,
        [
            *(known.warnings if known else []),
            *(f"{name} belongs to nobody, and was not graded." for name in strays),
        ],
        _plan_route(Matched(assignment, download, known, places, column)),
    )


def _names_in(rosters: list[Roster | None], enrolled: Sequence[Student]) -> IsKnown:
    people = [person for roster in rosters if roster for person in roster.people]
    everyone: list[Person | Student] = [*people, *enrolled]
    labels = [label for each in everyone for label in (each.id, *each.aliases)]
    names = {spelling for each in everyone for spelling in spellings(each.name)}
    names |= {letters(each.group) for each in people}
    known = names.union(map(loose, labels)) - {""}
    return lambda name: loose(name) in known or letters(name) in known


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
