"""How much time a call has cost, measured so that neither load nor a pause can add to it.

A student pays for processor time, and for time that their code spends asleep or blocked. Sleep is
found by looking at the child once a tick, so it does not grow while the grader is stopped.
"""

import contextlib
import sys
import time

import psutil

from autograder.errors import GraderFault

TICK_SECONDS = 0.05
LONGEST_TICK = 0.25  # a longer gap means that the grader itself was not running
# A child that neither sleeps nor gets a hundredth of a core for this long is given up on.
PATIENCE_SECONDS, LEAST_SHARE = 30, 0.01
# Stand-ins are free, but a loop that calls them for ever has to end too.
STAND_IN_FACTOR = 10


class Stalled(GraderFault):
    """Whether the work or the machine is to blame cannot be told, so there is no mark."""


class Stopwatch:
    """Times one request, which may cost `limit` seconds."""

    def __init__(self, process: psutil.Process, limit: float) -> None:
        self.process, self.limit = process, limit
        self.at_start = _processor_seconds([process])
        self.computing = self.sleeping = 0.0
        self.overhead = 0.0  # the grader's own work in the child, by the child's account
        self.in_stand_ins = 0.0  # what their answers have cost other children
        self.waited, self.last_look, self.was_asleep = 0.0, time.monotonic(), False

    @property
    def seconds(self) -> float:
        """What the student is charged."""
        return self.computing + self.sleeping - self.overhead

    @property
    def excused(self) -> float:
        return self.overhead + self.in_stand_ins

    @property
    def is_up(self) -> bool:
        return self.seconds > self.limit or self.excused > STAND_IN_FACTOR * self.limit

    def heard(self, overhead: float) -> None:
        """The child has sent a message."""
        self.overhead, self.was_asleep = overhead, False
        self.look_at([self.process])

    def tick(self) -> None:
        """The child has been silent for a tick."""
        family, is_asleep = [self.process], False
        with contextlib.suppress(psutil.Error):
            if _is_asleep(self.process):  # perhaps only while its own subprocesses work
                family += self.process.children(recursive=True)
                is_asleep = all(map(_is_asleep, family))
        gap = self.look_at(family)
        if is_asleep and self.was_asleep:
            self.sleeping += gap
        self.was_asleep = is_asleep

    def look_at(self, family: list[psutil.Process]) -> float:
        """Returns the time since the last look."""
        self.computing = max(self.computing, _processor_seconds(family) - self.at_start)
        now = time.monotonic()
        gap, self.last_look = min(now - self.last_look, LONGEST_TICK), now
        self.waited += gap
        explained = self.computing + self.sleeping + self.in_stand_ins
        if self.waited > PATIENCE_SECONDS + explained / LEAST_SHARE:
            raise Stalled(
                f"The code made no progress for {PATIENCE_SECONDS} seconds. The machine may be "
                f"overloaded, or the code may wait for something, as time.sleep() does. That "
                f"cannot be told from here, so there is no mark. Grade it again."
            )
        return gap


def _processor_seconds(family: list[psutil.Process]) -> float:
    total = 0.0
    for process in family:
        with contextlib.suppress(psutil.Error):
            used = process.cpu_times()
            total += used.user + used.system + used.children_user + used.children_system
    return total


def _is_asleep(process: psutil.Process) -> bool:
    """Waiting for a core or for the disk is not sleep. Only Linux tells them apart."""
    if sys.platform != "linux":
        return False
    states = {psutil.Process(thread.id).status() for thread in process.threads()}
    return states <= {psutil.STATUS_SLEEPING, psutil.STATUS_ZOMBIE}
