"""The marks sheet, as spreadsheets save it and as people maltreat it."""

import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.classroom.marking import sheet_import
from autograder.classroom.marking.adjustments import Staff
from autograder.classroom.marking.sheet_export import export_sheet
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.names import file_stem
from autograder.classroom.outputs import write_outputs
from autograder.classroom.sheets import cell, read_sheet, render
from autograder.classroom.site.overview import Overview
from autograder.errors import Refused
from autograder.files import NOT_ON_WINDOWS
from autograder.text import printable
from tests.classroom.support import (
    GIVEN,
    IDS,
    enter_marks,
    marks_of,
    own_work,
    read,
    rows_of,
    save_rows,
    table,
)


@pytest.fixture
def sheet(cohort):
    return cohort.folder / "marks.csv"


@pytest.fixture
def unmarked(sheet):
    return rows_of(sheet)


@pytest.fixture
def marked(cohort, sheet, unmarked):
    """The rows of the sheet once GIVEN has been read in."""
    enter_marks(cohort.folder, GIVEN)
    assert read(cohort) == (GIVEN, [])
    return rows_of(sheet)


def row_of(rows, student, question="Q1b"):
    return next(row for row in rows if (row["student"], row["question"]) == (student, question))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_as_a_spreadsheet_saves_it(cohort, sheet, delimiter, encoding):
    enter_marks(cohort.folder, GIVEN)
    rows = [dict(reversed(row.items())) for row in reversed(rows_of(sheet))]
    for row in rows:
        row["mark"] = row["mark"].replace(".", ",")
        row["student"] = row["student"].lstrip("0").replace(IDS[-1], "1.23457E+17")
        row["marker"] = "AB"
    save_rows(sheet, rows, delimiter, encoding)
    assert read(cohort) == read(cohort) == (GIVEN, [])
    assert sheet.read_bytes().count(f"{delimiter}AB\r\n".encode()) == len(rows)


@pytest.mark.parametrize("typed", ["3.5", "-1", "nan", "1/2", "01-May", "1e0", "full"])
def test_a_bad_mark_costs_its_own_row_and_stays_in_the_sheet(cohort, sheet, marked, typed):
    enter_marks(cohort.folder, {("7", "Q1b"): typed}, replace=True)
    marks, (problem,) = read(cohort)
    assert marks.keys() == GIVEN.keys() - {("7", "Q1b")}
    assert problem.startswith("marks.csv, row ") and typed in problem
    assert row_of(rows_of(sheet), "7")["mark"] == typed
    Staff(cohort, "Ann").mark(["7"], "Q1b", full=True)
    assert read(cohort)[1] == [] and row_of(rows_of(sheet), "7")["mark"] == "3"


@pytest.mark.parametrize("column", ["student", "name", "question", "mark", "comment", "code"])
def test_a_sheet_sorted_on_one_column_is_refused_whole(cohort, sheet, marked, column):
    for row, value in zip(
        marked, sorted((row[column] for row in marked), reverse=True), strict=True
    ):
        row[column] = value
    save_rows(sheet, marked)
    saved = sheet.read_bytes()
    for _ in range(2):
        marks, (problem,) = read(cohort)
        assert marks == GIVEN and "sorted alone" in problem and sheet.read_bytes() == saved
    sheet.unlink()
    assert read(cohort) == (GIVEN, [])


def test_changes_to_marks_are_named(cohort, marked):
    enter_marks(cohort.folder, {("7", "Q1b"): (2, "Better"), ("7", "Q1c"): 1}, replace=True)
    assert read(cohort)[0]["7", "Q1b"] == (2, "Better")
    changes = [notice.split(": ")[1] for notice in cohort.notices]
    assert changes == ["Q1b of 7 changed from 0.5 to 2.", "Q1b of 7 has another comment."]


def test_a_change_to_the_mark_of_an_earlier_answer_says_that_it_does_not_count(run, out):
    run(own_work("ann"))
    enter_marks(out, {("ann", "Q1b"): 1})
    run(newer := own_work("ann", version=" again"))
    rows = rows_of(out / "marks.csv")
    row_of(rows, "ann")["mark"] = "2"
    save_rows(out / "marks.csv", rows)
    cohort = run(newer)
    assert cohort.notices[0].endswith("from 1 to 2, but that is not the answer that counts.")
    assert cohort.marked("ann", "Q1b").points is None


