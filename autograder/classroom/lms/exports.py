"""The gradebook, and the file that an LMS imports. A total that is not final is left blank."""

import io
import re
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field

from autograder.classroom.batch.record import Outcome
from autograder.classroom.lms.download import CANVAS, MOODLE, SAKAI, SAKAI_GRADES, Download
from autograder.classroom.lms.roster import SAKAI_GRADE, Roster, moodle_grade_column
from autograder.classroom.marking.marks import question_label
from autograder.classroom.marking.standing import Standing
from autograder.classroom.names import letters
from autograder.classroom.sheets import Cell, cell, number, render
from autograder.course.assignment import Assignment
from autograder.errors import Refused

UPLOAD_FILES = {CANVAS: "canvas_upload.csv", MOODLE: "moodle_upload.csv", SAKAI: "sakai_upload.zip"}


@dataclass
class Upload:
    system: str
    content: bytes
    warnings: list[str] = field(default_factory=list)

    @property
    def file(self) -> str:
        return UPLOAD_FILES[self.system]


def questions(assignment: Assignment, standings: Sequence[Standing]) -> dict[str, float]:
    """What each is worth: the functions and files, and then the written ones."""
    graded = next((each.summary.worth for each in standings if each.summary.worth), {})
    return graded | {question_label(item): item.points for item in assignment.manifest.written}


def gradebook(assignment: Assignment, standings: Sequence[Standing]) -> bytes:
    columns = list(questions(assignment, standings))
    # The byte-order mark clings to the first title in a careless reader, so that is not `student`.
    sums = ["name", "student", "status", "score", "written", "days_late", "late_penalty", "total"]
    rows: list[list[Cell]] = [[*sums, *columns, "notes"]]
    for each in standings:
        student, pending = each.student, "pending" * each.summary.has_score
        notes = [each.why_no_total, *each.overrides, *student.flags, *each.summary.flags]
        rows.append(
            [
                *(student.name, student.id, each.summary.outcome.value, each.score),
                pending if each.written is None else each.written,
                "late" if student.late and each.lateness.days is None else each.lateness.days,
                *(each.penalty, each.total),
                *(pending if each.points.get(q) is None else each.points[q] for q in columns),
                " ".join(" ".join(notes).split()),
            ]
        )
    return render(rows)


def lms_upload(
    assignment: Assignment,
    download: Download,
    roster: Roster | None,
    standings: Sequence[Standing],
    column: str | None,
) -> Upload | None:
    if roster and roster.system in UPLOAD_FILES:
        return _filled_in(assignment, download, roster, standings, column)
    title = assignment.manifest.title
    # Another roster's IDs mean nothing to the LMS, so only those in the download can be named.
    members = set(download.students)
    known = [each for each in standings if each.student in members]
    rows: list[list[Cell]]
    if download.system == CANVAS:
        rows = [["Student", "ID", "SIS User ID", "SIS Login ID", "Section", column or title]]
        rows += [[s.student.name, s.student.id, "", "", "", _grade(s)] for s in known]
        if any(each.student.id.startswith("anon_") for each in known):
            return None
        return Upload(CANVAS, render(rows))
    if download.system == MOODLE:
        rows = [["Identifier", "Full name", "Grade", "Last modified (grade)"]]
        rows += [[f"Participant {s.student.id}", s.student.name, _grade(s), "-"] for s in known]
        return Upload(MOODLE, render(rows))
    if download.system == SAKAI:
        rows = [[download.title, "SCORE_GRADE_TYPE"], [""]]
        rows += [["Display ID", "ID", "Last Name", "First Name", "grade"]]
        for each in known:
            last, _, first = each.student.name.partition(", ")
            rows.append([each.student.id, each.student.id, last, first, _grade(each)])
        return Upload(SAKAI, _sakai_zip(download.title, render(rows)))
    return None


def _grade(standing: Standing) -> str:
    """To two places, which is all that Sakai takes."""
    return "" if standing.total is None else number(round(standing.total, 2))


