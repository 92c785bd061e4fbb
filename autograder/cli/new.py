"""`autograder new`"""

import re
import shlex
from typing import Annotated

import typer

from autograder.cli.options import CourseFolder
from autograder.course.layout import INSTALLED_COURSE, MANIFEST, PACKAGE, Course
from autograder.errors import Refused
from autograder.files import write_tree
from autograder.text import printable, shorten

STARTER = PACKAGE / "starter"
# `grade all`, two folders under data/, and the names that Windows gives to no file.
RESERVED = r"all|downloads|licences|con|prn|aux|nul|(com|lpt)\d"


def new(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="A short name for it, such as gc_content.")
    ],
    course_folder: CourseFolder = None,
) -> None:
    """Start an assignment: write a small, whole one to solutions/NAME, for you to change."""
    course = Course.find(course_folder)
    _require_room(course, name)
    paths = (path for kind in ("py", "toml", "md") for path in STARTER.rglob(f"*.{kind}"))
    files = {path.relative_to(STARTER).as_posix(): path.read_bytes() for path in paths}
    files[MANIFEST] = files[MANIFEST].replace(b"order = 1", b"order = %d" % course.next_order)
    (folder := course.root / "solutions" / name).mkdir()
    write_tree(folder, files)
    where = f" --course {shlex.quote(str(course_folder))}" if course_folder else ""
    lines = [
        f"Wrote {folder}:",
        *(f"  {file}" for file in sorted(files)),
        f"Change it as {course.file('docs/new-assignment.md')} says, and test it with:",
        f"  autograder verify {name}{where}",
    ]
    print(printable("\n".join(lines)))


def _require_room(course: Course, name: str) -> None:
    if course.root == INSTALLED_COURSE:
        raise Refused(
            "The installed course is replaced with each upgrade, so add nothing to it. Make your "
            "own with `autograder copy-course DIR`, and add --course DIR to this command."
        )
    if not re.fullmatch(r"[a-z][a-z0-9_-]{0,39}", name):
        raise Refused(
            f"{shorten(name, 50)!r} cannot name an assignment, as files are named after it. Use up "
            f"to 40 lower-case letters, digits, _ and -, with a letter first, as in gc_content."
        )
    if re.fullmatch(RESERVED, name):
        raise Refused(f"The name {name} has another use. Choose a different one.")
    for path in course.root.glob("solutions/*"):
        if path.name.casefold() == name:
            raise Refused(f"{path} exists, and is left as it is. Choose another name.")
