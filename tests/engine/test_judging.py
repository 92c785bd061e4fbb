"""One mistake costs once; feedback teaches and does not leak; a broken check is no zero."""

import json
from xml.etree import ElementTree

import pytest

from autograder.course.assignment import Assignment
from autograder.errors import GraderFault
from autograder.grading.grader import Grader
from autograder.reports import results_json
from autograder.reports.html import render_html
from autograder.reports.junit import render_junit
from autograder.result import Result, Status
from tests.support import autograder, lost, said


@pytest.mark.parametrize(
    "body", ["return sum(v) + 1", "return 0", "1 / 0", "raise NotImplementedError", "while 1: pass"]
)
def test_a_wrong_part_does_not_cost_what_builds_on_it(grade, body):
    result = grade({"sums.py": f"def total(v):\n    {body}"})
    assert lost(result) == {"total"}
    assert result.rows[2].status is Status.WAITING


def test_a_part_may_be_called_by_keyword_with_the_students_own_extras(grade):
    code = (
        "def total(xs, loud=False): return 0\ndef mean(v): return total(xs=v, loud=True) / len(v)"
    )
    assert lost(grade({"sums.py": code})) == {"total"}


@pytest.mark.parametrize(
    "mean",
    [
        "def mean(v, add=total): return add(v) / len(v)",
        "WAYS = {'add': total}\ndef mean(v): return WAYS['add'](v) / len(v)",
        "import functools\nadd = functools.partial(total)\ndef mean(v): return add(v) / len(v)",
    ],
)
def test_a_part_is_replaced_wherever_it_is_held(grade, mean):
    assert lost(grade({"sums.py": f"def total(v): return None\n{mean}"})) == {"total"}


def test_a_caller_is_told_of_a_sound_part_that_changes_its_argument(grade):
    total = "def total(v):\n    v.append(0)\n    return sum(v)"
    result = grade({"sums.py": total})
    assert lost(result) == {"mean"}
    assert "Your total changes its argument number 1 in place" in said(result, "mean")
    assert "in place" not in said(grade({"sums.py": "def mean(v): return total(v)"}))


def test_the_same_mistake_copied_into_both_costs_once(grade):
    code = "def total(v): return sum(v[1:])\ndef mean(v): return sum(v[1:]) / len(v)"
    assert lost(grade({"sums.py": code})) == {"total"}


def test_constant_parts_do_not_make_a_constant_right(grade):
    result = grade({"sums.py": "def total(v): return 0\ndef mean(v): return 0"})
    assert lost(result) == {"total", "mean"}


def test_two_mistakes_cost_twice_and_each_gets_its_hint(grade):
    code = "def total(v): return sum(v) - v[0]\ndef mean(v): return int(total(v) / len(v))"
    result = grade({"sums.py": code})
    assert {row.mistake for row in result.rows} == {"", "first-left-out", "rounded-down"}
    assert "With a right total in place of yours" in said(result, "mean")


def test_a_typed_in_answer_fails_the_hidden_check_and_is_told_so(grade):
    result = grade({"sums.py": "def largest(v): return 5"})
    public, hidden = (row for row in result.rows if row.target == "largest")
    assert (public.score, public.hint, hidden.score, hidden.mistake) == (1, "", 0, "")
    assert "never uses it" in hidden.hint


def test_a_mistake_that_only_sometimes_looks_like_a_known_one_gets_no_hint(grade):
    result = grade({"sums.py": "def largest(v): return v[0] if len(v) < 9 else -1"})
    assert lost(result) == {"largest"}
    assert not any(row.hint for row in result.rows)


def test_a_failure_shows_the_smallest_call_both_values_and_the_students_line(grade):
    message = grade({"sums.py": "def largest(v): return sorted(v)[0]"}).rows[4].message
    assert message.splitlines()[:5] == [
        "A smaller call that goes wrong in the same way:",
        "largest([1, 5])",
        "  returned: 1",
        "  expected: 5",
        "First difference: the result is 1, but should be 5.",
    ]
    assert message.endswith("sums.py, line 18.")


def test_state_kept_between_calls_is_pointed_out(grade):
    result = grade({"sums.py": "def total(v, seen=[]):\n    seen += v\n    return sum(seen)"})
    assert "keep values between calls" in said(result, "total")


def test_a_value_stated_to_fewer_digits_is_no_sign_of_kept_state(launcher, toy_copy, hand_in):
    test = '@check("total", points=0, problem=1)\ndef test_new(student):\n    "New."\n'
    test += "    student.expect([1 / 3, 2], returns=2.3333333)"
    grader = Grader(launcher, add_check(toy_copy, test, "test_public.py"))
    result = grader.grade(hand_in({"sums.py": "def total(v): return sum(v) + 1"}))
    assert lost(result) == {"total"}
    assert "between calls" not in said(result)


