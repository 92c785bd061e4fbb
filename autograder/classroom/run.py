"""One run of `autograder class`, from the download to the files in the output folder."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from autograder.classroom.batch import workers
from autograder.classroom.batch.grading import Graded, Runner, grade_students
from autograder.classroom.batch.job import Job, edition
from autograder.classroom.batch.record import Outcome, Summary
from autograder.classroom.batch.session import grade_uploads
from autograder.classroom.batch.store import Store
from autograder.classroom.lms import exports
from autograder.classroom.lms.download import SAKAI, SAKAI_GRADES, Download, read_download
from autograder.classroom.lms.roster import Roster, merge, read_roster
from autograder.classroom.marking.mark_files import BACKUPS
from autograder.classroom.marking.marks import MarkSheets
from autograder.classroom.marking.policy import Policy
from autograder.classroom.marking.standing import Standing, work_out
from autograder.classroom.names import letters
from autograder.classroom.sheets import MAX_MB
from autograder.classroom.similarity import leads
from autograder.classroom.site.overview import Overview, find_moves, snapshot
from autograder.classroom.site.pages import render_pages
from autograder.classroom.student import Student
from autograder.classroom.tree import open_tree, read_start
from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.errors import GraderFault, Refused
from autograder.files import write_atomically

GRADEBOOK, ATTACHMENTS, FORGET = "gradebook.csv", "written/files", "none"


@dataclass
class Options:
    name: str
    download: Path
    out: Path
    jobs: int = 1
    cluster: str | None = None
    data: Path | None = None
    course: Path | None = None
    roster: Path | None = None
    policy: Path | None = None
    column: str | None = None
    trust: bool = False
    published: bool = False
    regrade: bool = False


def run_class(options: Options) -> Overview:
    assignment = Assignment(Course.find(options.course), options.name, options.data)
    if not assignment.has_reference:
        raise Refused("This is a student's kit, which has no hidden checks to grade a class by.")
    out = options.out
    if out.resolve() == options.download.resolve():
        raise Refused("--out must be another folder than the download.")
    with open_tree(options.download, skipped=out) as root:
        download = read_download(root, assignment)
        out.mkdir(0o700, parents=True, exist_ok=True)
        with Store(out) as store:
            if (earlier := store.recall("assignment", options.name)) != options.name:
                raise Refused(f"{out} holds the results of {earlier}. Give another --out.")
            store.remember("assignment", options.name)
            for folder in (".", "reports", "written", ATTACHMENTS, BACKUPS):
                for leftover in (out / folder).glob(".*.partial"):
                    leftover.unlink()
            return _run(options, assignment, download, store)


def _run(options: Options, assignment: Assignment, download: Download, store: Store) -> Overview:
    out, manifest = options.out, assignment.manifest
    # Staff's own files come first, so that a slip in one is heard of before the wait.
    settings = _settings(options, store)
    roster = _roster(settings["roster"], download)
    if roster:
        exports.grade_column(assignment, roster, settings["column"])
    students = merge(download, roster) if roster else download.students
    students = sorted(students, key=lambda student: (letters(student.name), student.id))
    policy = Policy(Path(settings["policy"]) if settings["policy"] else None, students)
    if roster and policy.unused:  # a slip, by which the student who was meant would lose marks
        raise Refused(" ".join(policy.unused))
    sheets = MarkSheets(out, manifest.written)
    sheets.load()
    store.remember("settings", settings)

    if options.regrade:
        store.keep_only([])
    job, runner = _job(options, assignment), _runner(options)
    graded = grade_students(students, job, manifest.limits, store, out / ATTACHMENTS, runner)
    summaries = graded.summaries

    before = store.recall("standings", {})
    # Everyone ever in the sheet is remembered, so that their rows are never taken for slips.
    everyone = store.recall("students", {}) | {student.id: student.name for student in students}
    store.remember("students", everyone)
    gone = [Student(id, everyone[id]) for id in sorted(everyone.keys() - {s.id for s in students})]
    answers = {s: each.write_ups.answers for s, each in summaries.items() if each.write_ups.answers}
    marks = sheets.update([*students, *gone], answers)
    summaries |= {s: Summary(outcome=Outcome.GONE) for s in gone if sheets.has_marks(s)}
    standings = [work_out(s, each, manifest, marks, policy) for s, each in summaries.items()]
    _require_all_points(assignment, standings)

    upload = exports.lms_upload(assignment, download, roster, standings, settings["column"])
    notices = [f"{name} belongs to nobody, and was not graded." for name in download.strays]
    overview = Overview(
        assignment,
        download.system,
        standings,
        leads.compare(summaries),
        upload,
        errors=[*sheets.problems, *policy.unused],
        notices=[*(upload.warnings if upload else []), *notices],
        moves=find_moves(before, standings),
        graded_now=graded.fresh,
        reused=graded.reused,
    )
    _write_out(options, overview, store, graded)
    latest = {
        each.student.id: snapshot(each, graded.keys.get(each.student, "")) for each in standings
    }
    store.remember("standings", latest)
    store.keep_only(graded.keys.values())
    return overview


def _settings(options: Options, store: Store) -> dict[str, str | None]:
    """A rerun that leaves out --policy must not quietly lift every penalty."""
    settings: dict[str, str | None] = store.recall("settings", {})
    for name, path in (("roster", options.roster), ("policy", options.policy)):
        usual = options.out / f"{name}.{'csv' if name == 'roster' else 'toml'}"
        if str(path) == FORGET:
            settings[name] = None
            continue
        chosen = path or settings.get(name) or (usual if usual.exists() else None)
        if chosen and not Path(chosen).is_file():
            earlier = f", which the last run used. Give another, or --{name} {FORGET}" * (not path)
            raise Refused(f"There is no {name} file at {chosen}{earlier}.")
        settings[name] = str(Path(chosen).resolve()) if chosen else None
    column = options.column or settings.get("column")
    return settings | {"column": None if column == FORGET else column}


def _roster(path: str | None, download: Download) -> Roster | None:
    if path:
        return read_roster(Path(path).read_bytes(), Path(path).name)
    if download.grade_file:
        return read_roster(read_start(download.grade_file, MAX_MB * 2**20), SAKAI_GRADES, SAKAI)
    return None


def _job(options: Options, assignment: Assignment) -> Job:
    return Job(
        name=options.name,
        course=options.course and options.course.resolve(),
        data=options.data and options.data.resolve(),
        trusted=options.trust,
        private=(options.download.resolve(), options.out.resolve()),
        edition=edition(assignment.course, options.name, assignment.data.files),
    )


def _runner(options: Options) -> Runner:
    if options.cluster:
        return partial(workers.grade_on_cluster, options.cluster)
    return partial(workers.grade_here, options.jobs) if options.jobs > 1 else grade_uploads


def _require_all_points(assignment: Assignment, standings: list[Standing]) -> None:
    expected = assignment.manifest.autograded_points
    for each in standings:
        if each.summary.has_score and abs(sum(each.summary.worth.values()) - expected) > 0.01:
            raise GraderFault(
                f"The checks do not add up to the {expected:g} points that assignment.toml gives "
                f"them. Run `autograder verify {assignment.name}`."
            )


def _write_out(options: Options, overview: Overview, store: Store, graded: Graded) -> None:
    out, upload = options.out, overview.upload
    earlier = set(store.recall("files", []))
    written = {
        f"{ATTACHMENTS}/{link.file}"
        for summary in graded.summaries.values()
        for answer in summary.write_ups.answers.values()
        for link in answer.links
    }

    def write(files: Iterable[tuple[str, str | bytes]]) -> None:
        for name, content in files:
            written.add(name)
            raw = content.encode(errors="replace") if isinstance(content, str) else content
            path = out / name
            if not path.exists() or path.read_bytes() != raw:
                write_atomically(path, raw)

    write([(GRADEBOOK, exports.gradebook(overview.assignment, overview.standings))])
    write([(upload.file, upload.content)] if upload else [])
    write(render_pages(overview, store, graded.keys, options.published))
    for name in earlier - written:  # only what an earlier run wrote, never staff's own files
        (out / name).unlink(missing_ok=True)
    store.remember("files", sorted(written))
