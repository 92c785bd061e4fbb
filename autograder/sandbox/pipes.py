"""The parent's ends of a child's pipes. Neither a write nor a read can hold the parent up."""

import os
import select
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import IO, Protocol

from autograder.sandbox import frames

PIPE_BYTES = 2**16


class Pipes(Protocol):
    def post(self, body: bytes) -> None:
        """Begin to send this."""

    def collect(self, seconds: float, limit: int) -> bytes | None:
        """The next body, or None if it is not there in time. Raises EOFError or OSError."""

    def close(self) -> None: ...


class PolledPipes:
    def __init__(self, requests: int, replies: int) -> None:
        self.requests, self.replies = requests, replies
        self.unsent, self.received = memoryview(b""), bytearray()
        os.set_blocking(requests, False)
        self.wait_to_write = _waiter(requests, to_write=True)
        self.wait_to_read = _waiter(replies, to_write=False)

    def post(self, body: bytes) -> None:
        self.unsent = memoryview(frames.frame(body))

    def collect(self, seconds: float, limit: int) -> bytes | None:
        deadline, received = time.monotonic() + seconds, self.received
        while self.unsent:
            try:
                self.unsent = self.unsent[os.write(self.requests, self.unsent) :]
            except BlockingIOError:
                if not self.wait_to_write(deadline):
                    return None
        start = frames.HEADER_BYTES
        while len(received) < start or len(received) < (
            end := start + frames.size_in(received[:start], limit)
        ):
            if not self.wait_to_read(deadline):
                return None
            if not (piece := os.read(self.replies, PIPE_BYTES)):
                raise EOFError
            received += piece
        body = bytes(memoryview(received)[start:end])
        del received[:end]
        return body

    def close(self) -> None:
        os.close(self.requests)
        os.close(self.replies)


def _waiter(descriptor: int, to_write: bool) -> Callable[[float], object]:
    """What it returns is true if the pipe is ready by the deadline."""
    assert sys.platform != "win32"
    poller = select.poll()
    poller.register(descriptor, select.POLLOUT if to_write else select.POLLIN)
    return lambda deadline: poller.poll(1000 * max(0, deadline - time.monotonic()))


class ThreadedPipes:
    """Slower, but Windows cannot poll a pipe."""

    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        self.requests, self.replies = requests, replies
        self.courier = ThreadPoolExecutor(1)
        self.awaited: Future[bytes] | None = None

    def post(self, body: bytes) -> None:
        self.courier.submit(frames.send, self.requests, body)  # if it fails, the read does too

    def collect(self, seconds: float, limit: int) -> bytes | None:
        future = self.awaited or self.courier.submit(frames.receive, self.replies, limit)
        self.awaited = None if wait([future], seconds).done else future
        return None if self.awaited else future.result()

    def close(self) -> None:
        # Queued behind any exchange, which the child's death brings to an end.
        for stream in (self.requests, self.replies):
            self.courier.submit(stream.close)
        self.courier.shutdown(wait=False)
