"""Opening a folder that version 0.3.0 wrote. Its sheets are read as any others are.

That version kept the settings in the cache, and the marks of deleted rows in backups/.
"""

from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel

from autograder.classroom.gradebook import GRADEBOOK
from autograder.classroom.marking.mark_files import BACKUPS, SHEET, back_up, parse_marks
from autograder.classroom.marking.sheet_import import Importer
from autograder.classroom.marking.sheet_rows import Digests, RowReader, SheetRow
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import Decision, KnownStudent, Mark, Setting
from autograder.classroom.model.log import RUN, DecisionLog
from autograder.classroom.model.marks import answer_digest
from autograder.classroom.model.results import WriteUps
from autograder.classroom.model.store import STATE_FILE, Store
from autograder.classroom.names import clean
from autograder.classroom.sheets import as_number
from autograder.errors import Refused
from autograder.text import counted


class OldSummary(BaseModel):
    write_ups: WriteUps


def migrate_cache(folder: Path, store: Store, log: DecisionLog) -> None:
    name = store.recall("assignment")
    if name is None or log.setting("assignment"):
        return
    digests = {}
    for student, last in store.recall("standings", {}).items():
        if stored := store.stored_summary(last["key"]):
            answers = OldSummary.model_validate_json(stored).write_ups.answers
            digests[student] = {f"Q{id}": answer_digest(each) for id, each in answers.items()}
    store.remember("digests", digests)
    if (folder / GRADEBOOK).is_file():  # for the totals as they were, and anything typed into it
        back_up(folder, GRADEBOOK, (folder / GRADEBOOK).read_bytes())
    decisions: list[Decision] = [Setting(option="assignment", value=name)]
    for option, value in store.recall("settings", {}).items():
        is_path = value and option != "column"
        decisions.append(Setting(option=option, value=_own(folder, value) if is_path else value))
    for student, full_name in store.recall("students", {}).items():
        decisions.append(KnownStudent(student=student, full_name=full_name))
    log.record(RUN, "Took over the settings of version 0.3.0", decisions)


def _own(folder: Path, stored: str) -> str:
    """Paths were stored whole. If the folder was moved or copied, its own file is meant."""
    path = Path(stored)
    if path.is_relative_to(folder.resolve()):
        return path.relative_to(folder.resolve()).as_posix()
    for parent in path.parents:
        inner = path.relative_to(parent)
        if (folder / inner).is_file() and (not parent.exists() or (parent / STATE_FILE).exists()):
            return inner.as_posix()
    return stored


def migrate_backups(cohort: Cohort, shown: Digests, present: list[SheetRow]) -> None:
    """A deleted row comes back as it last stood. A mark that was cleared is named."""
    log, folder = cohort.log, cohort.folder
    if log.setting("backups_read"):
        return
    reader, importer = RowReader(cohort, shown), Importer(cohort)
    last: dict[tuple[str, str], SheetRow] = {}
    cleared: dict[tuple[str, str], SheetRow] = {}
    for path in sorted((folder / BACKUPS).glob("[0-9]*-*-*")):
        label = f"{BACKUPS}/{path.name}"
        try:
            rows = reader.read(label, parse_marks(path.read_bytes(), label))
        except Refused:
            continue  # it was kept as a record, and none of it can be trusted
        is_main = path.name.split("-", 3)[-1] == SHEET  # a blank in a copy withdrew no mark
        for row in rows:
            if row.code and row.is_version_1 and not row.error:
                key = row.code[0], row.question
                if row.mark or row.comment:
                    last[key] = row
                elif is_main and key in last:
                    cleared[key] = last.pop(key)
    for row in present:
        key = row.code[0] if row.code else "", row.question
        if key in last and (row.mark or row.sheet == SHEET):
            cleared[key] = last.pop(key)
    importer.take(list(last.values()))
    _keep_as_withdrawn(importer, cleared.values())
    for row in (*present, *last.values()):
        if row.is_version_1 and row.new_comment and row.may_be_garbled:
            importer.say(row, f'has a comment read as "{clean(row.comment)[:60]}". Check that')
    disputed = (each.text for each in importer.disputes)
    cohort.sheet_notices += [*importer.notices, *importer.errors, *disputed]
    log.record(RUN, "Looked for marks in the backups", [Setting(option="backups_read", value=True)])


def _keep_as_withdrawn(importer: Importer, rows: Iterable[SheetRow]) -> None:
    """For marks that a sheet once had, and that have been cleared since."""
    log, marks = importer.log, []
    for row in rows:
        points = as_number(row.mark)
        if points is not None and not log.latest(Mark, row.student, row.question, row.answer):
            out_of = as_number(row.out_of) or importer.cohort.paper.worth[row.question]
            mark = Mark(
                student=row.student, question=row.question, answer=row.answer, out_of=out_of
            )
            marks.append(mark.model_copy(update={"points": points, "pending": True}))
            importer.say(row, f"had the mark {row.mark}, which was cleared. It stays pending")
    if marks:
        log.record(BACKUPS, f"Noted {counted(len(marks), 'cleared mark')}", marks)
