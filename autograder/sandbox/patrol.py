"""Watching what each child's process group takes, and ending it at a limit. Runs in the warden."""

import contextlib
import os
import signal
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from autograder.sandbox import usage


@dataclass
class Ward:
    pid: int
    folder: str
    limits: dict[str, Any]
    initial_bytes: int
    cause: str = ""  # why it ended: a limit's name, "exit N" or "signal N"
    inspected_at: int | None = None  # on its own processor clock, while it is alone in its group

    def excess(self, pids: list[int], shared_bytes: int) -> str:
        limits = self.limits
        if len(pids) > limits["processes"]:
            return "processes"
        # The kernel limits each process; this limits their sum.
        memory = sum(max(0, usage.resident_bytes(pid) - shared_bytes) for pid in pids)
        if memory > limits["memory_mb"] * usage.MB:
            return "memory"
        return "scratch" if usage.scratch_exceeds(self.folder, self.initial_bytes, limits) else ""

    def ending(self, wait: bool = False) -> str:
        state = os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOWAIT | (0 if wait else os.WNOHANG))
        if state is None:
            return ""
        return f"{'exit' if state.si_code == os.CLD_EXITED else 'signal'} {state.si_status}"

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)


class Patrol:
    """It skips only what cannot have changed since its last round."""

    def __init__(self) -> None:
        self.groups: dict[int, list[int]] = {}
        self.listed_at: int | None = None  # the newest process when `groups` was made
        self.knows_newest = False  # some sandboxes make that number up

    def notice_fork(self, pid: int) -> None:
        self.knows_newest = self.knows_newest or usage.newest_process() == pid

    def make_round(self, wards: Iterable[Ward], shared_bytes: int) -> None:
        newest = usage.newest_process() if self.knows_newest else None
        if newest is None or newest != self.listed_at:
            self.groups, self.listed_at = usage.process_groups(), newest
        for ward in wards:
            pids = self.groups.get(ward.pid, [])
            clock = usage.processor_time(ward.pid) if pids == [ward.pid] else None
            if not ward.cause and (clock is None or clock != ward.inspected_at):
                ward.inspected_at = clock
                ward.cause = ward.ending() or ward.excess(pids, shared_bytes)
                if ward.cause:
                    ward.kill()
