"""Notebooks are submissions."""

import json

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output, new_raw_cell

from autograder.classroom.similarity.fingerprints import own_sources
from autograder.classroom.writeups.reading import read_write_ups
from autograder.result import Status
from autograder.submission.locating import locate, open_submission
from autograder.submission.notebooks import Cell, UnreadableNotebook, joined, place_of, read_cells
from tests.support import lost, noted, said

TOTAL = "def total(values):\n    return sum(values)"
MEAN = "def mean(values):\n    return total(values) / len(values)"
LARGEST = "def largest(values):\n    return max(values)"
SCALER = "def scaler(factor):\n    return lambda value: total([factor * value])"
WRONG = "def largest(values):\n    return min(values)"
STUB = "def largest(values):\n    raise NotImplementedError"
NO_MODULES = {"sums.py": None, "other.py": None}


def notebook(*cells):
    cells = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    return json.dumps(new_notebook(cells=cells)).encode()


def test_a_notebook_of_any_name_is_all_the_modules(grade):
    scratch = ["%matplotlib inline\n!pip install x", "%%bash\nwhile true; do :; done", "mean(1, 2)"]
    work = notebook(
        WRONG,
        *scratch,
        f"%%time\n{TOTAL}",
        f"  {MEAN.replace('    ', '      ')}",
        LARGEST,
        SCALER,
        STUB,
    )
    result = grade(replace=NO_MODULES | {"Untitled3.ipynb": work})
    assert not lost(result) and not result.holds
    (passed_over,) = (note for note in noted(result) if "passed over" in note)
    assert "Untitled3.ipynb, cell 4, line 1: mean(1, 2)" in passed_over


def test_one_notebook_for_each_module(grade):
    files = {
        "sums.ipynb": notebook(TOTAL, MEAN, LARGEST),
        "other.ipynb": notebook("from sums import total", SCALER),
    }
    assert not lost(grade(replace=NO_MODULES | files))


def test_outputs_count_for_nothing_and_messages_name_the_cell(grade):
    shown = new_code_cell(WRONG, outputs=[new_output("stream", text=LARGEST)], execution_count=7)
    work = notebook(new_markdown_cell(LARGEST), TOTAL, "\n" + MEAN.replace("len", "size"), shown)
    result = grade(replace=NO_MODULES | {"a.ipynb": work})
    assert lost(result) == {"mean", "largest", "scaler"}
    assert "a.ipynb, cell 3, line 3: return total" in said(result, "mean")
    assert "a.ipynb, cell 4 [7], line 1" in said(result, "largest")
    assert {row.status for row in result.rows if row.target == "scaler"} == {Status.NOT_STARTED}


def test_a_module_wins_over_a_notebook_which_fills_its_gaps(grade):
    files = {"sums.py": f"{TOTAL}\n{LARGEST}".encode(), "toy.ipynb": notebook(WRONG, MEAN)}
    result = grade(replace=files)
    assert not lost(result)
    assert "sums.py and toy.ipynb differ in largest. Used sums.py" in "".join(noted(result))


def test_a_stray_notebook_changes_no_module(toy, right):
    submission = locate(toy, right | {"try.ipynb": notebook("sum = None", WRONG, STUB)})
    assert submission.used == right and not submission.holds


def test_two_notebooks_that_differ_are_both_named(toy):
    files = {"a.ipynb": notebook(TOTAL, LARGEST), "b.ipynb": notebook(f"{TOTAL}  # same\n")}
    assert not locate(toy, files).ambiguous
    submission = locate(toy, files | {"c.ipynb": notebook(WRONG)})
    assert submission.ambiguous == {"sums.py": ["a.ipynb", "c.ipynb"]} and submission.holds
    assert not locate(toy, files | {"old/c.ipynb": notebook(WRONG)}).ambiguous


def test_the_kits_cells_make_a_whole_submission(toy, grade):
    pledge = "%%written FLAG.txt\nName: A Student\nID: 1\nHours: 3\nI pledge: yes"
    answers = ['# answers.toml\nthird = "0.5"', '# answers.toml\nthird = "1/3"']
    written = "%%written 2b\n> Why?\n\nBecause.\n> So they say."
    work = notebook(
        "# Not graded\nrun_the_kit()", TOTAL, MEAN, LARGEST, SCALER, *answers, written, pledge
    )
    files = toy.blanks | {"toy.ipynb": work}
    result = grade(replace=files)
    assert not lost(result) and not result.staff_flags and not result.holds
    assert "passed over" not in "".join(noted(result))
    submission = locate(toy, files)
    assert read_write_ups(toy, submission)[0].answers["2b"].text == "Because.\n> So they say."
    assert LARGEST in own_sources(toy, submission)["sums.py"]


def test_an_untouched_notebook_is_no_work(toy):
    work = notebook(STUB, '# answers.toml\nthird = ""', "%%written 2b\n> Why?\n", "%check largest")
    submission = locate(toy, toy.blanks | {"toy.ipynb": work})
    assert submission.used == locate(toy, toy.blanks).used
    assert not (submission.holds or noted(submission) or submission.write_ups[2])


