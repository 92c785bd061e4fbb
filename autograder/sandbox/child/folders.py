"""Folders that the student has and the grader has not. Code meets them alike in both places."""

import builtins
import io
import os
import sys
from pathlib import Path
from typing import Any


def settle_in(scratch: str) -> None:
    make_folders_on_demand(scratch)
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


def make_folders_on_demand(scratch: str) -> None:
    """From now on, opening a file to write makes its folder, if that lies within `scratch`."""
    plain_open = io.open

    def open_in_any_folder(file: Any, mode: str = "r", *arguments: Any, **options: Any) -> Any:
        try:
            return plain_open(file, mode, *arguments, **options)
        except FileNotFoundError:
            folder = os.path.dirname(os.path.abspath(os.fsdecode(file)))
            if "r" in mode or not folder.startswith(scratch + os.sep):
                raise
        os.makedirs(folder, exist_ok=True)
        return plain_open(file, mode, *arguments, **options)

    builtins.open = io.open = open_in_any_folder
