"""The commands that run inside the unpacked zip, with the zip's own copy of the engine."""

import math
import os
import sys
import tempfile
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Annotated, Any

import typer

from autograder.course.layout import PACKAGE
from autograder.errors import GraderFault, Refused
from autograder.files import write_atomically
from autograder.grading.editions import EditionGraders
from autograder.grading.grader import Grader
from autograder.grading.preparing import require_confinement
from autograder.release.gradescope import bundle
from autograder.reports import results_json
from autograder.sandbox.launcher import Launcher
from autograder.submission.locating import find_works
from autograder.submission.other_keys import OtherKeys

KEPT_LOG_BYTES = 3000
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
    content = bundle.with_score(content) if always_score else content
    write_atomically(results, results_json.dumps(content))


@app.command()
def check(trust: bool = False) -> None:
    """Fail unless the reference gets full marks."""
    editions = bundle.unpacked_editions(SOURCE)
    for edition in editions:
        content = mark(SOURCE, edition.source, [], trust, edition.edition)
        failed = [row for row in content["tests"] if row["status"] != "passed"]
        if failed or "score" not in content:
            causes = [f"{row['name']}\n{row['output']}" for row in failed[:3]]
            sys.exit(
                "\n".join(
                    ["The reference solution does not get full marks.", *causes, content["output"]]
                )
            )
        points = edition.manifest.autograded_points
        if not math.isclose(content["score"], points):  # Gradescope would count the rest as lost
            sys.exit(
                f"The checks add up to {content['score']:g} points, and assignment.toml gives them "
                f"{points:g}. Is one skipped?"
            )
    print(f"The reference solution gets all {points:g} autograded points.")


def mark(
    source: Path, work: Path, private: Sequence[Path], trusted: bool = False, only: str = ""
) -> dict[str, Any]:
    """By the work's own edition, or `only` by that one of the zip's."""
    with tempfile.TemporaryFile() as log:
        try:
            with _output_to(log), Launcher([source, *private], trusted) as launcher:
                return _grade(launcher, source, work, only)
        except (Refused, GraderFault) as error:  # over the machine or the course, not the work
            cause = str(error)
        except Exception:
            cause = traceback.format_exc()
        log.seek(0)
        return bundle.fault(f"{cause}\n{log.read()[-KEPT_LOG_BYTES:].decode(errors='replace')}")


def _grade(launcher: Launcher, source: Path, work: Path, only: str) -> dict[str, Any]:
    editions = bundle.unpacked_editions(source)
    assignment, labels = editions[0], [only] if only else [each.edition for each in editions]
    launcher.expect(file.read_bytes() for file in assignment.course.modules(assignment.name))
    require_confinement(launcher)
    # A score goes straight to the gradebook here, so work from another edition gets none.
    graders = EditionGraders(assignment, labels, partial(Grader, launcher), takes_others=False)
    try:
        (path,) = find_works(assignment.course, assignment.name, work).values()
        graded = graders.grade(path)
    except Refused as refusal:
        return results_json.without_marks(str(refusal), fault=False)
    flags = OtherKeys(assignment, labels).flags(graded.numbers, graded.assignment.edition)
    return results_json.results(graded.result, flags)


@contextmanager
def _output_to(log: IO[bytes]) -> Iterator[None]:
    """A check's stray print, or a warning that quotes the reference, must not get out."""
    saved = {stream: os.dup(stream.fileno()) for stream in (sys.stdout, sys.stderr)}
    try:
        for stream in saved:
            os.dup2(log.fileno(), stream.fileno())
        yield
    finally:
        for stream, original in saved.items():
            stream.flush()
            os.dup2(original, stream.fileno())
            os.close(original)


if __name__ == "__main__":
    app()
