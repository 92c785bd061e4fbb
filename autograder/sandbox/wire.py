"""Plain data as bytes, between the grader and a child. Whatever a child sends is hostile.

A body is one line of JSON, then the raw bytes of its arrays in order. What JSON lacks is written
as {"": [kind, ...]}. On a stream, each body follows its length.
"""

import json
import math
import numbers
from collections import deque
from collections.abc import Callable, Iterator, Mapping, MappingView
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from typing import IO, Any

import numpy as np

from autograder.sandbox import values
from autograder.sandbox.values import Column, Drawn, File, Handle, Instance, New, Opaque, Table

LENGTH_BYTES = 8
MAX_CONTAINERS = 500_000  # an empty list takes 2 bytes to send and 60 to hold
MAX_ITEMS = 5_000_000
MAX_DEPTH = 150
MAX_OBJECTS, MAX_OBJECT_DEPTH = 5000, 120  # past these, as in a graph, an object is opaque
MAX_INT_BITS = 10_000
PLAIN = {type(None), bool, float, str}
FLOATS = {float, np.float64}
CONTAINERS = {list, tuple, dict, set, frozenset, Table}
FEW = 4
ARRAY_KINDS = "biufc"
TAG = ""

_as_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode

Convert = Callable[[Any], Any]
Parents = tuple[int, ...]  # the ids of the containers around a value


class Garbled(Exception):
    pass


class TooLarge(Exception):
    pass


def send(stream: IO[bytes], body: bytes) -> None:
    stream.write(len(body).to_bytes(LENGTH_BYTES, "big") + body)
    stream.flush()


def receive(stream: IO[bytes], limit: float = math.inf) -> bytes:
    """The next body, or EOFError. A sender keeps to `limit` unless it has been tampered with."""
    if len(header := stream.read(LENGTH_BYTES)) < LENGTH_BYTES:
        raise EOFError
    if (size := int.from_bytes(header, "big")) > limit:
        raise Garbled
    if len(body := stream.read(size)) < size:
        raise EOFError
    return body


class _Packer:
    """`convert` turns an object of any other kind into one that packs."""

    def __init__(self, convert: Convert) -> None:
        self.convert, self.objects = convert, 0
        self.raw: list[bytes] = []

    def pack(self, value: Any, parents: Parents) -> Any:
        kind = type(value)
        if kind in PLAIN:
            return value
        if kind is int:
            return value if value.bit_length() < MAX_INT_BITS else {TAG: ["opaque", "huge int"]}
        if id(value) in parents:  # as in a tree whose nodes know their parents
            return {TAG: ["opaque", f"circular {kind.__name__}"]}
        if len(parents := (*parents, id(value))) > MAX_DEPTH:
            raise TooLarge
        if kind is Column:
            fields = [value.labels, value.cells, value.names, value.dtype]
            return {TAG: ["series", *(self.pack(field, parents) for field in fields)]}
        if kind is Table:
            return {TAG: ["table", self.pack_dict(value, parents)]}
        if isinstance(value, dict):
            return self.pack_dict(value, parents)
        if isinstance(value, list):
            return self.pack_list(value, parents)
        if isinstance(value, tuple):
            return {TAG: ["tuple", self.pack_list(list(value), parents)]}
        if isinstance(value, np.ndarray) and value.dtype.kind in ARRAY_KINDS and value.ndim:
            if value.size > MAX_ITEMS:
                raise TooLarge
            self.raw.append(np.asarray(value).tobytes())
            return {TAG: ["array", value.dtype.str, value.shape]}
        if isinstance(value, bytes):
            self.raw.append(value)
            return {TAG: ["bytes", len(value)]}
        return self.pack_other(value, parents)

    def pack_dict(self, table: Mapping[Any, Any], parents: Parents) -> Any:
        if len(table) > MAX_ITEMS:
            raise TooLarge
        if TAG not in table and set(map(type, table)) <= {str}:
            pack = self.pack
            return {k: v if type(v) in PLAIN else pack(v, parents) for k, v in table.items()}
        return {TAG: ["dict", *(self.pack_list(list(p), parents) for p in (table, table.values()))]}

    def pack_list(self, items: list[Any], parents: Parents) -> Any:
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
        return [item if type(item) in PLAIN else self.pack(item, parents) for item in items]

    def pack_other(self, value: Any, parents: Parents) -> Any:
        match value:
            case float():
                return float(value)
            case str():
                return str.__str__(value)
            case np.bool_():
                return bool(value)
            case np.integer() | numbers.Integral():
                return self.pack(int(value), parents)
            case Handle() | File() | Drawn() | Opaque() | Instance() | New():
                fields = (self.pack(field, parents) for field in vars(value).values())
                return {TAG: [type(value).__name__.lower(), *fields]}
            case np.ndarray():
                return self.pack(value.tolist(), parents)
            case Mapping():
                return self.pack_dict(value, parents)
            case numbers.Real() | Decimal():
                return float(value)
            case numbers.Complex():
                return {TAG: ["complex", float(value.real), float(value.imag)]}
            case set() | frozenset():
                kind = "set" if isinstance(value, set) else "frozenset"
                return {TAG: [kind, self.pack_list(list(value), parents)]}
            case range() | deque() | MappingView() | Iterator():
                return self.pack_list(list(islice(value, MAX_ITEMS + 1)), parents)  # type: ignore[arg-type]
        if (plain := values.from_pandas(value)) is value:
            plain = self.convert(value)
        if isinstance(plain, Instance):
            self.objects += 1
            if self.objects > MAX_OBJECTS or len(parents) > MAX_OBJECT_DEPTH:
                plain = Opaque.of(value)
        return self.pack(plain, parents)


