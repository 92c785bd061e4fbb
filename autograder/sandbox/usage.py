"""Measuring what a child's process group takes of the machine. Linux only."""

import contextlib
import mmap
import os
import time
from collections.abc import Mapping
from typing import Any

MB = 2**20
CPUCLOCK_SCHED = 2


def process_groups() -> dict[int, list[int]]:
    groups: dict[int, list[int]] = {}
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        with contextlib.suppress(OSError):
            groups.setdefault(os.getpgid(pid), []).append(pid)
    return groups


def _field(path: str, index: int) -> int:
    """One number of a file in /proc; 0 where the system does not say."""
    try:
        with open(path, "rb", buffering=0) as file:
            return int(file.read(200).split()[index])
    except (OSError, IndexError):
        return 0


def resident_bytes(pid: int) -> int:
    return _field(f"/proc/{pid}/statm", 1) * mmap.PAGESIZE


def mapped_bytes(pid: int) -> int:
    return _field(f"/proc/{pid}/statm", 0) * mmap.PAGESIZE


def seconds_queued(pid: int) -> float:
    """How long the process has waited for a core."""
    return _field(f"/proc/{pid}/schedstat", 1) / 1e9


def newest_process() -> int:
    """The number that was last given to a process or a thread."""
    return _field("/proc/loadavg", 4)


def processor_time(pid: int) -> int | None:
    """For all of its threads, in nanoseconds."""
    try:
        return time.clock_gettime_ns(~pid << 3 | CPUCLOCK_SCHED)  # as clock_getcpuclockid does
    except OSError:
        return None


def scratch_exceeds(folder: str, initial_bytes: int, limits: Mapping[str, Any]) -> bool:
    max_bytes = initial_bytes + int(limits["scratch_mb"] * MB)
    max_files: int = 2 * limits["submission_files"]
    pending = [folder]
    while pending and max_bytes >= 0 and max_files >= 0:
        try:
            for entry in os.scandir(pending.pop()):
                max_files -= 1
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
                else:
                    max_bytes -= entry.stat(follow_symlinks=False).st_size
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:  # too deep or unreadable: it could hide anything
            return True
    return max_bytes < 0 or max_files < 0
