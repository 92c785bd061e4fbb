"""Running one of the kit's cells stores it in the kit's files. No version is ever lost."""

import ast
import contextlib
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.errors import Refused
from autograder.files import write_atomically
from autograder.kit.environment import HISTORY
from autograder.loading.functions import functions_in, statements_in
from autograder.loading.needs import DEFINITIONS, IMPORTS, Needs, names_in
from autograder.submission.naming import listed
from autograder.submission.notebooks import COPIES, UnreadableNotebook, read_cells
from autograder.submission.reading import Files
from autograder.submission.slots import Slot, slots_of
from autograder.text import decode

FEW_WORDS = 5  # a cell that is no further than this from a version is an edit of that version


class StoredCell:
    """Its folder has each version by number, what a cell `last` stored, and that `cell`'s ID."""

    def __init__(self, kit: Path, assignment: Assignment, slot: Slot) -> None:
        self.slot, self.path, self.graded = slot, kit / slot.file, assignment.manifest.defined_in
        self.label = slot.header.removeprefix("%%").removeprefix("code ")
        self.last = kit / HISTORY / "cells" / self.label / "last"
        self.last_cell, self.assignment = self.last.with_name("cell"), assignment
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
        return without_trials(text, self.slot.name) if self.slot.kind == "code" else text

    def store(self, body: str, may_go_back: bool, cell_id: str = "") -> None:
        """An earlier version is most likely in an old copy of the notebook, so it is refused."""
        new = self.text_of(body)
        defined = functions_in(new).keys() if self.slot.kind == "code" else set()
        if others := sorted(defined & self.graded.keys() - {self.slot.name}):
            raise Refused(f"Not stored: move {others[0]} to its own cell, %%code {others[0]}.")
        if cause := self._reason_to_keep(new, may_go_back, cell_id):
            number = self.number_of(new)
            offer = f"\nTo store this cell in its place, run `%restore {self.label} {number}`."
            methods = functions_in(self.current).keys() & self.assignment.manifest.module_of.keys()
            if self.slot.name in defined and (lost := sorted(methods - defined)):
                offer = f"\nThis cell lacks {listed(lost)}. The whole class goes in one cell."
            kept = f"Your stored work was kept, as {cause}. `%restore {self.label}` shows it."
            raise Refused(kept + offer * (number > 0))
        if new != self.current:
            write_atomically(self.last_cell, cell_id)
        self.write(new)

    def _reason_to_keep(self, new: str, may_go_back: bool, cell_id: str) -> str:
        if self.current in (new, self.versions[0]):
            return ""
        if new == self.versions[0]:
            return "this cell is as it was handed out"
        if self.current != self.last_stored():
            return f"it has been edited in {self.slot.file} since this cell last ran"
        last_id = self.last_cell.read_text("utf-8") if self.last_cell.exists() else ""
        if cell_id and last_id not in ("", cell_id):
            return f"it is from another cell that starts with {self.slot.header}. Keep just one"
        earlier = [_words_apart(new, text) for n, text in self.versions.items() if n > 0]
        nearest, change = min(earlier, default=0), _words_apart(new, self.current)
        is_edit = nearest <= FEW_WORDS < change and 2 * nearest < change
        is_older = new in self.versions.values() or is_edit
        return "this cell looks like an older version" if is_older and not may_go_back else ""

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
            write_atomically(self.path, self._with_imports(self.slot.put(self.text, new), new))
        write_atomically(self.last, new)
        self.current = new

    def _with_imports(self, text: str, new: str) -> str:
        """The set-up cell imports what any module does, so a cell may lean on another's `np`."""
        if self.slot.kind != "code":
            return text
        lacking = {name for each in statements_in(new) or [] for name in names_in(each).uses}
        lacking -= {name for each in statements_in(text) or [] for name in names_in(each).binds}
        imports = {line for name, line in _imports_of(self.assignment) if name in lacking}
        return text.replace(self.slot.opening, "\n".join([*sorted(imports), self.slot.opening]))

    def restore(self, number: int | None) -> str:
        """With no number, it only shows the versions."""
        if number is not None:
            if number not in self.versions:
                raise Refused(f"There is no such version. `%restore {self.label}` lists them.")
            self.write(self.versions[number])
            self.last_cell.unlink(missing_ok=True)
            return f"Stored again. Paste it into its cell:\n\n{self.slot.header}\n{self.current}"
        now = self.number_of(self.current)
        return "\n\n".join(
            f"---- {'Stored now' if n == now else f'%restore {self.label} {n}'} ----\n{text}"
            for n, text in sorted(
                self.versions.items(), key=lambda pair: (pair[0] != now, -pair[0])
            )
        )


@cache
def _imports_of(assignment: Assignment) -> list[tuple[str, str]]:
    """Each name that a stub imports, and the line that does it."""
    stubs = (ast.parse(assignment.blanks[name]) for name in assignment.manifest.modules)
    found = (each for stub in stubs for each in stub.body if isinstance(each, ast.Import))
    return [(name, ast.unparse(each)) for each in found for name in names_in(each).binds]


def _words_apart(one: str, other: str) -> int:
    first, second = Counter(one.split()), Counter(other.split())
    return (first - second).total() + (second - first).total()


def without_trials(source: str, function: str = "") -> str:
    """What no function needs becomes a comment, so that no script runs a `print(f(3))`."""
    statements = statements_in(source) or []
    kept = [each for each in statements if isinstance(each, DEFINITIONS)]
    wanted = ["sys", function, *functions_in(source), *(each.name for each in kept)]
    needed, lines = Needs(statements).of(wanted)[0], source.split("\n")
    trials, work = set[int](), set[int]()
    for each in statements:
        if not isinstance(each, ast.stmt):
            return source  # with a syntax error, there is no telling
        numbers = work if each in needed or isinstance(each, IMPORTS) else trials
        numbers.update(range(each.lineno - 1, each.end_lineno or 0))
    return "\n".join(f"# {line}" if at in trials - work else line for at, line in enumerate(lines))


def unrun_edits(kit: Path, assignment: Assignment, files: Files) -> Iterator[str]:
    """In the notebook that was saved last, the cells that were edited after they last ran."""
    slots = slots_of(assignment.manifest)
    paths = [kit / name.removeprefix(COPIES) for name in files if name.startswith(COPIES)]
    if not (path := max(paths, key=lambda each: each.stat().st_mtime, default=None)):
        return
    with contextlib.suppress(UnreadableNotebook):
        cells = read_cells(path.name, path.read_bytes())
        for cell in (each for each in cells if each.first_line in slots):
            stored = StoredCell(kit, assignment, slots[cell.first_line])
            ran = stored.last.stat().st_mtime if stored.last.exists() else 0
            known = (stored.versions[0], stored.current, stored.last_stored())
            if ran < path.stat().st_mtime and stored.text_of(cell.body) not in known:
                remedy = "run it" if cell.kind == "code" else "make it a code cell, and run it"
                yield (
                    f"{cell.place} is not what is stored for {cell.first_line}. If it is the one "
                    f"that you mean, {remedy}. If not, `%restore {stored.label}` shows what is."
                )
