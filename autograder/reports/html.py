"""Self-contained HTML pages. Templates escape everything, and pages may run no script."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from autograder.reports import wording
from autograder.result import Result, Row, Status


@dataclass
class Loss:
    """A line of the table with which a report starts."""

    points: float
    name: str
    why: str
    anchor: str


def anchor(name: str) -> str:
    return re.sub(r"\W+", "-", name).strip("-")


def code_losses(rows: Sequence[Row]) -> list[Loss]:
    """What each function or file lost."""
    losses = []
    for target in wording.Group("", [row for row in rows if row.max_score]).targets:
        earned = sum(row.score for row in target.rows)
        worst = max(target.rows, key=lambda row: row.max_score - row.score)
        why = {
            Status.FAILED: f"failed: {worst.title}",
            Status.PASSED: "set by staff",
        }.get(worst.status, worst.status.value)
        lost = round(sum(row.max_score for row in target.rows) - earned, 4)
        losses.append(Loss(lost, target.name, why, anchor(worst.name)))
    return losses


def largest_first(losses: Iterable[Loss]) -> list[Loss]:
    return sorted((loss for loss in losses if loss.points > 0), key=lambda loss: -loss.points)


@cache
def environment() -> Environment:
    templates = Environment(
        loader=PackageLoader("autograder.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(wording=wording, Status=Status, anchor=anchor)
    return templates


def render_html(result: Result) -> str:
    has_mark = result.started and not (result.faulty or result.hidden_points)
    losses = largest_first(code_losses(result.rows)) if has_mark else []
    return environment().get_template("report.html").render(result=result, losses=losses)
