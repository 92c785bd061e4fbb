"""Which assignments a path holds work for."""

from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.errors import Refused
from autograder.submission.locating import open_submission

EVERY_ASSIGNMENT = "all"


def find_works(course: Course, name: str, path: Path) -> dict[str, Path]:
    """What to grade as which assignment. `path` may hold a folder for each, as `solutions` does."""
    names = course.names if name == EVERY_ASSIGNMENT else [name]
    folders = {each: path / each for each in names if (path / each).is_dir()}
    if folders and not any(folder.is_symlink() for folder in folders.values()):
        loose = [entry for entry in path.iterdir() if entry.is_file() and entry.name[0] != "."]
        if name == EVERY_ASSIGNMENT or not loose:
            return folders
    if name != EVERY_ASSIGNMENT:
        return {name: path}
    for each in names:
        assignment = Assignment(course, each)
        telling = {*assignment.manifest.modules, *assignment.manifest.outputs}
        if telling & set(open_submission(assignment, path).found):
            folders[each] = path
    if not folders:
        raise Refused(f"{path} holds no file of any assignment ({', '.join(names)}).")
    return folders
