"""Taking what staff have typed in sheets and workbooks into the log.

A row replaces the mark that it showed. If another is in force, staff are shown both, and the answer
waits until the sheets agree or it is marked on the site.
"""

from collections.abc import Sequence
from contextlib import suppress

from autograder.classroom.marking.mark_files import back_up, find_sheets
from autograder.classroom.marking.sheet_rows import IF_MEANT, RowReader, SheetRow, comment_hash
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import EVERYONE, Decision, Dispute, KnownStudent, Mark
from autograder.classroom.model.log import RUN, Clash
from autograder.classroom.model.standing import Marked, assess, open_disputes
from autograder.classroom.names import clean
from autograder.classroom.sheets import as_number, number
from autograder.errors import Refused
from autograder.text import counted

WITHDRAW = "pending"  # typed in place of a mark


def import_sheets(cohort: Cohort, shown: dict[str, dict[str, str]] | None = None) -> list[SheetRow]:
    """Gives the rows that were read. What was wrong, and what changed, is then in `cohort`."""
    while True:
        cohort.log.refresh()
        with suppress(Clash):  # someone marked on the site meanwhile, so the rows are read again
            return Importer(cohort).read_folder(RowReader(cohort, shown or {}))


class Importer:
    def __init__(self, cohort: Cohort) -> None:
        self.cohort, self.log, self.seen = cohort, cohort.log, set(cohort.log.tags)
        self.errors: list[str] = []
        self.notices: list[str] = []
        self.disputes: list[Dispute] = []
        self.refused: list[SheetRow] = []

    def read_folder(self, reader: RowReader) -> list[SheetRow]:
        cohort, rows = self.cohort, []
        sheets = find_sheets(cohort.folder, self.errors) if reader.questions else {}
        for label, (raw, sheet) in sheets.items():
            back_up(cohort.folder, label, raw)
            try:
                rows += reader.read(label, sheet)
            except Refused as refusal:
                self.errors.append(str(refusal))
        self.take(rows)
        self._record_problems()
        if cleared := [row for row in rows if row.coded("mark") and not row.mark]:
            self.notices.append(
                f"{cleared[0].place}: a blank cell does not erase a mark, so "
                f"{counted(len(cleared), 'mark')} stayed. To withdraw one, type {WITHDRAW}."
            )
        cohort.sheet_notices = list(dict.fromkeys(self.notices))
        return rows

    def take(self, rows: Sequence[SheetRow]) -> None:
        """What each sheet says is one action, in that sheet's name."""
        answers: dict[tuple[tuple[str, ...], str, str], list[SheetRow]] = {}
        for row in (row for row in rows if row.is_edited):
            if row.student and row.answer and row.question in self.cohort.paper.written:
                answers.setdefault((self._owners(row), row.question, row.answer), []).append(row)
            else:
                cause = row.error or f"{row.student} has no graded work to mark"
                self.errors.append(f"{row.place}: {cause}.")
        by_sheet: dict[str, list[Decision]] = {}
        for (owners, question, answer), edits in answers.items():
            item = self.cohort.paper.written[question]
            current = assess(self.log, owners, item, answer)
            if text := _fault(edits, item.points) or _clash(edits, current):
                self.refused += edits
                dispute = Dispute(question=question, answer=answer, text=text)
                self.disputes += [dispute.but(student=owner) for owner in owners]
                continue
            author = next((row for row in edits if row.new_mark), edits[0]).sheet
            decisions = by_sheet.setdefault(author, [])
            decisions += [row.as_read() for row in edits]
            if mark := self._changed(edits, current, item.points):
                decisions += [mark.but(student=owner) for owner in owners]
        for label, decisions in by_sheet.items():
            marks = counted(sum(isinstance(each, Mark) for each in decisions), "mark")
            self.log.record(label, f"Read {marks} from {label}", decisions, self.seen)

    def say(self, row: SheetRow, change: str) -> None:
        student = self.cohort.students.get(row.student)
        whose = student.label if student else row.student
        if student and row.answer != self.cohort.digest(row.student, row.question):
            change += ", but that is not the answer that counts"
        self.notices.append(f"{row.place}: {row.question} of {whose} {change}.")

    def _owners(self, row: SheetRow) -> tuple[str, ...]:
        """In version 1 each member of a group had a row. Now one row stands for them all."""
        if row.student not in self.cohort.students:
            return *self.log.history(KnownStudent, row.student)[-1].decision.became, row.student
        return (row.student,) if row.is_version_1 else tuple(self.cohort.team(row.student))

    def _changed(self, edits: list[SheetRow], current: Marked, worth: float) -> Mark | None:
        first = edits[0]
        blank = Mark(question=first.question, answer=first.answer, out_of=worth, pending=True)
        # A mark that final answers earned is in no action, and stays beside a person's comment.
        ticked = None if first.coded("action") else as_number(first.coded("mark"))
        mark = current.mark or (blank if ticked is None else blank.as_number(ticked, worth))
        if row := next((row for row in edits if row.new_mark), None):
            if (points := as_number(row.mark)) is None:
                mark = mark.but(pending=True)
            elif points != current.points:
                mark = mark.as_number(points, as_number(row.out_of) or worth)
            if current.points not in (None, points):
                self.say(row, f"changed from {number(current.points or 0)} to {row.mark}")
        if (comment := _comment(edits, current.comment)) != current.comment:
            mark = mark.but(comments=(), comment=comment)
            if current.comment:
                self.say(first, "has another comment")
        return None if mark == (current.mark or blank) else mark

    def _record_problems(self) -> None:
        """They are found afresh each time, and logged so that every view of the class waits."""
        before = open_disputes(self.log, [EVERYONE, *self.log.known_students()])
        self.disputes += [Dispute(question="", answer=text, text=text) for text in self.errors]
        now = {(each.student, *each.name): each for each in self.disputes}
        changes: list[Decision] = [
            *(old.but(lifted=True) for k, old in before.items() if k not in now),
            *(new for key, new in now.items() if new != before.get(key)),
            *(read for row in self.refused if (read := row.as_read(True)) != row.last_read),
        ]
        if changes:
            self.log.record(RUN, "Noted what in the sheets cannot be used", changes)


