"""An exception as plain data: the student's own lines, and the values where it was raised."""

import ast
import contextlib
import linecache
import os
import reprlib
import traceback
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from types import CodeType, FrameType
from typing import Any

import numpy as np

ABOUT_VALUES = (LookupError, ValueError, TypeError, ArithmeticError, AttributeError)
# These can be worked out a second time without calling any of the student's functions.
PLAIN_NODES = (
    *(ast.Name, ast.Constant, ast.Subscript, ast.Slice, ast.Tuple, ast.Attribute, ast.BinOp),
    *(ast.UnaryOp, ast.operator, ast.unaryop, ast.keyword, ast.expr_context),
)
PLAIN_CALLS = {"len", "sum", "mean", "max", "min", "log", "log2", "exp", "dot", "reshape"}
MAX_VALUES = 4


def describe_error(error: BaseException, folder: str) -> dict[str, Any]:
    places = list(traceback.walk_tb(error.__traceback__))
    lines = student_lines(places, folder)
    places.clear()
    values = _values_on_the_line(error, folder)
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
    kind, *bases = (each.__name__ for each in type(error).__mro__)
    return {"kind": kind, "text": text, "lines": lines, "values": values, "bases": bases}


def student_lines(places: list[tuple[FrameType, int]], folder: str) -> list[tuple[str, int, str]]:
    """(file, line, function) of the outermost and the innermost frames in student code."""
    lines = [
        (os.path.relpath(frame.f_code.co_filename, folder), line, frame.f_code.co_name)
        for frame, line in places
        if frame.f_code.co_filename.startswith(folder)
    ]
    return lines[:5] + lines[5:][-5:]


def _values_on_the_line(error: BaseException, folder: str) -> str:
    own, place = None, error.__traceback__
    while place:
        if place.tb_frame.f_code.co_filename.startswith(folder):
            own = place
        place = place.tb_next
    if own and isinstance(error, ABOUT_VALUES):
        with contextlib.suppress(Exception):  # a courtesy, which must not hide the exception
            found = dict(_operands(_node_at(own.tb_frame.f_code, own.tb_lasti), own.tb_frame))
            return "; ".join(f"{name} is {found[name]}" for name in islice(found, MAX_VALUES))
    return ""


@lru_cache(maxsize=16)
def _node_at(code: CodeType, offset: int) -> ast.AST:
    first, last, start, end = next(islice(code.co_positions(), offset // 2, None))
    lines = [
        line.encode() for line in linecache.getlines(code.co_filename)[(first or 1) - 1 : last]
    ]
    lines[-1] = lines[-1][:end]
    text = b"".join(lines)[start:].decode()
    try:
        return ast.parse(f"({text})", mode="eval").body
    except SyntaxError:
        return ast.parse(text).body[0]  # a statement, such as `total += x`


def _operands(node: ast.AST, frame: FrameType) -> Iterator[tuple[str, str]]:
    for child in ast.iter_child_nodes(node):
        inside = list(ast.walk(child))
        if not any(isinstance(each, ast.Name) for each in inside):
            continue
        words = ""
        is_whole = not isinstance(child, ast.Slice | ast.Tuple)
        if is_whole and all(map(_is_plain, inside)):
            with contextlib.suppress(Exception):
                words = _in_words(eval(ast.unparse(child), frame.f_globals, frame.f_locals))
        yield from [(ast.unparse(child)[:40], words)] if words else _operands(child, frame)


def _is_plain(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return ast.unparse(node.func).rpartition(".")[2] in PLAIN_CALLS
    return isinstance(node, PLAIN_NODES)


def _in_words(value: Any) -> str:
    """Empty for what is not data, such as a function or a module."""
    match value:
        case np.generic():
            return _in_words(value.item())
        case float():
            return f"{value:.6g}" if not value.is_integer() else repr(value)
        case None | int():
            return reprlib.repr(value)
        case np.ndarray():
            kind = {"i": "integers", "b": "booleans", "f": "floats"}.get(value.dtype.kind, "values")
            return f"an array of {kind} with shape {value.shape}"
        case dict():
            keys = reprlib.repr(list(islice(value, 7)))[1:-1][:80]
            return f"a dict with the keys {keys}" if value else "an empty dict"
        case str() | list() | tuple() | set():
            return f"{reprlib.repr(value)[:70]}, of length {len(value)}"
    return ""
