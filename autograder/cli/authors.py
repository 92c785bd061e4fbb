"""The commands for writing an assignment: `copy-course`, `new`, `stubs` and `run`."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.options import AnyName, CourseFolder, DataFolder, Edition, Name
from autograder.course.layout import INSTALLED_COURSE, MANIFEST, PACKAGE, Course
from autograder.errors import BrokenAssignment, Refused
from autograder.files import DEVICES, write_tree
from autograder.text import printable, shorten

# No index has this program, so a copy of the course takes it along. hatch_build.py packs these.
TOOLING = (
    *("Makefile", "pyproject.toml", "hatch_build.py", "Dockerfile", "README.md", "CHANGELOG.md"),
    *(".github/workflows/course.yml", ".gitignore", ".gitattributes", ".dockerignore"),
)
STARTER = PACKAGE / "starter"
# `grade all`, two folders under data/, and the names that Windows gives to no file.
RESERVED = f"all|downloads|licences|{DEVICES}"


def copy_course(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    course_folder: CourseFolder = None,
) -> None:
    """Copy the course, solutions included, to edit it. The copy has its own `make grade` and CI."""
    course, copy = Course.find(course_folder), Course(folder.resolve())
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Refused(f"{folder} is not empty. Give a new folder, so that nothing is overwritten.")
    sources = {part: course.root / part for part in ("solutions", "data")}
    sources["data/downloads"] = course.downloads  # or the copy would grade with other data
    sources |= {part: course.file(part) for part in ("docs", "constraints.txt")}
    sources |= {part: Course.find().root / part for part in TOOLING} | {"autograder": PACKAGE}
    if any(map(copy.root.is_relative_to, sources.values())):
        raise Refused(f"{folder} lies inside what is to be copied. Give a folder outside it.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    clutter = shutil.ignore_patterns("__pycache__", ".*", INSTALLED_COURSE.name)
    for part, source in sources.items():
        if source.is_dir():
            shutil.copytree(source, folder / part, ignore=clutter, dirs_exist_ok=True)
        elif source.exists():
            write_tree(folder, {part: source.read_bytes()})
    print(printable(f"Copied {', '.join(course.names)} to {folder}. It holds the solutions."))
    option = f"--course {shlex.quote(str(folder))}"
    print(printable(f"To use it, run `make grade` there, or add to any command: {option}"))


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
    from autograder.course.student_files import regenerate

    course = Course.find(course_folder)
    said = {
        "stale": "stale; run `autograder stubs`" if check else "regenerated",
        "edited": "someone has typed in it, so it is kept",
        "outdated": "someone has typed in it, so it is kept, but its source has changed. Move it "
        "away and run `autograder stubs` for the new one",
    }
    in_step = True
    for assignment in [Assignment(course, each) for each in ([name] if name else course.names)]:
        for path, state in regenerate(assignment, write=not check).items():
            print(f"{path.relative_to(course.root)}: {said[state]}")
            in_step = in_step and not check and state != "outdated"
    if not in_step:
        raise typer.Exit(1)
    print("assignments/ is up to date.")


def run(
    name: Name,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")],
    edition: Edition = None,
    data: DataFolder = None,
    course_folder: CourseFolder = None,
) -> None:
    """Run the solution's scripts, to see the results and figures that students should get."""
    from autograder.course.assignment import Assignment
    from autograder.course.templates import rubric_page
    from autograder.submission.stamp import STAMP_FILE, make_stamp

    assignment = Assignment(Course.find(course_folder), name, data, edition)
    if out.exists() and any(out.iterdir()):
        raise Refused(f"{out} is not empty. Give a new folder, so that nothing is overwritten.")
    write_tree(out, assignment.solution.files | assignment.provided_files | assignment.data.files)
    if assignment.manifest.written:
        (out / "rubric.md").write_text(
            rubric_page(assignment.manifest, assignment.solution.rubric), "utf-8"
        )
    if assignment.in_use.edition:
        (out / STAMP_FILE).write_bytes(make_stamp(assignment))
    print(f"Data: {assignment.data.in_use.description}")
    for command in assignment.manifest.scripts:
        print(f"\n$ python {command}", flush=True)
        if subprocess.run([sys.executable, "-B", *shlex.split(command)], cwd=out).returncode:
            raise BrokenAssignment(f"`python {command}` failed.")
    print(f"\nThe files are in {out}.")
