"""A download of one student, after one of the class: everyone keeps their ID and their way back."""

import pytest

from autograder.errors import Refused
from autograder.files import write_tree
from tests.classroom.support import PARTLY, RIGHT, work, zipped
from tests.lms.importers import Canvas, Moodle, Sakai
from tests.lms.support import CODE, page, take_in, tarred
from tests.lms.test_canvas import EXPORT
from tests.lms.test_moodle import ONE_BY_ONE, PEOPLE, worksheet
from tests.lms.test_sakai import SHEET

ROSTER = "id,name,email\n1,Ann Example,ann@example.org\n2,Bo Sample,bo@example.org\n"
SUBMISSIONS = "Submission attachment(s)"


def one(files, folder, assignment, **options):
    """The download is the first part of the files' path."""
    write_tree(folder, files)
    return take_in(folder / next(iter(files)).split("/")[0], assignment, **options)


@pytest.mark.parametrize(
    "files",
    [
        {"2/composition.py": RIGHT},
        {"2/hw/composition.py": RIGHT, "2/figures/.keep": b""},
        {"2.zip": zipped(CODE)},
        {"bo_sample.tar.gz": tarred(CODE)},
        {"late/2/composition.py": RIGHT},
        {"late/bo@example.org.zip": zipped(CODE)},
        {"late.zip": zipped({"late/2/composition.py": RIGHT})},
        {"samplebo_LATE_2_902_composition.py": RIGHT},
        {"samplebo_LATE_2_902_gc-submission.zip": zipped(CODE)},
        {"Bo Sample_77_assignsubmission_file/gc-submission.zip": zipped(CODE)},
        {f"Sample, Bo(2)/{SUBMISSIONS}/composition.py": RIGHT},
    ],
    ids=lambda files: next(iter(files)),
)
def test_one_file_folder_or_zip(read, gc, tmp_path, files):
    first = read(work("ann@example.org/"), roster=ROSTER)
    taken = one(files, tmp_path / "new", gc, roster=ROSTER, after=first)
    assert taken.files.keys() == first.files.keys() == {"ann@example.org", "2"}
    assert taken.files["ann@example.org"] is None and list(taken.files["2"].values()) == [RIGHT]
    assert not taken.intake.notices and not taken.held


@pytest.mark.parametrize("name", ["2", "Sample, Bo", "bo_sample"])
def test_with_no_roster_a_student_of_an_earlier_download_is_known(read, gc, tmp_path, name):
    first = read(ONE_BY_ONE)
    assert one({f"{name}.zip": zipped(CODE)}, tmp_path, gc, after=first).files == {"2": CODE}


@pytest.mark.parametrize("files", [{"gc-submission.zip": zipped(CODE)}, {"composition.py": RIGHT}])
def test_work_that_does_not_say_whose_it_is_is_refused(gc, tmp_path, files):
    with pytest.raises(Refused, match="its name is nobody's"):
        one(files, tmp_path, gc, roster=ROSTER)


@pytest.mark.parametrize("name", ["2", "set_1_2027_all"])
def test_a_class_is_not_one_student_for_the_name_of_its_zip(gc, tmp_path, name):
    download = {f"{name}.zip": zipped({"1/composition.py": RIGHT})}
    assert one(download, tmp_path, gc, roster=ROSTER).files == {"1": CODE, "2": None}


@pytest.mark.parametrize("second", [EXPORT, None], ids=["export", "none"])
def test_canvas(read, second):
    files = {"exampleann_4101_901_composition.py": RIGHT, "samplebo_4102_902_a.py": PARTLY}
    late = {"samplebo_LATE_4102_903_a.py": RIGHT, "madeupcy_4103_904_a.pdf": b"%PDF"}
    taken = read(late, roster=second, after=read(files, roster=EXPORT))
    made, warnings = taken.back({"4101": 9, "4102": 8, "4104": 0}, excused=["4104"])
    canvas = Canvas({}, {"901": (["4101"], "old"), "903": (["4102"], "new")})
    canvas.import_grades(made["canvas_upload.csv"])
    canvas.import_feedback(made["canvas_feedback.zip"])
    assert canvas.grades == {("4101", "9"): "9", ("4102", "9"): "8", ("4104", "9"): "EX"}
    assert {id: each[0][0] for id, each in canvas.feedback.items()} == {
        "4101": "old",
        "4102": "new",
    }
    assert not warnings and taken.intake.route.excused == ["4103"]


def test_moodle(read):
    roster, late = worksheet(groups=False), work("Di Invented_4_assignsubmission_file/")
    taken = read(late, roster=roster, after=read(ONE_BY_ONE, roster=roster))
    made, warnings = taken.back({"1": 9, "2": 3, "4": 8}, excused=["2"])
    moodle = Moodle(dict.fromkeys(PEOPLE, ""))
    moodle.import_grades(made["moodle_upload.csv"])
    moodle.import_feedback(made["moodle_feedback.zip"])
    assert moodle.grades == {"1": "9", "2": "", "3": "", "4": "8"}
    assert moodle.feedback == {id: {"report.html": page(id).encode()} for id in "14"}
    assert "Bo Sample (2). Exclude the assignment" in warnings


@pytest.mark.parametrize("sheet", [{"GC/grades.csv": SHEET.encode()}, {}], ids=["sheet", "none"])
def test_sakai(read, sheet):
    files = {
        f"GC/Example, Ann(ae1)/{SUBMISSIONS}/composition.py": RIGHT,
        "GC/Example, Ann(ae1)/comments.txt": b"See me.",
        "GC/grades.csv": SHEET.encode(),
    }
    late = {f"GC/Sample, Bo(bs2)/{SUBMISSIONS}/composition.py": RIGHT}
    taken = read(late | sheet, after=read(files))
    sakai = Sakai({"ae1": "", "bs2": ""})
    sakai.upload_all(taken.back({"ae1": 9, "bs2": 8})[0]["sakai_upload.zip"])
    assert sakai.grades == {"ae1": "9", "bs2": "8"} and sakai.feedback.keys() == {"ae1", "bs2"}
    assert sakai.comments["ae1"].startswith("See me.")


def test_a_plain_folder_leaves_the_way_back_to_the_lms(read):
    taken = read(work("4102/"), after=read({"exampleann_4101_901_composition.py": RIGHT}))
    assert b"4101" in taken.back({"4101": 9})[0]["canvas_upload.csv"]
