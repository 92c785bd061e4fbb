"""No system: a folder, git clone, archive or notebook for each student or group; any roster."""

from collections import Counter
from contextlib import suppress

from autograder.classroom.lms.roster import IDS, NAMES, Groups, Person, Roster
from autograder.classroom.lms.system import PLAIN, HandIn, Intake, System, are_alike
from autograder.classroom.names import Directory, letters, spellings
from autograder.classroom.sheets import title_key
from autograder.classroom.tree import Node
from autograder.course.assignment import Assignment
from autograder.errors import Refused
from autograder.submission.archives import ARCHIVE, is_archive
from autograder.submission.locating import open_submission
from autograder.submission.naming import asked_as, is_named, kind_of, listed, mentions

GIT_USER = "github username"
SAMPLE = 5  # the uploads that are opened, to see whether each is one student's


class Plain(System):
    name = PLAIN

    def claims(self, root: Node) -> list[Node]:
        """Notebooks that lie beside a module are one student's."""
        kinds = {".ipynb"} if ".py" not in map(kind_of, root.children) else set()
        return [n for n in root.children.values() if is_upload(n) or kind_of(n.name) in kinds]

    def read_download(self, intake: Intake) -> list[HandIn]:
        nodes, roster = self.claims(intake.root), intake.roster
        folders = {node.name for node in nodes if node.is_folder}
        found, twins = dict[Node, HandIn](), dict[str, list[HandIn]]()
        for node in nodes:
            id = node.name if stem_of(node) in folders else stem_of(node)
            found[node] = HandIn(id, [Person(id)], [("" if node.is_folder else node.name, node)])
            twins.setdefault(stem_of(node), []).append(found[node])
        _refuse_other_layouts(intake, found)
        for stem in (each for each in folders if len(twins[each]) > 1):
            are_copies = are_alike(twins[stem], intake.assignment)
            for each in twins[stem]:
                doubt = f"There is both a folder and a file {stem}. Each has a row."
                (each.flags if are_copies else each.holds).append(doubt)
        hand_ins = list(found.values())
        names = _clone_names(hand_ins, roster) if roster.names_clones else [h.id for h in hand_ins]
        return find_groups(hand_ins, names, roster)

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


def _clone_names(hand_ins: list[HandIn], roster: Roster) -> list[str]:
    """In ASSIGNMENT-USER both may have hyphens, so take off the start that fits the most clones."""
    groups, people, names = Groups(roster), roster.by_label(), [each.id for each in hand_ins]
    starts = Counter(
        name[:at]
        for name in names
        for at in range(len(name))
        if name[:at][-1:] in "-" and (people.find(name[at:]) or groups.find(name[at:]))
    )
    start = max(starts, key=lambda text: (starts[text], -len(text)), default="")
    if 2 * sum(name.startswith(start) for name in names) >= len(names):  # not just a stranger's
        names = [name.removeprefix(start) for name in names]
    for hand_in, name in zip(hand_ins, names, strict=True):
        if len(owners := people.find(name)) == 1:
            hand_in.authors = [Person(owners[0].id, aliases=[hand_in.id])]
    return names


def find_groups(hand_ins: list[HandIn], names: list[str], roster: Roster) -> list[HandIn]:
    """Mark the uploads that bear a group's name. A name such as 7 may be a student's too."""
    groups = Groups(roster)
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
    return hand_ins


def unknown_layout(cause: str) -> Refused:
    return Refused(
        f"The download has no known layout: {cause}. Give one assignment's zip or folder as the "
        f"LMS makes it, or a folder with one folder or zip for each student."
    )


def stem_of(node: Node) -> str:
    return node.name if node.is_folder else ARCHIVE.sub("", node.name).removesuffix(".ipynb")


def is_upload(node: Node) -> bool:
    return node.is_folder or is_archive(node.name)


def holds_work(folder: Node, assignment: Assignment) -> bool:
    manifest = assignment.manifest
    files = (name for name, node in folder.children.items() if not node.is_folder)
    return any(asked_as(manifest, name) in manifest.modules for name in files)


def _refuse_other_layouts(intake: Intake, uploads: dict[Node, HandIn]) -> None:
    root, assignment, groups = intake.root, intake.assignment, Groups(intake.roster)
    sample, crowded = list(uploads)[:SAMPLE], []
    with_work = len(sample)
    for node in sample:
        with suppress(Refused):  # its row will say why
            work = open_submission(assignment, uploads[node].read(assignment))
            with_work -= work.found.keys().isdisjoint(assignment.manifest.modules)
            # One student may well have two versions, or copies, but not ann.py, bo.py and cy.py.
            tied = ((name, paths) for name, paths in work.ambiguous.items() if len(paths) > 2)
            many = (paths for name, paths in tied if not any(mentions(p, name) for p in paths))
            rivals = _rivals(list(work.files), assignment) or next(many, [])
            if rivals and (groups.find(stem_of(node)) or not intake.is_known(stem_of(node))):
                crowded.append(f"{node.name} seems to hold several students, in {listed(rivals)}")
    if holds_work(root, assignment) and with_work <= 1:
        raise Refused(
            f"{root.name} is one submission, and its name is nobody's in the class. "
            f"Name it after its student, or use `autograder grade`."
        )
    loose = [name for name, node in root.children.items() if node not in uploads]
    if len(unowned := _rivals(loose, assignment)) > len(uploads):
        raise unknown_layout(f"nothing says whose {listed(unowned)} are")
    if 2 * len(crowded) > len(sample):
        raise unknown_layout(crowded[0])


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
