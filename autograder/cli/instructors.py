"""The commands that hand out an assignment: `data`, `release` and `gradescope`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.options import AnyName, CourseFolder, DataFolder, Edition, Editions, Name
from autograder.course.layout import Course
from autograder.errors import Refused
from autograder.text import counted, points, printable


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


def release(
    name: Name,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Write DIR/NAME/ and DIR/NAME.zip.")],
    edition: Edition = None,
    practice: Annotated[
        bool, typer.Option("--practice", help="Allow practice data in place of the original.")
    ] = False,
    hints: Annotated[
        bool, typer.Option(help="Give hints and small failing calls. --no-hints is for exams.")
    ] = True,
    data: DataFolder = None,
    course_folder: CourseFolder = None,
) -> None:
    """Build the kit that students get: handout, notebook, starting code and public checks."""
    from autograder.course.assignment import Assignment
    from autograder.release.build import rehearse, scanned_kit, write_kit
    from autograder.release.kit_files import require_release_data
    from autograder.verification.consistency import cautions

    assignment = Assignment(Course.find(course_folder), name, data, edition)
    require_release_data(assignment, practice)
    files = scanned_kit(assignment, hints)
    public, hidden = rehearse(assignment, files)
    folder, archive = out / name, out / f"{name}.zip"
    write_kit(files, folder, archive)
    same = assignment.in_use.edition and f", and --edition {shlex.quote(assignment.edition)}"
    lines = [
        assignment.in_use.line,
        *(f"Note: {caution}" for caution in cautions(assignment)),
        f"Scanned {counted(len(files), 'file')}, and found nothing hidden.",
        f"In the kit, the reference gets all {points(public)} of the public checks. "
        f"Hidden checks hold {hidden:g} more.",
        f"Hand out {archive}, or the folder {folder}. Grade with the same data{same}.",
    ]
    print(printable("\n".join(lines)))


def gradescope(
    name: Name,
    out: Annotated[Path, typer.Option(metavar="FILE.zip", help="The zip to write.")],
    editions: Editions = None,
    data: DataFolder = None,
    minutes: Annotated[
        int,
        typer.Option(
            metavar="N", min=1, help="The time-out that the assignment has on Gradescope."
        ),
    ] = 10,
    course_folder: CourseFolder = None,
) -> None:
    """Build the autograder zip for Gradescope or `otter run`. It holds the solutions."""
    from autograder.course.assignment import Assignment
    from autograder.release.gradescope.building import build_zip

    assignment = Assignment(
        Course.find(course_folder), name, data, editions[0] if editions else None
    )
    given = assignment.in_editions(editions or [])
    verdict = build_zip(assignment, out, minutes, True, [each.edition for each in given])
    written = assignment.manifest.points - assignment.manifest.autograded_points
    lines = [
        f"Wrote {out}. It holds the solutions: keep it from students.",
        f"{verdict} Staff mark the other {written:g}." if written else verdict,
        *(each.in_use.line for each in given),
        "Release the kit with the same data and edition: work from any other kit is refused.",
    ]
    print(printable("\n".join(lines)))
