"""The few special values that pass between a check and student code."""

from collections.abc import Sequence
from dataclasses import dataclass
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
    """A function that student code returned. It stays in the child."""

    number: int


@dataclass(frozen=True)
class Drawn:
    """A returned matplotlib figure: what it shows, as plain data."""

    shown: Any


@dataclass(frozen=True, eq=False)
class Opaque:
    """A returned object that is not plain data. It equals nothing."""

    type_name: str

    def __repr__(self) -> str:
        return f"<a {self.type_name} object>"


def save_files(arguments: Sequence[Any]) -> list[Any]:
    return [value.save() if isinstance(value, File) else value for value in arguments]
