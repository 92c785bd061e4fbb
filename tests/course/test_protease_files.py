"""The protease assignment's loaders, on files as people save them."""

import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.course.assignment import Assignment
from autograder.course.modules import call_quietly
from autograder.errors import Refused
from autograder.sandbox.values import File
from tests.support import COURSE, ROOT

ours = Assignment(COURSE, "protease").solution.reference
PEPTIDES, LABELS = ["GAGAGAGA", "TTTTWWWW", "KLMNPQRS"], [1, 0, 0]
ROWS = [[*ours.encode(peptide), label] for peptide, label in zip(PEPTIDES, LABELS, strict=True)]
SEQUENCE = "mkvlaagiwtsrqhhcdefnpy"


def written(rows=ROWS, separator=",", form="{}"):
    return "".join(separator.join(map(form.format, row)) + "\n" for row in rows)


def read(loader, text):
    return call_quietly(loader, (File("given.txt", text),))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + written().replace("\n", "\r\n"),
        written().replace("\n", "\r").strip(),
        *(written(separator=separator) for separator in (";", "\t", " ", ", ", "|")),
        *(written(form=form) for form in ('"{}"', "{:.1f}", "{:.18e}")),
        written(separator=";", form="{},0"),
        written().replace("\n", ",\n\n,,,\n"),
        written().replace(",0\n", ",-1\n"),
        "Cleavage data, 1 of 2,,,\n\n" + ",".join(f"x{j}" for j in range(161)) + "\n" + written(),
        written([range(161), *ROWS]),
    ],
    ids=lambda text: ascii(text[:12]),
)
def test_untidy_rows_read_like_clean_ones(text):
    assert np.column_stack(read(ours.read_rows, text)).tolist() == ROWS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (written()[2:], "line 1: .* this one has 160"),
        ("#N/A" + written()[1:], "line 1, column 1: '#N/A'"),
        ("x" + written()[1:], "line 1, column 1: 'x' is not 0 or 1"),
        (written()[:-2] + "2\n", "line 3, column 161"),
        (written() + "total,3\n", "line 4: .* this one has 2"),
        (written([[row[-1], *row[:-1]] for row in ROWS]), "line 1: .* The label comes last"),
        (written(ROWS[1:]), "every label is 0"),
        ("AAAAAAAA,1\n", "no rows"),
        (written().encode("utf-16-le").decode(), "UTF-16"),
    ],
    ids=lambda text: ascii(text[:12]),
)
def test_damaged_rows_are_refused_with_the_line(text, cause):
    with pytest.raises(ValueError, match=cause):
        read(ours.read_rows, text)


@given(st.lists(st.text(ours.RESIDUES, min_size=8, max_size=8), min_size=2, max_size=5))
def test_rows_read_back_as_written(peptides):
    rows = [[*ours.encode(peptide), i % 2] for i, peptide in enumerate(peptides)]
    assert np.column_stack(read(ours.read_rows, written(rows))).tolist() == rows


@pytest.mark.parametrize(
    "text",
    [
        f"\ufeff{SEQUENCE.upper()}\r\n\r\n",
        f">made up\n{SEQUENCE[:12]}\n{SEQUENCE[12:]}*\n",
        f"Gag polyprotein\n\n{SEQUENCE}",
        f"Gag residues:\n{SEQUENCE}",
        f"  1 {SEQUENCE[:10]} {SEQUENCE[10:20]}\n 21 {SEQUENCE[20:]}\n",
        ",".join(SEQUENCE),
    ],
)
def test_untidy_sequences_read_like_clean_ones(text):
    assert read(ours.read_sequence, text) == SEQUENCE


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{SEQUENCE}\nxx\n", "line 2: 'X'"),
        (f"1 mkvlaagiwx srqhhcdefn\n{SEQUENCE}", "line 1: 'X'"),
        (f">one\n{SEQUENCE}\n>two\n{SEQUENCE}", "line 3: .* one protein"),
        (f"Gag\n{SEQUENCE}", "line 1: .* title"),
        (f"HIV-1 Gag\nresidues\n{SEQUENCE}", "line 2: 'U'"),
        ("mkv", "at least 8"),
    ],
)
def test_damaged_sequences_are_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        read(ours.read_sequence, text)


def test_bad_data_is_a_refusal_and_not_a_mark(grader_of, tmp_path):
    shutil.copytree(ROOT / "data" / "protease", tmp_path / "protease")
    (tmp_path / "protease" / "q2_train_set.txt").write_text(written()[2:])
    with pytest.raises(Refused, match=r"q2_train_set\.txt, line 1"):
        grader_of("protease", tmp_path).grade(ROOT / "solutions" / "protease")
