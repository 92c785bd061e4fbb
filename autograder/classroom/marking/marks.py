"""Staff's marks for written questions. The sheet is only ever added to.

Each row's code names the student and the version of the answer. So a mark survives an ID that a
spreadsheet has mangled, and never passes to an answer that nobody has read.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from autograder.classroom.batch.writeups import Answer
from autograder.classroom.marking.mark_files import (
    CODE,
    SHEET,
    Sheets,
    back_up,
    backed_up,
    text_sheets,
    workbook_sheets,
)
from autograder.classroom.names import Directory, clean, loose, short_hash
from autograder.classroom.sheets import Cell, Sheet, cell, number, render, title_key
from autograder.classroom.student import Student
from autograder.course.manifest import Written
from autograder.errors import Refused
from autograder.files import write_atomically

COLUMNS = ("name", "student", "question", "out of", "mark", "comment", "answer", "code")
FORMAT_VERSION = 1

Key = tuple[Student, str]  # and a question's ID


@dataclass
class Entry:
    place: str
    version: str  # of the answer; "" in a row without a code, which stands for any
    mark: float | None
    comment: str
    refused: bool = False


@dataclass
class Mark:
    """What the sheets say of one answer."""

    points: float | None = None
    comment: str = ""
    place: str = ""
    earlier: Entry | None = None  # the mark of an answer that has been replaced


def question_label(item: Written) -> str:
    """With a letter in front, since a spreadsheet turns 3.4 into a date."""
    return f"Q{item.id}"


@dataclass
class MarkSheets:
    folder: Path
    written: list[Written]
    problems: list[str] = field(default_factory=list)
    entries: dict[Key, list[Entry]] = field(default_factory=dict)

    def load(self) -> Sheets:
        return text_sheets(self.folder) if self.written else {}

    def update(
        self, students: Iterable[Student], answers: Mapping[Student, Mapping[str, Answer]]
    ) -> dict[Key, Mark]:
        """Read the marks, and add a row for each answer that has none."""
        if not self.written:
            return {}
        everyone = list(students)
        self.by_id = Directory((student, [student.id]) for student in everyone)
        self.by_code = {short_hash(student.id, 10): student for student in everyone}
        tabs, unread = workbook_sheets(self.folder)
        self.problems += unread
        sheets = self.load() | tabs
        for name, (raw, sheet) in sheets.items():
            back_up(self.folder, name, raw)
            self._read(name, sheet, sheet.body())
        raw, sheet = sheets.get(SHEET) or (b"", Sheet([list(COLUMNS)], 0, ","))
        wanted = [(s, item, answers[s][item.id]) for item in self.written for s in answers]
        missing = [each for each in wanted if not self._current(*each)]
        if missing:
            self._add(sheet, missing, raw)
        return {(s, item.id): self._decide(s, item, answer) for s, item, answer in wanted}

    def _read(self, name: str, sheet: Sheet, rows: list[tuple[int, list[str]]]) -> None:
        columns = [sheet.column(title) for title in ("student", "question", "mark", "comment")]
        columns[3] = sheet.column("comment", "comments")
        code_at = sheet.column("code")
        questions = {question_label(item).casefold(): item for item in self.written}
        for row_number, row in rows:
            who, asked, typed, comment = (cell(row, at) for at in columns)
            place, code = f"{name}, row {row_number}", cell(row, code_at).lower()
            if not (asked or code) and not self.by_id.find(who):
                continue  # a row of staff's own, such as a sum
            item = questions.get(asked.casefold()) or questions.get(f"q{asked.casefold()}")
            parsed = CODE.fullmatch(code)
            entry = Entry(place, parsed[3] if parsed else "", None, comment)
            student = None
            try:
                if "".join(row[len(sheet.header) :]).strip() or (code and not parsed):
                    raise ValueError("its cells have shifted. Put a cell with a comma in quotes")
                if parsed and int(parsed[1]) != FORMAT_VERSION:
                    raise ValueError("it was written by a newer autograder")
                student = self._whose(who, parsed[2] if parsed else "")
                if item is None:
                    raise ValueError(f"there is no written question {clean(asked)}")
                entry.mark = _points(typed, item.points) if typed else None
            except ValueError as error:
                entry.refused = bool(typed or comment)
                self.problems += [f"{place}: {error}."] * entry.refused
            if student and item:
                self.entries.setdefault((student, item.id), []).append(entry)

    def _whose(self, typed: str, code: str) -> Student:
        found, coded = self.by_id.find(typed), self.by_code.get(code)
        if coded and (not found or loose(typed) == loose(coded.id)):
            return coded
        if code and found:
            raise ValueError(f"its code is not {clean(typed)}'s. Was only part of it sorted?")
        if len(found) != 1:
            raise ValueError(f"{'more than one' if found else 'no'} student has ID {clean(typed)}")
        return found[0]

    def _current(self, student: Student, item: Written, answer: Answer) -> list[Entry]:
        entries = self.entries.get((student, item.id), [])
        return [entry for entry in entries if entry.version in ("", answer.version)]

    def _add(
        self, sheet: Sheet, missing: list[tuple[Student, Written, Answer]], raw: bytes
    ) -> None:
        lost, first = backed_up(self.folder), len(sheet.rows)
        for student, item, answer in missing:
            code = f"v{FORMAT_VERSION}-{short_hash(student.id, 10)}-{answer.version}"
            label = question_label(item)
            opening = clean(answer.text)[:40] or ("(see page)" * bool(answer.whole or answer.links))
            mark, comment = lost.get((code, label), ("", ""))
            values = (student.name, student.id, label, number(item.points), mark, comment)
            cells = dict(zip(COLUMNS, (*values, opening or "(none)", code), strict=True))
            sheet.rows.append([cells.get(title_key(title), "") for title in sheet.header])
        path = self.folder / SHEET
        if raw != (path.read_bytes() if path.exists() else b""):
            raise Refused(f"{SHEET} was saved while this run was reading it. Run it again.")
        rows: list[list[Cell]] = [list(row) for row in sheet.rows]
        write_atomically(path, render(rows, sheet.delimiter))
        self._read(SHEET, sheet, list(enumerate(sheet.rows, start=1))[first:])

    def _decide(self, student: Student, item: Written, answer: Answer) -> Mark:
        current = self._current(student, item, answer)
        marked = [entry for entry in current if entry.mark is not None]
        comments = dict.fromkeys(entry.comment for entry in current if entry.comment)
        mark = Mark(
            comment="\n".join(comments), place=(marked or current)[0].place if current else ""
        )
        if differing := [entry for entry in marked if entry.mark != marked[0].mark]:
            places = f"{marked[0].place} and {differing[0].place}"
            self.problems.append(f"{places} give different marks for one answer. Keep one.")
        elif marked and not any(entry.refused for entry in current):
            mark.points = marked[0].mark
        elif not marked:
            entries = self.entries.get((student, item.id), [])
            mark.earlier = next((e for e in reversed(entries) if e.mark is not None), None)
        return mark

    def has_marks(self, student: Student) -> bool:
        entries = (e for item in self.written for e in self.entries.get((student, item.id), []))
        return any(entry.mark is not None or entry.comment or entry.refused for entry in entries)


def _points(typed: str, worth: float) -> float:
    text = unicodedata.normalize("NFKC", typed).replace("−", "-")
    if not re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(E[+-]\d+)?", text):
        raise ValueError(f'the mark "{clean(typed)[:30]}" is not a number like 2 or 1.5')
    value = float(text.replace(",", "."))
    if not 0 <= value <= worth:
        raise ValueError(f"the mark {typed} is not between 0 and {number(worth)}")
    return value
