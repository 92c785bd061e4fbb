"""Grading uploads: in this process, in several, or on a Dask cluster."""

import atexit
import gc
import importlib
import sys
import threading
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import version
from itertools import islice
from pathlib import Path

from autograder.classroom.batch.record import make_record, without_score
from autograder.classroom.model.summaries import Outcome, Record
from autograder.classroom.names import digest
from autograder.classroom.settings import Options
from autograder.course.assignment import Assignment
from autograder.course.layout import PACKAGE
from autograder.errors import GraderFault, Refused
from autograder.grading.editions import EditionGraders, hold_if_not_given
from autograder.grading.grader import Grader
from autograder.pools import process_pool
from autograder.sandbox.launcher import Launcher
from autograder.submission.reading import Files

LIBRARIES = ("numpy", "matplotlib")
UNMARKED = ("handout.md", "rubric.toml", "correct")  # no mark from the checks depends on these
CONNECT_SECONDS, WORKER_SECONDS = 15, 120

Uploads = Iterator[tuple[str, Files, str]]  # each with its key, and the roster's edition for it
Records = Generator[tuple[str, Record], None, None]

# Each thread has a pool of one process, so that a process that dies takes one upload with it.
_pools: dict[int, Executor] = {}


@dataclass(frozen=True)
class Job:
    """What every worker needs to know."""

    options: Options
    private: tuple[Path, ...]  # what students' code must not read
    grader_digest: str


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
        self.job, self.options, self.assignment = job, job.options, job.options.assignment()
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
        self.launcher = Launcher(private, self.options.trust)
        self.launcher.expect(self.assignment.solution.files.values(), many_pictures=True)
        make_grader = partial(Grader, self.launcher, pictures=True)
        self.graders = EditionGraders(self.assignment, self.options.labels, make_grader)

    def grade(self, files: Files, edition: str = "") -> Record:
        """A fault that one upload brings out costs only that upload's result."""
        try:
            work = self.graders.grade(files, edition)
            hold_if_not_given(work, self.options.labels)
            work.result.trust = self.options.trust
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


def grade(job: Job, uploads: Uploads) -> Records:
    """In the order in which they are finished."""
    if address := job.options.cluster:
        yield from _on_cluster(address, job, uploads)
    elif job.options.jobs == 1:
        with closing(UploadGrader(job)) as grader:
            yield from ((key, grader.grade(files, edition)) for key, files, edition in uploads)
    else:
        threads = ThreadPoolExecutor(job.options.jobs)
        try:
            yield from _feed(threads, lambda: job.options.jobs, job, uploads)
        finally:
            threads.shutdown(cancel_futures=True)
            close_pools()


def grade_in_process(job: Job, files: Files, edition: str) -> Record:
    """The task of a thread. pytest needs a process to itself."""
    thread = threading.get_ident()
    for _ in range(2):
        if thread not in _pools:
            _pools[thread] = process_pool(1)
        try:
            return _pools[thread].submit(_grade, job, files, edition).result()
        except BrokenProcessPool:
            _pools.pop(thread).shutdown()
    return without_score(Outcome.FAULT, "The process that was grading this upload died.")


def _grade(job: Job, files: Files, edition: str) -> Record:
    return _grader_for(job).grade(files, edition)


@cache
def _grader_for(job: Job) -> UploadGrader:
    grader = UploadGrader(job)
    atexit.register(grader.close)
    return grader


def close_pools() -> None:
    while _pools:
        _pools.popitem()[1].shutdown()


def _feed(threads: Executor, count: Callable[[], int], job: Job, uploads: Uploads) -> Records:
    """Only a few uploads are in memory at once."""
    running: dict[Future[Record], str] = {}
    while True:
        for key, files, edition in islice(uploads, max(0, count() + 2 - len(running))):
            running[threads.submit(grade_in_process, job, files, edition)] = key
        if not running:
            return
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            try:
                record = future.result()
            except (Refused, GraderFault):
                raise
            except Exception as error:  # Dask gives up on a task that outlives several workers
                record = without_score(Outcome.FAULT, f"{type(error).__name__}: {error}")
            yield running.pop(future), record


def _on_cluster(address: str, job: Job, uploads: Uploads) -> Records:
    try:
        distributed = importlib.import_module("distributed")
    except ImportError as error:
        raise Refused("--cluster needs Dask: install this package's [cluster] extra.") from error
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise Refused(f"No Dask scheduler answers at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, WORKER_SECONDS)
            client.run(close_pools)
        except Exception as error:
            raise Refused(
                f"The cluster at {address} has no worker with this package installed: {error}"
            ) from error
        try:
            threads = client.get_executor(pure=False)
            yield from _feed(threads, lambda: sum(client.nthreads().values()), job, uploads)
        finally:
            with suppress(Exception):
                client.run(close_pools, on_error="ignore")
