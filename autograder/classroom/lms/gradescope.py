"""Gradescope's export: numbered folders, and one file that says whose each is."""

import io
import re
from collections.abc import Iterable, Iterator
from typing import Any

import yaml

from autograder.classroom.dates import lms_time
from autograder.classroom.student import Student
from autograder.classroom.tree import Node, reading
from autograder.errors import Refused

METADATA = "submission_metadata.yml"
WANTED = (":submitters:", ":created_at:")


def read_students(root: Node) -> list[Student]:
    metadata = _read_metadata(root.children[METADATA])
    students = []
    for name in sorted({*metadata, *(n for n, node in root.children.items() if node.is_folder)}):
        node, entry = root.children.get(name), metadata.get(name)
        entry = entry if isinstance(entry, dict) else {}
        people = [person for person in entry.get(":submitters") or [] if isinstance(person, dict)]
        for person in people or [{}]:
            sid, email, called = (str(person.get(key, "")) for key in (":sid", ":email", ":name"))
            sid = "" if sid in ("null", "~") else sid
            student = Student(sid or email or called or name, called, aliases=[email], team=name)
            student.parts = [("", node)] if node else []
            student.submitted = lms_time(str(entry.get(":created_at", "")))
            if not person:
                student.flags.append(f"{METADATA} does not say whose this folder is.")
            students.append(student)
    return students


def _read_metadata(node: Node) -> dict[str, Any]:
    with reading(METADATA), node.open() as stream:
        text = "".join(_wanted_lines(io.TextIOWrapper(stream, "utf-8-sig", "replace")))
    try:
        # This loader makes only text, so an ID keeps its leading zeros.
        metadata = yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise Refused(f"{METADATA} is damaged, so export it again: {error}") from error
    return metadata if isinstance(metadata, dict) else {}


def _wanted_lines(lines: Iterable[str]) -> Iterator[str]:
    """The file holds every result of every attempt too, which would take minutes to parse."""
    keep, indent = False, ""
    for line in lines:
        key = re.match(r"""( +)["']?(:\w+)["']?:""", line)
        if re.match(r"submission_\w+:", line):
            keep, indent = True, ""
        elif key and indent in ("", key[1]):
            keep, indent = f"{key[2]}:" in WANTED, key[1]
        if keep:
            yield line
