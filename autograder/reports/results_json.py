"""Gradescope's `results.json`. Hidden rows are complete: the platform withholds them."""

import json
from collections.abc import Sequence
from typing import Any

from autograder.reports import wording
from autograder.result import Result, Row, Status
from autograder.text import printable

FORMAT_VERSION = 1


def results(result: Result, for_staff: Sequence[str] = ()) -> dict[str, Any]:
    """`for_staff` are flags that the student never sees."""
    lines = [result.data.line, *wording.remarks(result)]
    if result.faulty or not result.started:
        lines.insert(0, wording.headline(result))
    return {
        # After a fault of the grader there is no mark, and above all no zero.
        **({} if result.faulty else {"score": result.score}),
        "output": "\n".join(lines),
        "output_format": "text",
        "stdout_visibility": "hidden",
        "tests": [*map(_test, result.rows), *map(_staff_row, for_staff)],
        "extra_data": {
            "format_version": FORMAT_VERSION,
            "status": "grader fault" if result.faulty else "graded",
            "assignment": result.assignment,
            "max_score": result.max_score,
            "unchecked_points": result.unchecked_points,
            "data": result.data.model_dump(),
            "confinement": result.confinement,
            "trust": result.trust,
            "pending": [{"id": row.id, "max_score": row.max_score} for row in result.written],
            "staff_flags": list(map(printable, result.staff_flags)),
            "holds": result.holds,
            "timed_out": [row.name for row in result.rows if row.timed_out],
        },
    }


def _test(row: Row) -> dict[str, Any]:
    return {
        "name": row.name,
        "score": row.score,
        "max_score": row.max_score,
        "status": "passed" if row.status is Status.PASSED else "failed",
        "output": wording.feedback(row),
        "output_format": "text",
        "visibility": "after_published" if row.hidden else "visible",
        "tags": [row.target],
        "extra_data": {"status": row.status.value, "problem": row.problem, "mistake": row.mistake},
    }


def _staff_row(flag: str) -> dict[str, Any]:
    row = {"name": "For staff", "score": 0, "max_score": 0, "status": "failed"}
    return row | {"output": printable(flag), "output_format": "text", "visibility": "hidden"}


def without_marks(message: str, fault: bool) -> dict[str, Any]:
    """The results of a submission that was refused, or that the grader failed on."""
    return {
        "output": printable(message),
        "output_format": "text",
        "stdout_visibility": "hidden",
        "tests": [],
        "extra_data": {
            "format_version": FORMAT_VERSION,
            "status": "grader fault" if fault else "refused",
        },
    }


def dumps(content: dict[str, Any]) -> str:
    return json.dumps(content, indent=2) + "\n"
