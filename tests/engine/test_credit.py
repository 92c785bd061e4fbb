"""A slip costs what a slip should."""

import pytest

from autograder.course.assignment import Assignment
from autograder.feedback import explaining
from autograder.grading.grader import Grader
from autograder.reports import wording
from autograder.result import Status
from tests.support import lost, said

SLIPS = """
@check("largest", points=4, problem=1)
def test_slips(student):
    "Picks the largest, as an int."
    with student.slip(keeps=0.75):
        assert type(student.call([1, 2])) is int, "that is no int."
    student.expect([1, 3], returns=3)
    student.expect([8, 3], returns=8)
"""


def marks(result, target):
    return [row.score for row in result.rows if row.target == target]


@pytest.fixture
def changed(launcher, toy_copy):
    """A grader of the toy with text added to its files, each after a given line or at the end."""

    def make(file, text, after="", **options):
        path = toy_copy.source("toy") / file
        old = path.read_text()
        path.write_text(old.replace(after, f"{after}\n{text}") if after else old + text)
        return Grader(launcher, Assignment(toy_copy, "toy"), **options)

    return make


def test_a_known_mistake_keeps_its_share_in_hidden_checks_only(changed, hand_in):
    grader = changed("mistakes.toml", "keeps = 0.5", after='name = "first-left-out"')
    result = grader.grade(hand_in({"sums.py": "def total(v): return sum(v) - v[0]"}))
    assert marks(result, "total") == [0, 1.5]
    assert lost(result) == {"total"}
    assert result.rows[2].status is Status.WAITING  # it is a broken part all the same
    almost = "def total(v): return sum(v[1:]) + (len(v) == 20)"
    assert marks(grader.grade(hand_in({"sums.py": almost}, name="other")), "total") == [0, 0]


def test_a_known_wrong_answer_keeps_its_share(changed, hand_in):
    grader = changed("mistakes.toml", "keeps = 0.25", after='name = "a-half"')
    result = grader.grade(hand_in(replace={"answers.toml": b"third = 1/2"}))
    assert marks(result, "answers.toml") == [0.25]


@pytest.mark.parametrize(
    ("value", "score"), [("max(v)", 4), ("float(max(v))", 3), ("float(v[-1])", 0), ("None", 0)]
)
def test_a_slip_in_a_check_keeps_its_share_if_the_rest_passes(changed, hand_in, value, score):
    grader = changed("checks/test_public.py", SLIPS, public=True)
    result = grader.grade(hand_in({"sums.py": f"def largest(v): return {value}"}))
    row = next(row for row in result.rows if row.max_score == 4)
    assert (row.score, row.status is Status.PASSED) == (score, score == 4)
    assert ("no int" in row.message) == (score == 3)


@pytest.mark.parametrize(("answer", "score"), [("0.333", 1), ("0.33", 0.5), ("0.3", 0)])
def test_two_figures_keep_half_with_the_reason(grade, answer, score):
    row = grade(replace={"answers.toml": f"third = {answer}".encode()}).rows[-1]
    assert row.score == score
    assert ("only two significant figures" in row.message) == (score == 0.5)


@pytest.mark.parametrize(
    ("value", "score"),
    [
        ("100 * total(v) / len(v)", 1),
        ("total(v) / len(v) - 1", 1),
        ("-total(v) / len(v) if len(v) < 20 else 0", 0),
        ("-total(v) / len(v) if len(v) < 20 else 1 / 0", 0),
        ("total(v)", 1),
        ("max(v)", 0),
        ("1.5", 0),
    ],
)
def test_a_slip_that_nobody_listed_keeps_half_if_it_is_all_that_is_wrong(grade, value, score):
    assert marks(grade({"sums.py": f"def mean(v): return {value}"}), "mean") == [0, score]


