"""The place in a kit's files of each cell of its notebook: a function, answers, or prose."""

import re
from dataclasses import dataclass
from itertools import takewhile

from autograder.course.manifest import ANSWERS_FILE, FLAG_FILE, Manifest
from autograder.loading.functions import functions_in, statements_in
from autograder.submission.notebooks import CELL_END, CELL_HEADING, CELL_START

# It stands for the cell's own first line, so that the others keep their numbers.
REMARK = "# Stored from the notebook. Edit it there or here.\n"
MARK = re.compile(r"(?m)^# ==== (From|End) .*")
TO_THE_END = rf"(?:(?!{CELL_START}).*\n)*?{re.escape(CELL_END)}"  # of a stored cell
QUESTION = re.compile(r"\A## .*\n(>.*\n)*+")  # above its answer in a write-up


@dataclass(frozen=True)
class Slot:
    kind: str  # "code", "answers" or "written"
    name: str
    file: str
    keys: tuple[str, ...] = ()  # of the answers

    @property
    def header(self) -> str:
        """The first line of its cell."""
        return f"%%{self.kind} {self.name}"

    def text_of(self, body: str) -> str:
        """A cell below its header, less the question, and what would pass for another slot."""
        if self.kind == "written":
            return re.sub(r"\A\n*(>.*\n?)*+", "", re.sub("(?m)^## ", "### ", body)).strip()
        return MARK.sub("#", body).rstrip()

    def read(self, text: str) -> str:
        """What the file with this text has here."""
        lines, own, _ = self._find(text)
        found = "".join(f"{lines[at]}\n" for at in own)
        if self.kind == "written":
            return QUESTION.sub("", found).strip()
        return found.replace(self.opening, "").replace(CELL_END, "").rstrip()

    def put(self, text: str, new: str) -> str:
        """The file with `new` here, and all else as it was."""
        lines, own, place = self._find(text)
        if self.kind != "written":
            new = f"{self.opening}{new}\n{CELL_END.strip()}"
        elif self.file != FLAG_FILE:
            question = QUESTION.match("".join(f"{lines[at]}\n" for at in own))
            new = (question[0] if question else f"## {self.name} (written)\n") + f"\n{new}\n"
        after = [line for at, line in enumerate(lines) if at >= place and at not in own]
        return "\n".join([*lines[:place], new, *after])

    @property
    def opening(self) -> str:
        return CELL_HEADING.format(f"the cell {self.header}") + REMARK

    def _find(self, text: str) -> tuple[list[str], list[int], int]:
        """The file's lines, the indices of this slot's, and where it starts, or would."""
        lines = (text := f"{text.rstrip()}\n").split("\n")
        if self.file == FLAG_FILE:
            return lines, list(range(len(lines) - 1)), 0
        if self.kind == "written":
            own = _lines_of(rf"^(## {re.escape(self.name)} \(.*\n(?:(?!## \S+ \().*\n)*+)", text)
        else:
            own = _lines_of(f"^({re.escape(self.opening)}{TO_THE_END})", text)
        for key in self.keys:  # each with the comments above it
            own += _lines_of(rf"^((?:#(?! ====).*\n)*+ *(?i:{key}) *[=:].*\n)", text)
        # Without the stored cells, of which one may have left a string open.
        rest = re.sub(rf"{CELL_START}.*\n{TO_THE_END}", lambda m: "\n" * m[0].count("\n"), text)
        if self.kind == "code" and (function := functions_in(rest, [self.name]).get(self.name)):
            heads = {getattr(each, "lineno", 0): each for each in statements_in(rest) or []}
            decorators = getattr(heads.get(function.first_line), "decorator_list", [])
            first = decorators[0].lineno if decorators else function.first_line
            # One that is broken may seem to run on into the next cell's.
            span = range(first - 1, function.last_line)
            own += takewhile(lambda at: not MARK.match(lines[at]), span)
        script = _lines_of(r"^(if __name__ ==.*\n)", text) if self.kind == "code" else []
        return lines, sorted(set(own)), min(own or script, default=len(lines) - 1)


def _lines_of(pattern: str, text: str) -> list[int]:
    """The indices of the whole lines that the pattern's group matches."""
    return [
        text.count("\n", 0, match.start(1)) + offset
        for match in re.finditer(pattern, text, re.MULTILINE)
        for offset in range(match[1].count("\n"))
    ]


def slots_of(manifest: Manifest) -> dict[str, Slot]:
    """By header. The answers to one question share a cell."""
    keys: dict[str, list[str]] = {}
    for key, answer in manifest.answers.items():
        number = re.match(r"(\d[\w.]*)\. ", answer.ask)
        keys.setdefault(number[1] if number else "other", []).append(key)
    slots = [
        *(Slot("code", name, file) for name, file in manifest.defined_in.items()),
        *(Slot("answers", number, ANSWERS_FILE, tuple(keys[number])) for number in keys),
        *(Slot("written", item.id, manifest.write_ups[item.problem]) for item in manifest.written),
        *([Slot("written", FLAG_FILE, FLAG_FILE)] if manifest.flag else []),
    ]
    return {slot.header: slot for slot in slots}
