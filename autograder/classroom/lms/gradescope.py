"""Gradescope's export: numbered folders, and one file that says whose each is."""

import io
import re
from collections.abc import Iterable, Iterator
from typing import Any

import yaml

from autograder.classroom.dates import lms_time
from autograder.classroom.lms.roster import Person
from autograder.classroom.lms.system import HandIn, Intake, System
from autograder.classroom.tree import Node, reading
from autograder.errors import Refused

METADATA = "submission_metadata.yml"
WANTED = (":submitters:", ":created_at:")


class Gradescope(System):
    name = "Gradescope"

    def claims(self, root: Node) -> list[Node]:
        if METADATA not in root.children:
            return []
        return [node for node in root.children.values() if node.is_folder or node.name == METADATA]

    def read_download(self, intake: Intake) -> list[HandIn]:
        entries, hand_ins = intake.root.children, []
        metadata = _read_metadata(entries[METADATA])
        folders = {name for name, node in entries.items() if node.is_folder}
        for name in sorted({*metadata, *folders}):
            node, entry = entries.get(name), metadata.get(name)
            entry = entry if isinstance(entry, dict) else {}
            people = [each for each in entry.get(":submitters") or [] if isinstance(each, dict)]
            authors = [_person(each, name) for each in people or [{}]]
            hand_in = HandIn(name, authors, [("", node)] if node else [])
            hand_in.submitted = lms_time(str(entry.get(":created_at", "")))
            if not people:
                hand_in.holds.append(f"{METADATA} does not say whose this folder is.")
            hand_ins.append(hand_in)
        return hand_ins


def _person(submitter: dict[str, Any], folder: str) -> Person:
    sid, email, name = (str(submitter.get(key, "")) for key in (":sid", ":email", ":name"))
    sid = "" if sid in ("null", "~") else sid
    return Person(sid or email or name or folder, name, [email])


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
