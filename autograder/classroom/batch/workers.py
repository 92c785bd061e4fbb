"""Spreading uploads over worker processes, here or on a Dask cluster."""

import atexit
import contextlib
import importlib
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from itertools import islice

from autograder.classroom.batch.job import Job
from autograder.classroom.batch.record import without_score
from autograder.classroom.batch.upload import UploadGrader
from autograder.classroom.model.results import Outcome, Record
from autograder.errors import GraderFault, Refused
from autograder.pools import process_pool
from autograder.submission.reading import Files

CONNECT_SECONDS, WORKER_SECONDS = 15, 120

Uploads = Iterator[tuple[str, Files]]  # each with its key
Deliver = Callable[[str, Record], None]

# Each thread has a pool of one process, so that a process that dies takes one upload with it.
_pools: dict[int, Executor] = {}


def grade_in_process(job: Job, files: Files) -> Record:
    """The task of a thread. pytest needs a process to itself."""
    thread = threading.get_ident()
    for _ in range(2):
        if thread not in _pools:
            _pools[thread] = process_pool(1)
        try:
            return _pools[thread].submit(_grade, job, files).result()
        except BrokenProcessPool:
            _pools.pop(thread).shutdown()
    return without_score(Outcome.FAULT, "The process that was grading this upload died.")


def _grade(job: Job, files: Files) -> Record:
    return _grader_for(job).grade(files, job.edition)


@cache
def _grader_for(job: Job) -> UploadGrader:
    grader = UploadGrader(job)
    atexit.register(grader.close)
    return grader


def close_pools() -> None:
    while _pools:
        _pools.popitem()[1].shutdown()


def _feed(
    threads: Executor, room: Callable[[], int], job: Job, uploads: Uploads, deliver: Deliver
) -> None:
    """Only a few uploads are in memory at once."""
    running: dict[Future[Record], str] = {}
    while True:
        for key, files in islice(uploads, max(0, room() - len(running))):
            running[threads.submit(grade_in_process, job, files)] = key
        if not running:
            return
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            try:
                record = future.result()
            except (Refused, GraderFault):
                raise
            except Exception as error:  # Dask gives up on a task that outlives several workers
                record = without_score(Outcome.FAULT, f"{type(error).__name__}: {error}")
            deliver(running.pop(future), record)


def grade_here(jobs: int, job: Job, uploads: Uploads, deliver: Deliver) -> None:
    if jobs == 1:
        with contextlib.closing(UploadGrader(job)) as grader:
            for key, files in uploads:
                deliver(key, grader.grade(files, job.edition))
        return
    threads = ThreadPoolExecutor(jobs)
    try:
        _feed(threads, lambda: jobs + 2, job, uploads, deliver)
    finally:
        threads.shutdown(cancel_futures=True)
        close_pools()


def grade_on_cluster(address: str, job: Job, uploads: Uploads, deliver: Deliver) -> None:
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
            _feed(threads, lambda: sum(client.nthreads().values()) + 2, job, uploads, deliver)
        finally:
            with contextlib.suppress(Exception):
                client.run(close_pools, on_error="ignore")
