"""The keyboard and the screen, as student code finds them."""

import io
import os
import sys
from typing import Any, NoReturn

KEPT_PRINT_BYTES = 200_000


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
