"""Variables that are made from each other, and results that Python works out lazily."""

import json
import re

import pytest

from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.files import write_tree
from autograder.grading.grader import Grader
from autograder.submission.locating import locate
from autograder.submission.slots import Slot
from tests.support import lost, said

SOURCE = """import numpy as np

COUNTS = [10, 200, 35, 4000]


def double(x):
    return 2 * x


levels = np.log2(COUNTS)
mean = sum(levels) / len(levels)
centred = np.array(levels) - mean
doubled = [double(x) for x in levels]


def starts(n):
    return range(0, n, 3), dict.fromkeys(range(n)).keys()


def countdown(n):
    yield from range(n, 0, -1)


class Stack:
    def __init__(self):
        self.items = []

    def push(self, item):
        self.items.append(item)

    def pop(self):
        return self.items.pop()

    def pop_twice(self):
        return self.pop() - self.pop()

    def __iter__(self):
        return reversed(self.items)
"""
MANIFEST = """
title = "Levels"
order = 1
problems = [{ number = 1, title = "Levels" }]
forbid = { countdown = ["heapq"] }
[modules]
"lab.py" = [
    "double", "levels", "mean", "centred", "doubled", "starts", "countdown",
    "Stack.push", "Stack.pop", "Stack.pop_twice", "Stack.__iter__",
]
[builds_on]
mean = ["levels"]
centred = ["mean"]
doubled = ["double", "levels"]
"Stack.pop" = ["Stack.push"]
"Stack.pop_twice" = ["Stack.pop"]
"Stack.__iter__" = ["Stack.push"]
"""
CHECKS = """
import pytest
from autograder.checks import Call, check

STACKS = [Call(()).method("push", n).method("push", n * n) for n in range(2, 8)]

@pytest.mark.parametrize("name", ["levels", "mean", "centred", "doubled"])
@check("{name}", points=1, problem=1)
def test_value(student, reference, name):
    "Is right, each time that it is read."
    student.value()
    student.equals(getattr(reference, name))

@pytest.mark.parametrize("name", ["double", "starts", "countdown"])
@check("{name}", points=1, problem=1)
def test_function(student, name):
    "Is right."
    student.agrees((n,) for n in range(3, 9))

@check("Stack.push", points=1, problem=1)
def test_push(student):
    "Keeps all."
    student.agrees(each.attribute("items") for each in STACKS)

@pytest.mark.parametrize("name", ["pop", "pop_twice", "__iter__"])
@check("Stack.{name}", points=1, problem=1)
def test_method(student, name):
    "Starts with the last."
    student.agrees(each.method(name) for each in STACKS)
    if "pop" in name:
        student.raises(IndexError, Call((), then=()))
"""
IN_A_LOOP = "[]\nfor count in COUNTS:\n    levels.append(np.%s(count))"


def grading(launcher, root, source, manifest, checks):
    """Gives a function that grades `source` with pairs of old and new text."""
    marked = re.sub(
        r"(?m)^((?:[a-z]+ = .*\n)+)|^( *def .*\n)((?:( +).*\n)(?:\4.*\n)*)",
        lambda m: f"{m[2] or ''}# BEGIN SOLUTION\n{m[1] or m[3]}# END SOLUTION\n",
        source,
    )
    texts = {"lab.py": marked, "assignment.toml": manifest, "checks/test_hidden.py": checks}
    texts["handout.md"] = "# Lab\n"
    write_tree(root / "solutions/lab", {name: text.encode() for name, text in texts.items()})
    grader = Grader(launcher, assignment := Assignment(Course.find(root), "lab"))

    def graded(*edits, files=None):
        work = source
        for old, new in zip(edits[::2], edits[1::2], strict=True):
            assert old in work
            work = work.replace(old, new)
        return grader.grade(locate(assignment, files or {"lab.py": work.encode()}))

    return graded


@pytest.fixture(scope="module")
def graded(launcher, tmp_path_factory):
    return grading(launcher, tmp_path_factory.mktemp("course"), SOURCE, MANIFEST, CHECKS)


@pytest.mark.parametrize(
    "edits",
    [
        ("2 * x", "x + x"),
        ("np.log2(COUNTS)", IN_A_LOOP % "log2"),
        ("[double(x) for x in levels]", "map(double, levels)"),
        ("range(0, n, 3), dict.fromkeys(range(n)).keys()", "np.arange(0, n, 3), [*range(n)]"),
    ],
)
def test_right_work_gets_full_marks(graded, edits):
    assert graded(*edits).score == 11


@pytest.mark.parametrize(
    ("target", "edits"),
    [
        ("levels", ("np.log2", "np.log")),
        ("levels", ("np.log2", "np.lg2")),
        ("levels", ("np.log2(COUNTS)", "...")),
        ("levels", ("np.log2(COUNTS)", "np.log2(COUNTS")),
        (
            "levels",
            (
                "np.log2(COUNTS)",
                IN_A_LOOP % "log",
                "sum(levels)",
                "sum([*levels, 0][: levels.count(0) + 4])",
            ),
        ),
        ("levels", ("centred =", "alias = levels\nalias -= mean\ncentred =")),
        ("mean", ("sum(levels) / len(levels)", "levels.mean")),
        ("double", ("2 * x", "x * x")),
        ("Stack.push", ("self.items.append(item)", "self.items = [item]")),
        ("Stack.pop", ("self.items.pop()", "self.items[0] if self.items else None")),
        ("Stack.__iter__", ("reversed(self.items)", "self.items[::-1]")),
        (
            "countdown",
            (
                *("import numpy", "from heapq import *\nfrom math import *\nimport numpy"),
                *("range(n, 0, -1)", "nlargest(n, range(n + 1))"),
            ),
        ),
    ],
)
def test_one_mistake_costs_once(graded, target, edits):
    assert lost(graded(*edits)) == {target}


def test_a_second_mistake_is_not_hidden_by_the_first(graded):
    assert lost(graded("np.log2", "np.log", "/ len(levels)", "/ 3")) == {"levels", "mean"}


def test_a_notebook_may_use_a_name_again_once_a_variable_is_made(graded):
    texts = (
        SOURCE.replace("mean =", "n = 4\n\n\nmean =").replace("len(levels)", "n").split("\n\n\n")
    )
    cells = [{"cell_type": "code", "source": each} for each in [*texts, "n = 5"]]
    result = graded(files={"lab.ipynb": json.dumps({"nbformat": 4, "cells": cells}).encode()})
    assert (result.score, result.holds) == (11, [])


def test_the_cell_of_a_class_has_its_decorator():
    text = "@dataclass\nclass Pair:\n    a: int\n\n\ndef after():\n    pass\n"
    slot = Slot("code", "Pair", "lab.py")
    assert slot.read(text) == "@dataclass\nclass Pair:\n    a: int"
    assert slot.put(text, slot.read(text)).count("@dataclass") == 1


def test_a_generator_that_never_ends_is_told_so(graded):
    result = graded("range(n, 0, -1)", "iter(int, 1)")
    assert lost(result) == {"countdown"} and "Where should it stop?" in said(result)
