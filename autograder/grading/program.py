"""A set of modules to call, each in a child of its own that starts when it is first needed."""

import re
import time
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from autograder.course.assignment import Assignment
from autograder.grading.ledger import Ledger
from autograder.sandbox import messages, wire
from autograder.sandbox.child import Child, Failure, Reply
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.values import Handle
from autograder.submission.locating import Submission
from autograder.submission.reading import MB

SECOND_CHANCE = 0.1  # of the time limit, for a function that has already run past it
DIAGNOSIS_SECONDS = 2
BORROWING = "borrowing: "
REFUSAL = messages.pack_order({})
PLACEHOLDER = """
def __getattr__(name):
    if name.startswith("__"):
        raise AttributeError(name)
    def unavailable(*arguments, **options):
        raise ImportError("{file} is missing or could not be loaded")
    return unavailable
for _name in {functions}:
    globals()[_name] = __getattr__(_name)
"""

Task = tuple[Any, ...]  # a method of the child's `Worker`, and its arguments


class Loan(NamedTuple):
    """A call of a borrowed function, or of the `handle` that it returned."""

    function: str
    handle: int
    arguments: bytes


class Program:
    """With a `lender`, calls of the `borrowed` functions are answered by that other program."""

    def __init__(
        self,
        launcher: Launcher,
        assignment: Assignment,
        submission: Submission,
        ledger: Ledger | None = None,
        lender: "Program | None" = None,
        borrowed: Sequence[str] = (),
    ) -> None:
        self.launcher, self.assignment, self.submission = launcher, assignment, submission
        self.manifest, self.limits = assignment.manifest, assignment.manifest.limits
        self.ledger, self.lender = ledger or Ledger(), lender
        self.borrowed = tuple(borrowed)
        self.children: dict[str, Child] = {}
        self.loading: set[str] = set()
        self.seed: int | None = None
        self.spare: Program | None = None
        self.in_other_types = self.has_raised = False

    def afresh(self, lender: "Program | None" = None, borrowed: Sequence[str] = ()) -> "Program":
        """The same code in new children."""
        return Program(
            self.launcher, self.assignment, self.submission, self.ledger, lender, borrowed
        )

    def for_diagnosis(self) -> "Program":
        """Other children, whose time and failures count towards no mark. They are started once."""
        if self.spare is None:
            self.spare = self.afresh(self.lender, self.borrowed)
            self.spare.limits = self.limits.model_copy(update={"total_seconds": DIAGNOSIS_SECONDS})
            self.spare.in_other_types = self.in_other_types
        self.spare.ledger = Ledger(unloadable=dict(self.ledger.unloadable), idle=self.ledger.idle)
        self.ledger.diagnoses.append(self.spare.ledger)
        return self.spare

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
            if file != module and (file not in fixed or file in self.ledger.unloadable):
                fixed[file] = PLACEHOLDER.format(file=file, functions=functions).encode()
        return {path: c for path, c in own.items() if path.partition("/")[0] not in fixed} | fixed

    def load(self, module: str) -> Reply | None:
        """Have a live child for `module`; or else give the reply that says why there is none."""
        if module in self.ledger.unloadable:
            return self.ledger.unloadable[module]
        if module in self.children and self.children[module].alive:
            return None
        self.probe_imports_of(module)
        child = self.children[module] = self.start(module)
        reply = self.import_in(child, module)
        if reply.failure is None:
            return None
        child.close()
        self.ledger.unloadable[module] = reply
        return reply

    def import_in(self, child: Child, module: str) -> Reply:
        request = {"each": [("load", *self.how_to_import(module))], "seed": 0}
        return self.ask(child, f"import {module}", request)[0]

    def how_to_import(self, module: str) -> tuple[Any, ...]:
        owners = {name: Path(self.manifest.module_of[name]).stem for name in self.borrowed}
        return module, owners, self.in_other_types

    def probe_imports_of(self, module: str) -> None:
        """Find broken modules first, so that one which imports them gets a placeholder."""
        source = self.submission.content(module) or b""
        self.loading.add(module)
        for other in self.manifest.modules:
            imported = re.search(rb"(import|from)\b.*\b%s\b" % Path(other).stem.encode(), source)
            if imported and other in self.submission.found and other not in self.loading:
                self.load(other)
        self.loading.discard(module)

    def start(self, module: str, extra: Mapping[str, bytes] | None = None) -> Child:
        origin = [self.submission.origin] if self.submission.origin else []
        files = {**self.files_for(module), **(extra or {})}
        process = self.launcher.start(files, self.limits.model_dump(), origin)
        return Child(process, self.limits.reply_mb * MB)

    def call(
        self,
        function: str,
        arguments: tuple[Any, ...],
        *,
        handle: Handle | None = None,
        times: int | None = None,
        **options: Any,
    ) -> Reply:
        """Call `function`, or the `handle` that it returned, once or `times` times."""
        called = handle.number if handle else function
        each = [("call", called, wire.encode(list(arguments)), times)]
        return self.call_each(function, each, **options)[0]

    def call_each(self, function: str, calls: list[Task], **options: Any) -> list[Reply]:
        """One reply for each call, up to the first costly failure."""
        module = self.manifest.module_of[function]
        if failed := self.load(module):
            return [failed]
        request = {"each": calls, "seed": self.seed, **options}
        self.seed = None
        return self.ask(self.children[module], function, request)

    def script(self, module: str, arguments: tuple[Any, ...], extra: Mapping[str, bytes]) -> Reply:
        """Run `python module arguments` in a child of its own, and collect what it writes."""
        if module in self.ledger.unloadable:
            return self.ledger.unloadable[module]
        self.probe_imports_of(module)
        child = self.start(module, extra)
        task = "script", wire.encode(list(arguments)), *self.how_to_import(module)
        try:
            return self.ask(child, module, {"each": [task], "seed": 0, "collect": True})[0]
        finally:
            child.close()

    def ask(self, child: Child, what: str, request: dict[str, Any]) -> list[Reply]:
        ledger, started = self.ledger, time.monotonic()
        if (left := self.limits.total_seconds - ledger.seconds) <= 0:
            return [Reply(failure=Failure("total time", fatal=True))]
        key = BORROWING + what if self.lender else what
        parts = [] if self.lender else self.manifest.parts_of(what)
        again = not ledger.timed_out.isdisjoint([key, *parts])
        is_script = request["each"][0][0] == "script"
        usual = self.limits.script_seconds if is_script else self.limits.call_seconds
        seconds = self.limits.seconds_for.get(what, usual)
        allowed = seconds * (SECOND_CHANCE if again else 1)
        ledger.turn_to(child)
        child.post(request)
        replies, deadline, lender = [], started + left, self.borrow if self.lender else None
        for _ in request["each"]:
            left = deadline - time.monotonic()
            replies.append(child.next_reply(min(allowed, left), lender))
            if (failure := replies[-1].failure) and failure.is_costly:
                break
            self.has_raised |= bool(failure)
        ledger.charge(replies, time.monotonic() - started)
        if len(replies) < len(request["each"]):
            child.close()  # it has gone on to the next call
        elif child.alive and child.process.is_overfull():
            child.close()  # or the warden would end it in another function's time
            replies[-1] = Reply(failure=Failure("scratch", fatal=True))
        if failure and failure.fatal and failure.kind == "time":
            ledger.timed_out.add(key)
            # Borrowed parts cannot help a function whose own loop is the one that never ends.
            if not again and {line[2] for line in failure.lines}.isdisjoint(parts):
                ledger.timed_out.add(BORROWING + what)
            failure.kind = "total time" if left < allowed else "time again" if again else "time"
            failure.text = f"{seconds:g}"
        return replies

    def borrow(self, function: str, handle: int, arguments: bytes) -> bytes:
        assert self.lender
        if function not in self.borrowed:
            return REFUSAL
        return self.lender.lend(Loan(function, handle, arguments))[0]

    def lend(self, loan: Loan) -> tuple[bytes, bool]:
        """The answer for the borrower, and whether it holds for any later such call."""
        module, is_named = self.manifest.module_of[loan.function], loan.handle == messages.NO_HANDLE
        request = {"each": [("lend", loan.function if is_named else loan.handle, loan.arguments)]}
        reply = self.load(module) or self.ask(self.children[module], loan.function, request)[0]
        if reply.failure or not isinstance(reply.value, bytes | Handle):
            return REFUSAL, False
        value = reply.value.number if isinstance(reply.value, Handle) else reply.value
        repeatable = is_named and isinstance(value, bytes) and self.is_pure(loan.function)
        answer = {"value": value, "printed": reply.printed, "repeatable": repeatable}
        return messages.pack_order(answer), repeatable

    def is_pure(self, function: str) -> bool:
        """Whether to ask it each question once. A student's parts serve only exact comparisons."""
        return True

    def close(self) -> None:
        for child in self.children.values():
            child.close()
        if self.spare:
            self.spare.close()
