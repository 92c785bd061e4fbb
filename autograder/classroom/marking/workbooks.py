"""The tabs of an Excel or LibreOffice workbook, each as the CSV that saving it would give."""

import io
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from autograder.classroom.sheets import MAX_MB, render
from autograder.errors import Refused

KINDS = (".xlsx", ".xlsm", ".ods")
MAX_CELLS = 2_000_000

Tab = tuple[str, Iterable[list[str]]]  # its name and its rows


def read_tabs(path: Path) -> dict[str, bytes]:
    """By the name under which messages speak of each. Empty tabs are left out."""
    if path.suffix.lower() not in KINDS:
        raise Refused("the grader cannot open that kind of file")
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_MB * 2**20:
                raise Refused(f"unpacked, it is larger than the limit for a sheet, {MAX_MB} MB")
        with warnings.catch_warnings(action="ignore"):  # of styles and such, which play no part
            tabs = _open_document(path) if path.suffix.lower() == ".ods" else _excel(path)
            tables = {name: table for name, rows in tabs if (table := _table(rows))}
    except Refused:
        raise
    except Exception as error:  # each library has many ways to object
        raise Refused("it is damaged, or locked with a password") from error
    return {
        path.name if len(tables) == 1 else f"{path.name}, tab {name}": render(table)
        for name, table in tables.items()
    }


def _excel(path: Path) -> Iterator[Tab]:
    import openpyxl

    content = io.BytesIO(path.read_bytes())
    with closing(openpyxl.load_workbook(content, read_only=True, data_only=True)) as book:
        for tab in book.worksheets:
            tab.reset_dimensions()  # some programs state them wrongly
            rows = (
                [_text(cell.value, "%" in (cell.number_format or "")) for cell in row]
                for row in tab.rows
            )
            yield tab.title, rows


def _open_document(path: Path) -> Iterator[Tab]:
    import odfdo

    for tab in odfdo.Document(path).body.tables:
        tab.rstrip(aggressive=True)
        _require_room(tab.height, tab.width)
        rows = (
            [_text(cell.value, cell.type == "percentage") for cell in row.cells]
            for row in tab.iter_rows()
        )
        yield str(tab.name), rows


def _text(value: Any, is_percentage: bool) -> str:
    if value is None:
        return ""
    if isinstance(value, str | bool) or not hasattr(value, "as_integer_ratio"):
        return str(value)
    # A typed "50%" is stored as 0.5, and must not pass for half a point.
    return f"{100 * float(value):.15G}%" if is_percentage else f"{float(value):.15G}"


def _table(rows: Iterable[list[str]]) -> list[list[str]]:
    table: list[list[str]] = []
    height = width = 0  # of the part that holds anything
    for row in rows:
        table.append(row[: max((at for at, text in enumerate(row, 1) if text), default=0)])
        if table[-1]:
            height, width = len(table), max(width, len(table[-1]))
            _require_room(height, width)
    return [row + [""] * (width - len(row)) for row in table[:height]]


def _require_room(height: int, width: int) -> None:
    if height * width > MAX_CELLS:
        raise Refused(f"a tab spans more than {MAX_CELLS:,} cells")
