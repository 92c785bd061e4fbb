"""Rubric criteria that a right final answer ticks."""

import shutil

import pytest

from autograder.classroom.marking import publishing
from autograder.classroom.marking.adjustments import Staff
from autograder.classroom.model.decisions import RubricItem
from autograder.classroom.outputs import write_outputs
from autograder.classroom.site.live.queues import Queue
from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.verification.consistency import unsound_ties
from tests.classroom import support
from tests.classroom.support import (
    RIGHT,
    add_final_answers,
    enter_marks,
    gradebook,
    read,
    reword,
    rows_of,
    uploads_with_final_answers,
    work,
    write_course,
)


@pytest.fixture(scope="module")
def tied(tmp_path_factory):
    return Assignment(
        Course.find(add_final_answers(write_course(tmp_path_factory.mktemp("c")))), "gc"
    )


@pytest.fixture(scope="module")
def graded_folder(tied, tmp_path_factory):
    return support.grade_once(tied, uploads_with_final_answers(), tmp_path_factory.mktemp("tied"))


def points(cohort, question):
    return {student: cohort.standing(student).points[question] for student in cohort.students}


def report(cohort, student):
    write_outputs(cohort)
    return (cohort.folder / "reports" / f"{cohort.students[student].stem}.html").read_text()


def test_only_a_question_whose_criteria_are_all_ticked_needs_no_marker(cohort):
    nobody = dict.fromkeys(cohort.students)
    assert points(cohort, "Q1c") == nobody | {"right": 1, "terse": 1}
    assert points(cohort, "Q1b") == nobody
    assert [student for student in cohort.students if cohort.ticks(student, "Q1b")] == [
        "right",
        "terse",
    ]
    assert {cohort.standing(student).score for student in cohort.students} == {6}


def test_an_answer_with_only_a_formula_is_not_blank_and_other_formulas_are_not_alike(cohort):
    queue = Queue(cohort, "Q1b")
    assert queue.unmarked_blanks == ["silent"]
    assert queue.alike("right") == ["right"]


def test_a_persons_mark_wins_until_it_is_undone(cohort):
    action = Staff(cohort, "Ann").mark(["right"], "Q1c")
    Staff(cohort, "Ann").mark(["wrong"], "Q1c", full=True)
    Staff(cohort, "Ann").withdraw(["terse"], "Q1c")
    assert [points(cohort, "Q1c")[each] for each in ("right", "wrong", "terse")] == [0, 1, None]
    cohort.log.undo(action.id, "Ann")
    assert points(cohort, "Q1c")["right"] == 1


def test_a_criterion_that_staff_reword_is_theirs_to_tick(cohort):
    [old] = cohort.criteria("Q1c")
    Staff(cohort, "Ann").set_rubric("Q1c", [RubricItem(id=old.id, text="Explains it.", points=1)])
    assert points(cohort, "Q1c")["right"] is None


def test_the_sheet_shows_ticks_and_is_not_taken_for_a_persons_marks(cohort, out):
    rows = {(row["student"], row["question"]): row for row in rows_of(out / "marks.csv")}
    cells = [(rows["right", q]["mark"], rows["right", q]["ticked"]) for q in ("Q1b", "Q1c")]
    assert cells == [("", "1"), ("1", "1")]
    before = len(cohort.log.actions)
    assert read(cohort)[1] == [] and len(cohort.log.actions) == before


@pytest.mark.parametrize(
    ("typed", "mark"), [(("1", "Neat."), 1), (("0.5", ""), 0.5), (("pending", ""), None)]
)
def test_what_a_person_types_beside_an_automatic_mark_counts(cohort, out, typed, mark):
    enter_marks(out, {("right", "Q1c"): typed}, replace=True)
    for _ in range(2):
        assert read(cohort)[1] == []
        marked = cohort.marked("right", "Q1c")
        assert (marked.points, marked.comment) == (mark, typed[1])


def test_a_report_gives_nothing_away_before_publication(cohort, out):
    Staff(cohort, "Ann").mark(["right", "wrong"], "Q1b", full=True)
    for student in ("right", "wrong"):
        page = report(cohort, student)
        assert "Pending: 1 written mark. So far: 9 of 10" in page and "✓ +" not in page
    assert gradebook(out)["right"]["total"] == "10"
    publishing.publish(cohort, "Ann", True)
    assert "Total: 10 of 10" in report(cohort, "right")


def test_earlier_work_and_marks_are_kept_when_final_answers_are_added(run, tmp_path):
    course = write_course(tmp_path / "course")
    files = work("plain/") | work("zipped/") | {"zipped/old.zip": support.zipped({"a.txt": b"a"})}
    files |= {"loose/composition.py": RIGHT, "loose/answers.txt": support.WRITE_UP}
    files |= {"paper/composition.py": RIGHT, "paper/answers.pdf": b"%PDF-1.4"}
    cohort = run(files, course=course)
    for question in cohort.paper.written:
        Staff(cohort, "Ann").mark(list(cohort.students), question, points=0.5)
    write_outputs(cohort)
    before = gradebook(cohort.folder)
    assert {row["total"] for row in before.values()} == {"7"}
    cohort = run(files, course=add_final_answers(course))
    assert gradebook(cohort.folder) == before

    cohort = run(files | {"plain/answers.toml": b'p1c_share = "2g"'}, course=course)
    marked = cohort.marked("plain", "Q1c")
    assert (marked.points, marked.earlier.points) == (None, 0.5)  # it waits for a person
    assert cohort.marked("plain", "Q1b").points == 0.5


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("rubric.toml", "p1c_share", "p1c_gone", "tied to p1c_gone"),
        ("rubric.toml", ', answers = ["p1c_share"]', "", "would earn nothing"),
        ("answers.toml", "p1c_share", "other", "no answer for p1c_share"),
        ("answers.toml", '"2*g"', '"2*h"', '"h" is not known'),
        ("answers.toml", '"2*g"', '"ln(g - 0.2)"', "has no value"),
    ],
)
def test_verify_names_an_unsound_tie(tied, tmp_path, file, old, new, cause):
    assert not list(unsound_ties(tied))
    course = shutil.copytree(tied.course.root, tmp_path / "course")
    reword(course / "solutions" / "gc" / file, old, new)
    assert cause in " ".join(unsound_ties(Assignment(Course.find(course), "gc")))
