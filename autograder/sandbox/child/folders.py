"""Folders that the student has and the grader has not. Code meets them alike in both places."""

import builtins
import io
import os
import sys
from pathlib import Path
from typing import Any


def settle_in(scratch: str) -> None:
    forgive_paths(scratch)
    if (grader := Path(__file__).resolve().parents[3]).name == ".grader":
        shut_out_of(grader.parent, scratch)


def shut_out_of(kit: Path, scratch: str) -> None:
    """In a kit, a full path to a data file would work, and then fail once it is handed in."""

    def as_prefix(folder: str | Path) -> str:
        return os.path.normcase(os.path.join(os.path.abspath(folder), ""))

    closed = as_prefix(kit)
    needed = map(as_prefix, [scratch, sys.prefix, sys.base_prefix, *sys.path])
    allowed = (closed + ".", *(path for path in needed if not closed.startswith(path)))

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(arguments[0], str | os.PathLike):
            path = os.path.normcase(os.path.abspath(arguments[0]))
            if path.startswith(closed) and not path.startswith(allowed):
                name = os.path.relpath(arguments[0], kit)
                raise PermissionError(f"the grader will not have {kit}. Write just {name!r}")

    sys.addaudithook(audit)


def forgive_paths(scratch: str) -> None:
    """Within `scratch`, `open` makes a folder to write in, and reads a name as Windows does."""
    plain_open = io.open

    def forgiving_open(file: Any, mode: str = "r", *arguments: Any, **options: Any) -> Any:
        try:
            return plain_open(file, mode, *arguments, **options)
        except FileNotFoundError:
            path = os.path.abspath(os.fsdecode(file))
            if not path.startswith(scratch + os.sep):
                raise
            if "r" not in mode:
                os.makedirs(os.path.dirname(path), exist_ok=True)
            elif not (path := _spelt_otherwise(path, scratch)):
                raise
        return plain_open(path, mode, *arguments, **options)

    builtins.open = io.open = forgiving_open


def _spelt_otherwise(path: str, scratch: str) -> str:
    """The file that differs from `path` only in letter case or in the kind of slash, if any."""
    wanted = os.path.normpath(path.replace("\\", "/")).casefold()
    files = (os.path.join(folder, name) for folder, _, names in os.walk(scratch) for name in names)
    return min((file for file in files if file.casefold() == wanted), default="")