def _fault(edits: list[SheetRow], worth: float) -> str:
    for row in edits:
        value, most = as_number(row.mark), as_number(row.out_of) or worth
        if row.error:
            return f"{row.place}: {row.error}."
        if row.has_moved:
            return (
                f"{row.place}: its mark or comment has changed places with others, as if one "
                f"column was sorted alone. The mark was {row.old_mark or 'blank'}, and is "
                f"{row.mark or 'blank'}. {IF_MEANT}, or mark it with `autograder mark`."
            )
        if not row.new_mark or row.mark.casefold() == WITHDRAW:
            continue
        if value is None:
            return f'{row.place}: the mark "{clean(row.mark)[:30]}" is not a number like 2 or 1.5.'
        if not 0 <= value <= most:
            return f"{row.place}: the mark {row.mark} is not between 0 and {number(most)}."
    return ""


def _clash(edits: list[SheetRow], current: Marked) -> str:
    """A decision that gives the same mark as the one that a row showed stands for that one."""
    rows = [row for row in edits if row.new_mark]
    given = {row.mark.casefold(): row.place for row in rows}
    if rows and current.action and current.points is not None:
        mark, action = number(current.points), current.action
        if not any(row.coded("action") == action.tag or row.old_mark == mark for row in rows):
            given.setdefault(mark, f"{action.who} (at {action.at:%Y-%m-%d %H:%M} UTC)")
    if len(given) < 2:
        return ""
    return (
        f"{' and '.join(given.values())} give different marks for one answer, "
        f"{' and '.join(given)}. Make them agree, or mark it with `autograder mark`."
    )


def _comment(edits: list[SheetRow], current: str) -> str:
    """A comment replaces what its writer saw, and is added to what they did not."""
    rows = [row for row in edits if row.new_comment and not _is_copy(row.comment, current)]
    seen = {row.old_comment for row in rows}
    unseen = [line for line in current.split("\n") if not line or comment_hash(line) not in seen]
    kept = "" if comment_hash(current) in seen else "\n".join(unseen)
    added = (row.comment for row in rows if f"\n{row.comment}\n" not in f"\n{kept}\n")
    return "\n".join(dict.fromkeys(filter(None, [kept, *added])))


def _is_copy(typed: str, comment: str) -> bool:
    """A spreadsheet saves a question mark for each character that its encoding lacks."""
    pairs = zip(typed, comment, strict=False)
    return len(typed) == len(comment) and all(a == b or (a == "?" and b > "~") for a, b in pairs)
