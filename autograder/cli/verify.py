"""`autograder verify`"""

import typer

from autograder.cli.options import AnyName, CourseFolder, DataFolder
from autograder.course.layout import Course
from autograder.sandbox.launcher import Launcher


def verify(
    name: AnyName = None, data: DataFolder = None, course_folder: CourseFolder = None
) -> None:
    """Test the checks: right work gets full marks, and each known mistake costs its own."""
    from autograder.course.assignment import Assignment
    from autograder.reports.terminal import make_console
    from autograder.verification.table import print_findings
    from autograder.verification.trials import verify_assignment

    course = Course.find(course_folder)
    assignments = [Assignment(course, each, data) for each in ([name] if name else course.names)]
    # All the code that runs here is the course's own.
    with Launcher(course.private_paths, trusted=True) as launcher:
        findings = {each.name: verify_assignment(launcher, each) for each in assignments}
    print_findings(make_console(), assignments, findings, in_full=name is not None)
    if any(finding.gaps for each in findings.values() for finding in each):
        raise typer.Exit(1)
