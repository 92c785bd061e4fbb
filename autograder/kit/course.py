"""The one assignment that a kit holds."""

from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.errors import GraderFault
from autograder.grading.worth import hidden_points
from autograder.result import Note, Result
from autograder.text import decode, printable


def open_assignment(kit: Path) -> Assignment:
    course = Course.find(kit / ".grader")
    assignment = Assignment(course, course.names[0])
    # With no reference to make them from, the stubs are kept, so as to choose files as staff do.
    for file in assignment.manifest.modules:
        assignment.blanks[file] = (course.root / "stubs" / file).read_bytes()
    return assignment


def for_student(result: Result, kit: Path, assignment: Assignment) -> Result:
    """Nothing goes to staff from a kit, so their flags become notes."""
    flags = result.staff_flags if result.started else []
    notes = result.notes + [Note(text=text) for text in (*flags, *changed_data(kit, assignment))]
    return result.model_copy(
        update={"notes": notes, "staff_flags": [], "hidden_points": hidden_points(assignment)}
    )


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
