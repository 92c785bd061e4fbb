"""A class graded for real: what is in the files that go back, and when."""

from autograder.classroom.run import Options, run_class
from tests.classroom.support import PARTLY, gradebook, work, zipped
from tests.lms.importers import Canvas, Moodle
from tests.lms.support import unzipped
from tests.lms.test_canvas import EXPORT
from tests.lms.test_moodle import PEOPLE, worksheet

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
