"""Making the files that were asked for out of notebooks, so that nothing later need know of any."""

import ast
import builtins
import re
from itertools import count
from pathlib import PurePosixPath

from autograder.answers.entries import read_entries
from autograder.course.assignment import Assignment
from autograder.course.manifest import ANSWERS_FILE
from autograder.loading.functions import code_lines, skim
from autograder.loading.needs import DEFINITIONS, IMPORTS, functions_used, names_in
from autograder.loading.statements import Broken
from autograder.submission.contents import functions_done, imported_names, is_blank, text_of
from autograder.submission.naming import is_named, listed, module_name
from autograder.submission.notebooks import COPIES, NOT_GRADED, SET_UP, Cell, joined
from autograder.submission.reading import Files
from autograder.submission.slots import slots_of

WRITTEN = re.compile(r"%%written +(\S+)")
ANSWERS = re.compile(rf"%%answers\b.*|# {ANSWERS_FILE}")  # the second in a kit of 0.4.0
CALL = re.compile(r"\w\(")
WRITE_FILE = re.compile(r"%%(?:writefile|file) (-a |--append )?\W?(?:\S*/)?(\w[\w.-]{0,100})\W?")


class Notebooks:
    """Adds what the notebooks hold to `files`."""

    def __init__(self, assignment: Assignment, files: Files, cells: dict[str, list[Cell]]) -> None:
        self.assignment, self.manifest, self.files = assignment, assignment.manifest, files
        self.slots = slots_of(self.manifest)
        self.cells = {path: cells[path] for path in cells if COPIES not in path}
        self.notes: list[str] = []
        self.holds: list[str] = []

    def done(self, cell: Cell) -> dict[str, list[str]]:
        return functions_done(self.assignment, cell.source.encode())

    def add_module(self, name: str, path: str | None) -> list[str]:
        """`path` is the file that was found for it. Gives the one to grade, or those that tie."""
        start = self.files[path] if path else self.assignment.blanks.get(name, b"")
        code = {each: self.code_cells(cells, name) for each, cells in self.cells.items()}
        work = {
            each: {function: lines for cell in cells for function, lines in self.done(cell).items()}
            for each, cells in code.items()
        }
        imported = imported_names(start)
        if path:  # what it imports is from a helper
            work[path] = {each: [] for each in imported} | functions_done(self.assignment, start)
        ranks = {each: rank(self.assignment, each, name) for each in work}
        chosen: dict[str, str] = {}  # where each function is taken from
        differing: dict[tuple[str, str], list[str]] = {}
        for other in sorted(work, key=ranks.__getitem__):
            for function in (
                each for each in self.manifest.defined_by(name) if each in work[other]
            ):
                best = chosen.setdefault(function, other)
                if work[best][function] != work[other][function]:
                    if ranks[best] == ranks[other]:
                        return sorted([best, other])
                    differing.setdefault((best, other), []).append(function)
        for (best, other), functions in differing.items():
            self.name_difference(best, other, functions)
        cells, used = [], [each for each in code if each in chosen.values()]
        for each in used:
            taken = [function for function in chosen if chosen[function] == each]
            self.notes.append(f"Used {each} for {listed(taken)} of {name}.")
            for cell in code[each]:
                # A stub counts only where there is nothing better. "Not started" names its cell.
                stubs = (imported & self.manifest.defined_in.keys()) - self.done(cell).keys()
                cells.append(_renamed(cell, stubs | (chosen.keys() - set(taken))))
        if used:
            path = path or self.free_name(used[0], name)
            self.files[path] = joined(text_of(start), cells)
            self.name_values_set_again(name, [Cell(name, text_of(start)), *cells])
        return [path] if path else []

    def name_difference(self, used: str, other: str, parts: list[str]) -> None:
        text = f"{used} and {other} differ in {listed(parts)}. Used {used}, and not {other}."
        self.notes.append(text)

    def code_cells(self, cells: list[Cell], module: str) -> list[Cell]:
        """Of two definitions, work wins over a stub, and then one that Jupyter could run.

        Then one in the kit's own cell for this module wins, as it does in the kit's checks.
        """
        code = [
            cell._replace(source=cell.python)
            for cell in cells
            if cell.kind == "code" and cell.python.strip()
            if not (ANSWERS.fullmatch(cell.first_line) or WRITE_FILE.fullmatch(cell.first_line))
        ]
        aside = {c for c in code if c.first_line.startswith(NOT_GRADED) and not self.done(c)}
        others = (each for cell in code if aside and cell not in aside for each in cell.statements)
        taken = {name for each in others for name in names_in(each).binds}
        code = [_offered_by(cell, taken) if cell in aside else cell for cell in code]
        ranks: dict[str, dict[Cell, tuple[bool, ...]]] = {}
        for cell in code:
            stubs = self.manifest.defined_in.keys() - self.done(cell)
            slot, is_sound = self.slots.get(cell.first_line), not cell.is_broken
            for each in skim(cell.source):
                own = each.name not in stubs, is_sound, bool(slot and slot.file == module)
                ranks.setdefault(each.name, {})[cell] = own
        unused: dict[Cell, set[str]] = {cell: set() for cell in code}
        for name, rivals in ranks.items():
            best = max(rivals.values())
            for cell in (each for each in rivals if rivals[each] < best):
                unused[cell].add(name)
            equals = [cell for cell in rivals if rivals[cell] == best]
            last, ran_last = equals[-1], max(reversed(equals), key=lambda cell: cell.ran)
            is_graded = name in self.manifest.defined_in
            if is_graded and self.done(last).get(name) != self.done(ran_last).get(name):
                self.holds.append(
                    f"{name} is taken from {last.place}, but {ran_last.place} ran later."
                )
        return [_renamed(cell, unused[cell]) for cell in code]

    def name_values_set_again(self, module: str, cells: list[Cell]) -> None:
        """A trial such as `DAYS = 687` changes a function above it, which may have passed."""
        sources = [cell.source for cell in cells]
        uses = {name: functions_used(sources, name) for name in self.manifest.defined_by(module)}
        values: dict[str, str] = {}  # the code that last set each name
        users: dict[str, str] = {}  # for each name, a function so far that uses it
        for cell in cells:
            lines = code_lines(cell.source)
            for each in (e for e in cell.statements if not isinstance(e, (Broken, *DEFINITIONS))):
                value = "".join("".join(lines[each.lineno - 1 : each.end_lineno]).split())
                for name in sorted(names_in(each).binds - vars(builtins).keys()):
                    old, values[name] = values.get(name, value), value
                    if name in users and old != value and not isinstance(each, IMPORTS):
                        text = f"{cell.place} sets {name} again, and so changes {users[name]}."
                        is_made = CALL.search(old) and CALL.search(value)  # as a generator is
                        (self.notes if is_made else self.holds).append(text)
            defined = {each.name for each in skim(cell.source)}  # a variable has its value by now
            for function in sorted(uses.keys() & self.done(cell) & defined):
                users |= dict.fromkeys(uses[function], function)

    def add_other_files(self) -> None:
        """The answers, write-ups and pledge that the kit has cells for, and what cells write."""
        prose = [c for p, c in self.files.items() if PurePosixPath(p).name in self.manifest.hand_in]
        for path, cells in self.cells.items():
            for name, text in self.written_files(cells).items():
                place, lines = _beside(path, name), set(text_of(text).split("\n"))
                there, is_prose = self.files.get(place), name in self.manifest.write_ups.values()
                adds = is_prose and not any(lines <= {*text_of(p).split("\n")} for p in prose)
                if there is not None and is_blank(there, self.assignment.blanks.get(name, b"")):
                    self.files[place] = text
                elif there is None or adds:
                    self.files[self.free_name(path, name)] = text
                prose.append(text)
            self.add_answers(path)

    def written_files(self, cells: list[Cell]) -> Files:
        """A `%%written` cell counts even as Markdown, which someone may choose as it wraps."""
        made: Files = {}
        for cell in cells:
            if (slot := self.slots.get(cell.first_line)) and slot.kind == "written":
                blank = self.assignment.blanks[slot.file]
                if not is_blank((text := slot.text_of(cell.body)).encode(), blank):
                    made[slot.file] = slot.put(made.get(slot.file, blank).decode(), text).encode()
            elif cell.kind == "code" and (match := WRITE_FILE.fullmatch(cell.first_line)):
                before = made.get(match[2], b"") if match[1] else b""
                is_code = match[2].endswith(".py")
                made[match[2]] = before + (joined("", [cell]) if is_code else cell.body.encode())
        return made

    def add_answers(self, path: str) -> None:
        """The cells with answers, less the lines that the file or a later cell has answered."""
        if (place := _beside(path, ANSWERS_FILE)) not in self.files:
            place = self.free_name(path, ANSWERS_FILE)
        in_file = read_entries(start := text_of(self.files.get(place, b"")))
        answered, cells, differing = set(in_file), list[Cell](), []
        for cell in reversed([c for c in self.cells[path] if ANSWERS.fullmatch(c.first_line)]):
            lines, entries = cell.source.split("\n"), read_entries(cell.source)
            for key in entries.keys() & answered:
                if key in in_file and in_file[key][-1].text != entries[key][-1].text:
                    differing.append(key)
                for entry in entries[key]:
                    lines[entry.line - 1] = ""
            if entries.keys() - answered:
                cells.insert(0, Cell(cell.place, "\n".join(lines)))
            answered.update(entries)
        if differing:
            self.name_difference(ANSWERS_FILE, path, sorted(differing))
        if cells:
            self.files[place] = joined(start, cells)

    def free_name(self, path: str, name: str) -> str:
        """Beside `path`, and numbered as a copy if a file or a folder has that name."""
        wanted = PurePosixPath(_beside(path, name))
        taken = {each for file in map(PurePosixPath, self.files) for each in (file, *file.parents)}
        copies = (wanted.with_stem(f"{wanted.stem} ({n})") if n else wanted for n in count())
        return str(next(each for each in copies if each not in taken))


