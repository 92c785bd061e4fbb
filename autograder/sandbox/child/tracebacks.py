"""An exception as plain data, with the student's own lines."""

import os
import traceback
from types import FrameType
from typing import Any

from autograder.sandbox.child.line_values import values_on_the_line


def describe_error(error: BaseException, folder: str) -> dict[str, Any]:
    places = list(traceback.walk_tb(error.__traceback__))
    lines = student_lines(places, folder)
    places.clear()
    values = values_on_the_line(error, folder)
    traceback.clear_frames(error.__traceback__)  # frees whatever used up the memory
    try:
        text = str(error)
    except Exception:
        text = ""
    if isinstance(error, SyntaxError) and str(error.filename).startswith(folder):
        lines.append((os.path.relpath(str(error.filename), folder), error.lineno or 1, ""))
        text = error.msg
    elif isinstance(error, ModuleNotFoundError):
        text = error.name or text
    text = text.replace(folder + os.sep, "")[:2000]
    return {"kind": type(error).__name__, "text": text, "lines": lines, "values": values}


def student_lines(places: list[tuple[FrameType, int]], folder: str) -> list[tuple[str, int, str]]:
    """(file, line, function) of the outermost and the innermost frames in student code."""
    lines = [
        (os.path.relpath(frame.f_code.co_filename, folder), line, frame.f_code.co_name)
        for frame, line in places
        if frame.f_code.co_filename.startswith(folder)
    ]
    return lines[:5] + lines[5:][-5:]
