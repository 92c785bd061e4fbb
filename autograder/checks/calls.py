"""A call to a student's function, and values written as Python that a student can paste."""

import hashlib
import json
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from autograder.sandbox import wire
from autograder.sandbox.values import Column, Drawn, File, Handle, Instance, New, Table, from_pandas
from autograder.text import printable

SHOWN_CHARACTERS = 240
Write = Callable[[Any, int], str]
_quoted = json.JSONEncoder(ensure_ascii=False).encode


@dataclass(frozen=True)
class Step:
    """Calling `name`, or with no `arguments` reading it. With no name, the object is called."""

    name: str
    arguments: tuple[Any, ...] | None

    @cached_property
    def packed(self) -> bytes | None:
        for each in self.arguments or ():
            if isinstance(each, Iterator):  # it would arrive as a list
                _refuse(each)
        return None if self.arguments is None else wire.encode(list(self.arguments), _refuse)

    @property
    def written(self) -> str:
        given = self.arguments
        return self.name if given is None else f"{self.name}({', '.join(map(show, given))})"


@dataclass(frozen=True)
class Call:
    """One case: a call, and what is then done with the function or the object that it gives.

    Call(model, then=("ACGT",))
    Call(model).method("update", "ACGT").attribute("transition")
    """

    arguments: tuple[Any, ...]
    then: tuple[Any, ...] | None = None  # for the returned function, or the method that is judged
    steps: tuple[Step, ...] = ()
    limit: int | None = None  # of the items to take
    reads: bool = False  # whether the target is a variable, and so is not called
    is_derived: bool = False  # made from a check's case, and not one itself

    @classmethod
    def of(cls, case: "Call | tuple[Any, ...]") -> "Call":
        match case:
            case (Call() as call) | (Call() as call,):
                # Always a new one: a check may have changed the arguments since they were packed.
                return replace(call, steps=tuple(map(replace, call.steps)))
            case tuple():
                return cls(case)
        raise TypeError("a case is a tuple of arguments, or a Call")

    def method(self, name: str, *arguments: Any) -> "Call":
        return replace(self, steps=(*self.steps, Step(name, arguments)))

    def attribute(self, name: str) -> "Call":
        return replace(self, steps=(*self.steps, Step(name, None)))

    def first(self, count: int) -> "Call":
        return replace(self, limit=count)

    def plan(self, target: str) -> list[Step]:
        """The first step is in the module. Each later one acts on what the first gave."""
        name, _, method = target.partition(".")
        then = [] if self.then is None else [Step(method, self.then)]
        return [Step(name, None if self.reads else self.arguments), *then, *self.steps]

    def own_step(self, target: str) -> int:
        """The place in the plan of the step that runs the target's own code."""
        method = target.partition(".")[2]
        steps = reversed(list(enumerate(self.plan(target))))
        return next((at for at, step in steps if at and step.name == method), 0)

    def given_to(self, target: str) -> tuple[Any, ...]:
        return self.plan(target)[self.own_step(target) if "." in target else 0].arguments or ()

    @property
    def values(self) -> tuple[Any, ...]:
        return tuple(value for step in self.plan("") for value in step.arguments or ())

    @cached_property
    def packed(self) -> tuple[bytes | None, ...]:
        """The arguments of each step, as a child gets them."""
        return tuple(step.packed for step in self.plan(""))

    @property
    def size(self) -> int:
        return sum(map(len, filter(None, self.packed)))

    @property
    def shape(self) -> str:
        """What tells it from another call with the same values."""
        return "".join(f".{step.name}" for step in self.steps) + f"[:{self.limit}]" * bool(
            self.limit
        )

    @cached_property
    def digest(self) -> bytes:
        return hashlib.sha256(b"".join(filter(None, [*self.packed, self.shape.encode()]))).digest()

    def with_values(self, values: tuple[Any, ...]) -> "Call":
        rest = iter(values)

        def like(old: Any) -> Any:
            return old and tuple(islice(rest, len(old)))

        arguments, then = like(self.arguments), like(self.then)
        steps = tuple(Step(step.name, like(step.arguments)) for step in self.steps)
        return replace(self, arguments=arguments, then=then, steps=steps, is_derived=True)

    def written(self, target: str) -> str:
        """The lines that reproduce it."""
        lines, values = list[str](), list(self.values)
        for at, each in enumerate(values):
            if isinstance(each, New) and each.steps:
                values[at] = named = New(f"other{at + 1}" if lines else "other", None)
                lines.append(f"{named.name} = {show(replace(each, steps=()))}")
                lines += (f"{named.name}.{Step(*step).written}" for step in each.steps)
        first, *later = self.with_values(tuple(values)).plan(target)
        if not any(step.name for step in later):
            lines.append(first.written + "".join(step.written for step in later))
        else:
            own = first.name.lower() if first.name.lower() != first.name else "made"
            lines.append(f"{own} = {first.written}")
            lines += (f"{own}{'.' * bool(step.name)}{step.written}" for step in later)
        if self.limit:
            lines[-1] = f"list(itertools.islice({lines[-1]}, {self.limit}))"
        for file in self.values:
            if isinstance(file, File) and len(file.content) <= SHOWN_CHARACTERS:
                lines.append(f"  where {file.name} holds:")
                lines += (f"      {line}" for line in file.content.splitlines())
        return "\n".join(lines)


def _refuse(value: Any) -> None:
    raise TypeError(f"a {type(value).__name__} is not plain data: pass it as a New(...)")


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
        case New(name, arguments, steps):
            return ".".join(Step(*step).written for step in ((name, arguments), *steps))
        case Instance(name, attributes):
            return _listed(f"{printable(name)}(", attributes.items(), ")", room, _keyword)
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


def _keyword(pair: tuple[Any, Any], room: int) -> str:
    return f"{printable(str(pair[0]))}={_written(pair[1], room)}"


def _entry(pair: tuple[Any, Any], room: int) -> str:
    key = _written(pair[0], room)
    return f"{key}: {_written(pair[1], room - len(key))}"
