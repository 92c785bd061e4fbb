"""Taking what staff have typed in sheets and workbooks into the log."""

import re
from collections.abc import Iterable, Mapping, Sequence

from autograder.classroom.marking.mark_files import (
    BACKUPS,
    back_up,
    gradebook_copies,
    text_sheets,
    workbook_sheets,
)
from autograder.classroom.marking.sheet_rows import RowReader, SheetRow, comment_hash, mixed_up
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import Decision, KnownStudent, Mark
from autograder.classroom.model.log import LOG_FILE
from autograder.classroom.model.marks import Marked, assess
from autograder.classroom.model.snapshot import Dispute
from autograder.classroom.names import clean
from autograder.classroom.sheets import Sheet, as_number, cell, number, title_key
from autograder.errors import Refused
from autograder.text import counted

WITHDRAW = "pending"  # typed in place of a mark
LOG_IS_BEHIND = (
    f"{LOG_FILE} lacks decisions that it had before: it was lost, or an older copy was put back. "
    f"Marks and comments in the sheets are read in again, but not overrides, bonus points, rubric "
    f"changes or options such as --policy. Put back the latest copy, or enter those again, before "
    f"you upload any totals."
)

Digests = Mapping[str, Mapping[str, str]]  # of answers, by student and question


def import_sheets(cohort: Cohort) -> None:
    """Read the sheets in the folder. What was wrong, and what changed, is then in `cohort`."""
    with cohort.writing():
        cohort.refresh()
        Importer(cohort, {}).read_folder()
        cohort.save()


