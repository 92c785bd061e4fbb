"""The grader's end of one child: send a request, and wait for a sound reply or a limit."""

import contextlib
import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import psutil

from autograder.errors import GraderFault, Refused
from autograder.sandbox import wire
from autograder.sandbox.clock import TICK_SECONDS, Stalled, Stopwatch
from autograder.sandbox.launcher import Started

MAX_IDLE_BYTES = 48 * 2**20  # beyond what it started with

Line = tuple[str, int, str]  # file, line number, function


@dataclass
class Failure:
    """An exception's type, or why the child ended: a limit's name, "exit N", "signal N"."""

    kind: str
    text: str = ""
    lines: list[Line] = field(default_factory=list)
    fatal: bool = False
    values: str = ""  # those on the student's own line, in words
    bases: list[str] = field(default_factory=list)  # the names of an exception's base classes

    @classmethod
    def read(cls, described: Any) -> "Failure | None":
        """From a child, so it could be anything."""
        match described:
            case {"kind": str(kind), "text": str(text), "lines": list(lines)} if all(
                isinstance(each, tuple) and list(map(type, each)) == [str, int, str]
                for each in lines
            ):
                values = str(described.get("values", ""))[:600]
                bases = bases[:50] if isinstance(bases := described.get("bases"), list) else []
                return cls(kind[:80], text[:2000], lines[:11], values=values, bases=bases)
        return None

    @property
    def is_costly(self) -> bool:
        """Too costly to go on with other cases, or to make the call again."""
        return self.fatal or self.kind.endswith(("MemoryError", "TooLarge", "Endless"))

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
    trace: Any = None  # if one was asked for
    repeatable: bool = False  # for a stand-in: whether the same call always gets this reply


# Answers what a child asks before it replies, such as a stand-in's call. None if it is no question.
Answerer = Callable[[dict[str, Any]], Reply | None]


class Connection:
    """Reading and writing block. A second thread watches the time, and ends the child at it."""

    def __init__(self, child: Started, reply_bytes: int) -> None:
        self.child, self.reply_bytes = child, reply_bytes
        self.alive, self.request_id = True, 0
        try:
            greeting = wire.decode(wire.receive(child.replies))  # no student code has run yet
        except EOFError as error:
            self.close()
            raise GraderFault("A process for student code did not start.") from error
        if "refused" in greeting:
            self.close()
            raise Refused(greeting["refused"])
        self.watch = Stopwatch(psutil.Process(greeting["pid"]))
        self.most_idle_bytes = self.watch.process.memory_info().rss + MAX_IDLE_BYTES
        threading.Thread(target=self.keep_time, daemon=True).start()

    def keep_time(self) -> None:
        while self.alive:
            time.sleep(TICK_SECONDS)
            with self.watch.lock:
                if self.watch.is_running:
                    self.watch.tick()

    def ask(self, request: dict[str, Any], limit: float, answer: Answerer | None = None) -> Reply:
        """Have the child's `Worker` carry out `request`, at a cost of `limit` seconds at most."""
        self.request_id += 1
        request = {"do": request, "id": self.request_id, "reply_bytes": self.reply_bytes}
        (watch := self.watch).start(limit)
        try:
            reply = self.converse(request, answer)
        except (EOFError, OSError):
            reply = Reply(failure=Failure(self.close(), fatal=True))
        except (wire.Garbled, wire.TooLarge) as error:
            reply = Reply(failure=Failure(type(error).__name__, fatal=True))
        except BaseException:
            self.close()
            raise
        finally:
            watch.stop()
        if watch.is_up:
            lines = reply.failure.lines if reply.failure else []
            reply = Reply(failure=Failure("time", lines=lines, fatal=True))
        elif self.alive and self.child.is_overfull():  # found now, it is this function's fault
            reply = Reply(failure=Failure("scratch", fatal=True))
        if reply.failure and reply.failure.fatal:
            self.close()
        if watch.has_stalled:
            raise Stalled
        reply.seconds, reply.excused_seconds = max(watch.seconds, 0), watch.excused
        return reply

    def converse(self, outgoing: Any, answer: Answerer | None) -> Reply:
        """Before it replies, a child may have any number of questions answered."""
        while True:
            message = self.exchange(wire.encode(outgoing))
            if not (answer and (reply := answer(message))):
                return _as_reply(message)
            self.watch.in_stand_ins += reply.seconds + reply.excused_seconds
            outgoing = {"printed": reply.printed, "repeatable": reply.repeatable}
            if reply.failure:
                outgoing["reason"] = f"{reply.failure.kind}: {reply.failure.text[:200]}"
                outgoing["raised"] = [reply.failure.kind, *reply.failure.bases]
            else:
                outgoing["value"] = wire.encode(reply.value)

    def exchange(self, body: bytes) -> dict[str, Any]:
        self.watch.pass_turn(to_child=True)
        with contextlib.suppress(BrokenPipeError):  # it may have left a last message
            wire.send(self.child.requests, body)
        body = wire.receive(self.child.replies, self.reply_bytes)
        self.watch.pass_turn(to_child=False)
        match wire.decode(body):
            case {"id": int(number), "overhead": float(overhead)} as message if (
                number == self.request_id and 0 <= overhead < math.inf
            ):
                self.watch.overhead = overhead
                return dict(message)
        raise wire.Garbled

    def close_if_large(self) -> None:
        """For an idle child. Otherwise each of a submission's could hold the memory limit."""
        with contextlib.suppress(psutil.Error):
            if self.alive and self.watch.process.memory_info().rss > self.most_idle_bytes:
                self.close()

    def close(self) -> str:
        """Returns why the child ended."""
        if not self.alive:
            return ""
        self.alive = False
        cause = self.child.end()
        for stream in (self.child.requests, self.child.replies):
            with contextlib.suppress(OSError):
                stream.close()
        return cause


def _as_reply(message: Any) -> Reply:
    match message:
        case {"value": bytes(value), "printed": str(printed), "files": dict(files)} if all(
            isinstance(name, str) and isinstance(content, bytes) for name, content in files.items()
        ):
            return Reply(wire.decode(value), printed, files, trace=message.get("trace"))
        case {"failure": described, "printed": str(printed)} if failure := Failure.read(described):
            return Reply(printed=printed, failure=failure, trace=message.get("trace"))
    raise wire.Garbled
