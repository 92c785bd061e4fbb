"""Loading the course's own code into the grader. Never used for a student's."""

import builtins
import contextlib
import io
import sys
import tempfile
import warnings
from collections.abc import Callable, Mapping
from functools import lru_cache
from types import CodeType, ModuleType
from typing import Any

from autograder.sandbox.values import File, save_files

PREFIX = "course_"  # of the names of these modules


class NoDrawing(ModuleType):
    """Stands for matplotlib, which is slow to import and which the grader never draws with."""

    def __getattr__(self, name: str) -> "NoDrawing":
        return self

    def __or__(self, other: object) -> "NoDrawing":  # in an annotation
        return self


class Modules:
    """Modules that import each other by name, kept apart from any others of those names.

    A name that any of them defines is an attribute: `reference.build_dict`.
    """

    def __init__(self, sources: Mapping[str, bytes]) -> None:
        self._sources = {file.removesuffix(".py"): source for file, source in sources.items()}
        self._loaded: dict[str, ModuleType] = {}

    def module(self, name: str) -> ModuleType:
        if name not in self._loaded:
            module = self._loaded[name] = ModuleType(f"{PREFIX}{id(self)}_{name}")
            vars(module)["__builtins__"] = vars(builtins) | {"__import__": self._import}
            sys.modules[module.__name__] = module  # dataclasses look their module up here
            try:
                exec(_compiled(self._sources[name], name), vars(module))
            finally:
                del sys.modules[module.__name__]
        return self._loaded[name]

    def _import(self, name: str, *arguments: Any, **options: Any) -> ModuleType:
        if name in self._sources:
            return self.module(name)
        if name.partition(".")[0] in ("matplotlib", "mpl_toolkits"):
            return NoDrawing(name)
        return builtins.__import__(name, *arguments, **options)

    def __getattr__(self, name: str) -> Any:
        owner, _, method = name.partition(".")
        if method:
            return getattr(getattr(self, owner), method)
        if not name.startswith("_"):
            for stem, source in self._sources.items():
                if name.encode() in source and hasattr(self.module(stem), name):
                    setattr(self, name, found := getattr(self.module(stem), name))
                    return found
        raise AttributeError(name)


@lru_cache(maxsize=512)
def _compiled(source: bytes, name: str) -> CodeType:
    return compile(source, f"{name}.py", "exec")


def call_quietly(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """Call course code as a child would: files saved, and prints and warnings out of sight."""
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        if File not in map(type, arguments):
            return function(*arguments)
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            return function(*save_files(arguments))
