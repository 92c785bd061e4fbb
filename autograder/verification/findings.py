"""What `verify`, `mutate` and `calibrate` find: jobs that run on all cores, and their table."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import TypeVar

from rich import box
from rich.table import Table
from rich.text import Text

from autograder.course.assignment import Assignment
from autograder.grading.grader import Grader
from autograder.pools import process_pool
from autograder.sandbox.launcher import Launcher

MAX_WORKERS = 8

Item = TypeVar("Item")
Jobs = Callable[[Grader], Iterable[Callable[[], Item]]]


@dataclass
class Finding:
    """One row of a table. Each gap is something that the author has to mend."""

    kind: str
    name: str
    outcome: str
    gaps: list[str] = field(default_factory=list)
    remark: str = ""
    notes: list[str] = field(default_factory=list)  # what may be a gap, or may not


def share_out(jobs: Jobs[Item], assignment: Assignment) -> list[Item]:
    """Each worker lists the same jobs and does every n-th. Items come back in the jobs' order."""
    count = min(os.cpu_count() or 1, MAX_WORKERS)
    named = assignment.course, assignment.name, assignment.given_data, assignment.edition
    with process_pool(count) as pool:
        work = partial(_do_share, jobs, partial(Assignment, *named), count)
        shares = list(pool.map(work, range(count)))
    return [shares[index % count][index // count] for index in range(sum(map(len, shares)))]


def _do_share(jobs: Jobs[Item], load: Callable[[], Assignment], step: int, at: int) -> list[Item]:
    assignment = load()
    with Launcher(assignment.course.private_paths, trusted=True) as launcher:
        return [job() for job in islice(jobs(Grader(launcher, assignment)), at, None, step)]


def in_full(headings: Sequence[str], findings: Sequence[Finding]) -> Table:
    """The headings are of the kind, the name, the outcome and perhaps the remark."""
    table = Table(*headings, "Result", box=box.SIMPLE_HEAD)
    for each in findings:
        cells = (each.kind, each.name, each.outcome, each.remark)[: len(headings)]
        table.add_row(*map(Text, cells), _verdict([each]))
    return table


def by_kind(should_give: Mapping[str, str], findings: Sequence[Finding]) -> Table:
    table = Table("Trial", "Should give", "Result", box=box.SIMPLE_HEAD)
    for kind, intended in should_give.items():
        if own := [each for each in findings if each.kind == kind]:
            table.add_row(kind, intended, _verdict(own))
    return table


def _verdict(findings: Sequence[Finding]) -> Text:
    sound = sum(not finding.gaps for finding in findings)
    count = "" if len(findings) == 1 else f" ({sound} of {len(findings)})"
    return Text(f"ok{count}", "green") if sound == len(findings) else Text(f"GAP{count}", "red")
