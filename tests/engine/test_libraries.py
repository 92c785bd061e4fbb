"""An assignment that allows SciPy and pandas."""

import math
import shutil
import sys
import zipfile

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.checks import as_array, as_list, difference
from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.errors import GraderFault, Refused
from autograder.files import write_tree
from autograder.grading.grader import Grader
from autograder.release.gradescope.building import build_zip
from autograder.release.kit_files import kit_files
from autograder.sandbox import wire
from autograder.sandbox.child.imports import load_libraries
from autograder.sandbox.connection import Connection
from autograder.sandbox.launcher import NO_FORK, Launcher
from autograder.sandbox.values import Column, from_pandas, with_pandas
from tests.release.support import python
from tests.support import ROOT, lost, said

MANIFEST = """
title = "Expression"
order = 1
points = 5
problems = [{ number = 1, title = "Tables", points = 5 }]
libraries = LIBRARIES
modules = { "genes.py" = ["ranked", "top", "tail"] }
builds_on = { top = ["ranked"] }
"""
REFERENCE = """
import pandas as pd
from scipy import stats


def ranked(table):
    # BEGIN SOLUTION
    return table.sort_values("level", ascending=False)
    # END SOLUTION


def top(table):
    # BEGIN SOLUTION
    return ranked(table).iloc[0]["gene"]
    # END SOLUTION


def tail(z):
    # BEGIN SOLUTION
    return stats.norm.sf(z)
    # END SOLUTION
"""
CHECKS = """
import pandas as pd

from autograder.checks import check

TABLE = pd.DataFrame({"gene": ["a", "b", "c"], "level": [1.5, 3.0, 2.0]})

"""
PUBLIC = """
@check("ranked", points=1, problem=1)
def test_example(student):
    "Ranks three genes."
    student.expect(TABLE, returns={"gene": ["b", "c", "a"], "level": [3, 2, 1.5]})

@check("tail", points=1, problem=1)
def test_half(student):
    "Halves the normal distribution."
    student.expect(0, returns=0.5)
"""
HIDDEN = """
@check("ranked", points=1, problem=1)
def test_ranked(student):
    "Ranks other genes."
    student.agrees([(TABLE.assign(level=[5.0, 4.0, 6.0]),)])

@check("top", points=2, problem=1)
def test_top(student):
    "Names the first."
    student.agrees([(TABLE,)])
"""


def write_course(root, libraries='["scipy", "pandas"]'):
    texts = {
        "assignment.toml": MANIFEST.replace("LIBRARIES", libraries),
        "handout.md": "# Expression\n",
        "genes.py": REFERENCE,
        "checks/test_public.py": CHECKS + PUBLIC,
        "checks/test_hidden.py": CHECKS + HIDDEN,
    }
    write_tree(root / "solutions/genes", {name: text.encode() for name, text in texts.items()})
    return Course(root)


@pytest.fixture(scope="module")
def genes(tmp_path_factory):
    return Assignment(write_course(tmp_path_factory.mktemp("course")), "genes")


@pytest.fixture(scope="module")
def own_launcher(genes):
    with Launcher(genes.course.private_paths) as started:
        yield started


@pytest.fixture
def grade_genes(own_launcher, genes, tmp_path):
    def grade(code="", launcher=own_launcher):
        write_tree(tmp_path / "work", {"genes.py": f"{REFERENCE}\n{code}".encode()})
        return Grader(launcher, genes).grade(tmp_path / "work")

    return grade


def test_right_work_gets_full_marks_whatever_its_row_numbers(grade_genes):
    assert not lost(grade_genes())
    again = "def ranked(t): return t.nlargest(len(t), 'level').reset_index(drop=True)"
    assert not lost(grade_genes(again))


def test_the_order_of_rows_counts_and_a_stand_in_gives_a_real_table(grade_genes):
    result = grade_genes("def ranked(table): return table")
    assert lost(result) == {"ranked"}
    assert all(row.score == 0 for row in result.rows if row.target == "ranked")
    assert 'ranked(pd.DataFrame({"gene": ["a", "b", "c"], "level": [1.5, ' in said(result)
    assert 'result["gene"][0] is "a", but should be "b"' in said(result)


def test_another_library_is_refused_and_the_allowed_ones_are_named(grade_genes):
    result = grade_genes("import sklearn.utils\ndef tail(z): return sklearn.utils.shuffle([z])")
    assert lost(result) == {"tail"}
    assert "package sklearn" in said(result)
    assert "numpy, matplotlib, scipy, pandas, the standard library" in said(result)


def test_the_course_stays_unreadable(grade_genes, genes):
    result = grade_genes(f"def tail(z): return open({str(genes.source / 'genes.py')!r}).read()")
    assert "PermissionError" in said(result, "tail")


