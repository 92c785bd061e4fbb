"""`autograder verify`, and the slower `mutate`, `calibrate` and `withhold`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.options import AnyName, CourseFolder, DataFolder, Edition
from autograder.course.layout import Course

if TYPE_CHECKING:
    from autograder.course.assignment import Assignment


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
    """Test an assignment: right work gets full marks, and known mistakes are caught."""
    from autograder.grading.collecting import targets_named
    from autograder.reports.terminal import make_console
    from autograder.verification.table import print_findings
    from autograder.verification.trials import verify_assignment

    assignments, console = _assignments(name, edition, data, course_folder), make_console()
    findings = {}
    for assignment in assignments:
        targets = targets_named(only or [], assignment.manifest)
        with console.status(f"Verifying {assignment.name}"):
            findings[assignment.name] = verify_assignment(assignment, targets)
    print_findings(console, assignments, findings, in_full=name is not None)
    if any(finding.gaps for each in findings.values() for finding in each):
        raise typer.Exit(1)


def mutate(
    name: AnyName = None,
    edition: Edition = None,
    data: DataFolder = None,
    course_folder: CourseFolder = None,
) -> None:
    """Put small bugs into the solutions, and list those that the checks miss. Slow."""
    from autograder.reports.terminal import make_console
    from autograder.verification.mutation import mutate_assignment
    from autograder.verification.table import print_tally

    console, sound = make_console(), True
    for assignment in _assignments(name, edition, data, course_folder):
        with console.status(f"Mutating {assignment.name}"):
            tally = mutate_assignment(assignment)
        print_tally(console, assignment, tally)
        sound &= not tally.gaps
    if not sound:
        raise typer.Exit(1)


def calibrate(
    name: AnyName = None,
    runs: Annotated[int, typer.Option(min=100, help="Simulations of each comparison.")] = 10_000,
    edition: Edition = None,
    data: DataFolder = None,
    course_folder: CourseFolder = None,
) -> None:
    """Measure how often checks of random code fail right work or pass wrong work. Slow."""
    from autograder.reports.terminal import make_console
    from autograder.verification.calibration import LOOSE_BUDGET, calibrate_assignment
    from autograder.verification.table import print_calibrations

    console, sound = make_console(), True
    for assignment in _assignments(name, edition, data, course_folder):
        with console.status(f"Calibrating {assignment.name}"):
            found = calibrate_assignment(assignment, runs)
        print_calibrations(console, assignment, found, runs)
        sound &= not any(c.strict_failures or c.loose_failures > LOOSE_BUDGET * runs for c in found)
    if not sound:
        console.print("Right work fails more often than the budget allows.", style="bold red")
        raise typer.Exit(1)


def withhold(
    name: AnyName = None,
    edition: Edition = None,
    data: DataFolder = None,
    course_folder: CourseFolder = None,
) -> None:
    """Measure what feedback each known mistake would get if it were not listed."""
    from autograder.reports.terminal import make_console
    from autograder.verification.table import print_withheld
    from autograder.verification.withholding import withhold_each

    assignments = _assignments(name, edition, data, course_folder)
    print_withheld(make_console(), {each.name: withhold_each(each) for each in assignments})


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
