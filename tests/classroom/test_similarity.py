import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.classroom.batch.record import Outcome, Summary
from autograder.classroom.similarity.blocks import matching_blocks
from autograder.classroom.similarity.fingerprints import (
    output_digests,
    own_prints,
    own_sources,
)
from autograder.classroom.similarity.leads import compare
from autograder.classroom.student import Student
from autograder.course.assignment import Assignment
from autograder.submission.locating import locate
from tests.support import COURSE

MARKOV, FILE = Assignment(COURSE, "markov"), "language.py"
SOURCE = MARKOV.reference_files[FILE].decode()


def found_in(works, team=""):
    summaries = {}
    for name, files in works.items():
        submission = locate(MARKOV, files)
        sources = own_sources(MARKOV, submission)
        summaries[Student(name, "", team=team)] = Summary(
            outcome=Outcome.GRADED,
            prints={file: own_prints(MARKOV, source) for file, source in sources.items()},
            outputs=output_digests(MARKOV, submission),
        )
    found = compare(summaries)
    kinds = (found.same_code, found.close_code, found.same_output)
    return [[[student.id for student in each.students] for each in kind] for kind in kinds]


@pytest.fixture(scope="module")
def honest():
    folders = sorted(MARKOV.source.glob("correct/*/"))
    works = {f.name: {p.name: p.read_bytes() for p in f.glob("*.py")} for f in folders}
    return works | {"original": MARKOV.reference_files, "idle": MARKOV.blanks, "too": MARKOV.blanks}


def test_independent_solutions_and_untouched_stubs_are_not_listed(honest):
    assert found_in(honest) == [[], [], []]


def test_new_names_and_comments_hide_nothing(honest):
    disguised = re.sub(r"\btxt_dict\b", "table", SOURCE).replace("# END SOLUTION", "# mine\n")
    assert found_in(honest | {"copy": {FILE: disguised.encode()}})[0] == [["original", "copy"]]


def test_a_copy_with_additions_is_close(honest):
    extra = "while x[0] > 3 ** y:\n    del x[0], y[:2]\n    assert not (x or y), {1: 2}\n"
    assert found_in(honest | {"copy": {FILE: (extra + SOURCE).encode()}})[1] == [
        ["original", "copy"]
    ]


def test_blocks_are_paired_though_they_are_moved_and_renamed():
    loop = "for x in xs:\n    if x > 3 and x % 2:\n        total += x ** 2 - len(xs)\n"
    table = "table = {k: [v, v + 1] for k, v in zip(a, b)}\nprint(sorted(table)[0], sum(b))\n"
    first, second = f"{loop}pass\n{table}", f"# Mine\n{table}del y\n{loop.replace('x', 'base')}"
    assert matching_blocks(first, second) == [(range(3), range(4, 7)), (range(4, 6), range(1, 3))]
    assert matching_blocks(first, second, given=(loop,)) == [(range(4, 6), range(1, 3))]


@given(*[st.lists(st.sampled_from(SOURCE.split("\n")), max_size=30)] * 2)
def test_blocks_lie_within_both_files(first, second):
    for left, right in matching_blocks("\n".join(first), "\n".join(second + first)):
        assert 0 <= left.start < left.stop <= len(first)
        assert 0 <= right.start < right.stop <= len(second + first)


def test_identical_output_whatever_its_line_ends():
    texts = {"a": b"WS\nAC\n", "b": "WS\r\nAC".encode("utf-16"), "c": b"WS\nAG", "d": b"", "e": b""}
    works = {name: {"nucleotide_sequence.txt": text} for name, text in texts.items()}
    assert found_in(works)[2] == [["a", "b"]]
    assert found_in(works, team="one upload")[2] == []


def test_another_process_gets_the_same_prints():
    code = (
        "from autograder.classroom.similarity import fingerprints as f; "
        "print(sorted(f._prints('a + b * ' * 9, 4)))"
    )
    first, second = (
        subprocess.check_output([sys.executable, "-c", code], env={"PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert first == second and re.fullmatch(rb"\[.+\]\s*", first)
