"""Plain data as length-prefixed JSON. Whatever a child sends is hostile until it is decoded."""

import json
import math
import numbers
from base64 import b64decode, b64encode
from collections import deque
from collections.abc import Callable, Iterator, Mapping, MappingView
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from typing import IO, Any

import numpy as np

from autograder.sandbox.values import Drawn, File, Handle, Opaque

MAX_CONTAINERS = 500_000  # an empty list takes 2 bytes to send and 60 to hold
MAX_ITEMS = 5_000_000
MAX_DEPTH = 150
PLAIN = {type(None), bool, float, str}
ARRAY_KINDS = "biufc"

Convert = Callable[[Any], Any]


class TooLarge(Exception):
    pass


class Garbled(Exception):
    pass


def _opaque(value: Any) -> Opaque:
    return Opaque(type(value).__name__)


def pack(value: Any, convert: Convert = _opaque, depth: int = 0) -> Any:
    """`value` in JSON's types. `convert` turns an object of any other kind into one that packs."""
    if type(value) in PLAIN:
        return value
    if type(value) is int:
        return value if value.bit_length() < 10_000 else {"opaque": "huge int"}
    if depth > MAX_DEPTH:
        raise TooLarge

    def inner(item: Any) -> Any:
        return pack(item, convert, depth + 1)

    match value:
        case list():
            return _pack_list(value, inner)
        case tuple():
            return {"tuple": _pack_list(list(value), inner)}
        case dict() | Mapping():
            return {"dict": [_pack_list(list(part), inner) for part in (value, value.values())]}
        case np.ndarray() if value.dtype.kind in ARRAY_KINDS and value.ndim:
            if value.size > MAX_ITEMS:
                raise TooLarge
            array = np.asarray(value)
            return {"array": [array.dtype.str, array.shape, b64encode(array.tobytes()).decode()]}
        case np.ndarray():
            return inner(value.tolist())
        case str():
            return str.__str__(value)
        case np.bool_():
            return bool(value)
        case numbers.Integral():
            return int(value)
        case numbers.Real() | Decimal():
            return float(value)
        case numbers.Complex():
            return {"complex": [float(value.real), float(value.imag)]}
        case bytes():
            return {"bytes": b64encode(value).decode()}
        case set() | frozenset():
            return {"set": inner(list(value))}
        case range() | deque() | MappingView() | Iterator():
            return inner(list(islice(value, MAX_ITEMS + 1)))  # type: ignore[arg-type]
        case File():
            return {"file": [value.name, value.content]}
        case Handle():
            return {"handle": value.number}
        case Drawn():
            return {"drawn": [inner(value.shown), inner(value.picture)]}
        case Opaque():
            return {"opaque": value.type_name}
    return inner(convert(value))


def _pack_list(items: list[Any], inner: Convert) -> Any:
    if len(items) > MAX_ITEMS:
        raise TooLarge
    # Sequences of 100,000 letters are common, and travel far faster as one string.
    if items and isinstance(items[0], str):
        with suppress(TypeError):
            if len(letters := "".join(items)) == len(items) and all(items):
                return {"letters": letters}
    return [item if type(item) in PLAIN else inner(item) for item in items]


def _unpack(tagged: dict[str, Any]) -> Any:
    match list(tagged.items()):
        case [("dict", [list(keys), list(values)])]:
            return dict(zip(keys, values, strict=True))
        case [("letters", str(letters))] if len(letters) <= MAX_ITEMS:
            return list(letters)
        case [("tuple", list(items))]:
            return tuple(items)
        case [("set", list(items))]:
            return frozenset(items)
        case [("array", [str(dtype), list(shape), str(data)])]:
            cells = math.prod(max(1, int(side)) for side in shape[:32])
            if np.dtype(dtype).kind in ARRAY_KINDS and cells <= MAX_ITEMS and 0 < len(shape) < 32:
                return np.frombuffer(bytearray(b64decode(data)), dtype).reshape(shape)
        case [("complex", [float(real), float(imaginary)])]:
            return complex(real, imaginary)
        case [("bytes", str(data))]:
            return b64decode(data)
        case [("file", [str(name), str(content)])]:
            return File(name, content)
        case [("handle", int(number))]:
            return Handle(number)
        case [("drawn", [shown, picture])]:
            return Drawn(shown, picture)
        case [("opaque", str(type_name))]:
            return Opaque(type_name[:80])
    raise Garbled


def encode(message: dict[str, Any], convert: Convert = _opaque) -> bytes:
    body = json.dumps(pack(message, convert), separators=(",", ":")).encode()
    return len(body).to_bytes(8, "big") + body


def send(stream: IO[bytes], frame: bytes) -> None:
    stream.write(frame)
    stream.flush()


def receive(stream: IO[bytes], limit: float = math.inf) -> dict[str, Any]:
    """The next message, or EOFError. A sender keeps to `limit` unless it has been tampered with."""
    header = stream.read(8)
    size = int.from_bytes(header, "big")
    if len(header) == 8 and size > limit:
        raise Garbled
    body = stream.read(size) if len(header) == 8 else b""
    if len(header) < 8 or len(body) < size:
        raise EOFError
    if body.count(b"[") + body.count(b"{") > MAX_CONTAINERS:
        raise TooLarge
    try:
        message = json.loads(body, object_hook=_unpack)
    except Exception as error:  # numpy, base64 and json each have their own ways to object
        raise Garbled from error
    if not isinstance(message, dict) or not _is_shallow(message, body):
        raise Garbled
    return message


def _is_shallow(message: dict[str, Any], body: bytes) -> bool:
    """Whether code that recurses over `message` is safe."""
    if body.count(b"[") <= MAX_DEPTH:
        return True
    level: list[Any] = [message]
    for _ in range(MAX_DEPTH + 2):
        level = [
            child
            for parent in level
            for child in _children(parent)
            if isinstance(child, dict | list | tuple | frozenset | Drawn)
        ]
    return not level


def _children(value: Any) -> Any:
    if isinstance(value, Drawn):
        return [value.shown, value.picture]
    return [*value, *value.values()] if isinstance(value, dict) else value
