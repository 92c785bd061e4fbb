"""Telling which system made a download, and whose each file in it is."""

import re
from collections import Counter
from dataclasses import dataclass, field

from autograder.classroom.dates import lms_time
from autograder.classroom.lms import canvas, gradescope
from autograder.classroom.student import Student
from autograder.classroom.tree import Node, read_start
from autograder.course.assignment import Assignment
from autograder.errors import Refused
from autograder.submission.locating import locate
from autograder.text import decode

CANVAS, MOODLE, SAKAI, GRADESCOPE, PLAIN = "Canvas", "Moodle", "Sakai", "Gradescope", "plain"
MOODLE_NAME = re.compile(r"(.*?)_(\d+)_assignsubmission_([a-z]+)_?(.*)", re.DOTALL)
SAKAI_NAME = re.compile(r"(.*)\(([^()]+)\)", re.DOTALL)
SAKAI_FILES, SAKAI_TIME, SAKAI_GRADES = "Submission attachment(s)", "timestamp.txt", "grades.csv"
ARCHIVE = re.compile(r"\.(zip|tar(\.\w+)?|tgz|rar|7z)$", re.IGNORECASE)
MAX_WRAPPERS = 4


@dataclass
class Download:
    system: str
    title: str  # the name of the folder that holds the students
    students: list[Student]
    strays: list[str] = field(default_factory=list)  # what belongs to nobody
    grade_file: Node | None = None


def read_download(root: Node, assignment: Assignment) -> Download:
    strays: list[str] = []
    for _ in range(MAX_WRAPPERS):
        inner = _wrapped(root, assignment)
        if inner is None:
            break
        strays += [name for name in root.children if name != inner.name]
        root = inner
    system, nodes = _system(root), list(root.children.values())
    download = Download(system, root.name, [], strays)
    claimed: set[Node] = set()
    if system == CANVAS:
        download.students = canvas.read_students(nodes, assignment)
        claimed = set(filter(canvas.parse, nodes))
    elif system == GRADESCOPE:
        download.students = gradescope.read_students(root)
        claimed = {root.children[gradescope.METADATA], *(n for n in nodes if n.is_folder)}
    elif system == SAKAI:
        download.grade_file = root.children.get(SAKAI_GRADES)
        download.students = [_from_sakai(node) for node in nodes if node.is_folder]
        claimed = {node for node in nodes if node.is_folder or node is download.grade_file}
    else:
        if system == PLAIN and _holds_work(root, assignment) and not any(map(_is_upload, nodes)):
            raise Refused(f"{root.name} is one submission, not a class. Use `autograder grade`.")
        download.students = _from_moodle(nodes) if system == MOODLE else _from_plain(nodes)
        claimed = {node for student in download.students for _, node in student.parts or []}
    download.strays += [node.name for node in nodes if node not in claimed]
    if not download.students:
        raise Refused(
            "The download holds no submissions. Give the zip or folder as Canvas, Moodle, Sakai "
            "or Gradescope makes it, or a folder with one folder or zip for each student."
        )
    _tell_apart(download.students)
    return download


def _system(root: Node) -> str:
    nodes = root.children.values()
    if gradescope.METADATA in root.children:
        return GRADESCOPE
    named = [(_named_by(node), node) for node in nodes]
    others = sum(_is_upload(node) for system, node in named if not system)
    for system, count in Counter(system for system, _ in named if system).most_common(1):
        if count > others / 2:
            return system
    folders = [node for node in nodes if node.is_folder]
    return SAKAI if sum(map(_is_sakai_folder, folders)) > len(folders) / 2 else PLAIN


def _named_by(node: Node) -> str:
    """The earlier ID decides, since a student chooses how the name ends."""
    moodle, flat = MOODLE_NAME.fullmatch(node.name), canvas.parse(node)
    if moodle and (not flat or moodle.start(2) < flat.start("id")):
        return MOODLE
    return CANVAS if flat else ""


