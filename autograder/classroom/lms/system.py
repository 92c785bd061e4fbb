"""Who handed in what, and what a system has to say for that to be read and sent back."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from autograder.classroom.lms.roster import Person, Roster
from autograder.classroom.lms.route import Recipient, Route, Totals
from autograder.classroom.names import Student, could_be, letters
from autograder.classroom.sheets import as_number, number, render
from autograder.classroom.tree import Node, Part, read_parts
from autograder.course.assignment import Assignment
from autograder.course.manifest import Manifest
from autograder.errors import Refused
from autograder.files import make_zip
from autograder.submission.archives import is_archive
from autograder.submission.naming import asked_as
from autograder.submission.reading import Files

PLAIN = "plain"

IsKnown = Callable[[str], bool]  # whether a name is that of a student or group of the class
Pages = Iterable[tuple[Recipient, str]]  # each one's report, as HTML


@dataclass(eq=False)
class HandIn:
    """What one student or one group uploaded last."""

    id: str  # as the download has it: a student's, a group's, or a folder's name
    authors: list[Person]  # empty for a group whose members only the roster knows
    parts: list[Part] | None = None  # None if the download lists them, but they uploaded nothing
    group: str = ""  # its name, if the download says that this is a group's
    address: str = ""  # the name under which its system takes feedback on it
    comment: str = ""  # what staff have written on it already
    submitted: datetime | None = None
    late: bool | None = None
    notes: list[str] = field(default_factory=list)  # for the student
    flags: list[str] = field(default_factory=list)  # for staff
    holds: list[str] = field(default_factory=list)  # doubts over whose it is
    earlier: list["HandIn"] = field(default_factory=list)  # their other submissions, oldest first

    def add(self, name: str, node: Node) -> None:
        self.parts = [*(self.parts or []), (name, node)]

    def read(self, assignment: Assignment) -> Files:
        """As for `autograder grade`, a student's folder may hold one for each assignment."""
        parts = self.parts or []
        inside = parts[0][1].children if len(parts) == 1 else {}
        if assignment.name in inside and all(node.is_folder for node in inside.values()):
            parts = [("", inside[assignment.name])]
        return read_parts(parts, assignment.manifest.limits)


@dataclass(eq=False)
class Entrant(Student):
    """A student, with their row of the roster and their upload."""

    person: Person | None = None
    author: Person | None = None  # how the download names them, if it does
    hand_in: HandIn | None = None
    holds: list[str] = field(default_factory=list)  # doubts over whose work it is

    @property
    def parts(self) -> list[Part] | None:
        return self.hand_in.parts if self.hand_in else None


@dataclass
class Intake:
    """A download and a roster, and what has been made of them."""

    assignment: Assignment
    root: Node  # the folder that holds the students
    system: str  # that of the download
    roster: Roster
    has_roster: bool  # a file of groups alone may not list everyone
    column: str | None  # staff's choice of the assignment's column
    is_known: IsKnown
    hand_ins: list[HandIn] = field(default_factory=list)
    students: list[Entrant] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    route: Route = field(default_factory=Route)

    @property
    def export(self) -> Roster | None:
        """The roster, if it comes from the system to which the grades go."""
        return self.roster if self.roster.system == self.route.system else None

    def known(self) -> list[tuple[Entrant, Person]]:
        """Those whose ID in that system is known: from its export, or else from its download."""
        found = ((each, each.person if self.export else each.author) for each in self.students)
        return [(student, person) for student, person in found if person]

    def owners(self) -> dict[HandIn, list[Entrant]]:
        owners: dict[HandIn, list[Entrant]] = {}
        for student in self.students:
            if student.hand_in:
                owners.setdefault(student.hand_in, []).append(student)
        return owners

    def check_maximum(self, maximum: str) -> None:
        if as_number(maximum) not in (None, self.route.points):
            self.route.warnings.append(
                f"The totals are out of {number(self.route.points)}, but {self.route.system} has "
                f"the assignment out of {maximum}. Change that before you import them."
            )

    def find_column(self, heading: re.Pattern[str], otherwise: str) -> int | None:
        """In a gradebook's export. A `heading` has a title and an ID, and may have a maximum."""
        header = map(str.strip, self.roster.sheet.header if self.export else [])
        headings = {at: m for at, text in enumerate(header) if (m := heading.fullmatch(text))}
        # A wrong guess would overwrite another assignment's grades, so part of a title won't do.
        names = {letters(self.assignment.name), letters(self.assignment.manifest.title)}
        found = [at for at, match in headings.items() if letters(match["title"]) in names]
        if self.export and (typed := (self.column or "").strip().casefold()):
            texts = {at: (m[0], m["title"], m["id"]) for at, m in headings.items()}
            found = [at for at in texts if typed in map(str.casefold, texts[at])]
            if len(found) != 1:
                choices = f"{self.roster.label}'s: {'; '.join(m[0] for m in headings.values())}"
                raise Refused(f"--column {self.column} is not exactly one of {choices}.")
        if len(found) == 1:
            self.check_maximum(headings[found[0]].groupdict().get("maximum") or "")
            return found[0]
        self.route.warnings.append(
            f"This assignment's column is not known, so {otherwise}. Give the gradebook's export "
            f"as --roster, and --column unless the column has exactly the assignment's title."
        )
        return None


