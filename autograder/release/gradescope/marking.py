"""Grading one submission with an unpacked zip. Whatever happens, there are results."""

import os
import sys
import tempfile
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from autograder.errors import GraderFault, Refused
from autograder.grading.editions import EditionGraders
from autograder.grading.grader import Grader
from autograder.grading.preparing import require_confinement
from autograder.release.gradescope import bundle
from autograder.reports import results_json
from autograder.sandbox.launcher import Launcher
from autograder.submission.locating import find_works
from autograder.submission.other_keys import OtherKeys

KEPT_LOG_BYTES = 3000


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
