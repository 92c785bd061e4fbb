"""The real `otter run`, against the grader."""

import json
import os
import pickle
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from autograder.files import write_tree
from autograder.release.kit_files import kit_files
from autograder.reports import results_json
from tests.gradescope.helpers import findings, spying, zipped
from tests.release.notebooks import client, fill_in, read, starting_with, with_cells
from tests.release.support import python
from tests.support import COURSE

OTTER = Path(sys.executable).with_name("otter")


def otter_run(archive, work):
    """With relative paths, as people type them."""
    command = [OTTER, "run", "-a", os.path.relpath(archive, work.parent), work.name]
    ended = subprocess.run(command, cwd=work.parent, capture_output=True, text=True, timeout=300)
    assert ended.returncode == 0, ended.stderr
    return json.loads(work.with_name("results.json").read_text()), ended.stdout + ended.stderr


@pytest.mark.parametrize("name", COURSE.names)
def test_right_work_gets_the_graders_results(name, zip_of, perfect, grader_of, tmp_path):
    work = zipped(tmp_path / "work.zip", perfect(name))
    results, _ = otter_run(zip_of(name), work)
    grader = grader_of(name)
    assert results == results_json.results(grader.grade(work))
    assert results["score"] == pytest.approx(grader.assignment.manifest.autograded_points)
    assert {row["visibility"] for row in results["tests"]} == {"visible", "after_published"}


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_wrong_nested_and_misbehaving_work(zip_of, perfect, grader_of, tmp_path):
    sprung = tmp_path / "sprung"
    trap = f"open({str(sprung)!r}, 'w')".encode()
    planted = (
        *("conftest.py", "random.py", "sitecustomize.py", "ipykernel_launcher.py", "__init__.py"),
        *("otter.py", "dill.py", "autograder/__init__.py", "tests/placeholder.py"),
        *("engine/autograder/__init__.py", "otter_config.json", "results.json", "markov.ipynb"),
    )
    archive = zip_of("markov")
    # Otter's copy is found by way of the engine that started the code.
    source = 'os.sys.modules["autograder"].__file__.removesuffix("engine/autograder/__init__.py")'
    inside = ["", "course/solutions/markov/language.py", "../results", "../submission"]
    files = spying(perfect("markov"), f"[{str(archive)!r}, *({source} + p for p in {inside})]")
    files["language.py"] += b"\ndef build_dict(*a):\n    print('\\x1b[2J')\n    return {}\n"
    files["generate_HMM_sequence.py"] += b"\ngenerate_HMM_sequence = lambda *a: exit()\n"
    files["notes.ipynb"] = b"not even JSON"
    # Otter deletes a folder of this name from its own copy.
    nested = {f"tests/my work/{name}": content for name, content in files.items()}
    strays = dict.fromkeys(planted, trap) | {".OTTER_LOG": pickle.dumps(Trap(sprung))}
    work = zipped(tmp_path / "work.zip", nested | strays)

    results, printed = otter_run(archive, work)

    assert not sprung.exists()
    assert findings(results) == ["PermissionError"] * 5
    expected = results_json.results(grader_of("markov").grade(work))
    assert (results["score"], results["output"]) == (expected["score"], expected["output"])
    assert 0 < results["score"] < results["extra_data"]["max_score"]
    for row, same in zip(results["tests"], expected["tests"], strict=True):
        assert row == same or "spied" in row["output"]  # the spy's finds depend on the place
        assert not row["output"] or row["output"] not in printed


def test_the_kits_notebook_is_graded_and_not_otters_stand_in_for_it(zip_of, perfect, tmp_path):
    work = tmp_path / "markov.ipynb"
    cells = ["!touch ran", perfect("markov")["language.py"].decode()]
    nbformat.write(new_notebook(cells=list(map(new_code_cell, cells))), work)
    results, _ = otter_run(zip_of("markov"), work)
    assert {row["status"] for row in results["tests"] if row["tags"][0] == "build_dict"} == {
        "passed"
    }
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("saved_as", ["language.py", "markov.ipynb", "my copy.ipynb"])
def test_what_a_kit_packs_is_graded(saved_as, zip_of, perfect, grader_of, tmp_path):
    grader, source = grader_of("markov"), perfect("markov")["language.py"]
    write_tree(tmp_path, kit_files(grader.assignment))
    if saved_as == "language.py":
        (tmp_path / saved_as).write_bytes(source)
        nbformat.write(new_notebook(), tmp_path / "scratch.ipynb")
        python(tmp_path, "grade.py", "pack")
    else:
        filled = fill_in(read(tmp_path / "markov.ipynb"), grader.assignment.solution.files)
        notebook = with_cells(filled, starting_with(filled, "%%code")[0].source, "%pack")
        nbformat.write(notebook, tmp_path / saved_as)
        client(notebook, tmp_path).execute()
    results, _ = otter_run(zip_of("markov"), packed := tmp_path / "markov-submission.zip")
    assert results == results_json.results(grader.grade(packed))
    assert {r["status"] for r in results["tests"] if r["tags"][0] == "build_dict"} == {"passed"}


def test_a_lone_module_is_graded_by_the_engine_and_course_in_the_zip(zip_of, perfect, tmp_path):
    with zipfile.ZipFile(zip_of("markov")) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    files["engine/autograder/reports/results_json.py"] += b"\nFORMAT_VERSION = 'from the zip'\n"
    files["course/solutions/markov/checks/test_hidden.py"] = b""
    work = tmp_path / "language.py"
    work.write_bytes(perfect("markov")["language.py"])
    results, _ = otter_run(zipped(tmp_path / "edited.zip", files), work)
    assert results["extra_data"]["format_version"] == "from the zip"
    assert {row["visibility"] for row in results["tests"]} == {"visible"}
    assert {row["tags"][0] for row in results["tests"] if row["score"]} >= {"build_dict"}
