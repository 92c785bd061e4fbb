"""What student code finds around it in the child: its imports, its streams and its random seeds."""

import contextlib
import importlib
import io
import os
import random
import runpy
import sys
import warnings
from collections.abc import Callable, Sequence
from functools import cache
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NoReturn

import numpy as np

# numpy, matplotlib and what they need. Nothing else that happens to be installed can be imported,
# so that marks do not depend on the machine.
LIBRARIES = (
    *("numpy", "matplotlib", "mpl_toolkits", "pylab", "PIL", "contourpy", "cycler", "dateutil"),
    *("fontTools", "kiwisolver", "packaging", "pyparsing", "six"),
)
# Often imported out of habit. The import works, and only a function that uses one of them fails.
BARRED = (
    *("scipy", "sklearn", "pandas", "seaborn", "statsmodels", "pgmpy", "hmmlearn", "sympy"),
    *("networkx", "Bio", "torch", "tqdm", "IPython"),
)
PRELOADED = ("numpy.random", "numpy.linalg", "collections", "csv", "dataclasses", "textwrap")
KEPT_PRINT_BYTES = 200_000


def preload() -> None:
    for name in PRELOADED:
        importlib.import_module(name)
    warnings.simplefilter("ignore")


@cache
def preload_plotting() -> None:
    """Apart from the rest, as it takes longer than all of it and not every assignment draws."""
    import matplotlib

    matplotlib.rcdefaults()
    matplotlib.use("Agg")
    from matplotlib import pyplot

    pyplot.switch_backend("Agg")
    # A script may ask for a window or wait for one; there is no screen here.
    for owner, name in ((matplotlib, "use"), (pyplot, "show"), (pyplot, "pause")):
        setattr(owner, name, _do_nothing)


@cache
def rehearse_plotting() -> None:
    """Fill matplotlib's caches once, so that each child does not have to."""
    from matplotlib import pyplot

    from autograder.sandbox import wire
    from autograder.sandbox.figures.reading import describe_figure

    for projection in (None, "3d"):
        axes = pyplot.figure().add_subplot(projection=projection)
        axes.plot([0, 1], [0, 1], "o-", label="α")
        axes.scatter([0], [1])
        axes.set(xlabel="x", title="t")
        axes.legend()
        for _ in range(8):  # Python rewrites a function, and so copies its page, in its first calls
            wire.decode(wire.encode(describe_figure(axes)))
    pyplot.close("all")


def _do_nothing(*arguments: Any, **options: Any) -> None:
    pass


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
        exec(_compiled(self.source, self.file), vars(module))


class FollowedLoader(Loader):
    def __init__(self, loader: Loader, then: Callable[[ModuleType], None]) -> None:
        self.loader, self.then = loader, then

    def exec_module(self, module: ModuleType) -> None:
        self.loader.exec_module(module)
        self.then(module)


@cache
def _compiled(source: bytes, file: str) -> CodeType:
    return compile(source, file, "exec", dont_inherit=True)


class Imports:
    """Finds the student's modules, and refuses packages that the course does not allow."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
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
        if name.partition(".")[0] in BARRED:
            return ModuleSpec(name, BarredLoader(), is_package=True)
        is_ours = name in LIBRARIES or name in sys.stdlib_module_names
        if path is not None or is_ours or name.startswith("_sysconfigdata"):
            return None
        added = [entry for entry in map(os.path.abspath, sys.path) if entry.startswith(self.folder)]
        if (spec := PathFinder.find_spec(name, [self.folder, *added])) is None:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return spec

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


class InputRequested(BaseException):
    """Not an Exception, so that a prompt in a `while True: try:` loop ends too."""


class NoKeyboard(io.TextIOBase):
    def read(self, size: int | None = -1, /) -> NoReturn:
        raise InputRequested

    def readline(self, size: int = -1, /) -> NoReturn:  # type: ignore[override]
        raise InputRequested


class Prints(io.RawIOBase):
    """Keeps the start and the end of what is printed, and survives being closed."""

    name = "<stdout>"

    def __init__(self) -> None:
        self.kept = bytearray()
        self.streams: list[io.TextIOWrapper] = []

    def writable(self) -> bool:
        return True

    def write(self, data: Any, /) -> int:
        self.kept += data
        if len(self.kept) > 2 * KEPT_PRINT_BYTES:
            self.kept[KEPT_PRINT_BYTES // 2 : -KEPT_PRINT_BYTES // 2] = b"\n...\n"
        return len(data)

    def close(self) -> None:
        pass

    def fileno(self) -> int:
        return 1

    def stream(self) -> io.TextIOWrapper:
        """A text stream onto this. Old ones stay in use through `from sys import stdout`."""
        self.streams = [s for s in self.streams if s.buffer is not None]  # drops detached ones
        if not self.streams:
            self.streams.append(io.TextIOWrapper(self, "utf-8", "replace", newline="\n"))
        return self.streams[-1]

    def take(self) -> str:
        self.stream().flush()
        text = self.kept.decode(errors="replace")
        self.kept.clear()
        return text


def seed_everything(seed: int) -> None:
    """Make unseeded generators repeatable, so that the same work gets the same marks."""
    entropy = random.Random(f"entropy {seed}")
    random.seed(seed)
    np.random.seed(seed)
    np.random.bit_generator.randbits = entropy.getrandbits  # type: ignore[attr-defined]
    random._urandom = entropy.randbytes  # type: ignore[attr-defined]

    def seed_generator(self: random.Random, a: Any = None, version: int = 2) -> None:
        _SEED(self, entropy.getrandbits(128) if a is None else a, version)

    random.Random.seed = seed_generator  # type: ignore[method-assign]
    random.seed = random._inst.seed


_SEED = random.Random.seed
