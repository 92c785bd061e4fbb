"""What student code can import: its own modules, the standard library and allowed libraries."""

import contextlib
import importlib
import os
import re
import runpy
import sys
import warnings
from collections.abc import Callable, Sequence
from functools import cache
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from autograder.sandbox.child.libraries import is_allowed
from autograder.sandbox.child.loading import StudentLoader

# Often imported out of habit. If one is not allowed, the import works, and only its use fails.
BARRED = (
    *("scipy", "sklearn", "pandas", "seaborn", "statsmodels", "pgmpy", "hmmlearn", "sympy"),
    *("networkx", "Bio", "torch", "tqdm", "IPython"),
)
PRELOADED = ("numpy.random", "numpy.linalg", "collections", "csv", "dataclasses", "textwrap")


def preload() -> None:
    for name in PRELOADED:
        importlib.import_module(name)
    warnings.simplefilter("ignore")


class Barred(ModuleType):
    """Stands for a barred package, and for anything in it."""

    def __getattr__(self, name: str) -> "Barred":
        if name.startswith("__"):
            raise AttributeError(name)
        return Barred(f"{self.__name__}.{name}")

    def refuse(self, *arguments: Any, **options: Any) -> NoReturn:
        raise ModuleNotFoundError(name=self.__name__.partition(".")[0])

    __call__ = __getitem__ = __mro_entries__ = refuse

    def __or__(self, other: object) -> "Barred":  # in an annotation
        return self

    __ror__ = __or__


class BarredLoader(Loader):
    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return Barred(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


class GivenLoader(Loader):
    def __init__(self, file: str, source: bytes) -> None:
        self.file, self.source = file, source

    def exec_module(self, module: ModuleType) -> None:
        module.__file__ = self.file
        exec(compile(self.source, self.file, "exec", dont_inherit=True), vars(module))


class FollowedLoader(Loader):
    def __init__(self, loader: Loader, then: Callable[[ModuleType], None]) -> None:
        self.loader, self.then = loader, then

    def exec_module(self, module: ModuleType) -> None:
        self.loader.exec_module(module)
        self.then(module)


class Imports:
    """Finds the student's modules, and refuses packages that the course does not allow."""

    def __init__(self, folder: str, libraries: Sequence[str]) -> None:
        self.folder, self.libraries, self.loader = folder, libraries, StudentLoader(folder)
        self.given: dict[str, bytes] = {}  # sources that are in no file
        self.on_load: dict[str, Callable[[ModuleType], None]] = {}  # by the module's name

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        if (spec := self.look_up(name, path)) and spec.loader and name in self.on_load:
            spec.loader = FollowedLoader(spec.loader, self.on_load[name])
        return spec

    def look_up(self, name: str, path: Sequence[str] | None) -> ModuleSpec | None:
        if name in self.given:
            return ModuleSpec(name, GivenLoader(f"{self.folder}/{name}.py", self.given[name]))
        if (package := name.partition(".")[0]) in BARRED and package not in self.libraries:
            return ModuleSpec(name, BarredLoader(), is_package=True)
        if is_allowed(name, self.libraries):
            return None
        places = map(os.path.abspath, [self.folder, *sys.path] if path is None else path)
        if not (own := [place for place in places if place.startswith(self.folder)]):
            return None  # a part of a library
        if (spec := PathFinder.find_spec(name, own) or self.renamed(name)) is None:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        if str(spec.origin).endswith(".py"):
            spec.loader = self.loader
        return spec

    def renamed(self, name: str) -> ModuleSpec | None:
        """A helper to which a browser or an LMS has added a number. The last is the newest."""
        pattern = re.compile(rf"{re.escape(name)}([-+]\d+| ?\(\d+\))?\.py", re.IGNORECASE)
        file = max(filter(pattern.fullmatch, os.listdir(self.folder)), default=None)
        return spec_from_file_location(name, os.path.join(self.folder, file)) if file else None

    def install(self) -> None:
        """A stray random.py changes nothing, yet a helper named statistics.py can be used."""
        sys.meta_path.insert(0, self)
        for file in os.listdir(self.folder):
            if file.endswith(".py") and file[:-3] in sys.stdlib_module_names:
                with contextlib.suppress(ImportError):
                    _fall_back_on(importlib.import_module(file[:-3]), Path(self.folder, file))


def _fall_back_on(standard: ModuleType, own: Path) -> None:
    def missing(name: str) -> Any:
        if not name.startswith("_") and name.encode() in own.read_bytes():
            return load()[name]
        raise AttributeError(f"module {standard.__name__!r} has no attribute {name!r}")

    load = cache(lambda: runpy.run_path(str(own), run_name=own.stem))
    vars(standard).setdefault("__getattr__", missing)
