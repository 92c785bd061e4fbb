"""The envelopes in which values travel. The values themselves are `wire`'s business.

A child trusts its parent, so orders are simply marshalled. The parent trusts no child, so what
comes back has a fixed header.
"""

import marshal
import struct
from typing import Any, NamedTuple

from autograder.sandbox.frames import Garbled

HEADER = struct.Struct("<cqdI")
VALUE, VALUE_AND_FILES, BYTES, ERROR, LOAN = b"v", b"f", b"b", b"e", b"l"
NO_HANDLE = -1


class Message(NamedTuple):
    kind: bytes
    number: int  # of the request that it answers; for a loan, of the handle to call
    seconds: float  # inside the code that was called
    text: str  # what that code printed; for a loan, the function's name
    payload: bytes


def pack(kind: bytes, number: int, seconds: float, text: str, payload: bytes) -> bytes:
    spelled = text.encode(errors="replace")
    return b"".join((HEADER.pack(kind, number, seconds, len(spelled)), spelled, payload))


def unpack(body: bytes) -> Message:
    try:
        kind, number, seconds, length = HEADER.unpack_from(body)
        text = body[HEADER.size : (end := HEADER.size + length)].decode()
    except (struct.error, UnicodeDecodeError) as error:
        raise Garbled from error
    if end > len(body):
        raise Garbled
    return Message(kind, number, seconds, text, body[end:])


def pack_order(order: dict[str, Any]) -> bytes:
    return marshal.dumps(order)


def unpack_order(body: bytes) -> dict[str, Any]:
    """Only ever called in a child."""
    order: dict[str, Any] = marshal.loads(body)
    return order
