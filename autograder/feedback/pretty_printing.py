"""Tables and trees over several lines, still as Python that a student can paste."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np

from autograder.checks.calls import show

WIDTH, MAX_LINES, MAX_CHARACTERS = 80, 14, 650
MAX_COLUMNS = 24
BRANCH = (dict, np.ndarray)


def laid_out(label: str, value: Any) -> str:
    """`value` after `label`, with any further lines in line with its start."""
    lines = _lines(value, MAX_LINES)
    while len(lines) > MAX_LINES or (len(lines) > 2 and sum(map(len, lines)) > MAX_CHARACTERS):
        lines[-2:] = [f"… ({len(value):,} rows)" if _is_table(value) else "…"]
    return label + f"\n{' ' * len(label)}".join(lines)


def _lines(value: Any, room: int) -> list[str]:
    """Right for the first `room` lines. Past them nothing is opened up, whatever its size."""
    if _is_table(value):
        cells = [[show(cell, 24) for cell in row] for row in value[: MAX_LINES + 1]]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        rows = [[f"[{', '.join(map(str.rjust, row, widths))}]"] for row in cells]
        is_array = isinstance(value, np.ndarray)
        return _between("np.array([", "])", rows) if is_array else _between("[", "]", rows)
    if room <= 0 or not _is_nested(value):
        return [show(value)]
    if isinstance(value, tuple):
        return _between("(", ")", (_lines(item, room - 1) for item in value))
    # A node's own entries share a line, and each of its branches starts another.
    own = {key: item for key, item in value.items() if not isinstance(item, BRANCH)}
    parts = [[show(own).removeprefix("{").removesuffix("}")]] if own else []
    for key in islice((key for key in value if key not in own), MAX_LINES + 1):
        left = room - max(1, sum(map(len, parts)))
        parts.append(_between(f"{show(key, 30)}: ", "", [_lines(value[key], left)]))
    return _between("{", "}", parts)


def _between(opening: str, closing: str, parts: Iterable[list[str]]) -> list[str]:
    first, *rest = (line for *lines, last in parts for line in (*lines, f"{last},"))
    lines = [opening + first, *(" " * min(len(opening), 10) + line for line in rest)]
    return [*lines[:-1], lines[-1].removesuffix(",") + closing]


def _is_nested(value: Any) -> bool:
    """Whether it is a tuple or a dict of such things as need lines of their own."""
    if isinstance(value, dict):
        items: list[Any] = [item for item in islice(value.values(), 50) if isinstance(item, BRANCH)]
    elif isinstance(value, tuple) and 1 < len(value) < 5:
        items = [item for item in value if isinstance(item, (*BRANCH, list))]
    else:
        return False
    return bool(items) and (len(show(value)) > WIDTH or any(map(_is_table, items)))


def _is_table(value: Any) -> bool:
    """Whether it has several rows of a few numbers each."""
    if not (isinstance(value, list) or (isinstance(value, np.ndarray) and value.ndim == 2)):
        return False
    rows = value[: MAX_LINES + 1]
    if not all(isinstance(row, list | np.ndarray) and 0 < len(row) <= MAX_COLUMNS for row in rows):
        return False
    is_numbers = all(isinstance(cell, int | float | np.number) for row in rows for cell in row)
    is_narrow = is_numbers and all(len(show(list(row))) <= WIDTH for row in rows)
    return is_narrow and len(rows) > 1 and len(set(map(len, rows))) == 1
