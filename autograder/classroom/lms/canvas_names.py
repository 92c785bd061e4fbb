"""The names of the files in Canvas's download: <name>[_LATE]_<user>_<attachment>_<file>."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from autograder.classroom.lms.roster import Person
from autograder.classroom.names import could_be
from autograder.classroom.tree import Node

ENDING = r"_(?:(?P<attachment>\d{1,20})_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
NAMED = re.compile(rf"(?P<name>.*?)(?P<late>_LATE|_late)?_(?P<user>\d+){ENDING}", re.DOTALL)
# Canvas lets a number stand in a group's name only at the end: team_1.
NUMBERED = re.compile(rf"(?P<name>.*?_\d+)(?P<late>)_(?P<user>\d+){ENDING}", re.DOTALL)
ANONYMOUS = re.compile(rf"(?P<name>)(?P<late>LATE_)?(?P<user>anon_[A-Za-z0-9]+){ENDING}", re.DOTALL)
# Canvas renames a repeat: language-1.py, README-1.problem1.txt, and from the eighth on a UUID.
REPEAT = re.compile(
    r"-(\d{1,3}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})"
    r"(?=(\.[A-Za-z][A-Za-z0-9]*)*\.[A-Za-z0-9]*$)"
)


@dataclass
class Attachment:
    node: Node
    name: str  # a student's or a group's
    user: str
    id: str  # none for a text entry or a link
    file: str
    late: bool

    @property
    def original(self) -> str:
        return REPEAT.sub("", self.file, count=1)

    @property
    def address(self) -> str:
        """Canvas takes the first two numbers for the IDs, so the name must not have one."""
        if self.user.startswith("anon_"):
            return f"{self.user}_{self.id}_{self.file}"
        name = re.sub(r"(?<![^_])(?=\d+(_|$))", "no", self.name)
        return f"{name}_{self.user}_{self.id}_{self.file}"


def readings(node: Node) -> list[Attachment]:
    """Two, where a third number may end the name or start the file's: a_1_2011_901_b.py."""
    if node.is_folder or len(node.name) > 500:
        return []
    first = ANONYMOUS.fullmatch(node.name) or NAMED.fullmatch(node.name)
    if not first:
        return []
    second = NUMBERED.fullmatch(node.name)
    is_rival = second and not first["late"] and second.end("name") == first.end("user")
    return [
        Attachment(
            node,
            m["name"],
            m["user"],
            m["attachment"] or "",
            m["file"] or m["typed"],
            bool(m["late"]),
        )
        for m in ([first, second] if second and is_rival else [first])
    ]


def read_attachments(nodes: list[Node], users: Mapping[str, Person]) -> list[Attachment]:
    """`users` are those of the gradebook's export, if there is one."""
    choices = [found for node in nodes if (found := readings(node))]
    certain = {(found[0].name, found[0].user) for found in choices if len(found) == 1}

    def evidence(each: Attachment) -> tuple[bool, ...]:
        person = users.get(each.user)
        is_theirs = person is not None and could_be(each.name, person.name)
        return (each.name, each.user) in certain, is_theirs, person is not None

    def likelier(first: Attachment, second: Attachment) -> Attachment:
        if evidence(first) != evidence(second):
            return max(first, second, key=evidence)
        # Groups are numbered from 1, and Canvas's own IDs run far higher.
        is_count = len(first.user) < min(len(second.user), len(second.id or second.user), 4)
        return second if is_count else first

    return [likelier(*found) if len(found) > 1 else found[0] for found in choices]
