"""The reference's children outlive a submission, and carry nothing from it or to it."""

from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.course.assignment import Assignment
from autograder.grading.grader import Grader
from autograder.grading.memo import ENTRY_BYTES, Memo
from autograder.grading.oracle import Oracle
from autograder.grading.program import Program
from autograder.sandbox.launcher import Launcher
from autograder.submission.locating import locate
from tests.support import lost

STUB = "def total(v): raise NotImplementedError\n"
MEAN = "def mean(values):\n    return total(values) / len(values)\n"


@pytest.fixture
def with_reference(launcher, toy_copy):
    """An oracle whose sums.py has this text added, and a way to run a student's sums.py."""
    opened = []

    def make(text):
        path = toy_copy.source("toy") / "sums.py"
        path.write_text(f"{path.read_text()}\n{text}")
        oracle = Oracle(launcher, assignment := Assignment(toy_copy, "toy"))
        assignment.blanks = {"README.problem2.txt": b""}

        def student(source, lender=None):
            submission = locate(assignment, {"sums.py": source.encode()})
            borrowed = ["total"] if lender else []
            opened.append(Program(launcher, assignment, submission, None, lender, borrowed))
            return opened[-1]

        opened.append(oracle)
        return oracle, student

    yield make
    for each in opened:
        each.close()


@pytest.mark.parametrize("name", ["sums.py", "other.py", "answers.toml"])
def test_a_file_name_from_a_students_part_fetches_nothing(with_reference, name):
    oracle, student = with_reference("def mean(values): return total(total(values))")
    spy = student(f"def total(v): return {name!r} if v == [1] else v")
    assert oracle.borrower.renew(spy, ["total"]).call("mean", ([1],)).value == name


def test_a_lent_file_cannot_replace_one_of_the_references(with_reference):
    reader = "def total(path): return open(path).read(), open('numbers.txt').read().split()"
    oracle, student = with_reference(reader)
    writer = (
        "def mean(v):\n    open('numbers.txt', 'w').write('9')\n    return total('numbers.txt')"
    )
    reply = student(STUB + writer, oracle.lender).call("mean", ([],))
    assert reply.value == ("9", ["1", "2", "3"])


@pytest.mark.parametrize(
    "remembering",
    [
        "seen = []\ndef total(v):\n    seen.append(v)\n    return len(seen)",
        "def total(v):\n    open('seen', 'a').write('x')\n    return len(open('seen').read())",
    ],
)
def test_the_next_student_meets_a_fresh_reference(with_reference, remembering):
    oracle, student = with_reference(remembering)
    for _ in range(2):
        program = student(STUB + MEAN, oracle.lender.renew())
        assert [program.call("mean", ([5],)).value for _ in range(2)] == [1, 2]


def test_a_random_part_draws_afresh_for_each_call_and_alike_for_each_student(with_reference):
    oracle, student = with_reference("import random\ndef total(v): return random.random()")
    first, second = (
        student(STUB + MEAN, oracle.lender.renew()).call("mean", ([5],), times=3).value
        for _ in range(2)
    )
    assert first == second and len(set(first)) == 3


def test_a_kept_answer_is_not_spoilt_by_a_borrower_that_changes_it(with_reference):
    oracle, student = with_reference("def total(v): return [1]")
    oracle.pure.add("total")
    greedy = STUB + "def mean(v):\n    total(v).append(2)\n    return total(v)"
    for _ in range(2):
        assert student(greedy, oracle.lender.renew()).call("mean", ([5],)).value == [1]


def test_on_the_second_try_a_lent_table_of_counts_is_a_counter(with_reference):
    oracle, student = with_reference("def total(v): return {'a': 2}")
    program = student(STUB + "def mean(v): return total(v)['b'], total(v).total()", oracle.lender)
    assert program.call("mean", ([5],)).failure.kind == "KeyError"
    program.close()
    program.in_other_types = True
    assert program.call("mean", ([5],)).value == (0, 2)


@pytest.mark.parametrize(
    "use", ["from sums import total as add", "import sums; add = sums.total", "from aid import add"]
)
def test_a_part_is_lent_to_a_function_that_imports_it_when_called(launcher, toy, use):
    files = {
        "sums.py": STUB.encode(),
        "aid.py": b"from sums import total as add",
        "other.py": f"def scaler(v):\n    {use}\n    return add(v)".encode(),
    }
    with closing(Oracle(launcher, toy)) as oracle:
        program = Program(launcher, toy, locate(toy, files), None, oracle.lender, ["total"])
        with closing(program):
            assert program.call("scaler", ([1, 2],)).value == 3


def test_waiting_for_a_part_is_not_time_in_student_code(with_reference):
    oracle, student = with_reference("import time\ndef total(v): return time.sleep(0.1) or 1")
    program = student(STUB + MEAN, oracle.lender)
    assert program.call("mean", ([5],)).value == 1
    assert program.ledger.seconds - program.ledger.seconds_inside >= 0.1


def test_a_reference_that_draws_lends_to_a_student_who_does_not(toy_copy, hand_in):
    path = toy_copy.source("toy") / "sums.py"
    path.write_text(f"import matplotlib.pyplot\n{path.read_text()}")
    with Launcher(toy_copy.private_paths) as launcher:
        result = Grader(launcher, Assignment(toy_copy, "toy")).grade(hand_in({"sums.py": STUB}))
        assert launcher.plotting
    assert lost(result) == {"total"}


def test_results_do_not_depend_on_who_was_graded_before(launcher, toy, hand_in):
    versions = [
        STUB,
        "def total(v): return sum(v[1:])",
        "def total(v): return sum(v[2:])\ndef mean(v): return sum(v[2:]) / len(v)",
        "def total(v): return sum(v[2:])\ndef mean(v): return sum(v[1:]) / len(v)",
        "def total(v): return 0\ndef mean(v): return total(v + [1]) / len(v)",
        "def total(v): return 0\ndef mean(v): return total([[0]] * 10**6)",
        "def total(v): return 'sums.py'",
    ]
    works = [hand_in({"sums.py": code}, name=str(n)) for n, code in enumerate(versions)]
    forwards = Grader(launcher, toy).grade_all(works)
    backwards = Grader(launcher, toy).grade_all(works[::-1])[::-1]
    assert [result.rows for result in forwards] == [result.rows for result in backwards]
    assert ["mean" in lost(result) for result in forwards] == [0, 0, 0, 1, 1, 1, 0]


def test_a_grader_leaves_no_child_behind(toy, hand_in):
    with Launcher(toy.course.private_paths) as launcher:
        grader = Grader(launcher, toy)
        grader.grade(hand_in({"sums.py": "def total(v): return sum(v[1:])"}))
        children = [
            *grader.oracle.lender.children.values(),
            *grader.oracle.borrower.children.values(),
        ]
        assert children and not any(child.alive for child in children)


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 3000))))
def test_a_memo_keeps_the_latest_entries_that_fit(uses):
    memo, sizes = Memo(2000), {}
    for key, size in uses:
        if memo.get(key) is None:
            memo.keep(key, str(key), size)
            sizes[key] = size + ENTRY_BYTES
        assert memo.get(key) == (str(key) if sizes[key] <= 2000 else None)
        assert sum(sizes[kept] for kept in memo.entries) <= 2000