def test_a_dispute_names_its_student_though_their_total_is_set(cohort, sheet, marked):
    Staff(cohort, "Ann").override(["7"], "", 4, "Agreed")
    enter_marks(cohort.folder, {("7", "Q1b"): "full"}, replace=True)
    (problem,) = read(cohort)[1]
    (item,) = (each for each in Overview(cohort).attention() if each.text == problem)
    assert [student.id for student in item.students] == ["7"]


def test_an_older_copy_undoes_nothing(cohort, sheet, unmarked, marked):
    Staff(cohort, "Ann").mark(["7"], "Q1b", full=True)
    row_of(unmarked, "7", "Q1c")["mark"] = "1"
    for older in (unmarked, marked):
        save_rows(sheet, older)
        assert read(cohort) == (GIVEN | {("7", "Q1b"): (3, ""), ("7", "Q1c"): (1, "")}, [])
        assert sum(bool(row["mark"]) for row in rows_of(sheet)) == 7


def test_a_blank_erases_nothing_and_a_withdrawn_mark_stays_withdrawn(cohort, sheet, marked):
    save_rows(cohort.folder / "copy.csv", marked)
    enter_marks(cohort.folder, {("7", "Q1b"): "", ("007", "Q1b"): "Pending"}, replace=True)
    expected = {key: mark for key, mark in GIVEN.items() if key[0] != "007"}
    assert read(cohort) == (expected, [])
    assert any("a blank cell does not erase" in notice for notice in cohort.notices)
    sheet.unlink()
    assert read(cohort) == (expected, [])
    assert [row_of(rows_of(sheet), student)["mark"] for student in ("007", "7")] == ["", "0.5"]


def test_copies_are_read_and_must_agree(cohort, unmarked, marked):
    row_of(unmarked, "7")["mark"], row_of(unmarked, "7", "Q1c")["mark"] = "2", "1"
    save_rows(copy := cohort.folder / "second marker.txt", unmarked, "\t", "utf-16")
    marks, (problem,) = read(cohort)
    assert ("7", "Q1b") not in marks and marks["7", "Q1c"] == (1, "")
    assert "second marker.txt, row" in problem and "marks.csv (at " in problem
    assert "different marks for one answer, 2 and 0.5" in problem
    copy.unlink()
    assert read(cohort) == (GIVEN | {("7", "Q1c"): (1, "")}, [])


def test_a_copy_that_stays_in_the_folder_is_read_once(cohort, unmarked):
    row_of(unmarked, "7")["mark"] = "2"
    save_rows(copy := cohort.folder / "marks_upload.csv", unmarked)
    assert read(cohort) == ({("7", "Q1b"): (2, "")}, [])
    Staff(cohort, "Ann").mark(["7"], "Q1b", full=True)
    copy = copy.rename(cohort.folder / "renamed.csv")
    assert read(cohort) == ({("7", "Q1b"): (3, "")}, [])
    row_of(unmarked, "7")["comment"] = "Good"
    save_rows(copy, unmarked)
    assert read(cohort) == ({("7", "Q1b"): (3, "Good")}, [])
    assert cohort.marked("7", "Q1b").ticked


def type_in(cohort, name, rows, mark, comment=""):
    """One marker's file, under this name and no other."""
    for path in cohort.folder.glob("ann*.csv"):
        path.unlink()
    row_of(rows, "7").update(mark=mark, comment=comment)
    save_rows(cohort.folder / name, rows)
    marks, problems = read(cohort)
    return marks.get(("7", "Q1b")), problems


def test_a_marker_corrects_their_own_copy_again_and_again(cohort, marked):
    for mark, comment in [(1, "Hm"), (0.5, "No"), (1, ""), (0, "Hm"), (1, "Hm")]:
        assert type_in(cohort, "ann.csv", marked, mark, comment) == ((mark, comment), [])
    assert type_in(cohort, "ann 2.csv", marked, 1, "Hm") == ((1, "Hm"), [])
    assert type_in(cohort, "ann 2.csv", marked, 2, "Yes") == ((2, "Yes"), [])


def test_a_renamed_copy_with_an_earlier_mark_is_shown_beside_the_one_in_force(cohort, unmarked):
    for mark in (1, 0, 1):
        assert type_in(cohort, "ann.csv", unmarked, mark) == ((mark, ""), [])
    for _ in range(2):
        mark, (problem,) = type_in(cohort, "ann 2.csv", unmarked, 0)
        assert mark is None and "for one answer, 0 and 1" in problem
    with Cohort(cohort.folder) as another:
        assert another.marked("7", "Q1b").waits_for == problem
    choice = Staff(cohort, "Bo").mark(["7"], "Q1b", points=2)
    assert read(cohort) == read(cohort) == ({("7", "Q1b"): (2, "")}, [])
    cohort.log.undo(choice.id, "Bo")
    assert read(cohort) == ({}, [problem])


