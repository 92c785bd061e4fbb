"""Keeping totals, reports and upload files in step with the marks.

That takes time in proportion to the class, so a process of low priority does it, and no marker
waits. It reads the log for itself, and so finishes its work even if the site is killed.
"""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
import traceback
from dataclasses import replace
from pathlib import Path
from subprocess import PIPE

from pydantic import BaseModel

from autograder.classroom.lms.route import Upload
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.outputs import write_outputs
from autograder.errors import Refused

PAUSE_SECONDS = 1
BEHIND = "Marks are saved, but the totals, reports and upload files are behind: {}"


class Progress(BaseModel):
    uploads: list[Upload] = []  # without their content
    warnings: list[str] = []
    problem: str = ""
    actions: int = 0  # of the log, that the files take in


class Writer:
    """Each line sent to the process asks it to catch up, and it answers with how far it got."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.progress = folder, Progress()
        self._process = self._start()
        self._lock, self._stopping = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._keep_up, daemon=True)
        self._thread.start()

    def write_now(self) -> Progress:
        with self._lock:
            if self._process.poll() is not None:
                self._process = self._start()
            assert self._process.stdin and self._process.stdout
            try:
                self._process.stdin.write(b"\n")
                self.progress = Progress.model_validate_json(self._process.stdout.readline())
            except (OSError, ValueError):
                self.progress = Progress(problem=BEHIND.format("their process has ended."))
            return self.progress

    def _start(self) -> "subprocess.Popen[bytes]":
        """In a group of its own, since Ctrl-C is for the site alone."""
        command = [sys.executable, "-P", "-m", __name__, str(self.folder)]
        return subprocess.Popen(command, bufsize=0, stdin=PIPE, stdout=PIPE, process_group=0)

    def _keep_up(self) -> None:
        pause = 0.0
        while not self._stopping.wait(pause):
            started = time.monotonic()
            self.write_now()
            # So that a large class does not keep a core busy for as long as someone is marking.
            pause = max(PAUSE_SECONDS, 3 * (time.monotonic() - started))

    def close(self) -> None:
        self._stopping.set()
        self._thread.join()
        self.write_now()
        self._process.communicate()


def _follow(cohort: Cohort) -> None:
    progress, written = Progress(), None
    while True:
        is_last = not sys.stdin.readline()
        try:
            cohort.refresh()
            if (state := (cohort.snapshot.generation, len(cohort.log.actions))) != written:
                overview = write_outputs(cohort)
                uploads = [replace(each, content=b"") for each in overview.uploads]
                progress = Progress(uploads=uploads, warnings=overview.warnings, actions=state[1])
                written = state
        except (Refused, OSError) as error:
            progress.problem = BEHIND.format(error)
        except Exception as error:
            if not progress.problem:
                traceback.print_exc()
            progress.problem = BEHIND.format(f"a fault of the grader ({error!r}).")
        if is_last:
            return
        with contextlib.suppress(OSError):  # the site has gone
            os.write(sys.stdout.fileno(), f"{progress.model_dump_json()}\n".encode())


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(5)
    with Cohort(Path(sys.argv[1])) as opened:
        _follow(opened)
