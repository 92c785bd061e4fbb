"""Marks saved as a workbook count as they do in CSV."""

import datetime

import odfdo
import openpyxl
import pytest

from tests.classroom.support import GIVEN, enter_marks, read, rows_of


def save_excel(path, tabs):
    book = openpyxl.Workbook()
    for name, rows in tabs.items():
        tab = book.create_sheet(name)
        for row in rows:
            tab.append([0.5 if value == "50%" else value for value in row])
            if "50%" in row:
                tab.cell(tab.max_row, row.index("50%") + 1).number_format = "0%"
    book.save(path)


def save_open_document(path, tabs):
    book = odfdo.Document("spreadsheet")
    for name, rows in tabs.items():
        book.body.append(tab := odfdo.Table(name))
        for values in rows:
            row = odfdo.Row()
            for value in values:
                is_share = value == "50%"
                row.append(
                    odfdo.Cell(0.5, cell_type="percentage") if is_share else odfdo.Cell(value)
                )
            tab.append(row)
    book.save(path)


@pytest.fixture(params=[("marks.xlsx", save_excel), ("Book 1.ODS", save_open_document)])
def save(request, out):
    name, write = request.param
    return lambda **tabs: write(out / name, tabs) or out / name


@pytest.fixture
def rows(cohort, out):
    """The marked sheet with numbers as numbers. marks.csv goes back to being unmarked."""
    enter_marks(out, GIVEN)
    marked = rows_of(out / "marks.csv")
    (out / "marks.csv").unlink()
    assert read(cohort) == ({}, [])
    for row in marked:
        row["mark"] = float(row["mark"]) if row["mark"] else None
        row["student"] = int(row["student"]) if row["student"].isdigit() else row["student"]
    return [list(marked[0]), *(list(row.values()) for row in marked)]


def test_a_workbook_gives_the_same_marks_and_is_left_alone(cohort, rows, save):
    saved = (path := save(marks=[["Marks, week 3"], [], *rows])).read_bytes()
    assert read(cohort) == (GIVEN, [])
    assert path.read_bytes() == saved


def test_marks_may_be_spread_over_tabs_beside_notes(cohort, rows, save):
    save(notes=[["Be kind"]], first=rows[:3], **{"the rest.txt": [rows[0], *rows[3:]]})
    assert read(cohort) == (GIVEN, [])


@pytest.mark.parametrize(
    ("typed", "shown"),
    [("50%", "50%"), (datetime.date(2027, 1, 2), "2027"), (True, "True"), (9, "9")],
)
def test_a_cell_that_is_no_mark_is_refused_by_its_row(cohort, rows, save, typed, shown):
    rows[8][rows[0].index("mark")] = typed
    path = save(notes=[["Be kind"]], Q1=rows)
    marks, (problem,) = read(cohort)
    assert marks == GIVEN
    assert problem.startswith(f"{path.name}, tab Q1, row 9: ") and shown in problem


def test_marks_come_back_when_the_workbook_and_the_sheet_are_deleted(cohort, rows, save, out):
    path = save(marks=rows)
    read(cohort)
    path.unlink()
    (out / "marks.csv").unlink()
    assert read(cohort) == (GIVEN, [])


def test_marks_without_their_header_are_not_passed_over(cohort, rows, save):
    path = save(marks=rows[1:])
    (problem,) = read(cohort)[1]
    assert problem.startswith(f"{path.name} was not read") and "no header row" in problem


def test_a_stray_cell_far_out_is_refused(cohort, rows, save):
    save(marks=[*rows, *[[]] * 3000, [None] * 1000 + ["x"]])
    assert "2,000,000 cells" in read(cohort)[1][0]


@pytest.mark.parametrize("name", ["marks.xlsx", "Book1.ods", "marks.xls"])
def test_a_workbook_is_never_passed_over_in_silence(cohort, out, name):
    (out / name).write_bytes(b"PK\x03\x04")
    assert read(cohort)[1][0].startswith(f"{name} was not read")
