"""Sakai's download, with a folder for each student or group, or without."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from autograder.classroom.dates import lms_time
from autograder.classroom.lms.download import HandIn, latest_versions
from autograder.classroom.lms.roster import Person
from autograder.classroom.lms.route import REPORT_FILE
from autograder.classroom.tree import Node, Part, read_start
from autograder.course.manifest import Manifest
from autograder.errors import Refused
from autograder.text import decode

NAMED = re.compile(r"(.*)\(([^()]+)\)", re.DOTALL)
FLAT = re.compile(r"(.*?\([^()]+\))_(.+)", re.DOTALL)
SECOND_COPY = re.compile(r"(.*)\+(\d{1,3})(\.[^.]*|)", re.DOTALL)
SUBMISSIONS, FEEDBACK = "Submission attachment(s)", "Feedback Attachment(s)"
TIME, COMMENTS, MEMBERS, GRADES = "timestamp.txt", "comments.txt", "members.txt", "grades.csv"
TYPED = "_submissionText.html"
OWN_FILES = (TIME, COMMENTS, MEMBERS, "feedbackText.html")
MAX_TEXT_BYTES = 200_000


@dataclass
class Folder:
    name: str
    is_flat: bool = False  # whether it is only the start of its files' names
    files: dict[str, Node] = field(default_factory=dict)  # Sakai's own
    attachments: dict[str, list[Part]] = field(default_factory=dict)  # by their folder's name

    def text(self, file: str) -> str:
        return decode(read_start(self.files[file], MAX_TEXT_BYTES)) if file in self.files else ""


def is_sakais(node: Node, has_grade_file: bool) -> bool:
    """Staff's own folders may be named Example (123) too, so there must be another sign."""
    if not node.is_folder:
        flat = FLAT.fullmatch(node.name)
        rest = flat[2] if flat else ""
        return "(s)" in rest or rest in (*OWN_FILES, TYPED) or (has_grade_file and "_" in rest)
    inside = node.children
    has_only_folders = has_grade_file and all(each.is_folder for each in inside.values())
    is_marked = has_only_folders or not inside or not inside.keys().isdisjoint(OWN_FILES)
    return SUBMISSIONS in inside or bool(NAMED.fullmatch(node.name) and is_marked)


def read_folders(root: Node) -> list[Folder]:
    folders: dict[str, Folder] = {}
    for node in root.children.values():
        if node.is_folder:
            folder = folders.setdefault(node.name, Folder(node.name))
            for name, inner in node.children.items():
                if inner.is_folder:
                    folder.attachments[name] = list(inner.children.items())
                else:
                    folder.files[TYPED if name.endswith(TYPED) else name] = inner
        elif flat := FLAT.fullmatch(node.name):
            folder = folders.setdefault(flat[1], Folder(flat[1], is_flat=True))
            kind, _, file = flat[2].partition("_")
            if flat[2] in (*OWN_FILES, TYPED):
                folder.files[flat[2]] = node
            else:
                folder.attachments.setdefault(kind, []).append((file, node))
    return list(folders.values())


def folder_names(folders: list[Folder]) -> tuple[str, str]:
    """Those of students' files and of staff's, which are translated. Students' hold the most."""
    counts = Counter[str]()
    for folder in folders:
        for name, parts in folder.attachments.items():
            counts[name] += any(file != REPORT_FILE for file, _ in parts)
    names = [name for name, _ in counts.most_common() if "feedback" not in name.casefold()]
    students = SUBMISSIONS if SUBMISSIONS in counts or not names else names[0]
    # In a download without folders, the name of staff's runs into that of each file.
    is_flat = any(folder.is_flat for folder in folders)
    staffs = (
        name.removesuffix(REPORT_FILE)
        for name in counts
        if name != students and (name.endswith(REPORT_FILE) or not is_flat)
    )
    return students, next(staffs, FEEDBACK if students == SUBMISSIONS else "")


def read_hand_in(folder: Folder, submissions: str, manifest: Manifest) -> HandIn:
    named = NAMED.fullmatch(folder.name)
    author = Person(named[2], named[1], [folder.name]) if named else Person(folder.name)
    hand_in = HandIn(author.id, [author], address=folder.name)
    parts: list[Part] = []
    for versions in _versions(folder.attachments.get(submissions, [])):
        latest, notes = latest_versions(manifest, versions)
        parts += latest
        hand_in.notes += notes
        # The numbers follow the order in which Sakai lists the files, which it does not promise.
        hand_in.flags += [
            f"{note} Sakai does not say for sure which is the later." for note in notes
        ]
    if (typed := folder.files.get(TYPED)) and typed.size:
        parts.append(("typed.html", typed))
    if parts or TIME in folder.files:
        hand_in.parts = parts
    try:
        hand_in.submitted = lms_time(folder.text(TIME))
    except Refused as refusal:
        hand_in.flags.append(str(refusal))
    return hand_in


def _versions(attachments: list[Part]) -> Iterator[list[tuple[str, Part]]]:
    """Those of each name, newest first. A second attachment of one name becomes language+1.py."""
    names = {name for name, _ in attachments}
    numbered: dict[str, dict[tuple[int, str], Part]] = {}
    for name, node in attachments:
        copy = SECOND_COPY.fullmatch(name)
        is_copy = copy and copy[1] + copy[3] in names
        original, number = (copy[1] + copy[3], int(copy[2])) if copy and is_copy else (name, 0)
        numbered.setdefault(original, {})[number, name] = (name, node)
    for original, versions in numbered.items():
        yield [(original, versions[key]) for key in sorted(versions, reverse=True)]


def members(folder: Folder) -> list[Person]:
    """A group's folder lists them as Last, First(eid); Last, First(eid)."""
    found = map(NAMED.fullmatch, html.unescape(folder.text(MEMBERS)).strip().split("; "))
    return [Person(named[2], named[1]) for named in found if named]
