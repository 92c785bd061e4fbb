"""A call to a student's function, and values written as Python that a student can paste."""

import hashlib
import json
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from autograder.sandbox import wire
from autograder.sandbox.values import Column, Drawn, File, Handle, Table, from_pandas
from autograder.text import printable

SHOWN_CHARACTERS = 240
Write = Callable[[Any, int], str]
_quoted = json.JSONEncoder(ensure_ascii=False).encode


@dataclass(frozen=True)
class Call:
    arguments: tuple[Any, ...]
    then: tuple[Any, ...] | None = None  # for the function that the first call returns
    is_derived: bool = False  # made from a check's case, and not one itself

    @classmethod
    def of(cls, case: "Call | tuple[Any, ...]") -> "Call":
        if not isinstance(case, Call | tuple):
            raise TypeError("a case is a tuple of arguments, or a Call")
        # Always a new one: a check may have changed the arguments since they were packed.
        return cls(case.arguments, case.then) if isinstance(case, Call) else cls(case)

    @property
    def values(self) -> tuple[Any, ...]:
        return (*self.arguments, *(self.then or ()))

    @cached_property
    def packed(self) -> tuple[bytes, bytes | None]:
        """`arguments` and `then` as a child gets them."""
        then = None if self.then is None else wire.encode(list(self.then))
        return wire.encode(list(self.arguments)), then

    @cached_property
    def digest(self) -> bytes:
        return hashlib.sha256(b"".join(filter(None, self.packed))).digest()

    def with_values(self, values: tuple[Any, ...]) -> "Call":
        count = len(self.arguments)
        return Call(values[:count], None if self.then is None else values[count:], True)

    def written(self, function: str) -> str:
        groups = [self.arguments] if self.then is None else [self.arguments, self.then]
        text = function + "".join(f"({', '.join(map(show, group))})" for group in groups)
        for file in self.values:
            if isinstance(file, File) and len(file.content) <= SHOWN_CHARACTERS:
                lines = "".join(f"\n      {line}" for line in file.content.splitlines())
                text += f"\n  where {file.name} holds:{lines}"
        return text


def show(value: Any, limit: int = SHOWN_CHARACTERS) -> str:
    """Like repr, but it stops early, so its cost does not grow with the value."""
    text = _written(value, limit)
    return text if len(text) <= limit else f"{text[:limit]}… ({_size(value)})"


def _size(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"shape {value.shape}"
    if isinstance(value, str | list | tuple | dict):
        return f"{len(value):,} {'characters' if isinstance(value, str) else 'items'}"
    return "cut short"


def _written(value: Any, room: int) -> str:
    """Whole if it fits in `room` characters. If not, longer than that, and right that far."""
    if type(value) is int:
        return repr(value)
    match value:
        case np.generic():
            return _written(value.item(), room)
        case float() if math.isfinite(value):
            rounded = float(f"{value:.10g}")
            return repr(rounded if math.isfinite(rounded) else value)
        case float():
            return repr(value).replace("inf", "np.inf").replace("nan", "np.nan")
        case str():
            return printable(_quoted(value[: max(room, 0) + 1]))
        case list():
            return _listed("[", value, "]", room)
        case np.ndarray() if value.size == 0:
            return f"np.zeros({value.shape})"
        case np.ndarray():
            return f"np.array({_rows(value, room)})"
        case tuple():
            return _listed("(", value, ",)" if len(value) == 1 else ")", room)
        case dict():
            return _listed("{", value.items(), "}", room, _entry)
        case set() | frozenset():
            return _listed("{", sorted(value, key=repr), "}", room) if value else "set()"
        case File():
            return json.dumps(value.name)
        case Drawn():
            return "<a figure>"
    if isinstance(plain := from_pandas(value), Column | Table):
        return f"pd.{type(value).__name__}({_written(plain.as_typed(), room)})"
    return "<a function>" if isinstance(value, Handle) or callable(value) else repr(value)


def _listed(
    opening: str, items: Iterable[Any], closing: str, room: int, write: Write = _written
) -> str:
    pieces, room = [], room - len(opening)
    for item in items:
        if room < -len(", "):
            break
        pieces.append(piece := write(item, room))
        room -= len(piece) + len(", ")
    return opening + ", ".join(pieces) + closing


def _rows(array: Any, room: int) -> str:
    if array.ndim > 1:
        return _listed("[", np.asarray(array), "]", room, _rows)
    return _written((array[: max(room, 0) + 1] if array.ndim else array).tolist(), room)


def _entry(pair: tuple[Any, Any], room: int) -> str:
    key = _written(pair[0], room)
    return f"{key}: {_written(pair[1], room - len(key))}"
