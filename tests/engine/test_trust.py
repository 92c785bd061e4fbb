"""On a machine that cannot confine code."""

import json
import shutil
import subprocess
import sys

import pytest

from autograder.files import write_tree
from autograder.result import Result
from autograder.sandbox.launcher import NO_FORK
from tests.support import ROOT, autograder


@pytest.fixture
def unconfined(monkeypatch):
    monkeypatch.setenv(NO_FORK, "1")


@pytest.fixture
def ran(tmp_path):
    return tmp_path / "ran"


@pytest.fixture
def work(hand_in, ran):
    return hand_in({"sums.py": f"open({str(ran)!r}, 'w').close()"})


@pytest.mark.parametrize("checks", [[], ["--public"]])
def test_anothers_work_runs_only_with_trust(unconfined, toy_course, work, ran, tmp_path, checks):
    file = tmp_path / "results.json"
    command = ("grade", "toy", work, "--course", toy_course.root, "--json", file, *checks)
    refused = autograder(*command)
    assert refused.returncode == 2 and "--trust" in refused.stderr
    assert not ran.exists() and "score" not in json.loads(file.read_text())
    assert "with --trust, this code ran unconfined" in autograder(*command, "--trust").stdout
    recorded = json.loads(file.read_text())["extra_data"]
    assert (recorded["trust"], recorded["confinement"], ran.exists()) == (True, "none", True)


def test_so_it_is_under_pytest(unconfined, toy_course, work, ran):
    checks = toy_course.source("toy") / "checks/test_public.py"
    command = [sys.executable, "-m", "pytest", "-p", "autograder.grading.plugin", checks]
    command += ["-p", "no:cacheprovider", f"--submission={work}"]
    assert subprocess.run(command, capture_output=True).returncode == 2 and not ran.exists()
    assert subprocess.run([*command, "--trust"], capture_output=True).returncode == 0


def test_the_courses_own_folders_need_none(unconfined, toy_copy, right, tmp_path):
    write_tree(toy_copy.root / "assignments/toy", right)
    for own in ("assignments", "solutions/toy"):
        options = ("--course", toy_copy.root, "--json", tmp_path / "results.json")
        done = autograder("grade", "all", toy_copy.root / own, "--min", 100, *options)
        assert done.returncode == 0 and "--trust" not in done.stdout
        assert not json.loads((tmp_path / "results.json").read_text())["extra_data"]["trust"]


def test_what_is_put_among_them_is_not_the_courses_own(toy_copy, work):
    (toy_copy.root / "assignments").mkdir()
    (toy_copy.root / "assignments/toy").symlink_to(work)
    others = ("assignments/toy", "assignments/ann", "solutions/ann.zip", "solutions/toy/ann", ".")
    assert not [name for name in others if toy_copy.owns(toy_copy.root / name)]


def test_a_result_that_was_stored_without_it_opens(grade):
    assert not Result.model_validate_json(grade().model_dump_json(exclude={"trust"})).trust


@pytest.mark.skipif(not shutil.which("make"), reason="make is not on PATH")
@pytest.mark.parametrize("value", ["", "0", "no", "1"])
def test_make_trusts_only_when_told_to(value):
    done = subprocess.run(["make", "-n", "grade", f"TRUST={value}"], cwd=ROOT, capture_output=True)
    assert done.returncode == 0 and (b"--trust" in done.stdout) == (value == "1")