class Importer:
    """`shown` has the answers that staff could see before this run, where those are others."""

    def __init__(self, cohort: Cohort, shown: Digests) -> None:
        self.cohort, self.shown, self.reader = cohort, shown, RowReader(cohort)
        self.errors: list[str] = []
        self.notices: list[str] = []
        self.disputes: list[Dispute] = []
        saved = cohort.store.recall("snapshot", {}).get("disputes", [])
        self.earlier = {
            (d.student, d.question, d.text): d for d in map(Dispute.model_validate, saved)
        }

    def read_folder(self) -> list[SheetRow]:
        """Gives the rows of the sheets that were not refused."""
        cohort, rows = self.cohort, []
        if cohort.store.recall("last_tag") not in {None, *cohort.log.tags}:
            self.errors.append(LOG_IS_BEHIND)
        if cohort.paper.written:
            tabs, unread = workbook_sheets(cohort.folder)
            self.errors += unread
            self.notices += gradebook_copies(cohort.folder)
            for label, (raw, sheet) in (text_sheets(cohort.folder) | tabs).items():
                back_up(cohort.folder, label, raw)
                try:
                    found = self.reader.read(label, sheet)
                    self.require_own_answers(found)
                    rows += found
                    self.notices += _other_mark_columns(label, sheet)
                except Refused as refusal:
                    self.errors.append(str(refusal))
        self.take(rows)
        return rows

    def take(self, rows: Sequence[SheetRow]) -> None:
        """What each sheet says is one action, in that sheet's name."""
        cohort = self.cohort
        answers: dict[tuple[str, str, str], list[SheetRow]] = {}
        for row in rows:
            if row.is_edited and not (row.student and row.question in cohort.paper.written):
                cause = row.error or f"there is no written question {row.question}"
                self.errors.append(f"{row.place}: {cause}.")
            elif row.is_edited:
                for student in self._whose(row):
                    key = student, row.question, self.digest(row)
                    answers.setdefault(key, []).append(row)
        by_sheet: dict[str, list[Decision]] = {}
        for (student, question, digest), edits in answers.items():
            decisions = self._decide(student, question, digest, edits)
            author = next((row for row in edits if row.new_mark), edits[0]).sheet
            by_sheet.setdefault(author, []).extend(decisions)
        for label, decisions in by_sheet.items():
            if decisions:
                marks = counted(sum(isinstance(each, Mark) for each in decisions), "mark")
                cohort.log.record(label, f"Read {marks} from {label}", decisions)
        if cleared := [row for row in rows if row.written_mark and not row.mark]:
            self.notices.append(
                f"{cleared[0].place}: a blank cell does not erase a mark, so "
                f"{counted(len(cleared), 'mark')} stayed. To withdraw one, type {WITHDRAW}."
            )
        notices = list(dict.fromkeys(self.notices))
        cohort.revise(sheet_errors=self.errors, sheet_notices=notices, disputes=self.disputes)

    def keep_as_withdrawn(self, rows: Iterable[SheetRow]) -> None:
        """For marks that a sheet once had, and that have been cleared since."""
        cohort, marks = self.cohort, []
        for row in rows:
            points, digest = as_number(row.mark), self.digest(row)
            is_asked = row.question in cohort.paper.written and points is not None
            if is_asked and not cohort.log.latest(Mark, row.student, row.question, digest):
                out_of = as_number(row.out_of) or cohort.paper.worth[row.question]
                about = Mark(
                    student=row.student, question=row.question, answer=digest, out_of=out_of
                )
                marks.append(about.model_copy(update={"points": points, "pending": True}))
                self._say(row, f"had the mark {row.mark}, which was cleared. It stays pending")
        if marks:
            cohort.log.record(BACKUPS, f"Noted {counted(len(marks), 'cleared mark')}", marks)
            cohort.revise(sheet_notices=self.notices)

    def digest(self, row: SheetRow) -> str:
        """Of the answer that whoever filled in the row had before them."""
        if row.code and row.written_mark is not None:
            return row.code["answer"]
        version = row.code["answer"] if row.code else ""
        digests = self._digests(row.student, row.question)
        return next((each for each in digests if each.startswith(version)), version)

    def require_own_answers(self, rows: Sequence[SheetRow]) -> None:
        """A code of version 1 does not name its question, but its answer gives that away."""
        old = [(row, row.code["answer"]) for row in rows if row.code and row.is_version_1]
        listed = {(row.student, row.question, version) for row, version in old}
        for row, version in old:
            answers = self.shown.get(row.student, {})
            fits = [question for question in answers if answers[question].startswith(version)]
            lost = [question for question in fits if (row.student, question, version) not in listed]
            if len(fits) == 1 and lost and row.question in answers:
                raise mixed_up(row.place, f"the code is not for {row.question}")

    def _digests(self, student: str, question: str) -> list[str]:
        now = self.cohort.digest(student, question) if student in self.cohort.students else ""
        return [each for each in (self.shown.get(student, {}).get(question), now) if each]

    def _whose(self, row: SheetRow) -> list[str]:
        """In version 1 each member of a group had a row. Now one row stands for them all."""
        cohort = self.cohort
        if row.student not in cohort.students:
            known = cohort.log.latest(KnownStudent, row.student)
            return [row.student, *(known.decision.became if known else ())]
        return [row.student] if row.is_version_1 else cohort.team(row.student)

    def _decide(
        self, student: str, question: str, digest: str, edits: list[SheetRow]
    ) -> list[Decision]:
        item = self.cohort.paper.written[question]
        current = assess(self.cohort.log, [student], item, digest)
        reads: list[Decision] = [row.as_read() for row in edits if row.student == student]
        if objection := self._objection(edits, current, item.points, digest):
            since = len(self.cohort.log.actions)
            new = Dispute(student=student, question=question, text=objection, since=since)
            dispute = self.earlier.get((student, question, objection), new)
            if current.action and current.action.id > dispute.since:
                return reads  # it has been marked anew since, which settles it
            if student in self.cohort.students and digest == self.cohort.digest(student, question):
                self.disputes.append(dispute)
            else:
                self.errors.append(objection)
            return []
        blank = Mark(
            student=student, question=question, answer=digest, out_of=item.points, pending=True
        )
        mark = current.mark or _automatic_mark(edits, blank)
        if row := next((row for row in edits if row.new_mark), None):
            points = as_number(row.mark)
            if points is None:
                mark = mark.model_copy(update={"pending": True})
            elif points != current.points:
                mark = mark.as_number(points, as_number(row.out_of) or item.points)
            if current.points not in (None, points):
                self._say(row, f"changed from {number(current.points or 0)} to {row.mark}")
        if (comment := self._comment(edits, current)) != current.comment:
            mark = mark.model_copy(update={"comments": (), "comment": comment})
            if current.comment:
                self._say(edits[0], "has another comment")
            if row := next((row for row in edits if row.may_be_garbled), None):
                self._say(
                    row, f'has a comment that was read as "{clean(comment)[:60]}". Check that'
                )
        return reads if mark == (current.mark or blank) else [*reads, mark]

    def _objection(self, edits: list[SheetRow], current: Marked, worth: float, digest: str) -> str:
        marked = [row for row in edits if row.new_mark]
        for row in edits:
            if cause := row.error or (_why_not_a_mark(row, worth) if row.new_mark else ""):
                return f"{row.place}: {cause}."
            if not digest:
                return f"{row.place}: {row.student} has no graded work to mark."
        for row in marked:
            if row.mark != marked[0].mark:
                return (
                    f"{marked[0].place} and {row.place} give different marks for one answer. "
                    f"Keep one."
                )
        if not marked or current.points is None:
            return ""
        given = number(current.points)
        # Whoever saw the present mark, or gave it, may change it.
        if any(given in (r.mark, r.written_mark) or r.sheet == current.who for r in marked):
            return ""
        return (
            f"{marked[0].place} and {current.who} give different marks for one answer, "
            f"{marked[0].mark} and {given}. Make them agree, or mark it with `autograder mark`."
        )

    def _comment(self, edits: list[SheetRow], current: Marked) -> str:
        """A comment replaces one that its writer saw, and is added to one that they did not."""
        rows = [
            r for r in edits if r.new_comment and not _is_copy(r.comment or "", current.comment)
        ]
        seen = comment_hash(current.comment)
        replaces = any(
            r.sheet == current.who or (r.code and r.code["comment"] == seen) for r in rows
        )
        texts = ["" if replaces else current.comment, *(row.comment for row in rows)]
        return "\n".join(dict.fromkeys(filter(None, texts)))

    def _say(self, row: SheetRow, change: str) -> None:
        student = self.cohort.students.get(row.student)
        whose = student.label if student else row.student
        self.notices.append(f"{row.place}: {row.question} of {whose} {change}.")


