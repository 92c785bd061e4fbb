from functools import cache

import pytest

from autograder.course.assignment import Assignment
from autograder.release.gradescope.building import build_zip
from tests.support import COURSE


@pytest.fixture(scope="session")
def zip_of(tmp_path_factory):
    @cache
    def build(name):
        out = tmp_path_factory.mktemp("zip") / f"{name}.zip"
        build_zip(Assignment(COURSE, name), out)
        return out

    return build
