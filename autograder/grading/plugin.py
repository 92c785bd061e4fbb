"""The pytest plugin that turns tests into checks, and gives them their fixtures.

By itself: pytest -p autograder.grading.plugin solutions/NAME/checks --submission PATH
"""

import inspect
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from autograder.checks.chance import BUDGET, Chance
from autograder.course.assignment import Assignment
from autograder.course.datasets import DataSet
from autograder.course.layout import Course
from autograder.course.modules import Modules
from autograder.errors import GraderFault, Refused
from autograder.grading.attempt import Attempt, Check
from autograder.grading.oracle import Oracle
from autograder.grading.policy import prepare, require_confinement
from autograder.grading.student import Student
from autograder.result import Status
from autograder.sandbox.launcher import Launcher
from autograder.text import printable


@dataclass
class Bench:
    """What the fixtures need. The grader puts one submission after another on it."""

    attempt: Attempt
    raises: bool  # whether a failed check is also a failed test


BENCH = pytest.StashKey[Bench]()
CHECK = pytest.StashKey[Check]()
SHARE = pytest.StashKey[float]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--submission", type=Path, help="folder or zip (default: pytest's root folder)"
    )
    parser.addoption("--data", type=Path, help="folder of other data sets")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "check: a test that carries points")


@pytest.hookimpl(tryfirst=True)  # before -k or -m leaves any out, which must not change a budget
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    checks = [item for item in items if item.get_closest_marker("check")]
    for item in checks:
        assert isinstance(item, pytest.Function)
        item.stash[CHECK] = _describe(item)
    # Public checks go first: code that has seen a hidden input could print it in one of them.
    items.sort(key=lambda item: CHECK in item.stash and item.stash[CHECK].hidden)
    statistical = [item for item in checks if "chance" in getattr(item, "fixturenames", ())]
    # Each half has half the budget, so that a kit, which has only the public one, judges alike.
    halves = Counter(item.stash[CHECK].hidden for item in statistical)
    for item in statistical:
        item.stash[SHARE] = BUDGET / 2 / halves[item.stash[CHECK].hidden]


def _describe(item: pytest.Function) -> Check:
    mark = item.get_closest_marker("check")
    assert mark
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    title = (inspect.getdoc(item.function) or "").partition("\n")[0].removesuffix(".")
    return Check(
        name=item.name,
        title=title.format(**parameters) if parameters else title,
        target=mark.args[0].format(**parameters),
        problem=mark.kwargs["problem"],
        points=mark.kwargs["points"],
        hidden=not item.path.name.startswith("test_public"),
        after=mark.kwargs["after"] and mark.kwargs["after"].format(**parameters),
    )


@pytest.fixture(scope="session")
def bench(request: pytest.FixtureRequest) -> Iterator[Bench]:
    config = request.config
    if BENCH in config.stash:
        yield config.stash[BENCH]
        return
    checks = [item for item in request.session.items if CHECK in item.stash]
    source = checks[0].path.parents[1]
    course = Course(source.parents[1])
    with Launcher(course.private_paths) as launcher:
        try:
            if any(item.stash[CHECK].hidden for item in checks):
                require_confinement(launcher)
            assignment = Assignment(course, source.name, config.getoption("data"))
            path = config.getoption("submission") or config.rootpath
            submission = prepare(launcher, assignment, path)
        except (Refused, GraderFault) as error:
            pytest.exit(printable(str(error)), returncode=2)
        with closing(Attempt(launcher, Oracle(assignment), submission)) as attempt:
            yield Bench(attempt, raises=True)


@pytest.fixture
def student(request: pytest.FixtureRequest, bench: Bench) -> Student:
    return Student(bench.attempt, request.node.stash[CHECK])


@pytest.fixture
def reference(request: pytest.FixtureRequest, bench: Bench) -> Modules:
    if not request.node.stash[CHECK].hidden:
        raise GraderFault("only a hidden check may use the reference")
    return bench.attempt.assignment.reference


@pytest.fixture
def provided(bench: Bench) -> Modules:
    return bench.attempt.assignment.provided


@pytest.fixture
def data(bench: Bench) -> DataSet:
    return bench.attempt.assignment.data


@pytest.fixture
def assignment(bench: Bench) -> Assignment:
    return bench.attempt.assignment


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> np.random.Generator:
    return np.random.default_rng(request.node.stash[CHECK].seed)


@pytest.fixture
def chance(request: pytest.FixtureRequest) -> Chance:
    return Chance(request.node.stash[SHARE])


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> bool | None:
    if CHECK not in pyfuncitem.stash:
        return None
    check, fixtures = pyfuncitem.stash[CHECK], pyfuncitem.funcargs
    subject, on_bench = fixtures["student"], fixtures["bench"]
    assert isinstance(subject, Student) and isinstance(on_bench, Bench)
    arguments = {name: fixtures[name] for name in inspect.signature(pyfuncitem.obj).parameters}

    def run() -> None:
        # A second try has to meet the same cases, at the same tolerances.
        if "rng" in arguments:
            arguments["rng"] = np.random.default_rng(check.seed)
        if "chance" in arguments:
            arguments["chance"] = Chance(pyfuncitem.stash[SHARE])
        pyfuncitem.obj(**arguments)

    row = on_bench.attempt.judge(check, subject, run)
    if on_bench.raises and row.status is not Status.PASSED:
        pytest.fail(printable(f"{row.name}\n{row.message}"), pytrace=False)
    return True


def forget_checks(folder: Path) -> None:
    """Every assignment's check modules have the same names, so none may outlive its session."""
    for name, module in list(sys.modules.items()):
        if Path(getattr(module, "__dict__", {}).get("__file__") or "").parent == folder:
            del sys.modules[name]
    sys.path[:] = [entry for entry in sys.path if entry != str(folder)]
