"""Plain `pytest` in a kit: the checks in checks/, on the work beside them."""

from collections.abc import Iterator
from contextlib import closing

import pytest

from autograder.errors import GraderFault, Refused
from autograder.grading.attempt import Attempt
from autograder.grading.oracle import Oracle
from autograder.grading.plugin import BENCH, CHECK, Bench
from autograder.grading.policy import prepare
from autograder.release.kit.course import for_student, open_assignment
from autograder.release.kit.environment import KIT
from autograder.reports import wording
from autograder.sandbox.launcher import Launcher
from autograder.text import printable

pytest_plugins = ["autograder.grading.plugin"]
LINES = pytest.StashKey[list[str]]()


@pytest.fixture(scope="session", autouse=True)
def kit_bench(request: pytest.FixtureRequest) -> Iterator[None]:
    with Launcher(trusted=True) as launcher:
        try:
            assignment = open_assignment(KIT)
            submission = prepare(launcher, assignment, KIT)
        except (Refused, GraderFault) as error:
            pytest.exit(printable(str(error)), returncode=2)
        with closing(Attempt(Oracle(launcher, assignment), submission)) as attempt:
            request.config.stash[BENCH] = Bench(attempt, raises=True)
            yield
            public = sum(row.max_score for row in attempt.rows.values())
            result = attempt.result(round(assignment.manifest.autograded_points - public, 4))
    config, items = request.config, request.session.items
    is_everything = config.args_source is not pytest.Config.ArgsSource.ARGS and not any(
        config.getoption(name, None) for name in ("keyword", "markexpr", "lf", "deselect")
    )
    if is_everything and len(result.rows) == sum(CHECK in item.stash for item in items):
        result = for_student(result, KIT, assignment)
        marks = [result.data.line, wording.headline(result), *wording.remarks(result)]
        config.stash[LINES] = marks


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    if lines := terminalreporter.config.stash.get(LINES, None):
        terminalreporter.section("marks")
        terminalreporter.write_line("\n".join(lines))
