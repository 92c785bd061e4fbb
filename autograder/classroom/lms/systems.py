"""Every system, and telling which of them made a download or a roster."""

from collections.abc import Callable
from pathlib import Path

from autograder.classroom.lms.canvas import Canvas
from autograder.classroom.lms.github import GitHubClassroom
from autograder.classroom.lms.gradescope import Gradescope
from autograder.classroom.lms.moodle import Moodle
from autograder.classroom.lms.plain import Plain, holds_work, is_upload, stem_of
from autograder.classroom.lms.roster import Roster
from autograder.classroom.lms.sakai import Sakai
from autograder.classroom.lms.system import System
from autograder.classroom.sheets import read_sheet
from autograder.classroom.tree import Node, as_only_entry
from autograder.course.assignment import Assignment
from autograder.errors import Refused

# Where two fit equally, the earlier has the more telling names.
NAMING: list[System] = [Gradescope(), Moodle(), Sakai(), Canvas()]
GITHUB, NO_SYSTEM = GitHubClassroom(), Plain()
SYSTEMS = {system.name: system for system in (*NAMING, GITHUB, NO_SYSTEM)}
MAX_WRAPPERS = 4

IsKnown = Callable[[str], bool]  # whether a name is that of a student or group of the class


def read_roster(path: Path) -> Roster:
    def exporter(rows: list[list[str]]) -> System | None:
        return next((system for system in SYSTEMS.values() if system.is_export(rows)), None)

    try:
        raw = path.read_bytes()
    except OSError as error:
        raise Refused(f"Cannot read {path}: {error.strerror}.") from error
    sheet = read_sheet(
        raw, path.name, lambda rows: bool(exporter(rows)), "an ID, email or name column"
    )
    return (exporter(sheet.rows[sheet.header_at :]) or NO_SYSTEM).read_roster(sheet, path.name)


def system_of(root: Node) -> System:
    claims = {system: set(system.claims(root)) for system in NAMING}
    best = max(claims, key=lambda system: len(claims[system]))
    others = sum(is_upload(node) for node in root.children.values() if node not in claims[best])
    return best if len(claims[best]) > others / 2 else NO_SYSTEM


def unwrap(root: Node, assignment: Assignment, is_known: IsKnown) -> tuple[Node, list[str]]:
    """The folder that holds the class, and the names of the files around it."""
    inner, strays = _innermost(root, assignment, is_known)
    alone = as_only_entry(root)
    is_named = system_of(alone) is not NO_SYSTEM or is_known(stem_of(root))
    if is_named and not _holds_class(inner, assignment, is_known):
        return alone, []  # what was given is one student's upload
    if not root.is_folder and not root.children and root.size:
        raise Refused(
            f"{root.name} is not a zip file, and its name is nobody's in the class. If it holds "
            f"the class, unpack it and give the folder."
        )
    return inner, strays


def _holds_class(folder: Node, assignment: Assignment, is_known: IsKnown) -> bool:
    if system_of(folder) is not NO_SYSTEM:
        return True
    uploads = _uploads_in(folder, assignment)
    several = len(uploads) > 1 and not holds_work(folder, assignment)
    return several or any(is_known(stem_of(node)) for node in uploads)


def _uploads_in(folder: Node, assignment: Assignment) -> list[Node]:
    found = NO_SYSTEM.claims(folder)
    return [node for node in found if not node.is_folder or holds_work(node, assignment)]


def _innermost(root: Node, assignment: Assignment, is_known: IsKnown) -> tuple[Node, list[str]]:
    strays = []
    for _ in range(MAX_WRAPPERS):
        if (inner := _wrapped(root, assignment, is_known)) is None:
            break
        strays += [name for name in root.children if name != inner.name]
        root = inner
    return root, strays


def _wrapped(root: Node, assignment: Assignment, is_known: IsKnown) -> Node | None:
    """The only folder in `root`, if that holds the class and is not a class of one."""
    uploads = NO_SYSTEM.claims(root)
    if len(uploads) != 1 or not uploads[0].is_folder or system_of(root) is not NO_SYSTEM:
        return None
    (inner,) = uploads
    below = NO_SYSTEM.claims(inner)
    candidates = [inner, *below] if len(inner.children) == 1 else [inner]
    if any(system_of(each) is not NO_SYSTEM for each in candidates):
        return inner
    if not is_known(inner.name) and any(is_known(stem_of(node)) for node in below):
        return inner
    # A stray module, or one student's work with its folders?
    if is_known(inner.name) or holds_work(inner, assignment):
        below = _uploads_in(inner, assignment)
    return inner if len(below) > 1 else None
