"""`autograder release`"""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.options import CourseFolder, DataFolder, Edition, Name
from autograder.course.layout import Course
from autograder.text import counted, points, printable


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
    from autograder.release.build import rehearse, scanned_kit
    from autograder.release.contents import require_release_data
    from autograder.release.destination import write_kit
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
