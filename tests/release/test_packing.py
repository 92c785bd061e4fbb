import json
import os
import re
import zipfile

import pytest

from autograder.files import write_tree
from autograder.grading.grader import Grader
from autograder.grading.program import Program
from autograder.kit.checking import open_assignment
from autograder.kit.packing import changed_data, pack
from autograder.submission.locating import open_submission
from tests.release.support import append, edit, python

FLAG = b"Name: Ada Example\nID: 1\nHours: 3\nI pledge: yes\n"


@pytest.fixture
def finished(solved):
    (solved / "FLAG.txt").write_bytes(FLAG)
    for path in solved.glob("README.problem*.txt"):
        path.write_text(re.sub(r"(?m)^## .*", r"\g<0>\nBecause.", path.read_text()))
    for path in solved.glob("*.py"):
        os.utime(path, (0, 0))  # before the outputs
    return solved


@pytest.fixture
def lacking(launcher, grader_of):
    grader = Grader(launcher, grader_of("markov").assignment, public=True)
    return lambda kit: re.findall("(?m)^  (.*)", pack(grader, kit)[1])


def test_every_answer_is_shown_as_read_and_an_unclear_one_is_named_before_hand_in(kit, lacking):
    typed = (
        'p1a_ill = "34.3%"\np3e_stay_W = 7\np3e_stay_S = "33.3 (1/0.03)"\np1a_formula = prev sens\n'
    )
    (kit / "answers.toml").write_text(typed)
    complaint = 'Line 3: p3e_stay_S is "33.3 (1/0.03)", which could mean 33.3 alone, or 33.3 * ('
    told = " ".join(python(kit, "grade.py", "answers.toml").stdout.split())
    for line in (
        "p1a_ill: 34.3% is read as 0.343",
        "p3e_stay_W=7",
        "prev sens is read as prev * sens",
    ):
        assert line in told
    assert told.count(complaint) == 1 and "should be" not in told
    assert sum(complaint in gap for gap in lacking(kit)) == 1


def test_the_zip_holds_all_the_work_and_gets_full_marks(finished, grader_of):
    (finished / "language.py").rename(finished / "moved.py")
    own = {"language.py": b"from moved import *\n", "plots/runs.png": b"\x89PNG"}
    write_tree(finished, own | {"markov-submission.zip": b"an earlier one", ".venv/x.py": b""})
    os.utime(finished / "language.py", (0, 0))
    (finished / "data-stamp.json").unlink()
    done = python(finished, "grade.py", "pack")
    assert done.returncode == 0 and "Nothing is missing" in done.stdout
    grader, packed = grader_of("markov"), finished / "markov-submission.zip"
    with zipfile.ZipFile(packed) as archive:
        expected = {*grader.assignment.manifest.hand_in, *own, "moved.py", "data-stamp.json"}
        assert set(archive.namelist()) == expected
    assert grader.grade(packed).percent == 100


def test_an_untouched_kit_lacks_every_part(kit):
    done, manifest = python(kit, "grade.py", "pack"), open_assignment(kit).manifest
    assert done.returncode == 1 and (kit / "markov-submission.zip").exists()
    for name in (*manifest.module_of, *manifest.outputs, "answers.toml"):
        assert f"  {name}: not started (" in done.stdout
    for name in (*manifest.write_ups.values(), "FLAG.txt"):
        assert name in done.stdout.partition("It is not complete")[2]


def test_only_the_outputs_of_code_that_has_changed_since_are_named(finished, lacking):
    for script in ("language.py", "analyze_sequence.py"):
        assert python(finished, "grade.py", "run", script).returncode == 0
    append(finished / "language.py", "def unused(): pass  # changes no text")
    edit(finished / "generate_HMM_sequence.py", "import random", "import random, math")
    (found,) = lacking(finished)
    assert "HMM_sequence.py has changed since it made nucleotide_sequence.txt." in found


@pytest.mark.parametrize(
    ("file", "content", "gap"),
    [
        ("nucleotide_sequence.txt", b"\n", "mend: nucleotide_sequence.txt"),
        (
            "README.problem1.txt",
            b"## 1a (2)\n> Q\nA\n## 1b (3)\n> Q\n\n",
            "Written 1b has no answer",
        ),
        ("FLAG.txt", FLAG.replace(b"yes", b""), "not signed"),
        ("answers.toml", b"p1a_ill = 0.5", "mend: answers.toml"),
    ],
)
def test_one_gap_is_named_alone(finished, lacking, file, content, gap):
    (finished / file).write_bytes(content)
    (found,) = lacking(finished)
    assert gap in found


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_as_windows_saves_them_are_complete(finished, lacking, encoding):
    for name in ("FLAG.txt", "answers.toml", "README.problem1.txt", "HMM.parameters.txt"):
        (finished / name).write_text((finished / name).read_text(), encoding, newline="\r\n")
    (finished / "README.problem2.txt").unlink()
    (finished / "README.problem2.pdf").write_bytes(b"%PDF")
    assert lacking(finished) == changed_data(finished, open_assignment(finished)) == []


def test_edited_data_is_named(kit):
    append(kit / "paradise.lost.txt", "A line of my own.")
    (warning,) = changed_data(kit, open_assignment(kit))
    assert warning.startswith("paradise.lost.txt is not the file that was handed out")


USES_FILES = """
import pathlib, numpy
def before(function, action):
    return lambda *arguments: (action(), function(*arguments))[1]
build_dict = before(build_dict, lambda: numpy.savetxt("figures/counts.txt", [1]))
display_dict = before(display_dict, lambda: pathlib.Path("results/new/x").write_text("x"))
collect_counts = before(collect_counts, lambda: open(r".\\Paradise.Lost.TXT").close())
generate_next_character = before(generate_next_character, lambda: open({book!r}).close())
"""


def test_the_kit_and_the_zip_agree_on_folders_that_only_the_student_has(finished, grader_of):
    (finished / "results/new").mkdir(parents=True)
    append(finished / "language.py", USES_FILES.format(book=str(finished / "paradise.lost.txt")))
    # Unconfined, as on a student's own machine.
    report = python(finished, "grade.py", AUTOGRADER_NO_FORK="1").stdout
    assert "Still to do or mend: 1 part" in report and "Write just 'paradise.lost.txt'" in report
    python(finished, "grade.py", "pack")
    rows = grader_of("markov").grade(finished / "markov-submission.zip").rows
    assert {row.target for row in rows if row.score < row.max_score} == {"generate_next_character"}


def test_a_packed_notebook_is_out_of_otters_way_and_changes_no_mark(finished, lacking, grader_of):
    cell = {"cell_type": "code", "source": "random = None\ndef build_dict(contents, k): return 0"}
    (finished / "mine.ipynb").write_text(json.dumps({"cells": [cell]}))
    assert not lacking(finished)
    with zipfile.ZipFile(packed := finished / "markov-submission.zip") as archive:
        assert "notebooks-not-graded/mine.ipynb" in archive.namelist()
    assert grader_of("markov").grade(packed).percent == 100


def test_no_two_files_of_a_child_differ_only_in_case_where_that_is_ignored(
    launcher, grader_of, monkeypatch
):
    assignment = grader_of("markov").assignment
    work = open_submission(assignment, {"LANGUAGE.PY": assignment.solution.files["language.py"]})
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", "win32")
        files = Program(launcher, assignment, work).files_for("language.py")
    assert [name for name in files if name.casefold() == "language.py"] == ["language.py"]
