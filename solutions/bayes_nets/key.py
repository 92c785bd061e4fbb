"""Fresh numbers for an edition, and what follows from any numbers. See docs/adapting.md."""

import math
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

from asia import joint, query
from given import TABLES
from tumour_data import MISSING, read_tumours

from autograder.course.datasets import DataSet

EITHER = {(0, 0): 0.0, (0, 1): 1.0, (1, 0): 1.0, (1, 1): 1.0}


def draw(pick: Callable[..., Any]) -> dict[str, Any]:
    def percent(*options: int) -> float:
        return float(pick(options) / 100)

    tables = {
        "a": {(): percent(2, 3, 4, 5)},
        "s": {(): percent(25, 30, 35, 40)},
        "t": {(0,): percent(1, 2), (1,): percent(6, 7, 8, 9)},
        "l": {(0,): percent(1, 2), (1,): percent(12, 14, 15, 18)},
        "b": {(0,): percent(15, 20, 25), (1,): percent(55, 65, 70)},
        "e": EITHER,
        "x": {(0,): percent(2, 3, 4, 6), (1,): percent(94, 95, 96, 97)},
        "d": {
            (0, 0): percent(5, 8, 12, 15),
            (0, 1): percent(75, 78, 82, 85),
            (1, 0): percent(55, 60, 65),
            (1, 1): percent(88, 92, 95),
        },
    }
    return {"TABLES": tables}


def work_out(data: DataSet) -> dict[str, Any]:
    chances = [each for name in TABLES if name != "e" for each in TABLES[name].values()]
    if TABLES["e"] != EITHER or not all(0 < each < 1 for each in chances):
        raise ValueError("in TABLES, e must mean t or l, and other numbers lie between 0 and 1.")
    smoker, non_smoker = (query("a", {"x": 1, "s": smokes}) for smokes in (1, 0))
    if math.isclose(smoker, non_smoker):
        raise ValueError("s and a are independent given x, so 1c has no numbers to show.")

    def tumours(part: str) -> Any:
        return data.load(read_tumours, f"cancer_{part}.csv")[0]

    return {
        "patient": lambda row: joint(dict(zip("astlbexd", map(int, row), strict=True))),
        "query": query,
        "smoker": smoker,
        "non_smoker": non_smoker,
        # Functions, so that grading need not read the files for them.
        "rows": lambda part: len(tumours(part)),
        "gaps": lambda part: int((tumours(part) == MISSING).any(axis=1).sum()),
    }


def flaws(values: SimpleNamespace) -> Iterator[str]:
    if values.non_smoker < 1.15 * values.smoker:
        yield "smoking does not clearly explain the X-ray away in 1c"
