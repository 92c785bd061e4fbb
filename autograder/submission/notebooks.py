"""The one reader of notebooks, and the way back from a line of joined cells to its cell."""

import json
import re
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from autograder.files import short_digest
from autograder.loading.functions import statements_in
from autograder.loading.newer_syntax import NewerSyntax
from autograder.loading.statements import Broken, Statement
from autograder.text import decode, printable

NOT_GRADED = "# Not graded"  # how a cell of the kit's own starts
SET_UP = "set_up("  # what the kit's first cell defines and calls
COPIES = "notebooks-not-graded/"  # where `pack` puts them, as the files have their work
MAX_JSON_ITEMS, MAX_CELLS, MAX_CODE = 1_000_000, 2_000, 500_000
JSON_ITEM = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[\[{,]')
NOTEBOOKS_START = re.compile(
    rb'(\xef\xbb\xbf)?\s*\{\s*"(cells|nbformat|metadata"\s*:\s*\{\s*"kern)'
)
CELL_START = "# ==== From "
CELL_HEADING = CELL_START + "{} ====\n"
CELL_END = "# ==== End of the cell ====\n"
ANY_CELL_HEADING = re.compile(CELL_HEADING.format("(.{1,1100})").strip())
# Cell magics whose body is Python. With any other, the whole cell is left out.
HOLDS_PYTHON = re.compile(r"%%(code|time|timeit|capture|prun|(writefile|file) .*\.py)\b.*")


class UnreadableNotebook(Exception):
    pass


class Cell(NamedTuple):
    place: str  # "work.ipynb, cell 3"
    source: str
    kind: str = "code"
    id: str = ""
    ran: int = 0  # the number that Jupyter shows beside it

    @property
    def first_line(self) -> str:
        return " ".join(self.source.lstrip().partition("\n")[0].split())

    @property
    def body(self) -> str:
        return self.source.lstrip().partition("\n")[2]

    @property
    def statements(self) -> list[Statement]:
        return statements_in(self.source, 10 * len(self.source) + 1000) or []

    @property
    def is_broken(self) -> bool:
        """Jupyter runs no part of a cell with a syntax error."""
        errors = (each.error for each in self.statements if isinstance(each, Broken))
        return any(not isinstance(error, NewerSyntax) for error in errors)

    @property
    def python(self) -> str:
        """Line for line. Like IPython, this takes off the indentation of the first line."""
        if self.first_line.startswith("%%") and not HOLDS_PYTHON.fullmatch(self.first_line):
            return ""
        first = next(filter(str.strip, self.source.split("\n")), "")
        indent = first[: len(first) - len(first.lstrip())]
        code = "\n".join(line.removeprefix(indent) for line in self.source.split("\n"))
        code = re.sub(r"(?m)^%run (?:-i )?(?:\./)?(\w+)(?:\.py)? *$", r"from \1 import *", code)
        return re.sub(r"(?m)^( *)%time +", r"\1", code)


def seal(source: str) -> str:
    """It ends the ID of a kit's cell, to tell whether anyone has typed into that cell."""
    return short_digest("".join(source.split()).encode())[:6]


def is_notebook(path: str, content: bytes = b"") -> bool:
    """A browser may add an ending of its own, and a student may rename it to work.py."""
    is_named = path.lower().endswith((".ipynb", ".ipynb.json", ".ipynb.txt"))
    return is_named or bool(NOTEBOOKS_START.match(content))


def read_cells(path: str, content: bytes) -> list[Cell]:
    """Within limits. A cell is known by its position, and by the number that Jupyter shows."""
    if next(islice(JSON_ITEM.finditer(content), MAX_JSON_ITEMS, None), None):
        raise UnreadableNotebook("It is too large. Clear its outputs, and save it again.")
    name, cells = printable(path).replace("\n", " "), []
    try:
        notebook = json.loads(content)
        # Format 3 has its cells in worksheets, and other names for their code and their number.
        saved = [c for sheet in notebook.get("worksheets") or [notebook] for c in sheet["cells"]]
        for position, cell in enumerate(saved, start=1):
            count = cell.get("execution_count", cell.get("prompt_number"))
            ran = count if type(count) is int else 0
            number = f"{position} [{ran}]" if ran else position
            raw = "".join(cell.get("source") or cell.get("input") or "").encode(errors="replace")
            source = re.sub(r"\r+\n?", "\n", raw.decode().removeprefix("\ufeff"))
            kind, identifier = str(cell.get("cell_type")), str(cell.get("id"))
            cells.append(Cell(f"{name}, cell {number}", source, kind, identifier, ran))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise UnreadableNotebook("It is damaged, or it is no Jupyter notebook.") from error
    if len(cells) > MAX_CELLS or sum(len(c.source) for c in cells if c.kind == "code") > MAX_CODE:
        raise UnreadableNotebook(
            f"The limit is {MAX_CELLS:,} cells and {MAX_CODE:,} characters of code."
        )
    return cells


def joined(start: str, cells: list[Cell]) -> bytes:
    """A file that has the cells after `start`, each under a comment that says where it is from."""
    parts = (f"\n{CELL_HEADING.format(cell.place)}{cell.source}\n" for cell in cells)
    return (start + "".join(parts)).encode()


def places_in_notebook(text: str) -> dict[int, str]:
    """The cell and line that each line of such a file is from, by the line's number."""
    return {number: f"{cell}, line {line}" for number, (cell, line) in _origins(text).items()}


def place_of(file: str, content: bytes, number: int) -> str:
    """For a message: "id3.py, line 40", or "work.ipynb, cell 3, line 2"."""
    return "{}, line {}".format(*_origins(decode(content)).get(number, (file, number)))


def line_shown(content: bytes, number: int) -> int:
    """The number that the student sees beside a line: within its cell, if it is from one."""
    return _origins(decode(content)).get(number, ("", number))[1]


@lru_cache(maxsize=2)  # a trace asks about each of its lines
def _origins(text: str) -> dict[int, tuple[str, int]]:
    origins, cell, start = {}, "", 0
    for number, line in enumerate(text.split("\n") if ANY_CELL_HEADING.search(text) else [], 1):
        if heading := ANY_CELL_HEADING.fullmatch(line):
            cell, start = heading[1], number
        elif line == CELL_END.strip():
            cell = ""
        elif cell:
            origins[number] = cell, number - start
    return origins
