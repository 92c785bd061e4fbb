import os
from functools import cache

os.environ["OPENBLAS_NUM_THREADS"] = "1"
# Tests meet the shipped data, even after `make data`.
os.environ["AUTOGRADER_DOWNLOADS"] = os.path.join(os.path.dirname(__file__), "no downloads")

import pytest
from hypothesis import HealthCheck, settings

from autograder.course.assignment import Assignment
from autograder.grading.grader import Grader
from autograder.grading.preparing import with_outputs
from autograder.sandbox.launcher import Launcher
from autograder.submission.locating import locate
from tests.support import COURSE

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def launcher():
    with Launcher(COURSE.private_paths) as started:
        yield started


@pytest.fixture(scope="session")
def grader_of(launcher):
    """grader_of(name, data=None)"""

    @cache
    def grader(name, data=None):
        return Grader(launcher, Assignment(COURSE, name, data))

    return grader


@pytest.fixture(scope="session")
def perfect(launcher, grader_of):
    """perfect(name, data=None): the reference as a whole submission, by file name."""

    @cache
    def files(name, data=None):
        assignment = grader_of(name, data).assignment
        return with_outputs(launcher, assignment, assignment.solution.files).files

    return files


@pytest.fixture(scope="session")
def grade_changed(grader_of, perfect):
    """Grade the reference with text appended to some files, and others replaced or (None) gone."""

    def grade(name, append=None, replace=None, data=None):
        files = perfect(name, data) | (replace or {})
        for file, text in (append or {}).items():
            files[file] = files.get(file, b"") + b"\n" + text.encode()
        grader = grader_of(name, data)
        kept = {file: content for file, content in files.items() if content is not None}
        return grader.grade(locate(grader.assignment, kept))

    return grade
