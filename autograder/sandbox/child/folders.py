"""Saving into a folder that the student has, such as figures/, and that was not handed in."""

import builtins
import io
import os
from typing import Any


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
