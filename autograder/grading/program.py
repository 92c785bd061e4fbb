"""A submission's modules, each in a child of its own that starts when it is first needed."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import Any

from autograder.checks.calls import Call, show
from autograder.course.assignment import Assignment
from autograder.errors import Refused
from autograder.files import NOT_ON_WINDOWS
from autograder.grading.passed_over import PassedOver
from autograder.sandbox.child.imports import LIBRARIES
from autograder.sandbox.clock import STAND_IN_FACTOR, Stalled
from autograder.sandbox.connection import Connection, Failure, Reply
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.values import Handle
from autograder.submission.contents import imported_names
from autograder.submission.locating import Submission
from autograder.submission.reading import Files

SECOND_CHANCE = 0.1  # of the time limit, for a function that has already run past it
LOADING_TRIES = 5
LOADING_SHARE = 0.1  # of the total time; after that, only what functions need is run again

# In place of a module that is missing, so that the modules which import it still load.
PLACEHOLDER_MODULE = """
def __getattr__(name):
    if name.startswith("__"):
        raise AttributeError(name)
    def unavailable(*arguments, **options):
        raise ImportError("{file} is missing")
    return unavailable
for _name in {functions}:
    globals()[_name] = __getattr__(_name)
"""


@dataclass(frozen=True)
class StandIns:
    """Parts whose calls another program answers."""

    parts: tuple[str, ...]
    answer_part: Callable[[str, Handle | None, bytes], Reply]
    other_types: bool = False  # lists for arrays, and a Counter for a dict of numbers

    def answer(self, question: Any) -> Reply | None:
        match question:
            case {"part": str(part), "handle": None | Handle(), "arguments": bytes(arguments)}:
                if part not in self.parts:
                    return Reply(failure=Failure("Garbled"))
                return self.answer_part(part, question["handle"], arguments)
        return None


class Program:
    def __init__(self, launcher: Launcher, assignment: Assignment, submission: Submission) -> None:
        self.launcher, self.assignment, self.submission = launcher, assignment, submission
        self.manifest = assignment.manifest
        self.files_for = cache(partial(folder_of, assignment, submission))
        self.sources: dict[str, bytes] = {}  # modules to import that are in no file
        self.passed_over = PassedOver(self.manifest)
        self.total_seconds = self.manifest.limits.total_seconds
        self.second_chance = SECOND_CHANCE
        self.seconds = self._excused_seconds = self._loading_seconds = 0.0
        self._timed_out: set[tuple[str, bool]] = set()  # what did, and whether it had stand-ins
        self._stalled: set[str] = set()
        self._children: dict[tuple[str, StandIns | None], Connection] = {}
        self._last_child: Connection | None = None
        self._unloadable: dict[str, Reply] = {}

    def afresh(self) -> "Program":
        """The same code in other children, which have seen none of this one's calls."""
        copy = Program(self.launcher, self.assignment, self.submission)
        copy.files_for, copy._unloadable = self.files_for, dict(self._unloadable)
        copy.passed_over = self.passed_over.for_another_load()
        return copy

    def call(
        self,
        function: str,
        call: Call,
        stand_ins: StandIns | None = None,
        action: str = "call",
        handle: Handle | None = None,
        seed: int | None = None,
        trace: list[str] | None = None,
        **options: Any,
    ) -> Reply:
        """Each step has a time limit of its own. The `action` and `options` are for the last.

        With a `handle` on what the first step gave, only the last is taken.
        """
        steps, traced, replies = call.plan(function), call.own_step(function), list[Reply]()
        for at in range(len(steps) - 1 if handle else 0, len(steps)):
            step, is_last = steps[at], at == len(steps) - 1
            details: dict[str, Any] = {"attribute": step.name if at else ""}
            details |= {"seed": None if replies else seed, "trace": trace if at == traced else None}
            if is_last:
                details |= {"limit": call.limit, **options}
            else:  # its value may be endless; but a function that is due has to be seen to be one
                details["hold"] = bool(at or steps[1].name)
            own = action if is_last else "call"
            replies.append(
                reply := self.request(own, function, step.packed, stand_ins, handle, **details)
            )
            if reply.failure:
                reply.failure.bases = [reply.failure.kind, *reply.failure.bases] if is_last else []
                break
            if not (is_last or handle) and not isinstance(handle := reply.value, Handle):
                cause = f"It returned {show(reply.value, 60)}, but should return a function."
                return Reply(printed=reply.printed, failure=Failure("not a function", cause))
        followed = next((each.trace for each in replies if each.trace), None)
        return replace(reply, printed="".join(each.printed for each in replies), trace=followed)

    def request(
        self,
        action: str,
        function: str,
        arguments: bytes | None,
        stand_ins: StandIns | None = None,
        handle: Handle | None = None,
        **details: Any,
    ) -> Reply:
        """Have a method of the child's `Worker` act on `function`, or on a `handle` from it."""
        module = self.manifest.module_of[function]
        if failed := self.load(module, stand_ins):
            return failed
        name = function if action == "call_as_part" else function.partition(".")[0]
        request = {"action": action, "target": handle or name, "arguments": arguments}
        reply = self._ask(self._children[module, stand_ins], function, request | details, stand_ins)
        if reply.failure and reply.failure.kind == "NewerSyntax":
            raise self.passed_over.too_new(reply.failure, self.files_for(module))
        return reply

    def answer_part(self, part: str, handle: Handle | None, arguments: bytes) -> Reply:
        """For a stand-in in another program."""
        reply = self.request("call_as_part", part, arguments, handle=handle)
        match reply.value:
            case ("value" | "items", bytes(), list()):
                reply.repeatable = not handle
        return reply

    def script(
        self,
        module: str,
        arguments: bytes,
        files: Mapping[str, bytes],
        stand_ins: StandIns | None = None,
    ) -> Reply:
        """Run `python module arguments` in a child of its own, and collect what it writes."""
        if module in self._unloadable:
            return self._unloadable[module]
        request = {"action": "script", "file": module, "arguments": arguments, "collect": True}
        with closing(self._start(self.files_for(module) | dict(files))) as child:
            return self._ask(child, module, request | self._at_start(stand_ins), stand_ins)

    def load(self, module: str, stand_ins: StandIns | None = None) -> Reply | None:
        """Have a live child for `module`; or else give the reply that says why there is none."""
        if module in self._unloadable:
            return self._unloadable[module]
        if (child := self._children.get((module, stand_ins))) and child.alive:
            return None
        for (_, others), other_child in self._children.items():
            if stand_ins and others and others.parts != stand_ins.parts:
                other_child.close()  # it starts again if it is needed again
        files, what, passed_over = self.files_for(module), f"import {module}", self.passed_over
        request = {"action": "load", "file": module, **self._at_start(stand_ins)}
        request |= {"sources": self.sources, "graded": self.manifest.module_of}
        request["variables"] = self.assignment.solution.variables if stand_ins else []
        if self._loading_seconds > LOADING_SHARE * self.manifest.limits.total_seconds:
            passed_over.only_needed.update(files)
        for _ in range(LOADING_TRIES):
            child = self._children[module, stand_ins] = self._start(files)
            request["only_needed"], passed_over.running = sorted(passed_over.only_needed), None
            reply = self._ask(child, what, request, stand_ins)
            self._loading_seconds += reply.seconds
            if reply.failure is None:
                passed_over.record(reply.value, files)
                return None
            child.close()
            self._timed_out.discard((what, bool(stand_ins)))  # the next try runs less
            if not passed_over.avoid(module, reply.failure, files):
                break
        if not stand_ins:  # which may be the cause
            self._unloadable[module] = reply
        return reply

    def allow(self, seconds: float) -> None:
        """From now on, for calls that count towards no mark."""
        self.total_seconds = self._used_seconds + seconds
        self._timed_out.clear()

    def rest(self) -> None:
        """Before another child runs. Otherwise each of them could hold the memory limit."""
        if self._last_child:
            self._last_child.close_if_large()
        self._last_child = None

    def close(self) -> None:
        for child in self._children.values():
            child.close()

    @property
    def _used_seconds(self) -> float:
        """Like each call, the whole has a separate allowance for stand-ins."""
        return max(self.seconds, self._excused_seconds / STAND_IN_FACTOR)

    def _at_start(self, stand_ins: StandIns | None) -> dict[str, Any]:
        parts, other_types = (stand_ins.parts, stand_ins.other_types) if stand_ins else ((), False)
        owners = {part: Path(self.manifest.module_of[part]).stem for part in parts}
        return {"seed": 0, "owners": owners, "other_types": other_types}

    def _start(self, files: Mapping[str, bytes]) -> Connection:
        limits = self.manifest.limits
        libraries = [name for name in self.assignment.import_names if name not in LIBRARIES]
        origin = [self.submission.origin] if self.submission.origin else []
        self.launcher.expect(self.sources.values())
        child = self.launcher.start(files, limits.model_dump(), origin, libraries)
        return Connection(child, limits.reply_mb * 2**20)

    def _ask(
        self, child: Connection, what: str, request: dict[str, Any], stand_ins: StandIns | None
    ) -> Reply:
        """Send a request under the time limit that holds for `what`, and charge for it."""
        if child is not self._last_child:
            self.rest()
            self._last_child = child
        if what in self._stalled:
            raise Stalled
        if (left := self.total_seconds - self._used_seconds) <= 0:
            return Reply(failure=Failure("total time", fatal=True))
        limits = self.manifest.limits
        usual = limits.script_seconds if request["action"] == "script" else limits.call_seconds
        limit = limits.seconds_for.get(what, usual)
        # Its own parts' loops count against it, but not once they have stand-ins.
        names = [what] if stand_ins else [what, *self.manifest.parts_of(what)]
        again = any((name, bool(stand_ins)) in self._timed_out for name in names)
        allowed = limit * self.second_chance if again else limit

        def answer(question: Any) -> Reply | None:
            told = self.passed_over.answer(question) if request["action"] == "load" else None
            return told or (stand_ins.answer(question) if stand_ins else None)

        try:
            reply = child.ask(request, min(allowed, left), answer)
        except Stalled:
            self._stalled.add(what)
            raise
        self.seconds += reply.seconds
        self._excused_seconds += reply.excused_seconds
        if (failure := reply.failure) and failure.is_time_out:
            self._timed_out.add((what, bool(stand_ins)))
            own_limit = "time again" if allowed < limit else "time"
            failure.kind, failure.text = "total time" if left < allowed else own_limit, f"{limit:g}"
        return reply


