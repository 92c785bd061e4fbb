"""A notebook's code cells, and the way back from a line of joined cells to its cell."""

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
    """The code cells. A cell is known by its position, and by the number that Jupyter shows."""
    import nbformat.reader  # slow to import, and most submissions have no notebook

    if next(islice(JSON_ITEM.finditer(content), MAX_JSON_ITEMS, None), None):
        raise UnreadableNotebook("It is too large. Clear its outputs, and save it again.")
    cells = []
    try:
        notebook = nbformat.convert(nbformat.reader.reads(content), 4)  # type: ignore[no-untyped-call]
        for position, cell in enumerate(notebook.cells, start=1):
            if cell.get("cell_type") == "code":
                count = cell.get("execution_count")
                number = f"{position} [{count}]" if type(count) is int else position
                source = decode(cell.get("source", "").encode(errors="replace"))
                cells.append(Cell(printable(f"{path}, cell {number}").replace("\n", " "), source))
    except Exception as error:  # nbformat trips over a damaged file in many ways
        raise UnreadableNotebook("It is damaged, or it is no Jupyter notebook.") from error
    if len(cells) > MAX_CELLS or sum(len(cell.source) for cell in cells) > MAX_CODE_CHARACTERS:
        raise UnreadableNotebook(
            f"The limit is {MAX_CELLS:,} cells and {MAX_CODE_CHARACTERS:,} characters of code."
        )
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
