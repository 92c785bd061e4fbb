"""`forbid`: what counts as a use, and what becomes of work that has one."""

import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.course.assignment import Assignment
from autograder.course.labels import with_points
from autograder.course.student_files import handout_of
from autograder.errors import BrokenAssignment
from autograder.grading.grader import Grader
from autograder.loading.uses import Uses
from autograder.result import Status
from autograder.submission.locating import locate
from tests.support import lost, said

GIVEN = "def loaded(x): return sorted(x)"
HELPER = "import numpy as xp\nfrom numpy import sort\ndef order(x): return sorted(x)\n" + GIVEN


def lines_of(source, target="f", also_graded=()):
    """Those that use numpy, sorted or math.fsum."""
    sources = {"work": source.replace("|", "\n"), "helper": HELPER, "numpy": ""}
    modules = {name: lambda text=text: ast.parse(text).body for name, text in sources.items()}
    course = ast.dump(ast.parse(GIVEN).body[0])
    graded = ["f", "g", "C.m", "C.n", *also_graded]
    uses = Uses(modules, target, graded, lambda each: ast.dump(each) == course)
    starts = ("numpy.", "sorted.", "math.fsum.")
    return [use.line for use in uses.in_module("work") if f"{use.name}.".startswith(starts)]


@pytest.mark.parametrize(
    ("source", "line"),
    [
        ("def f(x): return sorted(x)", 1),
        ("f = sorted", 1),
        ("import numpy|def f(x): return numpy.a.b.c.d.e.f.g.h", 2),
        ("f = lambda x: [*map(sorted, x)]", 1),
        ("import numpy as np|def f(x):| return np.sort(x)", 3),
        ("import numpy.linalg|def f(x): return numpy.sort(x)", 2),
        ("from numpy.linalg import norm as n|def f(x): return n(x)", 2),
        ("from numpy import *|def f(x): return sort(x)", 2),
        ("def f(x):| import numpy as n| return n.sort(x)", 3),
        ("try: import numpy as n|except ImportError: n = None|def f(x): return n.sort(x)", 3),
        ("s = sorted|def f(x): return s(x)", 1),
        ("import math|m = math|def f(x): return m.fsum(x)", 2),
        ("def f(x, sorted=sorted): return sorted(x)", 1),
        ("def f(x): return h(x)|def h(x): return h(x) or sorted(x)", 2),
        ("def f(x):| def h(): return sorted(x)| return h()", 2),
        ("def f(x): return [sorted for sorted in x] and sorted(x)", 1),
        ("def h(sorted): pass|def f(x): return h(sorted(x))", 2),
        ("import helper|def f(x): return helper.order(x)", 3),
        ("from helper import *|def f(x): return order(x)", 3),
        ("from helper import sort, xp|def f(x): return sort(x)", 2),
        ("import builtins|def f(x): return getattr(builtins, 'sorted')(x)", 2),
        ("def f(x): return __import__('numpy').sort(x)", 1),
        ("T = {}|T['s'] = sorted|def f(x): return T['s'](x)", 2),
        ("class H:| def sorted(s, x): return sorted(x)|def f(x): return H().sorted(x)", 2),
        ("def f(x): return sorted(x)|f = f([1])", 1),
        ("a = sorted([2, 1])|f = a[0]|a = 5", 1),
        ("f = []|for x in 'ab':| f.append(sorted(x))", 3),
    ],
)
def test_a_use_is_found_at_its_line(source, line):
    assert lines_of(source)[:1] == [line]


@pytest.mark.parametrize(
    "source",
    [
        "import numpy as np|def f(x: np.ndarray) -> np.ndarray:| y: np.ndarray = x| return y",
        "def f(x):| sorted = x| return sorted",
        "import numpy as np|def f(np, *sorted): return np.real, sorted",
        "import numpy as np|def f(x): return [np for np in x]",
        "def sorted(x): return x|def f(x): return sorted(x)",
        "def f(x): return x.sorted(), dict(sorted=1), 'sorted(x)'  # sorted(x)",
        "def g(x): return sorted(x)|def f(x): return g(x)",
        "def h(x): return sorted(x)|def f(x):| h = 1| return h",
        "def f(x): return sorted(x)|def f(x): return x",
        "def f(x): return x|print(f([1]) == sorted([1]))|f = f(sorted([1]))",
        "n = 1|def f(x): return n|if __name__ == '__main__': n = sorted([1])",
        "n = 1|print([n for n in sorted([1])])|def f(x): return n",
        "import math|math.prod(sorted([1]))|def f(x): return math.sqrt(x)",
        "from helper import *|def f(x): return loaded(x)",
        "from numpy import *|def f(x): return len(x)",
        "class H:| def __repr__(s): return str(sorted(s.x))|def f(x): return H()",
        "a = 1|f = a + 1|a = sorted([1])",
        "def f(node):" + "".join(f"| node = node.a{n}" for n in range(30)),
        "def f(a, b):| while a: a = b.left; b = a.right",
    ],
)
def test_right_work_has_none(source):
    assert lines_of(source) == []


