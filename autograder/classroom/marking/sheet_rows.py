"""The rows of a marks sheet: whose answer each is about, and what a person has typed in it.

A row's code names the student, the question, the answer, and the decision that the row showed when
it was written. So a mark survives an ID that a spreadsheet has mangled, never passes to an answer
that nobody has read, and is not undone by an older copy of the sheet.
"""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from autograder.classroom.marking.mark_files import MOVE_OUT, SHEET
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import Mark, RowRead
from autograder.classroom.names import Directory, clean, letters, loose, short_hash
from autograder.classroom.sheets import SAVE_AS_UNICODE, Sheet, as_number, cell, number, title_key
from autograder.errors import Refused
from autograder.text import decode, printable

FORMAT_VERSION = 2
CONFIRM = "!"  # typed after a mark that has changed places on purpose
IF_MEANT = f"If you meant it, type {CONFIRM} after the mark, as in 2{CONFIRM}"
# Version 1 ends after `answer`, which there is the version of its text alone.
CODE = re.compile(
    r"v(?P<version>\d+)-(?P<student>[0-9a-f]{10})-(?P<answer>[0-9a-f]{6,})"
    r"(?:-(?P<question>\w+)-(?P<action>\w*)-(?P<mark>[\d.]*)-(?P<comment>[0-9a-f]*)x*)?"
)

Digests = Mapping[str, Mapping[str, str]]  # of answers, by student and question


@dataclass
class SheetRow:
    sheet: str
    number: int
    question: str
    code: re.Match[str] | None
    out_of: str
    mark: str  # a number is spelt as `number` spells it
    comment: str
    is_confirmed: bool
    student: str = ""  # "" if it is nobody's
    answer: str = ""  # the digest of the one that its marker had before them
    error: str = ""
    may_be_garbled: bool = False
    has_moved: bool = False
    last_read: RowRead | None = None
    old_mark: str = ""  # what the row held when it was written, or last taken in
    old_comment: str = ""  # its hash
    is_edited: bool = False  # since then
    new_mark: bool = False  # edited, and not merely as another file had it
    new_comment: bool = False

    @property
    def place(self) -> str:
        return f"{self.sheet}, row {self.number}"

    @property
    def is_version_1(self) -> bool:
        return bool(self.code and self.code["question"] is None)

    def coded(self, part: str | int) -> str:
        return (self.code[part] or "") if self.code else ""

    def as_read(self, is_refused: bool = False) -> RowRead:
        return RowRead(
            student=self.student,
            question=self.question,
            code=self.coded(0),
            sheet=self.sheet,
            mark=self.mark or self.old_mark,
            comment=self.comment,
            is_refused=is_refused,
            has_moved=self.has_moved,
        )


def actions_in_sheet(folder: Path) -> set[str]:
    """The tags of those that the codes in the grader's own sheet name."""
    text = decode((folder / SHEET).read_bytes()) if (folder / SHEET).is_file() else ""
    return {code["action"] for code in CODE.finditer(text) if code["action"]}


def comment_hash(comment: str) -> str:
    return short_hash(" ".join(printable(comment).split()), 8) if comment else ""


def mixed_up(place: str, sign: str, remedy: str = "") -> Refused:
    cause = "Was one column sorted alone? Nothing in this sheet was used."
    return Refused(f"{place}: {sign}. {cause} Undo the sort, or {MOVE_OUT}{remedy}")


