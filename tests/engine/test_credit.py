"""A slip costs what a slip should."""

import pytest

from autograder.course.assignment import Assignment
from autograder.grading.grader import Grader
from autograder.result import Status
from tests.support import lost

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
