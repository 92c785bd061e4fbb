import shutil
from contextlib import ExitStack

import pytest

from autograder.classroom.model.cohort import Cohort
from autograder.classroom.run import run_class
from autograder.classroom.settings import Options
from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.files import write_tree
from tests.classroom.support import IDS, PARTLY, grade_once, own_work, write_course, zipped


@pytest.fixture(scope="session")
def gc(tmp_path_factory):
    return Assignment(Course.find(write_course(tmp_path_factory.mktemp("course"))), "gc")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def download_of(tmp_path):
    """Makes the download afresh, as a zip or a folder."""

    def make(files, as_zip=True):
        if as_zip:
            (tmp_path / "download.zip").write_bytes(zipped(files))
            return tmp_path / "download.zip"
        shutil.rmtree(tmp_path / "download", ignore_errors=True)
        write_tree(tmp_path / "download", files)
        return tmp_path / "download"

    return make


@pytest.fixture
def run(gc, out, download_of):
    """Grades these files as the download, and gives the graded class."""
    with ExitStack() as rooms:

        def run(files, as_zip=True, **options):
            options = {"course": gc.course.root, "out": out} | options
            return rooms.enter_context(
                run_class(Options("gc", download_of(files, as_zip), **options)).cohort
            )

        yield run


@pytest.fixture(scope="session")
def graded_folder(gc, tmp_path_factory):
    """The students of IDS, with nothing marked. The first of them fails the hidden check."""
    files = own_work(*IDS) | {"007/composition.py": PARTLY}
    return grade_once(gc, files, tmp_path_factory.mktemp("graded"))


@pytest.fixture
def cohort(graded_folder, out):
    """A copy of `graded_folder`, as `out`."""
    with Cohort(shutil.copytree(graded_folder, out)) as cohort:
        yield cohort
