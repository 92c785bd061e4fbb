"""What staff decided lasts through changes to the uploads, the course, the folder and the disk."""

import errno
import shutil
from pathlib import Path

import pytest

from autograder.classroom.marking.adjustments import Staff
from autograder.classroom.outputs import write_outputs
from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.course.templates import rubric_page
from autograder.errors import Refused
from tests.classroom.support import (
    columns,
    enter_marks,
    full_marks,
    grade_once,
    marks_of,
    own_work,
    reword,
    save_rows,
    work,
    write_course,
)

FILES = own_work("ann", "bo")
OVERRIDE = 'override = [{ student = "ann", points = %d, reason = "Agreed" }]'


@pytest.fixture(scope="module")
def first_run(gc, tmp_path_factory):
    return grade_once(gc, FILES, tmp_path_factory.mktemp("first"))


@pytest.fixture(autouse=True)
def graded(first_run, out):
    """Each test starts from a folder in which FILES have been graded."""
    shutil.copytree(first_run, out)


@pytest.fixture
def course(tmp_path):
    """A course of this test's own, to change."""
    return write_course(tmp_path / "course")


def test_a_new_document_is_a_new_answer(run, out):
    files = FILES | {"ann/answers.pdf": b"%PDF first", "bo/run.log": b"first"}
    run(files)
    enter_marks(out, full_marks("ann", "bo"))
    run(files | {"ann/answers.pdf": b"%PDF second", "bo/run.log": b"second"})
    assert columns(out, "total") == {"ann": ("",), "bo": ("10",)}
    run(files)
    assert columns(out, "total") == {"ann": ("10",), "bo": ("10",)}


@pytest.mark.parametrize("name", ["marks.csv", "mine.csv"])
@pytest.mark.parametrize("is_read_before", [True, False])
def test_a_sheet_without_codes_does_not_mark_a_changed_answer(run, out, name, is_read_before):
    run(FILES)
    save_rows(out / name, [{"student": s, "question": "1b", "mark": 3} for s in ("ann", "bo")])
    if is_read_before:
        run(FILES)
    for _ in range(2):
        cohort = run(FILES | own_work("ann", version="!"))
        assert (marks_of(cohort), cohort.errors) == ({("bo", "Q1b"): (3, "")}, [])


def test_marks_follow_a_renamed_folder_without_the_cache(run, out):
    cohort = run(FILES | own_work("cy"))
    Staff(cohort, "Ann").bonus(["ann"], 1, "A fine plot")
    enter_marks(out, full_marks("ann", "bo", "cy"))
    cohort.close()
    (out / ".state.sqlite").unlink()
    renamed = {name.replace("ann/", "1042/").replace("bo/", "1057/"): FILES[name] for name in FILES}
    renamed["1057/README.problem1.txt"] += b"More."
    renamed |= own_work("cy")
    assert "ann is now 1042" in run(renamed).notices[0]
    assert columns(out, "total") == {"1042": ("11",), "1057": ("",), "bo": ("10",), "cy": ("10",)}
    (out / "policy.toml").write_text('[[renamed]]\nstudent = "1057"\nwas = "bo"')
    for _ in range(2):
        run(renamed)
        assert columns(out, "Q1b") == {"1042": ("3",), "1057": ("3",), "cy": ("3",)}
    Staff(run(renamed), "Ann").mark(["1042"], "Q1b", points=2)
    assert run(FILES | own_work("cy")).standing("ann").total == 10  # the later mark, and the bonus


def test_a_latecomer_who_has_copied_is_not_taken_for_the_author(run, out):
    cohort = run({name.replace("ann/", "zed/"): FILES[name] for name in own_work("ann")})
    assert list(cohort.students) == ["ann", "bo", "zed"] and "[[renamed]]" in cohort.notices[0]


