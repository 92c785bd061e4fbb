"""Making the files that were asked for out of notebooks, so that nothing later need know of any."""

import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from autograder.answers.entries import read_entries
from autograder.course.assignment import Assignment
from autograder.course.manifest import ANSWERS_FILE, FLAG_FILE
from autograder.loading.functions import skim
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
)
from autograder.submission.reading import Files
from autograder.text import points

MAX_NOTEBOOKS = 10
WRITTEN = re.compile(r"%%written +(\S+)")
ANSWERS_CELL = f"# {ANSWERS_FILE}"


@dataclass
class Module:
    """What notebooks make of a module."""

    path: str = ""  # where to put `content`, if they add to it
    content: bytes = b""
    tied: list[str] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)


class Notebooks:
    def __init__(self, assignment: Assignment, files: Files) -> None:
        self.assignment, self.manifest = assignment, assignment.manifest
        self.cells: dict[str, list[Cell]] = {}  # of those that could be read, the likeliest first
        self.notes: list[Note] = []
        paths = [
            path
            for path, content in files.items()
            if is_notebook(path) and content.strip()
            if content not in assignment.blanks.values()
        ]
        for path in sorted(paths, key=lambda path: (self.rank(path), path))[:MAX_NOTEBOOKS]:
            try:
                self.cells[path] = [c for c in read_cells(path, files[path]) if c.kind == "code"]
            except UnreadableNotebook as error:
                self.notes.append(Note(text=f"{path} was not read. {error}"))
        self.code = {path: self.code_cells(cells) for path, cells in self.cells.items()}

    def rank(self, path: str, module: str = "") -> tuple[int, bool, bool]:
        """As for any two files: the shallower wins, and then the one with the name asked for."""
        names = (self.assignment.name, *map(module_name, self.manifest.modules))
        is_module = bool(module) and is_named(path, module)
        return path.count("/"), not is_module, module_name(path) not in names

    def code_cells(self, cells: list[Cell]) -> list[Cell]:
        graded = self.manifest.module_of.keys()
        return [
            Cell(cell.place, code)
            for cell in cells
            if (code := cell.python).strip() and cell.first_line != ANSWERS_CELL
            if not cell.first_line.startswith(NOT_GRADED) or graded & definitions(code.encode())
        ]

    def may_hide_work(self, path: str, has_other_code: bool) -> bool:
        """Whether it may have the work under other names: it has code, and none of ours."""
        defined = {name for cell in self.code[path] for name in definitions(cell.source.encode())}
        is_likely = bool(defined if has_other_code else self.code[path])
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
            made.notes.append(Note(text=f"{text} Used {best}, and not {other}."))
        if used := [each for each in self.code if each in chosen.values()]:
            cells = [
                self.as_used(cell, each, chosen, imported)
                for each in used
                for cell in self.code[each]
            ]
            made.path = path or _beside(used[0], name)
            made.content = joined(text_of(start), cells)
            for each in used:
                functions = [function for function in chosen if chosen[function] == each]
                text = f"Used {each} for {listed(functions)} of {name}."
                made.notes.append(Note(text=text, cause="notebook used", about=each))
        return made

    def as_used(self, cell: Cell, path: str, chosen: dict[str, str], imported: set[str]) -> Cell:
        """A definition that does not count gets another name, so that every line stays put.

        A stub counts only where there is nothing better, and then "not started" names its cell.
        """
        code, lines = cell.source.encode(), cell.source.split("\n")
        unused = set()
        for function in self.manifest.module_of.keys() & definitions(code):
            done = parts_done(self.assignment, self.manifest.module_of[function], code)
            is_stub = function not in done and (function in chosen or function in imported)
            if is_stub or chosen.get(function, path) != path:
                unused.add(function)
        for each in (each for each in skim(cell.source) if each.name in unused):
            at = each.first_line - 1
            lines[at] = re.sub(rf"\b{each.name}\b", r"\g<0>_unused", lines[at], count=1)
        return Cell(cell.place, "\n".join(lines))

    def forms(self, files: Files) -> Files:
        """The answers, write-ups and pledge that the kit's notebook has cells for."""
        made: Files = {}
        for path, cells in self.cells.items():
            texts = {m[1]: c.body for c in cells if (m := WRITTEN.fullmatch(c.first_line))}
            for name, text in self.written_files(texts).items():
                place, blank = _beside(path, name), self.assignment.blanks[name]
                if not is_blank((files | made).get(place, b""), blank):
                    place = f"{path}/{name}"
                made[place] = text.encode()
            place = _beside(path, ANSWERS_FILE)
            start = text_of((files | made).get(place, b""))
            if answers := self.new_answers(path, start):
                made[place] = joined(start, answers)
        return made

    def written_files(self, texts: dict[str, str]) -> dict[str, str]:
        answers = {
            item.id: re.sub(r"\A(>.*\n?|\n)*+", "", texts.get(item.id, "")).strip()
            for item in self.manifest.written
        }
        made = {
            name: "".join(f"## {i.id} ({points(i.points)})\n{answers[i.id]}\n\n" for i in items)
            for number, name in self.manifest.write_ups.items()
            if (items := [item for item in self.manifest.written if item.problem == number])
            if any(answers[item.id] for item in items)
        }
        pledge = texts.get(FLAG_FILE, "")
        if self.manifest.flag and not is_blank(pledge.encode(), self.assignment.blanks[FLAG_FILE]):
            made[FLAG_FILE] = pledge
        return made

    def new_answers(self, path: str, start: str) -> list[Cell]:
        """The cells with answers, less the lines that `start` or a later cell has answered."""
        in_file = read_entries(start)
        answered, cells, differing = set(in_file), list[Cell](), []
        for cell in reversed([c for c in self.cells[path] if c.first_line == ANSWERS_CELL]):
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


def _beside(path: str, name: str) -> str:
    return str(PurePosixPath(path).with_name(name))
