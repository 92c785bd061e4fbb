"""A function is judged even if the code around it is broken."""

import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.grading.grader import Grader
from autograder.loading.newer_syntax import parse_newer
from autograder.loading.statements import Broken, read_statements
from autograder.result import Status
from autograder.submission.locating import locate
from tests.support import lost, noted, said

TOTAL = "def total(values):\n    return sum(values)\n"
MEAN = "def mean(values):\n    return total(values) / len(values)\n"
LARGEST = "def largest(values):\n    return max(values)\n"


@pytest.fixture(scope="module")
def graded(launcher, toy):
    """The result with these pieces as sums.py, and with other files by their module's name."""
    grader = Grader(launcher, toy)

    def grade(*pieces, **modules):
        texts = {"sums": "\n".join(pieces), **modules}
        files = toy.solution.files | {f"{name}.py": text.encode() for name, text in texts.items()}
        return grader.grade(locate(toy, files | {"bases.txt": b"ACGT\nTTGA\n"}))

    return grade


def notes(result):
    return "\n".join(noted(result))


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("from google.colab import drive\ndrive.mount('/content/drive')", "package google"),
        ("import hypothesis", "package hypothesis"),  # although it is installed here
        ("rows = open('/content/absent.txt').read()", "FileNotFoundError"),
        ("name = input('Name? ')", "keyboard"),
        ("import sys; sys.exit(0)", "sys.exit"),
        ("import os; os._exit(0)", "ended Python itself"),
        ("while True: pass", "time limit"),
        ("hoard = bytes(10**9)", "memory limit"),
        ("print(total(None))", "TypeError"),
        ("print(total([1, 2])", "never closed"),
        ("pip install numpy", "SyntaxError"),
        ("Here's my next function", "SyntaxError"),
        ("  print(total([1]))", "IndentationError"),
        ('"""Now the mean', "unterminated"),
        ("return 5", "outside function"),
        ("def broken(:", "SyntaxError"),
        ("total = total([1, 2])", "name of the function total"),
        ("for total in range(3): pass", "name of the function total"),
        ("sum = 0", "name of the function sum"),
        ("from numpy import cumsum as total", "name of the function total"),
        ("x = " + "-" * 100_000 + "1", "nested too deeply"),
    ],
    ids=lambda text: text[:25],
)
def test_a_statement_that_nothing_needs_is_reported_and_costs_nothing(graded, code, cause):
    result = graded(TOTAL, code, MEAN, LARGEST)
    assert not lost(result)
    assert cause in notes(result) and "sums.py, line 4" in notes(result)


def test_a_cell_that_colabs_export_has_commented_out_counts(graded):
    remark = "# Commented out IPython magic to ensure Python compatibility."
    cell = "\n# ".join([remark, "%%time", *LARGEST.splitlines()])
    assert not lost(graded(TOTAL, cell, "\n# Not Python!", MEAN))


def test_magics_are_left_out_and_never_run(graded):
    magics = "%matplotlib inline\n!echo it's (\nfiles = !ls\nsum?\nget_ipython().system('exit')"
    inside = "def largest(v):\n    !ls\n    get_ipython().system('ls')\n    display(v)\n"
    result = graded(magics, TOTAL, MEAN, inside + "    return (max(v)\n    %len(v) * 0 + max(v))")
    assert not lost(result) and not noted(result)


@pytest.mark.parametrize(
    ("code", "line"),
    [
        ("def largest(values)\n    return max(values)", 1),
        ("def largest(values):\n    return max(values", 2),
        ("def largest(values):\n    best = 0\n      return best", 3),
        ("def largest(values):\n    best = max(values)\n  return best", 3),
        ("def largest(values):\n    best = max(values)\nreturn best", 3),
        ("def largest(values):\n    best = max(values)\nprint(1)\n    return best", 4),
        ("def largest(values):\nreturn max(values)", 1),
        ('def largest(values):\n    """Open\n    return max(values)', 2),
        ('def largest(values):\n    """Text\nat the margin\n"""\n    return max(values))', 5),
        ("def largest(values):\n    break", 2),
        (" def largest(values):\n    return max(values)", 1),
    ],
)
def test_a_syntax_error_costs_the_function_that_holds_it(graded, code, line):
    result = graded(TOTAL, code, MEAN.replace(":\n", ':\n    """The mean."""\n'))
    assert lost(result) == {"largest"}
    assert "Python cannot read it" in said(result, "largest")
    assert f"sums.py, line {3 + line}:" in said(result, "largest")


