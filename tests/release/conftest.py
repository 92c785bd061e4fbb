import shutil
from functools import cache

import pytest

from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.files import write_tree
from autograder.release.kit_files import kit_files
from tests.support import COURSE, ROOT


@pytest.fixture(scope="session")
def files_of():
    return cache(lambda name: kit_files(Assignment(COURSE, name)))


@pytest.fixture
def kit(files_of, tmp_path):
    """An untouched Markov kit, in a folder with an awkward name."""
    write_tree(folder := tmp_path / "Zoë's work", files_of("markov"))
    return folder


@pytest.fixture
def solved(kit, perfect):
    write_tree(kit, perfect("markov"))
    return kit


@pytest.fixture
def own_course(tmp_path):
    """A course of the Markov assignment alone, to edit."""
    for part in ("solutions/markov", "data/markov"):
        shutil.copytree(ROOT / part, tmp_path / "course" / part)
    return Course(tmp_path / "course")
