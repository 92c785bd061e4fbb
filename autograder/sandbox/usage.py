"""Measuring what a child's process group takes of the machine. Linux only."""

import contextlib
import os
from pathlib import Path


def process_groups() -> dict[int, list[int]]:
    groups: dict[int, list[int]] = {}
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        with contextlib.suppress(OSError):
            groups.setdefault(os.getpgid(pid), []).append(pid)
    return groups


def resident_bytes(pid: int) -> int:
    try:
        return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")
    except OSError:
        return 0


def seconds_queued(pid: int) -> float:
    """How long the process has waited for a core; 0 where the system does not say."""
    try:
        with open(f"/proc/{pid}/schedstat", "rb", buffering=0) as file:
            return int(file.read(100).split()[1]) / 1e9
    except (OSError, IndexError):
        return 0


def folder_exceeds(folder: str, max_bytes: int, max_files: int) -> bool:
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
