"""The child's main loop: load one module, and answer the grader's requests one at a time."""

import ast
import contextlib
import importlib
import os
import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import tee
from operator import attrgetter
from pathlib import Path
from types import FrameType, ModuleType
from typing import IO, Any

from autograder.errors import Refused
from autograder.sandbox import values, wire
from autograder.sandbox.child import imports, surroundings
from autograder.sandbox.child.loading import StudentLoader
from autograder.sandbox.child.stand_ins import Forwarder, answer_as_part, is_own
from autograder.sandbox.child.tracebacks import describe_error, student_lines
from autograder.sandbox.child.tracing import Tracer
from autograder.sandbox.values import Handle, Instance, Opaque

MOST_FILES = 50  # that are collected
DRAWING = "autograder.sandbox.figures.drawing"  # it is loaded only for code that names matplotlib

MISSING = object()
# Python's own way to call these, which refuses a value of the wrong kind.
PROTOCOLS: dict[str, Any] = {"__len__": len, "__iter__": iter, "__bool__": bool, "__hash__": hash}
Target = str | Handle  # a name in the module, or something that a call has returned


class MissingFunction(Exception):
    pass


class MissingVariable(Exception):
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

    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        self.requests, self.replies = requests, replies
        self.folder, self.pid = os.getcwd(), os.getpid()
        self.request: dict[str, Any] = {}
        self.module = ModuleType("nothing")
        self.handles: list[Any] = []
        self.figures: dict[Target, tuple[bytes, Any]] = {}  # each function's last
        self.tracer: Tracer | None = None
        self.prints, self.overhead = surroundings.Prints(), Overhead()
        self.loader = StudentLoader(self.folder, self.earlier_failure)
        self.forwarder = Forwarder(self.ask_grader, self.overhead)
        self.drawing: Any = sys.modules.get(DRAWING)

    def serve(self, libraries: Sequence[str]) -> None:
        sys.dont_write_bytecode = True
        sys.meta_path.insert(0, imports.Imports(libraries, self.loader))
        imports.add_to_standard_modules(self.folder)
        surroundings.forgive_paths(self.folder)
        surroundings.shut_out_of_kit(self.folder)
        if sys.platform != "win32":
            signal.signal(signal.SIGUSR1, self.say_where)
        wire.send(self.replies, wire.encode({"pid": self.pid}))
        with contextlib.suppress(EOFError):
            while True:
                self.request = wire.decode(wire.receive(self.requests))
                reply = self.carry_out(**self.request["do"])
                if os.getpid() != self.pid:  # a fork by student code has come back here
                    os._exit(0)
                wire.send(self.replies, reply)

    def carry_out(
        self, action: str, seed: int | None = None, collect: bool = False, **details: Any
    ) -> bytes:
        """`collect` asks for the files that were written."""
        self.overhead.seconds, self.tracer = 0.0, None
        if seed is not None:
            surroundings.seed_everything(seed)
        os.chdir(self.folder)
        surroundings.connect_streams(self.prints)
        before = self.list_files() if collect else set()
        try:
            value = getattr(self, action)(**details)
            with self.overhead:
                written = sorted(self.list_files() - before)[:MOST_FILES] if collect else []
                files = {name: Path(self.folder, name).read_bytes() for name, _ in written}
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
        if self.drawing and (drawn := self.drawing.describe_figure(value)):
            return drawn
        if callable(value):
            return self.held(value)
        return Instance.of(value) if is_own(value) else Opaque.of(value)

    def load(
        self,
        file: str,
        owners: dict[str, str],
        other_types: bool,
        sources: dict[str, bytes],
        graded: dict[str, str],
        only_needed: list[str],
        variables: list[str],
    ) -> list[dict[str, Any]]:
        """Returns what was passed over."""
        loader, forwarder = self.loader, self.forwarder
        loader.sources, loader.graded, loader.only_needed = sources, graded, only_needed
        loader.wanted = [function for function in graded if graded[function] == file]
        forwarder.owners, forwarder.in_other_types = owners, other_types
        forwarder.variables = variables
        loader.once_set = forwarder.replace_in if variables else None
        sys.argv = [file]
        # A module that the grader has loaded under this name must not hide the student's.
        sys.modules.pop(Path(file).stem, None)
        self.module = importlib.import_module(Path(file).stem)
        forwarder.replace_for(self.module)
        loader.after_loading = forwarder.replace_in
        with self.overhead:
            return loader.report()

    def call(
        self,
        target: Target,
        arguments: bytes | None,
        attribute: str = "",
        times: int | None = None,
        trace: list[str] | None = None,
        hold: bool = False,
        limit: int | None = None,
    ) -> Any:
        """With no `arguments` it only reads. A `trace` steps over the functions that it names.

        What is to be used again is held here, and the grader gets a handle.
        """
        found = self.find(target, attribute, is_called=arguments is not None)

        def run(*given: Any) -> Any:
            value = found if arguments is None else found(*given)
            return self.held(value) if hold else values.items_of(value, limit, wire.MAX_ITEMS)

        given = [values.made(each, self.find) for each in self.unpack(arguments)]
        if trace is not None:
            self.tracer = Tracer(str(self.module.__file__), trace)
            return self.tracer.call(run, given)
        return run(*given) if times is None else [run(*given) for _ in range(times)]

    def call_as_part(self, target: Target, arguments: bytes) -> Any:
        """Answer a stand-in's call from another child."""
        owner, _, method = target.partition(".") if isinstance(target, str) else (target, "", "")
        return answer_as_part(self.find(owner, is_called=False), method, arguments, self.held)

    def plot(self, target: Target, arguments: bytes, **details: Any) -> Any:
        value = self.call(target, arguments, **details)
        self.figures[target] = arguments, self.drawing and self.drawing.figure_in(value)
        return value

    def draw(self, target: Target, arguments: bytes, **details: Any) -> Any:
        if self.figures.get(target, (None, None))[0] != arguments:
            self.plot(target, arguments, **details)
        with self.overhead:
            return self.drawing.as_png(self.figures.pop(target)[1])

    def script(
        self, file: str, arguments: bytes, owners: dict[str, str], other_types: bool
    ) -> None:
        self.forwarder.owners, self.forwarder.in_other_types = owners, other_types
        sys.argv = [file, *self.unpack(arguments)]
        script = sys.modules["__main__"] = ModuleType("__main__")
        script.__file__ = os.path.join(self.folder, file)
        tree = ast.parse(Path(file).read_bytes(), script.__file__)
        self.forwarder.replace_in_script(script, tree)
        try:
            exec(compile(tree, script.__file__, "exec", dont_inherit=True), vars(script))
        except SystemExit as stop:
            if stop.code:
                raise

    def find(self, target: Target, attribute: str = "", is_called: bool = True) -> Any:
        if isinstance(target, Handle):
            found = self.handles[target.number]
        elif (found := getattr(self.module, target, MISSING)) is MISSING and not is_called:
            raise MissingVariable(target)
        elif isinstance(found, Iterator):  # a variable, which the next check reads too
            found, vars(self.module)[target] = tee(found)
        if attribute and is_called:
            target = f"{getattr(found, '__name__', type(found).__name__)}.{attribute}"
            subject, found = found, getattr(found, attribute, MISSING)
            if callable(found) and attribute in PROTOCOLS:
                found = partial(PROTOCOLS[attribute], subject)
        elif attribute:
            found = attrgetter(attribute)(found)
        if is_called and not callable(found):
            raise MissingFunction(target)
        return found

    def held(self, value: Any) -> Handle:
        self.handles.append(value)
        return Handle(len(self.handles) - 1)

    def earlier_failure(self, file: str, line: int) -> Any:
        """The grader learns which statement is next, in case that one ends this child."""
        if os.getpid() != self.pid:  # a fork by student code
            os._exit(0)
        if self.request["do"]["action"] != "load":
            return None
        with self.overhead:
            return wire.decode(self.ask_grader(statement=(file, line))["value"])

    def unpack(self, arguments: bytes | None) -> list[Any]:
        with self.overhead:
            return values.save_files(wire.decode(arguments or b"[]", values.with_pandas))

    def list_files(self) -> set[tuple[str, int]]:
        """Each with the time at which it was written."""
        paths = (Path(at, name) for at, _, names in os.walk(self.folder) for name in names)
        files = filter(os.path.isfile, paths)
        return {(f.relative_to(self.folder).as_posix(), f.stat().st_mtime_ns) for f in files}

    def say_where(self, signal_number: int, frame: FrameType | None) -> None:
        """The time is up: tell the grader which line was running, and leave."""
        lines = student_lines(list(traceback.walk_stack(frame))[::-1], self.folder)
        failure = {"kind": "Interrupted", "text": "", "lines": lines}
        with contextlib.suppress(Exception):
            wire.send(self.replies, self.message(printed="", failure=failure))
        os._exit(0)


def serve(requests: int, replies: int, libraries: list[str], get_ready: Callable[[], None]) -> None:
    """A child's whole life. Its first message says whether it can run student code."""
    surroundings.silence_standard_streams()
    channel = os.fdopen(requests, "rb"), os.fdopen(replies, "wb")
    try:
        get_ready()
    except Exception as error:
        cause = f"Student code could not be confined on this machine: {error!r}"
        refusal = str(error) if isinstance(error, Refused) else cause
        wire.send(channel[1], wire.encode({"refused": refusal}))
    else:
        Worker(*channel).serve(libraries)


def preload_plotting(rehearse: bool = False) -> None:
    """Apart from the other libraries, as it is slow to load and not every assignment draws."""
    importlib.import_module(DRAWING).set_up(rehearse)


if __name__ == "__main__":
    # Without fork, each child is a new interpreter that talks over its standard streams.
    plotting, *added = sys.argv[1:]
    imports.preload()
    if plotting == "True":
        preload_plotting()
    serve(os.dup(0), os.dup(1), added, partial(imports.load_libraries, added, with_parts=False))
