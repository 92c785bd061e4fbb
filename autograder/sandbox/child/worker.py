"""The child's main loop: load one module, and answer the grader's requests one at a time."""

import ast
import contextlib
import importlib
import inspect
import os
import signal
import sys
import time
import traceback
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from types import FrameType, ModuleType
from typing import IO, Any

from autograder.errors import Refused
from autograder.sandbox import wire
from autograder.sandbox.child.folders import settle_in
from autograder.sandbox.child.imports import Imports, preload
from autograder.sandbox.child.libraries import load_libraries
from autograder.sandbox.child.pictures import as_png, figure_in, preload_plotting
from autograder.sandbox.child.seeds import seed_everything
from autograder.sandbox.child.stand_ins import Forwarder, Owners, adapted_arguments
from autograder.sandbox.child.streams import Prints, connect_streams, silence_standard_streams
from autograder.sandbox.child.tracebacks import describe_error, student_lines
from autograder.sandbox.child.tracing import Tracer
from autograder.sandbox.figures.reading import describe_figure
from autograder.sandbox.values import Handle, Opaque, save_files

MAX_COLLECTED_FILES = 50


class MissingFunction(Exception):
    pass


class Overhead:
    """Adds up the processor time of the grader's own work in here, which no student pays for."""

    seconds = 0.0

    def __enter__(self) -> None:
        self.started = time.thread_time()

    def __exit__(self, *exception: object) -> None:
        self.seconds += time.thread_time() - self.started