def test_marks_wait_when_a_questions_points_change(run, out, course):
    cohort = run(FILES, course=course)
    Staff(cohort, "Ann").mark(["bo"], "Q1b", [cohort.criteria("Q1b")[0].id], adjustment=-1.5)
    enter_marks(out, {("ann", "Q1b"): 3})
    reword(course / "solutions/gc/assignment.toml", "points = 10", "points = 11")
    reword(course / "solutions/gc/assignment.toml", "points = 3", "points = 4")
    with pytest.raises(Refused, match="add up to 3, but the question is worth 4"):
        run(FILES, course=course)
    reword(course / "solutions/gc/rubric.toml", "points = 3", "points = 4")
    cohort = run(FILES, course=course)
    assert not marks_of(cohort) and "marked out of 3" in (out / "index.html").read_text()
    scaling = Staff(cohort, "Ann").carry_over("Q1b", scale=True)
    assert marks_of(cohort) == {("ann", "Q1b"): (4, ""), ("bo", "Q1b"): (2, "")}
    cohort.log.undo(scaling.id, "Ann")
    enter_marks(out, {("ann", "Q1b"): 3})
    assert marks_of(run(FILES, course=course)) == {("ann", "Q1b"): (3, "")}


def test_ticks_follow_their_criteria_through_a_new_rubric_file(run, course):
    rubric = course / "solutions/gc/rubric.toml"
    why, case = '{ points = 2, text = "Why." }', '{ points = 1, text = "A case." }'
    reword(rubric, '{ points = 3, text = "Names a mechanism." }', f"{why}, {case}")
    cohort = run(FILES, course=course)
    Staff(cohort, "Ann").mark(["ann"], "Q1b", [cohort.criteria("Q1b")[0].id])
    reword(rubric, f"{why}, {case}", f"{case}, {why.replace('Why', 'How')}")
    assert marks_of(run(FILES, course=course)) == {("ann", "Q1b"): (2, "")}
    reword(rubric, '2, text = "How." }', '1, text = "One." }, { points = 1, text = "Two." }')
    assert "no longer has" in run(FILES, course=course).marked("ann", "Q1b").waits_for


def test_criteria_that_keep_their_places_and_points_keep_their_ticks(run, course):
    rubric = course / "solutions/gc/rubric.toml"
    why, case = '{ points = 2, text = "Why." }', '{ points = 1, text = "A case." }'
    reword(rubric, '{ points = 3, text = "Names a mechanism." }', f"{why}, {case}")
    cohort = run(FILES, course=course)
    Staff(cohort, "Ann").mark(["ann"], "Q1b", [cohort.criteria("Q1b")[0].id])
    reword(rubric, '"Why."', '"Says why.", note = "Any cause will do."')
    reword(rubric, '"A case."', '"Gives a case."')
    marked = run(FILES, course=course).marked("ann", "Q1b")
    assert (marked.points, [each.text for each in marked.ticked]) == (2, ["Says why."])
    reword(rubric, '2, text = "Says why."', '1, text = "Why."')
    reword(rubric, '1, text = "Gives a case."', '2, text = "A case."')
    assert run(FILES, course=course).marked("ann", "Q1b").points is None


def test_a_note_is_shown_to_staff_and_to_no_student(run, out, course):
    note = "Accept <any> cause"
    reword(course / "solutions/gc/rubric.toml", 'mechanism."', f'mechanism.", note = "{note}"')
    cohort = run(FILES, course=course, published=True)
    Staff(cohort, "Ann").mark(cohort.authors, "Q1b", full=True)
    write_outputs(cohort)
    pages = {path: path.read_text() for path in out.rglob("*.html")}
    assert "Names a mechanism." in pages[out / "reports/ann.html"]
    [(path, page)] = [(path, page) for path, page in pages.items() if "Accept" in page]
    assert path.parent == out / "written" and "Accept &lt;any&gt; cause" in page
    assignment = Assignment(Course.find(course), "gc")
    assert note in rubric_page(assignment.manifest, assignment.solution.rubric)


def test_marks_outlast_a_line_that_is_added_to_a_prompt(run, course):
    files = work("ann/", write_up=b"## 1b (3 points)\n> Why does GC content vary?\n")
    Staff(run(files, course=course), "Ann").mark(["ann"], "Q1b")
    reword(course / "solutions/gc/assignment.toml", "vary?", r"vary?\nExplain.")
    assert marks_of(run(files, course=course)) == {("ann", "Q1b"): (0, "")}


