"""`autograder run`"""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.options import CourseFolder, DataFolder, Edition, Name
from autograder.course.layout import Course
from autograder.errors import GraderFault, Refused
from autograder.files import write_tree


def run(
    name: Name,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")],
    edition: Edition = None,
    data: DataFolder = None,
    course_folder: CourseFolder = None,
) -> None:
    """Run the solution's scripts, to see the results and figures that students should get."""
    import shlex
    import subprocess
    import sys

    from autograder.course.assignment import Assignment
    from autograder.course.templates import rubric_page
    from autograder.submission.stamp import STAMP_FILE, make_stamp

    assignment = Assignment(Course.find(course_folder), name, data, edition)
    if out.exists() and any(out.iterdir()):
        raise Refused(f"{out} is not empty. Give a new folder, so that nothing is overwritten.")
    write_tree(out, assignment.reference_files | assignment.provided_files | assignment.data.files)
    if assignment.manifest.written:
        (out / "rubric.md").write_text(rubric_page(assignment.manifest, assignment.rubric), "utf-8")
    if assignment.in_use.edition:
        (out / STAMP_FILE).write_bytes(make_stamp(assignment))
    print(f"Data: {assignment.data.in_use.description}")
    for command in assignment.manifest.scripts:
        print(f"\n$ python {command}", flush=True)
        if subprocess.run([sys.executable, "-B", *shlex.split(command)], cwd=out).returncode:
            raise GraderFault(f"`python {command}` failed.")
    print(f"\nThe files are in {out}.")
