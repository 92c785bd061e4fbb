"""One run of `autograder class`, from the download to the files in the output folder."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from autograder.classroom import editions
from autograder.classroom.batch import workers
from autograder.classroom.batch.grading import Graded, Runner, grade_attempts
from autograder.classroom.batch.job import Job, grader_digest
from autograder.classroom.database import Damaged, OlderFormat, disk_errors, locked
from autograder.classroom.enrolment import Enrolment, read_uploads
from autograder.classroom.lms.intake import read_class
from autograder.classroom.marking import publishing, same_answers
from autograder.classroom.marking.mark_files import BACKUPS, SHEET, text_sheets
from autograder.classroom.marking.policy_entries import Entries, record_policy
from autograder.classroom.marking.rubrics import changed_rubrics, would_move_marks
from autograder.classroom.marking.sheet_import import import_sheets
from autograder.classroom.marking.sheet_rows import actions_in_sheet
from autograder.classroom.migration import finishing, upgrading
from autograder.classroom.model.attempts import Register
from autograder.classroom.model.cohort import Cohort, NotGraded
from autograder.classroom.model.decisions import Delivery, Published, Setting
from autograder.classroom.model.log import IF_LOST, LOG_FILE, WRITING_LOCK, DecisionLog
from autograder.classroom.model.paper import Paper
from autograder.classroom.model.policy import Policy
from autograder.classroom.model.store import STATE_FILE, Snapshot, Store
from autograder.classroom.moves import find_moves
from autograder.classroom.names import digest
from autograder.classroom.outputs import ATTACHMENTS, REPORTS, write_files
from autograder.classroom.settings import FORGET, Options, Settings, author, require_folders, settle
from autograder.classroom.similarity.comparing import compare_class, notices_of
from autograder.classroom.similarity.fingerprints import given_sources
from autograder.classroom.site.overview import Overview
from autograder.classroom.student import Student
from autograder.classroom.tree import open_tree
from autograder.classroom.writeups.previews import Previews
from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.course.manifest import DEFAULT_EDITION
from autograder.errors import Refused
from autograder.text import counted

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
    if not out.exists():  # a slip of the hand should leave no folder behind
        _assignment(options)
        require_folders(options.compare)
    with disk_errors(out):
        out.mkdir(0o700, parents=True, exist_ok=True)
        with (
            locked(out / RUN_LOCK, 0),
            _opened_log(out, options.start_afresh) as log,
            Store(out) as store,
        ):
            settings = settle(options, log)
            if download and finishing.is_unfinished(log):  # as staff last saw it, to begin with
                first = replace(settings.options, download=None, regrade=False)
                with ClassRun(replace(settings, options=first), log, store).graded() as cohort:
                    settings.notices += cohort.sheet_notices
                cohort.close()
                log.refresh()
            with ClassRun(settings, log, store).graded() as cohort:
                return write_files(cohort)


def open_class(folder: Path, jobs: int = 1, trust: bool = False) -> Cohort:
    """If the cache is gone, or an earlier version wrote the folder, it is graded again first."""
    with suppress(NotGraded, OlderFormat), ExitStack() as opened:
        cohort = opened.enter_context(Cohort(folder))
        _require_whole(cohort.log, folder)
        opened.pop_all()
        return cohort
    return run_class(Options("", None, folder, jobs, trust=trust)).cohort


@contextmanager
def _opened_log(out: Path, afresh: bool) -> Iterator[DecisionLog]:
    try:
        upgrading.upgrade(out, afresh)
        log = DecisionLog(out, afresh)
    except Damaged:
        if not afresh:
            raise
        upgrading.set_aside(out / LOG_FILE)
        upgrading.upgrade(out, afresh)
        log = DecisionLog(out, afresh)
    with log:
        lost = sorted(actions_in_sheet(out) - log.tags)
        if afresh or (lost and (not log.actions or finishing.is_unfinished(log))):
            log.record(author(), "Started afresh", [Setting(option=LOST, value=lost)])
        _require_whole(log, out)
        yield log


def _require_whole(log: DecisionLog, folder: Path) -> None:
    """The sheet is a second witness, for when the first was put back along with the log."""
    named = actions_in_sheet(folder)
    log.refresh()
    if named - log.tags - set(log.setting(LOST) or []):
        raise Refused(f"{SHEET} has marks from decisions that {LOG_FILE} lacks. {IF_LOST}")


def _assignment(options: Options) -> Assignment:
    """In the first of the class's editions."""
    first = options.editions[0] if options.editions and options.editions[0] != FORGET else None
    assignment = Assignment(Course.find(options.course), options.name, options.data, first)
    if not assignment.has_solution:
        raise Refused("This is a student's kit, which has no hidden checks to grade a class by.")
    return assignment


