"""How well a mistake that nobody has listed is explained: each listed one is withheld in turn."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from rich import box
from rich.table import Table

from autograder.course.assignment import Assignment
from autograder.course.mistakes import Mistake, apply_mistake
from autograder.grading.grader import Grader
from autograder.submission.locating import locate
from autograder.verification.findings import share_out

# A mistake counts under the first of these fields that one of its rows has.
HELP = {
    "mistake": "Another mistake's hint",
    "hint": "A hint that needs no author",
    "trace": "Only a trace",
    "title": "Only the failure",  # which every row has
}


def withhold_each(assignments: Sequence[Assignment]) -> Table:
    table = Table("Assignment", "Withheld", *HELP.values(), box=box.SIMPLE_HEAD)
    found = {each.name: Counter(share_out(_jobs, each)) for each in assignments}
    for name, counts in (found | {"All": sum(found.values(), Counter())}).items():
        table.add_row(name, str(counts.total()), *(str(counts[each]) for each in HELP))
    return table


def _jobs(grader: Grader) -> Iterator[Callable[[], str]]:
    for mistake in grader.assignment.solution.mistakes:
        if mistake.target in grader.assignment.manifest.module_of:
            yield partial(_help_without, mistake, grader)


def _help_without(mistake: Mistake, grader: Grader) -> str:
    solution = grader.assignment.solution
    grader.values.mistakes = tuple(m for m in solution.mistakes if m.hint != mistake.hint)
    work = locate(grader.assignment, apply_mistake(mistake, solution.files))
    rows = grader.grade(work, [mistake.target]).rows
    return next(field for field in HELP if any(getattr(row, field) for row in rows))
