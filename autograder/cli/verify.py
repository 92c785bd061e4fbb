"""`autograder verify`, and the slower `mutate`, `calibrate` and `withhold`"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.options import AnyName, CourseFolder, DataFolder, Edition
from autograder.course.layout import Course

if TYPE_CHECKING:
    from rich.table import Table

    from autograder.course.assignment import Assignment
    from autograder.verification.findings import Finding


def verify(
    name: AnyName = None,
    only: Annotated[
        list[str] | None,
        typer.Argument(metavar="FUNCTION", help="Only these functions or files. Default: all."),
    ] = None,
    edition: Edition = None,
    data: DataFolder = None,
    course_folder: CourseFolder = None,
) -> None:
    """Test an assignment: right work gets full marks, and slips and junk are caught."""
    from autograder.grading.collecting import targets_named
    from autograder.verification.findings import by_kind, in_full
    from autograder.verification.trials import SHOULD_GIVE, verify_assignment

    _report(
        _assignments(name, edition, data, course_folder),
        lambda each: verify_assignment(each, targets_named(only or [], each.manifest)),
        partial(in_full, ("Trial", "Name", "Marks")) if name else partial(by_kind, SHOULD_GIVE),
    )


def mutate(
    name: AnyName = None,
    edition: Edition = None,
    data: DataFolder = None,
    course_folder: CourseFolder = None,
) -> None:
    """Put small bugs into the solutions, and list those that the checks miss. Slow."""
    from autograder.verification.findings import in_full
    from autograder.verification.mutation import mutate_assignment

    table = partial(in_full, ("Function", "Change", "Outcome", "Reason"))
    _report(_assignments(name, edition, data, course_folder), mutate_assignment, table)


def calibrate(
    name: AnyName = None,
    runs: Annotated[
        int, typer.Option(metavar="N", min=100, help="Simulations of each comparison.")
    ] = 10_000,
    edition: Edition = None,
    data: DataFolder = None,
    course_folder: CourseFolder = None,
) -> None:
    """Measure how often checks of random code fail right work or pass wrong work. Slow."""
    from autograder.verification.calibration import calibrate_assignment
    from autograder.verification.findings import in_full

    failures = f"Failures in {runs:,} runs of right work, at 1e-2 and 1e-9"
    table = partial(in_full, ("Target", "Comparison", failures, "Caught 99 times in 100"))
    measure = partial(calibrate_assignment, runs=runs)
    _report(_assignments(name, edition, data, course_folder), measure, table)


def withhold(
    name: AnyName = None,
    edition: Edition = None,
    data: DataFolder = None,
    course_folder: CourseFolder = None,
) -> None:
    """Measure what feedback each known mistake would get if it were not listed."""
    from autograder.reports.terminal import make_console
    from autograder.verification.withholding import withhold_each

    make_console().print(withhold_each(_assignments(name, edition, data, course_folder)))


def _report(
    assignments: list["Assignment"],
    measure: Callable[["Assignment"], list["Finding"]],
    table: Callable[[list["Finding"]], "Table"],
) -> None:
    from autograder.reports.terminal import make_console
    from autograder.text import counted, printable
    from autograder.verification.consistency import cautions

    console, gaps = make_console(), []
    for assignment in assignments:
        with console.status(f"Trying the checks of {assignment.name}"):
            findings = measure(assignment)
        console.print(f"{assignment.name}. {assignment.in_use.line}", style="bold")
        for caution in cautions(assignment):
            console.print(printable(f"Note: {caution}"), style="yellow")
        console.print(table(findings) if findings else "It has nothing to measure.\n")
        alike: dict[tuple[str, str], tuple[str, list[str]]] = {}
        for each in findings:
            for note in each.notes if len(assignments) == 1 else ():
                console.print(printable(f"Note: {note}\n"), style="yellow")
            for gap in each.gaps:  # many trials may meet the same one
                alike.setdefault((each.kind, gap.partition("\n")[0]), (gap, []))[1].append(
                    each.name
                )
        for (kind, _), (gap, names) in alike.items():
            place = f"{assignment.name}, {kind} {', '.join(names)}".rstrip()
            gaps.append(printable(f"{place}: {gap}\n"))
    for gap in gaps:
        console.print(gap)
    console.print(f"{counted(len(gaps), 'gap') if gaps else 'No gaps'}.", style="bold")
    if gaps:
        raise typer.Exit(1)


def _assignments(
    name: str | None, edition: str | None, data: Path | None, folder: Path | None
) -> list["Assignment"]:
    from autograder.course.assignment import Assignment

    course = Course.find(folder)
    if name:
        return [Assignment(course, name, data, edition)]
    every = [Assignment(course, each, data) for each in course.names]
    return [
        a.in_edition(edition) if edition is not None and a.parameters.can_draw else a for a in every
    ]
