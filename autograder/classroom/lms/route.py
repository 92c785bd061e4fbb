"""The way back to the LMS, as plain data: it is stored, so the download is not needed again."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, Self

from pydantic import BaseModel

from autograder.classroom.names import Student

REPORT_FILE = "report.html"
EXCUSED = "EX"  # as Canvas writes it

Totals = Mapping[str, float]  # by student ID; the final ones only, to two places


class GradeRow(BaseModel):
    students: list[str]  # several, where the system has one grade for a group
    cells: list[str]


class GradeFile(BaseModel):
    head: list[list[str]]  # the header, and the rows above it
    rows: list[GradeRow] = []
    grade_at: int
    delimiter: str = ","
    decimal_sign: str = "."
    is_copied: bool = False  # from the system's own export, which knows its titles best
    scale: list[float] | None = None  # the only totals that it takes, if it does not take all

    def takes(self, total: float) -> bool:
        return self.scale is None or total in self.scale

    def add(self, students: Iterable[Student], cells: list[str]) -> None:
        self.rows.append(GradeRow(students=[each.id for each in students], cells=cells))

    def with_rows_of(self, other: "GradeFile") -> Self:
        """For the students who have none here."""
        have = {student for row in self.rows for student in row.students}
        ours, theirs = self.head[-1], other.head[-1]
        merged = self.model_copy(update={"rows": list(self.rows)})
        for row in (each for each in other.rows if have.isdisjoint(each.students)):
            # Titles may be translated, so they count only where the layouts differ.
            titles = ours if self.grade_at == other.grade_at else theirs
            by_title = dict(zip(titles, row.cells, strict=False))
            cells = row.cells if ours == theirs else [by_title.get(title, "") for title in ours]
            merged.rows.append(GradeRow(students=row.students, cells=cells))
        return merged


class Recipient(BaseModel):
    """One place in the LMS where a report can be put."""

    students: list[str]  # all who are known to see it
    address: str  # its path in the zip, or the student's name in a table
    shared: bool = False  # whether it is a group's
    comment: str = ""  # what staff have written there already
    is_made_up: bool = False  # if the download has no folder of theirs to take it from


class Route(BaseModel):
    format_version: Literal[1] = 1
    system: str = ""  # none, if there is no LMS to go back to
    points: float = 0  # what the totals are out of
    title: str = ""
    grades: GradeFile | None = None
    recipients: list[Recipient] = []
    labels: dict[str, str] = {}  # what messages call each student
    teams: dict[str, list[str]] = {}
    excused: list[str] = []  # in the LMS already
    warnings: list[str] = []  # about the grades
    feedback_warnings: list[str] = []  # of no concern until reports are published

    def send(self, students: Iterable[Student], address: str, shared: bool = False) -> Recipient:
        to = Recipient(students=[each.id for each in students], address=address, shared=shared)
        self.recipients.append(to)
        return to

    def merged(self, newer: "Route") -> "Route":
        """A later download says nothing of those whom it leaves out, so their way back stays."""
        if newer.system != self.system:
            return newer if newer.system else self
        files = [each for each in (newer.grades, self.grades) if each]
        files.sort(key=lambda each: not each.is_copied)
        grades = files[0].with_rows_of(files[-1]) if files else None
        listed_anew = {id for row in files[0].rows for id in row.students} if files else set()
        excused = {id for id in self.excused if id not in listed_anew}.union(newer.excused)
        if grades:
            grades.rows = [row for row in grades.rows if excused.isdisjoint(row.students)]
        route = newer.model_copy(update={"grades": grades, "excused": sorted(excused)})
        route.labels, route.teams = self.labels | newer.labels, self.teams | newer.teams
        route.recipients, reached, addresses = [], set[str](), set[str]()
        for to in sorted([*newer.recipients, *self.recipients], key=lambda to: to.is_made_up):
            if to.address not in addresses and reached.isdisjoint(to.students):
                route.recipients.append(to)
                addresses.add(to.address)
                reached.update(to.students)
        return route

    def named(self, students: Collection[str]) -> str:
        """Every one, however many, since staff have to see to each."""
        names = [label for id, label in self.labels.items() if id in students]
        return " and ".join(filter(None, ("; ".join(names[:-1]), *names[-1:])))


@dataclass
class Upload:
    """A file for staff to give to the LMS."""

    system: str
    file: str
    content: bytes
    how: str
    students: list[str] = field(default_factory=list)  # whose grade or report it holds
    cautions: list[str] = field(default_factory=list)  # what to know, or to enter by hand


@dataclass
class Returned:
    uploads: list[Upload] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # about a file that could not be made
