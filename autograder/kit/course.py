"""The one assignment that a kit holds."""

from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.errors import GraderFault
from autograder.result import Note
from autograder.submission.locating import Submission, open_submission
from autograder.submission.reading import Files
from autograder.text import decode, printable


def open_assignment(kit: Path) -> Assignment:
    course = Course.find(kit / ".grader")
    return Assignment(course, course.names[0])


def open_work(kit: Path, assignment: Assignment, files: Files) -> Submission:
    submission = open_submission(assignment, files)
    submission.notes += [Note(text=text) for text in changed_data(kit, assignment)]
    return submission


def explain(error: Exception) -> str:
    """Why a command has no result."""
    if isinstance(error, GraderFault):
        return printable(f"A fault of the grader. Please tell the course staff: {error}")
    return printable(str(error))


def changed_data(kit: Path, assignment: Assignment) -> list[str]:
    """A warning for each data file that the student's scripts and the checks read differently."""
    return [
        f"{name} is not the file that was handed out, which is what the checks use. "
        f"Copy it back from .grader/data/{assignment.name}/, and run your scripts again."
        for name, text in assignment.data.texts.items()
        if (kit / name).is_file() and decode((kit / name).read_bytes()).split() != text.split()
    ]