def test_dropping_a_question_keeps_the_other_marks(run, out, course):
    files = FILES | work("bo/", write_up=b"b) Under my own headings.\nc) Streptomyces.")
    run(files, course=course)
    enter_marks(out, full_marks("ann", "bo"))
    run(files, course=course)
    manifest = course / "solutions/gc/assignment.toml"
    reword(manifest, "points = 10", "points = 9")
    reword(manifest, '{ id = "1c"', '# { id = "1c"')
    assert run(files, course=course).errors == []
    assert columns(out, "total") == {"ann": ("9",), "bo": ("9",)}


def test_options_outlast_the_cache_and_move_with_the_folder(run, out, course, tmp_path):
    (out / "rules.toml").write_text(OVERRIDE % 1)
    (data := tmp_path / "data").mkdir()
    reword(course / "solutions/gc/assignment.toml", "GC content", "Our own")
    run(FILES, course=course, data=data, policy=out / "rules.toml", published=True)
    copy = shutil.copytree(out, tmp_path / "copy", ignore=shutil.ignore_patterns(".state*"))
    (copy / "rules.toml").write_text(OVERRIDE % 2)
    cohort = run(FILES, course=None, out=copy)
    assert (cohort.paper.manifest.title, cohort.published, cohort.standing("ann").total) == (
        "Our own",
        True,
        2,
    )
    data.rmdir()
    with pytest.raises(Refused, match="used for --data"):
        run(FILES, course=None)
    cohort = run(FILES, course=None, data=Path("none"), policy=Path("none"), published=False)
    assert (cohort.published, cohort.standing("ann").total) == (False, None)


def test_a_policy_in_the_folder_is_never_ignored_in_silence(run, out, tmp_path):
    (out / "policy.toml.txt").write_text(OVERRIDE % 1)
    with pytest.raises(Refused, match=r"Call it policy\.toml"):
        run(FILES)
    (out / "policy.toml.txt").rename(out / "policy.toml")
    (tmp_path / "other.toml").write_text(OVERRIDE % 2)
    run(FILES, policy=tmp_path / "other.toml")
    assert run(FILES).notices[0].startswith("policy.toml was not used")
    (tmp_path / "other.toml").unlink()
    cohort = run(FILES)
    assert cohort.standing("ann").total == 2 and "as the last run read it" in cohort.notices[1]
    run(FILES, policy=Path("none"))
    cohort = run(FILES)
    assert cohort.standing("ann").total is None and "was not used" in cohort.notices[0]


def test_a_sheet_that_stops_the_run_says_how_to_go_on(run, out):
    run(FILES)
    (out / "marks.csv").write_bytes(b"")
    with pytest.raises(Refused, match=r"no header row.*move the sheet out of the folder"):
        run(FILES)


@pytest.mark.parametrize("cause", [errno.ENOSPC, errno.EROFS])
def test_a_disk_that_fails_is_named_and_loses_nothing(run, out, monkeypatch, cause):
    run(FILES)
    enter_marks(out, full_marks("ann"))
    write_bytes = Path.write_bytes

    def fail(path, content):
        if "gradebook" in path.name:
            raise OSError(cause, "No room")
        write_bytes(path, content)

    with monkeypatch.context() as patch, pytest.raises(Refused, match="Is the disk full"):
        patch.setattr(Path, "write_bytes", fail)
        run(FILES)
    cohort = run(FILES)
    assert (columns(out, "total"), cohort.errors) == ({"ann": ("10",), "bo": ("",)}, [])


def test_marks_follow_a_folder_that_turns_out_to_be_a_groups(run, out):
    enter_marks(out, full_marks("ann"))
    (out / "roster.csv").write_text("id,group\ncy,ann\ndi,ann\nbo,\n")
    run(FILES)
    assert columns(out, "total") == {"cy": ("10",), "di": ("10",), "bo": ("",)}
