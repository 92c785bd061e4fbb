"""Each kit's notebook, in a real kernel."""

import json
import zipfile

import nbformat
import pytest

from autograder.files import make_zip, write_tree
from autograder.release.build import scanned_kit
from tests.release.notebooks import client, fill_in, read, shown, with_cells
from tests.release.support import append, python
from tests.support import THE_FIVE

RIGHT = """\
def build_dict(contents, k):
    tuples = [contents[i : i + k] for i in range(len(contents) - k)]
    return {each: tuples.count(each) for each in tuples}
"""
DOUBLED = RIGHT.replace("tuples.count", "2 * tuples.count")


def starting_with(notebook, start):
    return [c for c in notebook.cells if c.cell_type == "code" and c.source.startswith(start)]


def marks(result):
    return [(row.name, row.score, row.status) for row in result.rows]


@pytest.mark.parametrize("name", THE_FIVE)
def test_a_notebook_runs_untouched_and_filled_in_and_packs_the_marks_of_modules(
    name, files_of, grader_of, tmp_path
):
    write_tree(tmp_path, files_of(name))
    grader, packed = grader_of(name), tmp_path / f"{name}-submission.zip"
    manifest, untouched = grader.assignment.manifest, read(tmp_path / f"{name}.ipynb")
    nbformat.validate(untouched)
    filled = fill_in(read(tmp_path / f"{name}.ipynb"), grader.assignment.solution.files)
    # One kernel runs both, as that of a student who looks round first. Neither is ever saved.
    client(
        nbformat.NotebookNode(untouched, cells=untouched.cells + filled.cells), tmp_path
    ).execute()

    for function in manifest.module_of:
        for notebook, state in ((untouched, "not started"), (filled, "passed")):
            (cell,) = (c for c in notebook.cells if c.source == f"%check {function}")
            assert shown(cell).startswith(f"{function}: {state}")
    assert "not written yet" in shown(starting_with(untouched, "%%experiment")[0])
    assert "It is not complete" in shown(untouched.cells[-1])
    assert "Every public check passes" in shown(filled.cells[-2], "text/html")
    assert "Nothing is missing" in shown(filled.cells[-1])
    pictures = [shown(cell, "image/png") for cell in starting_with(filled, "%%experiment")]
    assert any(pictures) == any(function.startswith("plot") for function in manifest.module_of)

    from_notebook = grader.grade(packed)
    assert from_notebook.percent == 100 and not from_notebook.holds
    assert all(row.files for row in from_notebook.written)


def test_on_colab_a_check_judges_the_last_run_as_grade_py_would(grader_of, tmp_path):
    """As there, the notebook is not on the disk, and the kit is a zip in the working folder."""
    files = scanned_kit(grader_of("markov").assignment)
    write_tree(kit := tmp_path / "kit", files)
    write_tree(content := tmp_path / "content", {"markov.zip": make_zip(files, "markov/")})
    check = "%check build_dict"
    cells = (RIGHT, check, DOUBLED, "undefined_name", check, "%check nothing", "%pack")
    notebook = with_cells(read(kit / "markov.ipynb"), *cells)
    client(notebook, content, allow_errors=True).execute()
    right, wrong, unknown = starting_with(notebook, "%check")

    append(kit / "language.py", DOUBLED)
    python(kit, "grade.py", "build_dict", "--json", tmp_path / "files.json")
    row = json.loads((tmp_path / "files.json").read_text())["tests"][0]
    assert shown(right).startswith("build_dict: passed") and "Hint: " in row["output"]
    for line in row["output"].split("\n"):
        assert line.lstrip(" 0123456789") in shown(wrong) or "language.py" in line
    assert "Your code in that call, line by line:\n      2  tuples" in shown(wrong)
    assert "<b>Hint:</b>" in shown(wrong, "text/html") and "&#34;" in shown(wrong, "text/html")
    assert "no function or file nothing" in shown(unknown)

    packed, grader = content / "markov/markov-submission.zip", grader_of("markov")
    assert marks(grader.grade(packed)) == marks(grader.grade(kit))
    with zipfile.ZipFile(packed) as archive:
        nbformat.validate(nbformat.reads(archive.read("markov.ipynb"), 4))


def test_after_a_restart_the_saved_work_of_a_renamed_notebook_counts(kit):
    notebook = read(kit / "markov.ipynb")
    starting_with(notebook, "def build_dict")[0].source = RIGHT
    nbformat.write(notebook, kit / "my copy.ipynb")
    restarted = client(with_cells(notebook, "%check build_dict"), kit).execute()
    assert shown(restarted.cells[-1]).startswith("build_dict: passed")


def test_an_interrupted_trial_and_an_interrupted_check_hold_up_no_later_check(kit):
    trial = "import os, signal, threading\nos.kill(os.getpid(), signal.SIGINT)\nwhile True: pass"
    # The kernel is interrupted while it waits for a check, which the endless loop keeps busy.
    timer = "threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()"
    endless = "def build_dict(contents, k):\n    while True: pass"
    check = "%check build_dict"
    cells = (trial, endless, f"{timer}\n{check}", RIGHT, check)
    notebook = with_cells(read(kit / "markov.ipynb"), *cells)
    client(notebook, kit, allow_errors=True).execute()
    assert notebook.cells[-3].outputs[-1].ename == "KeyboardInterrupt"
    assert shown(notebook.cells[-1]).startswith("build_dict: passed")


def test_an_unstarted_function_is_placed_in_a_cell_and_never_in_a_module(kit):
    stub = "def collect_counts(contents, k):\n    raise NotImplementedError"
    check = "%check collect_counts"
    notebook = with_cells(read(kit / "markov.ipynb"), check, RIGHT, stub, check)
    (kit / "markov.ipynb").unlink()
    before, after = starting_with(client(notebook, kit).execute(), check)
    assert "Write it in its cell" in shown(before) and "language.py, line" not in shown(before)
    assert "markov.ipynb, cell" in shown(after)
