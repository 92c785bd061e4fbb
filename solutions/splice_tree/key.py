"""Fresh numbers for an edition, and what follows from any numbers. See docs/adapting.md."""

from collections.abc import Callable
from typing import Any

from given import DEPTH, WIDTH

from autograder.course.datasets import DataSet


def draw(pick: Callable[..., Any]) -> dict[str, Any]:
    return {"WIDTH": pick(range(12, 31)), "DEPTH": pick([3, 4, 6, 7, 8, 9])}


def work_out(data: DataSet) -> dict[str, Any]:
    useful = WIDTH - 2  # G and T never vary
    if DEPTH not in range(2, useful + 1):
        raise ValueError(
            f"DEPTH must be a whole number from 2 to WIDTH - 2, which is {useful}: a path asks "
            "about each position once, and never about the GT."
        )
    return {"useful": useful}
