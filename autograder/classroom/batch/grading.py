"""Getting every student a summary: from the store where nothing has changed, or by grading."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from autograder.classroom.batch.job import Job, digest
from autograder.classroom.batch.workers import Deliver, Uploads
from autograder.classroom.model.results import Outcome, Record, Summary
from autograder.classroom.model.store import Store
from autograder.classroom.student import Student
from autograder.classroom.tree import own_folder, read_parts
from autograder.course.manifest import Limits
from autograder.errors import Refused
from autograder.files import write_atomically

Runner = Callable[[Job, Uploads, Deliver], None]


@dataclass
class Graded:
    summaries: dict[Student, Summary] = field(default_factory=dict)
    keys: dict[Student, str] = field(default_factory=dict)  # of their records in the store
    uploads: dict[Student, str] = field(default_factory=dict)  # a digest of the files alone
    reused: int = 0
    fresh: int = 0


def grade_students(
    students: Sequence[Student],
    job: Job,
    limits: Limits,
    store: Store,
    attachments: Path,
    runner: Runner,
) -> Graded:
    graded = Graded()
    owners: dict[str, list[Student]] = {}  # of each upload that is being graded
    delivered: dict[str, Summary] = {}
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
    bar = progress.add_task("Grading", total=len(students))

    def settle(student: Student, summary: Summary) -> None:
        graded.summaries[student] = summary
        progress.advance(bar)

    def is_usable(summary: Summary) -> bool:
        """A refusal or a fault may be down to the machine, so it is always tried again."""
        links = (link for answer in summary.write_ups.answers.values() for link in answer.links)
        files = {link.file for link in links}
        return summary.has_score and all((attachments / file).exists() for file in files)

    def changed() -> Uploads:
        for student in students:
            if student.parts is None:
                settle(student, Summary(outcome=Outcome.ABSENT))
                continue
            try:
                files = read_parts(own_folder(student.parts, job.name), limits)
            except Refused as refusal:
                settle(student, Summary(outcome=Outcome.REFUSED, cause=str(refusal)))
                continue
            except Exception as error:  # one upload must not stop the others
                settle(student, Summary(outcome=Outcome.FAULT, cause=repr(error)))
                continue
            if not any(files.values()):
                settle(student, Summary(outcome=Outcome.EMPTY))
                continue
            upload = graded.uploads[student] = digest("", files)
            owner = student.team or student.id
            key = graded.keys[student] = digest(
                f"{job.grader_digest}{job.editions}{owner}{upload}", {}
            )
            if key in owners:  # a team's upload is graded once
                owners[key].append(student)
            elif key in delivered:
                graded.fresh += 1
                settle(student, delivered[key])
            elif (kept := store.summary(key)) and is_usable(kept):
                graded.reused += 1
                settle(student, kept)
            else:
                owners[key] = [student]
                yield key, files

    def deliver(key: str, record: Record) -> None:
        for name, content in record.attachments.items():
            write_atomically(attachments / name, content)
        store.put(key, record)
        delivered[key] = record.summary
        for student in owners.pop(key):
            graded.fresh += 1
            settle(student, record.summary)

    with progress:
        uploads = changed()
        if first := next(uploads, None):  # with nothing to grade, no process starts
            runner(job, chain([first], uploads), deliver)
    graded.summaries = {student: graded.summaries[student] for student in students}
    return graded
