"""One run of `autograder class`, from the download to the files in the output folder."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from autograder.classroom import settings
from autograder.classroom.batch.grading import Batch, snapshot_of
from autograder.classroom.database import Damaged, OlderFormat, disk_errors, locked
from autograder.classroom.enrolment import Enrolment, read_uploads
from autograder.classroom.gradebook import Ledger, find_moves
from autograder.classroom.lms.intake import read_class
from autograder.classroom.marking import publishing, same_answers
from autograder.classroom.marking.mark_files import BACKUPS, SHEET, TEXT_KINDS, find_sheets
from autograder.classroom.marking.policy_entries import Entries, record_policy
from autograder.classroom.marking.rubrics import changed_rubrics, would_move_marks
from autograder.classroom.marking.sheet_import import import_sheets
from autograder.classroom.marking.sheet_rows import actions_in_sheet
from autograder.classroom.migration import finishing, upgrading
from autograder.classroom.model.archive import ATTACHMENTS
from autograder.classroom.model.cohort import Cohort, NotGraded, Register
from autograder.classroom.model.decisions import Delivery, Setting
from autograder.classroom.model.log import IF_LOST, LOG_FILE, RUN, WRITING_LOCK, DecisionLog
from autograder.classroom.model.policy import Policy
from autograder.classroom.model.store import STATE_FILE, Store
from autograder.classroom.names import Student, digest
from autograder.classroom.outputs import REPORTS, write_files
from autograder.classroom.settings import FORGET, Options
from autograder.classroom.similarity.comparing import compare_class
from autograder.classroom.site.overview import Overview
from autograder.classroom.tree import open_tree
from autograder.classroom.writeups.previews import Previews
from autograder.errors import Refused
from autograder.text import decode

AUTHOR = f"{RUN}, run by {settings.login_name()}"
RUN_LOCK = ".run.lock"
LAST_SEEN = "last_download"  # the setting that names the last one whose results were written
LOST = "lost_actions"  # the setting with the tags of those that staff have gone on without
RUBRIC_HELD = (
    "rubric.toml has changed for {}, which could move published marks, so the class keeps the "
    "rubric that it was marked by. To take the new one, give --regrade."
)


def run_class(options: Options) -> Overview:
    """The caller closes the overview's `cohort`."""
    out, download = options.out, options.download
    if download and out.resolve() == download.resolve():
        raise Refused("--out must be another folder than the download.")
    if out.is_file():
        raise Refused(f"--out must be a folder, but {out} is a file.")
    if not download and not any((out / n).exists() for n in (LOG_FILE, STATE_FILE, WRITING_LOCK)):
        raise NotGraded(out)
    if download and not download.exists():
        raise Refused(f"There is no folder or zip file at {download}.")
    settings.require_paths(options)
    if not out.exists():  # a slip of the hand should leave no folder behind
        options.assignment()
    with disk_errors(out), ExitStack() as opened:
        out.mkdir(0o700, parents=True, exist_ok=True)
        opened.enter_context(locked(out / RUN_LOCK, 0))
        log = opened.enter_context(_opened_log(out, options.start_afresh))
        _require_whole(log, out)
        store, options = opened.enter_context(Store(out)), settings.settle(options, log)
        run = ClassRun(options, log, store)
        if download and finishing.is_unfinished(log):  # as staff last saw it, to begin with
            first = ClassRun(replace(options, download=None, regrade=False), log, store)
            with first.graded() as cohort, cohort:
                run.notices += cohort.sheet_notices
            log.refresh()
        with run.graded() as cohort:
            return write_files(cohort)


def open_class(folder: Path, jobs: int = 1, trust: bool = False) -> Cohort:
    """If the cache is gone, or an earlier version wrote the folder, it is graded again first."""
    with suppress(NotGraded, OlderFormat), ExitStack() as opened:
        cohort = opened.enter_context(Cohort(folder))
        _require_whole(cohort.log, folder)
        opened.pop_all()
        return cohort
    return run_class(Options("", None, folder, jobs, trust=trust)).cohort


def _opened_log(out: Path, afresh: bool) -> DecisionLog:
    try:
        upgrading.upgrade(out, afresh)
        log = DecisionLog(out, afresh)
    except Damaged:
        if not afresh:
            raise
        upgrading.set_aside(out / LOG_FILE)
        return _opened_log(out, afresh)
    lost = sorted(actions_in_sheet(out) - log.tags)
    if afresh or (lost and (not log.actions or finishing.is_unfinished(log))):
        log.record(AUTHOR, "Started afresh", [Setting(option=LOST, value=lost)])
    return log


def _require_whole(log: DecisionLog, folder: Path) -> None:
    """The sheet is a second witness, for when the first was put back along with the log."""
    named = actions_in_sheet(folder)
    log.refresh()
    if named - log.tags - set(log.setting(LOST) or []):
        raise Refused(f"{SHEET} has marks from decisions that {LOG_FILE} lacks. {IF_LOST}")


