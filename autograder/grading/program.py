"""A submission's modules, each in a child of its own that starts when it is first needed."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from autograder.course.assignment import Assignment
from autograder.grading.passed_over import PassedOver
from autograder.sandbox.child.libraries import LIBRARIES
from autograder.sandbox.clock import STAND_IN_FACTOR, Stalled
from autograder.sandbox.connection import Connection, Failure, Reply
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.values import Handle
from autograder.submission.locating import Submission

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
    program: "Program"
    other_types: bool = False  # lists for arrays, and a Counter for a dict of numbers

    def answer(self, part: str, handle: Handle | None, arguments: bytes) -> Reply:
        if part not in self.parts:
            return Reply(failure=Failure("Garbled"))
        return self.program.call_as_part(part, handle, arguments)


class Program:
    def __init__(self, launcher: Launcher, assignment: Assignment, submission: Submission) -> None:
        self.launcher, self.assignment, self.submission = launcher, assignment, submission
        self.manifest, self.limits = assignment.manifest, assignment.manifest.limits
        self.children: dict[tuple[str, StandIns | None], Connection] = {}
        self.last_child: Connection | None = None
        self.passed_over, self.loading_seconds = PassedOver(self.manifest), 0.0
        self.unloadable: dict[str, Reply] = {}
        self.seconds = self.excused_seconds = 0.0
        self.max_seconds = self.limits.total_seconds
        self.timed_out: set[tuple[str, bool]] = set()  # what did, and whether it had stand-ins
        self.stalled: dict[str, Stalled] = {}
        self.copy: Program | None = None

    def for_feedback(self, seconds: float) -> "Program":
        """The same code in other children, whose time and failures count towards no mark."""
        self.turn_to(None)
        self.copy = copy = self.copy or Program(self.launcher, self.assignment, self.submission)
        copy.max_seconds, copy.unloadable = copy.used + seconds, dict(self.unloadable)
        copy.timed_out.clear()
        copy.passed_over.only_needed |= self.passed_over.only_needed
        copy.passed_over.fatal |= self.passed_over.fatal
        return copy

    @property
    def used(self) -> float:
        """Of the total limit. Like each call, the whole has a separate allowance for stand-ins."""
        return max(self.seconds, self.excused_seconds / STAND_IN_FACTOR)

    @property
    def seconds_with_feedback(self) -> float:
        return self.seconds + (self.copy.seconds if self.copy else 0)

    def call(
        self,
        function: str,
        arguments: bytes,
        stand_ins: StandIns | None = None,
        *,
        action: str = "call",
        handle: Handle | None = None,
        seed: int | None = None,
        collect: bool = False,
        **details: Any,
    ) -> Reply:
        """Call `function`, or the `handle` that it returned. `collect` asks for written files."""
        module = self.manifest.module_of[function]
        if failed := self.load(module, stand_ins):
            return failed
        details |= {"function": handle or function, "arguments": arguments}
        request = _request(action, details, seed, collect)
        reply = self.ask(self.children[module, stand_ins], function, request, stand_ins)
        if reply.failure and reply.failure.kind == "NewerSyntax":
            raise self.passed_over.too_new(reply.failure, self.files_for(module))
        return reply

    def call_as_part(self, part: str, handle: Handle | None, arguments: bytes) -> Reply:
        reply = self.call(part, arguments, action="call_as_part", handle=handle)
        is_plain = handle is None and not reply.failure and not isinstance(reply.value, Handle)
        reply.repeatable = is_plain and self.is_pure(part)
        return reply

    def is_pure(self, part: str) -> bool:
        """A student's parts answer only for exact comparisons, where chance has no place."""
        return True

    def script(
        self,
        module: str,
        arguments: bytes,
        files: Mapping[str, bytes],
        stand_ins: StandIns | None = None,
    ) -> Reply:
        """Run `python module arguments` in a child of its own, and collect what it writes."""
        if module in self.unloadable:
            return self.unloadable[module]
        child = self.start(self.files_for(module) | dict(files))
        details = {"file": module, "arguments": arguments, **self.describe(stand_ins)}
        try:
            return self.ask(child, module, _request("script", details, 0, True), stand_ins)
        finally:
            child.close()

    def load(self, module: str, stand_ins: StandIns | None = None) -> Reply | None:
        """Have a live child for `module`; or else give the reply that says why there is none."""
        if module in self.unloadable:
            return self.unloadable[module]
        if (child := self.children.get((module, stand_ins))) and child.alive:
            return None
        for (_, others), other_child in self.children.items():
            if stand_ins and others and others.parts != stand_ins.parts:
                other_child.close()  # it starts again if it is needed again
        files, what = self.files_for(module), f"import {module}"
        details = {"file": module, "sources": self.sources(), "graded": self.manifest.module_of}
        if self.loading_seconds > LOADING_SHARE * self.limits.total_seconds:
            self.passed_over.only_needed.update(files)
        for _ in range(LOADING_TRIES):
            child = self.children[module, stand_ins] = self.start(files)
            details |= {
                "only_needed": sorted(self.passed_over.only_needed),
                **self.describe(stand_ins),
            }
            self.passed_over.running = None
            reply = self.ask(child, what, _request("load", details, 0), stand_ins)
            self.loading_seconds += reply.seconds
            if reply.failure is None:
                self.passed_over.record(reply.value, files)
                return None
            child.close()
            self.timed_out.discard((what, bool(stand_ins)))  # the next try runs other statements
            if not self.passed_over.avoid(module, reply.failure, files):
                break
        self.unloadable[module] = reply
        return reply

    def describe(self, stand_ins: StandIns | None) -> dict[str, Any]:
        parts = stand_ins.parts if stand_ins else ()
        owners = {part: Path(self.manifest.module_of[part]).stem for part in parts}
        return {"owners": owners, "other_types": bool(stand_ins and stand_ins.other_types)}

    def sources(self) -> dict[str, bytes]:
        """Modules to import that are in no file."""
        return {}

    def files_for(self, module: str) -> dict[str, bytes]:
        """The folder that holds `module`, with the right names and our own copy of the data."""
        submission = self.submission
        parent = str(PurePosixPath(submission.found.get(module, module)).parent)
        prefix = "" if parent == "." else f"{parent}/"
        own = {p[len(prefix) :]: c for p, c in submission.files.items() if p.startswith(prefix)}
        fixed = {name: submission.files[path] for name, path in submission.found.items()}
        fixed |= {n: c for n, c in self.assignment.provided_files.items() if n not in own}
        fixed |= self.assignment.data.files
        for file, functions in self.manifest.modules.items():
            if file != module and file not in fixed:
                fixed[file] = PLACEHOLDER_MODULE.format(file=file, functions=functions).encode()
        others = {path: c for path, c in own.items() if path.partition("/")[0] not in fixed}
        if sys.platform != "linux":  # where ID3.PY would take the place of id3.py
            taken = {name.casefold() for name in fixed}
            others = {path: c for path, c in others.items() if path.casefold() not in taken}
        return others | fixed

    def start(self, files: Mapping[str, bytes]) -> Connection:
        origin = [self.submission.origin] if self.submission.origin else []
        self.launcher.expect(self.sources().values())
        child = self.launcher.start(files, self.limits.model_dump(), origin, self.libraries())
        return Connection(child, self.limits.reply_mb * 2**20)

    def libraries(self) -> list[str]:
        if not self.manifest.libraries:
            return []
        from autograder.course.libraries import import_names  # slow, and seldom needed

        return [name for name in import_names(*self.manifest.libraries) if name not in LIBRARIES]

    def ask(
        self, child: Connection, what: str, request: dict[str, Any], stand_ins: StandIns | None
    ) -> Reply:
        """Send a request under the time limit that holds for `what`, and charge for it."""
        if what in self.stalled:
            raise self.stalled[what]
        if (left := self.max_seconds - self.used) <= 0:
            return Reply(failure=Failure("total time", fatal=True))
        is_script = request["action"] == "script"
        usual = self.limits.script_seconds if is_script else self.limits.call_seconds
        limit = self.limits.seconds_for.get(what, usual)
        again = self.has_timed_out(what, stand_ins)
        allowed = limit * SECOND_CHANCE if again else limit
        self.turn_to(child)
        answer = stand_ins.answer if stand_ins else None
        if request["action"] == "load":
            answer = self.passed_over.answer
        try:
            reply = child.ask(request, min(allowed, left), answer)
        except Stalled as error:
            self.stalled[what] = error
            raise
        self.seconds += reply.seconds
        self.excused_seconds += reply.excused_seconds
        if reply.failure and reply.failure.is_time_out:
            self.timed_out.add((what, bool(stand_ins)))
            reply.failure.kind = (
                "total time" if left < allowed else "time again" if again else "time"
            )
            reply.failure.text = f"{limit:g}"
        return reply

    def has_timed_out(self, what: str, stand_ins: StandIns | None) -> bool:
        """Its own parts' loops count against it, but not once they have stand-ins."""
        names = [what] if stand_ins else [what, *self.manifest.parts_of(what)]
        return any((name, bool(stand_ins)) in self.timed_out for name in names)

    def turn_to(self, child: Connection | None) -> None:
        if self.last_child and self.last_child is not child:
            self.last_child.close_if_large()
        self.last_child = child
        if child and self.copy:
            self.copy.turn_to(None)

    def close(self) -> None:
        for child in self.children.values():
            child.close()
        if self.copy:
            self.copy.close()


def _request(
    action: str, details: dict[str, Any], seed: int | None, collect: bool = False
) -> dict[str, Any]:
    return {"action": action, "details": details, "seed": seed, "collect": collect}