def _filled_in(
    assignment: Assignment,
    download: Download,
    roster: Roster,
    standings: Sequence[Standing],
    column: str | None,
) -> Upload:
    """The LMS's own export with the totals in it, so that its titles and IDs are its own."""
    sheet, manifest = roster.sheet, assignment.manifest
    upload = Upload(roster.system, b"")
    at, out_of = grade_column(assignment, roster, column)
    rows: list[list[Cell]] = [list(row) for row in sheet.rows]
    if at is None:
        at = len(sheet.header)
        rows = [[*row[:at], ""] for row in rows]
        rows[sheet.header_at][at] = manifest.title
        upload.warnings.append(
            f"No single column of {roster.label} is plainly this assignment's, so Canvas will ask "
            f"which it is. Or name it with --column."
        )
    if (
        re.fullmatch(r"\d+([.,]\d+)?", out_of)
        and float(out_of.replace(",", ".")) != manifest.points
    ):
        upload.warnings.append(
            f"The totals are out of {number(manifest.points)}, but {roster.system} has the "
            f"assignment out of {out_of}. Change that before you import them."
        )
    for each in standings:
        if each.student.roster_row:
            row = rows[each.student.roster_row - 1]
            absent = each.total is None and each.summary.outcome in (Outcome.ABSENT, Outcome.GONE)
            if not absent and str(row[at]).strip().upper() != "EX":
                row[at] = _grade(each)
                if roster.system == SAKAI and sheet.delimiter == ";":  # as its locale writes it
                    row[at] = _grade(each).replace(".", ",")
    if roster.system == CANVAS:  # other assignments' columns would undo newer grades
        kept = [*range((sheet.column("section") or 0) + 1), at]
        rows = [[row[i] for i in kept] for row in rows[sheet.header_at :] if any(row)]
    if roster.system == SAKAI:
        folder = download.title if download.system == SAKAI else manifest.title
        upload.content = _sakai_zip(folder, render(rows, sheet.delimiter))
    else:
        upload.content = render(row for row in rows[sheet.header_at * (roster.system == MOODLE) :])
    return upload


def grade_column(
    assignment: Assignment, roster: Roster, named: str | None
) -> tuple[int | None, str]:
    """Where the totals go, and what the LMS has them out of."""
    sheet = roster.sheet
    if roster.system == CANVAS:
        at = _canvas_column(assignment, roster, named)
        possible = [row for _, row in sheet.body() if "Points Possible" in row[0]]
        return at, cell(possible[0], at) if possible else ""
    if roster.system != MOODLE:
        return SAKAI_GRADE, ""
    at = sheet.column(" ".join((named or "grade").casefold().split()))
    at = moodle_grade_column([row for _, row in sheet.body()]) if at is None and not named else at
    if at is None:
        raise Refused(f"Which column of {roster.label} holds the grade? Name it with --column.")
    return at, cell(sheet.body()[0][1], at + 1) if at + 1 < len(sheet.header) else ""


def _canvas_column(assignment: Assignment, roster: Roster, named: str | None) -> int | None:
    titles = {
        at: match
        for at, title in enumerate(roster.sheet.header)
        if (match := re.fullmatch(r"(.*) \((\d+)\)", title.strip()))
    }
    if named:
        typed = named.strip().casefold()
        found = [
            at for at, m in titles.items() if typed in (m[0].casefold(), m[1].casefold(), m[2])
        ]
        if len(found) != 1:
            choices = "; ".join(match[0] for match in titles.values())
            raise Refused(f"--column {named} is not exactly one of {roster.label}'s: {choices}.")
        return found[0]
    # A wrong guess would overwrite another assignment's grades, so a part of a title is not enough.
    names = {letters(assignment.name), letters(assignment.manifest.title)}
    found = [at for at, match in titles.items() if letters(match[1]) in names]
    return found[0] if len(found) == 1 else None


def _sakai_zip(folder: str, grades: bytes) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo(f"{folder}/{SAKAI_GRADES}"), grades, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
