"""Canvas, there and back."""

import ast
import io
import json
import tarfile

import pytest

from autograder.classroom.lms.report_forms import under_name
from autograder.course.assignment import Assignment
from autograder.errors import Refused
from tests.classroom.support import PARTLY, RIGHT, zipped
from tests.lms.importers import Canvas
from tests.lms.support import CODE, SHORT, page, tarred, unzipped
from tests.support import COURSE

EXPORT = """Student,ID,SIS User ID,SIS Login ID,Section,Notes,Quiz (8),GC content (9),Final Score
,,,,,,,Manual Posting,
    Points Possible,,,,,,5.00,10.00,(read only)
"Example, Ann",4101,s1,ann,One,keen,5.00,8.00,
"Sample, Bo",4102,s2,bo,One,,4.00,7.00,
"Madeup, Cy",4103,s3,cy,One,,3.00,EX,
"Invented, Di",4104,s4,di,One,,2.00,,
"""
LAST_NAME_EXPORT = (
    EXPORT.replace("Student,", "\ufeffLastName,FirstName,")
    .replace("\n,", "\n,,")
    .replace("Possible,", "Possible,,")
    .replace(", ", '","')
)
GROUP_SET = """name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id
"Example, Ann",4101,s1,ann,One,Team_1,71,
"Sample, Bo",4102,s2,bo,One,Team_1,71,
"Madeup, Cy",4103,s3,cy,One,Team_2,72,
"Invented, Di",4104,s4,di,One,Team_2,72,
"""
BY_TEAMS = {"team_1_4101_901_composition.py": RIGHT, "team_2_LATE_4104_902_w.zip": zipped(SHORT)}


def test_whose_each_file_is(read):
    taken = read(
        {
            "exampleann_11_500_composition.py": PARTLY,
            "exampleann_11_1000_composition-1.py": RIGHT,
            "exampleann_LATE_12_501_composition.py": RIGHT,
            "de_la_müestra_13_502_hw_1_2_final.zip": zipped(CODE),
            "samplebo_14_text.html": b"<p>Sorry</p>",
            "madeupcy_15_503_work.tar.gz": tarred(CODE),
            "notes.txt": b"?",
        }
    )
    assert taken.files.pop("14") == {"text.html": b"<p>Sorry</p>"}
    assert taken.files == dict.fromkeys(["11", "12", "13", "15"], CODE)
    assert {id for id, student in taken.students.items() if student.late} == {"12"}
    assert taken.intake.notices == ["notes.txt belongs to nobody, and was not graded."]


def test_a_repeat_is_renamed_before_its_first_ending(read):
    given = [
        *("README.problem1.txt", "README-1.problem1.txt", "README.problem-2.txt"),
        *("README.problem-3.txt", "paradise.lost.mm.1-2.txt", "paradise.lost.mm.2.txt"),
        *("helpers-1.py", "page-1.pdf", "page-2.pdf"),
        "language-0f8fad5b-d9cb-469f-a165-70867728950e.py",
    ]
    files = {f"LATE_anon_aB3x9_{at}_{name}": name.encode() for at, name in enumerate(given)}
    renamed = {"README.problem1.txt": 1, "paradise.lost.mm.1.txt": 4}
    renamed |= {"helpers.py": 6, "language.py": 9} | {given[at]: at for at in (2, 3, 5, 7, 8)}
    assert read(files, Assignment(COURSE, "markov")).files == {
        "anon_aB3x9": {name: given[at].encode() for name, at in renamed.items()}
    }


@pytest.mark.parametrize("roster", [None, EXPORT], ids=["alone", "export"])
@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("team_1_4101_901_a.py", "a.py"),
        ("team_12_4101_901_2_a.py", "2_a.py"),
        ("team_1_LATE_4101_901_a.py", "a.py"),
        ("7_4101_901_a.py", "a.py"),
        ("team_1_4101_text.html", "text.html"),
        ("exampleann_4101_901_2027_a.py", "2027_a.py"),
    ],
)
def test_a_number_may_end_a_groups_name_or_start_a_files(read, roster, name, file):
    assert read({name: RIGHT}, roster=roster).files["4101"] == {file: RIGHT}


def test_the_export_settles_a_long_number_in_a_groups_name(read):
    assert read({"class_2027_4101_901_composition.py": RIGHT}, roster=EXPORT).files["4101"] == CODE


@pytest.mark.parametrize("export", [EXPORT, LAST_NAME_EXPORT, EXPORT.replace(",", ";")])
def test_only_final_totals_change_anything(read, export):
    files = {f"{name}_90{name[-1]}_composition.py": RIGHT for name in ("ann_4101", "bo_4102")}
    before = {("4101", "9"): "8", ("4102", "9"): "7", ("4103", "9"): "EX", ("4101", "8"): "1"}
    canvas = Canvas(dict(before))
    made, warnings = read(files, roster=export).back({"4101": 9.255, "4103": 0}, published=False)
    canvas.import_grades(made.pop("canvas_upload.csv"))
    assert canvas.grades == before | {("4101", "9"): "9.26"}
    assert not (made or warnings or canvas.points_possible)


def test_a_column_is_never_guessed(read):
    files, export = {"ann_4101_9_composition.py": RIGHT}, EXPORT.replace("content", "content 2")
    canvas = Canvas({})
    made, warnings = read(files, roster=export).back({"4101": 6})
    canvas.import_grades(made["canvas_upload.csv"])
    assert canvas.grades == {("4101", "GC content"): "6"} and "--column" in warnings
    assert "out of 5.00" in read(files, roster=export, column="quiz").back({})[1]
    with pytest.raises(Refused, match=r"Quiz \(8\); GC content 2 \(9\)"):
        read(files, roster=export, column="GC")


