"""Reading a course's files, and saying where a slip in one is."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from autograder.errors import BrokenAssignment
from autograder.text import decode, shorten

PLAINER = {
    "extra_forbidden": "no such key belongs here. Check its spelling, and the heading above it",
    "missing": "this key is missing",
    "float_type": "this has to be a number, without quotes",
}
Model = TypeVar("Model", bound=BaseModel)


def read_toml(path: Path, model: type[Model]) -> Model:
    try:
        text = decode(path.read_bytes())
        table = tomllib.loads(text)
        return model.model_validate(table)
    except OSError as error:
        raise BrokenAssignment(f"{path}: {error}") from error
    except tomllib.TOMLDecodeError as error:
        at = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(at[1]) - 1].strip() if at else ""
        quoted = f", in “{shorten(line, 120)}”" if line else ""
        raise BrokenAssignment(f"{path}: {error}{quoted}") from error
    except ValidationError as error:
        causes = (_in_words(each, table) for each in error.errors())
        raise BrokenAssignment(f"{path}: {'; '.join(causes)}") from error


def _in_words(error: Mapping[str, Any], entry: Any) -> str:
    """An entry of a list goes by its id or name, as nobody counts [[written]] tables from 0."""
    steps = []
    for step in error["loc"]:
        if isinstance(step, int) and isinstance(entry, list) and step < len(entry):
            entry = entry[step]
            named = isinstance(entry, dict) and entry.get("id", entry.get("name"))
            steps.append(f" {named or f'number {step + 1}'}")
        else:
            entry = entry.get(step) if isinstance(entry, dict) else None
            steps.append(f", {step}")
    cause = PLAINER.get(error["type"], error["msg"].removeprefix("Value error, "))
    if error["type"] == "float_type" and isinstance(entry, dict):
        cause = "a name with a dot in it needs quotes"
    return f"{''.join(steps).removeprefix(', ')}: {cause}" if steps else cause


def read_files(folder: Path, names: Iterable[str]) -> dict[str, bytes]:
    try:
        return {name: (folder / name).read_bytes() for name in names}
    except OSError as error:
        raise BrokenAssignment(f"{error.filename}: {error.strerror}.") from error
