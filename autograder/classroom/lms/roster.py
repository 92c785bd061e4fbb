"""Who is in the class: an LMS's exported grade file, or any table with an ID column."""

import re
from dataclasses import dataclass

from autograder.classroom.dates import lms_time, parse_time
from autograder.classroom.lms.download import CANVAS, MOODLE, PLAIN, SAKAI, Download
from autograder.classroom.names import Directory, clean, letters
from autograder.classroom.sheets import Sheet, cell, read_sheet, title_key
from autograder.classroom.student import Student
from autograder.errors import Refused

IDS = (
    *("id", "student id", "sid", "student number", "id number", "user id", "userid"),
    *("sis user id", "sis login id", "display id", "username", "login", "netid"),
    *("email", "e-mail", "email address", "student"),
)
NAMES = ("name", "full name", "student name", "student")
FIRST_NAMES = ("first name", "firstname", "given name", "first")
LAST_NAMES = ("last name", "lastname", "surname", "family name", "last")
PARTICIPANT = re.compile(r"([^\d,;\t|]{3,}?)(\d+)")  # "Participant 17", in Moodle's language
SAKAI_GRADE = 4  # Sakai's import goes by position


@dataclass
class Roster:
    label: str
    system: str
    sheet: Sheet
    students: list[Student]


def read_roster(raw: bytes, label: str, system: str = "") -> Roster:
    """`system` says whose file it is, where that is known. Its titles may be in any language."""

    def is_header(rows: list[list[str]]) -> bool:
        titles = set(map(title_key, rows[0]))
        if system == SAKAI:
            return len(rows[0]) > SAKAI_GRADE and all(rows[0][: SAKAI_GRADE + 1])
        return not titles.isdisjoint([*IDS, *NAMES]) or _is_worksheet(rows)

    sheet = read_sheet(raw, label, is_header, "an ID, email or name column")
    system = system or _system(sheet)
    ids = [at for title in IDS if (at := sheet.column(title)) is not None]
    name = [sheet.column(*NAMES)]
    if system == SAKAI:
        ids, name = [1, 0], [2, 3]
    elif system == MOODLE:
        ids, name = [0, *ids], [1 if sheet.column("status") != 1 else None]
    elif name == [None]:
        name = [sheet.column(*LAST_NAMES), sheet.column(*FIRST_NAMES)]
    if len(ids) > 1 and name == [sheet.column("student")]:
        ids = [at for at in ids if at not in name]
    students: dict[str, Student] = {}
    for number, row in sheet.body():
        labels = [text for at in ids if (text := cell(row, at))]
        called = ", ".join(filter(None, (cell(row, at) for at in name)))
        if system == MOODLE and (match := PARTICIPANT.fullmatch(cell(row, 0))):
            labels.insert(0, match[2])
        if not letters("".join(labels) or called * (system == PLAIN)):
            continue  # such as Canvas's Points Possible
        student = Student(next(iter(labels), called), called, None, labels, roster_row=number)
        if re.fullmatch(r"\d[.,]\d+E\+\d+", student.id):
            cause = f"a spreadsheet has rounded the ID to {student.id}"
            raise Refused(f"{label}, row {number}: {cause}. Use the file as it was exported.")
        earlier = students.setdefault(student.id, student)
        if earlier.name != student.name:
            rows = f"rows {earlier.roster_row} and {number}"
            raise Refused(f"{label}, {rows}: two students have the ID {student.id}.")
        _read_time(student, sheet, row, f"{label}, row {number}")
    return Roster(label, system, sheet, list(students.values()))


def _is_worksheet(rows: list[list[str]]) -> bool:
    """Moodle's grading worksheet, whose titles are translated."""
    header, body = rows[0], [row for row in rows[1:] if any(row)]
    if len(header) < 3 or not all(header[:3]) or not body or PARTICIPANT.fullmatch(header[0]):
        return False
    if not all(PARTICIPANT.fullmatch(row[0].strip()) for row in body):
        return False
    return title_key(header[0]) == "identifier" or moodle_grade_column(body) is not None


def moodle_grade_column(body: list[list[str]]) -> int | None:
    """In any language, Moodle puts the grade just before its maximum."""
    for at in range(3, min(map(len, body))):
        values = {row[at].strip() for row in body}
        if len(values) == 1 and re.fullmatch(r"[1-9]\d*[.,]00", values.pop()):
            return at - 1
    return None


def _system(sheet: Sheet) -> str:
    titles = list(map(title_key, sheet.header))
    if "section" in titles and (
        titles[:2] == ["student", "id"] or titles[:3] == ["lastname", "firstname", "id"]
    ):
        return CANVAS
    if titles[:2] == ["display id", "id"] and len(titles) > SAKAI_GRADE:
        return SAKAI
    return MOODLE if _is_worksheet(sheet.rows[sheet.header_at :]) else PLAIN


def _read_time(student: Student, sheet: Sheet, row: list[str], place: str) -> None:
    exported = sheet.column("last modified (submission)", "submission date", "submission time")
    student.submitted = lms_time(cell(row, exported))
    if typed := cell(row, sheet.column("submitted")):
        try:
            student.submitted = parse_time(typed)
        except ValueError as error:
            raise Refused(f"{place}: {error}.") from error


def merge(download: Download, roster: Roster) -> list[Student]:
    """Everyone on either list. An upload keeps its own ID, which the marks sheet goes by."""
    same_system = download.system == roster.system != PLAIN
    by_id = Directory((s, [s.id] if same_system else s.aliases) for s in roster.students)
    by_alias = Directory((s, s.aliases) for s in roster.students)
    by_name = Directory((s, _spellings(s.name)) for s in roster.students)
    claims: dict[Student, list[Student]] = {}
    unmatched = []
    for student in download.students:
        found = [match for label in (student.id, *student.aliases) for match in by_id.find(label)]
        if not found and download.system == SAKAI:
            found = by_alias.find(student.id)
        if len(set(found)) == 1:
            claims.setdefault(found[0], []).append(student)
        else:
            unmatched.append(student)
    matched_by_id = set(claims)
    for student in unmatched:
        found = [] if same_system else by_name.find(letters(student.name))
        if len(found) == 1 and found[0] not in matched_by_id:
            claims.setdefault(found[0], []).append(student)
    joined = {listed: uploads[0] for listed, uploads in claims.items() if len(uploads) == 1}
    for listed, student in joined.items():
        student.name = listed.name if listed.name != listed.id else student.name
        student.aliases += listed.aliases
        student.roster_row = listed.roster_row
        student.submitted = student.submitted or listed.submitted
    for student in download.students:
        if student.roster_row is None:
            loss = f", so the file for {roster.system} lacks it" * (roster.system != PLAIN)
            student.flags.append(f"No single row of {roster.label} matches this upload{loss}.")
    absent = [student for student in roster.students if student not in joined]
    taken = {student.id for student in download.students}
    for student in absent:
        student.id += " (roster)" * (student.id in taken)
    return [*download.students, *absent]


def _spellings(name: str) -> list[str]:
    """Family name first and last, as `letters` leaves them."""
    words = clean(name).replace(",", " ").split()
    return [letters("".join(words[at:] + words[:at])) for at in range(len(words))]