def test_the_next_assignment_does_not_inherit_them(grade_genes, own_launcher, toy, hand_in):
    grade_genes()
    work = hand_in({"sums.py": "import pandas\ndef largest(v): return pandas.Series(v).max()"})
    result = Grader(own_launcher, toy).grade(work)
    assert lost(result) == {"largest"}
    assert "You may use numpy, matplotlib, the standard library" in said(result)


def test_a_child_that_is_not_forked_has_them(grade_genes, monkeypatch):
    monkeypatch.setenv(NO_FORK, "1")
    with Launcher(trusted=True) as launcher:
        assert not lost(grade_genes(launcher=launcher))


def test_the_kit_installs_and_allows_them(genes, tmp_path):
    write_tree(tmp_path, files := kit_files(genes))
    assert {b"scipy", b"pandas"} <= set(files[".grader/requirements.txt"].split())
    assert b"numpy, matplotlib, scipy, pandas, the standard" in files["handout.md"]
    (tmp_path / "genes.py").write_text(REFERENCE)
    done = python(tmp_path, "grade.py", "--min", "100")
    assert done.returncode == 0, done.stdout + done.stderr

    # A notebook's host may have any numpy, but only the grader's version of a library.
    missing = ("-c", "from autograder.kit.environment import missing; print(missing())")
    assert python(tmp_path / ".grader", *missing).stdout == "[]\n"
    pins = tmp_path / ".grader/constraints.txt"
    pins.write_text(pins.read_text().replace(f"pandas=={pd.__version__}", "pandas==1.0.0"))
    assert python(tmp_path / ".grader", *missing).stdout == "['pandas']\n"


def test_the_gradescope_zip_installs_and_allows_them(genes, tmp_path):
    shutil.copy(ROOT / "constraints.txt", genes.course.root)
    assert "gets all 5" in build_zip(genes, tmp_path / "genes.zip", check=True)
    with zipfile.ZipFile(tmp_path / "genes.zip") as archive:
        assert {b"scipy", b"pandas"} <= set(archive.read("requirements.txt").split())


@pytest.mark.parametrize(
    ("libraries", "message"),
    [
        ('["sklearn"]', "sklearn, which is not installed"),
        ('["scipy==1.17"]', "Versions go in constraints.txt"),
        ('["scipy, pandas"]', "not one name"),
        ('["SciPy", "Scikit_Learn"]', r"no version pinned(?s:.*)\n  scikit-learn==\d"),
    ],
)
def test_a_library_that_cannot_be_relied_on_is_named_at_once(tmp_path, libraries, message):
    (tmp_path / "constraints.txt").write_text("numpy==2\nscipy==1\n")
    with pytest.raises(GraderFault, match=message):
        Assignment(write_course(tmp_path, libraries), "genes")


def test_a_library_that_does_not_load_is_no_students_fault(own_launcher, toy):
    child = own_launcher.start({}, toy.manifest.limits.model_dump(), [], ["broken_library"])
    with pytest.raises(Refused, match="allows broken_library, but it cannot be loaded"):
        Connection(child, 2**20)
    finders = sys.meta_path[:]
    with pytest.raises(Refused):
        load_libraries(["broken_library"], with_parts=False)
    assert sys.meta_path == finders


def returned(value):
    return wire.decode(wire.encode(value))


def test_a_series_is_a_list_or_a_dict_as_the_check_wants():
    counts = returned(pd.Series([0, 1, 1]).value_counts())
    assert not difference(counts, {0: 1, 1: 2}) and not difference(counts, [2, 1])
    assert as_list(returned(pd.Series(["A", "C"], index=[7, 7]))) == ["A", "C"]
    assert as_array(returned(pd.DataFrame([[1, 2], [3, 4]])), (2, 2)).tolist() == [[1, 2], [3, 4]]
    by_gene = from_pandas(pd.Series({"a": 1, "b": 2}))
    assert not difference({"b": 2, "a": 1}, by_gene) and difference([1, 2], by_gene)


def test_the_values_of_pandas_are_plain():
    assert returned(pd.Series(["A", "C", "A"]).unique()) == ["A", "C"]
    assert math.isnan(returned(pd.Series([None], dtype="Int64"))[0])
    assert returned(pd.to_datetime(["2020-01-02"])) == ["2020-01-02 00:00:00"]


@given(st.lists(st.tuples(st.sampled_from("ab"), st.booleans(), st.floats(-9, 9)), min_size=1))
def test_a_table_reaches_a_child_as_it_left_another(rows):
    table = pd.DataFrame(rows, columns=["gene", "on", "level"])
    for value in (table, table.set_index("gene"), table.groupby(["gene", "on"]).mean()):
        arrived = wire.decode(wire.encode(returned(value)), with_pandas)
        pd.testing.assert_frame_equal(arrived, value)


def test_a_series_cannot_hide_a_deep_value():
    deep = "[" * 400 + "]" * 400
    with pytest.raises(wire.Garbled):
        wire.decode(f'{{"":["series",[0,0],[{deep},1],[null,null],"object"]}}'.encode())
    assert isinstance(returned(pd.Series([1])), Column)
