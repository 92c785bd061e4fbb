"""The commands that run inside the unpacked zip, with the zip's own copy of the engine."""

import math
import sys
from pathlib import Path
from typing import Annotated

import typer

from autograder.course.layout import PACKAGE
from autograder.files import write_atomically
from autograder.release.gradescope import bundle
from autograder.release.gradescope.marking import mark
from autograder.reports.results_json import dumps

SOURCE = PACKAGE.parents[1]

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def grade(
    work: Path,
    results: Path,
    private: Annotated[list[Path], typer.Argument()],
    always_score: bool = False,
) -> None:
    """Write the results of WORK, whose code may read none of PRIVATE."""
    content = mark(SOURCE, work, private)
    write_atomically(results, dumps(bundle.with_score(content) if always_score else content))


@app.command()
def check(trust: bool = False) -> None:
    """Fail unless the reference gets full marks."""
    editions = bundle.unpacked_editions(SOURCE)
    for edition in editions:
        content = mark(SOURCE, edition.source, [], trust, edition.edition)
        failed = [row for row in content["tests"] if row["status"] != "passed"]
        if failed or "score" not in content:
            causes = [f"{row['name']}\n{row['output']}" for row in failed[:3]] or [
                content["output"]
            ]
            sys.exit("\n".join(["The reference solution does not get full marks.", *causes]))
        points = edition.manifest.autograded_points
        if not math.isclose(content["score"], points):  # Gradescope would count the rest as lost
            sys.exit(
                f"The checks add up to {content['score']:g} points, and assignment.toml gives them "
                f"{points:g}. Is one skipped?"
            )
    print(f"The reference solution gets all {points:g} autograded points.")


if __name__ == "__main__":
    app()
