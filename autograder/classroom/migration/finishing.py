"""The steps of a migration that need the course, the sheets or a download."""

from collections.abc import Iterable

from autograder.classroom.batch.record import make_record
from autograder.classroom.marking.mark_files import BACKUPS, SHEET, parse_marks
from autograder.classroom.marking.sheet_import import Importer
from autograder.classroom.marking.sheet_rows import Digests, RowReader, SheetRow
from autograder.classroom.migration.upgrading import OLD_UPLOADS, UNFINISHED
from autograder.classroom.model import decisions as kinds
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import EVERYONE, Attempt, Mark, Setting
from autograder.classroom.model.log import RUN, DecisionLog
from autograder.classroom.model.standing import Marked, rubric_of
from autograder.classroom.model.store import Store
from autograder.classroom.model.summaries import Summary
from autograder.classroom.names import clean, digest
from autograder.classroom.sheets import as_number
from autograder.course.assignment import Assignment
from autograder.course.manifest import ANSWERS_FILE
from autograder.errors import Refused
from autograder.submission.locating import open_submission
from autograder.text import counted

DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".jpg", ".jpeg", ".heic")


def is_unfinished(log: DecisionLog) -> bool:
    return bool(log.setting(UNFINISHED) and log.decided(kinds.Delivery, EVERYONE))


def as_marked(log: DecisionLog, changed: list[kinds.QuestionRubric]) -> list[kinds.QuestionRubric]:
    """The course's rubric came with the program, so a class keeps the one that it was marked by."""
    if not log.setting(UNFINISHED):
        return changed
    marks = (mark for student in log.known_students() for mark in log.decided(Mark, student))
    used = {(mark.question, mark.out_of) for mark in marks if mark.criteria}
    kept = [new for new in changed if (new.question, new.out_of) in used]
    return [rubric_of(log, e.question).but(source=e.source) if e in kept else e for e in changed]


def finish(cohort: Cohort, shown: Digests, present: list[SheetRow]) -> None:
    """What was settled then stays settled: marks for final answers, and credit that had lapsed."""
    _read_backups(cohort, shown, present)
    if not (then := cohort.log.setting(UNFINISHED)):
        return
    decisions: list[kinds.Decision] = [Setting(option=UNFINISHED, value=None)]
    for student, question in then["ticked"]:
        marked = cohort.marked(student, question)
        if question in cohort.paper.written and marked == Marked():
            answer, worth = cohort.digest(student, question), cohort.paper.worth[question]
            mark = Mark(student=student, question=question, answer=answer, out_of=worth, full=True)
            decisions.append(mark)
    for each in cohort.standings():
        # 0.3.0's reports gave the policy's time of hand-in, from which the LMS's will differ.
        is_0_3 = (cohort.log.setting(OLD_UPLOADS) or {}).get(each.attempt_id) == ""
        if each.attempt and is_0_3 and cohort.log.decided(kinds.HandInTime, each.student.id):
            decisions.append(each.attempt.but(submitted=None))
        if then["totals"].get(each.student.id) is not None:
            own = (lapse for lapse in each.lapses if lapse.entry.decision.student)
            decisions += [each.applied(lapse.entry.decision.but(lifted=True)) for lapse in own]
    cohort.log.record(RUN, "Finished taking over from an earlier version", decisions)


def is_inherited_work(
    assignment: Assignment, log: DecisionLog, store: Store, old: Attempt, new: Attempt
) -> bool:
    """By the digest of its files, which 0.4.0 kept, or else by all that its result shows."""
    if new.unread:
        return old.unread is not None
    files = store.archive.files(new.files)
    if log.setting(OLD_UPLOADS).get(old.id) == digest("", files):
        return True
    key = next(
        (each.decision.key for each in log.history(kinds.Published, old.student, old.id)), ""
    )
    then, details = store.summary(key), store.details(key)
    if not (then and details):
        return False
    try:
        own = assignment.in_edition(then.edition)
        now = make_record(own, open_submission(own, files), details.result).summary
    except Refused:
        return True  # it cannot be read today, so its result stays
    names = then.digests.keys() | (now.digests.keys() & then.scores.keys() - {ANSWERS_FILE})
    return (
        all(then.digests.get(name) == now.digests.get(name) for name in names)
        and _documents(then) == _documents(now)
        and _says_all_of(then, now)
        and _says_all_of(now, then)
    )


def _documents(summary: Summary) -> set[str]:
    links = (link for answer in summary.write_ups.answers.values() for link in answer.links)
    return {link.file for link in links if link.file.endswith(DOCUMENTS)}


def _says_all_of(one: Summary, other: Summary) -> bool:
    """Versions split a write-up differently, and the prompts in it have been reworded."""
    texts = [each.text for each in one.write_ups.answers.values()] + [*one.write_ups.texts.values()]
    said = " ".join(" ".join(texts).split())
    lines = (line for each in other.write_ups.answers.values() for line in each.text.split("\n"))
    return all(" ".join(line.split()) in said for line in lines if not line.startswith((">", "#")))


def _read_backups(cohort: Cohort, shown: Digests, present: list[SheetRow]) -> None:
    """0.3.0 kept marks only in sheets. A deleted row comes back as it last stood."""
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
            mark = Mark(question=row.question, answer=row.answer, out_of=out_of, points=points)
            marks.append(mark.but(student=row.student, pending=True))
            importer.say(row, f"had the mark {row.mark}, which was cleared. It stays pending")
    if marks:
        log.record(BACKUPS, f"Noted {counted(len(marks), 'cleared mark')}", marks)
