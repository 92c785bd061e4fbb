"""The keyboard, the screen, the folders and chance, as student code finds them."""

import builtins
import io
import os
import random
import sys
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

KEPT_PRINT_BYTES = 200_000
_SEED = random.Random.seed


class InputRequested(BaseException):
    """Not an Exception, so that a prompt in a `while True: try:` loop ends too."""


class NoKeyboard(io.TextIOBase):
    def read(self, size: int | None = -1, /) -> NoReturn:
        raise InputRequested

    readline = read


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


def connect_streams(prints: Prints) -> None:
    """Done before each call, as the last one may have closed or replaced any of them."""
    while (number := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass  # takes the place of a standard stream that was closed
    os.close(number)
    sys.stdin, sys.stdout, sys.stderr = NoKeyboard(), prints.stream(), Prints().stream()


def silence_standard_streams() -> None:
    null = os.open(os.devnull, os.O_RDWR)
    for number in (0, 1, 2):
        os.dup2(null, number)
    os.close(null)


def seed_everything(seed: int) -> None:
    """Unseeded new generators too, so that the same work gets the same marks."""
    entropy = random.Random(f"entropy {seed}")
    random.seed(seed)
    np.random.seed(seed)
    np.random.bit_generator.randbits = entropy.getrandbits  # type: ignore[attr-defined]
    random._urandom = entropy.randbytes  # type: ignore[attr-defined]

    def seed_generator(self: random.Random, a: Any = None, version: int = 2) -> None:
        _SEED(self, entropy.getrandbits(128) if a is None else a, version)

    random.Random.seed = seed_generator  # type: ignore[method-assign]
    random.seed = random._inst.seed


def shut_out_of_kit(scratch: str) -> None:
    """In a kit, a full path to a data file would work, and then fail once it is handed in."""
    if (grader := Path(__file__).resolve().parents[3]).name != ".grader":
        return

    def as_prefix(folder: str | Path) -> str:
        return os.path.normcase(os.path.join(os.path.abspath(folder), ""))

    closed = as_prefix(kit := grader.parent)
    needed = map(as_prefix, [scratch, sys.prefix, sys.base_prefix, *sys.path])
    allowed = (closed + ".", *(path for path in needed if not closed.startswith(path)))

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(arguments[0], str | os.PathLike):
            path = os.path.normcase(os.path.abspath(arguments[0]))
            if path.startswith(closed) and not path.startswith(allowed):
                name = os.path.relpath(arguments[0], kit)
                raise PermissionError(f"the grader will not have {kit}. Write just {name!r}")

    sys.addaudithook(audit)


def forgive_paths(scratch: str) -> None:
    """Within `scratch`, `open` makes a folder to write in, and reads a name as Windows does."""
    plain_open = io.open

    def forgiving_open(file: Any, mode: str = "r", *arguments: Any, **options: Any) -> Any:
        try:
            return plain_open(file, mode, *arguments, **options)
        except FileNotFoundError:
            path = os.path.abspath(os.fsdecode(file))
            if not path.startswith(scratch + os.sep):
                raise
            if "r" not in mode:
                os.makedirs(os.path.dirname(path), exist_ok=True)
            elif not (path := _spelt_otherwise(path, scratch)):
                raise
        return plain_open(path, mode, *arguments, **options)

    builtins.open = io.open = forgiving_open


def _spelt_otherwise(path: str, scratch: str) -> str:
    """The file that differs from `path` only in letter case or in the kind of slash, if any."""
    wanted = os.path.normpath(path.replace("\\", "/")).casefold()
    files = (os.path.join(folder, name) for folder, _, names in os.walk(scratch) for name in names)
    return min((file for file in files if file.casefold() == wanted), default="")
