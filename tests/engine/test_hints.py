"""From a student's code to the hint and the small call, in full grading and as a kit gives them."""

import json

import pytest

from autograder.course.assignment import Assignment
from autograder.feedback.kit_hints import HINTS_FILE
from autograder.grading.grader import Grader
from autograder.release.build import work_out_hints
from autograder.reports import wording
from autograder.result import Status
from tests.support import said

EARLY_RETURN = "def largest(v):\n    for x in v:\n        return max(x, 3)"


@pytest.mark.parametrize(
    ("body", "values", "hint"),
    [
        ("d = {'a': 1}; k = 'b'; d[k] += 1", "d is a dict with the keys 'a'; k is 'b'", "no such"),
        ("i = len(v); return v[i + 1]", "of length 1; i + 1 is 2", "past the end"),
        ("a = np.ones((2, 3)); return a * a.T", "(2, 3); a.T is an array of floats", "`@`"),
        ("w = v.sort(); return w[-1]", "w is None", "without `return`"),
        ("return open('numbrs.txt')", "numbrs.txt", "No file has that name"),
    ],
)
def test_an_exception_is_explained_with_the_values_on_its_line(grade, body, values, hint):
    row = grade({"sums.py": f"import numpy as np\ndef largest(v):\n    {body}"}).rows[4]
    assert values in row.message and hint in row.hint


def test_a_return_inside_a_loop_is_pointed_out(grade):
    assert "first pass" in grade({"sums.py": EARLY_RETURN}).rows[4].hint


def test_endless_recursion_quotes_each_line_once(grade):
    code = "def largest(v):\n    return max([largest(v) for _ in v])"
    assert grade({"sums.py": code}).rows[4].message.count("return max") == 1


def test_a_smaller_call_comes_with_its_own_prints(grade):
    row = grade({"sums.py": "def largest(v): print(v); return min(v)"}).rows[4]
    assert "largest([1, 5])" in row.message and row.printed == "[1, 5]\n"


def test_a_stand_in_says_why_it_fails(grade):
    code = "def total(v): return 0\ndef mean(v): return total(None)"
    assert "total fails with these arguments. TypeError" in said(grade({"sums.py": code}), "mean")


def test_no_hidden_value_reaches_a_public_row(grade):
    code = "def largest(v, seen=[]):\n    seen += v\n    return {}[max(seen)]"
    result = grade({"sums.py": code})
    assert "987654" not in result.concealed().model_dump_json()


@pytest.fixture
def as_in_kit(toy, toy_copy):
    """The toy with no reference, hidden check or mistakes.toml, and with its stored hints."""
    source = toy_copy.source("toy")
    for name in ("sums.py", "other.py", "mistakes.toml", "checks/test_hidden.py"):
        (source / name).unlink()
    (source / "checks/domains.py").unlink()
    (source / HINTS_FILE).write_bytes(work_out_hints(toy))
    return Assignment(toy_copy, "toy")


def test_a_kit_says_what_public_grading_says(launcher, toy, as_in_kit, hand_in, toy_grader):
    code = "def largest(v): return sorted(v)[0]\ndef mean(v): return 100 * total(v) / len(v)"
    work = hand_in({"sums.py": code})
    rows = Grader(launcher, as_in_kit).grade(work).rows
    assert rows == Grader(launcher, toy, public=True).grade(work).rows
    assert [r.score for r in rows] == [r.score for r in toy_grader.grade(work).rows if not r.hidden]
    assert "percentage" in rows[1].hint
    assert rows[2].mistake == "smallest" and "largest([1, 5])" in rows[2].message


def test_a_kit_for_an_exam_gives_the_same_marks_and_no_hint(launcher, as_in_kit, hand_in):
    (as_in_kit.source / HINTS_FILE).unlink()
    rows = Grader(launcher, as_in_kit).grade(hand_in({"sums.py": EARLY_RETURN})).rows
    assert [row.score for row in rows] == [1, 0, 0, 0, 1]
    assert not any(row.hint for row in rows)


