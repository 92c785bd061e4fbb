"""The program, installed with no checkout. Its dependencies are borrowed from this environment."""

import json
import runpy
import shutil
import sys
import sysconfig
import tarfile
import venv
import zipfile

import pytest
import yaml

from autograder.cli.authors import TOOLING
from autograder.files import write_tree
from tests.authoring.guide import follow_the_guide
from tests.release.support import append, edit, python, run
from tests.support import COURSE, ROOT, autograder

SOURCES = ("autograder", "solutions", "data", "docs")
FILES = (*TOOLING, "constraints.txt")
SPY = """
def build_dict(contents, k):
    return open({path!r}).read()
"""


def succeed(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkout")
    for name in SOURCES:
        clutter = shutil.ignore_patterns("__pycache__", "downloads")
        shutil.copytree(ROOT / name, folder / name, ignore=clutter)
    write_tree(folder, {name: (ROOT / name).read_bytes() for name in FILES})
    write_tree(folder, {"data/downloads/markov/book.txt": b"not ours to pass on"})
    return folder


def build(source, kind, out):
    code = f"import hatchling.build as b; print(b.build_{kind}({str(out)!r}))"
    return out / succeed(python(source, "-P", "-c", code)).stdout.strip()


def borrowing_venv(folder):
    venv.create(folder)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return packages


def install(folder, requirement):
    packages = borrowing_venv(folder)
    offline = ("--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir", "--no-compile")
    pip = (folder / "bin/python", "-m", "pip", "install", "--ignore-installed", *offline)
    succeed(run(folder, *pip, requirement))
    return folder / "bin/autograder", packages / "autograder/_course"


def test_the_wheel_from_the_sdist_grades_hides_releases_and_copies(checkout, tmp_path, perfect):
    with tarfile.open(build(checkout, "sdist", tmp_path)) as archive:
        archive.extractall(tmp_path / "sdist", filter="data")
    wheel = build(next((tmp_path / "sdist").iterdir()), "wheel", tmp_path)
    program, course = install(tmp_path / "venv", wheel)
    assert (course / "constraints.txt").exists()

    write_tree(work := tmp_path / "work", perfect("markov"))
    append(work / "language.py", SPY.format(path=str(course / "solutions/markov/language.py")))
    succeed(run(work, program, "grade", "markov", ".", "--json", tmp_path / "spy.json"))
    rows = json.loads((tmp_path / "spy.json").read_text())["tests"]
    failed = [row for row in rows if row["score"] < row["max_score"]]
    assert {row["tags"][0] for row in failed} == {"build_dict"}
    assert all("PermissionError" in row["output"] for row in failed)

    succeed(run(tmp_path, program, "release", "markov", "--out", "kits", "--practice"))
    assert not list((tmp_path / "kits").rglob("_course"))

    succeed(run(tmp_path, program, "copy-course", "mine"))
    copied = sorted(path.name for path in (tmp_path / "mine/solutions").iterdir())
    assert copied == sorted(COURSE.names)
    assert all((tmp_path / "mine" / name).exists() for name in FILES)
    assert not list((tmp_path / "mine").rglob("_course"))
    edit(tmp_path / "mine/solutions/markov/assignment.toml", "A rare disease", "A new title")
    done = run(work, program, "grade", "markov", ".", "--course", "../mine", "--public")
    assert "Problem 1: A new title" in succeed(done).stdout


def test_the_guide_to_a_new_assignment_works_from_a_wheel(checkout, tmp_path):
    program, _ = install(tmp_path / "venv", build(checkout, "wheel", tmp_path))
    refused = run(tmp_path, program, "new", "gc")
    assert refused.returncode == 2 and "copy-course" in refused.stderr
    assert "either-base" in follow_the_guide(program, tmp_path)
    handout = (tmp_path / "my-course/kits/gc/handout.md").read_text()
    assert "**Answer 1b** (2 points). A genome is " in handout
    assert "41%" not in handout and "<<" not in handout


def test_the_guide_to_a_new_assignment_works_in_a_checkout(checkout, tmp_path):
    shutil.copytree(checkout, clone := tmp_path / "clone")
    program = tmp_path / "autograder"  # as an editable install would have it
    program.write_text(f'#!/bin/sh\nPYTHONPATH="{clone}" "{sys.executable}" -Pm autograder "$@"')
    program.chmod(0o755)
    follow_the_guide(program, clone, skipped=1)
    succeed(run(clone, program, "stubs", "gc"))
    assert "A genome is 41% G or C" in (clone / "assignments/gc/handout.md").read_text()


@pytest.mark.skipif(not shutil.which("git"), reason="git is not on PATH")
def test_an_install_from_a_git_url_grades_with_no_checkout(checkout, tmp_path, perfect):
    shutil.copytree(checkout, clone := tmp_path / "clone")
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
    for command in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "All"]):
        succeed(run(clone, "git", *command))
    program, _ = install(tmp_path / "venv", f"git+{clone.as_uri()}")
    shutil.rmtree(clone)
    write_tree(tmp_path / "work", perfect("markov"))
    assert "(100%)" in succeed(run(tmp_path, program, "grade", "markov", "work")).stdout


def test_a_wheel_has_no_downloads_and_an_editable_one_no_course(checkout, tmp_path):
    with zipfile.ZipFile(build(checkout, "wheel", tmp_path)) as wheel:
        assert "autograder/_course/data/markov/paradise.lost.txt" in wheel.namelist()
        assert not [name for name in wheel.namelist() if "/downloads/" in name]
    hook = runpy.run_path(str(checkout / "hatch_build.py"))["CourseHook"]
    for version, has_course in (("standard", True), ("editable", False)):
        added = {}
        hook(checkout, {}, None, None, "", "wheel").initialize(version, {"force_include": added})
        assert bool(added) == has_course


def test_a_copy_keeps_the_downloads_and_overwrites_nothing(own_course, tmp_path):
    write_tree(own_course.downloads, {"markov/book.txt": b"downloaded"})
    command = ("copy-course", tmp_path / "copy", "--course", own_course.root)
    succeed(autograder(*command))
    assert (tmp_path / "copy/data/downloads/markov/book.txt").exists()
    again = autograder(*command)
    assert again.returncode == 2 and "not empty" in again.stderr


@pytest.mark.skipif(not shutil.which("make"), reason="make is not on PATH")
def test_a_copy_grades_with_its_own_make_and_its_own_grader(own_course, tmp_path):
    succeed(autograder("copy-course", copy := tmp_path / "copy", "--course", own_course.root))
    borrowing_venv(copy / ".venv").joinpath("a_checkout.pth").write_text(str(copy))
    (copy / ".venv/.grade").touch()
    report = succeed(run(copy, "make", "grade", AUTOGRADER_NO_FORK="1")).stdout
    assert "markov: " in report and "not started" in report
    workflow = yaml.safe_load((copy / ".github/workflows/course.yml").read_text())
    step = next(each["run"] for each in workflow["jobs"]["verify"]["steps"] if "run" in each)
    assert "(100%)" in succeed(run(copy, "sh", "-c", step)).stdout