def test_two_markers_comments_are_both_kept(cohort, unmarked):
    row_of(unmarked, "7").update(mark="2", comment="Bo's")
    save_rows(cohort.folder / "bo.csv", unmarked)
    read(cohort)
    assert type_in(cohort, "ann.csv", unmarked, 2, "Ann's") == ((2, "Bo's\nAnn's"), [])
    assert type_in(cohort, "ann.csv", unmarked, 2, "Mended") == ((2, "Bo's\nMended"), [])


def test_a_mark_that_was_undone_can_be_typed_again(cohort):
    for _ in range(3):
        enter_marks(cohort.folder, {("7", "Q1b"): 2})
        assert read(cohort) == ({("7", "Q1b"): (2, "")}, [])
        cohort.log.undo(cohort.marked("7", "Q1b").action.id, "Ann")
        assert read(cohort) == ({}, [])


@pytest.mark.parametrize("name", ["marks.csv", "ann.csv"])
def test_marks_that_change_places_wait_until_each_is_confirmed(cohort, unmarked, name):
    students = [row["student"] for row in unmarked if row["student"] in IDS][:4]

    def enter(*typed):
        rows = rows_of(cohort.folder / name)
        for student, mark in zip(students, typed, strict=False):
            row_of(rows, student)["mark"] = mark
        save_rows(cohort.folder / name, rows)
        problems = read(cohort)[1]
        return [cohort.marked(student, "Q1b").points for student in students], problems

    save_rows(cohort.folder / name, unmarked)
    assert enter(1, 2, 1, 2) == ([1, 2, 1, 2], [])
    points, problems = enter(2, 1, 2, 1)
    assert points == [None] * 4 and "was 1, and is 2. If you meant it, type !" in "".join(problems)
    assert enter("2!")[0] == [2, None, None, None]
    assert enter(2, "1!", "2!", "1!") == ([2, 1, 2, 1], [])
    points, (problem,) = enter(1, 1, 2, 2)
    assert points == [2, 1, 2, 1] and "sorted alone" in problem and "type !" in problem
    assert enter("1!", 1, 2, "2!") == ([1, 1, 2, 2], [])


def test_a_mark_made_on_the_site_while_the_sheets_are_read_is_not_replaced(cohort, monkeypatch):
    enter_marks(cohort.folder, {("7", "Q1b"): 2})

    def mark_meanwhile(*_):
        monkeypatch.undo()
        with Cohort(cohort.folder) as site:
            Staff(site, "Ann").mark(["7"], "Q1b", points=1)

    monkeypatch.setattr(sheet_import, "back_up", mark_meanwhile)
    marks, (problem,) = read(cohort)
    assert not marks and "for one answer, 2 and 1" in problem


def test_what_is_typed_while_the_site_runs_is_not_written_over(cohort, sheet):
    enter_marks(cohort.folder, {("7", "Q1b"): 2})
    Staff(cohort, "Ann").mark(["007"], "Q1b", full=True)
    write_outputs(cohort)
    assert [row_of(rows_of(sheet), student)["mark"] for student in ("007", "7")] == ["3", "2"]


def test_a_second_mark_column_is_refused(cohort, sheet, unmarked):
    save_rows(sheet, [row | {"Mark ": "1"} for row in unmarked])
    assert read(cohort) == ({}, ["marks.csv has 2 columns called mark. Keep one."])


@pytest.mark.parametrize(
    ("comment", "encoding"),
    [
        *(("Dobře", "cp1250"), ("Błąd", "cp1250"), ("Нет", "cp1251")),
        *(("よくできました", "cp932"), ("良", "cp932"), ("分母が違います。", "cp932")),
    ],
)
def test_a_comment_never_reaches_a_student_garbled(cohort, sheet, unmarked, comment, encoding):
    row_of(unmarked, "7").update(mark="2", comment=comment)
    save_rows(sheet, unmarked, encoding=encoding)
    for _ in range(2):
        try:
            marks, (problem,) = read(cohort)
        except Refused as refusal:
            marks, problem = marks_of(cohort), str(refusal)
        assert not marks and "CSV UTF-8" in problem
    save_rows(sheet, unmarked)
    assert read(cohort) == ({("7", "Q1b"): (2, comment)}, [])


