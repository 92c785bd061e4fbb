"""How much time a call has cost, measured so that neither load nor a pause can add to it.

A student pays for processor time, and for time that their code spends asleep or blocked. Sleep is
found by looking at the child once a tick, so it does not grow while the grader is stopped.
"""

import contextlib
import ctypes
import math
import signal
import sys
import threading
import time

import psutil

from autograder.errors import GraderFault

HAS_STATES = sys.platform == "linux"  # elsewhere, a sleeping process is said to be running
# Asked for another process's times, Wine gives those of the one that asks. Its threads' are right.
IS_WINE = sys.platform == "win32" and hasattr(ctypes.CDLL("ntdll"), "wine_get_version")
RESOLUTION = 0.01  # the system counts processor time in these
TICK_SECONDS = 0.05
LONGEST_TICK = 0.25  # a longer gap means that the grader itself was not running
SECONDS_TO_SAY_WHERE = 0.5
# A child that neither sleeps nor gets a hundredth of a core for this long is given up on.
PATIENCE_SECONDS, LEAST_SHARE = 30, 0.01
# Stand-ins are free, but a loop that calls them for ever has to end too.
STAND_IN_FACTOR = 10


class Stalled(GraderFault):
    def __str__(self) -> str:
        return (
            f"The code made no progress for {PATIENCE_SECONDS} seconds. The machine may be "
            f"overloaded, or the code may wait for something, as time.sleep() does. That cannot "
            f"be told from here, so there is no mark. Grade it again."
        )


class Stopwatch:
    """Times a child's requests, one at a time, and ends the child if one costs too much."""

    def __init__(self, process: psutil.Process) -> None:
        self.process, self.is_running, self.lock = process, False, threading.Lock()
        self.reading, self.read_at = 0.0, -math.inf

    def read(self, max_age: float) -> float:
        """The child's processor time. To ask the system takes longer than most calls do."""
        if time.monotonic() - self.read_at > max_age:
            self.read_at, self.reading = time.monotonic(), _processor_seconds([self.process])
        return self.reading

    def start(self, limit: float) -> None:
        # From the last reading, so that none of a run of quick calls goes uncharged.
        self.at_start, self.last_tick, self.limit = self.read(TICK_SECONDS), time.monotonic(), limit
        self.computing = self.sleeping = self.waiting = 0.0  # waiting includes the other two
        self.overhead = 0.0  # the grader's own work in the child, by the child's account
        self.in_stand_ins = 0.0  # what their answers have cost other children
        self.is_childs_turn = self.was_asleep = self.has_stalled = False
        self.interrupted_at: float | None = None  # by `spent`
        self.is_running = True

    @property
    def spent(self) -> float:
        return self.computing + self.sleeping

    @property
    def seconds(self) -> float:
        """What the student is charged."""
        return self.spent - self.overhead

    @property
    def excused(self) -> float:
        return self.overhead + self.in_stand_ins

    @property
    def is_up(self) -> bool:
        is_past = self.seconds > self.limit or self.excused > STAND_IN_FACTOR * self.limit
        return is_past or self.interrupted_at is not None or self.has_stalled

    def pass_turn(self, to_child: bool) -> None:
        self.is_childs_turn, self.was_asleep = to_child, False

    def stop(self) -> None:
        with self.lock:
            self.is_running = False
        self.computing = max(self.computing, self.read(RESOLUTION) - self.at_start)

    def tick(self) -> None:
        now = time.monotonic()
        self.measure(min(now - self.last_tick, LONGEST_TICK))
        self.last_tick = now
        explained = self.spent + self.in_stand_ins
        if not self.is_up and self.waiting > PATIENCE_SECONDS + explained / LEAST_SHARE:
            self.has_stalled = True
        if self.is_up:
            with contextlib.suppress(psutil.Error):
                self.end_child()

    def measure(self, seconds: float) -> None:
        family, is_asleep, before = [self.process], False, self.computing
        with contextlib.suppress(psutil.Error):
            if HAS_STATES and self.is_childs_turn and _is_asleep(self.process):
                family += self.process.children(recursive=True)  # it may be waiting for these
                is_asleep = all(map(_is_asleep, family))
        self.computing = max(self.computing, _processor_seconds(family) - self.at_start)
        if not HAS_STATES:  # a child that does not run although a core is free must be asleep
            has_free_core = min(psutil.cpu_percent(percpu=True)) < 50
            is_asleep = self.is_childs_turn and self.computing == before and has_free_core
        if self.is_childs_turn:
            self.waiting += seconds
        if is_asleep and self.was_asleep:  # and it has sent nothing in between
            self.sleeping += seconds
        self.was_asleep = is_asleep

    def end_child(self) -> None:
        """It is first asked which line it has reached, where the system has a signal for that."""
        if sys.platform != "win32" and not self.has_stalled:
            if self.interrupted_at is None:
                self.interrupted_at, self.waiting = self.spent, 0
                self.process.send_signal(signal.SIGUSR1)
            is_stuck = self.spent > self.interrupted_at + SECONDS_TO_SAY_WHERE
            if not is_stuck and self.waiting < PATIENCE_SECONDS:
                return
        for process in (self.process, *self.process.children(recursive=True)):
            process.kill()


def _processor_seconds(family: list[psutil.Process]) -> float:
    total = 0.0
    for process in family:
        with contextlib.suppress(psutil.Error):
            if IS_WINE:
                total += sum(each.user_time + each.system_time for each in process.threads())
            else:
                used = process.cpu_times()
                total += used.user + used.system + used.children_user + used.children_system
    return total


def _is_asleep(process: psutil.Process) -> bool:
    """Waiting for a core or for the disk is not sleep."""
    states = {psutil.Process(thread.id).status() for thread in process.threads()}
    return states <= {psutil.STATUS_SLEEPING, psutil.STATUS_ZOMBIE}
