"""A running notebook as its kernel knows it: the saved cells, brought up to date by those run."""

import json
import re
import symtable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from autograder.loading.functions import functions_in
from autograder.submission.from_notebooks import ANSWERS_CELL
from autograder.submission.notebooks import UnreadableNotebook, cells_as_saved

Cell = dict[str, Any]  # as in a notebook's JSON


@dataclass
class Run:
    """One run of a cell."""

    source: str
    count: int  # the number that Jupyter shows beside it
    time: float
    id: str | None = None  # JupyterLab gives the saved cell's; other editors their own, or none


def read_saved(content: bytes) -> list[Cell]:
    """Without outputs, which count for nothing. A file that is damaged or half saved has none."""
    try:
        return [_cell(cell.kind, cell.source, cell.id) for cell in cells_as_saved("", content)]
    except UnreadableNotebook:
        return []


def as_last_run(saved: list[Cell], runs: list[Run]) -> bytes:
    """A cell that has not been run since the kernel started stays as it was saved."""
    cells = [dict(cell) for cell in saved]
    for run in filter(_is_work, runs):
        fresh = _cell("code", run.source, run.id) | {"execution_count": run.count}
        cells = [cell for cell in cells if not (cell.get("repeat") and _replaces(run, cell))]
        places = [place for place, cell in enumerate(cells) if _replaces(run, cell)]
        for place in places:
            cells[place] = fresh
        if not places:
            cells.append(fresh)
        elif any(_precedes(cell, run) for cell in cells[places[-1] + 1 :]):
            # The cells in between may need it where it was, so it stands in both places.
            cells.append(fresh | {"repeat": True})
    kept = [{key: cell[key] for key in cell if key not in ("id", "repeat")} for cell in cells]
    notebook = {"cells": kept, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(notebook, indent=1).encode()


def edited_since_run(saved: list[Cell], saved_at: float, runs: list[Run]) -> list[int]:
    """The numbers of the cells that were saved with changes, and not run again."""
    sources, counts = {cell["source"].strip() for cell in saved}, []
    for cell in saved:
        last = next((run for run in reversed(runs) if _replaces(run, cell)), None)
        if last and _is_work(last) and last.time < saved_at and last.source.strip() not in sources:
            counts.append(last.count)
    return sorted(set(counts))


def _cell(kind: str, source: str, identifier: str | None) -> Cell:
    cell: Cell = {"cell_type": kind, "id": identifier, "metadata": {}, "source": source}
    return cell | {"execution_count": None, "outputs": []} if kind == "code" else cell


def _is_work(run: Run) -> bool:
    return not re.fullmatch(r"\s*(%(check|pack)\b.*)?\s*", run.source)


def _replaces(run: Run, cell: Cell) -> bool:
    """Whether it is a run of that cell, or else does again all that the cell did."""
    if cell["cell_type"] != "code":
        return False
    if run.id and run.id == cell["id"]:
        return True
    return frozenset() < _outline(cell["source"]) <= _outline(run.source)


@lru_cache(maxsize=4096)
def _outline(source: str) -> frozenset[str]:
    """What a cell does, less the bodies of its functions and the text of its answers."""
    source = source.strip()
    if source.startswith("%%") and source.split()[0] in ("%%written", "%%experiment"):
        return frozenset([" ".join(source.partition("\n")[0].split())])
    if source.startswith(ANSWERS_CELL):
        return frozenset(re.findall(r"(?m)^\w+(?=\s*=)", source))
    statements = re.split(r"\n(?=[^\s#)\]}])", re.sub(r"(?m)^#.*", "", source).strip())
    return frozenset(re.sub(r"(?s)^((def|class) \w+).*", r"\1", s.strip()) for s in statements if s)


def _precedes(cell: Cell, run: Run) -> bool:
    """Whether the cell sets a name that the run, outside its functions, uses or sets again."""
    return cell["cell_type"] == "code" and bool(_names(cell["source"])[0] & _names(run.source)[1])


@lru_cache(maxsize=4096)
def _names(source: str) -> tuple[set[str], set[str]]:
    """The names that a cell sets, and all that it has outside its functions."""
    try:
        python = re.sub(r"(?m)^[%!].*", "", source)
        symbols = symtable.symtable(python, "cell", "exec").get_symbols()
    except (SyntaxError, ValueError):
        return (defined := set(functions_in(source))), defined
    assigned = {each.get_name() for each in symbols if each.is_assigned() or each.is_imported()}
    return assigned, {each.get_name() for each in symbols}