def test_each_gets_their_own_final_report_in_a_form_that_suits_its_name(read):
    files = {
        "exampleann_4101_901_composition.py": RIGHT,
        "exampleann_4101_902_all.zip": zipped(CODE),
        "samplebo_4102_903_composition.py": RIGHT,
        "madeupcy_4103_904_composition.py": RIGHT,
        "inventeddi_4104_905_scan.pdf": b"%PDF",
    }
    split = (name.split("_") for name in files)
    canvas = Canvas({}, {id: ([user], name) for _, user, id, name in split})
    made, warnings = read(files, roster=EXPORT).back({"4101": 9, "4102": 8, "4104": 0})
    canvas.import_feedback(made["canvas_feedback.zip"])
    ((name, content),) = canvas.feedback.pop("4101")
    assert (name, unzipped(content)) == ("all.zip", {"report.html": page("4101").encode()})
    assert canvas.feedback == {"4102": [("composition.py", b"# Report of 4102.\n")]}
    assert "cannot take the reports of Invented, Di (4104)" in warnings


def test_an_anonymous_download_has_feedback_but_no_grades(read):
    made, _ = read({"LATE_anon_aB3_901_a.txt": b"x"}).back({"anon_aB3": 1})
    canvas = Canvas({}, {"901": (["anon_aB3"], "a.txt")})
    canvas.import_feedback(made.pop("canvas_feedback.zip"))
    assert canvas.feedback == {"anon_aB3": [("a.txt", b"Report of anon_aB3.\n")]} and not made


@pytest.mark.parametrize("tables", [{"roster": EXPORT, "groups": GROUP_SET}, {"groups": GROUP_SET}])
@pytest.mark.parametrize("knows_names", [True, False], ids=["new", "old"])
def test_groups(read, tables, knows_names):
    taken = read(BY_TEAMS, **tables)
    assert taken.files == {"4101": CODE, "4102": CODE, "4103": SHORT, "4104": SHORT}
    assert taken.teams == {"4101": "Team_1", "4102": "Team_1", "4103": "Team_2", "4104": "Team_2"}
    assert taken.students["4103"].late
    made, warnings = taken.back({"4101": 9, "4102": 7, "4104": 2})
    group = "team_1" if knows_names else "unknown"
    canvas = Canvas({}, {"901": (["4101"], "composition.py")}, {group: ["4101", "4102"]})
    canvas.import_grades(made["canvas_upload.csv"])
    canvas.import_feedback(made["canvas_feedback.zip"])
    assert {user: mark for (user, _), mark in canvas.grades.items()} == {
        "4101": "9", "4102": "7", "4104": "2"
    }  # fmt: skip
    shared = [("composition.py", b"# Report of team Team_1.\n")]
    assert canvas.feedback == {"4101": shared, "4102": shared}
    assert "Team_1 and Team_2" in warnings and "Individually" in warnings


def test_a_group_whose_members_are_not_given_is_pointed_out_and_gets_nothing_personal(read):
    taken = read(BY_TEAMS, roster=EXPORT)
    assert taken.files == {"4101": CODE, "4102": None, "4103": None, "4104": SHORT}
    made, warnings = taken.back({"4101": 9})
    assert "--groups" in warnings
    assert b"4101" not in b"".join(unzipped(made["canvas_feedback.zip"]).values())


def test_a_group_that_is_graded_one_by_one_gets_one_report(read):
    files = {f"{name}_901_composition.py": RIGHT for name in ("exampleann_4101", "samplebo_4102")}
    taken = read(files, roster=EXPORT, groups=GROUP_SET)
    assert taken.teams["4101"] == taken.teams["4102"] == "Team_1"
    made, _ = taken.back({"4101": 9, "4102": 8})
    assert list(unzipped(made["canvas_feedback.zip"]).values()) == [b"# Report of team Team_1.\n"]


def test_a_report_is_what_its_name_says():
    report = (
        "<head><style>p {}</style></head><h1>Set &amp; 1</h1><table><tr><td>fit</td><td>2</td>"
        "</tr></table><p>Try\n  <code>x</code> again.</p><pre>a\n  b\rimport os</pre>"
    )
    text = under_name("a.txt", report).decode()
    assert text == "Set & 1\nfit  2\nTry x again.\na\n  b\rimport os\n"
    assert ast.parse(under_name("a.py", report)).body == []
    assert json.loads(under_name("a.ipynb", report))["cells"][0]["source"] == text
    with tarfile.open(fileobj=io.BytesIO(under_name("a.TAR.GZ", report)), mode="r:gz") as archive:
        assert archive.extractfile("report.html").read() == report.encode()


def test_each_file_says_whom_it_holds(read):
    files = {"exampleann_4101_901_a.py": RIGHT, "samplebo_4102_902_a.pdf": b"%PDF"}
    returned = read(files, roster=EXPORT).returned({"4101": 9, "4102": 1}, excused=["4104"])
    grades, reports = returned.uploads
    assert (grades.students, reports.students) == (["4101", "4102", "4104"], ["4101"])
    assert not (grades.cautions or returned.warnings) and "Sample, Bo" in reports.cautions[0]
