"""The grader's end of one child: send a request, and wait for a sound reply or a limit."""

import contextlib
import math
import signal
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import psutil

from autograder.errors import GraderFault, Refused
from autograder.sandbox import wire
from autograder.sandbox.clock import TICK_SECONDS, Stalled, Stopwatch
from autograder.sandbox.launcher import Started
from autograder.sandbox.values import Handle

START_SECONDS = 120
SECONDS_TO_SAY_WHERE = 0.5
MAX_IDLE_BYTES = 48 * 2**20  # beyond what it started with

Line = tuple[str, int, str]  # file, line number, function


@dataclass
class Failure:
    """An exception's type, or why the child ended: a limit's name, "exit N", "signal N"."""

    kind: str
    text: str = ""
    lines: list[Line] = field(default_factory=list)
    fatal: bool = False

    @property
    def is_costly(self) -> bool:
        """Too costly to go on with other cases, or to make the call again."""
        return self.fatal or self.kind.endswith(("MemoryError", "TooLarge"))

    @property
    def is_time_out(self) -> bool:
        return self.fatal and "time" in self.kind


@dataclass
class Reply:
    value: Any = None
    printed: str = ""
    files: dict[str, bytes] = field(default_factory=dict)
    failure: Failure | None = None
    seconds: float = 0  # what the call is charged
    excused_seconds: float = 0  # what it has cost besides, in stand-ins and in the grader's work


# Answers a stand-in, given the part's name, a function that it returned (or None), and arguments.
Answerer = Callable[[str, Handle | None, bytes], Reply]


class Connection:
    def __init__(self, child: Started, reply_bytes: int) -> None:
        self.child, self.reply_bytes = child, reply_bytes
        self.alive, self.request_id = True, 0
        # A thread reads and writes, so that a child that does neither cannot hold the grader up.
        self.thread = ThreadPoolExecutor(1)
        self.awaited = self.thread.submit(wire.receive, child.replies)
        ticks = range(round(START_SECONDS / TICK_SECONDS))
        if not any(_is_done(self.awaited) for _ in ticks) or self.awaited.exception():
            self.close()
            raise GraderFault("A process for student code did not start.")
        if "refused" in (greeting := wire.decode(self.awaited.result())):
            self.close()
            raise Refused(greeting["refused"])
        self.process = psutil.Process(greeting["pid"])
        self.initial_bytes = self.process.memory_info().rss

    def ask(self, request: dict[str, Any], limit: float, answer: Answerer | None = None) -> Reply:
        """Have the child's `Worker` carry out `request`, at a cost of `limit` seconds at most."""
        self.request_id += 1
        request = {**request, "id": self.request_id, "reply_bytes": self.reply_bytes}
        watch = Stopwatch(self.process, limit)
        try:
            reply = self.converse(request, watch, answer)
        except (EOFError, OSError):
            reply = Reply(failure=Failure(self.close(), fatal=True))
        except (wire.Garbled, wire.TooLarge) as error:
            self.close()
            reply = Reply(failure=Failure(type(error).__name__, fatal=True))
        except Stalled:
            self.close()
            raise
        if self.alive and self.child.is_overfull():
            self.close()  # or the watchdog would end it in another function's time
            reply = Reply(failure=Failure("scratch", fatal=True))
        reply.seconds, reply.excused_seconds = max(watch.seconds, 0), watch.excused
        return reply

    def converse(self, outgoing: Any, watch: Stopwatch, answer: Answerer | None) -> Reply:
        """Before it replies, a child may have any number of its stand-ins' calls answered."""
        while True:
            self.awaited = self.thread.submit(self.exchange, wire.encode(outgoing))
            message = self.next_message(watch)
            if message is None or watch.is_up:
                return self.interrupt()
            match message:
                case {"part": str(part), "handle": None | Handle(), "arguments": bytes()} if answer:
                    reply = answer(part, message["handle"], message["arguments"])
                case _:
                    return _as_reply(message)
            watch.in_stand_ins += reply.seconds + reply.excused_seconds
            outgoing = {} if reply.failure else {"value": reply.value, "printed": reply.printed}

    def exchange(self, body: bytes) -> bytes:
        wire.send(self.child.requests, body)
        return wire.receive(self.child.replies, self.reply_bytes)

    def next_message(self, watch: Stopwatch) -> dict[str, Any] | None:
        """None if the time is up first."""
        while not _is_done(self.awaited):
            watch.tick()
            if watch.is_up:
                return None
        match wire.decode(self.awaited.result()):
            case {"id": int(number), "overhead": float(overhead)} as message if (
                number == self.request_id and 0 <= overhead < math.inf
            ):
                watch.heard(overhead)
                return dict(message)
        raise wire.Garbled

    def interrupt(self) -> Reply:
        """End a call whose time is up, after asking which line it has reached."""
        lines: list[Line] = []
        if sys.platform != "win32":
            with contextlib.suppress(Exception):  # the line is a courtesy; the child may be stuck
                if self.awaited.done():
                    replies = self.child.replies
                    self.awaited = self.thread.submit(wire.receive, replies, self.reply_bytes)
                self.process.send_signal(signal.SIGUSR1)
                message = self.next_message(Stopwatch(self.process, SECONDS_TO_SAY_WHERE))
                if failure := _as_reply(message).failure:
                    lines = failure.lines
        self.close()
        return Reply(failure=Failure("time", lines=lines, fatal=True))

    def close_if_large(self) -> None:
        """For an idle child. Otherwise each of a submission's could hold the memory limit."""
        with contextlib.suppress(psutil.Error):
            if self.alive and self.process.memory_info().rss - self.initial_bytes > MAX_IDLE_BYTES:
                self.close()

    def close(self) -> str:
        """Returns why the child ended."""
        if not self.alive:
            return ""
        self.alive = False
        cause = self.child.end()
        # Queued behind any exchange, which the child's death brings to an end.
        for stream in (self.child.requests, self.child.replies):
            self.thread.submit(stream.close)
        self.thread.shutdown(wait=False)
        return cause


def _is_done(future: Future[bytes]) -> bool:
    """Waits for a tick at most."""
    with contextlib.suppress(TimeoutError):
        future.exception(TICK_SECONDS)
    return future.done()


def _as_reply(message: Any) -> Reply:
    match message:
        case {"value": bytes(value), "printed": str(printed), "files": dict(files)} if all(
            isinstance(name, str) and isinstance(content, bytes) for name, content in files.items()
        ):
            return Reply(wire.decode(value), printed, files)
        case {
            "failure": {"kind": str(kind), "text": str(text), "lines": list(lines)},
            "printed": str(printed),
        } if all(map(_is_line, lines)):
            return Reply(printed=printed, failure=Failure(kind[:80], text[:2000], lines[:11]))
    raise wire.Garbled


def _is_line(line: Any) -> bool:
    return isinstance(line, tuple) and list(map(type, line)) == [str, int, str]
