"""Brightspace, there and back."""

from datetime import datetime

import pytest

from tests.classroom.support import PARTLY, RIGHT, zipped
from tests.lms.importers import Brightspace
from tests.lms.support import CODE, SHORT, page

COLUMN = "GC content Points Grade <Numeric MaxPoints:10 Weight:5 Category:Sets>"
# Each one's OrgDefinedId is another's ID in the download.
EXPORT = f"""\ufeffOrgDefinedId,Username,Last Name,First Name,Email,Quiz Points Grade \
<Numeric MaxPoints:5>,{COLUMN},End-of-Line Indicator
#102,#ann,Sample,Ann,ann@example.org,5,,#
#101,#bo,Sample,Bo,bo@example.org,4,7,#
#,#cy,de la Mer,Cy Jo,cy@example.org,3,,#
"""
ANN, BO = "101-555 - Ann Sample - ", "102-555 - Bo Sample - "
JOINTS = pytest.mark.parametrize("joint", ["/", " - "], ids=["folders", "flat"])


@JOINTS
def test_there_and_back(read, joint):
    files = {
        f"{ANN}Mar 10, 2027 111 AM{joint}composition.py": RIGHT,
        f"{ANN}Mar 9, 2027 911 PM{joint}composition.py": PARTLY,
        f"{BO}Mar 4, 2027 1211 AM{joint}my_1_2_set - final.zip": zipped(SHORT),
        "index.html": b"<html>",
    }
    taken = read(files, roster=EXPORT)
    assert taken.files == {"101": CODE, "102": SHORT, "cy": None} and not taken.intake.notices
    ann, bo = taken.students["101"], taken.students["102"]
    times = [each.submitted for each in (*ann.hand_in.earlier, ann, bo)]
    assert times == [datetime(2027, 3, *at, 11) for at in ((9, 21), (10, 1), (4, 0))]
    before = {("ann", "Quiz"): "1", ("bo", "GC content"): "7"}
    brightspace = Brightspace(dict(before))
    grades, reports = taken.returned({"101": 9.5, "cy": 0}).uploads
    brightspace.import_grades(grades.content)
    brightspace.add_feedback_files(reports.content)
    assert brightspace.grades == before | {("ann", "GC content"): "9.5", ("cy", "GC content"): "0"}
    assert brightspace.feedback == {"101": {"report.html": page("101").encode()}}
    assert COLUMN.encode() in grades.content and not grades.cautions
    assert (grades.students, reports.students) == (["101", "cy"], ["101"])


@pytest.mark.parametrize(
    "time",
    [
        *("Mar 4, 2027 911 PM", "Mar 4, 2027 0911 PM", "Mar 4, 2027 9_11 PM", "4 March 2027 2111"),
        *("March 4, 2027 911\u202fPM", "04 March, 2027 911 p.m", "2027-03-04 2111"),
    ],
)
def test_times(read, time):
    (ann,) = read({f"{ANN}{time}/composition.py": RIGHT}).intake.students
    assert (ann.name, ann.submitted) == ("Ann Sample", datetime(2027, 3, 4, 21, 11))


def test_submissions_whose_order_is_not_known_wait(read):
    starts = [f"{ANN}9 mars 2027 2111", f"{ANN}10 mars 2027 0111", f"{BO}9 mars 2027 2111"]
    assert read({f"{start}/composition.py": RIGHT for start in starts}).held == {"101"}


def test_namesakes_are_told_apart_only_by_a_username(read):
    export = EXPORT.replace("Sample,Bo", "Sample,Ann")
    names = {"101": "Ann Sample", "102": "bo Ann Sample"}
    files = {f"{id}-5 - {name} - Mar 4, 2027 911 PM/a.py": RIGHT for id, name in names.items()}
    made, warnings = read(files, roster=export).back({"101": 1, "102": 2})
    (brightspace := Brightspace({})).import_grades(made["brightspace_upload.csv"])
    assert brightspace.grades == {("bo", "GC content"): "2"}
    assert "lacks Ann Sample (101)" in warnings


def test_without_the_export_there_is_no_grade_file(read):
    files = {f"{ANN}Mar 4, 2027 911 PM/composition.py": RIGHT}
    returned = read(files, roster="name,email\nAnn Sample,a@example.org").returned({"101": 1})
    assert [each.file for each in returned.uploads] == ["brightspace_feedback.zip"]
    assert "export as --roster" in returned.warnings[0]


def test_the_column_is_never_guessed(read):
    files, export = {"ann/composition.py": RIGHT}, EXPORT.replace("GC content", "Set 1")
    assert "new grade item" in read(files, roster=export).back({})[1]
    assert "out of 5." in read(files, roster=export, column="quiz").back({})[1]


def test_a_group_has_the_submissions_of_all_its_members(read):
    files = {
        "7-555 - Team 1 - Ann Sample - Mar 3, 2027 911 PM/composition.py": PARTLY,
        "7-555 - Team 1 - Bo Sample - Mar 4, 2027 911 PM/composition.py": RIGHT,
    }
    taken = read(files, roster=EXPORT, groups="username,group\nann,Team 1\nbo,Team 1\n")
    assert taken.files == {"102": CODE, "101": CODE, "cy": None}
    brightspace = Brightspace({})
    brightspace.add_feedback_files(taken.back({"101": 9, "102": 8})[0]["brightspace_feedback.zip"])
    assert brightspace.feedback == {"7": {"report.html": page("team Team 1").encode()}}


def test_titles_as_a_person_would_type_them(read):
    export = EXPORT.replace("OrgDefinedId", "Org Defined ID").replace(
        "Points Grade", "POINTS GRADE"
    )
    made, warnings = read({"ann/composition.py": RIGHT}, roster=export).back(
        {"ann": 3}, published=False
    )
    header, row = made["brightspace_upload.csv"].decode().splitlines()
    assert header.startswith("OrgDefinedId,Username,GC content POINTS") and row == "#102,#ann,3,#"
    assert not warnings


def test_the_export_may_come_first_with_a_latecomer(read):
    first = read({f"{who}Mar 4, 2027 911 PM/a.py": RIGHT for who in (ANN, BO)})
    late = {"103-555 - Cy Jo de la Mer - Mar 5, 2027 911 PM/a.py": RIGHT}
    made, warnings = read(late, roster=EXPORT, after=first).back({"101": 1, "102": 2, "103": 3})
    (brightspace := Brightspace({})).import_grades(made["brightspace_upload.csv"])
    grades = {who: grade for (who, _), grade in brightspace.grades.items()}
    assert grades == {"ann": "1", "bo": "2", "cy": "3"} and not warnings