def test_an_encoding_that_lacks_a_comments_letters_does_not_change_it(cohort, sheet):
    Staff(cohort, "Ann").mark(["7"], "Q1b", full=True, comment="σ², not σ")
    export_sheet(cohort)
    save_rows(sheet, rows_of(sheet), encoding="ascii")
    assert read(cohort) == ({("7", "Q1b"): (3, "σ², not σ")}, [])


def test_an_unquoted_decimal_comma_is_not_read_as_a_whole_mark(cohort, sheet):
    enter_marks(cohort.folder, {("7", "Q1b"): 0.5})
    sheet.write_bytes(sheet.read_bytes().replace(b",0.5,", b",0,5,"))
    for _ in range(2):
        marks, (problem,) = read(cohort)
        assert not marks and "shifted" in problem


def test_marks_typed_into_the_gradebook_are_set_aside_and_named(cohort):
    path = cohort.folder / "gradebook.csv"
    rows = rows_of(path)
    save_rows(path, rows[::-1], ";")
    write_outputs(cohort)
    assert cohort.errors == []
    rows[0]["Q1b"] = "2.5"
    save_rows(path, rows)
    write_outputs(cohort)
    write_outputs(cohort)
    (kept,) = cohort.folder.glob("edited-*")
    assert rows_of(kept) == rows and kept.name in cohort.errors[0]
    kept.rename(cohort.folder / "gradebook (Ann).csv")
    assert read(cohort) == ({}, [])


@pytest.mark.parametrize(
    "content", [b"", b"PK\x03\x04", b"who,what\n", b'student,question,mark\n7,Q1b,"2\n7,Q1c,1\n']
)
def test_an_unreadable_sheet_is_refused_and_left_alone(cohort, sheet, content):
    sheet.write_bytes(content)
    with pytest.raises(Refused, match=r"marks\.csv"):
        read(cohort)
    write_outputs(cohort)
    assert sheet.read_bytes() == content


ANSWERS = st.tuples(st.sampled_from(IDS[:3]), st.sampled_from(["Q1b", "Q1c"]))
COMMENTS = st.text("=-'\",;\n aé李", max_size=5).map(lambda text: f"{text}.".strip())
MARKS = st.tuples(st.sampled_from([0, 0.25, 1]), COMMENTS.filter(lambda text: text[0] != "'"))
STEPS = st.tuples(st.sampled_from(["site", "sheet", "older copy", "deleted"]), ANSWERS, MARKS)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(STEPS, max_size=6))
def test_the_last_decision_holds_whatever_befalls_the_sheet(graded_folder, tmp_path_factory, steps):
    folder = shutil.copytree(graded_folder, tmp_path_factory.mktemp("sheet") / "out")
    sheet, expected = folder / "marks.csv", {}
    copies = [sheet.read_bytes()]
    with Cohort(folder) as cohort:
        for step, (student, question), (points, comment) in steps:
            if step == "site":
                Staff(cohort, "Ann").mark([student], question, points=points, comment=comment)
            elif step == "sheet":
                enter_marks(folder, {(student, question): (points, comment)}, replace=True)
            elif step == "older copy":
                sheet.write_bytes(copies[len(copies) // 2])
            else:
                sheet.unlink()
            if step in ("site", "sheet"):
                expected[student, question] = points, comment
            assert read(cohort) == (expected, [])
            copies.append(sheet.read_bytes())
    # The sheet alone is enough to give another copy of the class the same marks.
    other = shutil.copytree(graded_folder, folder.with_name("other"))
    shutil.copy(sheet, other)
    with Cohort(other) as cohort:
        assert read(cohort) == (expected, [])


@given(st.text("=+-@'\",;\t\n\r aé1", max_size=8))
def test_a_cell_is_never_a_formula_and_reads_back(text):
    content = render([["a", "b"], [text, "end"]])
    written = table(content)[1][0].strip()
    assert not written.startswith(("=", "+", "@", "-a", "-=", "-1+"))
    row = read_sheet(content, "", lambda rows: rows[0] == ["a", "b"], "").rows[1]
    assert row[1] == "end"
    assert cell(row, 0) == printable(text).strip() or text.strip().startswith("'")


@given(st.text(min_size=1) | st.sampled_from(["con", "NUL", "com1", "aux.x"]), st.text(min_size=1))
def test_report_names_are_safe_and_distinct(first, second):
    assert not NOT_ON_WINDOWS.search(f"{file_stem(first)}.html")
    assert set(file_stem(first)) <= set("abcdefghijklmnopqrstuvwxyz0123456789_-")
    assert (file_stem(first) == file_stem(second)) == (first == second)
