"""`autograder data`"""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.options import AnyName, CourseFolder
from autograder.course.layout import Course
from autograder.errors import Refused
from autograder.text import printable


def data(
    name: AnyName = None,
    mirror: Annotated[
        str | None,
        typer.Option(
            metavar="URL|DIR",
            envvar="AUTOGRADER_MIRROR",
            help="Fetch each file by its name from this web address or folder instead.",
        ),
    ] = None,
    again: Annotated[
        bool, typer.Option("--again", help="Replace what was downloaded before.")
    ] = False,
    course_folder: CourseFolder = None,
) -> None:
    """Download the original data sets. Every command uses them from then on."""
    from rich.console import Console

    from autograder.course.assignment import Assignment
    from autograder.course.downloads.fetching import is_on_the_web, without_password
    from autograder.course.downloads.recipe import RECIPE, download

    course, console = Course.find(course_folder), Console()
    if mirror is not None and not is_on_the_web(mirror) and not Path(mirror).is_dir():
        raise Refused(f"--mirror {without_password(mirror)}: give an http(s) address or a folder.")
    names = [n for n in ([name] if name else course.names) if (course.source(n) / RECIPE).exists()]
    if not names:
        print(printable(f"{name or 'The course'} has nothing to download."))
    fetched, failed = [], []
    for each in names:
        print(printable(each), flush=True)
        folder = course.downloads / each
        try:
            if download(Assignment(course, each), mirror, again, console):
                fetched.append(each)
                outcome = f"Checked, and saved in {folder}."
            else:
                outcome = f"Already in {folder}. To fetch it afresh, add --again."
        except Refused as refusal:
            failed.append(each)
            outcome = str(refusal)
        print(printable(f"  {outcome}"), flush=True)
    if fetched:
        shipped = course.root / "data"
        print(printable(f"\nEvery command now uses the original data for {', '.join(fetched)}."))
        print(printable(f"To grade work done on the shipped data, add --data {shipped}"))
    if failed:
        raise Refused(
            f"nothing was changed for {', '.join(failed)}. Try again later, or fetch the files "
            f"another way and give their folder with --mirror."
        )
