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

from autograder.errors import Refused
from autograder.files import write_tree
from autograder.grading.collecting import targets_named
from autograder.kit.checking import open_assignment
from autograder.kit.display import verbatim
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
    if module.name.rpartition(".")[2] not in ("forkserver", "confinement", "limits", "syscalls"):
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
    assert f"{hidden:g} are left to hidden checks" in report
    worth = sum(row.max_score for row in theirs.rows if row.target == "build_dict")
    assert re.search(rf"build_dict +worth {worth:g} +(failed|partly)", report)
    assert "%" not in report and "0/0" not in report
    assert "Fix first: build_dict" in report
    assert not (solved / ".venv").exists()


@pytest.mark.skipif(not shutil.which("make"), reason="make is not on PATH")
def test_the_workflow_passes_only_with_every_check_and_writes_a_summary(kit, perfect, tmp_path):
    workflow = yaml.safe_load((kit / ".github/workflows/grade.yml").read_text())
    step, summary = workflow["jobs"]["grade"]["steps"][-1]["run"], tmp_path / "job summary"
    environment = {"GITHUB_STEP_SUMMARY": str(summary), "PYTHON": sys.executable}
    done = run(kit, "sh", "-c", step, **environment)
    assert done.returncode != 0 and "open language.py, write build_dict" in done.stdout
    assert "**Not started." in summary.read_text()
    assert "| build\\_dict | worth " in summary.read_text()
    write_tree(kit, perfect("markov"))
    assert run(kit, "sh", "-c", step, **environment).returncode == 0
    edit(kit / "language.py", *OFF_BY_ONE)
    assert run(kit, "sh", "-c", step, **environment).returncode != 0


def test_plain_pytest_runs_each_check_once_with_its_message(solved, grader_of):
    edit(solved / "language.py", *OFF_BY_ONE)
    (solved / "random.py").write_text("mine = 1\n")
    public = [row for row in grader_of("markov").grade(solved).rows if not row.hidden]
    done = python(solved, "-P", "-m", "pytest")
    assert f"2 failed, {len(public) - 2} passed" in done.stdout
    assert 'result["cg"] is 2, but should be 1' in done.stdout
    assert "Still to do or mend" in done.stdout
    assert "autograder" not in done.stdout


@pytest.mark.parametrize("command", [["grade.py"], ["-P", "-m", "pytest"]])
def test_a_kit_works_in_a_folder_of_any_name(solved, tmp_path, command):
    moved = shutil.copytree(solved, tmp_path / "BIO [2027] $HOME" / "kit")
    done = python(moved, *command)
    assert done.returncode == 0 and "Every public check passes" in done.stdout, (
        done.stdout + done.stderr
    )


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


@pytest.mark.parametrize(
    ("pip", "said"),
    [
        ("sys.exit('NewConnectionError')", "NewConnectionError\nCheck your internet connection"),
        ("sys.exit('No space left on device')", "No space left on device\nMend that"),
        ("sys.exit('ResolutionImpossible')", "ResolutionImpossible\nIf your Python is newer"),
        ("open(sys.argv[-1], 'w').write('Could not fetch URL x: 403 No'); exit(1)", "refused: 403"),
        ("pass", "outside .venv"),
    ],
)
def test_a_failed_set_up_says_why_and_is_not_taken_for_done(kit, tmp_path, pip, said):
    venv.create(tmp_path / "bare")
    venv.create(kit / ".venv")
    (packages,) = kit.glob(".venv/lib/*/site-packages")
    (packages / "pip.py").write_text(f"import sys\nif 'install' in sys.argv: {pip}")
    for _ in range(2):
        done = run(kit, tmp_path / "bare/bin/python", "grade.py")
        assert done.returncode == 2 and said in done.stderr


def test_the_set_up_happens_once_and_hands_over_to_the_new_python(kit, tmp_path):
    venv.create(tmp_path / "bare")
    venv.create(kit / ".venv")
    # A stand-in for pip, which installs by pointing at this environment's packages.
    (packages,) = kit.glob(".venv/lib/*/site-packages")
    link = f"open({str(packages / 'here.pth')!r}, 'w').write({pytest.__path__[0] + '/..'!r})"
    obeys = "assert '--no-user' in sys.argv and 'PIP_TARGET' not in os.environ"
    (packages / "pip.py").write_text(f"import os, sys\nif 'install' in sys.argv: {obeys}; {link}")
    command = (tmp_path / "bare/bin/python", "grade.py", "pack")
    first, second = (run(kit, *command, PIP_USER="yes", PIP_TARGET="away") for _ in range(2))
    assert "Setting up" in first.stderr and "Packed" in first.stdout
    assert (second.stderr, second.stdout) == ("", first.stdout)


def test_one_function_gets_the_verdict_of_a_whole_run(solved):
    edit(solved / "language.py", *OFF_BY_ONE)
    _, whole = graded(solved)
    names = ("collect_counts", "Nucleotide_Sequence.txt")
    done = python(solved, "grade.py", *names, "--json", "../some.json", "--min", "100")
    some = json.loads((solved.parent / "some.json").read_text())["tests"]
    assert some == [row for row in whole["tests"] if row["tags"][0] in map(str.lower, names)]
    assert done.returncode == 1 and done.stdout.startswith("collect_counts: waiting (worth ")


def test_a_misspelt_function_is_refused_with_the_nearest(kit):
    manifest = open_assignment(kit).manifest
    assert targets_named(["./Language.py"], manifest) == manifest.modules["language.py"]
    with pytest.raises(Refused, match="Did you mean build_dict"):
        targets_named(["bild_dict"], manifest)


def test_run_takes_a_file_in_another_letter_case_as_the_checks_do(solved):
    for name in ("analyze_sequence.py", "generate_HMM_sequence.py"):
        (solved / name).rename(solved / name.upper())
    done = python(solved, "grade.py", "run", "analyze_sequence.py")
    assert done.returncode == 0 and "Mean run lengths" in done.stdout, done.stderr


def test_run_names_what_is_unwritten_and_shows_only_the_students_own_errors(kit):
    done = python(kit, "grade.py", "run")
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert "This needs collect_counts, which is not written yet." in done.stderr
    (kit / "mine.py").write_text("import sys, tidy_text\nprint(sys.argv[1:])\n1 / 0")
    done = python(kit, "grade.py", "run", "mine.py", "--flag")
    assert "['--flag']" in done.stdout and "ZeroDivisionError" in done.stderr
    assert re.findall(r'File ".*?(\w+\.py)"', done.stderr) == ["mine.py"]


@given(st.text(alphabet="`~\n <>#a"))
def test_no_text_breaks_out_of_its_block_in_the_summary(text):
    assert [token.type for token in MarkdownIt().parse(verbatim(text))] == ["fence"]
