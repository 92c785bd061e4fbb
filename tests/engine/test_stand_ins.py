"""Parts answered from another child. The reference carries nothing to a student or from one."""

from contextlib import ExitStack, closing

import psutil
import pytest

from autograder.checks import Call
from autograder.course.assignment import Assignment
from autograder.evidence.reference import ReferenceValues
from autograder.grading.grader import Grader
from autograder.grading.parts import Parts
from autograder.grading.program import Program
from autograder.sandbox.launcher import Launcher
from autograder.submission.locating import locate
from tests.support import lost

STUB = "def total(v): raise NotImplementedError\n"
MEAN = "def mean(values):\n    return total(values) / len(values)\n"
TOTAL = ("total",)


@pytest.fixture
def parts_of(launcher, toy_copy):
    """parts_of(text to add to the reference's sums.py, a student's sums.py)"""
    path = toy_copy.source("toy") / "sums.py"
    original = path.read_text()

    def make(addition, source, pure=(), **others):
        path.write_text(f"{original}\n{addition}")
        assignment = Assignment(toy_copy, "toy")
        assignment.blanks = {"README.problem2.txt": b""}
        files = {f"{name}.py": code.encode() for name, code in {"sums": source, **others}.items()}
        values = ReferenceValues(assignment)
        values.compared.update(pure)
        parts = Parts(Program(launcher, assignment, locate(assignment, files)), values)
        opened.enter_context(closing(parts.students))
        opened.enter_context(closing(parts.reference))
        return parts

    with ExitStack() as opened:
        yield make


def with_right_total(parts, values, function="mean", other_types=False, **options):
    stand_ins = parts.from_reference(TOTAL, other_types)
    return parts.students.call(function, Call((values,)), stand_ins, **options)


@pytest.mark.parametrize("name", ["sums.py", "other.py", "answers.toml"])
def test_a_file_name_from_a_students_part_fetches_nothing(parts_of, name):
    parts = parts_of(
        "def mean(values): return total(total(values))",
        f"def total(v): return {name!r} if v == [1] else v",
    )
    reply = parts.reference.call("mean", Call(([1],)), parts.from_student(TOTAL))
    assert reply.value == name


def test_a_students_file_cannot_replace_one_of_the_references(parts_of):
    reader = "def total(path): return open(path).read(), open('numbers.txt').read().split()"
    writer = (
        "def mean(v):\n    open('numbers.txt', 'w').write('9')\n    return total('numbers.txt')"
    )
    assert with_right_total(parts_of(reader, STUB + writer), []).value == ("9", ["1", "2", "3"])


def test_only_the_failed_parts_of_the_reference_can_be_called(parts_of):
    forger = "def mean(v): return total.func('largest', None, None, v)"
    assert with_right_total(parts_of("", STUB + forger), [1, 2]).failure.kind == "ValueError"


def test_a_random_part_draws_afresh_for_each_call_and_alike_for_each_student(parts_of):
    drawing = "import random\ndef total(v): return random.random()"
    first, second = (
        with_right_total(parts_of(drawing, STUB + MEAN), [5], times=3).value for _ in range(2)
    )
    assert first == second and len(set(first)) == 3


def test_an_answer_is_not_spoilt_by_a_caller_that_changes_it(parts_of):
    greedy = STUB + "def mean(v):\n    total(v).append(2)\n    return total(v)"
    assert with_right_total(
        parts_of("def total(v): return [1]", greedy, pure=TOTAL), [5]
    ).value == [1]


@pytest.mark.parametrize(
    "body",
    [
        "return total(total([x]) for x in v)",
        "with ThreadPoolExecutor(3) as pool: return sum(pool.map(total, [[x] for x in v]))",
    ],
)
def test_a_stand_in_can_be_called_inside_its_own_arguments_and_from_threads(parts_of, body):
    source = f"from concurrent.futures import ThreadPoolExecutor\n{STUB}def mean(v):\n    {body}"
    assert with_right_total(parts_of("", source), list(range(30))).value == 435


def test_on_the_second_try_a_table_of_counts_is_a_counter(parts_of):
    source = STUB + "def mean(v): return total(v)['b'], total(v).total()"
    parts = parts_of("def total(v): return {'a': 2}", source)
    assert with_right_total(parts, [5]).failure.kind == "KeyError"
    assert with_right_total(parts, [5], other_types=True).value == (0, 2)


@pytest.mark.parametrize(
    "use", ["from sums import total as add", "import sums; add = sums.total", "from aid import add"]
)
def test_a_function_that_imports_a_part_when_called_gets_the_stand_in(parts_of, use):
    other = f"def scaler(v):\n    {use}\n    return add(v)"
    parts = parts_of("", STUB, aid="from sums import total as add", other=other)
    assert with_right_total(parts, [1, 2], "scaler").value == 3


def test_a_reference_that_draws_serves_a_student_who_does_not(toy_copy, hand_in):
    path = toy_copy.source("toy") / "sums.py"
    path.write_text(f"import matplotlib.pyplot\n{path.read_text()}")
    with Launcher(toy_copy.private_paths) as launcher:
        result = Grader(launcher, Assignment(toy_copy, "toy")).grade(hand_in({"sums.py": STUB}))
    assert lost(result) == {"total"}


def test_results_do_not_depend_on_who_was_graded_before(launcher, toy, hand_in):
    versions = [
        STUB,
        "def total(v): return sum(v[1:])",
        "def total(v): return sum(v[2:])\ndef mean(v): return sum(v[2:]) / len(v)",
        "def total(v): return sum(v[2:])\ndef mean(v): return sum(v[1:]) / len(v)",
        "def total(v): return 0\ndef mean(v): return total(v + [99]) / len(v)",
        "def total(v): return 0\ndef mean(v): return total([[0]] * 10**6)",
        "def total(v): return 'sums.py'",
    ]
    works = [hand_in({"sums.py": code}, name=str(n)) for n, code in enumerate(versions)]
    forwards = list(map(Grader(launcher, toy).grade, works))
    backwards = list(map(Grader(launcher, toy).grade, works[::-1]))[::-1]
    assert [result.rows for result in forwards] == [result.rows for result in backwards]
    assert ["mean" in lost(result) for result in forwards] == [0, 0, 0, 1, 1, 1, 0]


def test_no_child_outlives_its_student(toy, hand_in):
    with Launcher(toy.course.private_paths) as launcher:
        result = Grader(launcher, toy).grade(hand_in({"sums.py": STUB}))
        assert lost(result) == {"total"}  # so the reference has answered for it
        assert not psutil.Process(launcher.server.pid).children()
