"""The rows of a marks sheet: whose answer each is about, and what a person has typed in it.

A row's code names the student, the question and the answer, and says what the row held when it was
written. So a mark survives an ID that a spreadsheet has mangled, never passes to an answer that
nobody has read, and is not undone by an older copy of the sheet.
"""

import re
from collections import Counter
from dataclasses import dataclass

from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import RowRead
from autograder.classroom.model.marks import Marked
from autograder.classroom.names import Directory, clean, letters, loose, short_hash
from autograder.classroom.sheets import SAVE_AS_UNICODE, Sheet, as_number, cell, number, title_key
from autograder.errors import Refused
from autograder.text import printable

FORMAT_VERSION = 2
# Version 1 ends after `answer`, which there is the version of its text alone.
CODE = re.compile(
    r"v(?P<version>\d+)-(?P<student>[0-9a-f]{10})-(?P<answer>[0-9a-f]{6,})"
    r"(?:-(?P<question>\w+)-(?P<action>\w*)-(?P<mark>[\d.]*)-(?P<comment>\w*))?"
)


@dataclass
class SheetRow:
    sheet: str
    number: int
    student: str  # "" if it is nobody's
    question: str
    code: re.Match[str] | None
    out_of: str
    mark: str  # a number is spelt as `number` spells it
    comment: str | None  # None if the sheet has no such column
    error: str = ""
    may_be_garbled: bool = False
    new_mark: bool = False  # whether a person has typed it since the row was written or read
    new_comment: bool = False

    @property
    def place(self) -> str:
        return f"{self.sheet}, row {self.number}"

    @property
    def is_edited(self) -> bool:
        return self.new_mark or self.new_comment

    @property
    def written_mark(self) -> str | None:
        """What the mark cell held when the grader wrote it, if the code says."""
        return self.code["mark"] if self.code else None

    @property
    def is_version_1(self) -> bool:
        return bool(self.code) and self.written_mark is None

    def as_read(self) -> RowRead:
        return RowRead(
            student=self.student,
            question=self.question,
            code=self.code[0] if self.code else "",
            sheet=self.sheet,
            mark=self.mark,
            comment=self.comment or "",
        )


def make_code(student: str, question: str, digest: str, marked: Marked) -> str:
    parts = (
        *(short_hash(student, 10), digest, short_hash(question, 4)),
        marked.action.tag if marked.action else "",
        "" if marked.points is None else number(marked.points),
        comment_hash(marked.comment),
    )
    return f"v{FORMAT_VERSION}-{'-'.join(parts)}"


def comment_hash(comment: str) -> str:
    return short_hash(" ".join(printable(comment).split()), 8) if comment else ""