class System:
    """A subclass overrides the parts that its system has."""

    name = ""
    pattern: re.Pattern[str]  # of the names in its download, if that is all that tells them
    encoding = "utf-8-sig"  # of the table of grades
    has_own_ids = False  # whether only an ID can match its download to its export
    has_only_names = False  # whether only a name can
    imports_excuses = False
    grade_file = how_to_grade = ""  # the name of what it imports, if it does, and the steps
    report_file = how_to_report = ""
    needs = "give its gradebook's export as --roster."  # why there may be no grade file

    def named(self, root: Node) -> dict[re.Match[str], Node]:
        """The entries of a download that bear this system's names."""
        found = ((self.pattern.fullmatch(name), node) for name, node in root.children.items())
        return {match: node for match, node in found if match}

    def claims(self, root: Node) -> list[Node]:
        return list(self.named(root).values())

    def own_roster(self, root: Node) -> Roster:
        """One that comes inside the download."""
        return Roster()

    def read_download(self, intake: Intake) -> list[HandIn]:
        raise NotImplementedError

    def is_export(self, rows: list[list[str]]) -> bool:
        """Whether these rows, the first of them a header, are this system's list of students."""
        return False

    def read_roster(self, roster: Roster) -> None:
        raise NotImplementedError

    def is_same(self, author: Person, person: Person, named: list[Person]) -> bool:
        """Whether a shared ID makes them one: it may be someone else's in another system."""
        is_in_doubt = author.name and person.name and len(named) == 1
        return not is_in_doubt or could_be(author.name, person.name)

    def plan(self, intake: Intake, route: Route) -> None:
        """Fill in where each grade and each report goes."""

    def cautions(self, route: Route, totals: Totals, penalised: Collection[str]) -> Iterator[str]:
        """What an import of these totals does besides. The `penalised` lost marks for lateness."""
        yield from ()

    def table(self, rows: list[list[str]], delimiter: str) -> bytes:
        return render(rows, delimiter).decode("utf-8-sig").encode(self.encoding)

    def pack(self, route: Route, pages: Pages, totals: Totals, table: bytes) -> bytes:
        """The file of reports. The `table` is that of the grades."""
        return make_zip((to.address, page.encode()) for to, page in pages)


def are_alike(hand_ins: list[HandIn], assignment: Assignment) -> bool:
    with suppress(Refused):
        first = hand_ins[0].read(assignment)
        return all(each.read(assignment) == first for each in hand_ins[1:])
    return False


def last_of_each(submissions: Iterable[HandIn]) -> list[HandIn]:
    """For a download that has every submission of each student."""
    last: dict[str, HandIn] = {}
    for each in sorted(submissions, key=lambda each: each.submitted or datetime.min):
        if before := last.get(each.id):
            each.earlier = [*before.earlier, before]
            if not each.earlier[0].submitted:
                each.holds.append("Their times cannot be read, so choose the attempt that counts.")
        last[each.id] = each
    return list(last.values())


def keep_latest(hand_in: HandIn, files: list[tuple[str, Part]], manifest: Manifest) -> None:
    """`files` come newest first, each with the name that it had before the system numbered it."""
    given, taken = {name for _, (name, _) in files}, dict[str, str]()
    for original, (name, node) in files:
        # notes-1.pdf and notes-2.pdf may be two documents, so those keep their names.
        repeats = asked_as(manifest, original) or original.endswith(".py")
        used = original if repeats or (original in given and is_archive(original)) else name
        slot = asked_as(manifest, used) or used
        if slot in taken:
            hand_in.notes.append(f"Used {taken[slot]}, which was uploaded after {name}.")
        else:
            taken[slot] = name
            hand_in.add(used, node)