def rank(assignment: Assignment, path: str, module: str = "") -> tuple[int, bool, bool]:
    """As for any two files: the shallower wins, and then the one with the name asked for."""
    names = (assignment.name, *map(module_name, assignment.manifest.modules))
    return path.count("/"), not (module and is_named(path, module)), module_name(path) not in names


def _offered_by(cell: Cell, taken: set[str]) -> Cell:
    """Of a cell that is not graded: its imports, and what it defines that no other cell does."""
    lines = [""] * len(typed := cell.source.split("\n"))
    for each in (e for e in cell.statements if isinstance(e, (ast.Assign, *DEFINITIONS, *IMPORTS))):
        own, names = slice(each.lineno - 1, each.end_lineno), names_in(each)
        is_new = taken.isdisjoint(names.binds | names.alters) and SET_UP not in typed[own][0]
        if is_new or isinstance(each, IMPORTS):
            lines[own] = typed[own]
    return cell._replace(source="\n".join(lines))


def _renamed(cell: Cell, unused: set[str]) -> Cell:
    """A definition that does not count gets another name, so that every line stays put."""
    lines = cell.source.split("\n")
    for each in (each for each in skim(cell.source) if each.name in unused):
        at = each.first_line - 1
        lines[at] = re.sub(rf"\b{each.name}\b", r"\g<0>_unused", lines[at], count=1)
    return cell._replace(source="\n".join(lines))


def _beside(path: str, name: str) -> str:
    return str(PurePosixPath(path).with_name(name))
