"""What staff decide, and the totals and files that follow."""

import pytest

from autograder.classroom import outputs
from autograder.classroom.marking.adjustments import Staff
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import Override, RubricItem
from autograder.classroom.outputs import write_outputs
from autograder.errors import Refused
from tests.classroom.support import (
    IDS,
    PARTLY,
    RIGHT,
    enter_marks,
    gradebook,
    marks_of,
    own_work,
    rows_of,
    work,
)

HIDDEN = "Measures either case"


def mark_in_full(cohort):
    for question in cohort.paper.written:
        Staff(cohort, "Ann").mark(cohort.authors, question, full=True)


def totals(cohort, *students):
    return [cohort.standing(student).total for student in students]


def test_many_answers_are_one_action_and_one_undo(cohort):
    Staff(cohort, "Bo").mark(["7"], "Q1b", points=1)
    action = Staff(cohort, "Ann").mark(IDS, "Q1b", full=True)
    assert len(marks_of(cohort)) == 6
    cohort.log.undo(action.id, "Ann")
    assert marks_of(cohort) == {("7", "Q1b"): (1, "")} and cohort.marked("7", "Q1b").who == "Bo"


def test_a_changed_rubric_or_comment_changes_every_mark_that_used_it(cohort):
    (old,) = cohort.criteria("Q1b")
    Staff(cohort, "Ann").save_comment("Q1b", "Say why.")
    (saved,) = cohort.comments("Q1b")
    Staff(cohort, "Ann").mark(["7"], "Q1b", [old.id], -0.5, "Close.", [saved.id])
    Staff(cohort, "Ann").mark(["007"], "Q1b", full=True)
    added = RubricItem(text="Gives a case.", points=1)
    Staff(cohort, "Ann").set_rubric("Q1b", [RubricItem(id=old.id, text="Why.", points=2), added])
    Staff(cohort, "Ann").save_comment("Q1b", "Say how.", saved.id)
    assert marks_of(cohort) == {("7", "Q1b"): (1.5, "Say how.\nClose."), ("007", "Q1b"): (3, "")}
    assert [each.text for each in cohort.marked("7", "Q1b").ticked] == ["Why."]
    removal = Staff(cohort, "Ann").set_rubric("Q1b", [RubricItem(text="All.", points=3)])
    assert cohort.standing("7").points["Q1b"] == 0
    cohort.log.undo(removal.id, "Ann")
    assert cohort.standing("7").points["Q1b"] == 1.5


def test_overrides_and_bonuses(cohort):
    mark_in_full(cohort)
    assert totals(cohort, "007", "7") == [5, 10]
    Staff(cohort, "Ann").override(None, "gc_content", 4, "Unclear", check=HIDDEN)
    assert totals(cohort, "007", "7") == [9, 9]
    Staff(cohort, "Ann").override(["7"], "gc_content", 6, "Appeal")
    Staff(cohort, "Ann").override(["007"], "Q1b", 1, "Copied")
    Staff(cohort, "Ann").bonus(None, 0.5, "A typo in the handout")
    assert totals(cohort, "007", "7") == [7.5, 10.5]
    Staff(cohort, "Ann").override(["007"], "", 2, "Agreed")
    (appeal,) = cohort.log.in_force(Override, "7")
    Staff(cohort, "Ann").lift(appeal.order)
    write_outputs(cohort)
    rows = gradebook(cohort.folder)
    assert [(rows[s]["total"], rows[s]["bonus"]) for s in ("007", "7")] == [
        ("2", ""),
        ("9.5", "0.5"),
    ]
    assert "Unclear" in (cohort.folder / "reports/7.html").read_text()


@pytest.mark.parametrize(
    ("action", "arguments", "cause"),
    [
        (Staff.mark, (["nobody"], "Q1b"), "no student"),
        (Staff.mark, (["7"], "Q9"), "no written question"),
        (Staff.mark, (["7"], "Q1b", ["gone"]), "rubric has just changed"),
        (Staff.mark, (["7"], "Q1b", [], float("nan")), "between -3 and 3"),
        (Staff.set_rubric, ("Q1b", [RubricItem(text="Half", points=1.5)]), "add up to 1.5"),
        (Staff.override, (["7"], "gc_content", 7, "Why"), "between 0 and 6"),
        (Staff.override, (["7"], "gc_content", 1, " "), "a reason"),
        (Staff.override, (["7"], "gc_content", 1, "Why", "Other"), "no check"),
        (Staff.override, (None, "", 1, "Why"), "everyone"),
    ],
)
def test_a_slip_is_refused_and_not_recorded(cohort, action, arguments, cause):
    before = len(cohort.log.actions)
    with pytest.raises(Refused, match=cause):
        action(Staff(cohort, "Ann"), *arguments)
    assert len(cohort.log.actions) == before


