"""One run of `autograder class`, from the download to the files in the output folder."""

from functools import partial

from autograder.classroom import editions
from autograder.classroom.batch import workers
from autograder.classroom.batch.grading import Runner, grade_students
from autograder.classroom.batch.job import Job, grader_digest
from autograder.classroom.database import disk_errors, locked
from autograder.classroom.lms.intake import read_class
from autograder.classroom.marking.dropped_questions import keep_other_marks
from autograder.classroom.marking.mark_files import BACKUPS, text_sheets
from autograder.classroom.marking.renames import follow_renames
from autograder.classroom.marking.rubrics import changed_rubrics
from autograder.classroom.marking.sheet_import import import_sheets
from autograder.classroom.migration import migrate_backups, migrate_cache
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import KnownStudent
from autograder.classroom.model.log import DecisionLog
from autograder.classroom.model.paper import Paper
from autograder.classroom.model.policy import Policy
from autograder.classroom.model.results import Outcome, Summary
from autograder.classroom.model.snapshot import Enrolled, Snapshot
from autograder.classroom.model.store import Store
from autograder.classroom.moves import find_moves
from autograder.classroom.names import letters
from autograder.classroom.outputs import ATTACHMENTS, REPORTS, write_files
from autograder.classroom.settings import FORGET, Options, Settings, author, require_folders, settle
from autograder.classroom.similarity.comparing import compare_class, notices_of
from autograder.classroom.similarity.fingerprints import given_sources
from autograder.classroom.site.overview import Overview
from autograder.classroom.tree import open_tree
from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.course.manifest import DEFAULT_EDITION
from autograder.errors import Refused

RUN_LOCK = ".run.lock"


def run_class(options: Options) -> Overview:
    """The caller closes the overview's `cohort`."""
    out = options.out
    if out.resolve() == options.download.resolve():
        raise Refused("--out must be another folder than the download.")
    if out.is_file():
        raise Refused(f"--out must be a folder, and {out} is a file.")
    if not out.exists():  # a slip of the hand should leave no folder behind
        _assignment(options)
        if not options.download.exists():
            raise Refused(f"There is no folder or zip file at {options.download}.")
        require_folders(options.compare)
    with disk_errors(out):
        out.mkdir(0o700, parents=True, exist_ok=True)
        with locked(out / RUN_LOCK, 0), DecisionLog(out) as log, Store(out) as store:
            migrate_cache(out, store, log)
            snapshot = _grade(settle(options, log), log, store)
            cohort = Cohort(out, snapshot)
            try:
                return _conclude(cohort)
            except BaseException:
                cohort.close()
                raise


def _assignment(options: Options) -> Assignment:
    """In the first of the class's editions."""
    first = options.editions[0] if options.editions and options.editions[0] != FORGET else None
    assignment = Assignment(Course.find(options.course), options.name, options.data, first)
    if not assignment.has_solution:
        raise Refused("This is a student's kit, which has no hidden checks to grade a class by.")
    return assignment


