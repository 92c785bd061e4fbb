"""The parent's side of one child: send a request, and wait for a sound reply or a limit."""

import contextlib
import os
import signal
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Any

from autograder.errors import GraderFault, Refused
from autograder.sandbox import wire
from autograder.sandbox.launcher import Process
from autograder.sandbox.usage import resident_bytes, seconds_queued

START_SECONDS = 120
SECONDS_TO_SAY_WHERE = 0.5
MAX_IDLE_BYTES = 48 * 2**20  # beyond what it started with
MAX_STRETCH = 5  # how far waiting for a core may stretch a time limit

Line = tuple[str, int, str]  # file, line number, function
Lender = Callable[[dict[str, Any]], dict[str, Any]]


@dataclass
class Failure:
    """An exception's type, or why the child ended: a limit's name, "exit N", "signal N"."""

    kind: str
    text: str = ""
    lines: list[Line] = field(default_factory=list)
    fatal: bool = False


@dataclass
class Reply:
    value: Any = None
    printed: str = ""
    files: dict[str, bytes] = field(default_factory=dict)
    failure: Failure | None = None
    seconds: float = 0  # inside student code


class Child:
    def __init__(self, process: Process, reply_bytes: int, lender: Lender | None = None) -> None:
        self.process, self.reply_bytes, self.lender = process, reply_bytes, lender
        self.alive = True
        self.count = 0
        # Pipes have no time-outs on every system, so a thread does the waiting.
        self.courier = ThreadPoolExecutor(1)
        try:
            greeting = self.courier.submit(wire.receive, process.replies).result(START_SECONDS)
        except (EOFError, TimeoutError) as error:
            self.close()
            raise GraderFault("A process for student code did not start.") from error
        if "refused" in greeting:
            self.close()
            raise Refused(greeting["refused"])
        self.pid: int = greeting["pid"]
        self.initial_bytes = resident_bytes(self.pid)

    def make_way(self) -> None:
        """End it if it sits on much memory, or each idle module could hold the limit at once."""
        if self.alive and resident_bytes(self.pid) - self.initial_bytes > MAX_IDLE_BYTES:
            self.close()

    def ask(self, request: dict[str, Any], seconds: float) -> Reply:
        self.count += 1
        message = {**request, "id": self.count, "reply_bytes": self.reply_bytes}
        started = time.monotonic()
        reply = self.converse(message, seconds)
        elapsed = time.monotonic() - started
        reply.seconds = reply.seconds if 0 < reply.seconds < elapsed else elapsed
        return reply

    def converse(self, message: dict[str, Any], seconds: float) -> Reply:
        started, queued = time.monotonic(), seconds_queued(self.pid)

        def remaining() -> float:
            elapsed = time.monotonic() - started
            excused = seconds_queued(self.pid) - queued
            return min(seconds - elapsed + excused, MAX_STRETCH * seconds - elapsed)

        allowance = seconds
        while True:
            future = self.courier.submit(self.exchange, wire.encode(message))
            while not wait([future], max(allowance, 0)).done:
                if (allowance := remaining()) <= 0:
                    return self.interrupt(future)
            try:
                answer = future.result()
                if "borrow" not in answer or self.lender is None:
                    return self.validate(answer)
            except (EOFError, OSError):
                return Reply(failure=Failure(self.close(explain=True), fatal=True))
            except (wire.Garbled, wire.TooLarge) as error:
                self.close()
                return Reply(failure=Failure(type(error).__name__, fatal=True))
            message = self.lender(answer)
            if (allowance := remaining()) <= 0:
                self.close()
                return Reply(failure=Failure("time", fatal=True))

    def exchange(self, frame: bytes) -> dict[str, Any]:
        wire.send(self.process.requests, frame)
        return wire.receive(self.process.replies, self.reply_bytes)

    def interrupt(self, future: Future[dict[str, Any]]) -> Reply:
        lines: list[Line] = []
        if sys.platform != "win32":
            with contextlib.suppress(Exception):  # the line is a courtesy; the child may be stuck
                os.kill(self.pid, signal.SIGUSR1)
                failure = self.validate(future.result(SECONDS_TO_SAY_WHERE)).failure
                lines = failure.lines if failure else []
        self.close()
        return Reply(failure=Failure("time", lines=lines, fatal=True))

    def validate(self, answer: dict[str, Any]) -> Reply:
        seconds = answer.get("seconds")
        seconds = seconds if isinstance(seconds, float) else 0
        match {"files": {}, **answer}:
            case {"id": int(number)} if number != self.count:
                pass
            case {"id": int(), "printed": str(printed), "value": value, "files": dict(files)}:
                if all(isinstance(k, str) and isinstance(v, bytes) for k, v in files.items()):
                    return Reply(value, printed, files, seconds=seconds)
            case {
                "id": int(),
                "printed": str(printed),
                "error": {"type": str(kind), "text": str(text), "lines": list(lines)},
            } if all(map(_is_line, lines)):
                failure = Failure(kind[:80], text[:2000], lines[:11])
                return Reply(printed=printed, failure=failure, seconds=seconds)
        raise wire.Garbled

    def close(self, explain: bool = False) -> str:
        if not self.alive:
            return ""
        self.alive = False
        cause = self.process.end(explain)
        # Queued behind any exchange, which the child's death brings to an end.
        for stream in (self.process.requests, self.process.replies):
            self.courier.submit(stream.close)
        self.courier.shutdown(wait=False)
        return cause


def _is_line(line: Any) -> bool:
    return isinstance(line, tuple) and list(map(type, line)) == [str, int, str]
