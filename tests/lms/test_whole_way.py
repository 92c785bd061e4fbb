"""A class graded for real: what is in the files that go back, and when."""

import pytest

from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import Withdrawal
from autograder.classroom.run import Options, run_class
from autograder.errors import Refused
from tests.classroom.support import PARTLY, RIGHT, gradebook, work, zipped
from tests.lms.importers import Canvas, Moodle
from tests.lms.support import unzipped
from tests.lms.test_canvas import EXPORT
from tests.lms.test_moodle import PEOPLE, worksheet
from tests.site.support import Server, send

HIDDEN_INPUT = "gattacagcg"


def overrides(*entries):
    text = '[[override]]\nstudent = "{}"\nquestion = "{}"\npoints = {}\nreason = "{}"\n'
    return "".join(text.format(*entry) for entry in entries)


def marked(*students):
    return overrides(*((each, q, 1, "Marked") for each in students for q in ("Q1b", "Q1c")))


def grade(gc, folder, files, roster, policy, **options):
    out = folder / "out"
    out.mkdir(exist_ok=True)
    (folder / "download.zip").write_bytes(zipped(files))
    (out / "roster.csv").write_text(roster)
    (out / "policy.toml").write_text(policy)
    with run_class(
        Options("gc", folder / "download.zip", out, course=gc.course.root, **options)
    ).cohort:
        return out


def test_only_published_final_reports_go_back_and_each_to_its_own_student(gc, tmp_path):
    folders = {id: f"{name}_{id}_assignsubmission_file/" for id, name in PEOPLE.items()}
    files = work(folders["1"], PARTLY) | work(folders["2"]) | work(folders["3"])
    files |= work(folders["4"], b"") | {f"{folders['4']}rest.ipynb": b"{"}  # this one is held
    given = (files, worksheet(groups=False), marked("1", "2", "4"))
    out = grade(gc, tmp_path, *given)
    assert not (out / "moodle_feedback.zip").exists()
    grade(gc, tmp_path, *given, published=True)
    moodle = Moodle(dict.fromkeys(PEOPLE, "5"))
    moodle.import_grades((out / "moodle_upload.csv").read_bytes())
    moodle.import_feedback((out / "moodle_feedback.zip").read_bytes())
    assert moodle.grades == {"1": "3", "2": "8", "3": "5", "4": "5"}
    reports = {id: each["report.html"].decode() for id, each in moodle.feedback.items()}
    named = {id: [name for name in PEOPLE.values() if name in text] for id, text in reports.items()}
    assert named == {"1": ["Ann Example"], "2": ["Bo Sample"]}
    assert HIDDEN_INPUT in reports["1"]
    assert "rest.ipynb was not read" in gradebook(out)["4"]["notes"]
    assert "rest.ipynb was not read" in (out / "reports/4.html").read_text()


def test_a_members_override_is_in_their_grade_and_not_in_the_groups_report(gc, tmp_path):
    policy = marked("Gull_s") + overrides(("1", "gc_content", 2, "A private matter"))
    files = work("Gull s_3_assignsubmission_file/")
    out = grade(gc, tmp_path, files, worksheet(), policy, published=True)
    moodle = Moodle(dict.fromkeys(PEOPLE, ""))
    moodle.import_grades((out / "moodle_upload.csv").read_bytes())
    assert moodle.grades == {"1": "4", "2": "8", "3": "", "4": ""}
    (report,) = unzipped((out / "moodle_feedback.zip").read_bytes()).values()
    assert b"Gull_s" in report and b"private" not in report and b"Ann" not in report
    assert "A private matter" in (out / "reports/1.html").read_text()


def test_an_absent_member_of_a_tutorial_group_gets_nobodys_work(gc, tmp_path):
    out = grade(
        gc, tmp_path, work("ann/"), "id,group\nann,A\nbo,A\n", marked("ann"), published=True
    )
    assert [row["total"] for row in gradebook(out).values()] == ["8", ""]
    assert "Mutation bias" not in (out / "reports/bo.html").read_text()


def test_an_edition_column_means_nothing_to_an_assignment_that_has_none(gc, tmp_path):
    out = grade(gc, tmp_path, work("ann/"), "id,edition\nann,spring\n", marked("ann"))
    assert gradebook(out)["ann"]["total"] == "8"


def test_moodle_groups_first_without_the_worksheet_and_then_with_it(gc, tmp_path):
    (download := tmp_path / "download.zip").write_bytes(
        zipped(work("Terns_1_assignsubmission_file/"))
    )
    run_class(Options("gc", download, tmp_path / "out", course=gc.course.root)).cohort.close()
    out = grade(
        gc, tmp_path, unzipped(download.read_bytes()), worksheet(), marked("3"), published=True
    )
    moodle = Moodle(dict.fromkeys(PEOPLE, ""))
    moodle.import_grades((out / "moodle_upload.csv").read_bytes())
    assert moodle.grades == {"1": "", "2": "", "3": "8", "4": ""}
    statuses = {row["name"]: row["status"] for row in gradebook(out).values()}
    assert statuses == dict.fromkeys(PEOPLE.values(), "no upload") | {"Cy Madeup": "graded"}


