"""No system: one folder, git clone or archive for each student or group, and any roster."""

from collections import Counter

from autograder.classroom.lms.roster import IDS, NAMES, Groups, Person, Roster
from autograder.classroom.lms.system import PLAIN, HandIn, Intake, System, are_alike
from autograder.classroom.names import letters
from autograder.classroom.sheets import title_key
from autograder.classroom.tree import Node, own_folder, read_parts
from autograder.course.assignment import Assignment
from autograder.errors import Refused
from autograder.submission.archives import ARCHIVE, is_archive
from autograder.submission.locating import Submission, open_submission
from autograder.submission.naming import asked_as, is_named, kind_of, listed, mentions

KNOWN_LAYOUTS = (
    "Give the zip or folder as Blackboard, Brightspace, Canvas, Moodle, Sakai or Gradescope makes "
    "it, or a folder with one folder or zip for each student."
)
GIT_USER = "github username"
SAMPLE = 5  # the uploads that are opened, to see whether each is one student's


class Plain(System):
    name = PLAIN

    def claims(self, root: Node) -> list[Node]:
        return [node for node in root.children.values() if is_upload(node)]

    def read_download(self, intake: Intake) -> list[HandIn]:
        nodes = self.claims(intake.root)
        _refuse_other_layouts(intake.root, nodes, intake.assignment)
        folders = {node.name for node in nodes if node.is_folder}
        hand_ins, twins = [], dict[str, list[HandIn]]()
        for node in nodes:
            stem = stem_of(node)
            id = node.name if stem in folders else stem
            hand_ins.append(HandIn(id, [Person(id)], [("" if node.is_folder else node.name, node)]))
            twins.setdefault(stem, []).append(hand_ins[-1])
        for stem in (each for each in folders if len(twins[each]) > 1):
            are_copies = are_alike(twins[stem], intake.assignment.manifest.limits)
            for each in twins[stem]:
                doubt = f"There is both a folder and an archive {stem}. Each has a row."
                (each.flags if are_copies else each.holds).append(doubt)
        _find_owners(hand_ins, intake.roster)
        return hand_ins

    def is_export(self, rows: list[list[str]]) -> bool:
        return not {*IDS, *NAMES, GIT_USER}.isdisjoint(map(title_key, rows[0]))

    def read_roster(self, roster: Roster) -> None:
        """GitHub Classroom's identifier is staff's own: a name, an ID or an address."""
        users = roster.columns(GIT_USER)
        own = roster.columns("identifier", "roster identifier") if users else []
        roster.read([*own, *roster.id_columns, *users], roster.name_columns)
        for person in (each for each in roster.people if users and " " in each.id):
            person.name = person.id  # the other is that of their profile
        roster.names_clones = bool(users)


def _find_owners(hand_ins: list[HandIn], roster: Roster) -> None:
    """Mark the uploads that bear a group's name. A name such as 7 may be a student's too."""
    groups, by_label, by_name = Groups(roster), roster.by_label(), roster.by_name()
    names = [each.id for each in hand_ins]
    if roster.names_clones:
        # In ASSIGNMENT-USER both may have hyphens, so take the start that fits the most clones.
        starts = Counter(
            name[:at]
            for name in names
            for at in range(len(name))
            if name[:at][-1:] in "-" and (by_label.find(name[at:]) or groups.find(name[at:]))
        )
        start = max(starts, key=lambda text: (starts[text], -len(text)), default="")
        if 2 * sum(name.startswith(start) for name in names) >= len(names):  # not one stranger's
            names = [name.removeprefix(start) for name in names]

    def is_listed(name: str) -> bool:
        return any(by_label.find(n) or by_name.find(n) for n in (name, letters(name)))

    found = [(groups.find(n), is_listed(n)) for n in names]
    # If the others are all students', or all groups', then so is one that could be either.
    kinds = {is_student for group, is_student in found if bool(group) != is_student}
    for hand_in, name, (group, is_student) in zip(hand_ins, names, found, strict=True):
        if group and (not is_student or kinds == {False}):
            hand_in.group, hand_in.authors = group, []
        elif group and kinds != {True}:
            hand_in.authors = [Person(f"{hand_in.id} (upload)")]
            hand_in.holds.append(
                f"{hand_in.id} is both a student and a group, so this upload was given to neither. "
                f"Rename the one or the other."
            )
        elif roster.names_clones and len(owners := by_label.find(name)) == 1:
            hand_in.authors = [Person(owners[0].id, aliases=[hand_in.id])]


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