def _is_sakai_folder(node: Node) -> bool:
    marks = {SAKAI_TIME, "comments.txt", "feedbackText.html"} & set(node.children)
    named = SAKAI_NAME.fullmatch(node.name) and (marks or not node.children)
    return SAKAI_FILES in node.children or bool(named)


def _is_upload(node: Node) -> bool:
    return node.is_folder or bool(ARCHIVE.search(node.name))


def _holds_work(folder: Node, assignment: Assignment) -> bool:
    files = {name: b"some work" for name, node in folder.children.items() if not node.is_folder}
    submission = locate(assignment, files)
    return bool({*submission.found, *submission.ambiguous} & set(assignment.manifest.modules))


def _wrapped(root: Node, assignment: Assignment) -> Node | None:
    """The only folder in `root`, if that holds the class and is not a class of one."""
    uploads = list(filter(_is_upload, root.children.values()))
    if len(uploads) != 1 or not uploads[0].is_folder or _system(root) != PLAIN:
        return None
    (inner,) = uploads
    if _system(inner) != PLAIN or _wraps_a_system(inner):
        return inner
    below = list(filter(_is_upload, inner.children.values()))
    if _holds_work(inner, assignment):  # a stray module, or one student's work with its folders?
        below = [node for node in below if not node.is_folder or _holds_work(node, assignment)]
    return inner if len(below) > 1 else None


def _wraps_a_system(folder: Node) -> bool:
    return len(folder.children) == 1 and _system(*folder.children.values()) != PLAIN


def _from_plain(nodes: list[Node]) -> list[Student]:
    folders = {node.name for node in nodes if node.is_folder}
    students = []
    for node in filter(_is_upload, nodes):
        stem = node.name if node.is_folder else ARCHIVE.sub("", node.name)
        # Whatever the kind of archive, it is opened as a zip, so that the refusal names the cause.
        student = Student(stem, "", [("" if node.is_folder else f"{stem}.zip", node)])
        if not node.is_folder and stem in folders:
            student = Student(node.name, "", student.parts)
            student.flags.append(f"There is a folder {stem} as well. Each has a row.")
        students.append(student)
    return students


def _from_moodle(nodes: list[Node]) -> list[Student]:
    students: dict[str, Student] = {}
    for node in nodes:
        if match := MOODLE_NAME.fullmatch(node.name):
            name, participant, plugin, file = match.groups()
            student = students.setdefault(participant, Student(participant, name, []))
            place = file if plugin == "file" else f"{plugin}/{file}".rstrip("/")
            student.parts = [*(student.parts or []), (place, node)]
    return list(students.values())


def _from_sakai(folder: Node) -> Student:
    named, inside = SAKAI_NAME.fullmatch(folder.name), folder.children
    student = Student(named[2], named[1]) if named else Student(folder.name, "")
    # The folders' names are translated. Staff's feedback is empty until work is returned.
    folders = [inside[SAKAI_FILES]] if SAKAI_FILES in inside else list(inside.values())
    folders = [n for n in folders if n.is_folder and "feedback" not in n.name.casefold()]
    typed = [n for n in inside.values() if n.name.endswith("_submissionText.html") and n.size]
    if typed or SAKAI_TIME in inside or any(node.children for node in folders):
        student.parts = [("", node) for node in folders] + [("typed.html", n) for n in typed]
    if SAKAI_TIME in inside:
        try:
            student.submitted = lms_time(decode(read_start(inside[SAKAI_TIME], 200)))
        except Refused as refusal:
            student.flags.append(str(refusal))
    return student


def _tell_apart(students: list[Student]) -> None:
    """Two uploads under one ID both get a row. Which of them counts is for staff to say."""
    counts, seen = Counter(student.id for student in students), Counter[str]()
    for student in students:
        shared = student.id
        if counts[shared] > 1:
            seen[shared] += 1
            student.flags.append(f"{counts[shared]} uploads have the ID {shared}. Each has a row.")
            student.id = f"{shared} #{seen[shared]}"
