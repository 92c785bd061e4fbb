"""Making the files that were asked for out of notebooks, so that nothing later need know of any."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, pairwise
from pathlib import PurePosixPath

from autograder.answers.entries import read_entries
from autograder.course.assignment import Assignment
from autograder.course.manifest import ANSWERS_FILE, FLAG_FILE
from autograder.loading.functions import code_lines, skim, statements_in
from autograder.loading.needs import IMPORTS, functions_used, names_in
from autograder.loading.newer_syntax import NewerSyntax
from autograder.loading.statements import Broken, Statement
from autograder.result import Note
from autograder.submission.contents import (
    definitions,
    imported_names,
    is_blank,
    module_name,
    parts_done,
    text_of,
)
from autograder.submission.naming import is_named, listed
from autograder.submission.notebooks import (
    NOT_GRADED,
    Cell,
    UnreadableNotebook,
    is_notebook,
    joined,
    read_cells,
    seal,
)
from autograder.submission.reading import Files
from autograder.submission.slots import slots_of
from autograder.text import printable

MAX_NOTEBOOKS = 10
COPIES = "notebooks-not-graded/"  # where `pack` puts them, as the files have their work
WRITTEN = re.compile(r"%%written +(\S+)")
ANSWERS = re.compile(rf"%%answers \S+|# {ANSWERS_FILE}")  # the second in a kit of 0.4.0
WRITE_FILE = re.compile(r"%%(?:writefile|file) (-a |--append )?(?:\S*/)?(\w[\w.-]{0,100})")
SAYS_SOMETHING = re.compile(r"\d|!\[|(\s\S++){3}")  # a number, a picture, or more than "To do"
SET_UP = "set_up("  # what the kit's first cell defines and calls
KITS_ID = re.compile(r"cell-\d+(?:-(\w+))?")  # with no seal in a kit of 0.4.0
KITS_TEXT = re.compile(r"#|\*\*(Code|Plot|Run|Answer|Written)")


@dataclass
class Module:
    """What notebooks make of a module."""

    path: str = ""  # where to put `content`, if they add to it
    content: bytes = b""
    tied: list[str] = field(default_factory=list)


class Notebooks:
    def __init__(self, assignment: Assignment, files: Files) -> None:
        self.assignment, self.manifest = assignment, assignment.manifest
        self.slots = slots_of(self.manifest)
        self.cells: dict[str, list[Cell]] = {}  # of those that could be read, the likeliest first
        self.notes: list[Note] = []
        self.holds: list[str] = []
        paths = [path for path, content in files.items() if is_notebook(path) and content.strip()]
        for path in sorted(paths, key=lambda path: (self.rank(path), path))[:MAX_NOTEBOOKS]:
            try:
                self.cells[path] = read_cells(path, files[path])
            except UnreadableNotebook as error:
                self.notes.append(Note(text=f"{path} was not read. {error}"))
        self.code = {
            p: self.code_cells(cells) for p, cells in self.cells.items() if COPIES not in p
        }

    def rank(self, path: str, module: str = "") -> tuple[int, bool, bool]:
        """As for any two files: the shallower wins, and then the one with the name asked for."""
        names = (self.assignment.name, *map(module_name, self.manifest.modules))
        is_module = bool(module) and is_named(path, module)
        return path.count("/"), not is_module, module_name(path) not in names

    def code_cells(self, cells: list[Cell]) -> list[Cell]:
        """Of two definitions, a sound one wins, as Jupyter runs no cell with a syntax error.

        Then one in the kit's own cell wins, as it does in the kit's checks.
        """
        code = [
            Cell(cell.place, self.python_of(cell))
            for cell in cells
            if cell.kind == "code" and cell.python.strip()
            if not (ANSWERS.fullmatch(cell.first_line) or WRITE_FILE.fullmatch(cell.first_line))
        ]
        ranks = [(not _has_syntax_error(cell), cell.first_line in self.slots) for cell in code]
        best: dict[str, tuple[bool, bool]] = {}
        for rank, cell in sorted(zip(ranks, code, strict=True)):
            stubs = self.manifest.module_of.keys() - self.functions_done(cell)
            best |= dict.fromkeys(definitions(cell.source.encode()).keys() - stubs, rank)
        return [
            _renamed(cell, {name for name in best if best[name] > rank})
            for rank, cell in zip(ranks, code, strict=True)
        ]

    def python_of(self, cell: Cell) -> str:
        """Of a cell that is not graded, the imports; of the kit's first, all that was added."""
        if not cell.first_line.startswith(NOT_GRADED) or self.functions_done(cell):
            return cell.python
        lines = [""] * len(typed := cell.python.split("\n"))
        for each in (each for each in _statements(cell) if isinstance(each, ast.stmt)):
            own = slice(each.lineno - 1, each.end_lineno)
            if isinstance(each, IMPORTS) or (SET_UP in cell.source and SET_UP not in typed[own][0]):
                lines[own] = typed[own]
        return "\n".join(lines)

    def functions_done(self, cell: Cell) -> set[str]:
        code, modules = cell.source.encode(), self.manifest.modules
        return {each for name in modules for each in parts_done(self.assignment, name, code)}

    def may_hide_work(self, path: str, has_other_code: bool) -> bool:
        """Whether it may have the work under other names: it has code, and none of ours."""
        code = [cell.source.encode() for cell in self.code.get(path, []) if cell.source.strip()]
        defined = {name for source in code for name in definitions(source)}
        is_likely = bool(defined if has_other_code else code)
        return is_likely and defined.isdisjoint(self.manifest.module_of)

    def module(self, name: str, path: str | None, files: Files) -> Module:
        """`path` is the file that was found for the module `name`, if any was."""
        start = files[path] if path else self.assignment.blanks.get(name, b"")
        # For each function, its last definition in each file that has work on it.
        work: dict[str, dict[str, list[str]]] = {each: {} for each in self.manifest.modules[name]}
        sources = [(p, cell.source.encode()) for p, cells in self.code.items() for cell in cells]
        for source, code in [(path, start), *sources] if path else sources:
            if work.keys() & (defined := definitions(code)):
                for function in parts_done(self.assignment, name, code):
                    work[function][source] = defined[function]
        imported = imported_names(start)
        for function in work.keys() & imported:
            work[function].setdefault(path or name, [])  # from a helper
        made, chosen = Module(), {}
        passed: dict[tuple[str, str], list[str]] = {}
        for function, versions in work.items():
            if not versions:
                continue
            best = chosen[function] = min(versions, key=lambda each: self.rank(each, name))
            for other in (each for each in versions if versions[each] != versions[best]):
                if self.rank(other, name) == self.rank(best, name):
                    return Module(tied=sorted([best, other]))
                passed.setdefault((best, other), []).append(function)
        for (best, other), functions in passed.items():
            text = f"{best} and {other} differ in {listed(functions)}."
            self.notes.append(Note(text=f"{text} Used {best}, and not {other}."))
        if used := [each for each in self.code if each in chosen.values()]:
            cells = [
                self.as_used(cell, each, chosen, imported)
                for each in used
                for cell in self.code[each]
            ]
            made.path = path or _free_name(used[0], name, files)
            made.content = joined(text_of(start), cells)
            self.name_values_set_again(name, text_of(start), cells)
            for each in used:
                functions = [function for function in chosen if chosen[function] == each]
                self.notes.append(Note(text=f"Used {each} for {listed(functions)} of {name}."))
        return made

    def as_used(self, cell: Cell, path: str, chosen: dict[str, str], imported: set[str]) -> Cell:
        """A stub counts only where there is nothing better. Then "not started" names its cell."""
        stubs = (chosen.keys() | imported) - self.functions_done(cell)
        elsewhere = {function for function in chosen if chosen[function] != path}
        return _renamed(cell, self.manifest.module_of.keys() & (stubs | elsewhere))

    def name_values_set_again(self, module: str, start: str, cells: list[Cell]) -> None:
        """A trial such as `DAYS = 687` changes a function above it, which may have passed."""
        sources = [start, *(cell.source for cell in cells)]
        uses = {name: functions_used(sources, name) for name in self.manifest.modules[module]}
        used, values = set[str]().union(*uses.values()), dict[str, str]()
        users: dict[str, str] = {}  # for each name, a function so far that uses it
        for cell in [Cell(module, start), *cells]:
            lines = code_lines(cell.source)
            for each in _statements(cell):
                if not isinstance(each, ast.Assign | ast.AnnAssign | ast.AugAssign):
                    continue
                for name in sorted(names_in(each).binds & used):
                    value = "".join("".join(lines[each.lineno - 1 : each.end_lineno]).split())
                    if name in users and values.get(name, value) != value:
                        text = f"{cell.place} sets {name} again, and so changes {users[name]}."
                        if any(isinstance(node, ast.Call) for node in ast.walk(each)):
                            self.notes.append(Note(text=text))  # a new generator does no harm
                        else:
                            self.holds.append(text)
                    values[name] = value
            for function in sorted(uses.keys() & self.functions_done(cell)):
                users |= dict.fromkeys(uses[function], function)

    def forms(self, files: Files) -> Files:
        """The answers, write-ups and pledge that the kit has cells for, and what cells write."""
        made: Files = {}
        for path in self.code:
            for name, text in self.written_files(self.cells[path]).items():
                place, blank = _beside(path, name), self.assignment.blanks.get(name, b"")
                there = (files | made).get(place)
                if there is not None and is_blank(there, blank):
                    made[place] = text
                elif there is None or self.adds_prose(name, text, [there, *made.values()]):
                    made[_free_name(path, name, files | made)] = text
            place = _beside(path, ANSWERS_FILE)
            if place not in files | made:
                place = _free_name(path, ANSWERS_FILE, files | made)
            start = text_of((files | made).get(place, b""))
            if answers := self.new_answers(path, start):
                made[place] = joined(start, answers)
        return made

    def adds_prose(self, name: str, text: bytes, others: list[bytes]) -> bool:
        lines, is_prose = set(text_of(text).split("\n")), name in self.manifest.write_ups.values()
        return is_prose and not any(lines.issubset(text_of(each).split("\n")) for each in others)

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

    def new_answers(self, path: str, start: str) -> list[Cell]:
        """The cells with answers, less the lines that `start` or a later cell has answered."""
        in_file = read_entries(start)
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
            text = f"{ANSWERS_FILE} and {path} differ in {listed(sorted(differing))}."
            self.notes.append(Note(text=f"{text} Used {ANSWERS_FILE}, and not {path}."))
        return cells

    def unread(self, used: Files, answered: set[str]) -> Iterator[str]:
        """The cells that may hold work which the graded files and the write-ups lack."""
        done = {each for name in used for each in parts_done(self.assignment, name, used[name])}
        done.update(answered, *map(imported_names, used.values()))
        lacks_prose = len(answered) < len(self.manifest.written)
        named: set[str] = set()  # each text once, however many copies of the notebook there are
        for path, cells in self.cells.items():
            own_text = _own_text(cells)
            for above, cell in pairwise([Cell("", ""), *cells]):
                if path in self.code and cell.kind == "code" and cell.python:
                    continue
                work = self.work_in(cell)
                if missing := sorted(work - done):
                    yield f"{cell.place} was not read, and may hold {listed(missing)}."
                is_text = cell in own_text and not (work or cell.first_line in self.slots)
                may_answer = lacks_prose and SAYS_SOMETHING.search(cell.source)
                if is_text and (may_answer or WRITTEN.fullmatch(above.first_line)):
                    if cell.source not in named:
                        ending = " ".join(cell.source.split())[-40:]
                        yield (
                            f'{cell.place} was not read. It ends "{printable(ending)}". If that is '
                            f"an answer, move it into its %%written cell."
                        )
                    named.add(cell.source)

    def work_in(self, cell: Cell) -> set[str]:
        """The functions, answers or written question. In Markdown, code may be fenced."""
        if (slot := self.slots.get(cell.first_line)) and slot.kind == "written":
            return {slot.name} - {FLAG_FILE} if slot.text_of(cell.body) else set()
        code = re.sub(r"(?m)^(```.*|%%.*)|^ +(?=def )", "", cell.source)
        answers = parts_done(self.assignment, ANSWERS_FILE, code.encode())
        return self.functions_done(Cell(cell.place, code)) | answers