def test_an_unreadable_answer_is_named_by_its_cell(grade):
    work = notebook(TOTAL, '# answers.toml\nthird = "some"')
    result = grade(replace={"answers.toml": None, "toy.ipynb": work})
    assert "toy.ipynb, cell 2, line 2: third" in said(result, "answers.toml")


def test_functions_under_other_names_hold_the_total(toy):
    assert locate(toy, {"a.ipynb": notebook("def add_up(v): return sum(v)")}).holds


ROOTED = "def largest(values):\n    return max(values) * math.sqrt(1)"
FIRST_CELL = "# Not graded\nimport math\ndef set_up(name):\n    import kit\n\nset_up('toy')"


@pytest.mark.parametrize(
    "cells",
    [
        ["# Not graded\nimport math  # mine\nwhile True: pass", ROOTED],
        [FIRST_CELL, ROOTED],
        ["%%writefile helper.py\ntop = max", "import helper\nlargest = lambda v: helper.top(v)"],
        [LARGEST, "def largest(values)\n    return 0"],
        [LARGEST, f"{WRONG}\nprint("],
        [f"%%code largest\n{LARGEST}", WRONG],
        ["abs = 1\ndef unused(v): return abs(v)", f"{LARGEST} * abs"],
        ["N = 1", f"{LARGEST} * one() * N", "# Not graded\nM = 1\ndef one(): return M\nN = 2"],
        ['%%writefile "helper.py"\nONE = 1', "%run helper.py", f"{LARGEST} * ONE"],
        ["%time ONE = 1", f"{LARGEST} * ONE"],
        [LARGEST, "max = 0\nfor i in range(3): max += i"],
        [
            f"%%code largest\ndef one(): return 1\n{LARGEST} * one()",
            f"%%code scaler\ndef one(): return 2\n{SCALER}",
        ],
    ],
    ids=[
        *("import", "first cell", "writefile", "broken", "broken cell", "first try", "builtin"),
        *("helper set aside", "run", "time", "builtin in a loop", "another module's helper"),
    ],
)
def test_a_notebook_is_read_as_jupyter_would_have_run_it(grade, cells):
    result = grade(replace=NO_MODULES | {"a.ipynb": notebook(TOTAL, MEAN, SCALER, *cells)})
    assert not lost(result) and not result.holds


@pytest.mark.parametrize(
    "cell",
    [
        new_raw_cell(LARGEST),
        new_markdown_cell(f"Mine:\n```python\n{LARGEST}\n```"),
        new_markdown_cell(f"%%code largest\n{LARGEST}"),
        f"%%script python\n{LARGEST}",
        new_markdown_cell("## My answer\nBecause it is so."),
        "%%code largest\ndef biggest(values):\n    return max(values)",
        ">>> def largest(values):\n...     return max(values)",
        "third = 0.333",
        "%%written 2B\nBecause it is so.",
        "# Ada\n%%written 2b\nBecause it is so.",
        "There are only 365 days, so two must share one",
        "# 2b: there are only 365 days, so two must share one",
    ],
)
@pytest.mark.parametrize("folder", ["", "notebooks-not-graded/"])
def test_work_in_a_cell_that_is_not_read_is_named_unless_the_files_have_it(
    toy, right, cell, folder
):
    files = {f"{folder}a.ipynb": notebook(STUB, cell)}
    (hold,) = locate(toy, files).holds
    assert "a.ipynb, cell 2" in hold
    assert not locate(toy, files | right | {"README.problem2.pdf": b"%PDF"}).holds


def test_a_trial_that_changes_a_function_above_it_is_named(toy):
    cells = ["N = 1", f"{LARGEST} * N", "M = 2\nN = 1"]
    assert not locate(toy, {"a.ipynb": notebook(*cells)}).holds
    for trial in ("N = 2", "N = int('2')", "for N in range(3): print(largest([1]))"):
        (hold,) = locate(toy, {"a.ipynb": notebook(*cells, trial)}).holds
        assert "cell 4 sets N again" in hold and "largest" in hold


@pytest.mark.parametrize("name", ["sums.py", "work", "work.json"])
def test_a_renamed_notebook_is_read_but_not_a_backup_beside_one(toy, name, tmp_path):
    (tmp_path / name).write_bytes(notebook(LARGEST))
    assert LARGEST.encode() in open_submission(toy, tmp_path / name).content("sums.py")
    files = {"a.ipynb": notebook(LARGEST), "a.ipynb.bak": notebook(WRONG)}
    assert WRONG.encode() not in locate(toy, files).content("sums.py")


def test_a_first_try_below_the_definition_that_ran_last_holds_the_total(toy):
    def holds(*cells):
        ran = (new_code_cell(source, execution_count=count) for source, count in cells)
        return locate(toy, {"a.ipynb": notebook(*ran)}).holds

    assert "cell 1 [9] ran later" in holds((LARGEST, 9), (WRONG, 2))[0]
    assert not holds((WRONG, 2), (LARGEST, 9)) and not holds((LARGEST, 9), (LARGEST, 2))


