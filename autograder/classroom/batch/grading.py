"""Getting every attempt a result: from the cache where nothing has changed, or by grading."""

from contextlib import closing
from pathlib import Path

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from autograder.classroom.batch import workers
from autograder.classroom.batch.job import Job
from autograder.classroom.batch.record import without_score
from autograder.classroom.model.attempts import Register
from autograder.classroom.model.results import Outcome, Record, Summary
from autograder.classroom.model.store import Store
from autograder.classroom.names import digest
from autograder.errors import Refused
from autograder.files import write_atomically


class Batch:
    """Withdrawn attempts too, since the site can restore them, and grades nothing."""

    def __init__(self, register: Register, job: Job, store: Store, attachments: Path) -> None:
        self.job, self.store, self.attachments = job, store, attachments
        self.keys: dict[str, dict[str, str]] = {}  # by student and attempt
        self.summaries: dict[str, Summary] = {}  # by key
        self.fresh: dict[str, tuple[str, str]] = {}  # the files and edition of each to be graded
        for id, known in register.log.known_students().items():
            for attempt in (e for e in register.attempts(id) if e.files and not known.became):
                work = [known.edition, attempt.team or id, attempt.files]  # a team's is graded once
                key = digest(repr([job.grader_digest, job.editions, *work]), {})
                self.keys.setdefault(id, {})[attempt.id] = key
                self.fresh[key] = attempt.files, known.edition

    def reuse(self) -> None:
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
