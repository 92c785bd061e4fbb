"""The way in: from a download and a roster to the students, and the route back to their LMS."""

from collections.abc import Sequence
from pathlib import Path

from autograder.classroom.lms.blackboard import Blackboard
from autograder.classroom.lms.brightspace import Brightspace
from autograder.classroom.lms.canvas import Canvas
from autograder.classroom.lms.gradescope import Gradescope
from autograder.classroom.lms.matching import match
from autograder.classroom.lms.moodle import Moodle
from autograder.classroom.lms.plain import Plain, holds_work, is_upload, stem_of, unknown_layout
from autograder.classroom.lms.roster import Person, Roster
from autograder.classroom.lms.route import Route
from autograder.classroom.lms.sakai import Sakai
from autograder.classroom.lms.system import Intake, IsKnown, System
from autograder.classroom.names import Student, letters, loose, spellings
from autograder.classroom.sheets import read_sheet
from autograder.classroom.tree import Node, as_only_entry
from autograder.course.assignment import Assignment
from autograder.errors import Refused
from autograder.submission.naming import listed

# Where two fit equally, the earlier has the more telling names.
NAMING = (Gradescope(), Brightspace(), Moodle(), Blackboard(), Sakai(), Canvas())
NO_SYSTEM = Plain()
SYSTEMS = {system.name: system for system in (*NAMING, NO_SYSTEM)}
MAX_WRAPPERS = 4


def read_class(
    root: Node,
    assignment: Assignment,
    roster: Path | None = None,
    groups: Path | None = None,
    column: str | None = None,
    enrolled: Sequence[Student] = (),
) -> Intake:
    """Those who are `enrolled` from earlier downloads keep their IDs."""
    first, second = (_read_roster(path) if path else Roster() for path in (roster, groups))
    if roster and not first.sheet.body():
        raise Refused(f"{first.label} lists no students.")
    is_known = _names_of([*first.people, *second.people], enrolled)
    root, strays = _unwrap(root, assignment, is_known)
    system = _system_of(root)
    claimed = set(system.claims(root))
    for other in NAMING if system in NAMING else ():
        if rivals := [n.name for n in other.claims(root) if n not in claimed and _is_work(n)]:
            raise unknown_layout(
                f"it looks like {system.name}'s, but {rivals[0]} is {other.name}'s"
            )
    known = first if roster else system.own_roster(root)
    listing = known.with_groups(second) if groups else known
    if not assignment.parameters.can_draw:  # one roster may serve the whole term
        for person in listing.people:
            person.edition = ""
    intake = Intake(assignment, root, system.name, listing, bool(known.label), column, is_known)
    intake.hand_ins = system.read_download(intake)
    if not intake.hand_ins:
        raise unknown_layout("it holds no submissions")
    intake.students = match(intake, system, enrolled)
    if first.people:
        _require_a_match(intake, system, enrolled)
    strays += [name for name, node in root.children.items() if node not in claimed]
    intake.notices += listing.warnings
    intake.notices += [f"{name} belongs to nobody, and was not graded." for name in strays]
    _plan_route(intake)
    return intake


def _read_roster(path: Path) -> Roster:
    def exporter(rows: list[list[str]]) -> System | None:
        return next((system for system in SYSTEMS.values() if system.is_export(rows)), None)

    try:
        raw = path.read_bytes()
    except OSError as error:
        raise Refused(f"Cannot read {path}: {error.strerror}.") from error
    wanted = "an ID, email or name column"
    sheet = read_sheet(raw, path.name, lambda rows: bool(exporter(rows)), wanted)
    system = exporter(sheet.rows[sheet.header_at :]) or NO_SYSTEM
    system.read_roster(roster := Roster(path.name, system.name, sheet))
    return roster


def _names_of(people: list[Person], enrolled: Sequence[Student] = ()) -> IsKnown:
    everyone: list[Person | Student] = [*people, *enrolled]
    known = {loose(label) for each in everyone for label in (each.id, *each.aliases)}
    known |= {spelling for each in everyone for spelling in spellings(each.name)}
    known |= {letters(each.group) for each in people}
    return lambda name: not known.isdisjoint({loose(name), letters(name)} - {""})


