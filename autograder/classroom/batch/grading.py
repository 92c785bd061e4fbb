"""Getting every attempt a result: from the cache where nothing has changed, or by grading."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from autograder.classroom.batch.job import Job
from autograder.classroom.batch.record import without_score
from autograder.classroom.batch.workers import Deliver, Uploads
from autograder.classroom.model.attempts import Register
from autograder.classroom.model.decisions import Attempt
from autograder.classroom.model.results import Outcome, Record, Summary
from autograder.classroom.model.store import Store
from autograder.classroom.names import digest
from autograder.errors import Refused
from autograder.files import write_atomically

Runner = Callable[[Job, Uploads, Deliver], None]


@dataclass
class Graded:
    keys: dict[str, dict[str, str]] = field(default_factory=dict)  # by student and attempt
    summaries: dict[str, Summary] = field(default_factory=dict)  # by key
    fresh: set[str] = field(default_factory=set)  # the keys of those on which checks ran

    def count(self, is_fresh: bool) -> int:
        """Of students with any fresh result, or with none."""
        return sum(self.fresh.isdisjoint(own.values()) != is_fresh for own in self.keys.values())


def grade_attempts(
    register: Register, job: Job, store: Store, attachments: Path, runner: Runner
) -> Graded:
    """Withdrawn ones too, since the site can restore them, and grades nothing."""
    graded, waiting = Graded(), dict[str, dict[str, str]]()  # files, by edition and key
    for attempt, edition in _attempts(register):
        owner = attempt.team or attempt.student  # a team's upload is graded once
        key = digest(repr([job.grader_digest, job.editions, edition, owner, attempt.files]), {})
        graded.keys.setdefault(attempt.student, {})[attempt.id] = key
        kept = graded.summaries.get(key) or store.summary(key)
        if kept and not store.is_stale(key) and _is_usable(kept, attachments):
            graded.summaries[key] = kept
        else:
            waiting.setdefault(edition, {})[key] = attempt.files
    console = Console(stderr=True)
    progress = Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
        refresh_per_second=2,
        redirect_stdout=False,
    )
    bar = progress.add_task("Grading", total=sum(map(len, waiting.values())))

    def deliver(key: str, record: Record) -> None:
        for name, content in record.attachments.items():
            write_atomically(attachments / name, content)
        store.put(key, record)
        graded.summaries[key] = record.summary
        graded.fresh.add(key)
        progress.advance(bar)

    def read(own: dict[str, str]) -> Uploads:
        for key, files in own.items():
            try:
                yield key, store.archive.files(files)
            except Refused as refusal:
                deliver(key, without_score(Outcome.FAULT, str(refusal)))

    with progress:
        for edition, own in waiting.items():
            uploads = read(own)
            if first := next(uploads, None):  # with nothing to grade, no process starts
                runner(replace(job, edition=edition), chain([first], uploads), deliver)
    return graded


def _attempts(register: Register) -> Iterator[tuple[Attempt, str]]:
    for id, known in register.log.known_students().items():
        for attempt in () if known.became else register.attempts(id):
            if attempt.files:
                yield attempt, known.edition


def _is_usable(summary: Summary, attachments: Path) -> bool:
    """A refusal or a fault may be down to the machine, so it is always tried again."""
    files = {link.file for answer in summary.write_ups.answers.values() for link in answer.links}
    return summary.has_score and all((attachments / file).exists() for file in files)
