"""No system: one folder, git clone or archive for each student or group, and any roster."""

from autograder.classroom.lms.download import PLAIN, Download, HandIn, are_alike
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
from autograder.classroom.names import Directory, letters, spellings
from autograder.classroom.sheets import Sheet
from autograder.classroom.tree import Node, own_folder, read_parts
from autograder.course.assignment import Assignment
from autograder.errors import Refused
from autograder.submission.archives import ARCHIVE, is_archive
from autograder.submission.locating import Submission, open_submission
from autograder.submission.naming import asked_as, is_named, kind_of, listed, mentions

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
        hand_ins, twins = [], dict[str, list[HandIn]]()
        for node in nodes:
            stem = stem_of(node)
            id = node.name if stem in folders else stem
            hand_in = HandIn(id, [Person(id)], [("" if node.is_folder else node.name, node)])
            hand_ins.append(hand_in)
            twins.setdefault(stem, []).append(hand_in)
        for stem in folders:
            are_copies = are_alike(twins[stem], assignment.manifest.limits)
            for each in twins[stem] if len(twins[stem]) > 1 else ():
                doubt = f"There is both a folder and an archive {stem}. Each has a row."
                (each.flags if are_copies else each.holds).append(doubt)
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
    groups = Groups(roster.people)
    people = Directory((p, [*p.labels, *spellings(p.name)]) for p in roster.people)
    found = [(groups.find(n), bool(people.find(n) or people.find(letters(n)))) for n in names]
    # If the others are all students', or all groups', then so is one that could be either.
    kinds = {is_student for group, is_student in found if bool(group) != is_student}
    for hand_in, (group, is_student) in zip(hand_ins, found, strict=True):
        if group and (not is_student or kinds == {False}):
            hand_in.group, hand_in.authors = group, []
        elif group and kinds != {True}:
            hand_in.authors = [Person(f"{hand_in.id} (upload)")]
            hand_in.holds.append(
                f"{hand_in.id} is both a student and a group, so this upload was given to neither. "
                f"Rename the one or the other."
            )


def stem_of(node: Node) -> str:
    return node.name if node.is_folder else ARCHIVE.sub("", node.name)


def is_upload(node: Node) -> bool:
    return node.is_folder or is_archive(node.name)


def holds_work(folder: Node, assignment: Assignment) -> bool:
    manifest = assignment.manifest
    files = (name for name, node in folder.children.items() if not node.is_folder)
    return any(asked_as(manifest, name) in manifest.modules for name in files)


def _refuse_other_layouts(root: Node, uploads: list[Node], assignment: Assignment) -> None:
    sample = {node: _opened(node, assignment) for node in uploads[:SAMPLE]}
    with_work = sum(
        each is None or not each.found.keys().isdisjoint(assignment.manifest.modules)
        for each in sample.values()
    )
    if holds_work(root, assignment) and with_work <= 1:
        raise Refused(
            f"{root.name} is one submission, and its name is nobody's in the class. "
            f"Name it after its student, or use `autograder grade`."
        )
    loose = [name for name, node in root.children.items() if not is_upload(node)]
    if len(rivals := _rivals(loose, assignment)) > len(uploads):
        cause = f"nothing says whose {listed(rivals)} are"
        raise Refused(f"The download has no known layout: {cause}. {KNOWN_LAYOUTS}")
    crowded = {
        node: rivals
        for node, each in sample.items()
        if each and (rivals := _rivals(list(each.files), assignment) or _many_tied(each))
    }
    if 2 * len(crowded) > len(sample):
        node, rivals = next(iter(crowded.items()))
        cause = f"{node.name} seems to hold several students' work, in {listed(rivals)}"
        raise Refused(f"The download has no known layout: {cause}. {KNOWN_LAYOUTS}")


def _opened(node: Node, assignment: Assignment) -> Submission | None:
    parts = own_folder([("" if node.is_folder else node.name, node)], assignment.name)
    try:
        return open_submission(assignment, read_parts(parts, assignment.manifest.limits))
    except Refused:
        return None


def _rivals(paths: list[str], assignment: Assignment) -> list[str]:
    """Files named after one module that start differently, as ann/hmm.py and bo_hmm.py do."""
    for module in assignment.manifest.modules:
        versions = [p for p in sorted(paths) if kind_of(p) == ".py" and mentions(p, module)]
        # A file of the very name beats a longer name, and a deeper one.
        named = [path for path in versions if is_named(path, module)]
        top = min((path.count("/") for path in named), default=0)
        versions = [path for path in named if path.count("/") == top] or versions
        stem = module.removesuffix(".py").casefold()
        if len(starts := {path.casefold().rpartition(stem)[0]: path for path in versions}) > 1:
            return list(starts.values())
    return []


def _many_tied(submission: Submission) -> list[str]:
    """Such as ann.py, bo.py and cy.py. One student may well have two versions, or copies."""
    for name, paths in submission.ambiguous.items():
        if len(paths) > 2 and not any(mentions(path, name) for path in paths):
            return paths
    return []
