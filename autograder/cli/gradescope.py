"""`autograder gradescope`"""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.options import CourseFolder, DataFolder, Editions, Name
from autograder.course.layout import Course


def gradescope(
    name: Name,
    out: Annotated[Path, typer.Option(metavar="FILE.zip", help="The zip to write.")],
    editions: Editions = None,
    data: DataFolder = None,
    minutes: Annotated[
        int, typer.Option(min=1, help="The time-out that the assignment has on Gradescope.")
    ] = 10,
    course_folder: CourseFolder = None,
) -> None:
    """Build the autograder zip for Gradescope or `otter run`. It holds the solutions."""
    from autograder.course.assignment import Assignment
    from autograder.release.gradescope.building import build_zip
    from autograder.text import printable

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
