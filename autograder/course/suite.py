"""An assignment's checks. pytest collects them once, and runs them for each submission."""

import ast
import contextlib
import inspect
import os
import sys
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import pairwise
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from autograder.course.manifest import ANSWERS_FILE
from autograder.errors import BrokenAssignment, GraderFault

if TYPE_CHECKING:
    import pytest

# Nothing on the machine, and above all nothing in a submission, may configure the session.
PYTEST_OPTIONS = (
    *("--disable-plugin-autoload", "--noconftest", "--assert=plain", "-c", os.devnull),
    *("--rootdir=.", "--confcutdir=.", "-o", "markers=check"),
    *(f"-pno:{name}" for name in ("terminal", "cacheprovider", "capture", "logging", "warnings")),
    *(f"-pno:{name}" for name in ("faulthandler", "unraisableexception", "threadexception")),
    *(f"-pno:{name}" for name in ("junitxml", "doctest", "unittest", "debugging", "stepwise")),
    *(f"-pno:{name}" for name in ("pastebin", "tmpdir", "legacypath", "subtests")),
)
PYTEST_VARIABLES = ("PYTEST_ADDOPTS", "PYTEST_PLUGINS")


@dataclass(frozen=True)
class Check:
    """What a test's decorator and docstring say."""

    name: str  # the test's, with its parameters
    title: str
    target: str
    problem: int
    points: float
    hidden: bool
    after: str | None = None

    @classmethod
    def of(cls, item: "pytest.Item") -> "Check":
        if not (mark := item.get_closest_marker("check")):
            raise BrokenAssignment(f"{item.nodeid} has no @check(...).")
        if "student" not in getattr(item, "fixturenames", ()):
            raise BrokenAssignment(f"{item.nodeid} does not take `student`.")
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        docstring = inspect.getdoc(getattr(item, "function", None)) or ""
        if not (title := docstring.partition("\n")[0].removesuffix(".")):
            raise BrokenAssignment(f"{item.nodeid} has no docstring, which is its title.")
        return cls(
            name=item.name,
            title=title.format(**parameters) if parameters else title,
            target=mark.args[0].format(**parameters),
            problem=mark.kwargs["problem"],
            points=mark.kwargs["points"],
            hidden=not item.path.name.startswith("test_public"),
            after=mark.kwargs["after"] and mark.kwargs["after"].format(**parameters),
        )

    @property
    def full_title(self) -> str:
        return f"{self.target}: {self.title}"

    @property
    def seed(self) -> int:
        return zlib.crc32(self.name.encode())

    @property
    def task(self) -> str:
        """What `[worth]` calls it."""
        is_answer = self.target == ANSWERS_FILE
        return f"Answer {self.title.partition(',')[0]}" if is_answer else self.target

    def belongs_to(self, task: str) -> bool:
        """A task is a function, output files with `*` for anything, or such as "Answer 1a"."""
        return task == self.task or fnmatchcase(self.target, task)


class Suite:
    def __init__(self, folder: Path) -> None:
        import pytest  # slow to import, and marking a class has no need of it

        self.folder, self.items = folder, list[pytest.Item]()
        self._names = [file.stem for file in folder.glob("*.py")]
        self._modules: dict[str, ModuleType] = {}
        self._errors: list[str] = []
        if not (files := sorted(file.name for file in folder.glob("test_*.py"))):
            raise BrokenAssignment(f"{folder} has no checks.")
        # pytest reads [ ] and $ in a path as syntax, so it is given only names.
        with self.surroundings(), contextlib.chdir(folder):
            status = pytest.main([*PYTEST_OPTIONS, *files], [self])
        if self._errors:
            raise BrokenAssignment(f"The checks cannot be loaded:\n{self._errors[0]}")
        if status == pytest.ExitCode.INTERRUPTED:
            raise KeyboardInterrupt
        if not self.items:
            raise GraderFault(f"pytest found no checks in {folder}: {status!r}")
        self.checks = list(map(Check.of, self.items))

    def pytest_collectreport(self, report: "pytest.CollectReport") -> None:
        if report.failed:
            self._errors.append(report.longreprtext)

    def pytest_runtestloop(self, session: "pytest.Session") -> bool:
        self.items = session.items
        return True

    def run(self, items: Sequence["pytest.Item"]) -> None:
        with self.surroundings():
            for item, following in pairwise([*items, None]):
                assert item is not None
                item.ihook.pytest_runtest_protocol(item=item, nextitem=following)

    @contextlib.contextmanager
    def surroundings(self) -> Iterator[None]:
        """Every assignment's check modules have the same names, so each suite keeps its own."""
        path = sys.path[:]
        others = {name: sys.modules.pop(name) for name in self._names if name in sys.modules}
        variables = {name: os.environ.pop(name) for name in PYTEST_VARIABLES if name in os.environ}
        sys.modules.update(self._modules)
        sys.path.insert(0, str(self.folder))
        try:
            yield
        finally:
            self._modules = {n: sys.modules.pop(n) for n in self._names if n in sys.modules}
            sys.modules.update(others)
            sys.path[:] = path
            os.environ.update(variables)

    def shadowed(self) -> Iterator[str]:
        """Of two tests of one name in a file, Python keeps the second and says nothing."""
        for file in sorted(self.folder.glob("test_*.py")):
            for scope in ast.walk(ast.parse(file.read_bytes())):
                body = scope.body if isinstance(scope, ast.Module | ast.ClassDef) else []
                names = Counter(each.name for each in body if isinstance(each, ast.FunctionDef))
                for name in names:
                    if names[name] > 1 and name.startswith("test"):
                        yield f"{file.name} has two checks named {name}, so the first never runs"
