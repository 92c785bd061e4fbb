"""Plain data as bytes. Whatever a child sends is hostile until it is decoded.

A body is one line of JSON, then the raw bytes of its arrays in order. What JSON lacks is written
as {"": [kind, ...]}.
"""

import json
import math
import numbers
from collections import deque
from collections.abc import Callable, Iterator, Mapping, MappingView
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from typing import Any

import numpy as np

from autograder.sandbox.frames import Garbled
from autograder.sandbox.values import Drawn, File, Handle, Opaque

MAX_CONTAINERS = 500_000  # an empty list takes 2 bytes to send and 60 to hold
MAX_ITEMS = 5_000_000
MAX_DEPTH = 150
MAX_INT_BITS = 10_000
PLAIN = {type(None), bool, float, str}
FLOATS = {float, np.float64}
CONTAINERS = {list, tuple, dict, frozenset}
FEW = 4
ARRAY_KINDS = "biufc"
TAG = ""

Convert = Callable[[Any], Any]
Spell = Callable[[str], list[str]]
_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_untagged = json.JSONDecoder()


class TooLarge(Exception):
    pass


class NestingTooLarge(TooLarge):
    pass


def _opaque(value: Any) -> Opaque:
    return Opaque(type(value).__name__)


class _Packer:
    """`convert` turns an object of any other kind into one that packs."""

    def __init__(self, convert: Convert) -> None:
        self.convert = convert
        self.raw: list[bytes] = []

    def pack(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if kind in PLAIN:
            return value
        if kind is int:
            return value if value.bit_length() < MAX_INT_BITS else {TAG: ["opaque", "huge int"]}
        if (depth := depth + 1) > MAX_DEPTH:
            raise NestingTooLarge
        if isinstance(value, dict):
            return self.pack_dict(value, depth)
        if isinstance(value, list):
            return self.pack_list(value, depth)
        if isinstance(value, tuple):
            return {TAG: ["tuple", self.pack_list(list(value), depth)]}
        if isinstance(value, np.ndarray) and value.dtype.kind in ARRAY_KINDS and value.ndim:
            if value.size > MAX_ITEMS:
                raise TooLarge
            self.raw.append(np.asarray(value).tobytes())
            return {TAG: ["array", value.dtype.str, value.shape]}
        if isinstance(value, bytes):
            self.raw.append(value)
            return {TAG: ["bytes", len(value)]}
        return self.pack_other(value, depth)

    def pack_dict(self, table: Mapping[Any, Any], depth: int) -> Any:
        if len(table) > MAX_ITEMS:
            raise TooLarge
        if TAG not in table and set(map(type, table)) <= {str}:
            pack = self.pack
            return {k: v if type(v) in PLAIN else pack(v, depth) for k, v in table.items()}
        return {TAG: ["dict", *(self.pack_list(list(p), depth) for p in (table, table.values()))]}

    def pack_list(self, items: list[Any], depth: int) -> Any:
        if len(items) > MAX_ITEMS:
            raise TooLarge
        # Sequences of 100,000 letters are common, and travel far faster as one string.
        if len(items) > FEW and isinstance(items[0], str):
            with suppress(TypeError):
                if len(letters := "".join(items)) == len(items) and all(items):
                    return {TAG: ["letters", letters]}
        kinds = set(map(type, items))
        if len(items) > FEW and kinds <= FLOATS:  # writing out their digits is slow
            self.raw.append(np.array(items, float).tobytes())
            return {TAG: ["floats", len(items)]}
        if kinds <= PLAIN or (kinds == {int} and max(map(int.bit_length, items)) < MAX_INT_BITS):
            return items[:]
        return [item if type(item) in PLAIN else self.pack(item, depth) for item in items]

    def pack_other(self, value: Any, depth: int) -> Any:
        match value:
            case float():
                return float(value)
            case str():
                return str.__str__(value)
            case np.bool_():
                return bool(value)
            case np.integer() | numbers.Integral():
                return self.pack(int(value), depth)
            case Handle():
                return {TAG: ["handle", value.number]}
            case File():
                return {TAG: ["file", value.name, value.content]}
            case Drawn():
                return {TAG: ["drawn", *(self.pack(part, depth) for part in vars(value).values())]}
            case Opaque():
                return {TAG: ["opaque", value.type_name]}
            case np.ndarray():
                return self.pack(value.tolist(), depth)
            case Mapping():
                return self.pack_dict(value, depth)
            case numbers.Real() | Decimal():
                return float(value)
            case numbers.Complex():
                return {TAG: ["complex", float(value.real), float(value.imag)]}
            case set() | frozenset():
                return {TAG: ["set", self.pack_list(list(value), depth)]}
            case range() | deque() | MappingView() | Iterator():
                return self.pack_list(list(islice(value, MAX_ITEMS + 1)), depth)  # type: ignore[arg-type]
        return self.pack(self.convert(value), depth)


class _LoopCutter(_Packer):
    """Slower, for a value that holds itself, as a tree does whose nodes know their parents."""

    def __init__(self, convert: Convert) -> None:
        super().__init__(convert)
        self.around: list[int] = []

    def pack(self, value: Any, depth: int) -> Any:
        if isinstance(value, dict | list) and id(value) in self.around:
            return {TAG: ["opaque", f"circular {type(value).__name__}"]}
        self.around.append(id(value))
        packed = super().pack(value, depth)
        self.around.pop()
        return packed


def encode(value: Any, convert: Convert = _opaque) -> bytes:
    try:
        packed = (packer := _Packer(convert)).pack(value, 0)
    except NestingTooLarge:
        packed = (packer := _LoopCutter(convert)).pack(value, 0)
    line = _to_json(packed)
    return b"".join([line.encode(), b"\n", *packer.raw])


def decode(body: bytes, spell: Spell = list) -> Any:
    end = body.find(b"\n") % (len(body) + 1)
    line, rest = body[:end], memoryview(body)[end + 1 :]
    if (containers := line.count(b"[") + line.count(b"{")) > MAX_CONTAINERS:
        raise TooLarge
    taken = 0

    def take(size: int) -> memoryview:
        """Each byte is handed out once, so a value is never larger than its body."""
        nonlocal taken
        if not 0 <= size <= len(rest) - taken:
            raise Garbled
        taken += size
        return rest[taken - size : taken]

    def unpack(table: dict[str, Any]) -> Any:
        return _unpack(table[TAG], take, spell) if TAG in table else table

    try:
        decoder = json.JSONDecoder(object_hook=unpack) if b'""' in line else _untagged
        value = decoder.raw_decode(line.decode())[0]
    except Exception as error:  # numpy and json each have their own ways to object
        raise Garbled from error
    if containers > MAX_DEPTH and not _is_shallow(value):
        raise Garbled
    return value


def _unpack(tagged: Any, take: Callable[[int], memoryview], spell: Spell) -> Any:
    match tagged:
        case ["tuple", list(items)]:
            return tuple(items)
        case ["bytes", int(size)]:
            return bytes(take(size))
        case ["array", str(code), list(shape)] if 0 < len(shape) < 32:
            dtype, sides = np.dtype(code), list(map(int, shape))
            if dtype.kind in ARRAY_KINDS and math.prod(side or 1 for side in sides) <= MAX_ITEMS:
                return np.ndarray(sides, dtype, bytearray(take(math.prod(sides) * dtype.itemsize)))
        case ["floats", int(count)] if count <= MAX_ITEMS:
            return take(8 * count).cast("d").tolist()
        case ["dict", list(keys), list(values)]:
            return dict(zip(keys, values, strict=True))
        case ["letters", str(letters)] if len(letters) <= MAX_ITEMS:
            return spell(letters)
        case ["set", list(items)]:
            return frozenset(items)
        case ["complex", float(real), float(imaginary)]:
            return complex(real, imaginary)
        case ["file", str(name), str(content)]:
            return File(name, content)
        case ["handle", int(number)]:
            return Handle(number)
        case ["drawn", shown, picture]:
            return Drawn(shown, picture)
        case ["opaque", str(type_name)]:
            return Opaque(type_name[:80])
    raise Garbled


def _is_shallow(value: Any) -> bool:
    """Whether code that recurses over `value` is safe."""
    level = [value]
    for _ in range(MAX_DEPTH + 2):
        inside: list[Any] = []
        for parent in level:
            if (kind := type(parent)) in CONTAINERS:
                inside += parent
                inside += parent.values() if kind is dict else ()
            elif kind is Drawn:
                inside += vars(parent).values()
        if not (level := [child for child in inside if type(child) not in PLAIN]):
            return True
    return False
