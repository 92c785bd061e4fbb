"""The limits on a child and all the processes that it starts, but for time. Linux only."""

import contextlib
import ctypes
import os
import resource
import signal
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import psutil

from autograder.sandbox.launcher import Scratch

LIBC = ctypes.CDLL(None, use_errno=True)


def prctl(option: int, *values: int) -> None:
    if LIBC.prctl(option, *map(ctypes.c_ulong, (*values, 0, 0, 0, 0)[:4])):
        raise OSError(ctypes.get_errno(), f"prctl({option}) failed")


def apply_limits(limits: dict[str, Any]) -> None:
    """In the child. The kernel enforces these, for each process by itself."""
    in_use = psutil.Process().memory_info().vms
    for kind, wanted in (
        (resource.RLIMIT_AS, in_use + limits["memory_mb"] * 2**20),
        (resource.RLIMIT_FSIZE, limits["scratch_mb"] * 2**20),
        (resource.RLIMIT_NOFILE, 128),
        (resource.RLIMIT_CORE, 0),
    ):
        ceiling = resource.getrlimit(kind)[1]
        value = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (value, value))
    # Where the machine itself runs short, the kernel should end the child and not the grader.
    with contextlib.suppress(OSError), open("/proc/self/oom_score_adj", "wb", buffering=0) as file:
        file.write(b"1000")


@dataclass
class ProcessGroup:
    """A child, with all the processes that it has started."""

    pid: int
    scratch: Scratch
    limits: dict[str, Any]
    shared_bytes: int  # the fork server's memory, which each process seems to hold too
    cause: str = ""  # why it ended: a limit's name, "exit N" or "signal N"

    def broken_limit(self, pids: list[int]) -> str:
        if len(pids) > self.limits["processes"]:
            return "processes"
        if len(pids) > 1 and sum(map(self.own_bytes, pids)) > self.limits["memory_mb"] * 2**20:
            return "memory"
        return "scratch" if self.scratch.is_overfull() else ""

    def own_bytes(self, pid: int) -> int:
        try:
            return max(0, psutil.Process(pid).memory_info().rss - self.shared_bytes)
        except psutil.Error:
            return 0

    def ending(self, wait: bool = False) -> str:
        state = os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOWAIT | (0 if wait else os.WNOHANG))
        if state is None:
            return ""
        return f"{'exit' if state.si_code == os.CLD_EXITED else 'signal'} {state.si_status}"

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)


def enforce_limits(groups: Collection[ProcessGroup]) -> None:
    """In the fork server, for each group as a whole."""
    members: dict[int, list[int]] = {}
    for pid in psutil.pids():
        with contextlib.suppress(OSError):
            members.setdefault(os.getpgid(pid), []).append(pid)
    for group in groups:
        if not group.cause:
            group.cause = group.ending() or group.broken_limit(members.get(group.pid, []))
            if group.cause:
                group.kill()
