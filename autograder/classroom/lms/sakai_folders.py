"""Sakai's download, with a folder for each student or group, or without."""

import html
import re
from collections import Counter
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
    files: dict[str, Node] = field(default_factory=dict)  # Sakai's own
    attachments: dict[str, list[Part]] = field(default_factory=dict)  # by their folder's name

    def text(self, file: str) -> str:
        return decode(read_start(self.files[file], MAX_TEXT_BYTES)) if file in self.files else ""


def is_sakais(node: Node, has_grade_file: bool) -> bool:
    if not node.is_folder:
        flat = FLAT.fullmatch(node.name)
        return bool(
            flat and (has_grade_file or "(s)" in flat[2] or flat[2].endswith((*OWN_FILES, TYPED)))
        )
    is_marked = (
        has_grade_file or not node.children or not node.children.keys().isdisjoint(OWN_FILES)
    )
    return SUBMISSIONS in node.children or bool(NAMED.fullmatch(node.name) and is_marked)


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
            folder = folders.setdefault(flat[1], Folder(flat[1]))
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
    # Without folders, the name of staff's runs into that of each file.
    staffs = (
        name.removesuffix(REPORT_FILE)
        for folder in folders
        for name, parts in folder.attachments.items()
        if name != students
        and (name.endswith(REPORT_FILE) or not any(FLAT.fullmatch(n.name) for _, n in parts))
    )
    return students, next(staffs, FEEDBACK if students == SUBMISSIONS else "")


def read_hand_in(folder: Folder, submissions: str, manifest: Manifest) -> HandIn:
    named = NAMED.fullmatch(folder.name)
    author = Person(named[2], named[1], [folder.name]) if named else Person(folder.name)
    hand_in = HandIn(author.id, [author], address=folder.name)
    attachments = folder.attachments.get(submissions, [])
    typed = (
        [("typed.html", folder.files[TYPED])]
        if TYPED in folder.files and folder.files[TYPED].size
        else []
    )
    if attachments or typed or TIME in folder.files:
        parts, hand_in.notes = latest_versions(manifest, _newest_first(attachments))
        hand_in.parts = parts + typed
        # Sakai's numbers follow the order in which it lists the files, which it does not promise.
        hand_in.flags += [
            f"{note} Sakai does not say for sure which is the later." for note in hand_in.notes
        ]
    try:
        hand_in.submitted = lms_time(folder.text(TIME))
    except Refused as refusal:
        hand_in.flags.append(str(refusal))
    return hand_in


def _newest_first(attachments: list[Part]) -> list[tuple[str, Part]]:
    """A second attachment of one name becomes language+1.py."""
    names = {name for name, _ in attachments}
    numbered = []
    for name, node in attachments:
        copy = SECOND_COPY.fullmatch(name)
        if copy and copy[1] + copy[3] in names:
            numbered.append((int(copy[2]), copy[1] + copy[3], (name, node)))
        else:
            numbered.append((0, name, (name, node)))
    numbered.sort(key=lambda each: -each[0])
    return [(original, part) for _, original, part in numbered]


def members(folder: Folder) -> list[Person]:
    """A group's folder lists them as Last, First(eid); Last, First(eid)."""
    found = map(NAMED.fullmatch, html.unescape(folder.text(MEMBERS)).strip().split("; "))
    return [Person(named[2], named[1]) for named in found if named]