class RowReader:
    def __init__(self, cohort: Cohort) -> None:
        self.log = cohort.log
        known = self.log.known_students().values()
        self.by_id = Directory((each.student, [each.student]) for each in known)
        self.by_code = {short_hash(each.student, 10): each.student for each in known}
        self.names = {each.student: letters(each.full_name) for each in known}
        self.all_names = set(self.names.values()) - {""}
        self.questions = {question.casefold(): question for question in cohort.paper.written}

    def read(self, label: str, sheet: Sheet) -> list[SheetRow]:
        """Refuses a sheet whose columns no longer belong together."""
        titles = Counter(title_key(title).removesuffix("s") for title in sheet.header)
        for title in ("student", "question", "mark", "comment", "code"):
            if titles[title] > 1:
                raise Refused(f"{label} has {titles[title]} columns called {title}. Keep one.")
        columns = [
            sheet.column(t, f"{t}s") for t in ("student", "name", "question", "out of", "code")
        ]
        mark_at, comment_at = sheet.column("mark", "marks"), sheet.column("comment", "comments")
        rows = []
        for at, cells in sheet.body():
            who, name, asked, out_of, code = (cell(cells, column) for column in columns)
            if not (asked or code) and not self.by_id.find(who):
                continue  # a row of staff's own, such as a sum
            typed = cell(cells, mark_at)
            row = SheetRow(
                sheet=label,
                number=at,
                student="",
                question=self._question(asked),
                code=CODE.fullmatch(code.lower()),
                out_of=out_of,
                mark=typed if (value := as_number(typed)) is None else number(value),
                comment=None if comment_at is None else cell(cells, comment_at),
            )
            self._identify(row, who, name)
            if "".join(cells[len(sheet.header) :]).strip() or (code and not row.code):
                row.error = "its cells have shifted. Put a cell with a comma in quotes"
            self._find_edits(row)
            row.may_be_garbled = not sheet.is_unicode and _depends_on_encoding(row.comment or "")
            # Earlier versions took such comments as Western European, and those still count.
            if row.may_be_garbled and row.new_comment and not row.is_version_1:
                row.error = f"in this encoding, its comment could be misread: {SAVE_AS_UNICODE}"
            rows.append(row)
        _require_in_place(label, rows)
        return rows

    def _question(self, asked: str) -> str:
        typed = asked.casefold()
        return self.questions.get(typed) or self.questions.get(f"q{typed}") or clean(asked)

    def _identify(self, row: SheetRow, typed: str, name: str) -> None:
        code, found = row.code, self.by_id.find(typed)
        coded = self.by_code.get(code["student"]) if code else None
        if code and int(code["version"]) > FORMAT_VERSION:
            raise Refused(f"{row.sheet} was written by a newer autograder. Use that one.")
        if coded and (not found or loose(typed) == loose(coded)):
            row.student = coded
        elif code and found:
            raise mixed_up(row.place, f"the code is not {clean(typed)}'s")
        elif len(found) == 1:
            row.student = found[0]
        else:
            row.error = f"{'more than one' if found else 'no'} student has ID {clean(typed)}"
        if row.student and self.names[row.student] != letters(name) in self.all_names:
            raise mixed_up(row.place, f"{clean(name)} does not have the ID {row.student}")
        is_asked = row.question in self.questions.values()
        if is_asked and code and code["question"] not in (None, short_hash(row.question, 4)):
            raise mixed_up(row.place, f"the code is not for {row.question}")

    def _find_edits(self, row: SheetRow) -> None:
        code, comment = row.code, row.comment or ""
        row.new_mark, row.new_comment = bool(row.mark), bool(comment)
        # A row that was written from another log, or one since lost, is all news to this one.
        if code and (code["action"] == "" or code["action"] in self.log.tags):
            row.new_mark &= row.mark != code["mark"]
            is_cleared = row.comment == "" and bool(row.mark)
            row.new_comment |= is_cleared
            row.new_comment &= comment_hash(comment) != code["comment"]
        if row.is_edited:
            name = (row.question, code[0] if code else "")
            reads = [entry.decision for entry in self.log.history(RowRead, row.student, *name)]
            # A sheet that has not had this row before may be a renamed copy of one that has.
            reads = [read for read in reads if read.sheet == row.sheet][-1:] or reads
            row.new_mark &= all(read.mark != row.mark for read in reads)
            row.new_comment &= all(read.comment != comment for read in reads)


def _depends_on_encoding(text: str) -> bool:
    """For text read as Western European. A few words are too few to tell encodings apart by."""
    as_central_european = text.encode("cp1252", "replace").decode("cp1250", "replace")
    return as_central_european != text or not (text.isascii() or re.search("[A-Za-z]", text))


def _require_in_place(label: str, rows: list[SheetRow]) -> None:
    """A column that was sorted alone holds just what it was written with, in other rows."""
    coded = [(row, row.code) for row in rows if row.code and row.written_mark is not None]
    columns = {
        "marks": [(code["mark"], row.mark, row.mark) for row, code in coded],
        "comments": [
            (code["comment"], comment_hash(row.comment or ""), row.comment or "")
            for row, code in coded
        ],
    }
    for title, cells in columns.items():
        moved = [(before, now) for before, now, _ in cells if before != now]
        if moved and Counter(before for before, _ in moved) == Counter(now for _, now in moved):
            shown = [(as_number(text) or 0, text.casefold()) for _, _, text in cells if text]
            is_sorted = shown in (sorted(shown), sorted(shown, reverse=True))
            if len(moved) > 2 or is_sorted:  # two may have been swapped on purpose
                raise mixed_up(label, f"{len(moved)} of its {title} have changed places")


def mixed_up(place: str, sign: str) -> Refused:
    return Refused(
        f"{place}: {sign}. Was one column sorted alone? Nothing in this sheet was used. Undo the "
        f"sort, or move the sheet out of the folder: marks that were read before are kept."
    )
