"""Running the public checks on exactly the files that `pack` would hand in."""

from collections.abc import Sequence
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.grading.grader import Grader
from autograder.release.kit.course import for_student
from autograder.release.kit.selection import Selection, targets_named
from autograder.reports import wording
from autograder.result import Result, Status
from autograder.submission.locating import open_submission
from autograder.submission.reading import Files


def check(grader: Grader, kit: Path, files: Files, names: Sequence[str] = ()) -> Result:
    """With `names`, the result has only those functions or files."""
    assignment = grader.assignment
    targets = targets_named(names, assignment.manifest)
    submission = open_submission(assignment, files)
    if not targets:
        return for_student(grader.grade(submission), kit, assignment)
    result = grader.grade(submission, [Selection(targets, assignment.manifest)])
    result = for_student(result.model_copy(update={"staff_flags": []}), kit, assignment)
    result.rows = [row for row in result.rows if row.target in targets]
    return result


def first_step(result: Result, assignment: Assignment) -> str:
    module_of = assignment.manifest.module_of
    function = next((row.target for row in result.rows if row.target in module_of), None)
    if function is None:
        return "To start, read handout.html in a browser."
    return (
        f"To start, read handout.html in a browser. Then open {module_of[function]}, write "
        f"{function}, and check it: python grade.py {function}\n"
        f"Or do all of it in the notebook {assignment.name}.ipynb."
    )


def percent_passing(result: Result) -> float:
    """By what the parts are worth in all, as some public checks carry no points."""
    targets = wording.checked_targets(result)
    total = sum(target.worth for target in targets)
    passing = sum(target.worth for target in targets if target.status is Status.PASSED)
    return 100 * passing / total if total else 0