def folder_of(assignment: Assignment, submission: Submission, module: str) -> dict[str, bytes]:
    """The folder that holds `module`, with the right names and our own copy of the data."""
    parent = str(PurePosixPath(submission.found.get(module, module)).parent)
    prefix = "" if parent == "." else f"{parent}/"
    own = {p[len(prefix) :]: c for p, c in submission.files.items() if p.startswith(prefix)}
    fixed = submission.used
    fixed |= {n: c for n, c in assignment.provided_files.items() if n not in own}
    fixed |= assignment.data.files
    for file, functions in assignment.manifest.modules.items():
        if file != module and file not in fixed:
            fixed[file] = PLACEHOLDER_MODULE.format(file=file, functions=functions).encode()
    others = {path: c for path, c in own.items() if path.partition("/")[0] not in fixed}
    return (others if sys.platform == "linux" else _that_fit(others, fixed)) | fixed


def _that_fit(others: Files, fixed: Files) -> Files:
    """Those that a Mac or Windows can hold beside `fixed`. The code must not need the rest."""
    taken = {name.casefold() for name in fixed}  # ID3.PY would take the place of id3.py
    others = {p: c for p, c in others.items() if p.partition("/")[0].casefold() not in taken}
    files = others | fixed
    folders = {str(folder).casefold() for path in files for folder in PurePosixPath(path).parents}
    uses = Counter([*folders, *map(str.casefold, files)])
    for path in list(others):
        if uses[path.casefold()] > 1 or (sys.platform == "win32" and NOT_ON_WINDOWS.search(path)):
            code = b"\n".join(c for name, c in (others | fixed).items() if name.endswith(".py"))
            is_imported = path.endswith(".py") and {*path[:-3].split("/")} & imported_names(code)
            if is_imported or re.search(
                re.escape(PurePosixPath(path).name).encode() + b"['\"]", code
            ):
                raise Refused(
                    f"The code uses {path[:100]}, a name that this system cannot give to a file. "
                    f"Rename it, or grade this work on Linux."
                )
            del others[path]
    return others
