"""Canvas's flat download, in which a file's name says whose it is."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import PurePosixPath

from autograder.classroom.student import Student
from autograder.classroom.tree import Node
from autograder.course.assignment import Assignment
from autograder.submission.locating import locate

ENDING = r"_(?:(?P<attachment>\d{1,20})_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
NAMED = re.compile(rf"(?P<name>.*?)(?P<late>_LATE|_late)?_(?P<id>\d+){ENDING}", re.DOTALL)
ANONYMOUS = re.compile(rf"(?P<name>)(?P<late>LATE_)?(?P<id>anon_[A-Za-z0-9]+){ENDING}", re.DOTALL)
# Canvas renames a repeat: language-1.py, README-1.problem1.txt, and from the eighth on a UUID.
REPEAT = re.compile(
    r"-(\d{1,3}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})"
    r"(?=(\.[A-Za-z][A-Za-z0-9]*)*\.[A-Za-z0-9]*$)"
)


def parse(node: Node) -> re.Match[str] | None:
    if node.is_folder or len(node.name) > 500:
        return None
    return ANONYMOUS.fullmatch(node.name) or NAMED.fullmatch(node.name)


def read_students(nodes: Iterable[Node], assignment: Assignment) -> list[Student]:
    @cache
    def asked_for(name: str) -> str | None:
        found = locate(assignment, {name: b"some work"})
        problems = (number for number, paths in found.write_ups.items() if paths)
        kind = PurePosixPath(name).suffix.lower()
        return next(iter([*found.found, *(f"write-up {n}{kind}" for n in problems)]), None)

    owned: dict[str, list[tuple[re.Match[str], Node]]] = {}
    for node in nodes:
        if match := parse(node):
            owned.setdefault(match["id"], []).append((match, node))
    return [_student(files, asked_for) for files in owned.values()]


def _student(
    files: list[tuple[re.Match[str], Node]], asked_for: Callable[[str], str | None]
) -> Student:
    files.sort(key=lambda pair: int(pair[0]["attachment"] or 0), reverse=True)
    newest = files[0][0]
    student = Student(newest["id"], newest["name"], late=bool(newest["late"]))
    student.parts = []
    given = {match["file"] for match, _ in files}
    taken: dict[str, str] = {}
    for match, node in files:
        name = match["file"] or match["typed"]
        original = REPEAT.sub("", name, count=1)
        # notes-1.pdf and notes-2.pdf may be two documents, so those keep their names.
        repeats = asked_for(original) or original.endswith(".py")
        used = original if repeats or (original in given and original.endswith(".zip")) else name
        slot = asked_for(used) or used
        if slot in taken:
            student.notes.append(f"Used {taken[slot]}, which was uploaded after {name}.")
        else:
            taken[slot] = name
            student.parts.append((used, node))
    return student