def test_ordinary_scratch_cells_hold_nothing(toy):
    scratch = [
        "# try it on a few more of the lists\nlargest([1])",
        "pip install a b c d e",
        "# to do",
    ]
    assert not locate(toy, {"a.ipynb": notebook(LARGEST, *scratch, "%check largest")}).holds


def test_an_answer_in_a_notebook_and_another_in_its_file_both_reach_the_marker(toy):
    work = notebook("%%written 2b\nIn the cell.")
    files = {"README.problem2.txt": b"In the file.", "a.ipynb": work, "a-Copy1.ipynb": work}
    submission = locate(toy, files)
    first, second = sorted(submission.files[path] for path in submission.write_ups[2])
    assert b"In the cell." in first and second == b"In the file."


TEXTS = st.sampled_from(
    [
        *(TOTAL, LARGEST, WRONG, STUB, "def mean(", f"%%code total\n{TOTAL}", "%%written 2b\nSo."),
        *("%%written 2b\nNo.", "%%written FLAG.txt\nName: A", '%%answers 2a\nthird = "1"', "\0"),
        *(f"%%writefile {name}\nx = 1" for name in ("sums.py", "a.ipynb", "d", "../up.py")),
    ]
)
CELLS = st.builds(lambda new, text: new(text), st.sampled_from([str, str, new_raw_cell]), TEXTS)
NOTEBOOKS = st.sampled_from(["a.ipynb", "toy.ipynb", "d/a.ipynb", "notebooks-not-graded/a.ipynb"])
OTHERS = st.sampled_from(
    ["sums.py", "README.problem2.txt", "FLAG.txt", "other.py/x", "answers.toml/x"]
)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.dictionaries(NOTEBOOKS, st.lists(CELLS), min_size=1), st.dictionaries(OTHERS, TEXTS))
def test_no_mix_of_notebooks_and_files_is_a_grader_fault(toy, toy_grader, notebooks, others):
    files = {name: notebook(*cells) for name, cells in notebooks.items()}
    files |= {name: text.encode() for name, text in others.items()}
    assert not toy_grader.grade(locate(toy, files)).faulty


def test_an_old_format_is_read(toy):
    old = nbformat.writes(new_notebook(cells=[new_code_cell(LARGEST)]), version=3)
    assert LARGEST.encode() in locate(toy, {"a.ipynb": old.encode()}).content("sums.py")


@pytest.mark.parametrize(
    "content",
    [
        notebook(LARGEST)[:-20],
        b"[" * 100_000,
        b"[" + b"{}," * 600_000 + b"{}]",
        b'{"nbformat": 4, "metadata": {}, "cells": [{"cell_type": "code", "source": 5}]}',
        notebook(LARGEST + "\n" * 600_000),
    ],
    ids=["cut short", "deep", "wide", "odd", "long"],
)
def test_a_notebook_that_cannot_be_read_is_named_and_holds_the_total(toy, content):
    submission = locate(toy, {"a.ipynb": content})
    assert "a.ipynb was not read" in noted(submission)[0] and submission.holds


@given(st.lists(st.lists(st.text("ab #\t", max_size=3), min_size=1), min_size=1), st.data())
def test_every_line_is_traced_back_to_its_cell(cells, data):
    which = data.draw(st.sampled_from(range(len(cells))))
    line = data.draw(st.sampled_from(range(len(cells[which]))))
    cells[which][line] = "here"
    text = joined("x = 1\n", [Cell(f"n, cell {n}", "\n".join(c)) for n, c in enumerate(cells)])
    number = text.split(b"\n").index(b"here") + 1
    assert place_of("m.py", text, number) == f"n, cell {which}, line {line + 1}"
    assert place_of("m.py", text, 1) == "m.py, line 1"


@settings(max_examples=25)
@given(st.lists(st.tuples(st.booleans(), st.text("ab =é\n"))), st.sampled_from([3, 4]))
def test_cells_are_read_as_jupyters_own_library_reads_them(cells, version):
    made = [
        new_code_cell(s, execution_count=7) if code else new_markdown_cell(s) for code, s in cells
    ]
    saved = nbformat.writes(new_notebook(cells=made), version=version)
    ours, theirs = read_cells("n", saved.encode()), nbformat.reads(saved, 4).cells
    assert [(c.kind, c.source) for c in ours] == [(c.cell_type, c.source) for c in theirs]
    assert all(cell.place.endswith("[7]") for cell in ours if cell.kind == "code")


KEYS = st.sampled_from(["cells", "worksheets", "source", "input", "cell_type", "execution_count"])


@given(
    st.recursive(
        st.sampled_from([None, 1, "code", "\ud800"]),
        lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner),
        max_leaves=10,
    )
)
def test_any_json_gives_cells_or_a_cause(value):
    for whole in (value, {"cells": [value]}):
        try:
            assert all(type(c.source) is str for c in read_cells("n", json.dumps(whole).encode()))
        except UnreadableNotebook as error:
            assert "damaged" in str(error)
