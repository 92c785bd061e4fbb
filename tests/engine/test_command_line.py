import json
import subprocess
import sys

import pytest

from tests.support import ROOT, autograder


@pytest.fixture
def run(toy_course):
    return lambda *arguments: autograder(*arguments, "--course", toy_course.root)


def test_exit_status_and_results(run, hand_in, tmp_path):
    work, file = hand_in({"sums.py": "def largest(v): return min(v)"}), tmp_path / "results.json"
    graded = run("grade", "toy", work, "--json", file, "--min", 72)
    assert graded.returncode == 0
    for line in (
        "8 of 11 autograded points (72%)",
        "Fix first: largest",
        "Hint: That is the small",
    ):
        assert line in graded.stdout
    results = json.loads(file.read_text())
    assert results["score"] == sum(row["score"] for row in results["tests"]) == 8
    assert {tuple(r["tags"]) for r in results["tests"] if r["status"] == "failed"} == {("largest",)}
    assert "Practice data: three numbers" in results["output"]
    assert "Pending" in results["output"]
    assert run("grade", "toy", work, "--min", 73).returncode == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("toys", "."), "Choose from: toy"),
        (("toy", "nowhere"), "no folder or zip"),
        (("toy", ROOT / "docs", "--data", "nowhere"), "no such folder"),
        (("all", ROOT / "docs"), "no file of any assignment"),
    ],
)
def test_a_wrong_call_exits_with_2(run, arguments, cause):
    refused = run("grade", *arguments)
    assert (refused.returncode, cause in refused.stderr) == (2, True)


def test_a_refusal_replaces_an_earlier_results_file(run, tmp_path):
    (file := tmp_path / "results.json").write_text('{"score": 11}')
    run("grade", "toy", file, "--json", file)
    assert "score" not in json.loads(file.read_text())


def test_other_data_is_used_and_named(run, hand_in, tmp_path):
    (tmp_path / "data/toy").mkdir(parents=True)
    (tmp_path / "data/toy/numbers.txt").write_text("4 5\r\n", "utf-16")
    work = hand_in({"sums.py": "assert open('numbers.txt').read() == '4 5\\n'"})
    graded = run("grade", "all", work, "--data", tmp_path / "data", "--min", 100)
    assert graded.returncode == 0
    assert f"Data: the files in {tmp_path}/data/toy" in graded.stdout


def test_run_makes_a_complete_submission(run, tmp_path):
    assert "$ python other.py\n6\n" in run("run", "toy", "--out", tmp_path / "out").stdout
    assert run("grade", "toy", tmp_path / "out", "--min", 100).returncode == 0
    assert run("run", "toy", "--out", tmp_path / "out").returncode == 2


def test_checks_run_under_plain_pytest(toy, hand_in):
    work = hand_in({"sums.py": "def largest(v): return 0"})
    command = ["pytest", "-p", "autograder.grading.plugin", toy.checks, f"--submission={work}"]
    run = subprocess.run([sys.executable, "-m", *command], capture_output=True, text=True)
    assert "2 failed, 8 passed" in run.stdout


def test_verify_finds_no_gap_in_a_sound_assignment(run):
    verified = run("verify")
    assert (verified.returncode, "No gaps" in verified.stdout) == (0, True)


def test_verify_names_inconsistencies_before_it_grades_anything(toy_copy):
    for file, old, new in (
        ("assignment.toml", "points = 8", "points = 9"),
        ("rubric.toml", "points = 1", "points = 2"),
        ("mistakes.toml", '"sum(values)",', '"sum(numbers)",'),
    ):
        path = toy_copy.source("toy") / file
        path.write_text(path.read_text().replace(old, new))
    verified = autograder("verify", "toy", "--course", toy_copy.root)
    assert verified.returncode == 1 and "nonsense" not in verified.stdout
    for gap in ("problem 1 adds up to 8 points, not 9", "2b add up to 2", "first-left-out"):
        assert gap in verified.stdout


def test_verify_reports_each_kind_of_gap(toy_copy):
    for file, old, new in (
        ("mistakes.toml", '["max", "min"]', '["max(values)", "max(*values, 0)"]'),
        ("mistakes.toml", 'symptom = "holds"', 'symptom = "never"'),
        (
            "mistakes.toml",
            '[" / ", " // "]',
            '["return", "globals()[\'largest\'] = min; return 1 +"]',
        ),
        ("correct/libraries/other.py", "partial(mul, by)", "partial(mul, 2)"),
        ("checks/test_public.py", "student.expect([1, 2, 4], returns=7)", "student.call([1])"),
    ):
        path = toy_copy.source("toy") / file
        path.write_text(path.read_text().replace(old, new))
    verified = autograder("verify", "toy", "--course", toy_copy.root)
    assert verified.returncode == 1
    for gap in (
        "smallest: loses no marks on largest",
        "one-line: does not get its hint",
        "rounded-down: also costs “largest",
        "libraries: fails “scaler",
        "nonsense None",
        ": gets marks on “total",
    ):
        assert gap in verified.stdout