def test_a_known_mistake_may_deny_that_half(changed, hand_in):
    known = '[[mistake]]\nname = "n"\ntarget = "largest"\nhint = "H."\nkeeps = 0\n'
    grader = changed("mistakes.toml", f'{known}edits = [["max", "-max"]]')
    result = grader.grade(hand_in({"sums.py": "def largest(v): return -max(v)"}))
    assert marks(result, "largest") == [0, 0]


def share(result, target):
    rows = [row for row in result.rows if row.target == target]
    return sum(row.score for row in rows) / sum(row.max_score for row in rows)


@pytest.mark.parametrize("spoilt", ["1 / 0", "None", "-1"])
def test_credit_follows_the_cases_that_are_right(grade, spoilt):
    result = grade({"sums.py": f"def mean(v): return {spoilt} if len(v) > 19 else sum(v) / len(v)"})
    assert marks(result, "mean") == [0, round(2 * 0.8 * (19 - 1) / (21 - 1), 2)]
    assert "19 of 21 cases right" in said(result, "mean")


def test_more_cases_right_never_score_less(grade):
    code = "def mean(v): return sum(v) / len(v) if len(v) <= {} else None"
    shares = [share(grade({"sums.py": code.format(n)}), "mean") for n in (0, 2, 3, 8, 20, 21)]
    assert shares == sorted(shares) and shares[:2] == [0, 0] and shares[-2] <= 0.8


def test_cases_that_a_time_out_leaves_untried_count_as_wrong(grade):
    result = grade({"sums.py": "def mean(v):\n while len(v) == 12: pass\n return sum(v) / len(v)"})
    assert "11 of 21 cases right" in said(result, "mean") and share(result, "mean") == 0.4


def test_typed_in_public_answers_earn_nothing_hidden(changed, hand_in):
    more = "    student.expect_each([(([n, 2],), n / 2 + 1) for n in range(9)])"
    grader = changed("checks/test_public.py", more, after="student.expect([1, 2], returns=1.5)")
    work = hand_in({"sums.py": "def mean(v): return v[0] / 2 + 1 if v[0] < 9 else 0"})
    assert marks(grader.grade(work), "mean") == [0, 0]


@pytest.mark.parametrize("junk", ["v", "v[::-1]", "sorted(v)[:1] + [7] * (len(v) - 1)", "[1, 2]"])
def test_junk_for_a_sort_keeps_nothing(changed, hand_in, junk):
    grader = changed("sums.py", "\ndef largest(v):\n    return sorted(v)\n")
    grader.assignment.blanks = {"README.problem2.txt": b""}
    result = grader.grade(hand_in({"sums.py": f"def largest(v): return {junk}"}))
    assert marks(result, "largest") == [0, 0]


def test_a_failed_check_with_no_points_still_costs_something(grade):
    result = grade({"sums.py": "def mean(v): return 0 if v == [1, 2] else sum(v) / len(v)"})
    assert marks(result, "mean") == [0, 1.8]
    assert all(row.status is Status.FAILED for row in result.rows if row.target == "mean")
    assert "“Averages two” fails" in said(result, "mean")


def test_full_marks_are_never_called_failed_or_waiting(grade):
    result = grade({"sums.py": "def total(v): return None"})
    states = {each.name: (each.marks, each.state) for each in wording.checked_targets(result)}
    assert states["mean"] == ("2/2", "passed")


def test_scores_are_the_same_whatever_becomes_of_the_feedback(grade, monkeypatch):
    code = {"sums.py": "def mean(v): return -sum(v) / len(v)\ndef largest(v): return v[1]"}
    explained = grade(code)
    monkeypatch.setattr(explaining.Diagnosis, "words", lambda self: 1 / 0)
    plain = grade(code)
    assert [row.score for row in plain.rows] == [row.score for row in explained.rows]
    assert any(row.hint for row in explained.rows) and not any(row.hint for row in plain.rows)


def test_a_public_failure_through_a_part_that_fails_only_later_costs_nothing(grade):
    result = grade({"sums.py": "def total(v): return sum(v) if len(v) == 3 else 0"})
    assert lost(result) == {"total"} and result.rows[2].status is Status.WAITING
