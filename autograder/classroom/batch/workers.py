"""Spreading uploads over worker processes, here or on a Dask cluster. The task is the same."""

import contextlib
import importlib
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from itertools import islice

from autograder.classroom.batch.job import Job
from autograder.classroom.batch.record import Outcome, Record, without_score
from autograder.classroom.batch.session import Deliver, Uploads
from autograder.course.layout import PACKAGE
from autograder.errors import GraderFault, Refused

CONNECT_SECONDS, WORKER_SECONDS = 15, 120


class Worker:
    """A process of its own, since a session changes the working folder and the standard streams."""

    def __init__(self, job: Job) -> None:
        settings = {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": str(PACKAGE.parent)}
        self.job = job
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "autograder.classroom.batch.session"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | settings,
        )
        self.send(job)

    def send(self, message: object) -> None:
        assert self.process.stdin
        with contextlib.suppress(BrokenPipeError):  # its last reply says why
            pickle.dump(message, self.process.stdin)
            self.process.stdin.flush()

    def grade(self, files: dict[str, bytes]) -> Record | Exception | None:
        """None if the process died. It is the grader's own, and holds no student code."""
        assert self.process.stdout
        self.send(("upload", files))
        try:
            reply: Record | Exception = pickle.load(self.process.stdout)
        except (EOFError, pickle.UnpicklingError):
            return None
        return reply

    def close(self) -> None:
        self.process.communicate()


# This process's workers, kept warm from task to task. List operations are atomic.
_idle: list[Worker] = []
_busy: list[Worker] = []


def grade_upload(job: Job, files: dict[str, bytes]) -> Record:
    for _ in range(2):
        worker = _take_worker(job)
        _busy.append(worker)
        reply = worker.grade(files)
        _busy.remove(worker)
        if isinstance(reply, Record):
            _idle.append(worker)
            return reply
        worker.close()
        if reply:
            raise reply
        if worker.process.returncode == 0:  # it was told to stop
            break
    return without_score(Outcome.FAULT, "The process that was grading this upload died.")


def _take_worker(job: Job) -> Worker:
    with contextlib.suppress(IndexError):
        while (worker := _idle.pop()).job != job:
            worker.close()
        return worker
    return Worker(job)


def close_idle_workers() -> None:
    with contextlib.suppress(IndexError):
        while True:
            _idle.pop().close()


def _feed(
    pool: Executor, room: Callable[[], int], job: Job, uploads: Uploads, deliver: Deliver
) -> None:
    """Only a few uploads are in memory at once."""
    running: dict[Future[Record], str] = {}
    while True:
        for key, files in islice(uploads, max(0, room() - len(running))):
            running[pool.submit(grade_upload, job, files)] = key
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
    pool = ThreadPoolExecutor(jobs)
    try:
        _feed(pool, lambda: jobs + 2, job, uploads, deliver)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for worker in list(_busy):
            worker.process.terminate()
        pool.shutdown()
        close_idle_workers()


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
            client.run(close_idle_workers)
        except Exception as error:
            raise Refused(
                f"The cluster at {address} has no worker with this package installed: {error}"
            ) from error
        try:
            pool = client.get_executor(pure=False)
            _feed(pool, lambda: sum(client.nthreads().values()) + 2, job, uploads, deliver)
        finally:
            with contextlib.suppress(Exception):
                client.run(close_idle_workers, on_error="ignore")
