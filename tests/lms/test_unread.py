"""Work under another name is found. What cannot be read holds the total, and nothing else does."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.course.assignment import Assignment
from autograder.release.kit_files import kit_files
from autograder.submission.locating import locate, open_submission
from tests.classroom.support import zipped
from tests.support import COURSE, noted

PROTEASE, MARKOV = Assignment(COURSE, "protease"), Assignment(COURSE, "markov")
FIRST = {"probability.py": PROTEASE.solution.files["probability.py"]}
SECOND, STUB = PROTEASE.solution.files["naive_bayes.py"], PROTEASE.blanks["naive_bayes.py"]
ACCURACY = b"def accuracy(a, b):\n    return (a == b).mean()\n"
FIT = b"def fit(X, y, alpha):\n    return X, y\n"


def notebook(kind, source):
    cells = [{"cell_type": kind, "metadata": {}, "source": [source]}]
    return json.dumps({"nbformat": 4, "metadata": {}, "cells": cells}).encode()


@pytest.mark.parametrize(
    "beside",
    [{}, {"naive_bayes.py": STUB}, {"naive_bayes.py": b"# Ann Example\n" + STUB}, {"a.py": FIT}],
    ids=["alone", "stub", "signed stub", "a part"],
)
@pytest.mark.parametrize("name", ["naive_bayes_mine.py", "hw5.py", "src/nb.py.txt"])
def test_a_module_is_found_by_its_functions(name, beside):
    submission = locate(PROTEASE, FIRST | beside | {name: SECOND})
    assert noted(submission) == [f"Used {name} as naive_bayes.py."]
    assert not submission.holds


def test_one_file_may_hold_two_modules():
    for name in ("hw5.py", "probability.py"):
        found = locate(PROTEASE, {name: FIRST["probability.py"] + SECOND}).found
        assert found == {"probability.py": name, "naive_bayes.py": name}


def test_a_file_is_told_from_its_text_alone(tmp_path):
    source = f"open({str(tmp_path / 'ran')!r}, 'w')\n".encode() + ACCURACY
    for content in (source, source + b"def broken(:\n", source.decode().encode("utf-16")):
        assert locate(PROTEASE, {"hw.py": content}).found == {"naive_bayes.py": "hw.py"}
    assert not list(tmp_path.iterdir())


def test_answers_are_found_by_their_keys():
    submission = locate(PROTEASE, FIRST | {"my answers.txt": b"p1_2_certain = 366"})
    assert submission.found["answers.toml"] == "my answers.txt"


@pytest.mark.parametrize(
    ("given", "asked"),
    [
        ("nucleotide_seq.txt", "nucleotide_sequence.txt"),
        ("nucleotides.fasta", "nucleotide_sequence.txt"),
        ("nuceotidesequense.txt", "nucleotide_sequence.txt"),
        ("out/HeartOfDarkness_order3.txt", "heart.of.darkness.mm.3.txt"),
        ("paradise_k2.txt", "paradise.lost.mm.2.txt"),
    ],
)
def test_an_output_is_found_by_a_near_name(given, asked):
    submission = locate(MARKOV, {given: b"work"})
    assert (submission.found, submission.holds) == ({asked: given}, [])
    assert noted(submission) == [f"Used {given} as {asked}."]


@pytest.mark.parametrize(
    "names", [["paradise_k2.txt", "paradise_order2.txt"], ["paradise_1_and_2.txt"], ["mm1.txt"]]
)
def test_where_more_than_one_fits_none_is_guessed(names):
    submission = locate(MARKOV, {name: name.encode() for name in names})
    assert not submission.found and all(name in submission.holds[0] for name in names)


@pytest.mark.parametrize("kind", ["docx", "doc", "rtf", "odt", "txt.rtf"])
def test_a_word_processors_write_up_is_handed_in(kind):
    submission = locate(PROTEASE, FIRST | {f"README.problem2.{kind}": b"PK\x03\x04"})
    assert submission.write_ups[2] == [f"README.problem2.{kind}"] and not submission.holds


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"Untitled.ipynb": notebook("code", "def train(): pass")}, "Untitled.ipynb was not read"),
        ({"Untitled.ipynb": b'{"cells": ['}, "Untitled.ipynb was not read"),
        ({"rest.7z": b"7z"}, "rest.7z was not read, and may hold missing work: naive_bayes.py"),
        ({"rest.zip": b"PK"}, "rest.zip was not read"),
        ({"naive_bayes.docx": b"PK"}, "naive_bayes.docx was not read"),
        ({"my_naive_bayes.py": b"def train(X):\n    return 1\n"}, "my_naive_bayes.py was not read"),
        ({"code.txt": FIT}, "code.txt was not read, and may hold missing work: fit of"),
        ({"a.py": FIT, "b.py": ACCURACY}, "a.py and b.py could each be naive_bayes.py"),
        ({"naive_bayes.py": FIT, "naive_bayes (1).py": FIT + ACCURACY}, "work: accuracy of"),
        ({"naive_bayes.py": STUB, "a.py": b"from naive_bayes import *\n" + FIT}, "work: fit of"),
    ],
)
def test_a_file_that_may_hold_what_is_missing_holds_the_total(files, said):
    (hold,) = open_submission(PROTEASE, FIRST | files).holds
    assert said in hold


def test_a_link_in_place_of_the_work_holds_the_total():
    assert "link.html" in locate(PROTEASE, {"link.html": b"<a>Here</a>"}).holds[0]


ORDINARY = {
    "birthday.png": b"\x89PNG",
    "naive_bayes.png": b"\x89PNG",
    "naive_bayes.pdf": b"%PDF /Creator (Matplotlib v3)",
    "essay.docx": b"PK",
    "counts.csv.gz": b"\x1f\x8b",
    "model.npz": b"PK",
    "q2_train_set.txt.gz": b"\x1f\x8b",
    "notes.txt": b"I ran out of time for fit.",
    "util.py": b"def clip(x):\n    return max(x, 0)\n",
    "try_naive_bayes.py": b"import naive_bayes\nprint(naive_bayes.fit)\n",
    "naive_bayes_blank.py": STUB,
    "peptide_files (1).py": PROTEASE.provided_files["peptide_files.py"],
    "empty.ipynb": notebook("markdown", "To do"),
}


@given(
    st.sets(st.sampled_from(sorted(ORDINARY))),
    st.sampled_from([{}, {"naive_bayes.py": STUB}, {"naive_bayes.py": FIT}]),
)
def test_ordinary_unfinished_work_is_never_held(extras, second):
    submission = open_submission(PROTEASE, FIRST | second | {n: ORDINARY[n] for n in extras})
    assert not submission.holds and set(submission.found) == {*FIRST, *second}


@pytest.mark.parametrize("name", COURSE.names)
def test_nothing_in_a_kit_is_taken_for_work(name):
    assignment = Assignment(COURSE, name)
    kit = kit_files(assignment) | {f"{name}-submission.zip": zipped(assignment.solution.files)}
    kit |= {f"{file[:-4]}-1.txt": content for file, content in assignment.data.files.items()}
    for files in (kit, {n: c for n, c in kit.items() if n not in assignment.manifest.hand_in}):
        submission = open_submission(assignment, files)
        assert not submission.holds and not noted(submission)


def test_helpers_that_a_module_imports_are_read():
    files = {"naive_bayes.py": b"from a import *\n", "a.py": b"from b import fit\n", "b.py": FIT}
    submission = locate(PROTEASE, FIRST | files)
    assert submission.found["naive_bayes.py"] == "naive_bayes.py" and not submission.holds


def test_a_notebook_beside_whole_work_holds_nothing():
    files = PROTEASE.solution.files | {"scratch.ipynb": notebook("code", "x = 1")}
    assert not locate(PROTEASE, files).holds
