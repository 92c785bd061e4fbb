"""What passes between a check and student code, beside Python's and numpy's own values.

pandas' series and tables pass as plain data, so the grader never needs pandas to read one.
"""

import builtins
import contextlib
import math
import pkgutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class File:
    """An argument that student code receives as the path of a file with this content."""

    name: str
    content: str

    def save(self) -> str:
        Path(self.name).write_bytes(self.content.encode())
        return self.name


@dataclass(frozen=True)
class Handle:
    """A function or an object that student code made. It stays in the child."""

    number: int


@dataclass(frozen=True)
class Drawn:
    """A returned matplotlib figure: what it shows, as plain data."""

    shown: Any


@dataclass(frozen=True, eq=False)
class Opaque:
    """A returned object that is not plain data. It equals nothing."""

    type_name: str

    @classmethod
    def of(cls, value: Any) -> "Opaque":
        return cls(type(value).__name__)

    def __repr__(self) -> str:
        return f"<a {self.type_name} object>"


@dataclass(frozen=True, eq=False)
class Instance:
    """An object of one of the assignment's own classes, as the attributes that it stores."""

    type_name: str
    attributes: dict[str, Any]

    @classmethod
    def of(cls, value: Any) -> "Instance":
        """A private `_start` counts only as `start`, if the class offers that."""
        names = (name.lstrip("_") for name in attributes_of(value))
        return cls(type(value).__name__, {n: getattr(value, n) for n in names if hasattr(value, n)})


@dataclass(frozen=True)
class New:
    """An argument that is made beside the code that gets it: New("Stack").method("push", 3)."""

    name: str  # in the module, a builtin, or in full as "itertools.count"
    arguments: tuple[Any, ...] | None = ()  # with None it is not called, but passed itself
    steps: tuple[tuple[str, tuple[Any, ...]], ...] = ()

    def method(self, name: str, *arguments: Any) -> "New":
        return replace(self, steps=(*self.steps, (name, arguments)))


class Endless(Exception):
    pass


def made(value: Any, find: Callable[[str], Any]) -> Any:
    """A `New` becomes its object, in a list or a tuple too. `find` looks in the module."""
    if type(value) in (list, tuple) and New in map(type, value):
        return type(value)(made(each, find) for each in value)
    if not isinstance(value, New):
        return value
    name = value.name
    subject = pkgutil.resolve_name(name) if "." in name else vars(builtins).get(name) or find(name)
    if value.arguments is not None:
        subject = subject(*(made(each, find) for each in value.arguments))
    for method, arguments in value.steps:
        getattr(subject, method)(*(made(each, find) for each in arguments))
    return subject


def attributes_of(value: Any) -> dict[str, Any]:
    """Those that it or its class stores. To read an iterator would use it up."""
    shared = ((n, getattr(type(value), n, None)) for n in dir(type(value)) if n[0] != "_")
    state: Any = object.__getstate__(value) or {}
    found = {**(state[0] or {}), **state[1]} if isinstance(state, tuple) else dict(state)  # slots
    found |= {n: each for n, each in shared if n not in found and not hasattr(each, "__get__")}
    return {name: each for name, each in found.items() if not isinstance(each, Iterator)}


def items_of(value: Any, limit: int | None, most: int) -> Any:
    """An iterator as a list. With a `limit`, only so many items of it, or of any collection."""
    if not isinstance(value, Iterable if limit else Iterator):
        return value
    if len(items := list(islice(value, limit or most + 1))) > most:
        raise Endless(f"{most:,}")
    return items


def save_files(arguments: Sequence[Any]) -> list[Any]:
    return [value.save() if isinstance(value, File) else value for value in arguments]


class Column(dict[Any, Any]):
    """Label -> value. Where a list is expected, it is its `cells` in order."""

    def __init__(self, labels: list[Any], cells: list[Any], names: list[Any], dtype: str) -> None:
        super().__init__(zip(labels, cells, strict=True))
        self.labels, self.cells, self.dtype = labels, cells, dtype
        self.names = names  # its own, and then those of its index

    @property
    def is_numbered(self) -> bool:
        """Its labels are only row numbers, which sorting or filtering may have jumbled."""
        return self.names[1:] == [None] and all(type(label) is int for label in self.labels)

    def as_typed(self) -> Any:
        """What one would give pandas to make it."""
        return self.cells if self.is_numbered else dict(self)

    def to_pandas(self) -> Any:
        import pandas

        name, *levels = self.names
        if len(levels) > 1:
            index = pandas.MultiIndex.from_tuples(self.labels, names=levels)
        else:
            index = pandas.Index(self.labels, name=levels[0], tupleize_cols=False)
        series = pandas.Series(self.cells, index, name=name)
        with contextlib.suppress(TypeError, ValueError):
            return series.astype(self.dtype)
        return series


class Table(dict[Any, Column]):
    """Column's name -> column. Where a list is expected, it is its rows."""

    def as_typed(self) -> Any:
        return {name: column.as_typed() for name, column in self.items()}

    def to_pandas(self) -> Any:
        import pandas

        return pandas.DataFrame(dict(self))


def with_pandas(value: Any) -> Any:
    return value.to_pandas() if type(value) in (Column, Table) else value


def in_order(value: Any) -> Any:
    """A series or a table as a list. Anything else stays as it is."""
    if isinstance(value, Table):
        columns = (column.cells for column in value.values() if isinstance(column, Column))
        return [list(row) for row in zip(*columns, strict=False)]  # a child may send anything
    return value.cells if isinstance(value, Column) else value


def from_pandas(value: Any) -> Any:
    """Anything that is not of pandas stays as it is."""
    if not any(kind.__module__.partition(".")[0] == "pandas" for kind in type(value).__mro__):
        return value
    pandas = sys.modules["pandas"]
    if isinstance(value, pandas.DataFrame):
        return Table({from_pandas(name): from_pandas(column) for name, column in value.items()})
    if isinstance(value, pandas.Series):
        names = [
            n if isinstance(n, int | None) else str(n) for n in (value.name, *value.index.names)
        ]
        return Column(from_pandas(value.index), from_pandas(value.array), names, str(value.dtype))
    if isinstance(value, pandas.Index | pandas.api.extensions.ExtensionArray):
        return list(map(from_pandas, value.tolist()))
    if value is pandas.NA or value is pandas.NaT:
        return math.nan
    is_label = isinstance(
        value, pandas.Timestamp | pandas.Timedelta | pandas.Period | pandas.Interval
    )
    return str(value) if is_label else value
