"""The way back to the LMS, as plain data: it is stored, so the download is not needed again."""

import io
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel

from autograder.classroom.sheets import number, render

REPORT_FILE = "report.html"

Totals = Mapping[str, float]  # by student ID; the final ones only
# A student's report as HTML. If the flag is set, their whole group sees it: nothing personal.
Report = Callable[[str, bool], str]


class GradeRow(BaseModel):
    students: list[str]  # several, where the system has one grade for a group
    cells: list[str]


class GradeFile(BaseModel):
    head: list[list[str]]  # the header, and the rows above it
    rows: list[GradeRow] = []
    grade_at: int
    delimiter: str = ","
    decimal_sign: str = "."

    def filled_in(self, totals: Totals) -> bytes:
        """A row with no final total is left out, since a blank would erase the grade there."""
        rows = list(self.head)
        for row in self.rows:
            if (total := common_total(row.students, totals)) is not None:
                grade = number(total).replace(".", self.decimal_sign)
                rows.append([*row.cells[: self.grade_at], grade, *row.cells[self.grade_at + 1 :]])
        return render(rows, self.delimiter)


class Recipient(BaseModel):
    """One place in the LMS where a report can be put."""

    students: list[str]  # all who are known to see it
    address: str  # its path in the zip
    shared: bool = False  # whether it is a group's
    comment: str = ""  # what staff have written there already


class Route(BaseModel):
    format_version: Literal[1] = 1
    system: str = ""  # none, if there is no LMS to go back to
    points: float = 0  # what the totals are out of
    title: str = ""
    grades: GradeFile | None = None
    recipients: list[Recipient] = []
    labels: dict[str, str] = {}  # what messages call each student
    teams: dict[str, list[str]] = {}
    excused: list[str] = []
    warnings: list[str] = []
    feedback_warnings: list[str] = []  # of no concern until reports are published

    def final_reports(self, totals: Totals, report: Report) -> Iterator[tuple[Recipient, str]]:
        """A report goes back only when the total of everyone who will see it is final."""
        for recipient in self.recipients:
            if all(student in totals for student in recipient.students):
                page = report(recipient.students[0], recipient.shared)
                yield recipient, page.encode(errors="replace").decode()  # no lone surrogates

    def uneven_teams(self, totals: Totals) -> list[str]:
        """Those in which someone has a final total that another member does not have."""
        return [
            team
            for team, members in self.teams.items()
            if common_total(members, totals) is None and any(each in totals for each in members)
        ]


@dataclass
class Upload:
    """A file for staff to give to the LMS."""

    system: str
    file: str
    content: bytes
    how: str


@dataclass
class Returned:
    uploads: list[Upload] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def common_total(students: list[str], totals: Totals) -> float | None:
    """To two places, which is all that Sakai takes."""
    found = {round(totals[each], 2) if each in totals else None for each in students}
    return found.pop() if len(found) == 1 else None


def zipped(files: Iterable[tuple[str, bytes]]) -> bytes:
    """The same files give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files:
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
