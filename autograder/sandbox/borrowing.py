"""Sending a student's calls of their own parts to the parent, which has them answered elsewhere.

This is how a function is judged with right parts although the reference never enters the child.
"""

import ast
import contextlib
import importlib
import inspect
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from autograder.sandbox.values import File, Handle


class Borrower:
    def __init__(self, folder: str, ask_parent: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
        self.folder, self.ask_parent = folder, ask_parent

    def replace(self, borrowed: dict[str, str], caller: ModuleType) -> None:
        """`borrowed` gives each function's module. Names imported from there are replaced too."""
        for name, module_name in borrowed.items():
            owner = sys.modules.get(module_name, caller)
            original = getattr(owner, name, None)
            stand_in = self.stand_in(name, original)
            setattr(owner, name, stand_in)
            for module in list(sys.modules.values()) if original else []:
                names = getattr(module, "__dict__", {})
                if str(names.get("__file__")).startswith(self.folder):
                    names.update({key: stand_in for key in names if names[key] is original})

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
        def call(*arguments: Any, **options: Any) -> Any:
            if original is not None:
                # Names and defaults are the student's own; only positions mean anything elsewhere.
                with contextlib.suppress(TypeError):
                    bound = inspect.signature(original).bind(*arguments, **options)
                    bound.apply_defaults()
                    arguments = bound.args
            return self.forward(name, None, *arguments)

        return call

    def forward(self, name: str, handle: Handle | None, *arguments: Any) -> Any:
        values = tuple(map(_carry_file, arguments))
        reply = self.ask_parent({"borrow": name, "handle": handle, "arguments": values})
        if "value" not in reply:
            raise ValueError(f"{name} cannot be called with these arguments")
        sys.stdout.write(reply["printed"])
        value = reply["value"]
        return partial(self.forward, name, value) if isinstance(value, Handle) else value


def lend(function: Callable[..., Any], values: list[Any]) -> Any:
    """The other side. The borrower's version may take extra parameters, and lists for arrays."""
    described = inspect.getfullargspec(function)
    values = values[: None if described.varargs else len(described.args)]
    return function(*map(_as_array, values))


def _as_array(value: Any) -> Any:
    first = value
    while isinstance(first, list | tuple) and first:
        first = first[0]
    if isinstance(value, list | tuple) and isinstance(first, int | float | np.ndarray):
        with contextlib.suppress(ValueError):
            return np.array(value)
    return value


def _carry_file(value: Any) -> Any:
    """A borrowed function runs in another folder, so a file's content has to travel."""
    if isinstance(value, str | os.PathLike) and len(str(value)) < 200 and os.path.isfile(value):
        return File(os.path.basename(value), Path(value).read_text("utf-8"))
    return value
