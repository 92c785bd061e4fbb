"""The child's side: load one student module, and answer calls to it.

Student code can change anything in this process. Nothing here is trusted by the parent.
"""

import ast
import contextlib
import importlib
import os
import signal
import sys
import time
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import FrameType, ModuleType
from typing import IO, Any

from autograder.sandbox import frames, messages, surroundings, wire
from autograder.sandbox.borrowing import Borrower, arguments_for
from autograder.sandbox.figures.reading import describe_figure
from autograder.sandbox.pictures import close_figures, draw
from autograder.sandbox.tracebacks import describe_error, student_lines
from autograder.sandbox.values import Drawn, Handle, Opaque, save_files

MAX_COLLECTED_FILES = 50


class MissingFunction(Exception):
    pass


class Worker:
    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        self.requests, self.replies = requests, replies
        self.folder = os.getcwd()
        self.prints, self.errors = surroundings.Prints(), surroundings.Prints()
        self.module = ModuleType("nothing")
        self.handles: list[Callable[..., Any]] = []
        self.made: Callable[..., Any] | None = None
        self.request: dict[str, Any] = {}
        self.pid = os.getpid()
        self.imports = surroundings.Imports(self.folder)
        self.first_files: dict[str, int] | None = None
        self.started = self.ended = 0.0
        self.borrower = Borrower(self.folder, self.ask_parent)

    def serve(self) -> None:
        sys.dont_write_bytecode = True
        self.imports.install()
        if sys.platform != "win32":
            signal.signal(signal.SIGUSR1, self.say_where)
        frames.send(self.replies, wire.encode({"pid": self.pid}))
        with contextlib.suppress(EOFError):
            while True:
                self.request = messages.unpack_order(frames.receive(self.requests))
                if self.request.get("seed") is not None:
                    surroundings.seed_everything(self.request["seed"])
                for action, *details in self.request["each"]:
                    body = self.answer(getattr(self, action), details)
                    if os.getpid() != self.pid:  # a fork by student code has come back here
                        os._exit(0)
                    frames.send(self.replies, body)

    def answer(self, action: Callable[..., Any], details: list[Any]) -> bytes:
        os.chdir(self.folder)
        while (number := os.open(os.devnull, os.O_RDWR)) <= 2:
            pass  # takes the place of a standard stream that student code has closed
        os.close(number)
        sys.stdin = surroundings.NoKeyboard()
        sys.stdout, sys.stderr = self.prints.stream(), self.errors.stream()
        before = self.list_files() if self.request.get("collect") else None
        self.started, self.ended, self.borrower.seconds = time.perf_counter(), 0.0, 0.0
        try:
            value = action(*details)
            seconds = self.seconds_inside()
            if before is not None:
                both = [value, self.files_changed_since(before)]
                return self.frame(messages.VALUE_AND_FILES, seconds, both)
            return self.frame(
                messages.BYTES if type(value) is bytes else messages.VALUE, seconds, value
            )
        except BaseException as error:
            failure = describe_error(error, self.folder)
            seconds = self.seconds_inside()
        finally:
            close_figures()
        return self.frame(messages.ERROR, seconds, failure)

    def seconds_inside(self) -> float:
        return (self.ended or time.perf_counter()) - self.started - self.borrower.seconds

    def frame(self, kind: bytes, seconds: float, value: Any) -> bytes:
        with contextlib.suppress(Exception):
            sys.stdout.flush()
        self.errors.take()
        printed = self.prints.take().replace(self.folder + os.sep, "")
        payload = value if kind == messages.BYTES else wire.encode(value, self.convert)
        frame = messages.pack(kind, self.request["id"], seconds, printed, payload)
        if len(frame) > self.request["reply_bytes"]:
            raise wire.TooLarge
        return frame

    def convert(self, value: Any) -> Any:
        if (drawn := describe_figure(value)) is not None:
            if self.request.get("pictures"):
                with contextlib.suppress(Exception):
                    drawn = Drawn(drawn.shown, draw(value))
            self.request["pictures"] = False  # of (figure, axes), one picture is enough
            return drawn
        if callable(value):
            self.handles.append(value)
            return Handle(len(self.handles) - 1)
        return Opaque(type(value).__name__)

    def load(
        self,
        file: str,
        borrowed: dict[str, str],
        in_other_types: bool,
        sources: dict[str, bytes] | None = None,
    ) -> None:
        """With `sources`, the modules come from there, and replace those of an earlier load."""
        if sources is not None:
            self.start_over()
            self.imports.given = sources
        sys.argv = [file]
        # A module that the grader has loaded under this name must not stand in for the student's.
        sys.modules.pop(Path(file).stem, None)
        self.module = importlib.import_module(Path(file).stem)
        self.borrower.in_other_types = in_other_types
        self.borrower.replace(borrowed, self.module)
        # A function may import its parts only when it is called.
        self.imports.on_load = {
            owner: partial(self.borrower.replace, {n: o for n, o in borrowed.items() if o == owner})
            for owner in set(borrowed.values()) - set(sys.modules)
        }

    def start_over(self) -> None:
        files = self.list_files()
        if self.first_files not in (None, files):
            raise RuntimeError("an earlier call has left files behind")
        self.first_files = files
        self.handles.clear()
        self.imports.on_load.clear()
        self.borrower.forget()
        for name in self.imports.given:
            sys.modules.pop(name, None)

    def find(self, function: str | int) -> Callable[..., Any]:
        """By its name, or by the number of its handle."""
        if isinstance(function, int):
            return self.handles[function]
        target: object = getattr(self.module, function, None)
        if not callable(target):
            raise MissingFunction(function)
        return target

    def call(self, function: str | int, arguments: bytes, times: int | None = None) -> Any:
        return self.run(self.find(function), arguments, times)

    def run(self, target: Callable[..., Any], arguments: bytes, times: int | None = None) -> Any:
        values = save_files(wire.decode(arguments))
        self.started = time.perf_counter()
        return target(*values) if times is None else [target(*values) for _ in range(times)]

    def make_function(self, function: str, arguments: bytes) -> list[Any]:
        """Keep the function that the call returns. Anything else is sent back, in a list."""
        self.made = None
        if not callable(value := self.call(function, arguments)):
            return [value]
        self.made = value
        return []

    def call_made(self, arguments: bytes) -> Any:
        made, self.made = self.made, None
        return None if made is None else self.run(made, arguments)

    def changed_argument(self, function: str, arguments: bytes) -> int:
        """The place, from 1, of the first argument that the call changes; or 0."""
        values = save_files(wire.decode(arguments))
        before = list(map(wire.encode, values))
        self.find(function)(*values)
        after = map(wire.encode, values)
        return next((n for n, (a, b) in enumerate(zip(before, after, strict=True), 1) if a != b), 0)

    def lend(self, function: str | int, arguments: bytes) -> Handle | bytes:
        with arguments_for(target := self.find(function), arguments) as values:
            self.started = time.perf_counter()
            value = target(*values)
            self.ended = time.perf_counter()
        converted = self.convert(value) if callable(value) else None
        return converted if isinstance(converted, Handle) else wire.encode(value, self.convert)

    def script(
        self, arguments: bytes, file: str, borrowed: dict[str, str], in_other_types: bool
    ) -> None:
        self.borrower.in_other_types = in_other_types
        sys.argv = [file, *save_files(wire.decode(arguments))]
        script = sys.modules["__main__"] = ModuleType("__main__")
        script.__file__ = os.path.join(self.folder, file)
        tree = ast.parse(Path(file).read_bytes(), script.__file__)
        self.borrower.prepare_script(script, tree, borrowed)
        try:
            exec(compile(tree, script.__file__, "exec", dont_inherit=True), vars(script))
        except SystemExit as stop:
            if stop.code:
                raise

    def ask_parent(self, function: str, handle: int, arguments: bytes) -> dict[str, Any]:
        frames.send(self.replies, messages.pack(messages.LOAN, handle, 0, function, arguments))
        return messages.unpack_order(frames.receive(self.requests))

    def list_files(self) -> dict[str, int]:
        paths = (f"{at}/{name}" for at, _, names in os.walk(self.folder) for name in names)
        return {
            path[len(self.folder) + 1 :].replace(os.sep, "/"): os.stat(path).st_mtime_ns
            for path in filter(os.path.isfile, paths)
        }

    def files_changed_since(self, before: dict[str, int]) -> dict[str, bytes]:
        changed = [name for name, time in self.list_files().items() if before.get(name) != time]
        return {
            name: Path(self.folder, name).read_bytes()
            for name in sorted(changed)[:MAX_COLLECTED_FILES]
        }

    def say_where(self, signal_number: int, frame: FrameType | None) -> None:
        """The parent's time limit has passed: tell it which line was running, and leave."""
        lines = student_lines(list(traceback.walk_stack(frame))[::-1], self.folder)
        failure = {"type": "Interrupted", "text": "", "lines": lines}
        with contextlib.suppress(Exception):
            reply = messages.pack(messages.ERROR, self.request["id"], 0, "", wire.encode(failure))
            frames.send(self.replies, reply)
        os._exit(0)


def silence_standard_streams() -> None:
    null = os.open(os.devnull, os.O_RDWR)
    for number in (0, 1, 2):
        os.dup2(null, number)
    os.close(null)


if __name__ == "__main__":
    # Without fork, each child is a new interpreter that talks over its standard streams.
    channel = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    silence_standard_streams()
    surroundings.preload()
    if "plotting" in sys.argv:
        surroundings.preload_plotting()
    Worker(*channel).serve()
