"""Spreading uploads over worker processes, here or on a Dask cluster."""

import atexit
import importlib
import threading
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, suppress
from functools import cache
from itertools import islice

from autograder.classroom.batch.job import Job, UploadGrader
from autograder.classroom.batch.record import without_score
from autograder.classroom.model.results import Outcome, Record
from autograder.errors import GraderFault, Refused
from autograder.pools import process_pool
from autograder.submission.reading import Files

CONNECT_SECONDS, WORKER_SECONDS = 15, 120

Uploads = Iterator[tuple[str, Files, str]]  # each with its key, and the roster's edition for it
Records = Generator[tuple[str, Record], None, None]

# Each thread has a pool of one process, so that a process that dies takes one upload with it.
_pools: dict[int, Executor] = {}


def grade(job: Job, uploads: Uploads) -> Records:
    """In the order in which they are finished."""
    if job.cluster:
        yield from _on_cluster(job.cluster, job, uploads)
    elif job.processes == 1:
        with closing(UploadGrader(job)) as grader:
            yield from ((key, grader.grade(files, edition)) for key, files, edition in uploads)
    else:
        threads = ThreadPoolExecutor(job.processes)
        try:
            yield from _feed(threads, lambda: job.processes, job, uploads)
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
