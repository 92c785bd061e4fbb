"""Results for a submission that got no mark."""

from typing import Any

from autograder.reports.results_json import without_marks
from autograder.text import printable, shorten

FAULT = "No mark: the grader did not finish. That is a fault of the grader, not of the submission."
STAFF_ROW = "For staff: why the grader did not finish"
MAX_CAUSE = 10_000
NOT_A_MARK = {
    "refused": "Not marked, so the score of 0 is not a mark. Put this right and submit again:",
    "grader fault": "The score shown is not a mark. Please tell the course staff.",
}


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