def _require_a_match(intake: Intake, system: System, enrolled: Sequence[Student]) -> None:
    """Otherwise the download or the roster is another class's, and everyone would be absent."""
    roster, uploaders = intake.roster, [each for each in intake.students if each.hand_in]
    is_known, old = _names_of(roster.people), {each.id for each in enrolled}
    names = [each.group or each.authors[0].name or each.id for each in intake.hand_ins]
    by_id_alone = system.has_own_ids and roster.system == system.name
    # Two rows may have an upload's name, and one who is not on the roster may hand in again.
    is_unclear = not by_id_alone and any(map(is_known, names))
    is_back = old & {s.id for s in uploaders} and old & {s.id for s in intake.students if s.person}
    if not (any(each.person for each in uploaders) or is_unclear or is_back):
        rows = [f"{each.name} ({each.id})" if each.name else each.id for each in roster.people]
        raise Refused(
            f"Nobody in the download is in {roster.label}. The download has "
            f"{listed([each.label for each in uploaders])}, and the roster has {listed(rows)}. "
            f"Give this assignment's latest export as --roster. If the uploads are groups', give "
            f"their members with --groups."
        )


def _plan_route(intake: Intake) -> None:
    """To the LMS that exported the roster, or else to the one that made the download."""
    sources = (SYSTEMS[name] for name in (intake.roster.system, intake.system) if name)
    if system := next((each for each in sources if each.grade_file), None):
        route = intake.route = Route(system=system.name, points=intake.assignment.manifest.points)
        for student in intake.students:
            route.labels[student.id] = student.label
            if student.team:
                route.teams.setdefault(student.team, []).append(student.id)
        system.plan(intake, route)


def _is_work(node: Node) -> bool:
    return is_upload(node) or node.name.endswith((".py", ".ipynb"))


def _system_of(root: Node) -> System:
    """A few names may fit by chance, so at least half of the work has to."""
    claims = {system: set(system.claims(root)) for system in NAMING}
    best = max(claims, key=lambda system: len(claims[system]))
    others = sum(_is_work(node) for node in root.children.values() if node not in claims[best])
    return best if len(claims[best]) >= max(others, 1) else NO_SYSTEM


def _unwrap(root: Node, assignment: Assignment, is_known: IsKnown) -> tuple[Node, list[str]]:
    """The folder that holds the class, and the names of the files around it."""
    inner, strays, alone = root, list[str](), as_only_entry(root)
    for _ in range(MAX_WRAPPERS):
        if not (wrapped := _wrapped(inner, assignment, is_known)):
            break
        strays += [name for name in inner.children if name != wrapped.name]
        inner = wrapped
    uploads = _uploads_in(inner, assignment)
    holds_class = (
        _system_of(inner) is not NO_SYSTEM
        or (len(uploads) > 1 and not holds_work(inner, assignment))
        or any(is_known(stem_of(node)) for node in uploads)
    )
    if not holds_class and (_system_of(alone) is not NO_SYSTEM or is_known(stem_of(root))):
        return alone, []  # what was given is one student's upload
    if not root.is_folder and not root.children and root.size:
        raise Refused(
            f"{root.name} is not a zip file, and its name is nobody's in the class. If it holds "
            f"the class, unpack it and give the folder."
        )
    return inner, strays


def _uploads_in(folder: Node, assignment: Assignment) -> list[Node]:
    uploads = filter(is_upload, folder.children.values())
    return [node for node in uploads if not node.is_folder or holds_work(node, assignment)]


def _wrapped(root: Node, assignment: Assignment, is_known: IsKnown) -> Node | None:
    """The only folder in `root`, if that holds the class and is not a class of one."""
    uploads = list(filter(is_upload, root.children.values()))
    if len(uploads) != 1 or not uploads[0].is_folder or _system_of(root) is not NO_SYSTEM:
        return None
    (inner,) = uploads
    below = NO_SYSTEM.claims(inner)
    candidates = [inner, *below] if len(inner.children) == 1 else [inner]
    if any(_system_of(each) is not NO_SYSTEM for each in candidates):
        return inner
    if not is_known(inner.name) and any(is_known(stem_of(node)) for node in below):
        return inner
    # A stray module, or one student's work with its folders?
    if is_known(inner.name) or holds_work(inner, assignment):
        below = _uploads_in(inner, assignment)
    return inner if len(below) > 2 or sum(map(is_upload, below)) > 1 else None
