"""Each kit's notebook, in a real kernel."""

import re
import zipfile

import nbformat
import pytest

from autograder.files import make_zip, write_tree
from autograder.release.build import scanned_kit
from autograder.reports.prose import prose
from tests.release.notebooks import client, fill_in, read, shown, starting_with, with_cells
from tests.support import SHIPPED

RIGHT = """\
%%code build_dict
def build_dict(contents, k):
    tuples = [contents[i : i + k] for i in range(len(contents) - k)]
    return {each: tuples.count(each) for each in tuples}
"""
DOUBLED = RIGHT.replace("tuples.count", "2 * tuples.count")
CHECK = "%check build_dict"


def sitting(notebook, folder, *cells):
    """What these cells show in a new kernel, after the set-up cells."""
    ran = client(with_cells(notebook, *cells), folder, allow_errors=True).execute()
    return ran.cells[2:]


@pytest.mark.parametrize("name", SHIPPED)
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
    assert "not written yet" in shown(starting_with(untouched, "%experiment")[0])
    assert "It is not complete" in shown(untouched.cells[-1])
    assert not grader.grade(tmp_path / f"{name}.ipynb").holds
    assert "Every public check passes" in shown(filled.cells[-2], "text/html")
    assert "Nothing is missing" in shown(filled.cells[-1])
    assert not any("Traceback" in shown(cell) for cell in starting_with(filled, "%experiment"))
    pictures = [shown(cell, "image/png") for cell in starting_with(filled, "%experiment")]
    assert any(pictures) == any(function.startswith("plot") for function in manifest.module_of)

    from_notebook = grader.grade(packed)
    assert from_notebook.percent == 100 and not from_notebook.holds
    assert all(row.files for row in from_notebook.written)

    nbformat.write(filled, alone := tmp_path / "alone.ipynb")
    from_alone = grader.grade(alone)
    assert {row.target for row in from_alone.rows if row.score < row.max_score} <= {
        *manifest.outputs
    }
    assert all(row.files for row in from_alone.written) and not from_alone.holds
    assert "grade.py" not in "".join(cell.source for cell in untouched.cells)


def test_on_colab_the_work_outlasts_a_restart(grader_of, tmp_path):
    """As there, the notebook is not on the disk, and the kit is a zip in the working folder."""
    files = scanned_kit(grader_of("markov").assignment)
    write_tree(tmp_path, {"markov.zip": make_zip(files, "markov/")})
    notebook = nbformat.reads(files["markov.ipynb"].decode(), 4)
    borrowing = RIGHT.replace("tuples.count(each)", "tally(tuples, each)")
    cells = (DOUBLED, CHECK, "tally = list.count", borrowing, CHECK, RIGHT, "%check nothing")
    _, wrong, _, _, borrowed, _, unknown = sitting(notebook, tmp_path, *cells)
    assert "Your code in that call, line by line:\n      3  tuples" in shown(wrong)
    assert "starts in the cell %%code build_dict, line 2" in shown(wrong)
    assert "<b>Hint:</b>" in shown(wrong, "text/html") and "&quot;" in shown(wrong, "text/html")
    assert "<code>tally</code> comes from a cell that is not stored" in shown(borrowed, "text/html")
    assert "no function or file nothing" in shown(unknown)

    used, _ = sitting(notebook, tmp_path, "build_dict('aab', 1)", "%pack")
    assert shown(used) == "{'a': 2}"
    rows = grader_of("markov").grade(tmp_path / "markov/markov-submission.zip").rows
    assert {row.target for row in rows if row.score} == {"build_dict"}


def test_the_second_day_loses_nothing_to_a_copy_a_stub_or_a_scratch_cell(kit):
    notebook = read(kit / "markov.ipynb")
    (cell,) = starting_with(notebook, "%%code build_dict")
    stub, cell.source = cell.source, DOUBLED  # as it was last saved
    for name in ("markov.ipynb", "markov-Copy1.ipynb"):
        nbformat.write(notebook, kit / name)
    sitting(notebook, kit, DOUBLED, RIGHT, CHECK)

    scratch = DOUBLED.partition("\n")[2]
    cells = (stub, DOUBLED, scratch, CHECK, "%pack", "%restore build_dict 1", CHECK, "%pack")
    shown_by = list(map(shown, sitting(notebook, kit, *cells, "%check collect_counts")))
    assert all("Your stored work was kept" in text for text in shown_by[:2])
    assert "is not stored" in shown_by[2] and shown_by[3].startswith("build_dict: passed")
    assert "build_dict: passed" in shown_by[4] and "not stored" not in shown_by[4]
    assert "Passed before, and not now: build_dict" in shown_by[7]
    with zipfile.ZipFile(kit / re.search(r"earlier-\S+zip", shown_by[7])[0]) as better:
        assert RIGHT.partition("\n")[2] in better.read("language.py").decode()
    assert "language.py" not in shown_by[8]


def test_prose_is_shown_back_as_marked_and_text_in_a_questions_own_cell_is_named(kit):
    notebook = read(kit / "markov.ipynb")
    place, question = next(
        (place, cell)
        for place, cell in enumerate(notebook.cells, start=1)
        if cell.source.startswith("**Written 1b")
    )
    question.source += "\n\nIt is about 3 in 100."
    nbformat.write(notebook, kit / "markov.ipynb")
    text = "- 0.3 is a*b*c, <b> and $x^2$"

    cells = (f"%%written 1a\n{text}", "%%answers 1a\n0.5", "%pack")
    written, keyless, packed = sitting(notebook, kit, *cells)

    assert "No answer was read" in shown(keyless)
    assert prose(text) in shown(written, "text/html") and "<math" in prose(text)
    assert re.findall(r"cell (\d+) was not read", shown(packed)) == [str(place)]


def test_an_interrupted_check_shows_no_traceback_and_holds_up_no_later_one(kit):
    # The kernel is interrupted while it waits for a check, which the endless loop keeps busy.
    timer = "threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()"
    endless = "%%code build_dict\ndef build_dict(contents, k):\n    while True: pass"
    cells = (endless, f"import os, signal, threading\n{timer}\n{CHECK}", RIGHT, CHECK)
    _, stopped, _, later = sitting(read(kit / "markov.ipynb"), kit, *cells)
    assert "Interrupted" in shown(stopped) and "Traceback" not in str(stopped.outputs)
    assert shown(later).startswith("build_dict: passed")
