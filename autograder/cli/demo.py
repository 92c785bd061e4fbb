"""`autograder demo`"""

from typing import Annotated

import typer

from autograder.cli.classroom import Jobs, Out, cores, finish
from autograder.cli.options import CourseFolder, DataFolder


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