class RowReader:
    """`shown` has the answers that staff could see before this run, where those are others."""

    def __init__(self, cohort: Cohort, shown: Digests) -> None:
        self.cohort, self.log, self.shown = cohort, cohort.log, shown
        known = self.log.known_students().values()
        self.by_id = Directory((each.student, [each.student]) for each in known)
        self.by_code = {short_hash(each.student, 10): each.student for each in known}
        self.names = {each.student: letters(each.full_name) for each in known}
        self.all_names = set(self.names.values()) - {""}
        self.questions = {question.casefold(): question for question in cohort.paper.written}

    def read(self, label: str, sheet: Sheet) -> list[SheetRow]:
        """Refuses a sheet whose columns no longer belong together."""
        counts = Counter(title_key(title).removesuffix("s") for title in sheet.header)
        for title in ("student", "question", "mark", "comment", "code"):
            if counts[title] > 1:
                raise Refused(f"{label} has {counts[title]} columns called {title}. Keep one.")
        titles = ("student", "name", "question", "out of", "mark", "comment", "code")
        columns = [sheet.column(title, f"{title}s") for title in titles]
        rows = []
        for at, cells in sheet.body():
            who, name, asked, out_of, typed, comment, code = (cell(cells, c) for c in columns)
            if not (asked or code) and not self.by_id.find(who):
                continue  # a row of staff's own, such as a sum
            value = as_number(typed.removesuffix(CONFIRM))
            row = SheetRow(
                sheet=label,
                number=at,
                question=self._question(asked),
                code=CODE.fullmatch(code.lower()),
                out_of=out_of,
                mark=typed if value is None else number(value),
                comment=comment,
                is_confirmed=typed.endswith(CONFIRM),
            )
            self._identify(row, who, name)
            self._find_edits(row, has_comments=counts["comment"] > 0)
            if "".join(cells[len(sheet.header) :]).strip() or (code and not row.code):
                row.error = "its cells have shifted. Put a cell with a comma in quotes"
            row.may_be_garbled = not sheet.is_unicode and _depends_on_encoding(comment)
            # Earlier versions took such comments as Western European, and those still count.
            if row.may_be_garbled and row.new_comment and not row.is_version_1:
                row.error = f"in this encoding, its comment could be misread: {SAVE_AS_UNICODE}"
            rows.append(row)
        self._require_own_questions([row for row in rows if row.is_version_1])
        _find_moves(label, "marks", [(row, row.old_mark, row.mark, row.mark) for row in rows])
        comments = [(row, row.old_comment, comment_hash(row.comment), row.comment) for row in rows]
        _find_moves(label, "comments", comments)
        return rows

    def _question(self, asked: str) -> str:
        typed = asked.casefold()
        return self.questions.get(typed) or self.questions.get(f"q{typed}") or clean(asked)

    def _identify(self, row: SheetRow, typed: str, name: str) -> None:
        found, coded = self.by_id.find(typed), self.by_code.get(row.coded("student"))
        if int(row.coded("version") or 0) > FORMAT_VERSION:
            raise Refused(f"{row.sheet} was written by a newer autograder. Use that one.")
        if coded and (not found or typed == coded or loose(typed) == loose(coded)):
            row.student = coded
        elif row.code and found:
            raise mixed_up(row.place, f"the code is not {clean(typed)}'s")
        elif len(found) == 1:
            row.student = found[0]
        else:
            row.error = f"{'more than one' if found else 'no'} student has ID {clean(typed)}"
        if row.student and self.names[row.student] != letters(name) in self.all_names:
            raise mixed_up(row.place, f"{clean(name)} does not have the ID {row.student}")
        row.answer = row.coded("answer")
        if row.question not in self.cohort.paper.written:
            row.error = row.error or f"there is no written question {row.question}"
        elif not row.coded("question"):
            answers = self._answers(row.student, row.question)
            row.answer = next((each for each in answers if each.startswith(row.answer)), row.answer)
        elif row.coded("question") != short_hash(row.question, 4):
            raise mixed_up(row.place, f"the code is not for {row.question}")

    def _answers(self, student: str, question: str) -> list[str]:
        now = self.cohort.digest(student, question) if student in self.cohort.students else ""
        return [each for each in (self.shown.get(student, {}).get(question), now) if each]

    def _require_own_questions(self, rows: list[SheetRow]) -> None:
        """A code of version 1 does not name its question, but its answer gives that away."""
        listed = {(row.student, row.question, row.coded("answer")) for row in rows}
        for row in rows:
            text = row.coded("answer")
            fits = [
                question
                for question in self.questions.values()
                if any(each.startswith(text) for each in self._answers(row.student, question))
            ]
            if len(fits) == 1 and not row.error and (row.student, fits[0], text) not in listed:
                raise mixed_up(row.place, f"the code is not for {row.question}")

    def _find_edits(self, row: SheetRow, has_comments: bool) -> None:
        """Against what this file said when it was last taken in, or else against the code."""
        comment = comment_hash(row.comment)
        row.old_mark, row.old_comment = row.coded("mark"), row.coded("comment")
        # A row that was written from another log, or one since lost, is all news to this one.
        is_news = row.coded("action") != "" and row.coded("action") not in self.log.tags
        is_as_written = (row.mark, comment) == (row.old_mark, row.old_comment)
        if is_as_written and row.sheet == SHEET and not is_news:
            return  # the grader writes this file, so it is no correction, but at most an older copy
        history = self.log.history(RowRead, row.student, row.question, row.coded(0))
        marked = self.log.latest(Mark, row.student, row.question, row.answer)
        since = marked.action.id if marked else 0  # a later mark settles a row that was refused
        taken = [e.decision for e in history if not e.decision.is_refused or e.action.id < since]
        if own := [read for read in taken if read.sheet == row.sheet]:
            row.old_mark, row.old_comment = own[-1].mark, comment_hash(own[-1].comment)
            is_news = False
        is_cleared = has_comments and bool(row.mark and row.old_comment) and not comment
        row.new_mark = bool(row.mark) and (is_news or row.mark != row.old_mark)
        row.new_comment = is_cleared or (bool(comment) and (is_news or comment != row.old_comment))
        row.is_edited = row.new_mark or row.new_comment
        if taken and not own:  # it may be the last file that was read, under another name
            row.new_mark = row.new_mark and row.mark != taken[-1].mark
            row.new_comment = row.new_comment and row.comment != taken[-1].comment
        waiting = (e.decision for e in reversed(history) if e.action.id > since)
        row.last_read = last = next((read for read in waiting if read.sheet == row.sheet), None)
        if last and last.has_moved and row.is_edited and not row.is_confirmed:
            row.has_moved = (last.mark, last.comment) == (row.mark or row.old_mark, row.comment)


def _depends_on_encoding(text: str) -> bool:
    """For text read as Western European. A few words are too few to tell encodings apart by."""
    as_central_european = text.encode("cp1252", "replace").decode("cp1250", "replace")
    return as_central_european != text or not (text.isascii() or re.search("[A-Za-z]", text))


def _find_moves(label: str, title: str, cells: list[tuple[SheetRow, str, str, str]]) -> None:
    """A column that was sorted alone, or left out of a sort, holds the same values in other rows.

    Each cell has its row, its old and new values, and its text.
    """
    moved = [(row, old, new) for row, old, new, _ in cells if old != new and not row.is_confirmed]
    if not moved or Counter(old for _, old, _ in moved) != Counter(new for _, _, new in moved):
        return
    shown = [(as_number(text) or 0, text.casefold()) for *_, text in cells if text]
    if shown in (sorted(shown), sorted(shown, reverse=True)):
        raise mixed_up(label, f"{len(moved)} of its {title} have changed places", f" {IF_MEANT}.")
    if len(moved) > 2:  # two are more likely to have been swapped on purpose
        for row, _, _ in moved:
            row.has_moved = True
