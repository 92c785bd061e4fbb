"""Blackboard, there and back."""

from datetime import datetime

import pytest

from autograder.classroom.sheets import render
from autograder.errors import Refused
from tests.classroom.support import PARTLY, RIGHT, zipped
from tests.lms.importers import Blackboard
from tests.lms.support import CODE, SHORT

COLUMNS = ["Quiz [Total Pts: 5 Score] |8", "GC content [Total Pts: 10 Score] |9"]
ROWS = [
    ["Last Name", "First Name", "Username", "Student ID", "Availability", *COLUMNS],
    ["Example", "Zoë", "zoe_e", "4002", "Yes", "5.00", "Needs Grading"],
    ["Sample", "Bo", "4002", "4003", "Yes", "4.00", "7.00"],
    ["Madeup", "Cy", "e", "", "Yes", "", ""],
]
EXPORT = render(ROWS, "\t").decode("utf-8-sig").encode("utf-16")


def attempt(user, files, time="10-22-01", title="HW_1_2", name="Some One"):
    start = f"{title}_{user}_attempt_2027-03-04-{time}"
    receipt = {f"{start}.txt": f"Name: {name} ({user})\r\nAssignment: {title}".encode()}
    return (receipt if name else {}) | {f"{start}_{file}": files[file] for file in files}


@pytest.mark.parametrize("export", [EXPORT, render(row[::-1] for row in ROWS)], ids=["xls", "csv"])
def test_there_and_back(read, export):
    files = attempt("zoe_e", CODE, "21-00-09") | attempt("zoe_e", SHORT, "21-00-08")
    taken = read(files | attempt("4002", {"w.zip": zipped(SHORT)}), roster=export)
    assert taken.files == {"zoe_e": CODE, "4002": SHORT, "e": None} and not taken.intake.notices
    zoe = taken.students["zoe_e"]
    times = [each.submitted for each in (*zoe.hand_in.earlier, zoe)]
    assert times == [datetime(2027, 3, 4, 21, 0, second) for second in (8, 9)]
    before = {("zoe_e", "8"): "1", ("4002", "9"): "7"}
    blackboard = Blackboard(dict(before))
    made, warnings = taken.back({"zoe_e": 9.5, "e": 0}, published=False)
    blackboard.upload(made.pop("blackboard_upload.xls"))
    assert blackboard.grades == before | {("zoe_e", "9"): "9.5", ("e", "9"): "0"}
    assert not (made or warnings or blackboard.feedback)
    blackboard.upload(taken.back({"zoe_e": 9.5})[0]["blackboard_feedback.xls"])
    assert blackboard.feedback == {"zoe_e": "<pre>Report of zoe_e.<br></pre>"}


@pytest.mark.parametrize(("name", "roster"), [("Zoë (Jo) Example", None), ("", EXPORT)])
def test_the_receipt_or_the_roster_says_where_a_username_starts(read, name, roster):
    taken = read(attempt("zoe_e", CODE, name=name), roster=roster)
    assert taken.files["zoe_e"] == CODE and "Zoë" in taken.students["zoe_e"].name


def test_with_neither_the_title_is_what_all_names_share(read):
    taken = read(attempt("ann_b", CODE, name="") | attempt("4002", SHORT, name=""))
    assert taken.files == {"ann_b": CODE, "4002": SHORT}
    assert "new column" in taken.back({})[1]


def test_a_receipt_is_no_work_and_a_file_cannot_name_another_student(read):
    other = {"x_bo_attempt_2027-03-05-00-00-00_composition.py": PARTLY, "notes.txt": b"x"}
    assert read(attempt("ann", other) | attempt("bo", {})).files == {"ann": other, "bo": []}


def test_two_assignments_are_refused(read):
    with pytest.raises(Refused, match="one title"):
        read(attempt("ann", CODE, title="HW_1") | attempt("bo", CODE, title="HW_2"))


def test_an_export_in_another_language_and_a_column_of_percentages(read):
    header = ["Apellidos", "Nombre", "Nombre de usuario", "ID", "Disponibilidad", COLUMNS[0]]
    export = render([[*header, "GC content [Total Pts: 10 Percentage] |9"], *ROWS[1:]])
    made, warnings = read(attempt("4002", CODE), roster=export).back({"4002": 3})
    text = made["blackboard_upload.xls"].decode("utf-16")
    assert "Nombre de usuario" in text and "Sample\tBo\t4002\t3" in text and "Score" in warnings


def test_a_group(read):
    files = attempt("Team 1", {"composition.py": RIGHT}, name="")
    taken = read(files, roster=EXPORT, groups="username,group\nzoe_e,Team 1\ne,Team 1\n")
    assert taken.files == {"zoe_e": CODE, "4002": None, "e": CODE}