def test_credit_is_for_the_code_that_was_read(run):
    cohort = run(work("ann/", PARTLY) | work("bo/", PARTLY) | work("cy/", PARTLY))
    mark_in_full(cohort)
    Staff(cohort, "Ann").credit(["ann", "bo", "cy"], "gc_content", 3, "Only the case")
    run(work("ann/", PARTLY) | work("bo/", RIGHT) | work("cy/", b"def gc_content(s): return 2"))
    assert cohort.refresh() and totals(cohort, "ann", "bo", "cy") == [7, 10, None]
    (lapse,) = cohort.standing("cy").lapses
    Staff(cohort, "Ann").settle_lapse("cy", lapse.entry.order, keep=False)
    assert totals(cohort, "cy") == [4]


def test_credit_leaves_a_students_own_override_alone(run, tmp_path):
    policy = tmp_path / "policy.toml"
    policy.write_text(
        '[[override]]\nstudent="cy"\nquestion="gc_content"\npoints=0\nreason="Copied"'
    )
    students = ["ann", "bo", "cy", "di"]
    cohort = run({n: c for s in students for n, c in work(f"{s}/", PARTLY).items()}, policy=policy)
    Staff(cohort, "Ann").override(["ann"], "gc_content", 6, "Appeal upheld")
    Staff(cohort, "Ann").override(["bo"], "gc_content", 0, "Copied")
    Staff(cohort, "Bo").credit(students, "gc_content", 3, "Only the case")
    assert [cohort.standing(each).score for each in students] == [6, 0, 0, 3]
    with pytest.raises(Refused, match=r"would change nothing.*Appeal upheld"):
        Staff(cohort, "Bo").credit(["ann"], "gc_content", 3, "Only the case")


def test_a_comment_alone_keeps_the_credit_that_was_given(run):
    cohort = run(work("ann/", PARTLY) | work("bo/", PARTLY))
    Staff(cohort, "Ann").credit(["ann"], "gc_content", 3, "Only the csae")
    Staff(cohort, "Ann").credit(["ann", "bo"], "gc_content", None, "Only the case")
    standings = map(cohort.standing, ("ann", "bo"))
    assert [(each.score, each.remarks[0].text) for each in standings] == [
        (3, "Only the case"),
        (1, "Only the case"),
    ]


def test_a_refused_mark_is_listed_once_with_its_student(run, out):
    run(own_work("ann"))
    enter_marks(out, {("ann", "Q1b"): "lots"})
    (item,) = write_outputs(run(own_work("ann"))).attention()
    assert "not a number" in item.text and [each.id for each in item.students] == ["ann"]


def test_a_group_is_marked_once_and_a_member_may_differ(run, out):
    out.mkdir()
    (out / "roster.csv").write_text("id,group\nann,red\nbo,red\ncy,\n")
    (out / "policy.toml").write_text(
        'override = [{ student = "red", question = "gc_content", points = 5, reason = "Late" }]'
    )
    cohort = run(own_work("red", "cy"))
    assert len(rows_of(out / "marks.csv")) == 4 and cohort.authors == ["ann", "cy"]
    mark_in_full(cohort)
    Staff(cohort, "Ann").override(["bo"], "Q1c", 0, "Did not take part")
    assert totals(cohort, "ann", "bo", "cy") == [9, 8, 10]


def test_one_mark_rewrites_one_report_from_the_folder_alone(cohort, monkeypatch):
    made = []
    monkeypatch.setattr(outputs, "report_page", lambda _, each: made.append(each.student.id) or "")
    Staff(cohort, "Ann").mark(["7"], "Q1b", full=True)
    with Cohort(cohort.folder) as other:
        write_outputs(other)
        write_outputs(other)
    assert made == ["7"] and gradebook(cohort.folder)["7"]["Q1b"] == "3"


def test_a_folder_that_holds_no_class_is_refused_untouched(tmp_path):
    with pytest.raises(Refused, match="autograder class"):
        Cohort(tmp_path)
    assert not list(tmp_path.iterdir())
