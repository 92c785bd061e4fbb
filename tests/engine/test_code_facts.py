"""What is said of a failed function's code is true, and right code gives no cause for it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.course.assignment import Assignment
from autograder.feedback.code_facts import StudentCode
from tests.support import COURSE


def about_code(*arguments):
    code = StudentCode(*arguments)
    return code.defect or code.fact


def fact(body):
    """`|` starts a new line. The function begins in line 2."""
    source = "import numpy as np\ndef f(v):\n " + body.replace("|", "\n ")
    return about_code("a.py", source.encode(), "f", ("f",))


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("for x in v:| return x", "line 3, the loop never gets past its first pass"),
        ("while v:| v = v[1:]| break", "because `break`"),
        ("t = 0|for x in v:| t = x|return t", "line 5, each pass of the loop replaces `t`"),
        ("t = 0|for x in v:| if x:|  t =+ 1|t /= 2", "meant to be `+=`"),
        ("for x in v:| t = []| t.append(x)|return t", "this one before it"),
        ("r = []|for x in v:| y = 2 * x|r.append(y)", "replaces `y`"),
        ("r, t = [], 0|for a in v:| for x in a:|  t = t + x| r.append(t)", "left in `t`"),
        ("r = []|b = [0, 0]|for x in v:| b[x] = 1| r.extend(b)", "left in `b`"),
        ("v.upper()|return v", "thrown away"),
        ("v.legend", "`legend` is named but not called"),
        ("t = [[0] * 4] * v|return t", "makes no copy"),
        ("t = dict.fromkeys(v, {})|return t", "one and the same"),
        ("if v == 'A' or 'C':| return 1", "always true"),
        ("for x in v:| print(v.index(x))", "first copy"),
        ("for x in v:| print('x = {x}')", "no `f`"),
        ("return 3", "is given `v`, but never uses it"),
        ("v = 3|return v", "passed in as `v` is overwritten"),
        ("for x in v:| print(v[0])", "never uses `x`"),
        ("for i in range(1, len(v)):| print(v[i])", "skips index 0"),
        ("for i in range(v.shape[1] - 1):| print(v[:, i])", "stops before the last"),
        ("if v < 9:| v = 2 * v|return v", "takes `while`"),
        ("c = v - 1|return v", "`c` is worked out, but never used"),
        ("return g(v)\ndef g(w):| return 3", "line 4, `g` is given `w`"),
    ],
)
def test_a_fact_is_told_with_its_line(body, words):
    assert words in fact(body)


@pytest.mark.parametrize(
    "body",
    [
        "t = 0|for x in v:| t = t + x|return t",
        "best = at = 0|for i, x in enumerate(v):| if x > best:|  best, at = x, i|return at",
        "t = 0|for x in v:| if x:|  t = x|  break|return t",
        "t = 0|for a in v:| for x in a:|  t += x|return t",
        "r = []|for a in v:| t = 0| for x in a:|  t += x| r.append(t)|return r",
        "for x in v:| if not x:|  continue| return x",
        "for a in v:| x = a| print(x)|return [x for x in v]",
        "t = [[0] * v, [0] * v]|return t",
        "for x in v:| print(f'{x}', '{x}'.format(x=x))",
        "for x in v:| print(f'$a_{{x}}$', x)",
        "if v == 0:| v = 1|return v",
        "for i in range(1, len(v)):| print(v[i] - v[i - 1])",
        "print(v[0])|for i in range(1, len(v)):| print(v[i])",
        "for i in range(len(v) - 1):| print(v[i], v[i + 1])",
        "for i in range(v):| print()",
    ],
)
def test_usual_code_gets_none(body):
    assert fact(body) == ""


@pytest.mark.parametrize("name", COURSE.names)
def test_nor_does_a_reference(name):
    assignment = Assignment(COURSE, name)
    module_of = assignment.manifest.module_of
    for function, file in module_of.items():
        assert not about_code(file, assignment.solution.files[file], function, tuple(module_of))


def test_a_huge_function_is_not_read():
    assert fact("t = 0|" * 400 + "return 3") == ""


@given(st.binary(max_size=40))
def test_code_that_cannot_be_read_gets_none(rest):
    assert about_code("a.py", b"def f(v:)\n" + rest, "f", ()) == ""
