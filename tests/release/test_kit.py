import json
import re
import shutil
import sys
import venv

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from autograder.release.kit.summary import verbatim
from autograder.reports.results_json import results
from tests.release.support import append, edit, marks, python, run

OFF_BY_ONE = ("range(len(contents) - k)", "range(len(contents) - k + 1)")
# Everything that Windows lacks, and every package that a kit does not install.
IMPORT_WITHOUT = """
import importlib, os, pkgutil, signal, socket, sys
import numpy, psutil, pytest, subprocess
UNIX = "fcntl grp pwd resource termios py_landlock pyseccomp"
for name in f"{UNIX} typer otter scipy yaml tomli_w flask".split():
    sys.modules[name] = None
del os.fork, os.sysconf, os.killpg, os.geteuid, signal.SIGKILL, signal.SIGUSR1, socket.send_fds
sys.path.insert(0, ".grader")
import autograder
for module in pkgutil.walk_packages(autograder.__path__, "autograder."):
    if module.name.rpartition(".")[2] not in ("forkserver", "confinement", "syscalls"):
        assert ".grader" in importlib.import_module(module.name).__file__
"""


def graded(kit, **variables):
    report = kit.parent / "results.json"
    done = python(kit, "grade.py", "--json", report, **variables)
    assert done.returncode == 0, done.stderr
    return done.stdout, json.loads(report.read_text())


@pytest.mark.parametrize("no_fork", ["", "1"], ids=["forked", "as on Windows and macOS"])
def test_the_kit_agrees_with_the_instructor_despite_stray_files(solved, grader_of, no_fork):
    edit(solved / "language.py", *OFF_BY_ONE)
    for stray in ("random.py", "numpy.py", "argparse.py"):
        (solved / stray).write_text("mine = 1\n")
    (solved / "analyze_sequence.py").rename(solved / "analyze_sequence (1).py")
    shutil.copy(solved / ".grader/stubs/analyze_sequence.py", solved)
    report, own = graded(solved, AUTOGRADER_NO_FORK=no_fork)
    theirs = grader_of("markov").grade(solved)
    assert marks(own) == marks(results(theirs))
    hidden = sum(row.max_score for row in theirs.rows if row.hidden)
    assert f"{hidden:g} points are left to hidden checks" in report
    assert "Fix first: build_dict" in report
    assert not (solved / ".venv").exists()


@pytest.mark.skipif(not shutil.which("make"), reason="make is not on PATH")
def test_the_workflow_writes_the_marks_to_the_job_summary(kit, tmp_path):
    workflow = yaml.safe_load((kit / ".github/workflows/grade.yml").read_text())
    step, summary = workflow["jobs"]["grade"]["steps"][-1]["run"], tmp_path / "job summary"
    done = run(kit, "sh", "-c", step, GITHUB_STEP_SUMMARY=str(summary), PYTHON=sys.executable)
    assert done.returncode == 0 and "not started" in done.stdout
    assert re.search(r"\*\*0 of [\d.]+ public points", summary.read_text())
    assert "| build\\_dict | 0/" in summary.read_text()


def test_plain_pytest_runs_each_check_once_with_its_message(solved, grader_of):
    edit(solved / "language.py", *OFF_BY_ONE)
    (solved / "random.py").write_text("mine = 1\n")
    public = [row for row in grader_of("markov").grade(solved).rows if not row.hidden]
    done = python(solved, "-P", "-m", "pytest")
    assert f"2 failed, {len(public) - 2} passed" in done.stdout
    assert 'result["cg"] is 2, but should be 1' in done.stdout
    assert f"{sum(row.score for row in public):g} of " in done.stdout
    assert "autograder" not in done.stdout


@pytest.mark.parametrize("command", [["grade.py"], ["-P", "-m", "pytest"]])
def test_a_kit_works_in_a_folder_of_any_name(solved, tmp_path, command):
    moved = shutil.copytree(solved, tmp_path / "BIO [2027] $HOME" / "kit")
    done = python(moved, *command)
    assert done.returncode == 0 and "public points (100%)" in done.stdout, done.stdout + done.stderr


def test_pytest_runs_a_check_without_the_one_it_comes_after(solved):
    done = python(solved, "-m", "pytest", ".", "-k", "file_statistics")
    assert done.returncode == 0 and "1 passed" in done.stdout, done.stdout
    assert "hidden checks" not in done.stdout  # a part of the checks gives no total


def test_otter_shows_a_failure_even_of_a_check_without_points(solved):
    append(solved / "language.py", "def collect_counts(contents, k):\n    return {}")
    done = python(solved, "-m", "otter", "check", "grade.py")
    assert done.stdout.count("Test case failed") == 1, done.stdout + done.stderr
    assert 'collect_counts("agggcagcgggcg", 2)' in done.stdout
    assert "left to hidden checks" in done.stdout


def test_nothing_that_a_student_runs_needs_unix_or_an_unlisted_package(kit):
    done = python(kit, "-P", "-c", IMPORT_WITHOUT)
    assert done.returncode == 0, done.stderr


def test_a_failed_set_up_says_why_and_is_not_taken_for_done(kit, tmp_path):
    venv.create(tmp_path / "bare")
    venv.create(kit / ".venv")
    # A stand-in for pip: it answers --version, and has no network.
    (packages,) = kit.glob(".venv/lib/*/site-packages")
    (packages / "pip.py").write_text("import sys; sys.exit('install' in sys.argv)")
    for _ in range(2):
        done = run(kit, tmp_path / "bare/bin/python", "grade.py")
        assert done.returncode == 2 and "Check your internet connection" in done.stderr


def test_the_set_up_happens_once_and_hands_over_to_the_new_python(kit, tmp_path):
    venv.create(tmp_path / "bare")
    venv.create(kit / ".venv")
    # A stand-in for pip, which installs by pointing at this environment's packages.
    (packages,) = kit.glob(".venv/lib/*/site-packages")
    link = f"open({str(packages / 'here.pth')!r}, 'w').write({pytest.__path__[0] + '/..'!r})"
    (packages / "pip.py").write_text(link)
    first, second = (run(kit, tmp_path / "bare/bin/python", "grade.py", "pack") for _ in range(2))
    assert "Setting up" in first.stderr and "Packed" in first.stdout
    assert (second.stderr, second.stdout) == ("", first.stdout)


@given(st.text(alphabet="`~\n <>#a"))
def test_no_text_breaks_out_of_its_block_in_the_summary(text):
    assert [token.type for token in MarkdownIt().parse(verbatim(text))] == ["fence"]
