"""Running one of the kit's cells stores it in the kit's files. No version is ever lost."""

import ast
import contextlib
from collections.abc import Iterator
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.errors import Refused
from autograder.files import write_atomically
from autograder.kit.environment import HISTORY
from autograder.loading.functions import functions_in, statements_in
from autograder.loading.needs import DEFINITIONS, IMPORTS, Needs
from autograder.submission.from_notebooks import COPIES
from autograder.submission.notebooks import UnreadableNotebook, read_cells
from autograder.submission.reading import Files
from autograder.submission.slots import Slot, slots_of
from autograder.text import decode


class StoredCell:
    """Its folder has each version by number, and in `last` what the cell last stored."""

    def __init__(self, kit: Path, assignment: Assignment, slot: Slot) -> None:
        self.slot, self.path, self.graded = slot, kit / slot.file, assignment.manifest.module_of
        self.label = slot.header.removeprefix("%%").removeprefix("code ")
        self.last = kit / HISTORY / "cells" / self.label / "last"
        blank = assignment.blanks[slot.file]
        self.text = decode(self.path.read_bytes() if self.path.exists() else blank)
        self.current, self.versions = slot.read(self.text), {0: slot.read(decode(blank))}
        for path in (each for each in self.last.parent.glob("*") if each.name.isdecimal()):
            self.versions[int(path.name)] = decode(path.read_bytes())

    @property
    def is_blank(self) -> bool:
        return self.current == self.versions[0]

    def text_of(self, body: str) -> str:
        text = self.slot.text_of(decode(body.encode(errors="replace")))
        return without_trials(text) if self.slot.kind == "code" else text

    def store(self, body: str, may_go_back: bool) -> None:
        """An earlier version is most likely in an old copy of the notebook, so it has to ask."""
        new = self.text_of(body)
        defined = functions_in(new).keys() if self.slot.kind == "code" else set()
        if others := sorted(defined & self.graded.keys() - {self.slot.name}):
            raise Refused(f"Not stored: move {others[0]} to its own cell, %%code {others[0]}.")
        is_at_risk = self.current not in (new, self.versions[0])
        if is_at_risk and new == self.versions[0]:
            cause = "this cell is as it was handed out"
        elif is_at_risk and self.current != self.last_stored():
            cause = f"it has been edited in {self.slot.file} since this cell last ran"
        elif is_at_risk and new in self.versions.values() and not may_go_back:
            cause = "this cell has an earlier version"
        else:
            return self.write(new)
        raise Refused(
            f"Your stored work was kept, as {cause}.\n"
            f"To see it, run: %restore {self.label}\n"
            f"To store this cell in its place, run: %restore {self.label} {self.number_of(new)}"
        )

    def last_stored(self) -> str | None:
        return decode(self.last.read_bytes()) if self.last.exists() else None

    def number_of(self, text: str) -> int:
        """It is kept as a new version, unless it is one already."""
        if text not in self.versions.values():
            self.versions[number := max(self.versions) + 1] = text
            write_atomically(self.last.with_name(str(number)), text)
        return next(number for number, version in self.versions.items() if version == text)

    def write(self, new: str) -> None:
        for text in (self.current, new):
            self.number_of(text)
        if new != self.current or not self.path.exists():
            write_atomically(self.path, self.slot.put(self.text, new))
        write_atomically(self.last, new)
        self.current = new

    def restore(self, number: int | None) -> str:
        """With no number, it only shows the versions."""
        if number is not None:
            if number not in self.versions:
                raise Refused(f"There is no such version. `%restore {self.label}` lists them.")
            self.write(self.versions[number])
            return f"Stored again. Paste it into its cell:\n\n{self.slot.header}\n{self.current}"
        now = self.number_of(self.current)
        return "\n\n".join(
            f"---- {'Stored now' if n == now else f'%restore {self.label} {n}'} ----\n{text}"
            for n, text in sorted(
                self.versions.items(), key=lambda pair: (pair[0] != now, -pair[0])
            )
        )


def without_trials(source: str) -> str:
    """What no function needs becomes a comment, so that no script runs a `print(f(3))`."""
    statements = statements_in(source) or []
    kept = [each for each in statements if isinstance(each, DEFINITIONS)]
    wanted = ["sys", *functions_in(source), *(each.name for each in kept)]
    needed, lines = Needs(statements).of(wanted)[0], source.split("\n")
    trials, work = set[int](), set[int]()
    for each in statements:
        if not isinstance(each, ast.stmt):
            return source  # with a syntax error, there is no telling
        numbers = work if each in needed or isinstance(each, IMPORTS) else trials
        numbers.update(range(each.lineno - 1, each.end_lineno or 0))
    return "\n".join(f"# {line}" if at in trials - work else line for at, line in enumerate(lines))


def unrun_edits(kit: Path, assignment: Assignment, files: Files) -> Iterator[str]:
    """The cells that were saved after they last ran, with work that is not stored."""
    slots = slots_of(assignment.manifest)
    for name in (name for name in files if name.startswith(COPIES)):
        path = kit / name.removeprefix(COPIES)
        with contextlib.suppress(UnreadableNotebook):
            for cell in (c for c in read_cells(path.name, files[name]) if c.first_line in slots):
                stored = StoredCell(kit, assignment, slots[cell.first_line])
                is_later = (
                    not stored.last.exists() or stored.last.stat().st_mtime < path.stat().st_mtime
                )
                known = (stored.versions[0], stored.current, stored.last_stored())
                if is_later and stored.text_of(cell.body) not in known:
                    remedy = "Run it" if cell.kind == "code" else "Make it a code cell, and run it"
                    yield f"{cell.first_line} in {path.name} is not what is stored. {remedy}."