def test_a_misspelt_def_does_not_cost_the_function_above(graded):
    largest = "def largest(v):\n    if v:\n        return max(v)"
    assert not lost(graded(TOTAL, MEAN, largest, "Def other(v):\n    return 1", "return 2"))


def test_a_broken_part_has_a_stand_in_that_takes_its_keywords(graded):
    mean = "def mean(v):\n    return total(numbers=v) / len(v)"
    result = graded("def total(numbers):\n    return sum(numbers", mean, LARGEST)
    assert all(
        row.score == row.max_score for row in result.rows if row.target == "mean" and row.hidden
    )


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("FLOOR = float(open('absent').read())", "FileNotFoundError"),
        ("FLOOR = min(0, 1", "never closed"),
        ("from absent import *", "package absent"),
        ("FLOOR = 10**9\nfor line in open('absent'):\n    FLOOR = 0", "FileNotFoundError"),
        ("FLOOR = 1\nwhile True:\n    FLOOR -= 1", "time limit"),
    ],
)
def test_a_function_that_needs_what_was_passed_over_is_told_so(graded, code, cause):
    largest = "def largest(values):\n    return max(values) + 0 * FLOOR + (FLOOR > 0)"
    result = graded(code, TOTAL, MEAN, largest)
    assert lost(result) == {"largest"}
    assert "may need a statement" in said(result, "largest") and cause in said(result, "largest")


def test_after_an_endless_experiment_what_functions_need_is_still_run(graded):
    table = "PICK = {}\ndef fill(table):\n    table['f'] = max\nfill(PICK)"
    loops = "values = [1]\nwhile True: values.sort()\n" * 8
    result = graded(TOTAL, loops, table, MEAN, "def largest(values):\n    return PICK['f'](values)")
    assert not lost(result)
    assert (
        result.student_seconds < 4
    )  # the limit of 1 s for each of two modules, and not for each loop


@pytest.mark.parametrize(
    "start",
    [
        "@absent\ndef largest(values):",
        "import numba\n@numba.njit(cache=True)\ndef largest(values):",
        "def largest(values, rows=open('absent').read(), *, best=max):",
        "def largest(values: List[Absent]) -> np.ndarray:",
        "def largest[T: (int, float)](values: list[T]) -> T:",
        "type Numbers = list[float]\ndef largest(values: Numbers):",
        'def largest(values):\n    print(f"{{a}}{"\\n".join(["#"]) = }")',
    ],
)
def test_what_surrounds_a_function_or_is_newer_than_our_python_costs_nothing(graded, start):
    assert not lost(graded(TOTAL, MEAN, f"{start}\n    return max(values)"))


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ('f"{d["k"]:>{len("abc")}}|{d["k"]!r}"', "  7|7"),
        ('"a" f"{f"{d["k"] != 7}"}" "b"', "aFalseb"),
        ('f"{d["k"]=} {"\\t".join("ab")}"', 'd["k"]=7 a\tb'),
        ('f"{d["k"] +  # why\n 1}" + "!"', "8!"),
    ],
)
def test_newer_f_strings_keep_their_meaning(code, value):
    names = {"d": {"k": 7}}
    tree = ast.Module(parse_newer(f"text = {code}\nlast = 0\n", 1, "f"), [])
    exec(compile(tree, "f", "exec"), names)
    assert names["text"] == value
    assert tree.body[-1].lineno == 2 + code.count("\n")


