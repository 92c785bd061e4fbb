"""A small course with short limits, so that runaway submissions end quickly."""

import shutil
from pathlib import Path

import pytest

from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.files import write_tree
from autograder.grading.grader import Grader

collect_ignore = ["toy"]


@pytest.fixture(scope="session")
def toy_course():
    return Course(Path(__file__).parent / "toy")


@pytest.fixture(scope="session")
def toy(toy_course):
    return Assignment(toy_course, "toy")


@pytest.fixture
def toy_copy(toy_course, tmp_path):
    """The course in a folder that the test may change."""
    return Course(shutil.copytree(toy_course.root, tmp_path / "course"))


@pytest.fixture
def right(toy):
    return toy.solution.files | {"bases.txt": b"ACGT\nTTGA\n"}


@pytest.fixture
def hand_in(right, tmp_path):
    """Write the right submission to a folder, changed as in `grade_changed`."""

    def write(append=None, replace=None, name="student"):
        files = right | (replace or {})
        for file, text in (append or {}).items():
            files[file] = files.get(file, b"") + b"\n" + text.encode()
        write_tree(tmp_path / name, {n: c for n, c in files.items() if c is not None})
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def toy_grader(launcher, toy):
    return Grader(launcher, toy, pictures=True)


@pytest.fixture
def grade(toy_grader, hand_in):
    return lambda append=None, replace=None: toy_grader.grade(hand_in(append, replace))