class ClassRun:
    def __init__(self, settings: Settings, log: DecisionLog, store: Store) -> None:
        self.settings, self.options, self.log, self.store = settings, settings.options, log, store
        options = self.options
        self.assignment = _assignment(options)
        self.labels = [*options.editions] or [DEFAULT_EDITION]
        self.policy = Policy(options.policy.name if options.policy else "", settings.policy_text)
        self.notices, self.who = list(settings.notices), author()

    @contextmanager
    def graded(self) -> Iterator[Cohort]:
        """Meanwhile nothing else writes to the folder. The class is closed only on an error."""
        options, store = self.options, self.store
        self._take_in()
        if options.regrade:
            store.regrade_all()
        register = Register(self.log)
        job = self._job(register)
        graded = grade_attempts(register, job, store, options.out / ATTACHMENTS, self._runner())
        cohort = Cohort(options.out, self._snapshot(graded))
        try:
            with cohort.writing():
                for folder in (".", REPORTS, "written", ATTACHMENTS, BACKUPS):
                    for leftover in (options.out / folder).glob(".*.partial"):
                        leftover.unlink()
                self._decide(cohort)
                skipped = [options.out, *filter(None, [options.download])]
                found = compare_class(
                    self.assignment, cohort, options.compare, skipped, job.grader_digest
                )
                cohort.snapshot.notices += notices_of(found)
                cohort.snapshot.moves = find_moves(cohort)
                store.save(cohort.snapshot)
                store.keep_only([*graded.summaries, *found.outside_keys])
                yield cohort
        except BaseException:
            cohort.close()
            raise

    def _take_in(self) -> None:
        """Staff's own files come first, so that a slip in one is heard of before the wait."""
        options, log, assignment = self.options, self.log, self.assignment
        register, archive = Register(log), self.store.archive
        is_old_work = partial(finishing.is_inherited_work, assignment, log, self.store)
        enrolment = Enrolment(log, archive, self.policy, self.who, is_old_work)
        lists = {
            str(at): p.read_bytes() for at, p in enumerate([options.roster, options.groups]) if p
        }
        lists_digest = digest("", lists)[:12] if lists else ""
        if not options.download:
            if not register.downloads:
                raise Refused(f"{options.out} has no attempts on record. Give a download.")
            last = register.downloads[-1]
            if last.source and (
                last.lists != lists_digest or options.column != log.setting("column")
            ):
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
            uploads = read_uploads(intake, archive)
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
            text_sheets(self.options.out)
        earlier = set((log.setting("editions") or DEFAULT_EDITION).split(",")) - {
            assignment.edition
        }
        rubrics = changed_rubrics(log, assignment, editions.rubrics_of(assignment, [*earlier]))
        rubrics = finishing.as_marked(log, rubrics)
        if log.setting("published") and not self.options.regrade:
            held = [each for each in rubrics if would_move_marks(log, each)]
            rubrics = [each for each in rubrics if each not in held]
            self.notices += [RUBRIC_HELD.format(each.question) for each in held]
        if changes := [*self.settings.changes(log), *rubrics]:
            log.record(self.who, "Set the options and read the rubric", changes)
        return entries

    def _snapshot(self, graded: Graded) -> Snapshot:
        assignment, options, summaries = self.assignment, self.options, graded.summaries
        register = Register(self.log)
        latest = [
            (id, own[-1].id) for id in register.students if (own := register.live_attempts(id))
        ]
        keys = [graded.keys.get(id, {}).get(attempt) for id, attempt in latest]
        used = editions.editions_in([summaries[key] for key in keys if key])
        in_any = editions.editions_in(summaries.values())
        kept = (
            self.store.summary(each.key)
            for id, _ in latest
            for each in self.log.decided(Published, id)
        )
        scored = (each for each in chain(summaries.values(), kept) if each and each.has_score)
        paper = Paper(
            name=assignment.name,
            manifest=assignment.manifest,
            rubric=assignment.solution.rubric,
            autograded=next((each.worth for each in scored), {}),
            wordings=editions.wordings(assignment, [*dict.fromkeys([*self.labels, *in_any])]),
            mistakes=assignment.solution.mistakes,
            given_sources=given_sources(assignment),
            data=assignment.in_use.model_copy(update={"edition": ", ".join(options.editions)}),
        )
        notices = [*editions.not_given(self.labels, used), *assignment.solution.stale_mistakes]
        if unconfined := sum(each.unconfined for each in summaries.values()):
            notices.append(f"With --trust, {counted(unconfined, 'upload')} ran unconfined.")
        return Snapshot(
            paper=paper,
            keys=graded.keys,
            flags=editions.other_keys(
                assignment, [*self.labels, *options.past_editions], summaries
            ),
            graded_now=graded.count(is_fresh=True),
            reused=graded.count(is_fresh=False),
            notices=[*notices, *self.notices],
        )

    def _decide(self, cohort: Cohort) -> None:
        """The policy and the sheets speak of the work that staff could see before this run."""
        log, former = cohort.log, self.store.recall("snapshot", {}).get("keys", {})
        same_answers.recognise_files_read_anew(cohort, former)
        last_seen = log.setting(LAST_SEEN) or 0
        record_policy(cohort, self.who, self.policy, self.settings.policy_text, last_seen)
        seen = (cohort.as_of(student, last_seen) for student in cohort.students)
        shown = {each.student.id: each.answers for each in seen}
        finishing.finish(cohort, shown, import_sheets(cohort, shown))
        same_answers.recognise_documents_saved_again(cohort, Previews(cohort.folder / ATTACHMENTS))
        if self.options.regrade and publishing.can_be_regraded(cohort):
            publishing.accept_regrade(cohort, self.who)
        if (count := len(cohort.register.downloads)) != last_seen:
            log.record(self.who, "Graded the class", [Setting(option=LAST_SEEN, value=count)])

    def _job(self, register: Register) -> Job:
        options = self.options
        downloads = (Path(each.source) for each in register.downloads if each.source)
        private = [options.out, *options.compare, *filter(Path.exists, downloads)]
        return Job(
            name=options.name,
            course=options.course and options.course.resolve(),
            data=options.data and options.data.resolve(),
            trusted=options.trust,
            private=tuple(dict.fromkeys(path.resolve() for path in private)),
            grader_digest=grader_digest(self.assignment),
            editions=tuple(self.labels),
        )

    def _runner(self) -> Runner:
        if self.options.cluster:
            return partial(workers.grade_on_cluster, self.options.cluster)
        return partial(workers.grade_here, self.options.jobs)
