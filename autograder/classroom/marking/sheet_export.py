"""Bringing marks.csv up to date with the log."""

from autograder.classroom.marking.mark_files import SHEET, parse_marks
from autograder.classroom.marking.sheet_rows import FORMAT_VERSION, RowReader, comment_hash
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import RowRead
from autograder.classroom.names import clean, short_hash
from autograder.classroom.sheets import Sheet, number, render
from autograder.errors import Refused
from autograder.files import write_atomically

COLUMNS = ("name", "student", "question", "out of", "mark", "comment", "answer", "code")
TICKED = "ticked"  # the points that final answers have earned, where an assignment asks for any


def export_sheet(cohort: Cohort) -> None:
    """Staff's own order, rows and columns stay, and so does anything that is yet to be read."""
    path = cohort.folder / SHEET
    raw = path.read_bytes() if path.exists() else None
    try:
        sheet = Sheet([list(COLUMNS)], 0, ",") if raw is None else parse_marks(raw, SHEET)
        rows = RowReader(cohort, {}).read(SHEET, sheet)
    except Refused:
        return  # reading it in says why
    if any(row.error and row.is_edited and row.may_be_garbled for row in rows):
        return  # written back as Unicode, the comment would be garbled for good
    before = [list(cells) for cells in sheet.rows]
    kept_current = ["out of", "mark", "comment", "code"]
    if any(answer.written for answer in cohort.paper.manifest.answers.values()):
        kept_current.append(TICKED)
    at = _columns(sheet, kept_current)
    listed = set()
    for row in rows:
        if row.student not in cohort.students or row.question not in cohort.paper.written:
            continue
        if row.answer and row.answer == cohort.digest(row.student, row.question):
            listed.add((cohort.team(row.student)[0], row.question))
            if not row.is_edited:
                values = _cells(cohort, row.student, row.question)
                for title in kept_current:
                    sheet.rows[row.number - 1][at[title]] = values[title]
    for question in cohort.paper.written:
        for student in cohort.authors:
            if (student, question) not in listed:
                values = _cells(cohort, student, question)
                by_place = {place: values[title] for title, place in at.items()}
                sheet.rows.append([by_place.get(place, "") for place in range(len(sheet.header))])
    is_as_read = raw == (path.read_bytes() if path.exists() else None)
    if is_as_read and (raw is None or sheet.rows != before):
        write_atomically(path, render(sheet.rows, sheet.delimiter))


def _columns(sheet: Sheet, needed: list[str]) -> dict[str, int]:
    """Where each of the grader's columns is. Those that it needs are added if they are gone."""
    for title in needed:
        if sheet.column(title, f"{title}s") is None:
            width = len(sheet.header)
            for cells in sheet.rows[sheet.header_at :]:
                cells.insert(width, "")  # cells that have shifted stay beyond the last column
            sheet.header[-1] = title
    places = {title: sheet.column(title, f"{title}s") for title in (*COLUMNS, *needed)}
    return {title: place for title, place in places.items() if place is not None}


def _cells(cohort: Cohort, student: str, question: str) -> dict[str, str]:
    marked, answer = cohort.recorded(student, question), cohort.answer(student, question)
    assert answer
    ticked = sum(each.points for each in cohort.ticks(student, question))
    mark = "" if marked.points is None else number(marked.points)
    about = (short_hash(student, 10), cohort.digest(student, question), short_hash(question, 4))
    shows = (marked.action.tag if marked.action else "", mark, comment_hash(marked.comment))
    code, log = "-".join((f"v{FORMAT_VERSION}", *about, *shows)), cohort.log
    while any(log.is_undone(e.action.id) for e in log.history(RowRead, student, question, code)):
        code += "x"  # so that a mark which was undone can be typed again, and is no older copy
    return {
        "name": cohort.students[student].name,
        "student": student,
        "question": question,
        "out of": number(cohort.paper.worth[question]),
        "mark": mark,
        "comment": marked.comment,
        "answer": clean(answer.text)[:40] or ("(none)" if answer.is_blank else "(see page)"),
        TICKED: number(ticked) if ticked else "",
        "code": code,
    }
