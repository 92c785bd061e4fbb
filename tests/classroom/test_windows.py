"""What Windows forbids, imitated: some names, and replacing a file that is open."""

import errno
import mimetypes
from pathlib import Path
from types import SimpleNamespace

import pytest

from autograder.classroom.site.live.server import make_app
from autograder.classroom.term import run_term
from autograder.errors import Refused
from autograder.grading.program import folder_of
from autograder.submission.locating import open_submission
from tests.classroom.support import PARTLY, RIGHT, columns, enter_marks, full_marks, own_work

UNFIT = [
    *("why?.txt", "a:b.py", 'say "so".txt', "CON", "aux.txt", "nul/x.txt", "com1 .tar.txt"),
    *("composition.py.", "notes./x.txt", "space ", "long/" * 40 + "x.txt"),
    *("Twin.txt", "twin.txt", "Both", "COMPOSITION.PY/x.txt"),
]
FIT = ["composition.py", "both/x.txt", "console.txt", "my aux.txt", "a.b/é.txt"]


@pytest.fixture
def folder_on(gc, monkeypatch):
    def folder_on(platform, files):
        work = open_submission(gc, files)
        monkeypatch.setattr("autograder.grading.program.sys", SimpleNamespace(platform=platform))
        return set(folder_of(gc, work, "composition.py"))

    return folder_on


def test_files_that_windows_cannot_hold_are_left_out(folder_on):
    files = dict.fromkeys([*UNFIT, *FIT], b"# A note\n") | {"composition.py": RIGHT}
    assert folder_on("win32", files) == set(FIT)
    assert folder_on("linux", files) == set(files)


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("import aux", ["aux.py"]),
        ("from con import x", ["con/tools.py"]),
        ("import tools", ["Tools.py", "tools.py"]),
        ("open('notes/why?.txt')", ["notes/why?.txt"]),
    ],
)
def test_code_that_needs_such_a_file_gets_no_mark_rather_than_a_lower_one(folder_on, line, names):
    files = dict.fromkeys(names, b"x = 1\n") | {"composition.py": f"{line}\n".encode() + RIGHT}
    with pytest.raises(Refused, match="grade this work on Linux"):
        folder_on("win32", files)


@pytest.fixture
def held(monkeypatch):
    """The names of the files that are open in Excel."""
    names, replace = set(), Path.replace

    def unless_held(path, target):
        if names & {path.name, target.name}:
            raise PermissionError(errno.EACCES, "Access is denied", str(path), None, str(target))
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", unless_held)
    return names


def test_open_files_are_named_and_hold_up_nothing_else(run, out, held):
    run(own_work("ann", "bo"))
    enter_marks(out, full_marks("ann"))
    later = own_work("ann", "bo", "cy") | {"bo/composition.py": PARTLY}
    held |= {"gradebook.csv", "marks.csv"}
    with pytest.raises(Refused, match=r"gradebook.csv and .*marks.csv .* such as Excel"):
        run(later)
    assert "reports/cy.html" in (out / "index.html").read_text()
    held.clear()
    cohort = run(later)
    assert columns(out, "total") == {"ann": ("10",), "bo": ("",), "cy": ("",)}
    assert {move.student for move in cohort.snapshot.moves} == {"ann", "bo", "cy"}
    assert "cy,Q1b" in (out / "marks.csv").read_text()
    assert not [*out.glob("edited-*"), *out.glob(".*.partial")]


def test_an_open_gradebook_of_the_term_is_named(cohort, tmp_path, held):
    run_term([cohort.folder], tmp_path / "term", None, 1, False)
    (tmp_path / "term" / "index.html").unlink()
    held.add("gradebook.csv")
    with pytest.raises(Refused, match=r"term.gradebook.csv .* such as Excel"):
        run_term([cohort.folder], tmp_path / "term", None, 1, False)
    assert (tmp_path / "term" / "index.html").exists()


def test_scripts_are_served_as_such_whatever_the_registry_says():
    mimetypes.add_type("text/plain", ".js")
    make_app(None)
    assert mimetypes.guess_type("marking.js")[0] == "text/javascript"
