"""From pytest's tests to checks: what each is worth, whether it is well formed, and their order."""

import inspect
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

import pytest

from autograder.checks.chance import BUDGET
from autograder.course.manifest import Manifest
from autograder.errors import GraderFault
from autograder.result import Row, Status
from autograder.text import printable, shorten

MAX_MESSAGE = 3000


@dataclass
class Check:
    name: str  # the test's, with its parameters
    title: str
    target: str
    problem: int
    points: float
    hidden: bool
    after: str | None
    chance_budget: float = 0  # its share of the chance of failing right work

    @property
    def full_title(self) -> str:
        return f"{self.target}: {self.title}"

    @property
    def seed(self) -> int:
        return zlib.crc32(self.name.encode())

    def row(self, status: Status, message: str = "") -> Row:
        return Row(
            title=self.title,
            target=self.target,
            problem=self.problem,
            hidden=self.hidden,
            max_score=self.points,
            score=self.points if status is Status.PASSED else 0,
            status=status,
            message=printable(shorten(message, MAX_MESSAGE)),
        )


def collect_checks(items: Sequence[pytest.Item], manifest: Manifest) -> dict[pytest.Item, Check]:
    """In the order in which they are written, the public ones first. Dropped ones are left out."""
    checks: dict[pytest.Item, Check] = {}
    described = {item: _describe(item) for item in items}
    dropped = {c.name for c in described.values() if c.full_title in manifest.dropped_checks}
    for item, check in described.items():
        if check.name in dropped:
            continue
        check.points = manifest.check_points.get(check.full_title, check.points)
        check.after = None if check.after in dropped else check.after
        for complaint in _complaints(check, list(checks.values()), manifest):
            raise GraderFault(f"{item.nodeid} {complaint}.")
        checks[item] = check
    # Each half has half the budget, so that a kit, which has only the public one, judges alike.
    statistical = [checks[item] for item in checks if "chance" in getattr(item, "fixturenames", ())]
    halves = Counter(check.hidden for check in statistical)
    for check in statistical:
        check.chance_budget = BUDGET / 2 / halves[check.hidden]
    return dict(sorted(checks.items(), key=lambda pair: pair[1].hidden))


def _describe(item: pytest.Item) -> Check:
    mark = item.get_closest_marker("check")
    if mark is None or not isinstance(item, pytest.Function):
        raise GraderFault(f"{item.nodeid} has no @check(...).")
    if "student" not in item.fixturenames:
        raise GraderFault(f"{item.nodeid} does not take `student`.")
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


def _complaints(check: Check, others: list[Check], manifest: Manifest) -> Iterator[str]:
    if not check.title:
        yield "has no docstring, which is its title"
    if any(other.name == check.name for other in others):
        yield "has the name of another check"
    if any((other.target, other.title) == (check.target, check.title) for other in others):
        yield "has the title of another check of the same target"
    if check.target not in (*manifest.module_of, *manifest.hand_in):
        yield f"judges {check.target}, which assignment.toml does not name"
    if check.problem not in [problem.number for problem in manifest.problems]:
        yield f"belongs to problem {check.problem}, which assignment.toml does not name"
    if check.points and not check.hidden and manifest.parts_of(check.target):
        yield "must carry 0 points: it is public, and a mistake in a part would cost twice"


def running_order(checks: Sequence[Check], manifest: Manifest) -> list[str]:
    """The checks' names: each after its `after=`, and after the checks of its target's parts.

    All public checks come first, as code that has seen a hidden input could print it in one.
    """
    waits_for: dict[str, list[str]] = {}
    for check in checks:
        if check.after and check.after not in [c.name for c in checks if c.hidden <= check.hidden]:
            kind = "check" if check.hidden else "public check"
            raise GraderFault(f"{check.name} comes after {check.after}, which is no {kind}.")
        parts = manifest.parts_of(check.target)
        waits_for[check.name] = [
            other.name
            for other in checks
            if other.name == check.after or (other.hidden == check.hidden and other.target in parts)
        ]
    try:
        TopologicalSorter(waits_for).prepare()
    except CycleError as error:
        circle = ", ".join(error.args[1][1:])
        raise GraderFault(f"{circle} wait for each other, by after= and builds_on.") from error
    order: list[str] = []

    def place(name: str) -> None:
        if name not in order:
            for earlier in waits_for[name]:
                place(earlier)
            order.append(name)

    for check in checks:
        place(check.name)
    return order
