"""The limits on a child's process group as a whole, which the kernel does not enforce."""

import contextlib
import os
import signal
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import psutil

from autograder.sandbox.scratch import Scratch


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
    members: dict[int, list[int]] = {}
    for pid in psutil.pids():
        with contextlib.suppress(OSError):
            members.setdefault(os.getpgid(pid), []).append(pid)
    for group in groups:
        if not group.cause:
            group.cause = group.ending() or group.broken_limit(members.get(group.pid, []))
            if group.cause:
                group.kill()