def test_a_latecomer_and_an_excused_student_in_canvas(gc, tmp_path):
    grade(gc, tmp_path, work("exampleann_4101_901_"), EXPORT, marked("4101"))
    (late := tmp_path / "samplebo_LATE_4102_902_gc.zip").write_bytes(zipped(work("", PARTLY)))
    policy = marked("4101", "4102") + '[[excused]]\nstudent = "4104"'
    (out := tmp_path / "out").joinpath("policy.toml").write_text(policy)
    run_class(Options("gc", late, out)).cohort.close()
    canvas = Canvas({})
    canvas.import_grades((out / "canvas_upload.csv").read_bytes())
    assert canvas.grades == {("4101", "9"): "8", ("4102", "9"): "3", ("4104", "9"): "EX"}


def attempts_in(out, student):
    with Cohort(out) as cohort:
        own = cohort.register.live_attempts(student)
        return len(cohort.register.downloads), {f"{a.submitted:%d %H:%M}": a.id for a in own}


STARTS = pytest.mark.parametrize(
    "start",
    ["7-555 - Ann Example - Mar {}, 2027 911 PM/", "GC_7_attempt_2027-03-0{}-21-11-00_"],
    ids=["Brightspace", "Blackboard"],
)
LATE = 'due = "2027-03-04 23:59"\ntime_zone = "UTC"\nlate_percent_per_day = 50\n'


@STARTS
def test_each_submission_is_an_attempt_once(gc, tmp_path, start):
    files = work(start.format(2)) | work(start.format(3), PARTLY) | work(start.format(5))
    given = ("id,name\n7,Ann Example\n", f'{LATE}attempt = "best"\n')
    out = grade(gc, tmp_path, files, *given)
    downloads, first = attempts_in(out, "7")
    assert list(first) == ["02 21:11", "03 21:11", "05 21:11"] and len({*first.values()}) == 3
    assert gradebook(out)["7"]["days_late"] == "0"
    grade(gc, tmp_path, files, *given)
    assert attempts_in(out, "7") == (downloads, first)
    (other := tmp_path / "other.zip").write_bytes(zipped(files | work(start.format(6))))
    run_class(Options("gc", other, out)).cohort.close()
    assert attempts_in(out, "7")[1].items() > first.items() and len(attempts_in(out, "7")[1]) == 4
    for number, left in (("2", first), ("1", {})):
        with Cohort(out) as cohort:
            cohort.log.record("Staff", "Withdrew a download", [Withdrawal(of=number)])
        assert attempts_in(out, "7")[1] == left


@STARTS
def test_a_later_submission_of_only_the_write_up_waits(gc, tmp_path, start):
    files = work(start.format(3)) | {f"{start.format(2)}composition.py": RIGHT}
    del files[f"{start.format(3)}composition.py"]
    row = gradebook(grade(gc, tmp_path, files, "id,name\n7,Ann Example\n", marked("7")))["7"]
    assert row["total"] == "" and "An earlier attempt has composition.py" in row["notes"]


def test_another_classs_download_changes_nothing(gc, tmp_path):
    out = grade(gc, tmp_path, work("exampleann_4101_901_"), EXPORT, marked("4101"))
    before = {path: path.read_bytes() for path in out.rglob("*.*") if path.suffix != ".lock"}
    with pytest.raises(Refused, match="Nobody in the download"):
        grade(gc, tmp_path, work("exampleann_77_901_", PARTLY), EXPORT, marked("4101"))
    assert {path: path.read_bytes() for path in before} == before


def test_canvas_would_take_its_own_penalty_off_those_who_are_named(gc, tmp_path):
    files = work("exampleann_4101_901_") | work("samplebo_LATE_4102_902_")
    out = grade(gc, tmp_path, files, EXPORT, f"{LATE}late_percent_at_most = 50\n")
    (out / "policy.toml").write_text((out / "policy.toml").read_text() + marked("4101", "4102"))
    overview = run_class(Options("gc", None, out))
    overview.cohort.close()
    (upload,), canvas = overview.uploads, Canvas({}, late={"4102": 1})
    canvas.import_grades(upload.content)
    assert (gradebook(out)["4102"]["total"], canvas.grades["4102", "9"]) == ("4", "3")
    (caution,) = upload.cautions
    assert "totals of Sample, Bo (4102)." in caution


def test_a_submission_in_the_hour_that_the_clocks_repeat(gc, tmp_path):
    policy = LATE.replace("UTC", "America/New_York").replace("03-04", "11-06")
    files = work("7-555 - Ann Example - Nov 7, 2027 130 AM/")
    assert (
        gradebook(grade(gc, tmp_path, files, "name\nAnn Example", policy))["7"]["days_late"] == "1"
    )
    with pytest.raises(Refused, match="clocks change"):
        grade(gc, tmp_path, files, "name\nAnn Example", f"{policy}grace_minutes = 120")


def test_blackboards_file_is_not_taken_for_a_sheet_and_an_edit_of_it_is_kept(gc, tmp_path):
    out = grade(gc, tmp_path, work("GC_7_attempt_2027-03-04-21-11-00_"), "id\n7", marked("7"))
    with Server(out) as server:
        assert send(server.link, "blackboard_upload.xls").status == 200
    edited = (path := out / "blackboard_upload.xls").read_text("utf-16").replace("\t8", "\t9")
    path.write_text(edited, "utf-16")
    run_class(Options("gc", None, out)).cohort.close()
    (kept,) = out.glob("edited-*.xls")
    assert kept.read_text("utf-16") == edited
    assert "was not read" not in (out / "index.html").read_text()
