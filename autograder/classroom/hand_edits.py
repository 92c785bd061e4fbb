"""Marks typed into a table that is only ever written, such as the gradebook, must not vanish."""

from pathlib import Path

from autograder.classroom.names import loose, short_hash
from autograder.classroom.sheets import as_number, read_sheet
from autograder.errors import Refused
from autograder.files import write_atomically

PREFIX = "edited-"


def set_aside_if_edited(path: Path, new: bytes) -> None:
    """Call this before `path` is replaced by `new`."""
    note = path.with_name(f".{path.name}.written")  # the digests of what the grader wrote
    ours = note.read_text("ascii", "replace").split() if note.exists() else []
    if not (ours or new):
        return
    there = _digest(path.read_bytes()) if path.exists() else ""
    if ours and there and there not in ours:
        path.replace(path.with_name(f"{PREFIX}{there[:6]}-{path.name}"))
        there = ""
    write_atomically(note, f"{there} {_digest(new)}")  # both, in case the run is killed between


def reminders(folder: Path) -> list[str]:
    return [
        f"{path.name.split('-', 2)[-1]} was changed by hand, but nothing is ever read from it. The "
        f"changed file is now {path.name}. Enter those marks in marks.csv or with `autograder "
        f"mark`, and then delete it."
        for path in sorted(folder.glob(f"{PREFIX}*-*.*"))
    ]


def _digest(raw: bytes) -> str:
    """The same after a spreadsheet has merely sorted and saved the table."""
    try:
        rows = read_sheet(raw, "", lambda rows: len(rows[0]) > 1, "").rows
    except Refused:
        return short_hash(raw.hex(), 16)
    cells = ([loose(text) if (n := as_number(text)) is None else n for text in row] for row in rows)
    return short_hash("".join(sorted(repr(row) for row in cells if set(row) - {""})), 16)