class Worker:
    """A request names one of the methods from `load` to `script`, and gives its arguments."""

    def __init__(self, requests: IO[bytes], replies: IO[bytes], libraries: Sequence[str]) -> None:
        self.requests, self.replies = requests, replies
        self.folder, self.pid = os.getcwd(), os.getpid()
        self.request: dict[str, Any] = {}
        self.module = ModuleType("nothing")
        self.handles: list[Callable[..., Any]] = []
        self.figures: dict[str | Handle, tuple[bytes, Any]] = {}  # each function's last
        self.tracer: Tracer | None = None
        self.prints, self.overhead = Prints(), Overhead()
        self.imports = Imports(self.folder, libraries)
        self.forwarder = Forwarder(self.ask_grader, self.overhead)

    def serve(self) -> None:
        sys.dont_write_bytecode = True
        self.imports.install()
        settle_in(self.folder)
        if sys.platform != "win32":
            signal.signal(signal.SIGUSR1, self.say_where)
        wire.send(self.replies, wire.encode({"pid": self.pid}))
        with contextlib.suppress(EOFError):
            while True:
                self.request = wire.decode(wire.receive(self.requests))
                reply = self.carry_out()
                if os.getpid() != self.pid:  # a fork by student code has come back here
                    os._exit(0)
                wire.send(self.replies, reply)

    def carry_out(self) -> bytes:
        request, self.overhead.seconds, self.tracer = self.request, 0.0, None
        if request["seed"] is not None:
            seed_everything(request["seed"])
        os.chdir(self.folder)
        connect_streams(self.prints)
        before = self.list_files() if request["collect"] else None
        try:
            value = getattr(self, request["action"])(**request["details"])
            with self.overhead:
                files = {} if before is None else self.files_changed_since(before)
                packed = wire.encode(value, self.convert)
            return self.reply(value=packed, files=files)
        except BaseException as error:
            failure = describe_error(error, self.folder)
        finally:
            if pyplot := sys.modules.get("matplotlib.pyplot"):
                pyplot.close("all")
        return self.reply(failure=failure)

    def reply(self, **content: Any) -> bytes:
        with contextlib.suppress(Exception):
            sys.stdout.flush()
        content |= {"trace": self.tracer.report()} if self.tracer else {}
        return self.message(printed=self.prints.take().replace(self.folder + os.sep, ""), **content)

    def message(self, **content: Any) -> bytes:
        body = wire.encode({"id": self.request["id"], "overhead": self.overhead.seconds, **content})
        if len(body) > self.request["reply_bytes"]:
            raise wire.TooLarge
        return body

    def ask_grader(self, **question: Any) -> Any:
        wire.send(self.replies, self.message(**question))
        return wire.decode(wire.receive(self.requests))

    def convert(self, value: Any) -> Any:
        """What the grader gets for a value that is not plain data."""
        if (drawn := describe_figure(value)) is not None:
            return drawn
        if callable(value):
            self.handles.append(value)
            return Handle(len(self.handles) - 1)
        return Opaque(type(value).__name__)

    def load(
        self,
        file: str,
        owners: Owners,
        other_types: bool,
        sources: dict[str, bytes],
        graded: dict[str, str],
        only_needed: list[str],
    ) -> list[dict[str, Any]]:
        """Returns what was passed over."""
        loader = self.imports.loader
        loader.graded, loader.only_needed = graded, only_needed
        loader.earlier_failure = self.earlier_failure
        loader.wanted = [function for function in graded if graded[function] == file]
        self.imports.given, self.forwarder.in_other_types = sources, other_types
        sys.argv = [file]
        # A module that the grader has loaded under this name must not hide the student's.
        sys.modules.pop(Path(file).stem, None)
        self.module = importlib.import_module(Path(file).stem)
        self.forwarder.replace(owners, self.module)
        # A module that is made from a notebook has its own copy of another module's parts.
        copies = [n for n in owners if inspect.isfunction(getattr(self.module, n, None))]
        self.forwarder.replace(dict.fromkeys(copies, self.module.__name__), self.module)
        # A function may import its parts only when it is called.
        self.imports.on_load = {
            late: partial(self.forwarder.replace, {n: o for n, o in owners.items() if o == late})
            for late in set(owners.values()) - set(sys.modules)
        }
        with self.overhead:
            return loader.report()

    def earlier_failure(self, file: str, line: int) -> Any:
        """The grader learns which statement is next, in case that one ends this child."""
        if os.getpid() != self.pid:  # a fork by student code
            os._exit(0)
        if self.request["action"] != "load":
            return None
        with self.overhead:
            answer = self.ask_grader(statement=(file, line))
            return wire.decode(answer["value"])

    def call(
        self,
        function: str | Handle,
        arguments: bytes,
        times: int | None = None,
        trace: str | None = None,
    ) -> Any:
        """`trace` names the graded function that is to be followed."""
        target, values = self.find(function), self.unpack(arguments)
        if trace:
            others = self.imports.loader.graded.keys() - {trace}
            self.tracer = Tracer(str(self.module.__file__), others)
            return self.tracer.call(target, values)
        return target(*values) if times is None else [target(*values) for _ in range(times)]

    def plot(self, function: str, arguments: bytes) -> Any:
        value = self.call(function, arguments)
        self.figures[function] = arguments, figure_in(value)
        return value

    def call_as_part(self, function: str | Handle, arguments: bytes) -> Any:
        """Answer a stand-in's call from another child."""
        with adapted_arguments(target := self.find(function), arguments) as values:
            return target(*values)

    def draw(self, function: str, arguments: bytes) -> bytes:
        if self.figures.get(function, (None, None))[0] != arguments:
            self.plot(function, arguments)
        with self.overhead:
            return as_png(self.figures.pop(function)[1])

    def script(self, file: str, arguments: bytes, owners: Owners, other_types: bool) -> None:
        self.forwarder.in_other_types = other_types
        sys.argv = [file, *self.unpack(arguments)]
        script = sys.modules["__main__"] = ModuleType("__main__")
        script.__file__ = os.path.join(self.folder, file)
        tree = ast.parse(Path(file).read_bytes(), script.__file__)
        self.forwarder.replace_in_script(owners, script, tree)
        try:
            exec(compile(tree, script.__file__, "exec", dont_inherit=True), vars(script))
        except SystemExit as stop:
            if stop.code:
                raise

    def find(self, function: str | Handle) -> Callable[..., Any]:
        if isinstance(function, Handle):
            return self.handles[function.number]
        target: object = getattr(self.module, function, None)
        if not callable(target):
            raise MissingFunction(function)
        return target

    def unpack(self, arguments: bytes) -> list[Any]:
        with self.overhead:
            return save_files(wire.decode(arguments, as_pandas=True))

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
        """The time is up: tell the grader which line was running, and leave."""
        lines = student_lines(list(traceback.walk_stack(frame))[::-1], self.folder)
        failure = {"kind": "Interrupted", "text": "", "lines": lines}
        with contextlib.suppress(Exception):
            wire.send(self.replies, self.message(printed="", failure=failure))
        os._exit(0)


if __name__ == "__main__":
    # Without fork, each child is a new interpreter that talks over its standard streams.
    channel = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    silence_standard_streams()
    preload()
    plotting, *libraries = sys.argv[1:]
    if plotting == "True":
        preload_plotting()
    try:
        load_libraries(libraries, with_parts=False)
    except Refused as refusal:
        wire.send(channel[1], wire.encode({"refused": str(refusal)}))
    else:
        Worker(*channel, libraries).serve()
