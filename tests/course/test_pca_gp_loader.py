"""Binding data as people save it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.course.assignment import Assignment
from autograder.course.modules import call_quietly
from autograder.errors import Refused
from autograder.sandbox.values import File
from tests.support import COURSE

read_binding = Assignment(COURSE, "pca_gp").provided.read_binding
CLEAN = "ACGTACGT\t7.25\nTTGACA\t-0.5\n"


def read(text):
    sequences, intensities = call_quietly(read_binding, (File("probes.txt", text),))
    return list(zip(sequences, intensities.tolist(), strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r").lower(),
        "\n \nACGTACGT   7.25 \n\t\nTTGACA −5e-1",
        "GATA binding, run 2\n\nSequence\tIntensity\n" + CLEAN,
        "Data\n# probes such as ACGTACGT\n" + CLEAN,
        "sequence;value;\nACGTACGT;7,25;\n;;\nTTGACA;-0,5;\n",
        '"V1","V2"\n"ACGTACGT","7,25"\n"",""\n"TTGACA",-0.5\n',
    ],
)
def test_untidy_files_read_as_the_clean_one(text):
    assert read(text) == [("ACGTACGT", 7.25), ("TTGACA", -0.5)]


@given(
    st.lists(
        st.tuples(st.text("ACGT", min_size=1), st.floats(allow_nan=False, allow_infinity=False)),
        min_size=1,
    ),
    st.sampled_from(["\t", " ", ",", ", ", ";", " | "]),
)
def test_any_rows_come_back_whole(rows, separator):
    assert read("".join(f"{sequence}{separator}{value!r}\n" for sequence, value in rows)) == rows


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ACGTXCGT\t1\n" + CLEAN, "line 1: 'ACGTXCGT' is not a sequence"),
        ("blank\t1.5\n" + CLEAN, "line 1: 'BLANK' is not a sequence"),
        ("ACGTACGT\n" + CLEAN, "line 1: the sequence has no intensity"),
        ("7.25\tACGTACGT\n", "line 1: '7.25' is not a sequence"),
        (CLEAN + "ACGT\tNaN\n", "line 3: the intensity 'NaN'"),
        (CLEAN + "ACGT\t1\t2\n", "line 3: the intensity"),
        (CLEAN + "ACGT,7,25\n", "line 3: there are more than two fields"),
        ("ACGT\t12,345\nTTGA\t987\n", "line 1: .* decimals or thousands"),
        ("sequence\tintensity\n", "no line with a DNA sequence"),
    ],
)
def test_bad_files_are_refused_with_line_and_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        read(text)


def test_utf16_is_named(tmp_path):
    (tmp_path / "probes.txt").write_text(CLEAN, "utf-16")
    with pytest.raises(ValueError, match="UTF-16"):
        read_binding(tmp_path / "probes.txt")


def test_bad_data_is_a_refusal_and_not_a_zero(grade_changed, tmp_path):
    (tmp_path / "training_data_gp.txt").write_text(CLEAN)
    (tmp_path / "test_data_gp.txt").write_text(CLEAN + "ACGT\thigh\n")
    with pytest.raises(Refused, match=r"test_data_gp\.txt, line 3"):
        grade_changed("pca_gp", data=tmp_path)
