"""Grading one upload, in whichever process it is given to, and when its result still holds."""

import gc
import sys
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path

from autograder.classroom.batch.record import make_record, without_score
from autograder.classroom.model.results import Outcome, Record
from autograder.classroom.names import digest
from autograder.course.assignment import Assignment
from autograder.course.layout import PACKAGE, Course
from autograder.errors import Refused
from autograder.grading.editions import EditionGraders, hold_if_not_given
from autograder.grading.grader import Grader
from autograder.sandbox.launcher import Launcher
from autograder.submission.reading import Files

LIBRARIES = ("numpy", "matplotlib")
UNMARKED = ("handout.md", "rubric.toml", "correct")  # no mark from the checks depends on these


@dataclass(frozen=True)
class Job:
    """What every worker needs to know."""

    name: str
    course: Path | None  # None for the course that came with the program, wherever that is
    data: Path | None
    trusted: bool
    private: tuple[Path, ...]
    grader_digest: str
    editions: tuple[str, ...]  # those that the class was given
    processes: int = 1
    cluster: str | None = None  # the address of its scheduler


def grader_digest(assignment: Assignment) -> str:
    """A digest of all that a mark depends on, other than the submission."""
    files = {f"data/{name}": content for name, content in assignment.data.files.items()}
    for path in (each for each in PACKAGE.rglob("*.py") if "_course" not in each.parts):
        files[f"engine/{path.relative_to(PACKAGE).as_posix()}"] = path.read_bytes()
    for path in filter(Path.is_file, assignment.source.rglob("*")):
        parts = path.relative_to(assignment.source).parts
        if parts[0] not in UNMARKED and not any(p.startswith((".", "__pycache__")) for p in parts):
            files["/".join(("checks", *parts))] = path.read_bytes()
    versions = map(version, [*LIBRARIES, *assignment.manifest.libraries])
    return digest(repr([sys.version_info[:2], *versions]), files)


class UploadGrader:
    """Keeps the fork server and the reference's values from one upload to the next."""

    def __init__(self, job: Job) -> None:
        self.job, course = job, Course.find(job.course)
        self.assignment = Assignment(course, job.name, job.data, job.editions[0])
        if grader_digest(self.assignment) != job.grader_digest:
            raise Refused(
                "A worker has another version of the grader, the course, the data, Python or "
                "numpy than this run began with. Install the same everywhere, and run it again."
            )
        self.start()
        try:
            # Unsound checks stop the whole run, before any work is graded.
            for grader in self.graders.given.values():
                grader.require_sound_reference()
        except BaseException:
            self.close()
            raise
        gc.freeze()  # or every collection would go through all that has been loaded

    def start(self) -> None:
        private = [*self.assignment.course.private_paths, *self.job.private]
        self.launcher = Launcher(private, self.job.trusted)
        self.launcher.expect(self.assignment.solution.files.values(), many_pictures=True)
        make_grader = partial(Grader, self.launcher, pictures=True)
        self.graders = EditionGraders(self.assignment, self.job.editions, make_grader)

    def grade(self, files: Files, edition: str = "") -> Record:
        """A fault that one upload brings out costs only that upload's result."""
        try:
            work = self.graders.grade(files, edition)
            hold_if_not_given(work, self.job.editions)
            work.result.trust = self.job.trusted
            record = make_record(work.assignment, work.submission, work.result)
        except Refused as refusal:
            return without_score(Outcome.REFUSED, str(refusal))
        except Exception as error:
            record = without_score(Outcome.FAULT, f"{type(error).__name__}: {error}")
        if record.summary.outcome is Outcome.FAULT:  # the fork server may be what broke
            self.close()
            self.start()
        return record

    def close(self) -> None:
        self.launcher.close()
