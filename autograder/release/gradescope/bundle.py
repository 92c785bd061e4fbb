"""What the zip holds besides Otter's files, running it, and its results when there is no mark."""

import os
import shlex
import subprocess
import sys
from importlib import metadata
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.course.manifest import DEFAULT_EDITION
from autograder.errors import GraderFault, Refused
from autograder.reports.results_json import without_marks
from autograder.result import DataInUse
from autograder.text import printable, shorten

ENGINE, COURSE, DATA, LABEL = "engine", "course", "data", "bundle.json"
OTTER_VERSION = "7.0.0"  # the one that the plugin is written for
FAULT = "No mark: the grader did not finish. That is a fault of the grader, not of the submission."
STAFF_ROW = "For staff: why the grader did not finish"
MAX_CAUSE = 10_000
NOT_A_MARK = {
    "refused": "Not marked, so the score of 0 is not a mark. Put this right and submit again:",
    "grader fault": "The score shown is not a mark. Please tell the course staff.",
}


class Label(BaseModel):
    format_version: Literal[1] = 1
    assignment: str
    data: DataInUse
    editions: list[str] = [DEFAULT_EDITION]


def unpacked_editions(source: Path) -> list[Assignment]:
    """The assignment in the unpacked zip, its data described as when the zip was built."""
    label = Label.model_validate_json((source / LABEL).read_bytes())
    given = source / DATA if (source / DATA).is_dir() else None
    assignment = Assignment(Course(source / COURSE), label.assignment, given, label.editions[0])
    if assignment.chosen_data.in_use.fingerprint != label.data.fingerprint:
        raise GraderFault("The data in the zip have changed since it was built. Build it again.")
    assignment.chosen_data.in_use = label.data
    return assignment.in_editions(label.editions)


def run_unpacked(source: Path, *arguments: str | Path) -> "subprocess.CompletedProcess[str]":
    """Run the unpacked zip's own engine, whichever is installed."""
    return subprocess.run(
        [sys.executable, "-P", "-m", "autograder.release.gradescope", *arguments],
        env=os.environ | {"PYTHONPATH": str(source / ENGINE), "OPENBLAS_NUM_THREADS": "1"},
        cwd=source,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="backslashreplace",
        check=False,
    )


def require_otter() -> None:
    found = next((each.version for each in metadata.distributions(name="otter-grader")), "none")
    if found != OTTER_VERSION:
        package = f"otter-grader[grading]=={OTTER_VERSION}"
        raise Refused(
            f"This needs Otter {OTTER_VERSION}, and {found} is installed. Install it with:\n"
            f'  {shlex.quote(sys.executable)} -m pip install "{package}"'
        )


def fault(cause: str) -> dict[str, Any]:
    """The cause may quote a hidden check or the reference, so it is never shown to students."""
    row = {
        "name": STAFF_ROW,
        "status": "failed",
        "output": shorten(printable(cause.strip()), MAX_CAUSE),
        "output_format": "text",
        "visibility": "hidden",
    }
    return without_marks(FAULT, fault=True) | {"tests": [row]}


def with_score(content: dict[str, Any]) -> dict[str, Any]:
    """Gradescope rejects results that have no score, so give one and say what it is worth."""
    if "score" in content:
        return content
    return content | {
        "score": round(sum(row.get("score", 0) for row in content["tests"]), 4),
        "output": f"{NOT_A_MARK[content['extra_data']['status']]}\n{content['output']}",
    }
