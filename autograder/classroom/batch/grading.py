"""Getting every attempt a result, from the cache or by grading, and what the pages need of it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain
from pathlib import Path

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from autograder.classroom.batch import workers
from autograder.classroom.batch.record import without_score
from autograder.classroom.batch.workers import Job, grader_digest
from autograder.classroom.model.archive import ATTACHMENTS
from autograder.classroom.model.cohort import Register
from autograder.classroom.model.decisions import Published
from autograder.classroom.model.log import DecisionLog
from autograder.classroom.model.paper import Paper
from autograder.classroom.model.store import Snapshot, Store
from autograder.classroom.model.summaries import Outcome, Record, Summary
from autograder.classroom.names import digest
from autograder.classroom.settings import Options
from autograder.classroom.similarity.fingerprints import given_sources
from autograder.course.assignment import Assignment
from autograder.errors import Refused
from autograder.files import write_atomically
from autograder.submission.other_keys import OtherKeys
from autograder.text import counted


class Batch:
    """Withdrawn attempts too, since the site can restore them, and grades nothing."""

    def __init__(
        self, options: Options, assignment: Assignment, log: DecisionLog, store: Store
    ) -> None:
        self.assignment, self.register, self.store = assignment, Register(log), store
        self.attachments = options.out / ATTACHMENTS
        downloads = (Path(each.source) for each in self.register.downloads if each.source)
        private = {options.out, *options.compare, *filter(Path.exists, downloads)}
        course, data = (path and path.resolve() for path in (options.course, options.data))
        options = replace(options, course=course, data=data)  # a worker has another folder
        self.job = Job(
            options, tuple(sorted(map(Path.resolve, private))), grader_digest(assignment)
        )
        self.keys: dict[str, dict[str, str]] = {}  # by student and attempt
        self.summaries: dict[str, Summary] = {}  # by key
        self.fresh: dict[str, tuple[str, str]] = {}  # the files and edition of each to be graded
        for id, known in log.known_students().items():
            for attempt in (e for e in self.register.attempts(id) if e.files and not known.became):
                work = [known.edition, attempt.team or id, attempt.files]  # a team's is graded once
                key = digest(repr([self.job.grader_digest, options.labels, *work]), {})
                self.keys.setdefault(id, {})[attempt.id] = key
                self.fresh[key] = attempt.files, known.edition
        if not options.regrade:
            self._reuse()

    def _reuse(self) -> None:
        """A refusal or a fault may be down to the machine, so it is always tried again."""
        for key in list(self.fresh):
            if (kept := self.store.summary(key)) and kept.has_score:
                links = (link for each in kept.write_ups.answers.values() for link in each.links)
                if all((self.attachments / file).exists() for file in {e.file for e in links}):
                    self.summaries[key] = kept
                    del self.fresh[key]

    def grade(self) -> None:
        console, columns = Console(stderr=True), Progress.get_default_columns()
        with Progress(
            *(*columns, MofNCompleteColumn()),
            console=console,
            transient=True,
            disable=not console.is_terminal,
            auto_refresh=False,
            redirect_stdout=False,
        ) as bar:
            records = workers.grade(self.job, self._uploads())
            with closing(records):  # so that no worker outlives an error
                for key, record in bar.track(records, len(self.fresh), description="Grading"):
                    self._keep(key, record)

    def _uploads(self) -> workers.Uploads:
        for key, (files, edition) in self.fresh.items():
            try:
                yield key, self.store.archive.files(files), edition
            except Refused as refusal:
                self._keep(key, without_score(Outcome.FAULT, str(refusal)))

    def _keep(self, key: str, record: Record) -> None:
        for name, content in record.attachments.items():
            write_atomically(self.attachments / name, content)
        self.store.put(key, record)
        self.summaries[key] = record.summary


def _wording(base: Assignment, label: str) -> dict[str, str]:
    """What stands in that edition for each prompt, criterion, note and model answer of `base`."""
    pairs = zip(_texts(base), _texts(base.in_edition(label)), strict=True)
    return {ours: theirs for ours, theirs in pairs if ours != theirs}


def _texts(assignment: Assignment) -> Iterator[str]:
    yield from (item.prompt for item in assignment.manifest.written)
    for marking in assignment.solution.rubric.questions.values():
        yield from (marking.model_answer, *(each.text for each in marking.criteria))
        yield from (each.note for each in marking.criteria)


def snapshot_of(batch: Batch) -> Snapshot:
    assignment, register, summaries = batch.assignment, batch.register, batch.summaries
    options, labels = batch.job.options, batch.job.options.labels
    scored = {key: each for key, each in summaries.items() if each.has_score}
    in_any = sorted({each.edition for each in scored.values()})
    kept = (each.key for id in register.students for each in register.log.decided(Published, id))
    results = chain(scored.values(), filter(None, map(batch.store.summary, kept)))
    paper = Paper(
        name=assignment.name,
        manifest=assignment.manifest,
        rubric=assignment.solution.rubric,
        autograded=next((each.worth for each in results), {}),
        wordings={label: _wording(assignment, label) for label in (*labels, *in_any)},
        mistakes=assignment.solution.mistakes,
        given_sources=given_sources(assignment),
        data=assignment.in_use.model_copy(update={"edition": ", ".join(options.editions)}),
    )
    latest = (own[-1] for own in map(register.live_attempts, register.students) if own)
    keys = (batch.keys.get(each.student, {}).get(each.id) for each in latest)
    notices = [
        f"Edition {label} is on {counted(count, 'upload')}, and this class has "
        f"{', '.join(labels)}. If it was handed out too, run this again with an --edition for each."
        for label, count in sorted(Counter(scored[k].edition for k in keys if k in scored).items())
        if label not in labels
    ]
    notices += assignment.solution.stale_mistakes
    if unconfined := sum(each.unconfined for each in summaries.values()):
        notices.append(f"With --trust, {counted(unconfined, 'upload')} ran unconfined.")
    # An old stamp on one student's work tells of an edition that others may have copied from.
    others = OtherKeys(assignment, [*labels, *options.past_editions, *in_any])
    flags = {k: own for k, e in scored.items() if (own := others.flags(e.numbers, e.edition))}
    snapshot = Snapshot(paper=paper, keys=batch.keys, flags=flags, notices=notices)
    snapshot.reused = sum(batch.fresh.keys().isdisjoint(e.values()) for e in batch.keys.values())
    snapshot.graded_now = len(batch.keys) - snapshot.reused
    return snapshot
