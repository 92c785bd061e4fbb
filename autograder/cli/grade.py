"""`autograder grade`"""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.options import CourseFolder, DataFolder, Editions, Trust
from autograder.course.layout import Course
from autograder.errors import GraderFault, Refused
from autograder.files import write_atomically
from autograder.sandbox.launcher import Launcher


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
    # The launcher comes first, so that it warms up while the rest is imported.
    with Launcher(course.private_paths, trusted=trust or course.owns(path)) as launcher:
        launcher.expect(file.read_bytes() for file in course.modules(name))
        from autograder.course.assignment import Assignment
        from autograder.grading.editions import EditionGraders, hold_if_not_given
        from autograder.grading.grader import Grader
        from autograder.reports import results_json
        from autograder.reports.junit import render_junit
        from autograder.reports.terminal import make_console, print_report
        from autograder.result import Result
        from autograder.submission.locating import find_works
        from autograder.submission.other_keys import OtherKeys

        def make_grader(assignment: Assignment) -> Grader:
            return Grader(launcher, assignment, public, html is not None, not published)

        def write(file: Path, assignment: str, text: str) -> None:
            stem = f"{file.stem}.{assignment}"
            write_atomically(file.with_stem(stem) if len(works) > 1 else file, text)

        console = make_console()
        results: list[Result] = []
        works = find_works(course, name, path)
        for each, work in works.items():
            try:
                assignment = Assignment(course, each, data)
                has_editions = len(works) == 1 or assignment.parameters.can_draw
                graders = EditionGraders(assignment, (has_editions and editions) or [], make_grader)
                graded = graders.grade(work)
            except (Refused, GraderFault) as error:
                if json:  # or an earlier run's marks could be read as this one's
                    content = results_json.without_marks(str(error), isinstance(error, GraderFault))
                    write(json, each, results_json.dumps(content))
                raise
            if editions:
                hold_if_not_given(graded, [*graders.given])
            result, edition = graded.result, graded.assignment.edition
            result.trust = trust
            shown = result if published else result.concealed()
            keys = OtherKeys(graded.assignment, [*graders.given, edition])
            flags = [] if public else keys.flags(graded.numbers, edition)
            if results:
                console.print()
            print_report(console, shown, verbose)
            if slow := dict.fromkeys(row.target for row in result.rows if row.timed_out):
                console.print(f"Staff: {', '.join(slow)} ran past a time limit.")
            if trust and result.confinement == "none":
                console.print("Staff: with --trust, this code ran unconfined.")
            for flag in flags:
                console.print(f"Staff: {flag}")
            if json:
                write(json, each, results_json.dumps(results_json.results(result, flags)))
            if junit:
                write(junit, each, render_junit(shown))
            if html:
                from autograder.reports.html import render_html

                write(html, each, render_html(shown))
            results.append(result)
    if any(result.faulty for result in results):
        raise typer.Exit(2)
    if below := [result.assignment for result in results if result.percent < minimum - 1e-9]:
        console.print(f"\nBelow the minimum of {minimum:g}%: {', '.join(below)}.", style="bold red")
        raise typer.Exit(1)
