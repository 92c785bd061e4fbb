"""The marks sheet, as spreadsheets save it and as people maltreat it."""

from hypothesis import given
from hypothesis import strategies as st

from autograder.classroom.names import file_stem
from autograder.classroom.sheets import cell, read_sheet, render
from autograder.text import printable
from tests.classroom.support import table


@given(st.text("=+-@'\",;\t\n\r aé1", max_size=8))
def test_a_cell_is_never_a_formula_and_reads_back(text):
    content = render([["a", "b"], [text, "end"]])
    written = table(content)[1][0].strip()
    assert not written.startswith(("=", "+", "@", "-a", "-=", "-1+"))
    row = read_sheet(content, "", lambda rows: rows[0] == ["a", "b"], "").rows[1]
    assert row[1] == "end"
    assert cell(row, 0) == printable(text).strip() or text.strip().startswith("'")


@given(st.text(min_size=1), st.text(min_size=1))
def test_report_names_are_safe_and_distinct(first, second):
    assert set(file_stem(first)) <= set("abcdefghijklmnopqrstuvwxyz0123456789_-")
    assert (file_stem(first) == file_stem(second)) == (first == second)
