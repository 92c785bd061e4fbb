"""`autograder grade`"""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.options import CourseFolder, DataFolder, Editions, Trust
from autograder.course.layout import Course
from autograder.errors import GraderFault, Refused
from autograder.files import write_atomically
from autograder.sandbox.launcher import Launcher

if TYPE_CHECKING:
    from autograder.result import Result


def grade(
    name: Annotated[str, typer.Argument(metavar="NAME", help='The assignment, or "all".')],
    path: Annotated[Path, typer.Argument(metavar="PATH", help="The folder or zip to grade.")],
    json: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write Gradescope's results.json.")
    ] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Write JUnit XML.")] = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a report page.")] = None,
    minimum: Annotated[
        float,
        typer.Option(
            "--min", metavar="PERCENT", min=0, max=100, help="Exit with 1 if the score is lower."
        ),
    ] = 0,
    public: Annotated[bool, typer.Option("--public", help="Run the public checks only.")] = False,
    published: Annotated[
        bool, typer.Option("--published", help="Show the details of hidden checks.")
    ] = False,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Show every failure.")] = False,
    editions: Editions = None,
    data: DataFolder = None,
    trust: Trust = False,
    course_folder: CourseFolder = None,
) -> None:
    """Grade one submission, and show what went wrong in it."""
    course = Course.find(course_folder)
    is_reference = path.resolve().is_relative_to(course.root / "solutions")
    # The launcher comes first, so that it warms up while the rest is imported.
    with Launcher(course.private_paths, trusted=trust or is_reference) as launcher:
        launcher.expect(file.read_bytes() for file in course.modules(name))
        from autograder.course.assignment import Assignment
        from autograder.grading.editions import EditionGraders, hold_if_not_given
        from autograder.grading.grader import Grader
        from autograder.reports.terminal import make_console, print_report
        from autograder.submission.locating import find_works
        from autograder.submission.other_keys import OtherKeys

        def make_grader(assignment: Assignment) -> Grader:
            return Grader(launcher, assignment, public, html is not None, not published)

        console = make_console()
        results: list[Result] = []
        works = find_works(course, name, path)
        for each, work in works.items():
            files = ReportFiles(json, junit, html, infix=each if len(works) > 1 else "")
            try:
                assignment = Assignment(course, each, data)
                has_editions = len(works) == 1 or assignment.parameters.can_draw
                graders = EditionGraders(assignment, (has_editions and editions) or [], make_grader)
                graded = graders.grade(work)
                if editions:
                    hold_if_not_given(graded, [*graders.given])
                result = graded.result
            except (Refused, GraderFault) as error:
                files.write_without_marks(error)
                raise
            shown = result if published else result.concealed()
            if results:
                console.print()
            print_report(console, shown, verbose)
            if slow := dict.fromkeys(row.target for row in result.rows if row.timed_out):
                console.print(f"Staff: {', '.join(slow)} ran past a time limit.")
            edition = graded.assignment.edition
            keys = OtherKeys(graded.assignment, [*graders.given, edition])
            for flag in (flags := [] if public else keys.flags(graded.numbers, edition)):
                console.print(f"Staff: {flag}")
            files.write(result, shown, flags)
            results.append(result)
    if any(result.faulty for result in results):
        raise typer.Exit(2)
    if below := [result.assignment for result in results if result.percent < minimum - 1e-9]:
        console.print(f"\nBelow the minimum of {minimum:g}%: {', '.join(below)}.", style="bold red")
        raise typer.Exit(1)


@dataclass
class ReportFiles:
    json: Path | None
    junit: Path | None
    html: Path | None
    infix: str  # tells several assignments' files apart

    def named(self, path: Path) -> Path:
        return path.with_stem(f"{path.stem}.{self.infix}") if self.infix else path

    def write(self, result: "Result", shown: "Result", for_staff: list[str]) -> None:
        from autograder.reports import results_json

        if self.json:
            write_atomically(
                self.named(self.json), results_json.dumps(results_json.results(result, for_staff))
            )
        if self.junit:
            from autograder.reports.junit import render_junit

            write_atomically(self.named(self.junit), render_junit(shown))
        if self.html:
            from autograder.reports.html import render_html

            write_atomically(self.named(self.html), render_html(shown))

    def write_without_marks(self, error: Exception) -> None:
        """Otherwise an earlier run's marks could be read as this one's."""
        from autograder.reports import results_json

        if self.json:
            content = results_json.without_marks(str(error), isinstance(error, GraderFault))
            write_atomically(self.named(self.json), results_json.dumps(content))