def _statements(cell: Cell) -> list[Statement]:
    return statements_in(cell.source, 10 * len(cell.source) + 1000) or []


def _has_syntax_error(cell: Cell) -> bool:
    errors = (each.error for each in _statements(cell) if isinstance(each, Broken))
    return any(not isinstance(error, NewerSyntax) for error in errors)


def _renamed(cell: Cell, unused: set[str]) -> Cell:
    """A definition that does not count gets another name, so that every line stays put."""
    lines = cell.source.split("\n")
    for each in (each for each in skim(cell.source) if each.name in unused):
        at = each.first_line - 1
        lines[at] = re.sub(rf"\b{each.name}\b", r"\g<0>_unused", lines[at], count=1)
    return Cell(cell.place, "\n".join(lines))


def _own_text(cells: list[Cell]) -> set[Cell]:
    """The raw and Markdown cells that are neither the kit's nor mere headings."""
    is_kits = any(SET_UP in cell.source for cell in cells)
    seals = {cell: match[1] for cell in cells if (match := KITS_ID.fullmatch(cell.id))}
    # An editor may change all the IDs.
    untouched = [c for c in seals if seals[c] in (None, seal(c.source))] if seals else cells
    given = {cell for cell in untouched if is_kits and KITS_TEXT.match(cell.source)}
    return {c for c in cells if c.kind != "code" and re.search(r"(?m)^ *+[^#\s]", c.source)} - given


def _beside(path: str, name: str) -> str:
    return str(PurePosixPath(path).with_name(name))


def _free_name(path: str, name: str, files: Files) -> str:
    """Beside `path`, and numbered as a copy if a file or a folder has that name."""
    wanted = PurePosixPath(_beside(path, name))
    taken = {each for file in map(PurePosixPath, files) for each in (file, *file.parents)}
    copies = (wanted.with_stem(f"{wanted.stem} ({n})") if n else wanted for n in count())
    return str(next(each for each in copies if each not in taken))