def _automatic_mark(edits: list[SheetRow], blank: Mark) -> Mark:
    """A mark that final answers earned stays when a person comments beside it in a sheet."""
    shown = (row.written_mark for row in edits if row.code and not row.code["action"])
    points = as_number(next(filter(None, shown), ""))
    return blank if points is None else blank.as_number(points, blank.out_of)


def _other_mark_columns(label: str, sheet: Sheet) -> list[str]:
    """Staff's own columns are theirs, but one such as "Mark 2" may have been meant to count."""
    read = sheet.column("mark", "marks")
    notices = []
    for at, title in enumerate(sheet.header):
        if at != read and re.search(r"\b(mark|grade|score|point)s?\d*\b", title_key(title)):
            rows = (row for _, row in sheet.body() if not cell(row, read))
            if any(as_number(cell(row, at)) is not None for row in rows):
                notices.append(f'{label}: the column "{clean(title)}" is not read, only "mark".')
    return notices


def _why_not_a_mark(row: SheetRow, worth: float) -> str:
    value, most = as_number(row.mark), as_number(row.out_of) or worth
    if row.mark.casefold() == WITHDRAW:
        return ""
    if value is None:
        return f'the mark "{clean(row.mark)[:30]}" is not a number like 2 or 1.5'
    return "" if 0 <= value <= most else f"the mark {row.mark} is not between 0 and {number(most)}"


def _is_copy(typed: str, comment: str) -> bool:
    """A spreadsheet saves a question mark for each character that its encoding lacks."""
    pairs = zip(typed, comment, strict=False)
    return len(typed) == len(comment) and all(a == b or (a == "?" and b > "~") for a, b in pairs)
