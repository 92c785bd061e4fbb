"""Every system, and telling which of them made a download or a roster."""

from pathlib import Path

from autograder.classroom.lms.canvas import Canvas
from autograder.classroom.lms.github import GitHubClassroom
from autograder.classroom.lms.gradescope import Gradescope
from autograder.classroom.lms.moodle import Moodle
from autograder.classroom.lms.plain import Plain, holds_work, is_upload
from autograder.classroom.lms.roster import Roster
from autograder.classroom.lms.sakai import Sakai
from autograder.classroom.lms.system import System
from autograder.classroom.sheets import read_sheet
from autograder.classroom.tree import Node
from autograder.course.assignment import Assignment
from autograder.errors import Refused

# Where two fit equally, the earlier has the more telling names.
NAMING: list[System] = [Gradescope(), Moodle(), Sakai(), Canvas()]
GITHUB, NO_SYSTEM = GitHubClassroom(), Plain()
SYSTEMS = {system.name: system for system in (*NAMING, GITHUB, NO_SYSTEM)}
MAX_WRAPPERS = 4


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


def unwrap(root: Node, assignment: Assignment) -> tuple[Node, list[str]]:
    """The folder that holds the class, and the names of the files around it."""
    strays = []
    for _ in range(MAX_WRAPPERS):
        if (inner := _wrapped(root, assignment)) is None:
            break
        strays += [name for name in root.children if name != inner.name]
        root = inner
    return root, strays


def _wrapped(root: Node, assignment: Assignment) -> Node | None:
    """The only folder in `root`, if that holds the class and is not a class of one."""
    uploads = NO_SYSTEM.claims(root)
    if len(uploads) != 1 or not uploads[0].is_folder or system_of(root) is not NO_SYSTEM:
        return None
    (inner,) = uploads
    below = NO_SYSTEM.claims(inner)
    candidates = [inner, *below] if len(inner.children) == 1 else [inner]
    if any(system_of(each) is not NO_SYSTEM for each in candidates):
        return inner
    if holds_work(inner, assignment):  # a stray module, or one student's work with its folders?
        below = [node for node in below if not node.is_folder or holds_work(node, assignment)]
    return inner if len(below) > 1 else None