class ClassRun:
    def __init__(self, options: Options, log: DecisionLog, store: Store) -> None:
        self.options, self.log, self.store = options, log, store
        self.assignment, self.notices = options.assignment(), list(settings.unused_files(options))
        path, text = options.policy, ""
        if path and path.exists():
            text = decode(path.read_bytes())
        elif path:
            text = log.setting("policy_text")
            self.notices.append(
                f"There is nothing at {path}, so the policy is as the last run read it. To "
                f"change it, give --policy with another file, or --policy {FORGET}."
            )
        self.policy = Policy(path.name if path else "", text)

    @contextmanager
    def graded(self) -> Iterator[Cohort]:
        """Meanwhile nothing else writes to the folder. The class is closed only on an error."""
        options, store, assignment = self.options, self.store, self.assignment
        before = Ledger.read(options.out).figures  # now, as an open site writes on during the run
        self._take_in()
        batch = Batch(options, assignment, self.log, store)
        if batch.fresh:  # with nothing to grade, no process starts
            batch.grade()
        snapshot = snapshot_of(batch)
        snapshot.notices += self.notices
        cohort = Cohort(options.out, snapshot)
        try:
            with cohort.writing():
                for folder in (".", REPORTS, "written", ATTACHMENTS, BACKUPS):
                    for leftover in (options.out / folder).glob(".*.partial"):
                        leftover.unlink()
                self._decide(cohort)
                outside = compare_class(assignment, cohort, options, batch.job.grader_digest)
                snapshot.moves = find_moves(before, cohort)
                store.save(snapshot)
                store.keep_only([*batch.summaries, *outside])
                yield cohort
        except BaseException:
            cohort.close()
            raise

    def _take_in(self) -> None:
        """Staff's own files come first, so that a slip in one is heard of before the wait."""
        options, log, assignment = self.options, self.log, self.assignment
        register, archive = Register(log), self.store.archive
        is_old_work = partial(finishing.is_inherited_work, assignment, log, self.store)
        enrolment = Enrolment(log, archive, self.policy, AUTHOR, is_old_work)
        paths = enumerate([options.roster, options.groups])
        lists = {str(at): path.read_bytes() for at, path in paths if path}
        lists_digest = digest("", lists)[:12] if lists else ""
        if not options.download:
            if not register.downloads:
                raise Refused(f"{options.out} has no attempts on record. Give a download.")
            last = register.downloads[-1]
            has_changed = (last.lists, log.setting("column")) != (lists_digest, options.column)
            if last.source and has_changed:
                self.notices.append(
                    "The roster, the groups or the column has changed. They are read only with a "
                    "download, so give one."
                )
            entries = self._checked(register, [])
            self.notices += enrolment.follow_renames([], {}, entries.renamed)
            return
        with open_tree(options.download, skipped=options.out) as root:
            enrolled = list(register.students.values())
            intake = read_class(
                root, assignment, options.roster, options.groups, options.column, enrolled
            )
            entries = self._checked(register, intake.students, intake.has_roster)
            uploads = read_uploads(intake, archive, register)
        delivery = Delivery(
            number=0,
            source=str(options.download.resolve()),
            system=intake.system,
            uploads={},
            route=intake.route.model_dump(mode="json"),
            notices=tuple(intake.notices),
            lists=lists_digest,
        )
        self.notices += enrolment.follow_renames(intake.students, uploads, entries.renamed)
        self.notices += enrolment.add(delivery, intake.students, uploads)
        if options.roster:
            enrolment.drop_unlisted(intake.students)

    def _checked(
        self, register: Register, listed: Sequence[Student], has_roster: bool = False
    ) -> Entries:
        """Check the policy and the sheets, and then record the options and the rubric."""
        log, assignment = self.log, self.assignment
        students = register.students | {each.id: each for each in listed}
        entries = Entries(self.policy, students.values(), listed)
        if entries.unused and (has_roster or self.options.roster):  # whoever was meant would lose
            raise Refused(" ".join(entries.unused))
        kept = [(id, each.submitted) for id in register.students for each in register.attempts(id)]
        for id, moment in (*kept, *((each.id, each.submitted) for each in listed)):
            # In the hour that the clocks repeat, either reading will do if it is as late.
            late = [self.policy.lateness(moment.replace(fold=n), None) for n in (0, 1) if moment]
            is_plain = self.policy.zone and len({(each.days, each.is_closed) for each in late}) == 1
            if moment and (self.policy.due or self.policy.closes) and not is_plain:
                self.policy.exact(moment, f"the time at which {students[id].label} handed in")
        if assignment.manifest.written:
            find_sheets(self.options.out, [], TEXT_KINDS)
        rubrics = finishing.as_marked(log, changed_rubrics(log, assignment))
        if log.setting("published") and not self.options.regrade:
            held = [each for each in rubrics if would_move_marks(log, each)]
            rubrics = [each for each in rubrics if each not in held]
            self.notices += [RUBRIC_HELD.format(each.question) for each in held]
        if changes := [*settings.changed_settings(self.options, log), *rubrics]:
            log.record(AUTHOR, "Set the options and read the rubric", changes)
        return entries

    def _decide(self, cohort: Cohort) -> None:
        """The policy and the sheets speak of the work that staff could see before this run."""
        log, former = cohort.log, self.store.recall("snapshot", {}).get("keys", {})
        same_answers.recognise_files_read_anew(cohort, former)
        last_seen = log.setting(LAST_SEEN) or 0
        record_policy(cohort, AUTHOR, self.policy, last_seen)
        seen = (cohort.as_of(student, last_seen) for student in cohort.students)
        shown = {each.student.id: each.answers for each in seen}
        finishing.finish(cohort, shown, import_sheets(cohort, shown))
        same_answers.recognise_documents_saved_again(cohort, Previews(cohort.folder / ATTACHMENTS))
        if self.options.regrade and publishing.can_be_regraded(cohort):
            publishing.accept_regrade(cohort, AUTHOR)
        for each in publishing.can_be_regraded(cohort) if cohort.published else ():
            if each.regraded and each.would_move:  # so that accepting on the site writes no file
                self.store.keep_for_good(each.regraded.key)
        if (count := len(cohort.register.downloads)) != last_seen:
            log.record(AUTHOR, "Graded the class", [Setting(option=LAST_SEEN, value=count)])
