import shutil

import pytest

from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.files import write_tree
from tests.classroom.support import write_course, zipped
from tests.lms.support import take_in


@pytest.fixture(scope="session")
def gc(tmp_path_factory):
    return Assignment(Course.find(write_course(tmp_path_factory.mktemp("course"))), "gc")


@pytest.fixture(params=["zip", "folder"])
def read(request, gc, tmp_path):
    """Reads a class from its files, once as a zip and once unpacked."""

    def read(files, assignment=gc, **options):
        path = tmp_path / "download"
        shutil.rmtree(path, ignore_errors=True)
        if request.param == "zip":
            path = tmp_path / "download.zip"
            path.write_bytes(zipped(files))
        else:
            write_tree(path, files)
        return take_in(path, assignment, **options)

    return read
