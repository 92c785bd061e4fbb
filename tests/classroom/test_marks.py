"""The marks sheet, as spreadsheets save it and as people maltreat it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.classroom.names import file_stem
from autograder.classroom.sheets import cell, read_sheet, render
from autograder.errors import Refused
from autograder.text import printable
from tests.classroom.support import GIVEN, IDS, enter_marks, rows_of, save_rows, table


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_as_a_spreadsheet_saves_it(read, tmp_path, delimiter, encoding):
    rows = [dict(reversed(row.items())) for row in reversed(rows_of(tmp_path / "marks.csv"))]
    for row in rows:
        row["mark"] = row["mark"].replace(".", ",")
        row["student"] = row["student"].lstrip("0").replace(IDS[-1], "1.23457E+17")
        row["marker"] = "AB"
    save_rows(tmp_path / "marks.csv", rows, delimiter, encoding)
    saved = (tmp_path / "marks.csv").read_bytes()
    assert read() == (GIVEN, [])
    assert (tmp_path / "marks.csv").read_bytes() == saved
    read(changed=["7"])  # this adds a row
    assert read() == (GIVEN, [])
    assert (tmp_path / "marks.csv").read_bytes().count(b"AB") == len(rows)


@pytest.mark.parametrize("typed", ["3.5", "-1", "nan", "1/2", "01-May", "1e0", "full"])
def test_a_bad_mark_costs_its_own_row_and_stays_in_the_sheet(read, tmp_path, typed):
    enter_marks(tmp_path, {("7", "Q1c"): typed})
    marks, (problem,) = read()
    assert marks == GIVEN
    assert problem.startswith("marks.csv, row 9: ") and typed in problem
    read(changed=["0042"])
    assert rows_of(tmp_path / "marks.csv")[7]["mark"] == typed


def test_a_changed_answer_is_pending_and_its_old_mark_is_kept(read, tmp_path):
    marks, _ = read(changed=["7"])
    assert marks == {key: mark for key, mark in GIVEN.items() if key[0] != "7"}
    enter_marks(tmp_path, {("7", "Q1b"): 3})
    assert read(changed=["7"])[0]["7", "Q1b"] == (3, "")
    assert read() == (GIVEN, [])


def test_a_student_may_leave_and_come_back(read):
    assert read(present=IDS[:1], changed=IDS[:1]) == ({}, [])
    assert read() == (GIVEN, [])


def test_a_deleted_sheet_comes_back_with_its_marks(read, tmp_path):
    read()
    (tmp_path / "marks.csv").unlink()
    assert read() == (GIVEN, [])


def test_a_blank_in_a_markers_copy_does_not_keep_a_deleted_mark_away(read, tmp_path):
    read()
    blank = [row | {"mark": "", "comment": ""} for row in rows_of(tmp_path / "marks.csv")]
    save_rows(copy := tmp_path / "second-marks.csv", blank)
    read()
    copy.unlink()
    (tmp_path / "marks.csv").unlink()
    assert read() == (GIVEN, [])


def test_copies_are_read_and_must_agree(read, tmp_path):
    rows = rows_of(tmp_path / "marks.csv")
    rows[0]["mark"], rows[-1]["mark"] = "2", "1"
    save_rows(tmp_path / "second marker.txt", rows, "\t", "utf-16")
    marks, (problem,) = read()
    assert ("007", "Q1b") not in marks and marks[IDS[-1], "Q1c"] == (1, "")
    assert "marks.csv, row 2 and second marker.txt, row 2" in problem


def test_sorting_one_column_alone_gives_nobody_another_students_mark(read, tmp_path):
    rows = rows_of(tmp_path / "marks.csv")
    rows[1]["student"], rows[2]["student"] = rows[2]["student"], rows[1]["student"]
    save_rows(tmp_path / "marks.csv", rows)
    marks, problems = read()
    assert len(problems) == 2 and marks.items() <= GIVEN.items()


def test_an_unquoted_decimal_comma_is_not_read_as_a_whole_mark(read, tmp_path):
    path = tmp_path / "marks.csv"
    path.write_bytes(path.read_bytes().replace(b",0.5,", b",0,5,"))
    marks, (problem,) = read()
    assert ("7", "Q1b") not in marks and "row 3" in problem


@pytest.mark.parametrize("name", ["marks.xlsx", "Book1.ods", "marks.xls"])
def test_a_workbook_is_never_passed_over_in_silence(read, tmp_path, name):
    (tmp_path / name).write_bytes(b"PK\x03\x04")
    assert read()[1][0].startswith(f"{name} was not read")


@pytest.mark.parametrize(
    "content", [b"", b"PK\x03\x04", b"who,what\n", b'student,question,mark\n7,Q1b,"2\n7,Q1c,1\n']
)
def test_an_unreadable_sheet_is_refused_and_left_alone(read, tmp_path, content):
    (tmp_path / "marks.csv").write_bytes(content)
    with pytest.raises(Refused, match=r"marks\.csv"):
        read()
    assert (tmp_path / "marks.csv").read_bytes() == content


@given(st.text("=+-@'\",;\t\n\r aé1", max_size=8))
def test_a_cell_is_never_a_formula_and_reads_back(text):
    content = render([["a", "b"], [text, "end"]])
    written = table(content)[1][0].strip()
    assert not written.startswith(("=", "+", "@", "-a", "-=", "-1+"))
    row = read_sheet(content, "", lambda rows: rows[0] == ["a", "b"], "").rows[1]
    assert row[1] == "end"
    assert cell(row, 0) == printable(text).strip() or text.strip().startswith("'")


@given(st.text(min_size=1), st.text(min_size=1))
def test_report_names_are_safe_and_distinct(first, second):
    assert set(file_stem(first)) <= set("abcdefghijklmnopqrstuvwxyz0123456789_-")
    assert (file_stem(first) == file_stem(second)) == (first == second)