def test_stored_hints_owe_nothing_to_hidden_checks_and_hold_no_code_or_answer(toy, toy_copy):
    stored = work_out_hints(toy)
    (toy_copy.source("toy") / "checks/test_hidden.py").unlink()
    assert work_out_hints(Assignment(toy_copy, "toy")) == stored
    assert json.loads(stored)["format_version"] == 2
    assert not any(text in stored for text in (b"987654", b"values[1:]", b"one in two"))


LOOP = """def largest(v):
    best = v[0]
    for x in v:
        if x in v == True:
            best = x
    return best"""


def test_a_small_failing_call_is_traced_with_the_lines_that_never_ran(grade):
    row = grade(replace={"sums.py": LOOP.encode()}).rows[4]
    assert "largest([1, 5])" in row.message
    assert row.trace.split("\n")[1:] == [
        "    2  best = v[0]         best=1",
        "    3  for x in v:         x=1",
        "    4  if x in v == True:",
        "    3  for x in v:         x=5",
        "    4  if x in v == True:",
        "    3  for x in v:",
        "    6  return best         returns 1",
        "Never ran in this call: line 5",
    ]
    assert row.trace in wording.feedback(row)


def test_the_lines_that_made_a_returned_function_are_not_said_never_to_have_run(grade):
    code = "def scaler(f):\n k = f + 1\n def g(x):\n  y = k * x\n  return y\n return g"
    rows = [row for row in grade(replace={"other.py": code.encode()}).rows if row.trace]
    assert rows and not any("Never ran" in row.trace for row in rows)


@pytest.mark.parametrize(
    "body", ["return min(v)", "for _ in range(10**5):\n        x = 0\n    return x"]
)
def test_a_trace_of_one_step_or_of_very_many_is_left_out(grade, body):
    row = grade({"sums.py": f"def largest(v):\n    {body}"}).rows[4]
    assert row.trace == "" and not row.timed_out and "loop that never" not in row.message


def test_a_trace_shows_no_hidden_input_before_publication(grade):
    code = "seen = []\ndef largest(v):\n    seen.extend(v)\n    most = max(seen)\n    return 0"
    result = grade({"sums.py": code})
    assert "most=5" in result.rows[4].trace
    assert "9876" in result.rows[5].trace and "9876" not in result.concealed().model_dump_json()


def test_a_trace_of_a_hidden_call_has_the_checks_stand_ins(grade):
    code = "def total(v): return None\ndef mean(v):\n    t = total(v)\n    return t * len(v)"
    assert "t=1975309" in grade({"sums.py": code}).rows[3].trace


@pytest.mark.parametrize(
    ("mean", "status", "hint"),
    [
        ("def mean(v): return sum(v) // len(v)", Status.FAILED, "The fraction is lost"),
        ("def mean(v) return total(v)", Status.FAILED, ""),
        ("def mean(v): return total(v) / v.length", Status.WAITING, "no such method"),
        ("def add(v): return total(v)\ndef mean(v): return add(v) / len(v)", Status.WAITING, ""),
    ],
)
def test_a_function_waits_only_for_a_part_that_it_calls(
    launcher, as_in_kit, hand_in, mean, status, hint
):
    work = hand_in(replace={"sums.py": f"def total(v): return 0\n{mean}".encode()})
    row = Grader(launcher, as_in_kit).grade(work).rows[1]
    assert row.status is status and ("mend that first" in row.message) == (status == "waiting")
    assert hint in row.hint and bool(hint) == bool(row.hint)


def test_an_exception_on_an_empty_argument_alone_is_put_down_to_that(launcher, toy_copy, hand_in):
    path = toy_copy.source("toy") / "checks/test_public.py"
    case = "student.expect([1, 2, 4], returns=7)"
    path.write_text(path.read_text().replace(case, f"{case}; student.expect([], returns=0)"))
    work = hand_in({"sums.py": "def total(xs): return xs[0] + sum(xs[1:])"})
    row = Grader(launcher, Assignment(toy_copy, "toy")).grade(work).rows[0]
    assert "only when `xs` is empty" in row.hint


@pytest.mark.parametrize("body", ["return v.reverse", "w = v.copy\n    return w"])
def test_a_method_that_is_not_called_is_pointed_out(grade, body):
    assert "not called" in grade({"sums.py": f"def largest(v):\n    {body}"}).rows[4].hint
