"""Running a command, and measuring its wall time and its whole process tree's memory."""

import contextlib
import os
import resource
import subprocess
import sys
import time
from pathlib import Path

import psutil

SAMPLE_SECONDS = 0.05


def start(command: list[object], folder: Path, cores: int | None) -> psutil.Popen:
    """`command` is one of this environment's programs, with its arguments."""
    programs = Path(sys.executable).parent
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    return psutil.Popen(
        [programs / str(command[0]), *map(str, command[1:])],
        cwd=folder,
        env=os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: os.sched_setaffinity(0, allowed),
    )


def finish(process: psutil.Popen, command: list[object]) -> None:
    if status := process.wait():
        raise SystemExit(f"{' '.join(map(str, command))} exited with {status}")


def seconds(command: list[object], folder: Path, cores: int | None = None) -> float:
    started = time.perf_counter()
    process = start(command, folder, cores)
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)  # psutil's own wait polls
    elapsed = time.perf_counter() - started
    finish(process, command)
    return elapsed


def processor_seconds(command: list[object], folder: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    finish(start(command, folder, None), command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def seconds_and_megabytes(
    command: list[object], folder: Path, interval: float = SAMPLE_SECONDS
) -> tuple[float, float]:
    """The peak is of proportional set size, which counts a shared page once."""
    started, process, peak = time.perf_counter(), start(command, folder, None), 0
    while process.poll() is None:
        total = 0
        with contextlib.suppress(psutil.Error):
            for member in (process, *process.children(recursive=True)):
                with contextlib.suppress(psutil.Error):
                    total += member.memory_full_info().pss
        peak = max(peak, total)
        time.sleep(interval)
    elapsed = time.perf_counter() - started
    finish(process, command)
    return elapsed, peak / 2**20
