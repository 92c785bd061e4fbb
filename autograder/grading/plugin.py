"""The pytest plugin that turns tests into checks, and gives them their fixtures.

By itself: pytest -p autograder.grading.plugin solutions/NAME/checks --submission PATH
"""

import inspect
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np
import pytest

from autograder.checks.chance import BUDGET
from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.course.modules import Modules
from autograder.errors import GraderFault, Refused
from autograder.grading.attempt import Attempt, Check
from autograder.grading.oracle import Oracle
from autograder.grading.plans import Step, only_states_cases
from autograder.grading.policy import prepare, require_confinement
from autograder.grading.student import Student
from autograder.result import Row, Status
from autograder.sandbox.launcher import Launcher
from autograder.text import printable


@dataclass
class Bench:
    """What the fixtures need. The grader puts one submission after another on it."""

    attempt: Attempt
    raises: bool  # whether a failed check is also a failed test


BENCH = pytest.StashKey[Bench]()
CHECK = pytest.StashKey[Check]()
PARAMETERS = pytest.StashKey[list[str]]()
PLAN = pytest.StashKey[list[Step]]()  # empty if the check has to run each time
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
        item.stash[PARAMETERS] = list(inspect.signature(item.obj).parameters)
    # Public checks go first: code that has seen a hidden input could print it in one of them.
    items.sort(key=lambda item: CHECK in item.stash and item.stash[CHECK].hidden)
    statistical = [item for item in checks if "chance" in getattr(item, "fixturenames", ())]
    # Each half has half the budget, so that a kit, which has only the public one, judges alike.
    halves = Counter(item.stash[CHECK].hidden for item in statistical)
    for item in statistical:
        item.stash[SHARE] = BUDGET / 2 / halves[item.stash[CHECK].hidden]


def put_parts_first(items: list[pytest.Item], assignment: Assignment) -> None:
    """Whether a part is sound has to be known before what builds on it is judged."""
    checks = {item: item.stash[CHECK] for item in items}
    parts_of = assignment.manifest.parts_of
    items.sort(key=lambda i: checks[i].hidden and 1 + len(parts_of(checks[i].target)))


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
        with closing(Attempt(Oracle(launcher, assignment), submission)) as attempt:
            yield Bench(attempt, raises=True)


def _reference(attempt: Attempt, item: pytest.Item) -> Modules:
    if not item.stash[CHECK].hidden:
        raise GraderFault("only a hidden check may use the reference")
    return attempt.assignment.reference


FIXTURES: dict[str, Callable[[Attempt, pytest.Item], object]] = {
    "student": lambda attempt, item: Student(attempt, item.stash[CHECK]),
    "reference": _reference,
    "provided": lambda attempt, item: attempt.assignment.provided,
    "data": lambda attempt, item: attempt.assignment.data,
    "assignment": lambda attempt, item: attempt.assignment,
    "rng": lambda attempt, item: np.random.default_rng(item.stash[CHECK].seed),
    "chance": lambda attempt, item: attempt.make_chance(item.stash[SHARE]),
}


def _fixture(name: str) -> object:
    def make(request: pytest.FixtureRequest, bench: Bench) -> object:
        return FIXTURES[name](bench.attempt, request.node)

    return pytest.fixture(make, name=name)


student, reference, provided, data, assignment, rng, chance = map(_fixture, FIXTURES)


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> bool | None:
    if CHECK not in pyfuncitem.stash:
        return None
    on_bench = pyfuncitem.funcargs["bench"]
    assert isinstance(on_bench, Bench)
    row = _judge(on_bench.attempt, pyfuncitem, pyfuncitem.funcargs)
    if on_bench.raises and row.status is not Status.PASSED:
        pytest.fail(printable(f"{row.name}\n{row.message}"), pytrace=False)
    return True


def run_item(attempt: Attempt, item: pytest.Function) -> None:
    """pytest's set-up takes longer than most checks, so it is used only where one needs it."""
    given = item.callspec.params if hasattr(item, "callspec") else {}
    needed = set(item.fixturenames) - {"request", "bench", *given}
    if plan := item.stash.get(PLAN, None):
        subject = Student(attempt, item.stash[CHECK])
        attempt.judge(subject.check, subject, partial(_follow, plan, subject))
    elif needed <= set(FIXTURES) and "request" not in item.stash[PARAMETERS]:
        fixtures = given | {name: FIXTURES[name](attempt, item) for name in needed}
        row, subject = _judge(attempt, item, fixtures), cast(Student, fixtures["student"])
        if row.status is Status.PASSED and PLAN not in item.stash:
            is_plan = all(step.repeatable for step in subject.steps) and only_states_cases(item.obj)
            item.stash[PLAN] = subject.steps if is_plan else []
    else:
        item.config.stash[BENCH] = Bench(attempt, raises=False)
        item.ihook.pytest_runtest_protocol(item=item, nextitem=None)


def _follow(plan: list[Step], subject: Student) -> None:
    for step in plan:
        subject.take(step)


def _judge(attempt: Attempt, item: pytest.Function, fixtures: Mapping[str, object]) -> Row:
    arguments = {name: fixtures[name] for name in item.stash[PARAMETERS]}

    def run() -> None:
        # A second try has to meet the same cases, at the same tolerances.
        fresh = {
            name: FIXTURES[name](attempt, item) for name in arguments.keys() & {"rng", "chance"}
        }
        item.obj(**arguments | fresh)

    subject = fixtures["student"]
    assert isinstance(subject, Student)
    return attempt.judge(item.stash[CHECK], subject, run)


def forget_checks(folder: Path) -> None:
    """Every assignment's check modules have the same names, so none may outlive its session."""
    for name, module in list(sys.modules.items()):
        if Path(getattr(module, "__dict__", {}).get("__file__") or "").parent == folder:
            del sys.modules[name]
    sys.path[:] = [entry for entry in sys.path if entry != str(folder)]
