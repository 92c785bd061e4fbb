"""Grading submissions: one pytest session collects the checks, and runs them on each in turn."""

import os
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from autograder.checks.chance import Chance
from autograder.course.assignment import Assignment
from autograder.errors import GraderFault, Refused
from autograder.grading import plugin
from autograder.grading.attempt import Attempt, Check
from autograder.grading.hints import Clues
from autograder.grading.oracle import Oracle
from autograder.grading.policy import prepare, require_confinement
from autograder.result import Result
from autograder.sandbox.launcher import Launcher
from autograder.submission.locating import Submission

# Nothing on the machine, and above all nothing in a submission, may configure the session.
PYTEST_OPTIONS = (
    *("--disable-plugin-autoload", "--noconftest", "--assert=plain", "-c", os.devnull),
    *(f"-pno:{name}" for name in ("terminal", "cacheprovider", "capture", "logging", "warnings")),
    *(f"-pno:{name}" for name in ("faulthandler", "unraisableexception", "threadexception")),
    *(f"-pno:{name}" for name in ("junitxml", "doctest", "unittest", "debugging", "stepwise")),
    *(f"-pno:{name}" for name in ("pastebin", "tmpdir", "legacypath", "subtests")),
)


@dataclass
class Probe:
    """A submission graded to measure the checks: only of `targets`, up to the first mark lost."""

    submission: Submission
    targets: list[str]
    make_chance: Callable[[float], Chance] = Chance


Work = Path | Submission | Probe
Receiver = Callable[[Result | Refused], None]


class Grader:
    """`pictures` asks for the student's figures, which only the HTML report shows."""

    def __init__(
        self,
        launcher: Launcher,
        assignment: Assignment,
        public: bool = False,
        pictures: bool = False,
    ) -> None:
        self.launcher, self.assignment, self.pictures = launcher, assignment, pictures
        self.public = public or not assignment.has_reference
        self.oracle = Oracle(launcher, assignment)

    def grade(self, work: Work) -> Result:
        (outcome,) = self.grade_all([work])
        if isinstance(outcome, Refused):
            raise outcome
        return outcome

    def grade_all(self, works: Iterable[Work]) -> list[Result | Refused]:
        outcomes: list[Result | Refused] = []
        self.grade_each(works, outcomes.append)
        return outcomes

    def grade_each(self, works: Iterable[Work], receive: Receiver) -> None:
        """`receive` gets each outcome before the next work is taken, so `works` may be a queue."""
        checks, session = self.assignment.checks, _Session(self, works, receive)
        files = sorted(checks.glob("test_public*.py" if self.public else "test_*.py"))
        if not files:
            raise GraderFault(f"{checks} has no checks.")
        outside = {
            name: os.environ.pop(name, None) for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS")
        }
        try:
            status = pytest.main(
                [
                    *PYTEST_OPTIONS,
                    f"--rootdir={checks}",
                    f"--confcutdir={checks}",
                    *map(str, files),
                ],
                plugins=[plugin, session],
            )
        finally:
            self.oracle.close()
            plugin.forget_checks(checks)
            os.environ.update({name: value for name, value in outside.items() if value})
        if session.error:
            raise session.error
        if status == pytest.ExitCode.INTERRUPTED:
            raise KeyboardInterrupt
        if status not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
            raise GraderFault(f"pytest could not run the checks in {checks}: {status!r}")


class _Session:
    """The hooks that replace pytest's single pass over the tests."""

    def __init__(self, grader: Grader, works: Iterable[Work], receive: Receiver) -> None:
        self.grader, self.works, self.receive = grader, works, receive
        self.error: BaseException | None = None
        self.escaped: BaseException | None = None  # from the running test or its fixtures

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.error = GraderFault(f"The checks cannot be loaded:\n{report.longreprtext}")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, call: "pytest.CallInfo[Any]") -> None:
        if call.excinfo:
            self.escaped = call.excinfo.value

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        try:
            if not self.error:
                self.grade_works(session)
        except Exception as error:  # pytest would print it and carry on
            self.error = error
        return True

    def grade_works(self, session: pytest.Session) -> None:
        grader = self.grader
        _validate(session.items, grader.assignment)
        plugin.put_parts_first(session.items, grader.assignment)
        if not grader.public:
            require_confinement(grader.launcher)
        for work in self.works:
            try:
                outcome: Result | Refused = self.grade_one(session, work)
            except Refused as refusal:
                outcome = refusal
            self.receive(outcome)

    def grade_one(self, session: pytest.Session, work: Work) -> Result:
        grader, items = self.grader, session.items
        if isinstance(work, Path):
            work = prepare(grader.launcher, grader.assignment, work)
        if isinstance(work, Probe):
            return self.probe(session, work)
        with closing(Attempt(grader.oracle, work, grader.pictures)) as attempt:
            for item in items:
                self.run_item(attempt, item)
            checked = sum(item.stash[plugin.CHECK].points for item in items)
            left = grader.assignment.manifest.autograded_points - checked
            return attempt.result(round(left, 4) if grader.public else 0)

    def probe(self, session: pytest.Session, probe: Probe) -> Result:
        grader = self.grader
        with closing(Attempt(grader.oracle, probe.submission)) as attempt:
            attempt.make_chance, attempt.explains = probe.make_chance, False
            for item in session.items:
                if (check := item.stash[plugin.CHECK]).target in probe.targets:
                    self.run_item(attempt, item)
                    if attempt.rows[check.name].score < check.points:
                        break
            return attempt.result(0)

    def run_item(self, attempt: Attempt, item: pytest.Item) -> None:
        assert isinstance(item, pytest.Function)
        self.escaped, check = None, item.stash[plugin.CHECK]
        try:
            plugin.run_item(attempt, item)
        except (Exception, pytest.fail.Exception, pytest.skip.Exception) as error:
            self.escaped = error
        if isinstance(self.escaped, Refused):
            raise self.escaped
        if self.escaped or check.name not in attempt.rows:
            cause = self.escaped or GraderFault("the check was skipped")
            attempt.record(check, attempt.fault(check, cause), Clues())


def _validate(items: list[pytest.Item], assignment: Assignment) -> None:
    manifest = assignment.manifest
    seen: dict[str, Check] = {}
    for item in items:
        check = item.stash.get(plugin.CHECK, None)
        if check is None:
            raise GraderFault(f"{item.nodeid} has no @check(...).")
        for broken, complaint in (
            (not check.title, "has no docstring, which is its title"),
            ("student" not in getattr(item, "fixturenames", ()), "does not take `student`"),
            (check.name in seen, "has the name of another check"),
            (
                any((c.target, c.title) == (check.target, check.title) for c in seen.values()),
                "has the title of another check of the same target",
            ),
            (
                check.target not in (*manifest.module_of, *manifest.hand_in),
                f"judges {check.target}, which assignment.toml does not name",
            ),
            (
                check.problem not in [problem.number for problem in manifest.problems],
                f"belongs to problem {check.problem}, which assignment.toml does not name",
            ),
            (
                check.after is not None and check.after not in seen,
                f"comes after {check.after}, which is not an earlier check",
            ),
            (
                bool(check.points and not check.hidden and manifest.parts_of(check.target)),
                "must carry 0 points: it is public, and a mistake in a part would cost twice",
            ),
        ):
            if broken:
                raise GraderFault(f"{item.nodeid} {complaint}.")
        seen[check.name] = check