def _grade(settings: Settings, log: DecisionLog, store: Store) -> Snapshot:
    options, out = settings.options, settings.options.out
    assignment = _assignment(options)
    manifest, labels = assignment.manifest, [*options.editions] or [DEFAULT_EDITION]
    worded = editions.wordings(assignment, labels)
    earlier = set((log.setting("editions") or DEFAULT_EDITION).split(",")) - {assignment.edition}
    data = assignment.in_use.model_copy(update={"edition": ", ".join(options.editions)})
    with open_tree(options.download, skipped=out) as root:
        # Staff's own files come first, so that a slip in one is heard of before the wait.
        intake = read_class(root, assignment, options.roster, options.groups, options.column)
        students = sorted(intake.students, key=lambda student: (letters(student.name), student.id))
        policy_name = options.policy.name if options.policy else ""
        policy = Policy(policy_name, settings.policy_text, students)
        if intake.has_roster and policy.unused:  # the student who was meant would lose marks
            raise Refused(" ".join(policy.unused))
        if manifest.written:
            text_sheets(out)
        rubrics = changed_rubrics(log, assignment, editions.rubrics_of(assignment, [*earlier]))
        if changes := [*settings.changes(log), *rubrics]:
            log.record(author(), "Set the options and read the rubric", changes)

        if options.regrade:
            store.regrade_all()
        job, runner = _job(options, assignment), _runner(options)
        graded = grade_students(students, job, manifest.limits, store, out / ATTACHMENTS, runner)
    editions.flag_other_keys(assignment, [*labels, *options.past_editions], graded.summaries)
    worded |= editions.wordings(
        assignment, [*editions.editions_in(graded.summaries).keys() - worded.keys()]
    )
    notices = [*editions.not_given(labels, graded.summaries), *assignment.solution.stale_mistakes]
    own = (options.download, out)
    similarity = compare_class(assignment, graded, options.compare, own, store, job.grader_digest)
    paper = Paper(
        name=assignment.name,
        manifest=manifest,
        rubric=assignment.solution.rubric,
        wordings=worded,
        mistakes=assignment.solution.mistakes,
        given_sources=given_sources(assignment),
        data=data,
        autograded=next((s.worth for s in graded.summaries.values() if s.has_score), {}),
    )
    return Snapshot(
        paper=paper,
        system=intake.system,
        route=intake.route,
        policy_name=policy_name,
        policy_text=settings.policy_text,
        students=[
            Enrolled.of(s, graded.summaries[s], graded.keys.get(s, ""), graded.uploads.get(s, ""))
            for s in students
        ],
        graded_now=graded.fresh,
        reused=graded.reused,
        notices=[*notices, *settings.notices, *intake.notices, *notices_of(similarity)],
        similarity=similarity,
    )


def _conclude(cohort: Cohort) -> Overview:
    """Bring in staff's decisions, and write everything out."""
    store = cohort.store
    with cohort.writing():
        for folder in (".", REPORTS, "written", ATTACHMENTS, BACKUPS):
            for leftover in (cohort.folder / folder).glob(".*.partial"):
                leftover.unlink()
        _take_in_decisions(cohort)
        cohort.revise(moves=find_moves(store.recall("standings", {}), cohort.standings()))
        cohort.save()
        _remember_answers(cohort)
        store.keep_only([*cohort.keys.values(), *cohort.snapshot.similarity.outside_keys])
        return write_files(cohort)


def _take_in_decisions(cohort: Cohort) -> None:
    """Sheets come first, since they speak of the students and answers that the last run had."""
    shown = cohort.store.recall("digests", {})
    _enrol(cohort)
    migrate_backups(cohort, shown, import_sheets(cohort, shown))
    keep_other_marks(cohort, author(), shown, cohort.store.recall("uploads", {}))
    gone, renamed = follow_renames(cohort, author(), shown)
    cohort.revise(notices=[*renamed, *cohort.snapshot.notices])
    if gone:
        left = [Enrolled.of(student, Summary(outcome=Outcome.GONE)) for student in gone]
        cohort.revise(students=[*cohort.snapshot.students, *left])


def _remember_answers(cohort: Cohort) -> None:
    renamed = {id for id, known in cohort.log.known_students().items() if known.became}
    digests = {
        id: old for id, old in cohort.store.recall("digests", {}).items() if id not in renamed
    }
    for student, summary in cohort.summaries.items():
        if summary.write_ups.answers:
            digests[student] = {
                question: cohort.digest(student, question) for question in cohort.paper.written
            }
    cohort.store.remember("digests", digests)
    cohort.store.remember("uploads", {each.id: each.upload for each in cohort.snapshot.students})


def _enrol(cohort: Cohort) -> None:
    """Everyone who was ever in the class is remembered, so that no row of theirs seems a slip."""
    everyone = [KnownStudent(student=s.id, full_name=s.name) for s in cohort.students.values()]
    known = cohort.log.known_students()
    if new := [each for each in everyone if known.get(each.student) != each]:
        cohort.log.record(author(), "Listed the students", new)


def _job(options: Options, assignment: Assignment) -> Job:
    return Job(
        name=options.name,
        course=options.course and options.course.resolve(),
        data=options.data and options.data.resolve(),
        trusted=options.trust,
        private=tuple(path.resolve() for path in (options.download, options.out, *options.compare)),
        grader_digest=grader_digest(assignment),
        editions=tuple(options.editions) or (DEFAULT_EDITION,),
    )


def _runner(options: Options) -> Runner:
    if options.cluster:
        return partial(workers.grade_on_cluster, options.cluster)
    return partial(workers.grade_here, options.jobs)
