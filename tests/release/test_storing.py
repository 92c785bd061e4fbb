"""How cells are stored in a kit's files, and what the notebook's first cell installs."""

import ast
import os
import tomllib

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.course.assignment import Assignment
from autograder.errors import GraderFault, Refused
from autograder.files import write_tree
from autograder.kit import environment
from autograder.kit.storing import StoredCell, unrun_edits, without_trials
from autograder.release.notebook import shared_start
from autograder.submission.notebooks import COPIES, place_of
from autograder.submission.slots import slots_of
from tests.release.support import append, edit
from tests.support import COURSE, ROOT

MARKOV = Assignment(COURSE, "markov")
SLOTS = slots_of(MARKOV.manifest)
PROSE = next(header for header in SLOTS if header.startswith("%%written"))
ANSWERS = next(header for header in SLOTS if header.startswith("%%answers"))
AWKWARD = ["", "# ==== End of the cell ====", "## 1b (2 points)", "> x", "x = (", "'" * 3, "  y"]
AWKWARD += ["    return (", "    " + "'" * 3, "    if"]


def body(header, value):
    slot = SLOTS[header]
    if slot.kind == "code":
        return f"def {slot.name}():\n    return {value}"
    return f'{slot.keys[0]} = "{value}"' if slot.keys else f"It is {value}."


@pytest.fixture
def cell(tmp_path):
    write_tree(tmp_path, MARKOV.blanks)
    return lambda header: StoredCell(tmp_path, MARKOV, SLOTS[header])


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.sampled_from(list(SLOTS)), st.lists(st.sampled_from(AWKWARD)))))
def test_each_slot_reads_as_it_was_last_put_whatever_the_others_hold(runs):
    files = {name: blank.decode() for name, blank in MARKOV.blanks.items()}
    expected = {header: slot.read(files[slot.file]) for header, slot in SLOTS.items()}
    for number, (header, lines) in enumerate(runs):
        slot = SLOTS[header]
        expected[header] = slot.text_of("\n".join([body(header, number), *lines]))
        files[slot.file] = slot.put(files[slot.file], expected[header])
    assert {header: slot.read(files[slot.file]) for header, slot in SLOTS.items()} == expected


@pytest.mark.parametrize("header", ["%%code build_dict", ANSWERS, PROSE, "%%written FLAG.txt"])
def test_no_cell_replaces_work_unasked_and_each_version_comes_back(cell, header):
    for value in (111, 222):
        cell(header).store(body(header, value), may_go_back=False)
    for old in (cell(header).versions[0], body(header, 111)):
        with pytest.raises(Refused, match="was kept"):
            cell(header).store(old, may_go_back=False)
    edit(cell(header).path, "222", "333")
    with pytest.raises(Refused, match="has been edited in"):
        cell(header).store(body(header, 444), may_go_back=True)
    assert cell(header).current == body(header, 333)
    for number, value in ((3, 444), (4, 333), (1, 111)):
        cell(header).restore(number)
        assert cell(header).current == body(header, value)
    cell(header).store(body(header, 222), may_go_back=True)
    assert "222" in cell(header).path.read_text()


def test_a_second_cell_or_an_edit_of_an_old_version_does_not_replace_the_work(cell):
    cell(PROSE).store("A first thought on it.", False, "own")
    cell(PROSE).store(
        long := "A first thought, and then the working in many more words.", True, "own"
    )
    with pytest.raises(Refused, match="from another cell"):
        cell(PROSE).store("Something else.", False, "below")
    with pytest.raises(Refused, match="an older version"):
        cell(PROSE).store("A first thought on this.", False, "own")
    cell(PROSE).store(f"{long} And more.", False, "own")
    cell(PROSE).restore(3)
    cell(PROSE).store("Something else again.", False, "below")
    assert cell(PROSE).current == "Something else again."


@pytest.mark.parametrize("short", ["No.", "It is the second one."])
def test_a_drastic_shortening_is_no_older_version(cell, short):
    for text in ("At first I thought that it was neither of them.", "It is long. " * 20, short):
        cell(PROSE).store(text, False, "own")
    assert cell(PROSE).current == short


def test_a_function_may_get_its_name_by_assignment(cell):
    cell(header := "%%code build_dict").store(text := "def f(): pass\nbuild_dict = f", False)
    assert cell(header).current == text


