"""Process pools for grading on several cores."""

import gc
import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor

# A new process must import nothing from the working folder, which may be a student's.
ENVIRONMENT = {"PYTHONSAFEPATH": "1", "OPENBLAS_NUM_THREADS": "1"}
_starting = threading.Lock()


def process_pool(count: int) -> ProcessPoolExecutor:
    """Its processes have started, and end when this one does, however it ends."""
    multiprocessing.current_process().daemon = False  # Dask's workers could start none otherwise
    with _starting:
        earlier = dict(os.environ)
        os.environ.update(ENVIRONMENT)
        try:
            pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _follow_parent)
            for _ in range(count):
                pool.submit(int)  # a pool starts a process for each of its first tasks
        finally:
            for name in ENVIRONMENT.keys() - earlier.keys():
                del os.environ[name]
            os.environ.update(earlier)
    return pool


def _follow_parent() -> None:
    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(1)

    gc.set_threshold(50_000)  # as in the command itself
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C needs no traceback from each process
    threading.Thread(target=leave_with_parent, daemon=True).start()
