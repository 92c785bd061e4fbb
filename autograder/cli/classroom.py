"""The commands for a whole class: `class`, `demo`, `mark` and `term`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.options import CourseFolder, DataFolder, Editions, Name, Trust
from autograder.errors import Refused
from autograder.text import printable

if TYPE_CHECKING:
    from autograder.classroom.site.overview import Overview

Out = Annotated[Path, typer.Option("--out", metavar="DIR", help="Where the results go.")]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", "-j", metavar="N", min=1, help="Grade N at once. Default: all cores."),
]


def grade_class(
    name: Name,
    out: Out,
    download: Annotated[
        Path | None,
        typer.Argument(
            metavar="[DOWNLOAD]",
            help="A zip or folder of submissions, to add to those that DIR has kept.",
        ),
    ] = None,
    roster: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The LMS's exported grade file, or a list of students."),
    ] = None,
    groups: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Who works with whom: a CSV file with a group column."),
    ] = None,
    policy: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The due date, late penalty, extensions and overrides."),
    ] = None,
    column: Annotated[
        str | None, typer.Option(metavar="TITLE", help="The assignment's column in the LMS.")
    ] = None,
    editions: Editions = None,
    past_editions: Annotated[
        list[str] | None,
        typer.Option(
            "--past-edition", metavar="LABEL", help="Flag answers that fit this edition's key too."
        ),
    ] = None,
    compare: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="DIR",
            help="Also look for similarity to the work in DIR, such as last year's. Repeat it.",
        ),
    ] = None,
    published: Annotated[
        bool | None,
        typer.Option(
            "--published/--unpublished",
            show_default=False,
            help="Show hidden checks and the rubric in reports, and make the feedback files.",
        ),
    ] = None,
    regrade: Annotated[
        bool,
        typer.Option("--regrade", help="Grade everything again, and let published totals fall."),
    ] = False,
    start_afresh: Annotated[
        bool, typer.Option("--start-afresh", help="Go on although decisions have been lost.")
    ] = False,
    jobs: Jobs = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Grade on this Dask scheduler's workers.")
    ] = None,
    data: DataFolder = None,
    trust: Trust = False,
    course: CourseFolder = None,
) -> None:
    """Grade a whole class, from the LMS's download to the file that it imports."""
    given = {name: value for name, value in locals().items() if value is not None}
    from autograder.classroom.run import run_class
    from autograder.classroom.settings import Options

    given |= {"download": download, "jobs": jobs or cores()}
    finish(run_class(Options(**given)))


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def finish(overview: "Overview") -> None:
    from autograder.classroom.model.summaries import Outcome
    from autograder.classroom.terminal import print_overview
    from autograder.reports.terminal import make_console

    with overview.cohort as cohort:
        print_overview(make_console(), overview)
    outcomes = {each.summary.outcome for each in overview.standings}
    all_refused = Outcome.REFUSED in outcomes and not overview.scores
    if cohort.errors or Outcome.FAULT in outcomes or all_refused:
        raise typer.Exit(2)


def demo(
    out: Out,
    name: Annotated[str, typer.Argument(metavar="NAME", help="The assignment.")] = "markov",
    jobs: Jobs = None,
    data: DataFolder = None,
    course: CourseFolder = None,
) -> None:
    """Make up a class, grade it, and say where the pages are."""
    from autograder.classroom.demo import run_demo
    from autograder.classroom.settings import Options

    typer.echo("Making up a class, and grading it.")
    download = out / f"made-up-{name}.zip"
    # All of the code is the course's own, so it may run where it cannot be confined.
    options = Options(name, download, out, jobs or cores(), data=data, course=course, trust=True)
    finish(run_demo(options))


def mark(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="The --out folder of `autograder class`.")
    ],
    port: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=65535, help="0 takes a free one. Default: 8642."),
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the link.")] = False,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Listen on this address, for a team.")
    ] = "127.0.0.1",
    marker: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Print a link for this marker. Repeat it for each."),
    ] = None,
    new_links: Annotated[
        bool, typer.Option("--new-links", help="Replace every link that was given out.")
    ] = False,
    trust: Trust = False,
) -> None:
    """Mark a graded class in the browser: written answers, failing code and overrides."""
    from autograder.classroom.run import open_class
    from autograder.classroom.settings import login_name
    from autograder.classroom.site.live.server import serve

    markers = [" ".join(name.split()) for name in marker or [login_name()]]
    if not all(markers) or not host:
        raise Refused("--marker and --host cannot be blank.")
    with open_class(folder, cores(), trust) as cohort:
        serve(cohort, markers, host, port, new_links, browser=not no_browser)


def term(
    folders: Annotated[
        list[Path], typer.Argument(metavar="DIR...", help="The --out folder of each class.")
    ],
    out: Out,
    policy: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The term's slip days, in TOML.")
    ] = None,
    trust: Trust = False,
) -> None:
    """Put a term's classes in one gradebook, show who is behind, and spend slip days."""
    from autograder.classroom.term import run_term

    typer.echo(printable("\n".join(run_term(folders, out, policy, cores(), trust))))
