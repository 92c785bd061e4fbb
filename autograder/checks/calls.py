"""A call to a student's function, and values written as Python that a student can paste."""

import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.sandbox.values import Drawn, File, Handle
from autograder.text import printable

SHOWN_CHARACTERS = 240


@dataclass(frozen=True)
class Call:
    arguments: tuple[Any, ...]
    then: tuple[Any, ...] | None = None  # for the function that the first call returns

    @classmethod
    def of(cls, case: "Call | tuple[Any, ...]") -> "Call":
        if not isinstance(case, Call | tuple):
            raise TypeError("a case is a tuple of arguments, or a Call")
        return case if isinstance(case, Call) else cls(case)

    @property
    def values(self) -> tuple[Any, ...]:
        return (*self.arguments, *(self.then or ()))

    def with_values(self, values: tuple[Any, ...]) -> "Call":
        count = len(self.arguments)
        return Call(values[:count], None if self.then is None else values[count:])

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
    text = ""
    for piece in _pieces(value, limit):
        text += piece
        if len(text) > limit:
            return f"{text[:limit]}… ({_size(value)})"
    return text


def _size(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"shape {value.shape}"
    if isinstance(value, str | list | tuple | dict):
        return f"{len(value):,} {'characters' if isinstance(value, str) else 'items'}"
    return "cut short"


def _pieces(value: Any, limit: int) -> Iterator[str]:
    def listed(items: Iterable[Any], opening: str, closing: str) -> Iterator[str]:
        yield opening
        for index, item in enumerate(items):
            yield ", " if index else ""
            yield from _pieces(item, limit)
            if isinstance(value, dict):
                yield ": "
                yield from _pieces(value[item], limit)
        yield closing

    match value:
        case np.generic():
            yield from _pieces(value.item(), limit)
        case np.ndarray() if value.size == 0:
            yield f"np.zeros({value.shape})"
        case np.ndarray():
            corner = value[tuple(slice(limit) for _ in value.shape)]
            yield "np.array("
            yield from _pieces(corner.tolist(), limit)
            yield ")"
        case str():
            yield printable(json.dumps(value[: limit + 1], ensure_ascii=False))
        case float() if not math.isfinite(value):
            yield repr(value).replace("inf", "np.inf").replace("nan", "np.nan")
        case float():
            yield repr(float(f"{value:.10g}"))
        case list():
            yield from listed(value, "[", "]")
        case tuple():
            yield from listed(value, "(", ",)" if len(value) == 1 else ")")
        case dict():
            yield from listed(value, "{", "}")
        case set() | frozenset():
            yield from listed(sorted(value, key=repr), "{", "}") if value else "set()"
        case File():
            yield json.dumps(value.name)
        case Drawn():
            yield "<a figure>"
        case _:
            yield "<a function>" if isinstance(value, Handle) or callable(value) else repr(value)
