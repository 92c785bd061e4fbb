"""Marks saved as a workbook count as they do in CSV."""

import datetime

import odfdo
import openpyxl
import pytest

from tests.classroom.support import GIVEN, rows_of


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
def save(request, tmp_path):
    name, write = request.param
    return lambda **tabs: write(tmp_path / name, tabs) or tmp_path / name


@pytest.fixture
def rows(read, tmp_path):
    """The marked sheet with numbers as numbers. marks.csv goes back to being unmarked."""
    marked = rows_of(tmp_path / "marks.csv")
    (tmp_path / "marks.csv").unlink()
    assert read() == ({}, [])
    for row in marked:
        row["mark"] = float(row["mark"]) if row["mark"] else None
        row["student"] = int(row["student"]) if row["student"].isdigit() else row["student"]
    return [list(marked[0]), *(list(row.values()) for row in marked)]


def test_a_workbook_gives_the_same_marks_and_is_left_alone(read, rows, save):
    saved = (path := save(marks=[["Marks, week 3"], [], *rows])).read_bytes()
    assert read() == (GIVEN, [])
    assert read(changed=["7"])[0].keys() == GIVEN.keys() - {("7", "Q1b")}
    assert path.read_bytes() == saved


def test_marks_may_be_spread_over_tabs_beside_notes(read, rows, save):
    save(notes=[["Be kind"]], first=rows[:3], **{"the rest.txt": [rows[0], *rows[3:]]})
    assert read() == (GIVEN, [])


@pytest.mark.parametrize(
    ("typed", "shown"),
    [("50%", "50%"), (datetime.date(2027, 1, 2), "2027"), (True, "True"), (9, "9")],
)
def test_a_cell_that_is_no_mark_is_refused_by_its_row(read, rows, save, typed, shown):
    rows[8][rows[0].index("mark")] = typed
    path = save(notes=[["Be kind"]], Q1=rows)
    marks, (problem,) = read()
    assert marks == GIVEN
    assert problem.startswith(f"{path.name}, tab Q1, row 9: ") and shown in problem


def test_marks_come_back_when_the_workbook_and_the_sheet_are_deleted(read, rows, save, tmp_path):
    path = save(marks=rows)
    read()
    path.unlink()
    (tmp_path / "marks.csv").unlink()
    assert read() == (GIVEN, [])


def test_marks_without_their_header_are_not_passed_over(read, rows, save):
    path = save(marks=rows[1:])
    (problem,) = read()[1]
    assert problem.startswith(f"{path.name} was not read") and "no header row" in problem


def test_a_stray_cell_far_out_is_refused(read, rows, save):
    save(marks=[*rows, *[[]] * 3000, [None] * 1000 + ["x"]])
    assert "2,000,000 cells" in read()[1][0]
