"""What the author of a check imports. docs/checks.md is the reference."""

import pytest

from autograder.checks.calls import Call, show
from autograder.checks.chance import Labelled, frequency_table
from autograder.checks.compare import as_array, as_list, as_number, difference, joined
from autograder.checks.verdicts import require
from autograder.errors import Refused
from autograder.result import Cause
from autograder.sandbox.values import File, Instance, New

__all__ = [
    "Call",
    "Cause",
    "File",
    "Instance",
    "Labelled",
    "New",
    "Refused",
    "as_array",
    "as_list",
    "as_number",
    "check",
    "difference",
    "frequency_table",
    "joined",
    "require",
    "show",
]


def check(
    target: str, *, points: float, problem: int, after: str | None = None
) -> pytest.MarkDecorator:
    """Make a test a check of one function or file. Its docstring is its title.

    `after` names a test that has to pass first. With parameters, each case is worth `points`, and
    `{name}` in the target or the title stands for that parameter.
    """
    return pytest.mark.check(target, points=points, problem=problem, after=after)
