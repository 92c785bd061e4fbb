"""The time that a submission's calls may take, and have taken."""

from typing import Any

from autograder.course.manifest import Manifest
from autograder.sandbox.clock import STAND_IN_FACTOR, Stalled
from autograder.sandbox.connection import Answerer, Connection, Failure, Reply

SECOND_CHANCE = 0.1  # of the time limit, for a function that has already run past it


class TimeAccount:
    """With `is_lenient`, a time-out shortens no later call's limit."""

    def __init__(self, manifest: Manifest, total_seconds: float, is_lenient: bool = False) -> None:
        self.manifest, self.total_seconds, self.is_lenient = manifest, total_seconds, is_lenient
        self.seconds = self.excused_seconds = 0.0
        self.timed_out: set[tuple[str, bool]] = set()  # what did, and whether it had stand-ins
        self.stalled: dict[str, Stalled] = {}

    @property
    def used(self) -> float:
        """Like each call, the whole has a separate allowance for stand-ins."""
        return max(self.seconds, self.excused_seconds / STAND_IN_FACTOR)

    def allow(self, seconds: float) -> None:
        """From now on, for calls that count towards no mark."""
        self.total_seconds = self.used + seconds
        self.timed_out.clear()

    def ask(
        self,
        child: Connection,
        what: str,
        request: dict[str, Any],
        answer: Answerer | None,
        has_stand_ins: bool,
    ) -> Reply:
        """Send a request under the limit that holds for `what`, and charge for it."""
        if what in self.stalled:
            raise self.stalled[what]
        if (left := self.total_seconds - self.used) <= 0:
            return Reply(failure=Failure("total time", fatal=True))
        limits = self.manifest.limits
        usual = limits.script_seconds if request["action"] == "script" else limits.call_seconds
        limit = limits.seconds_for.get(what, usual)
        # Its own parts' loops count against it, but not once they have stand-ins.
        names = [what] if has_stand_ins else [what, *self.manifest.parts_of(what)]
        again = not self.is_lenient and any((n, has_stand_ins) in self.timed_out for n in names)
        allowed = limit * SECOND_CHANCE if again else limit
        try:
            reply = child.ask(request, min(allowed, left), answer)
        except Stalled as error:
            self.stalled[what] = error
            raise
        self.seconds += reply.seconds
        self.excused_seconds += reply.excused_seconds
        if (failure := reply.failure) and failure.is_time_out:
            self.timed_out.add((what, has_stand_ins))
            failure.kind = "total time" if left < allowed else "time again" if again else "time"
            failure.text = f"{limit:g}"
        return reply