def encode(value: Any, convert: Convert = Opaque.of) -> bytes:
    packer = _Packer(convert)
    return b"".join([_as_json(packer.pack(value, ())).encode(), b"\n", *packer.raw])


def as_it_is(value: Any) -> Any:
    return value


def decode(body: bytes, revive: Convert = as_it_is) -> Any:
    """A child may `revive` what JSON lacks, such as a table, into what its code expects."""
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
        return revive(_unpack(table[TAG], take)) if TAG in table else table

    try:
        value = json.loads(line.decode(), object_hook=unpack)
    except Exception as error:  # numpy and json each have their own ways to object
        raise Garbled from error
    if containers > MAX_DEPTH and not _is_shallow(value):
        raise Garbled
    return value


def _unpack(tagged: Any, take: Callable[[int], memoryview]) -> Any:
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
        case ["series", list(labels), list(cells), list(names), str(dtype)]:
            return Column(labels, cells, names, dtype)
        case ["table", dict(columns)]:
            return Table(columns)
        case ["letters", str(letters)] if len(letters) <= MAX_ITEMS:
            return list(letters)
        case ["set" | "frozenset" as kind, list(items)]:
            return set(items) if kind == "set" else frozenset(items)
        case ["complex", float(real), float(imaginary)]:
            return complex(real, imaginary)
        case ["file", str(name), str(content)]:
            return File(name, content)
        case ["handle", int(number)]:
            return Handle(number)
        case ["instance", str(type_name), dict(attributes)]:
            return Instance(type_name[:80], attributes)
        case ["new", str(name), tuple() | None as arguments, tuple(steps)]:
            return New(name, arguments, steps)
        case ["drawn", shown]:
            return Drawn(shown)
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
                inside += parent.values() if kind in (dict, Table) else ()
            elif kind is Column:
                inside += [*parent.labels, *parent.cells, *parent.names]
            elif kind in (Drawn, Instance, New):
                inside += vars(parent).values()
        if not (level := [child for child in inside if type(child) not in PLAIN]):
            return True
    return False
