"""Read a table of tumours. Provided; do not change it."""

import csv
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

LEVELS = 10
MISSING = -1
FEATURES = [
    "ClumpThickness",
    "CellSize",
    "CellShape",
    "MarginalAdhesion",
    "EpithelialSize",
    "BareNuclei",
    "BlandChromatin",
    "NormalNucleoli",
    "Mitoses",
]
COLUMNS = ["ID", "Malignant", *FEATURES]
NOT_MEASURED = {"", "?", "na", "n/a", "nan", "null"}
NUMBER = re.compile(r"[+-]?\d+([.,]\d*)?(e[+-]?\d+)?", re.IGNORECASE)

Line = tuple[int, list[str]]


def read_tumours(path: str) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """(X, t): the (N, 9) features and the (N,) labels. The ID is no feature, and is left out.

    Raise ValueError, with the line and the cause, if the file is malformed.
    """
    lines = _read_lines(path)
    start = next((i for i, (_, cells) in enumerate(lines) if _is_data(cells)), len(lines))
    places, width = _layout(path, lines[:start])
    rows = []
    for number, cells in lines[start:]:
        where = f"{path}, line {number}"
        if len(cells) < width or any(cells[width:]):
            raise ValueError(
                f"{where}: {width} columns are needed, not {len(cells)}. "
                f"A row holds an ID, the label and {len(FEATURES)} features."
            )
        rows.append([_value(where, name, cells[places[name]]) for name in COLUMNS[1:]])
    if {row[0] for row in rows} != {0, 1}:
        raise ValueError(f"{path} needs rows of both benign (0) and malignant (1) tumours.")
    table = np.array(rows, dtype=np.int64)
    for name, column in zip(FEATURES, table[:, 1:].T, strict=True):
        if np.all(column == MISSING):
            raise ValueError(f"{path}: {name} is missing in every row.")
    return table[:, 1:], table[:, 0]


def _read_lines(path: str) -> list[Line]:
    """The number and the cells of each line that is neither blank nor a comment."""
    text = Path(path).read_text(encoding="utf-8-sig", errors="replace").replace("−", "-")
    if "\0" in text:
        raise ValueError(f"{path} is in UTF-16, or is not text. Save it as CSV, in UTF-8.")
    # Each row of a table has ten separators, but a row with decimal commas has commas too.
    lines = text.split("\n")
    enough = len(COLUMNS) - 1
    separator = next((s for s in "\t;|," if any(x.count(s) >= enough for x in lines)), None)
    found = []
    for number, line in enumerate(lines, start=1):
        try:
            cells = next(csv.reader([line], delimiter=separator)) if separator else _split(line)
        except csv.Error as error:
            raise ValueError(f"{path}, line {number}: {error}.") from None
        cells = [cell.strip().strip("\"'") for cell in cells]
        if any(cells) and not line.startswith("#"):
            found.append((number, cells))
    return found


def _split(line: str) -> list[str]:
    return re.split(r"\s*[,;|]\s*|\s+", line.strip())


def _is_data(cells: list[str]) -> bool:
    """A title or a header is mostly words. A row with a slip in it is still mostly numbers."""
    if cells == [str(place) for place in range(len(COLUMNS))]:  # the header of unnamed columns
        return False
    numbers = sum(bool(NUMBER.fullmatch(cell)) for cell in cells)
    words = sum(cell.lower() not in NOT_MEASURED for cell in cells) - numbers
    return numbers > words + 1


def _layout(path: str, above: list[Line]) -> tuple[dict[str, int], int]:
    """Each column's place, and how many there are: by our names if a header has them all."""
    usual = {name: place for place, name in enumerate(COLUMNS)}
    for number, cells in above:
        names = [re.sub("[^a-z]", "", cell.lower()) for cell in cells]
        places = {name: names.index(name.lower()) for name in COLUMNS if name.lower() in names}
        if places.keys() >= set(COLUMNS[1:]):
            return places, max(place for place, cell in enumerate(cells, start=1) if cell)
        if len(places) > 1 and not places.items() <= usual.items():
            absent = next(name for name in COLUMNS[1:] if name not in places)
            raise ValueError(f"{path}, line {number}: the header has no column {absent}.")
    return usual, len(COLUMNS)


def _value(where: str, column: str, cell: str) -> int:
    text = str(MISSING) if cell.lower() in NOT_MEASURED else cell
    if column not in FEATURES:
        allowed, wanted = [0, 1], "0 (benign) or 1 (malignant)"
    else:
        allowed = [MISSING, *range(1, LEVELS + 1)]
        wanted = f"a whole number from 1 to {LEVELS}, or {MISSING} if it is missing"
    value = float(text.replace(",", ".")) if NUMBER.fullmatch(text) else np.nan
    if value not in allowed:
        raise ValueError(f"{where}: {column} is {cell[:20]!r}, but must be {wanted}.")
    return int(value)