@pytest.mark.parametrize("head", ["class C:", "class B:"])
def test_a_method_answers_for_its_helpers_and_not_for_other_methods(head):
    body = "| def h(me): sorted| def m(me): me.h()| def n(me): me.m()"
    source = head + body + "|class C(B): pass" * ("B" in head)
    assert (lines_of(source, "C.m"), lines_of(source, "C.n")) == ([2], [])


@pytest.mark.parametrize("stored", ["me.x = sorted(x)", "me.x: list = y"])
def test_a_method_answers_for_what_it_reads_of_an_ungraded_constructor(stored):
    source = f"class C:| def __init__(me, x):|  y = sorted(x); {stored}; me.size = len(x)"
    source += "| def m(me): return me.x[0]| def n(me): return me.size"
    assert (lines_of(source, "C.m"), lines_of(source, "C.n")) == ([3], [])


@pytest.mark.parametrize("head", ["class C:", "class B:"])
def test_a_graded_constructor_answers_for_itself_even_if_inherited(head):
    source = head + "| def __init__(me, x): me.x = sorted(x)| def m(me): return me.x[0]"
    source += "|class C(B): pass" * ("B" in head)
    assert [lines_of(source, each, ["C.__init__"]) for each in ("C.__init__", "C.m")] == [[2], []]


@given(st.lists(st.sampled_from(["h{0} = h{1}", "def h{0}(x): return h{1}(x)"]), max_size=8))
def test_no_chain_of_aliases_and_helpers_hides_a_use(links):
    chain = "|".join(["h0 = sorted", *(each.format(n + 1, n) for n, each in enumerate(links))])
    assert lines_of(f"{chain}|f = h{len(links)}") == [1]
    assert lines_of(f"{chain}|f = len") == []


@pytest.fixture
def forbidding(toy_copy):
    def assignment(line):
        path = toy_copy.source("toy") / "assignment.toml"
        path.write_text(f"{line}\n{path.read_text()}")
        return Assignment(toy_copy, "toy")

    return assignment


@pytest.mark.parametrize("public", [False, True])
def test_only_that_function_loses_and_is_told_the_line(launcher, forbidding, right, public):
    toy = forbidding('forbid = { total = ["numpy", ".sort"], largest = [".sort"] }')
    code = b"import numpy as np\ndef total(v): return np.sum(v)\n"
    code += b"def mean(v): return total(v) / np.size(v)\ndef largest(v): return np.max(v)"
    result = Grader(launcher, toy, public).grade(locate(toy, right | {"sums.py": code}))
    assert lost(result) == {"total"}
    assert not any(row.score for row in result.rows if row.target == "total")
    assert "total may not use numpy, and it does:\n  sums.py, line 2: def total" in said(result)
    assert "`total` may not use `numpy`, `.sort`" in handout_of(toy)


@pytest.mark.parametrize(
    ("code", "status"),
    [
        ("def largest(v): v.sort(); return v[-1]", Status.FAILED),
        ("def sort(v): return max(v)\nimport sums\nlargest = sums.sort", Status.PASSED),
        ("data = '" + "A" * 200_000 + "'", Status.FAULT),
    ],
    ids=["a list's", "their own", "too large to tell"],
)
def test_a_forbidden_method(launcher, forbidding, right, code, status):
    toy = forbidding('forbid = [".sort"]')
    work = locate(toy, right | {"sums.py": right["sums.py"] + code.encode()})
    assert {row.status for row in Grader(launcher, toy).grade(work, ["largest"]).rows} == {status}


def test_a_task_says_what_it_may_not_use(forbidding):
    manifest = forbidding('forbid = { "*" = ["numpy"], total = ["sum"] }').manifest
    task = with_points("**Code**. `total(values)` adds.", manifest, lambda _: 3)
    assert task == "**Code** (3 points; do not use numpy, sum). `total(values)` adds."


def test_a_reference_that_breaks_its_own_rule_is_refused(launcher, forbidding):
    toy = forbidding('forbid = ["numpy", "max"]')
    assert "Import only matplotlib, the standard" in handout_of(toy)
    with pytest.raises(BrokenAssignment, match="largest may not use max"):
        Grader(launcher, toy).require_sound_reference()


@pytest.mark.parametrize(
    "value", ['["np"]', '["sorted()"]', '["list.sort"]', '[""]', '"numpy"', '{ totl = ["sum"] }']
)
def test_a_rule_that_would_forbid_nothing_is_refused(forbidding, value):
    with pytest.raises(BrokenAssignment, match="forbid"):
        forbidding(f"forbid = {value}")
