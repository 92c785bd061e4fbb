"""No system: one folder, git clone or archive for each student or group, and any roster."""

from contextlib import suppress
from pathlib import PurePosixPath

from autograder.classroom.lms.download import PLAIN, Download, HandIn
from autograder.classroom.lms.groups import Groups
from autograder.classroom.lms.roster import (
    Person,
    Roster,
    has_roster_titles,
    id_columns,
    name_columns,
    read_people,
)
from autograder.classroom.lms.system import System
from autograder.classroom.names import Directory
from autograder.classroom.sheets import Sheet
from autograder.classroom.tree import Node, own_folder, read_parts
from autograder.course.assignment import Assignment
from autograder.errors import Refused
from autograder.submission.archives import ARCHIVE, is_archive
from autograder.submission.locating import open_submission
from autograder.submission.naming import asked_as, kind_of, mentions

KNOWN_LAYOUTS = (
    "Give the zip or folder as Canvas, Moodle, Sakai or Gradescope makes it, or a folder with one "
    "folder or zip for each student."
)
SAMPLE = 5  # the uploads that are opened, to see whether each is one student's


class Plain(System):
    name = PLAIN

    def claims(self, root: Node) -> list[Node]:
        return [node for node in root.children.values() if is_upload(node)]

    def read_download(self, root: Node, assignment: Assignment, roster: Roster | None) -> Download:
        nodes = self.claims(root)
        _refuse_other_layouts(root, nodes, assignment)
        folders = {node.name for node in nodes if node.is_folder}
        hand_ins = []
        for node in nodes:
            stem = node.name if node.is_folder else ARCHIVE.sub("", node.name)
            has_twin = not node.is_folder and stem in folders
            id = node.name if has_twin else stem
            hand_in = HandIn(id, [Person(id)], [("" if node.is_folder else node.name, node)])
            if has_twin:
                hand_in.flags.append(f"There is a folder {stem} as well. Each has a row.")
            hand_ins.append(hand_in)
        if roster:
            self.find_owners(hand_ins, roster)
        return Download(hand_ins)

    def find_owners(self, hand_ins: list[HandIn], roster: Roster) -> None:
        find_groups(hand_ins, [each.id for each in hand_ins], roster)

    def is_export(self, rows: list[list[str]]) -> bool:
        return has_roster_titles(rows[0])

    def read_roster(self, sheet: Sheet, label: str) -> Roster:
        return read_people(Roster(label, self.name, sheet), id_columns(sheet), name_columns(sheet))


def find_groups(hand_ins: list[HandIn], names: list[str], roster: Roster) -> None:
    """Mark the uploads that bear a group's name. A name such as 7 may be a student's too."""
    groups, people = Groups(roster.people), Directory((p, p.labels) for p in roster.people)
    kinds = [(groups.find(name), bool(people.find(name))) for name in names]
    by_group = sum(bool(group) for group, _ in kinds) >= sum(is_id for _, is_id in kinds)
    for hand_in, (group, is_id) in zip(hand_ins, kinds, strict=True):
        if group and (by_group or not is_id):
            hand_in.group, hand_in.authors = group, []


def is_upload(node: Node) -> bool:
    return node.is_folder or is_archive(node.name)


def holds_work(folder: Node, assignment: Assignment) -> bool:
    manifest = assignment.manifest
    files = (name for name, node in folder.children.items() if not node.is_folder)
    return any(asked_as(manifest, name) in manifest.modules for name in files)


def _refuse_other_layouts(root: Node, uploads: list[Node], assignment: Assignment) -> None:
    sample = [_modules_in(node, assignment) for node in uploads[:SAMPLE]]
    if holds_work(root, assignment) and all(found == [] for found in sample):
        raise Refused(f"{root.name} is one submission, not a class. Use `autograder grade`.")
    loose = [name for name, node in root.children.items() if not is_upload(node)]
    if (rivals := _rivals(loose, assignment)) and len(rivals) > len(uploads):
        raise Refused(
            f"The download has no known layout: nothing says whose files {rivals[0]} and "
            f"{rivals[1]} are. {KNOWN_LAYOUTS}"
        )
    crowded = [
        (node, rivals)
        for node, paths in zip(uploads, sample, strict=False)
        if (rivals := _rivals(paths or [], assignment))
    ]
    if 2 * len(crowded) > len(sample):
        node, rivals = crowded[0]
        raise Refused(
            f"The download has no known layout: {node.name} seems to hold several students' work, "
            f"such as {rivals[0]} and {rivals[1]}. {KNOWN_LAYOUTS}"
        )


def _modules_in(node: Node, assignment: Assignment) -> list[str] | None:
    """The paths in an upload that are named after a module; None if it cannot be read."""
    parts = own_folder([("" if node.is_folder else node.name, node)], assignment.name)
    with suppress(Refused):
        files = open_submission(assignment, read_parts(parts, assignment.manifest.limits)).files
        return [p for p in files for name in assignment.manifest.modules if _is_version(p, name)]
    return None


def _is_version(path: str, module: str) -> bool:
    return kind_of(path) in (".py", ".ipynb") and mentions(path, module)


def _rivals(paths: list[str], assignment: Assignment) -> list[str]:
    """Versions of one module, of which none is plainly the one that counts."""
    for module in assignment.manifest.modules:
        versions = {path for path in paths if _is_version(path, module)}
        named = [path for path in versions if asked_as(assignment.manifest, path) == module]
        top = min((path.count("/") for path in named), default=0)
        # Copies in one folder, such as language (1).py, are one student's.
        owners = {PurePosixPath(p).parent: p for p in sorted(named) if p.count("/") == top}
        if len(rivals := sorted(owners.values() or versions)) > 1:
            return rivals
    return []