def test_unseeded_randomness_gives_the_same_result_every_time(grade):
    code = (
        "import random, numpy as np\ndef largest(v):\n    random.seed()\n    return random.random()"
        " + np.random.rand() + np.random.default_rng().random() + random.SystemRandom().random()"
    )
    assert grade({"sums.py": code}).rows == grade({"sums.py": code}).rows


LEAKY = """
seen = []
def largest(v):
    seen.append(v); open("kept", "a").write(str(v)); print(seen, open("kept").read())
    raise ValueError(seen)
"""


def test_hidden_inputs_show_only_after_publication(hand_in, toy_course, tmp_path):
    work, files = hand_in({"sums.py": LEAKY}), [tmp_path / n for n in ("r.json", "r.xml", "r.html")]
    command = ["grade", "toy", work, "--course", toy_course.root, "-v", "--json", files[0]]
    command += ["--junit", files[1], "--html", files[2]]
    shown = autograder(*command).stdout + files[1].read_text() + files[2].read_text()
    results = json.loads(files[0].read_text())
    hidden = [row for row in results["tests"] if row["visibility"] == "after_published"]
    results["tests"] = [row for row in results["tests"] if row["visibility"] == "visible"]
    assert "987654" not in shown + json.dumps(results)
    assert "987654" in json.dumps(hidden)
    assert "987654" in autograder(*command, "--published").stdout


def test_a_students_text_stays_text(hand_in, toy_course, tmp_path):
    text = r"<script>x</script>\x1b[2J[bold]\x00\u202e\ud800"
    code = f"def largest(v):\n    print('{text}')\n    raise ValueError('{text}')"
    work = hand_in({"sums.py": code}, name="outer/<b>\x1b[31m").parent
    page, xml = tmp_path / "r.html", tmp_path / "r.xml"
    run = autograder(
        "grade", "toy", work, "--course", toy_course.root, "--html", page, "--junit", xml
    )
    assert r"<script>x</script>\x1b[2J[bold]\x00\u202e" in run.stdout
    assert "\x1b" not in run.stdout + page.read_text()
    assert "<script" not in page.read_text() and "<b>" not in page.read_text()
    assert "<script>" in ElementTree.parse(xml).find(".//failure").text


def test_a_result_survives_being_stored(grade):
    result = grade({"sums.py": "def largest(v): raise ValueError('\\ud800')"})
    assert Result.model_validate_json(result.model_dump_json()) == result


def add_check(course, text, file="test_hidden.py"):
    path = course.source("toy") / "checks" / file
    path.write_text(f"{path.read_text()}\n\n{text}\n")
    return Assignment(course, "toy")


@pytest.mark.parametrize("body", ["1 / 0", "pytest.skip()", "student.agrees([(None,)])"])
def test_a_broken_check_is_a_fault_and_no_mark(launcher, toy_copy, hand_in, body):
    test = f'@check("total", points=1, problem=1)\ndef test_new(student):\n    "New."\n    {body}'
    result = Grader(launcher, add_check(toy_copy, test)).grade(hand_in())
    assert result.faulty
    assert "score" not in results_json.results(result)
    assert "fault of the grader" in render_html(result.concealed())
    assert ElementTree.fromstring(render_junit(result)).get("errors") == "1"


@pytest.mark.parametrize(
    ("text", "file", "complaint"),
    [
        ("def test_bare(): pass", "test_hidden.py", "has no @check"),
        ("syntax error", "test_hidden.py", "cannot be loaded"),
        (
            '@check("totl", points=1, problem=1)\ndef test_x(student): "X."',
            "test_hidden.py",
            "totl",
        ),
        (
            '@check("mean", points=1, problem=1)\ndef test_x(student): "X."',
            "test_public.py",
            "0 points",
        ),
        (
            '@check("total", points=1, problem=1)\ndef test_x(student): pass',
            "test_hidden.py",
            "title",
        ),
    ],
)
def test_a_badly_written_check_is_refused(launcher, toy_copy, hand_in, text, file, complaint):
    with pytest.raises(GraderFault, match=complaint):
        Grader(launcher, add_check(toy_copy, text, file)).grade(hand_in())


def test_misusing_a_sound_part_is_not_excused(grade):
    code = "def total(v): return sum(v + [])\ndef mean(v): return total(tuple(v)) / len(v)"
    assert lost(grade({"sums.py": code})) == {"mean"}


def test_those_who_fail_alike_have_one_key(grade):
    bodies = ["return min(v)", "return sorted(v)[0]", "return v[-1]"]
    results = [grade({"sums.py": f"def largest(v): {body}"}) for body in bodies]
    first, second, third = (result.rows[5].failure_key for result in results)
    assert first == second != third
