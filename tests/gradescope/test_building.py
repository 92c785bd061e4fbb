import shutil
import stat
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.errors import GraderFault, Refused
from autograder.release.gradescope import bundle
from autograder.release.gradescope.building import build_zip
from autograder.reports.results_json import without_marks
from autograder.text import printable
from tests.gradescope.helpers import shown_to_students
from tests.support import COURSE, ROOT, autograder


@pytest.fixture
def course(tmp_path):
    for part in ("solutions/markov", "data/markov"):
        shutil.copytree(ROOT / part, tmp_path / "course" / part)
    shutil.copy(ROOT / "constraints.txt", tmp_path / "course")
    return Course(tmp_path / "course")


def test_the_zip_holds_one_assignment_and_is_closed_to_others(zip_of):
    assert stat.S_IMODE(zip_of("markov").stat().st_mode) == 0o600
    with zipfile.ZipFile(zip_of("markov")) as archive:
        names = archive.namelist()
        assert archive.getinfo("run_autograder").external_attr >> 16 & stat.S_IXUSR
        assert b"otter" not in archive.read("requirements.txt")
    assert {"setup.sh", "otter_config.json", "constraints.txt"} <= set(names)
    assert {name.split("/")[2] for name in names if name.startswith("course/")} == {"markov"}
    assert not [name for name in names if name.endswith(".pyc") or "_course/" in name]


def test_the_same_course_gives_the_same_zip(zip_of, course, tmp_path):
    build_zip(Assignment(course, "markov"), tmp_path / "again.zip")
    with zipfile.ZipFile(zip_of("markov")) as first, zipfile.ZipFile(tmp_path / "again.zip") as new:
        assert [(e.filename, e.CRC, e.date_time) for e in first.infolist()] == [
            (e.filename, e.CRC, e.date_time) for e in new.infolist()
        ]


def test_the_command_packs_other_data_and_describes_it(course, tmp_path):
    folder = shutil.copytree(ROOT / "data/markov", tmp_path / "mine/markov")
    book = folder / "paradise.lost.txt"
    book.write_text(book.read_text() + "And one line more.\n", "utf-16")
    out, chosen = tmp_path / "new/m.zip", Assignment(course, "markov", folder.parent).data
    options = ("--out", out, "--data", folder.parent, "--course", course.root, "--minutes", 20)
    ended = autograder("gradescope", "markov", *options)
    assert ended.returncode == 0, ended.stderr
    assert f"\nData: the files in {folder} ({chosen.in_use.fingerprint})" in ended.stdout

    shutil.rmtree(folder)
    shutil.unpack_archive(out, source := tmp_path / "source")
    (unpacked,) = bundle.unpacked_editions(source)
    assert (unpacked.data.in_use, unpacked.data.texts) == (chosen.in_use, chosen.texts)
    assert unpacked.shipped_data.in_use.practice and not unpacked.data.in_use.practice
    assert " 1170 " in (source / "run_autograder").read_text()

    (source / "data/markov/paradise.lost.txt").write_text("Another text.")
    with pytest.raises(GraderFault, match="have changed"):
        bundle.unpacked_editions(source)


def test_a_course_that_fails_its_own_reference_leaves_the_old_zip(course, tmp_path):
    (course.source("markov") / "checks/test_hidden.py").write_text("raise KeyError('slip')")
    (out := tmp_path / "m.zip").write_text("old")
    with pytest.raises(GraderFault, match=r"(?s)cannot be loaded.*slip"):
        build_zip(Assignment(course, "markov"), out, check=True)
    assert out.read_text() == "old"


def test_a_name_that_is_no_zips_is_refused(tmp_path):
    with pytest.raises(Refused, match=r"ends in \.zip"):
        build_zip(Assignment(COURSE, "markov"), tmp_path / "language.py")


def test_without_otter_the_message_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setattr(bundle.metadata, "distributions", lambda name: [])
    with pytest.raises(Refused, match=r'pip install "otter-grader\[grading\]==7.0.0"'):
        build_zip(Assignment(COURSE, "markov"), tmp_path / "m.zip")


@given(st.text())
def test_no_cause_of_a_fault_changes_what_students_see(cause):
    results = bundle.with_score(bundle.fault(cause))
    assert shown_to_students(results) == shown_to_students(bundle.with_score(bundle.fault("")))
    assert results["tests"][0]["output"] == printable(cause.strip())


@given(st.lists(st.integers(0, 40).map(lambda quarters: quarters / 4)))
def test_a_broken_check_leaves_the_other_rows_their_points(scores):
    content = without_marks("A check broke.", fault=True)
    results = bundle.with_score(content | {"tests": [{"score": score} for score in scores]})
    assert results["score"] == sum(scores)
    assert "not a mark" in results["output"]
    assert bundle.with_score(results) == results
