"""Grading a submission from Python: one quiet pytest session, with the plugin."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

import pytest

from autograder.checks.chance import Chance
from autograder.course.assignment import Assignment
from autograder.errors import GraderFault, Refused
from autograder.grading import plugin
from autograder.grading.attempt import Attempt
from autograder.grading.pictures import add_pictures
from autograder.grading.preparing import prepare
from autograder.grading.reference import ReferenceValues
from autograder.result import Result
from autograder.sandbox.launcher import Launcher
from autograder.submission.locating import Submission

# Nothing on the machine, and above all nothing in a submission, may configure the session.
PYTEST_OPTIONS = (
    *("--disable-plugin-autoload", "--noconftest", "--assert=plain", "-c", os.devnull),
    *("--rootdir=.", "--confcutdir=."),
    *(f"-pno:{name}" for name in ("terminal", "cacheprovider", "capture", "logging", "warnings")),
    *(f"-pno:{name}" for name in ("faulthandler", "unraisableexception", "threadexception")),
    *(f"-pno:{name}" for name in ("junitxml", "doctest", "unittest", "debugging", "stepwise")),
    *(f"-pno:{name}" for name in ("pastebin", "tmpdir", "legacypath", "subtests")),
)
PYTEST_VARIABLES = ("PYTEST_ADDOPTS", "PYTEST_PLUGINS")


@dataclass
class Probe:
    """A submission graded to measure the checks: only of `targets`, up to the first mark lost."""

    submission: Submission
    targets: list[str]
    make_chance: Callable[[float], Chance] = Chance


class Grader:
    """`pictures` asks for the student's figures, which only the HTML report shows.

    If hidden checks will be `concealed` there, the pictures come from public ones.
    """

    def __init__(
        self,
        launcher: Launcher,
        assignment: Assignment,
        public: bool = False,
        pictures: bool = False,
        concealed: bool = False,
    ) -> None:
        self.launcher, self.assignment, self.pictures = launcher, assignment, pictures
        self.public = public or not assignment.has_reference
        self.concealed = concealed
        self.reference_values = ReferenceValues(assignment)
        self.check_modules: dict[str, ModuleType] = {}

    def grade(self, work: Path | Submission | Probe, plugins: Sequence[object] = ()) -> Result:
        with self.attempt(work, plugins) as attempt:
            result = attempt.result()
            if self.pictures:
                add_pictures(result, attempt, of_hidden_checks=not self.concealed)
            return result

    @contextlib.contextmanager
    def attempt(
        self, work: Path | Submission | Probe, plugins: Sequence[object] = ()
    ) -> Iterator[Attempt]:
        """The checks have been run, and the code can still be called."""
        probe = work if isinstance(work, Probe) else None
        if isinstance(work, Path):
            work = prepare(self.launcher, self.assignment, work)
        submission = work.submission if isinstance(work, Probe) else work
        attempt = Attempt(self.launcher, self.reference_values, submission)
        if probe:
            attempt.make_chance, attempt.explains = probe.make_chance, False
        with contextlib.closing(attempt), self.own_surroundings():
            self.run_pytest(_Hooks(attempt, probe), plugins)
            yield attempt

    def grade_all(self, works: Iterable[Path | Submission | Probe]) -> list[Result | Refused]:
        outcomes: list[Result | Refused] = []
        for work in works:
            try:
                outcomes.append(self.grade(work))
            except Refused as refusal:
                outcomes.append(refusal)
        return outcomes

    def run_pytest(self, hooks: "_Hooks", plugins: Sequence[object]) -> None:
        folder = self.assignment.checks
        files = sorted(folder.glob("test_public*.py" if self.public else "test_*.py"))
        if not files:
            raise GraderFault(f"{folder} has no checks.")
        # pytest reads [ ] and $ in a path as syntax, so it is given only names.
        with contextlib.chdir(folder):
            status = pytest.main(
                [*PYTEST_OPTIONS, *(f.name for f in files)], [plugin, hooks, *plugins]
            )
        if hooks.error:
            raise hooks.error
        if status == pytest.ExitCode.INTERRUPTED:
            raise KeyboardInterrupt
        if not hooks.attempt.checks or status in (
            pytest.ExitCode.INTERNAL_ERROR,
            pytest.ExitCode.USAGE_ERROR,
        ):
            raise GraderFault(f"pytest could not run the checks in {folder}: {status!r}")

    @contextlib.contextmanager
    def own_surroundings(self) -> Iterator[None]:
        """Every assignment's check modules have the same names, so each grader keeps its own."""
        folder, path, earlier = self.assignment.checks, sys.path[:], set(sys.modules)
        variables = {name: os.environ.pop(name) for name in PYTEST_VARIABLES if name in os.environ}
        sys.modules.update(self.check_modules)
        try:
            yield
        finally:
            for name in {*self.check_modules, *(sys.modules.keys() - earlier)}:
                if Path(getattr(sys.modules[name], "__file__", None) or "").parent == folder:
                    self.check_modules[name] = sys.modules.pop(name)
            sys.path[:] = path
            os.environ.update(variables)


class _Hooks:
    """Gives the session its attempt, and brings back the error that ended it."""

    def __init__(self, attempt: Attempt, probe: Probe | None) -> None:
        self.attempt, self.probe = attempt, probe
        self.working_folder = os.getcwd()
        self.error: Exception | None = None

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        session.config.stash[plugin.ATTEMPT] = self.attempt
        os.chdir(self.working_folder)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.error = self.error or GraderFault(
                f"The checks cannot be loaded:\n{report.longreprtext}"
            )

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        if self.probe:
            items[:] = [i for i in items if i.stash[plugin.CHECK].target in self.probe.targets]

    def pytest_runtest_teardown(self, item: pytest.Item) -> None:
        if self.probe and any(row.score < row.max_score for row in self.attempt.rows.values()):
            item.session.shouldfail = "a probe ends at the first mark lost"

    def pytest_unconfigure(self, config: pytest.Config) -> None:
        self.error = self.error or config.stash.get(plugin.STOPPED_BY, None)