def test_a_cell_may_use_what_the_set_up_cell_imports_for_another_module(tmp_path):
    write_tree(tmp_path, (nets := Assignment(COURSE, "bayes_nets")).blanks)
    slot = slots_of(nets.manifest)["%%code joint"]
    for value in ("np.prod([2, 3])", "np.prod([2, 4])"):
        StoredCell(tmp_path, nets, slot).store(f"def joint():\n    return {value}", True)
    text = (tmp_path / slot.file).read_text()
    assert text.count("import numpy as np") == 1 and ast.get_docstring(ast.parse(text))


def test_a_function_that_was_added_to_the_file_is_an_edit(cell):
    cell(header := "%%code build_dict").store(body(header, 1), False)
    append(cell(header).path, body(header, 2))
    with pytest.raises(Refused, match="has been edited in"):
        cell(header).store(body(header, 3), True)


def test_a_cell_does_not_take_another_cells_function(cell):
    with pytest.raises(Refused, match="move display_dict"):
        cell("%%code build_dict").store(body("%%code display_dict", 1), False)


def test_a_stored_line_is_placed_in_its_cell_and_the_next_in_the_file(cell):
    cell(header := "%%code build_dict").store(body(header, "'here'"), False)
    content = cell(header).path.read_bytes()
    number = content.split(b"\n").index(b"    return 'here'") + 1
    assert place_of("m.py", content, number) == f"the cell {header}, line 3"
    assert place_of("m.py", content, number + 2) == f"m.py, line {number + 2}"


def test_trials_are_not_stored_as_code_but_helpers_are():
    work = "import math\nT = {}\nT[1] = 2\ndef f():\n    return T\n"
    trials = "x = f()\nprint(x)\n%check f"
    assert without_trials(work + trials) == work + "# x = f()\n# print(x)\n# %check f"


@pytest.mark.parametrize("new_cell", [nbformat.v4.new_code_cell, nbformat.v4.new_markdown_cell])
def test_an_edit_that_was_saved_and_not_run_is_named_but_not_in_an_old_copy(
    cell, new_cell, tmp_path
):
    cell(PROSE).store("Short.", False)
    notebook = nbformat.v4.new_notebook(cells=[new_cell(f"{PROSE}\nLonger.")])
    nbformat.write(notebook, path := tmp_path / "a.ipynb")
    for offset, count in ((5, 1), (-5, 0)):
        os.utime(path, (0, cell(PROSE).last.stat().st_mtime + offset))
        found = unrun_edits(tmp_path, MARKOV, {f"{COPIES}a.ipynb": path.read_bytes()})
        assert sum(PROSE in each for each in found) == count


def test_two_modules_cannot_give_one_name_two_values():
    stubs = {"a.py": "SIZE = 1\ndef f(): pass", "b.py": "SIZE = 2\ndef g(): pass"}
    with pytest.raises(GraderFault, match="each have a SIZE"):
        shared_start({"a.py": ["f"], "b.py": ["g"]}, stubs)


def test_only_what_is_absent_or_too_old_is_installed(tmp_path, monkeypatch):
    pins = {"numpy": "2.4.0", "matplotlib": "3.11.0", "pytest": "9.0.1", "rich": "13.9.4"}
    (tmp_path / "requirements").write_text("\n".join(pins))
    (tmp_path / "constraints").write_text("\n".join(f"{n}=={v}" for n, v in pins.items()))
    for name, version in {"numpy": "2.0.2", "matplotlib": "3.10.0", "pytest": "8.4.2"}.items():
        (folder := tmp_path / f"{name}-{version}.dist-info").mkdir()
        (folder / "METADATA").write_text(f"Name: {name}\nVersion: {version}\n")
    monkeypatch.setattr(environment, "REQUIREMENTS", tmp_path / "requirements")
    monkeypatch.setattr(environment, "CONSTRAINTS", tmp_path / "constraints")
    monkeypatch.setattr(environment, "manifest", dict)
    with monkeypatch.context() as patch:
        patch.setattr("sys.path", [str(tmp_path)])
        assert environment.missing() == ["pytest", "rich"]


def test_the_oldest_versions_are_those_that_the_project_asks_for():
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    for name, version in environment.OLDEST.items():
        assert f"{name}>={'.'.join(map(str, version))}" in needs
