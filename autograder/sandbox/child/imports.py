"""What student code can import: its own modules, the standard library and allowed libraries."""

import contextlib
import importlib
import os
import re
import runpy
import sys
import warnings
from collections.abc import Sequence
from functools import cache
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from autograder.errors import Refused
from autograder.sandbox.child.loading import StudentLoader

# numpy, matplotlib and what they need. An assignment may add to these. Nothing else that happens to
# be installed can be imported, so that marks do not depend on the machine.
LIBRARIES = (
    *("numpy", "matplotlib", "mpl_toolkits", "pylab", "PIL", "contourpy", "cycler", "dateutil"),
    *("fontTools", "kiwisolver", "packaging", "pyparsing", "six"),
)
# Often imported out of habit. If one is not allowed, the import works, and only its use fails.
BARRED = (
    *("scipy", "sklearn", "pandas", "seaborn", "statsmodels", "pgmpy", "hmmlearn", "sympy"),
    *("networkx", "Bio", "torch", "tqdm", "IPython"),
)
PRELOADED = ("numpy.random", "numpy.linalg", "collections", "csv", "dataclasses", "textwrap")


def preload() -> None:
    """Before any time is counted."""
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


class Imports:
    """Finds the student's modules with `loader`, and refuses packages that are not allowed.

    Without a loader it serves a library as that loads, which would use others if it found them, as
    pandas does pyarrow, and then act differently.
    """

    def __init__(self, libraries: Sequence[str], loader: StudentLoader | None = None) -> None:
        self.allowed = {*sys.stdlib_module_names, *LIBRARIES, *libraries}
        self.loader = loader

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        loader, package = self.loader, name.partition(".")[0]
        if loader and name in loader.sources:
            own: Any = loader  # mypy's stubs refuse it on 3.15
            return spec_from_file_location(name, f"{loader.folder}/{name}.py", loader=own)
        if loader and package in BARRED and package not in self.allowed:
            return ModuleSpec(name, BarredLoader(), is_package=True)
        if name in self.allowed or name.startswith("_sysconfigdata"):
            return None
        if loader and (spec := _own_module(name, path, loader)):
            return spec
        if path is None:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return None  # a part of a library


def _own_module(name: str, path: Sequence[str] | None, loader: StudentLoader) -> ModuleSpec | None:
    places = map(os.path.abspath, [loader.folder, *sys.path] if path is None else path)
    if not (own := [place for place in places if place.startswith(loader.folder)]):
        return None
    if not (spec := PathFinder.find_spec(name, own)):
        # A browser or an LMS may have added a number to a helper's name. The last is the newest.
        pattern = re.compile(rf"{re.escape(name)}([-+]\d+| ?\(\d+\))?\.py", re.IGNORECASE)
        file = max(filter(pattern.fullmatch, os.listdir(loader.folder)), default=None)
        spec = spec_from_file_location(name, os.path.join(loader.folder, file)) if file else None
    if spec and str(spec.origin).endswith(".py"):
        spec.loader = loader
    return spec


def add_to_standard_modules(folder: str) -> None:
    """A stray random.py changes nothing, yet a helper named statistics.py can be used."""
    for file in os.listdir(folder):
        if file.endswith(".py") and file[:-3] in sys.stdlib_module_names:
            with contextlib.suppress(ImportError):
                _fall_back_on(importlib.import_module(file[:-3]), Path(folder, file))


def _fall_back_on(standard: ModuleType, own: Path) -> None:
    def missing(name: str) -> Any:
        if not name.startswith("_") and name.encode() in own.read_bytes():
            return load()[name]
        raise AttributeError(f"module {standard.__name__!r} has no attribute {name!r}")

    load = cache(lambda: runpy.run_path(str(own), run_name=own.stem))
    vars(standard).setdefault("__getattr__", missing)


def load_libraries(added: Sequence[str], with_parts: bool) -> None:
    """`with_parts` such as scipy.stats, which is worth it where many children share the work."""
    sys.meta_path.insert(0, finder := Imports(added))
    try:
        for name in added:
            library = importlib.import_module(name)
            for part in getattr(library, "__all__", []) if with_parts else []:
                with contextlib.suppress(ImportError, AttributeError):
                    getattr(library, part)
    except Exception as error:
        raise Refused(
            f"The assignment allows {name}, but it cannot be loaded on this machine ({error!r}). "
            f"Install it again. This is no fault of the submission."
        ) from error
    finally:
        sys.meta_path.remove(finder)


def forget_libraries(names: set[str]) -> None:
    """In a child, for those that were loaded for another assignment."""
    for name in list(sys.modules) if names else []:
        if name.partition(".")[0] in names:
            del sys.modules[name]
