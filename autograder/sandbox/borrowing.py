"""Sending a student's calls of their own parts to the parent, which has them answered elsewhere.

This is how a function is judged with right parts although the reference never enters the child.
Arguments and values travel already encoded, so the parent passes them on unread.
"""

import ast
import contextlib
import importlib
import inspect
import os
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import takewhile
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from autograder.sandbox import wire
from autograder.sandbox.messages import NO_HANDLE
from autograder.sandbox.values import File

MAX_KEPT_BYTES = 4 * 2**20
Question = tuple[str, bytes]  # a function and its arguments


class Borrower:
    def __init__(
        self, folder: str, ask_parent: Callable[[str, int, bytes], dict[str, Any]]
    ) -> None:
        self.folder, self.ask_parent = folder, ask_parent
        self.in_other_types = False
        self.seconds = 0.0  # spent in borrowing
        self.kept: dict[Question, dict[str, Any]] = {}
        self.kept_bytes = 0
        self.last_library = next(reversed(sys.modules.values()))

    def forget(self) -> None:
        self.kept, self.kept_bytes = {}, 0

    def replace(self, borrowed: dict[str, str], caller: ModuleType) -> None:
        """`borrowed` gives each function's module. Names imported from there are replaced too."""
        modules = self.own_modules() if borrowed else []
        for name, module_name in borrowed.items():
            owner = sys.modules.get(module_name, caller)
            original = getattr(owner, name, None)
            stand_in = self.stand_in(name, original)
            if inspect.isfunction(original) and original.__globals__ is vars(owner):
                _redirect(original, stand_in)
            setattr(owner, name, stand_in)
            for names in map(vars, modules if original else []):
                names.update({key: stand_in for key in names if names[key] is original})

    def own_modules(self) -> list[ModuleType]:
        # A look inside each of the libraries' modules too would copy their pages.
        newer = takewhile(lambda m: m is not self.last_library, reversed(sys.modules.values()))
        return [
            module
            for module in list(newer)
            if str(getattr(module, "__dict__", {}).get("__file__")).startswith(self.folder)
        ]

    def prepare_script(
        self, script: ModuleType, tree: ast.Module, borrowed: dict[str, str]
    ) -> None:
        """A script calls its functions as soon as it has defined them, so they are decorated."""
        own = Path(str(script.__file__)).stem
        elsewhere = {name: module for name, module in borrowed.items() if module != own}
        for module in elsewhere.values():
            with contextlib.suppress(Exception):
                importlib.import_module(module)
        self.replace(elsewhere, script)
        vars(script)["__borrow__"] = lambda function: self.stand_in(function.__name__, function)
        for node in tree.body:
            if isinstance(node, ast.FunctionDef) and node.name in borrowed:
                decorator = ast.copy_location(ast.Name("__borrow__", ast.Load()), node)
                node.decorator_list = [decorator]

    def stand_in(self, name: str, original: Any) -> Callable[..., Any]:
        signature = None
        with contextlib.suppress(TypeError, ValueError):
            signature = inspect.signature(original)

        def call(*arguments: Any, **options: Any) -> Any:
            # Names and defaults are the student's own; only positions mean anything elsewhere.
            with contextlib.suppress(TypeError):
                if signature and (options or len(arguments) < len(signature.parameters)):
                    bound = signature.bind(*arguments, **options)
                    bound.apply_defaults()
                    arguments = bound.args
            return self.forward(name, NO_HANDLE, *arguments)

        return call

    def forward(self, name: str, handle: int, *arguments: Any) -> Any:
        started = time.perf_counter()
        packed = wire.encode(list(map(_carry_file, arguments)))
        if handle != NO_HANDLE or not (reply := self.kept.get((name, packed))):
            reply = self.ask_parent(name, handle, packed)
            if reply.get("repeatable") and self.kept_bytes < MAX_KEPT_BYTES:
                self.kept[name, packed] = reply
                self.kept_bytes += len(packed) + len(reply["value"]) + 500
        if "value" not in reply:
            raise ValueError(f"{name} cannot be called with these arguments")
        sys.stdout.write(reply["printed"])
        lent = reply["value"]  # a value, or the number of a function's handle
        value = partial(self.forward, name, lent) if isinstance(lent, int) else wire.decode(lent)
        self.seconds += time.perf_counter() - started
        return _in_other_types(value) if self.in_other_types else value


def _redirect(function: FunctionType, stand_in: Callable[..., Any]) -> None:
    """In place, for the sake of whatever holds it: np.vectorize, a default argument, a table."""
    if not function.__closure__:
        function.__code__ = _calls_stand_in.__code__
        function.__defaults__, function.__kwdefaults__ = None, {"_stand_in": stand_in}


def _calls_stand_in(*arguments: Any, _stand_in: Callable[..., Any], **options: Any) -> Any:
    return _stand_in(*arguments, **options)


@contextlib.contextmanager
def arguments_for(function: Callable[..., Any], packed: bytes) -> Iterator[list[Any]]:
    """The other side. The borrower's version may take extra parameters, and lists for arrays."""
    values = list(map(_as_array, wire.decode(packed)[: _most_arguments(function)]))
    if not any(isinstance(value, File) for value in values):
        yield values
        return
    # Files are kept apart, so that none can take the place of one of the lender's.
    with tempfile.TemporaryDirectory(dir=".") as folder:
        yield [
            File(os.path.join(folder, os.path.basename(value.name)), value.content).save()
            if isinstance(value, File)
            else value
            for value in values
        ]


def _most_arguments(function: Callable[..., Any]) -> int | None:
    if inspect.isfunction(function):
        code = function.__code__
        return None if code.co_flags & inspect.CO_VARARGS else code.co_argcount
    described = inspect.getfullargspec(function)
    return None if described.varargs else len(described.args)


def _as_array(value: Any) -> Any:
    first = value
    while isinstance(first, list | tuple) and first:
        first = first[0]
    if isinstance(value, list | tuple) and isinstance(first, int | float | np.ndarray):
        with contextlib.suppress(ValueError):
            return np.array(value)
    return value


def _in_other_types(value: Any) -> Any:
    """As a student's own part may have had it: lists for arrays, and 0 for a missing count."""
    if isinstance(value, tuple):
        return tuple(map(_in_other_types, value))
    if isinstance(value, dict) and all(isinstance(each, int | float) for each in value.values()):
        return Counter(value)
    return value.tolist() if isinstance(value, np.ndarray) else value


def _carry_file(value: Any) -> Any:
    """A borrowed function runs in another folder, so a file's content has to travel."""
    is_path = isinstance(value, str) or hasattr(value, "__fspath__")
    if is_path and len(str(value)) < 200 and os.path.isfile(value):
        return File(os.path.basename(value), Path(value).read_text("utf-8"))
    return value
