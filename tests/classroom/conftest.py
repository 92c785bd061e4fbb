import shutil

import pytest

from autograder.classroom.batch.writeups import Answer
from autograder.classroom.marking.marks import MarkSheets
from autograder.classroom.run import Options, run_class
from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.files import write_tree
from tests.classroom.support import GIVEN, IDS, STUDENTS, enter_marks, write_course, zipped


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
    def run(files, as_zip=True, **options):
        options = {"course": gc.course.root} | options
        return run_class(Options("gc", download_of(files, as_zip), out, **options))

    return run


@pytest.fixture
def read(gc, tmp_path):
    """Reads the marks in a folder whose sheet has been filled in with GIVEN."""

    def read(present=IDS, changed=()):
        sheets = MarkSheets(tmp_path, gc.manifest.written)
        answers = {
            STUDENTS[id]: {
                "1b": Answer(text="-2", version="bbbbbb" if id in changed else "aaaaaa"),
                "1c": Answer(text="", version="aaaaaa"),
            }
            for id in present
        }
        marks = sheets.update(STUDENTS.values(), answers)
        found = {(s.id, f"Q{q}"): (m.points, m.comment) for (s, q), m in marks.items()}
        return {key: mark for key, mark in found.items() if mark[0] is not None}, sheets.problems

    read()
    enter_marks(tmp_path, GIVEN | {("'=1+1", "Q1b"): GIVEN["=1+1", "Q1b"]})
    return read
