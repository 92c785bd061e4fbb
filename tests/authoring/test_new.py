"""`autograder new`. tests/release/test_installs.py follows the guide to it."""

import tomllib
from pathlib import Path

import pytest

from autograder.cli.authors import new
from autograder.course.layout import Course
from autograder.errors import Refused
from autograder.files import write_tree
from tests.support import autograder


@pytest.fixture
def old_course(tmp_path):
    texts = tomllib.loads(Path(__file__).with_name("guide-0.3.0.toml").read_text())
    write_tree(tmp_path, {name: text.encode() for name, text in texts.items()})
    return tmp_path


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_an_assignment_from_the_guide_of_0_3_0_keeps_working(old_course):
    for command in (["stubs"], ["verify"], ["release", "--out", old_course / "kits"]):
        done = autograder(*command, "gc", "--course", old_course)
        assert done.returncode == 0, done.stdout + done.stderr
    graded = autograder("grade", "gc", old_course / "solutions/gc", "--course", old_course)
    assert "6 of 6" in graded.stdout


def test_a_new_assignment_comes_last_and_has_no_parameters(old_course):
    new("base-pairs_2", old_course)
    assert Course(old_course).names == ["gc", "base-pairs_2"]
    assert not list(old_course.glob("solutions/*/given.py"))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        *((name, "cannot name") for name in ("", "../up", "a/b", "GC", "my set", "2", "é", "a\n")),
        ("x" * 41, "cannot name"),
        *((name, "another use") for name in ("all", "downloads", "con", "com1")),
        *((name, "exists") for name in ("gc", "notes")),
    ],
)
def test_a_bad_or_taken_name_is_refused_and_nothing_changes(old_course, name, message):
    write_tree(old_course, {"solutions/Notes/mine.txt": b"mine"})
    before = contents(old_course)
    with pytest.raises(Refused, match=message):
        new(name, old_course)
    assert contents(old_course) == before
