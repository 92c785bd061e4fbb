"""`autograder copy-course`"""

import shlex
import shutil
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.options import CourseFolder
from autograder.course.layout import Course
from autograder.errors import Refused
from autograder.text import printable

PARTS = ("solutions", "data", "docs", "constraints.txt")


def copy_course(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    course_folder: CourseFolder = None,
) -> None:
    """Copy the course, solutions included, to edit it. Use the copy with --course DIR."""
    course, copy = Course.find(course_folder), Course(folder.resolve())
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Refused(f"{folder} is not empty. Give a new folder, so that nothing is overwritten.")
    # Downloads come too, or the copy would grade with other data.
    places = {course.root / part: copy.root / part for part in PARTS}
    places[course.downloads] = copy.downloads
    if any(copy.root.is_relative_to(source) for source in places):
        raise Refused(f"{folder} lies inside what is to be copied. Give a folder outside it.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for source, target in places.items():
        if source.is_dir():
            clutter = shutil.ignore_patterns("__pycache__", ".*")
            shutil.copytree(source, target, ignore=clutter, dirs_exist_ok=True)
        elif source.exists():
            shutil.copyfile(source, target)
    (folder / ".gitignore").write_text("__pycache__/\n/data/downloads/\n")
    print(printable(f"Copied {', '.join(course.names)} to {folder}. It holds the solutions."))
    print(printable(f"To use it, add to any command: --course {shlex.quote(str(folder))}"))
