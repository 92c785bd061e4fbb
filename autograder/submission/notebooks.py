"""The one reader of notebooks, and the way back from a line of joined cells to its cell."""

import json
import re
from itertools import islice
from typing import NamedTuple

from autograder.text import decode, printable

NOT_GRADED = "# Not graded"  # how a cell of the kit's own starts
MAX_JSON_ITEMS, MAX_CELLS, MAX_CODE_CHARACTERS = 1_000_000, 2_000, 500_000
JSON_ITEM = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[\[{,]')
CELL_HEADING = "# ==== From {} ====\n"
ANY_CELL_HEADING = re.compile("(?m)^" + CELL_HEADING.format("(.{1,1100})").strip())
# Cell magics whose body is Python. With any other, the whole cell is left out.
HOLDS_PYTHON = re.compile(r"%%(time|timeit|capture|prun|(writefile|file) .*\.py)\b.*")


class UnreadableNotebook(Exception):
    pass


class Cell(NamedTuple):
    place: str  # "work.ipynb, cell 3"
    source: str
    kind: str = "code"
    id: str | None = None

    @property
    def first_line(self) -> str:
        return self.source.lstrip().partition("\n")[0].strip()

    @property
    def body(self) -> str:
        return self.source.lstrip().partition("\n")[2]

    @property
    def python(self) -> str:
        """Line for line. Like IPython, this takes off the indentation of the first line."""
        if self.first_line.startswith("%%") and not HOLDS_PYTHON.fullmatch(self.first_line):
            return ""
        first = next(filter(str.strip, self.source.split("\n")), "")
        indent = first[: len(first) - len(first.lstrip())]
        return "\n".join(line.removeprefix(indent) for line in self.source.split("\n"))


def is_notebook(path: str) -> bool:
    """A browser may add an ending of its own."""
    return path.lower().endswith((".ipynb", ".ipynb.json", ".ipynb.txt"))


def read_cells(path: str, content: bytes) -> list[Cell]:
    """Of a notebook that was handed in, so within limits, and with its code as a file's is read."""
    if next(islice(JSON_ITEM.finditer(content), MAX_JSON_ITEMS, None), None):
        raise UnreadableNotebook("It is too large. Clear its outputs, and save it again.")
    cells = cells_as_saved(path, content)
    sizes = [len(cell.source) for cell in cells if cell.kind == "code"]
    if len(sizes) > MAX_CELLS or sum(sizes) > MAX_CODE_CHARACTERS:
        raise UnreadableNotebook(
            f"The limit is {MAX_CELLS:,} cells and {MAX_CODE_CHARACTERS:,} characters of code."
        )
    return [
        c._replace(source=decode(c.source.encode(errors="replace"))) if c.kind == "code" else c
        for c in cells
    ]


def cells_as_saved(path: str, content: bytes) -> list[Cell]:
    """A cell is known by its position, and by the number that Jupyter shows."""
    name, cells = printable(path).replace("\n", " "), []
    try:
        notebook = json.loads(content)
        # Format 3 has its cells in worksheets, and other names for their code and their number.
        saved = [c for sheet in notebook.get("worksheets") or [notebook] for c in sheet["cells"]]
        for position, cell in enumerate(saved, start=1):
            count = cell.get("execution_count", cell.get("prompt_number"))
            number = f"{position} [{count}]" if type(count) is int else position
            source = "".join(cell.get("source") or cell.get("input") or "")
            cells.append(
                Cell(f"{name}, cell {number}", source, cell.get("cell_type"), cell.get("id"))
            )
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise UnreadableNotebook("It is damaged, or it is no Jupyter notebook.") from error
    return cells


def joined(start: str, cells: list[Cell]) -> bytes:
    """A file that has the cells after `start`, each under a comment that says where it is from."""
    parts = (f"\n{CELL_HEADING.format(cell.place)}{cell.source}\n" for cell in cells)
    return (start + "".join(parts)).encode()


def places_in_notebook(text: str) -> dict[int, str]:
    """The cell and line that each line of such a file is from, by the line's number."""
    places, cell, start = {}, "", 0
    for number, line in enumerate(text.split("\n") if ANY_CELL_HEADING.search(text) else [], 1):
        if heading := ANY_CELL_HEADING.fullmatch(line):
            cell, start = heading[1], number
        elif cell:
            places[number] = f"{cell}, line {number - start}"
    return places


def place_of(file: str, content: bytes, number: int) -> str:
    """For a message: "id3.py, line 40", or "work.ipynb, cell 3, line 2"."""
    return places_in_notebook(decode(content)).get(number, f"{file}, line {number}")


def line_shown(content: bytes, number: int) -> int:
    """The number that the student sees beside a line: within its cell, if it is from one."""
    before = "\n".join(decode(content).split("\n")[:number])
    headings = list(ANY_CELL_HEADING.finditer(before))
    return before.count("\n", headings[-1].start()) if headings else number
