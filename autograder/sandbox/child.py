"""The parent's side of one child: send a request, and wait for a sound reply or a limit."""

import contextlib
import os
import signal
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from autograder.errors import GraderFault, Refused
from autograder.sandbox import messages, wire
from autograder.sandbox.frames import Garbled
from autograder.sandbox.launcher import Process
from autograder.sandbox.messages import Message
from autograder.sandbox.usage import resident_bytes, seconds_queued
from autograder.sandbox.values import Letters

START_SECONDS = 120
SECONDS_TO_SAY_WHERE = 0.5
MAX_IDLE_BYTES = 48 * 2**20  # beyond what it started with
MAX_STRETCH = 5  # how far waiting for a core may stretch a time limit
BRIEF_SECONDS = 0.01  # most calls are over sooner, and need no look at the scheduler's records

Line = tuple[str, int, str]  # file, line number, function
Lender = Callable[[str, int, bytes], bytes]  # function, handle, arguments -> the answer


@dataclass
class Failure:
    """An exception's type, or why the child ended: a limit's name, "exit N", "signal N"."""

    kind: str
    text: str = ""
    lines: list[Line] = field(default_factory=list)
    fatal: bool = False

    @property
    def is_costly(self) -> bool:
        """Too much so to go on with other calls, or to go through again."""
        return self.fatal or self.kind.endswith(("MemoryError", "TooLarge"))


@dataclass
class Reply:
    value: Any = None
    printed: str = ""
    files: dict[str, bytes] = field(default_factory=dict)
    failure: Failure | None = None
    seconds: float | None = None  # inside the code that was called, by the child's own account


class Countdown:
    """A time limit that leaves out the time for which the child waits for a core."""

    def __init__(self, pid: int, seconds: float) -> None:
        self.pid, self.seconds, self.started = pid, seconds, time.monotonic()
        self.queued: float | None = None

    def next_wait(self) -> float:
        """Nothing, or less, once the time is up."""
        elapsed = time.monotonic() - self.started
        if self.queued is None:
            if elapsed < BRIEF_SECONDS:
                return min(BRIEF_SECONDS, self.seconds - elapsed)
            self.queued = seconds_queued(self.pid)
        elif elapsed >= self.seconds:
            excused = seconds_queued(self.pid) - self.queued
            return min(self.seconds + excused, MAX_STRETCH * self.seconds) - elapsed
        return self.seconds - elapsed


class Child:
    def __init__(self, process: Process, reply_bytes: int) -> None:
        self.process, self.pipes, self.reply_bytes = process, process.pipes, reply_bytes
        self.alive = True
        self.count = 0
        body = None
        with contextlib.suppress(EOFError):
            body = self.pipes.collect(START_SECONDS, reply_bytes)
        if body is None:
            self.close()
            raise GraderFault("A process for student code did not start.")
        if "refused" in (greeting := wire.decode(body)):
            self.close()
            raise Refused(greeting["refused"])
        self.pid: int = greeting["pid"]
        self.initial_bytes = resident_bytes(self.pid)

    def make_way(self) -> None:
        """End it if it sits on much memory, or each idle module could hold the limit at once."""
        if self.alive and resident_bytes(self.pid) - self.initial_bytes > MAX_IDLE_BYTES:
            self.close()

    def post(self, request: dict[str, Any]) -> None:
        """Each item of `each` is a method of `Worker` and its arguments, and gets its own reply."""
        self.count += 1
        order = {**request, "id": self.count, "reply_bytes": self.reply_bytes}
        self.pipes.post(messages.pack_order(order))

    def next_reply(self, seconds: float, lender: Lender | None = None) -> Reply:
        countdown = Countdown(self.pid, seconds)
        while (wait := countdown.next_wait()) > 0:
            try:
                if (body := self.pipes.collect(wait, self.reply_bytes)) is None:
                    continue
                message = messages.unpack(body)
                if not (lender and message.kind == messages.LOAN):
                    return self.read(message)
            except (EOFError, OSError):
                return Reply(failure=Failure(self.close(explain=True), fatal=True))
            except (Garbled, wire.TooLarge) as error:
                self.close()
                return Reply(failure=Failure(type(error).__name__, fatal=True))
            self.pipes.post(lender(message.text, message.number, message.payload))
        return self.interrupt()

    def interrupt(self) -> Reply:
        lines: list[Line] = []
        if sys.platform != "win32":
            with contextlib.suppress(Exception):  # the line is a courtesy; the child may be stuck
                os.kill(self.pid, signal.SIGUSR1)
                body = self.pipes.collect(SECONDS_TO_SAY_WHERE, self.reply_bytes)
                failure = self.read(messages.unpack(body or b"")).failure
                lines = failure.lines if failure else []
        self.close()
        return Reply(failure=Failure("time", lines=lines, fatal=True))

    def read(self, message: Message) -> Reply:
        kind, number, seconds, printed, payload = message
        if number != self.count:
            raise Garbled
        value = payload if kind == messages.BYTES else wire.decode(payload, Letters)
        match kind, value:
            case messages.VALUE | messages.BYTES, _:
                return Reply(value, printed, seconds=seconds)
            case messages.VALUE_AND_FILES, [returned, dict(files)] if all(
                isinstance(name, str) and isinstance(content, bytes)
                for name, content in files.items()
            ):
                return Reply(returned, printed, files, seconds=seconds)
            case messages.ERROR, {"type": str(name), "text": str(text), "lines": list(lines)} if (
                all(map(_is_line, lines))
            ):
                failure = Failure(name[:80], text[:2000], lines[:11])
                return Reply(printed=printed, failure=failure, seconds=seconds)
        raise Garbled

    def close(self, explain: bool = False) -> str:
        if not self.alive:
            return ""
        self.alive = False
        cause = self.process.end(explain)
        self.pipes.close()
        return cause


def _is_line(line: Any) -> bool:
    return isinstance(line, tuple) and list(map(type, line)) == [str, int, str]
