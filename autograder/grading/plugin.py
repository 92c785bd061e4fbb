"""The pytest plugin that runs checks. Every way of grading goes through it.

By itself: pytest -p autograder.grading.plugin solutions/NAME/checks --submission PATH
"""

import inspect
import sys
from collections import Counter
from collections.abc import Generator, Sequence
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import pytest

from autograder.checks.chance import BUDGET, Chance
from autograder.course.assignment import Assignment
from autograder.course.datasets import DataSet
from autograder.course.layout import Course
from autograder.course.manifest import Manifest
from autograder.course.modules import Modules
from autograder.course.suite import Check
from autograder.errors import BrokenAssignment, GraderFault, Refused
from autograder.evidence.reference import ReferenceValues
from autograder.feedback.kit_hints import hints_as_in_kit
from autograder.feedback.messages import describe
from autograder.grading.check_run import CheckRun
from autograder.grading.collecting import as_set, running_order
from autograder.grading.judging import Judging
from autograder.grading.preparing import prepare, require_confinement
from autograder.grading.results import MAX_PRINTED, Reruns, make_result
from autograder.grading.student import StudentFixture
from autograder.reports import wording
from autograder.result import Status
from autograder.sandbox.launcher import Launcher
from autograder.text import printable, shorten

# Whoever starts pytest may put one here. If not, it is made from the command line.
JUDGING = pytest.StashKey[Judging]()
CHECK = pytest.StashKey[Check]()
CHANCE_BUDGET = pytest.StashKey[float]()


class Schedule:
    """pytest's tests as checks, in the order in which they run."""

    def __init__(self, items: Sequence[pytest.Item], manifest: Manifest) -> None:
        self.checks = as_set(list(map(Check.of, items)), manifest)
        self.order = running_order(self.checks, manifest)
        self.items = {item.name: item for item in items}

    def prepare(self, judging: Judging, checks: Sequence[Check]) -> list[pytest.Item]:
        """The tests of these checks, ready to be run."""
        # Each half has half the budget, so that a kit, which has only the public one, judges alike.
        statistical = Counter(
            check.hidden
            for check in self.checks
            if "chance" in getattr(self.items[check.name], "fixturenames", ())
        )
        items = [self.items[check.name] for check in checks]
        for check, item in zip(checks, items, strict=True):
            item.stash[CHECK] = check
            item.stash[CHANCE_BUDGET] = BUDGET / 2 / max(statistical[check.hidden], 1)
        for config in {item.config for item in items}:
            config.stash[JUDGING] = judging
            if not config.pluginmanager.is_registered(this := sys.modules[__name__]):
                config.pluginmanager.register(this)
        judging.checks = [check for check in self.checks if check in checks]
        return items


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--submission", type=Path, help="folder or zip (default: pytest's rootdir)")
    parser.addoption("--data", type=Path, help="folder of other data sets")
    parser.addoption("--trust", action="store_true", help="run code that cannot be confined")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "check: a test that carries points")


@pytest.hookimpl(tryfirst=True)  # before -k or -m leaves any out, which must not change a budget
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    """Tests from other files, such as a student's own, stay ordinary tests."""
    if not (marked := [item for item in items if item.get_closest_marker("check")]):
        return
    try:
        judging = config.stash.get(JUDGING, None) or _from_command_line(config, marked[0].path)
        folder = judging.assignment.checks
        ours = [item for item in items if item in marked or (folder / item.path.name).exists()]
        schedule = Schedule(ours, judging.assignment.manifest)
    except (Refused, GraderFault) as error:
        stop(error)
    others = [item for item in items if item not in ours]
    items[:] = schedule.prepare(judging, schedule.order) + others


def _from_command_line(config: pytest.Config, file: Path) -> Judging:
    course = Course(file.parents[3])
    work = config.getoption("submission") or config.rootpath
    trusted = config.getoption("trust") or course.owns(work)
    config.add_cleanup((launcher := Launcher(course.private_paths, trusted)).close)
    require_confinement(launcher)
    assignment = Assignment(course, file.parents[1].name, config.getoption("data"))
    judging = Judging(launcher, ReferenceValues(assignment), prepare(launcher, assignment, work))
    config.add_cleanup(judging.close)
    return judging


def stop(error: Exception) -> NoReturn:
    """End the session without marks."""
    pytest.exit(printable(str(error)), returncode=2)


@pytest.fixture
def student(request: pytest.FixtureRequest) -> StudentFixture:
    return StudentFixture(CheckRun(request.node.stash[CHECK], request.config.stash[JUDGING].parts))


@pytest.fixture
def assignment(request: pytest.FixtureRequest) -> Assignment:
    return request.config.stash[JUDGING].assignment


@pytest.fixture
def reference(request: pytest.FixtureRequest, assignment: Assignment) -> Modules:
    if not request.node.stash[CHECK].hidden:
        raise BrokenAssignment("only a hidden check may use the reference")
    return assignment.solution.reference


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
    return item.config.stash[JUDGING].make_chance(item.stash[CHANCE_BUDGET])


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

    pyfuncitem.config.stash[JUDGING].judge(fixtures["student"], pyfuncitem.stash[CHECK], run_test)
    return True


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: "pytest.CallInfo[None]"
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """pytest's outcome follows the evidence."""
    report = yield
    if CHECK not in item.stash:
        return report
    judging, check = item.config.stash[JUDGING], item.stash[CHECK]
    if report.skipped and call.when == "setup":
        judging.skipped.append(check)
    elif call.excinfo:
        judging.record_error(check, call.excinfo.value)
        report.outcome, report.longrepr = "failed", str(report.longrepr)
    if not item.config.pluginmanager.has_plugin("terminalreporter"):
        return report
    if judging.refusal:
        stop(judging.refusal)
    evidence = judging.evidence.get(check.name)
    if call.when == "call" and report.passed and evidence and evidence.status is not Status.PASSED:
        message = describe(judging.as_it_stands(evidence), Reruns(judging).work)
        printed = evidence.worst.reply.printed if evidence.worst else ""
        lines = [check.full_title, message, *wording.printed_lines(shorten(printed, MAX_PRINTED))]
        report.outcome, report.longrepr = "failed", printable("\n".join(lines))
    return report


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    judging = terminalreporter.config.stash.get(JUDGING, None)
    if not judging or not 0 < len(judging.evidence) + len(judging.skipped) == len(judging.checks):
        return
    is_full = any(check.hidden for check in judging.checks)
    values = judging.values if is_full else hints_as_in_kit(judging.values)
    result = make_result(judging, judging.in_order, values)
    public = [row for row in result.rows if row.hint and not row.hidden]
    hints = dict.fromkeys(f"Hint for {row.target}: {row.hint}" for row in public)
    lines = [*hints, result.data.line, wording.headline(result), *wording.remarks(result)]
    terminalreporter.section("marks")
    terminalreporter.write_line("\n".join(lines))
