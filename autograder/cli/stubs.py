"""`autograder stubs`"""

from typing import Annotated

import typer

from autograder.cli.options import AnyName, CourseFolder
from autograder.course.layout import Course


def stubs(
    name: AnyName = None,
    check: Annotated[
        bool, typer.Option("--check", help="Change nothing; exit with 1 if anything differs.")
    ] = False,
    course_folder: CourseFolder = None,
) -> None:
    """Write the students' starting files to assignments/, from solutions/.

    A file that someone has typed in is kept.
    """
    from autograder.course.assignment import Assignment
    from autograder.course.generated import carry_out, plan

    course = Course.find(course_folder)
    plans = [plan(Assignment(course, each)) for each in ([name] if name else course.names)]
    in_step = True
    for changes in plans:
        folder = changes.folder.relative_to(course.root)
        if not check:
            carry_out(changes)
        for file in changes.stale:
            print(f"{folder / file}: {'stale; run `autograder stubs`' if check else 'regenerated'}")
        for file in changes.edited:
            print(f"{folder / file}: someone has typed in it, so it is kept")
        for file in changes.outdated_edits:
            print(
                f"{folder / file}: someone has typed in it, so it is kept, but its source has "
                f"changed. Move it away and run `autograder stubs` for the new one"
            )
        in_step &= not (changes.outdated_edits or (check and (changes.stale or changes.edited)))
    if not in_step:
        raise typer.Exit(1)
    print("assignments/ is up to date.")
