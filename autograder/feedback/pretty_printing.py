"""Tables and trees over several lines, still as Python that a student can paste."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from autograder.checks.calls import show

WIDTH = 80
MAX_LINES = 14
MAX_COLUMNS = 24
MAX_CHARACTERS = 650


def laid_out(label: str, value: Any) -> str:
    """`value` after `label`, with any further lines in line with its start."""
    lines = list(islice(_lines(value, WIDTH), MAX_LINES + 1))
    while len(lines) > 2 and sum(map(len, lines)) > MAX_CHARACTERS:
        lines[-2:] = ["…"]
    if len(lines) > MAX_LINES:
        lines[-1] = "…"
    if lines[-1] == "…" and (table := _as_table(value)) is not None:
        lines[-1] += f" ({len(table):,} rows)"
    return label + f"\n{' ' * len(label)}".join(lines)


def _lines(value: Any, width: int) -> Iterator[str]:
    if (table := _as_table(value)) is not None:
        yield from _rows(table, *(("np.array([", "])") if isinstance(value, np.ndarray) else "[]"))
    elif (
        not _is_nested(value) or width < 20 or (len(show(value)) <= width and not _has_table(value))
    ):
        yield show(value)
    elif isinstance(value, dict):
        yield from _entries(value, width)
    else:
        for index, item in enumerate(value):
            ending = ")" if index == len(value) - 1 else ","
            yield from _between(" " if index else "(", _lines(item, width - 1), ending, " ")


def _is_nested(value: Any) -> bool:
    if isinstance(value, dict):
        return any(isinstance(item, dict | np.ndarray) for item in islice(value.values(), 50))
    is_short = isinstance(value, tuple) and 1 < len(value) < 5
    return is_short and any(isinstance(item, dict | list | np.ndarray) for item in value)


def _has_table(value: Any) -> bool:
    items = value.values() if isinstance(value, dict) else value
    return any(_as_table(item) is not None for item in items)


def _as_table(value: Any) -> Any:
    """`value`, if it has several rows of a few numbers each."""
    is_array = isinstance(value, np.ndarray) and value.ndim == 2
    if not (is_array or isinstance(value, list)) or len(value) < 2:
        return None
    rows = value[: MAX_LINES + 1]
    if not all(isinstance(row, list | np.ndarray) and 0 < len(row) <= MAX_COLUMNS for row in rows):
        return None
    is_numbers = all(isinstance(cell, int | float | np.number) for row in rows for cell in row)
    is_narrow = is_numbers and all(len(show(list(row))) <= WIDTH for row in rows)
    return value if is_narrow and len(set(map(len, rows))) == 1 else None


def _rows(table: Any, opening: str, closing: str) -> Iterator[str]:
    cells = [[show(cell, 24) for cell in row] for row in table[: MAX_LINES + 1]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for index, row in enumerate(cells):
        text = ", ".join(map(str.rjust, row, widths))
        ending = closing if index == len(table) - 1 else ","
        yield f"{' ' * len(opening) if index else opening}[{text}]{ending}"


def _entries(table: dict[Any, Any], width: int) -> Iterator[str]:
    """A node's own entries share a line, and each of its branches starts another."""
    is_branch = {key: isinstance(item, dict | np.ndarray) for key, item in table.items()}
    own = {key: item for key, item in table.items() if not is_branch[key]}
    branches = [key for key in table if is_branch[key]]
    if own:
        yield show(own).removesuffix("}") + ","
    for index, key in enumerate(branches):
        opening = f"{' ' if own or index else '{'}{show(key, 30)}: "
        ending = "}" if index == len(branches) - 1 else ","
        indent = " " * min(len(opening), 10)
        yield from _between(opening, _lines(table[key], width - 4), ending, indent)


def _between(opening: str, lines: Iterator[str], ending: str, indent: str) -> Iterator[str]:
    last = opening + next(lines)
    for line in lines:
        yield last
        last = indent + line
    yield last + ending
