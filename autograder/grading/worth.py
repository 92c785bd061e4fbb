"""The points that hidden checks hold for each function or file. That much of them is public."""

import json

from autograder.course.assignment import Assignment
from autograder.grading.collecting import Check
from autograder.grading.grader import Grader
from autograder.result import Result
from autograder.sandbox.launcher import Launcher
from autograder.submission.locating import locate

HIDDEN_POINTS = "hidden_points.json"  # in a kit, beside the manifest

Points = dict[int, dict[str, float]]  # by problem and target


def with_worth(result: Result, assignment: Assignment) -> Result:
    """A result of the public checks, which can then say what each part is worth in all."""
    return result.model_copy(update={"hidden_points": hidden_points(assignment)})


def hidden_points(assignment: Assignment) -> Points:
    if not assignment.has_reference:
        stored = json.loads((assignment.source / HIDDEN_POINTS).read_bytes())
        return {int(problem): targets for problem, targets in stored.items()}
    points: Points = {}
    for check in checks_of(assignment):
        if check.hidden:
            targets = points.setdefault(check.problem, {})
            targets[check.target] = round(targets.get(check.target, 0) + check.points, 4)
    return points


def checks_of(assignment: Assignment) -> list[Check]:
    """As pytest collects them. None is run."""
    with (
        Launcher(trusted=True) as launcher,
        Grader(launcher, assignment).attempt(locate(assignment, {}), [_RunNothing()]) as attempt,
    ):
        return attempt.checks


class _RunNothing:
    def pytest_runtestloop(self) -> bool:
        return True
