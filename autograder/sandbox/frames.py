"""Bodies of bytes on a stream, each behind its length."""

import math
from typing import IO

HEADER_BYTES = 8


class Garbled(Exception):
    pass


def frame(body: bytes) -> bytes:
    return len(body).to_bytes(HEADER_BYTES, "big") + body


def send(stream: IO[bytes], body: bytes) -> None:
    stream.write(frame(body))
    stream.flush()


def size_in(header: bytes | bytearray, limit: float) -> int:
    """A sender keeps to `limit` unless it has been tampered with."""
    if (size := int.from_bytes(header, "big")) > limit:
        raise Garbled
    return size


def receive(stream: IO[bytes], limit: float = math.inf) -> bytes:
    """The next body, or EOFError."""
    if len(header := stream.read(HEADER_BYTES)) < HEADER_BYTES:
        raise EOFError
    if len(body := stream.read(size := size_in(header, limit))) < size:
        raise EOFError
    return body