def test_syntax_with_no_older_spelling_gives_no_mark_and_not_a_zero(graded):
    result = graded(TOTAL, MEAN, 'def largest(values):\n    t"{values}"\n    return max(values)')
    assert {row.target for row in result.rows if row.status is Status.FAULT} == {"largest"}
    assert "Python 3.14" in said(result, "largest") and "line 8" in said(result, "largest")


def test_names_that_are_given_new_meanings_on_purpose_keep_them(graded):
    largest = "def pick(): return [max]\npick = pick()\ndef largest(v): return -pick[0](v)"
    wrap = "def negated(f): return lambda v: -f(v)\nlargest = negated(largest)"
    result = graded(TOTAL, MEAN, largest, wrap)
    assert not lost(result) and not noted(result)


def test_a_broken_helper_costs_only_what_needs_its_broken_part(graded):
    helper = "import absent\ndef add(v):\n    return sum(v)\ndef best(v):\n    return max(v\n"
    code = "import helper\ntotal = helper.add\ndef largest(v): return helper.best(v)"
    result = graded(code, MEAN, helper=helper)
    assert lost(result) == {"largest"} and "helper.py, line 5" in said(result, "largest")


@pytest.mark.parametrize(
    "line",
    [
        "from sums_final_2 import total",
        "from homework.sums import total",
        "from .sums import total",
        "from sums import absent, total",
        "from tools import total",
        "import absent, sums; total = sums.total",
    ],
)
def test_own_modules_are_found_under_other_names(graded, line):
    other = f"{line}\ndef scaler(factor): return lambda value: total([factor * value])"
    assert not lost(graded(TOTAL, MEAN, LARGEST, other=other, **{"Tools (1)": "total = sum"}))


def test_a_failure_of_a_constant_or_in_a_helper_is_given_its_place(graded):
    code = "from helper import best\nSLOW = [0 for _ in iter(int, 1) if 0]"
    largest = "def largest(v):\n    return best(v)"
    other = "def scaler(factor): return lambda value: factor * value"
    helper = "PICK = absent\ndef best(v):\n    return PICK(v)"
    result = graded(code, TOTAL, MEAN, largest, helper=helper, other=other)
    assert lost(result) == {"largest"} and "sums.py, line 2" in notes(result)
    assert "helper.py, line 1" in said(result, "largest")


MODULE = [
    "import math",
    "ZERO = math.floor(\n    0.5\n)",
    'def total(values):\n    """Add."""\n    if True:\n        return sum(values)',
    "def best(values):\n    return max(values) + ZERO",
    "print('half way')",
    'def mean(values):\n    """Divide."""\n    return sum(values) / len(values)',
    "def largest(values):\n    return best(values)",
]
NEEDED_BY = ["largest", "largest", "total", "largest", None, "mean", "largest"]
SLIPS = st.sampled_from(["(", ")", "[", "'", '"""', ":", " = ", "$", "\0", " absent ", "\t"])


@settings(max_examples=20)
@given(st.sampled_from(range(len(MODULE))), st.integers(1, 70), SLIPS)
def test_breaking_one_statement_costs_no_function_that_does_not_need_it(graded, which, at, slip):
    pieces = list(MODULE)
    at = min(at, len(pieces[which]))
    pieces[which] = pieces[which][:at] + slip + pieces[which][at:]
    assert lost(graded(*pieces)) <= {NEEDED_BY[which]}


@settings(max_examples=300)
@given(
    st.lists(SLIPS | st.sampled_from(["\n", "\n ", "def f", "@", "!", "%t", 'f"{', "\\", "if x:"]))
)
def test_any_text_is_read_to_its_end_and_errors_lie_within_it(pieces):
    text = f"x = {''.join(pieces)}\n\n\n{LARGEST}"
    *before, last = read_statements(text, "f")
    assert (last.name, last.lineno) == ("largest", text.count("\n") - 1)
    assert all(0 < s.error.lineno < last.lineno for s in before if isinstance(s, Broken))
