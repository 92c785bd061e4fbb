"""The pytest plugin that runs checks. Every way of grading goes through it.

By itself: pytest -p autograder.grading.plugin solutions/NAME/checks --submission PATH
"""

import inspect
from collections.abc import Generator
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import pytest

from autograder.checks.chance import Chance
from autograder.course.assignment import Assignment
from autograder.course.datasets import DataSet
from autograder.course.layout import Course
from autograder.course.modules import Modules
from autograder.errors import GraderFault, Refused
from autograder.grading.attempt import Attempt
from autograder.grading.collecting import Check, collect_checks, running_order
from autograder.grading.preparing import prepare, require_confinement
from autograder.grading.reference import ReferenceValues
from autograder.grading.student import StudentFixture
from autograder.reports import wording
from autograder.result import Status
from autograder.sandbox.launcher import Launcher
from autograder.text import printable

# Whoever starts pytest may put an attempt here. If not, it is made from the command line.
ATTEMPT = pytest.StashKey[Attempt]()
CHECK = pytest.StashKey[Check]()
STOPPED_BY = pytest.StashKey[Exception]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--submission", type=Path, help="folder or zip (default: pytest's rootdir)")
    parser.addoption("--data", type=Path, help="folder of other data sets")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "check: a test that carries points")


@pytest.hookimpl(tryfirst=True)  # before -k or -m leaves any out, which must not change a budget
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    marked = [item for item in items if item.get_closest_marker("check")]
    try:
        if ATTEMPT not in config.stash and marked:
            config.stash[ATTEMPT] = _from_command_line(config, source=marked[0].path.parents[1])
        if ATTEMPT in config.stash:
            _arrange(items, config.stash[ATTEMPT])
    except (Refused, GraderFault) as error:
        stop(config, error)


def _from_command_line(config: pytest.Config, source: Path) -> Attempt:
    course = Course(source.parents[1])
    config.add_cleanup((launcher := Launcher(course.private_paths)).close)
    assignment = Assignment(course, source.name, config.getoption("data"))
    submission = prepare(launcher, assignment, config.getoption("submission") or config.rootpath)
    attempt = Attempt(launcher, ReferenceValues(assignment), submission)
    config.add_cleanup(attempt.close)
    return attempt


def _arrange(items: list[pytest.Item], attempt: Attempt) -> None:
    """Tests from other files, such as a student's own, stay ordinary tests."""
    manifest, folder = attempt.assignment.manifest, attempt.assignment.checks
    ours = [i for i in items if i.get_closest_marker("check") or (folder / i.path.name).exists()]
    checks = collect_checks(ours, manifest)
    items[:] = [item for item in items if item in checks or item not in ours]
    attempt.checks = list(checks.values())
    if any(check.hidden for check in attempt.checks):
        require_confinement(attempt.launcher)
    for item, check in checks.items():
        item.stash[CHECK] = check
    order = running_order(attempt.checks, manifest)
    items.sort(key=lambda item: order.index(item.name) if item in checks else len(order))


def stop(config: pytest.Config, error: Exception) -> NoReturn:
    """End the session without marks."""
    config.stash[STOPPED_BY] = error
    pytest.exit(printable(str(error)), returncode=2)


@pytest.fixture
def student(request: pytest.FixtureRequest) -> StudentFixture:
    return request.config.stash[ATTEMPT].fixture_for(request.node.stash[CHECK])


@pytest.fixture
def assignment(request: pytest.FixtureRequest) -> Assignment:
    return request.config.stash[ATTEMPT].assignment


@pytest.fixture
def reference(request: pytest.FixtureRequest, assignment: Assignment) -> Modules:
    if not request.node.stash[CHECK].hidden:
        raise GraderFault("only a hidden check may use the reference")
    return assignment.reference


@pytest.fixture
def provided(assignment: Assignment) -> Modules:
    return assignment.provided


@pytest.fixture
def data(assignment: Assignment) -> DataSet:
    return assignment.data


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> np.random.Generator:
    return _new_rng(request.node)


@pytest.fixture
def chance(request: pytest.FixtureRequest) -> Chance:
    return _new_chance(request.node)


def _new_rng(item: pytest.Item) -> np.random.Generator:
    return np.random.default_rng(item.stash[CHECK].seed)


def _new_chance(item: pytest.Item) -> Chance:
    return item.config.stash[ATTEMPT].make_chance(item.stash[CHECK].chance_budget)


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> bool | None:
    if CHECK not in pyfuncitem.stash:
        return None
    fixtures: dict[str, Any] = pyfuncitem.funcargs
    names = inspect.signature(pyfuncitem.obj).parameters

    def run_test() -> None:
        # A second try has to meet the same cases, at the same tolerances.
        fresh = {"rng": _new_rng, "chance": _new_chance}
        pyfuncitem.obj(**{n: fresh[n](pyfuncitem) if n in fresh else fixtures[n] for n in names})

    pyfuncitem.config.stash[ATTEMPT].judge(fixtures["student"], run_test)
    return True


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: "pytest.CallInfo[None]"
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """Whatever escapes a check is a fault of the grader, and pytest's outcome follows the row."""
    report = yield
    if CHECK not in item.stash:
        return report
    attempt, check = item.config.stash[ATTEMPT], item.stash[CHECK]
    if report.skipped and call.when == "setup":
        attempt.skipped.append(check)
    elif call.excinfo and isinstance(call.excinfo.value, Refused):
        stop(item.config, call.excinfo.value)
    elif call.excinfo:
        attempt.record_fault(check, call.excinfo.value)
        report.outcome, report.longrepr = "failed", str(report.longrepr)
    elif call.when == "call" and (row := attempt.rows[check.name]).status is not Status.PASSED:
        report.outcome, report.longrepr = "failed", f"{row.name}\n{wording.feedback(row)}"
    return report


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    config = terminalreporter.config
    attempt = config.stash.get(ATTEMPT, None)
    if attempt and attempt.has_run_all and STOPPED_BY not in config.stash:
        result = attempt.result()
        hints = dict.fromkeys(
            f"Hint for {r.target}: {r.hint}" for r in result.rows if r.hint and not r.hidden
        )
        lines = [*hints, result.data.line, wording.headline(result), *wording.remarks(result)]
        terminalreporter.section("marks")
        terminalreporter.write_line("\n".join(lines))
