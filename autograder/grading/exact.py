"""Judging a function on calls whose right values are known."""

import numbers
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.checks.calls import Call, show
from autograder.checks.shrinking import shrink
from autograder.grading.failures import explain
from autograder.grading.hints import Compare
from autograder.grading.oracle import Oracle
from autograder.grading.program import Program, Task
from autograder.sandbox.child import Failure, Reply
from autograder.text import sentence


@dataclass
class Trial:
    call: Call
    reply: Reply
    expected: Any
    complaint: str | None

    def outcome(self) -> tuple[object, ...]:
        """Without the expected value, which a check may state to fewer digits than it has."""
        return show(self.reply.value), self.reply.failure, self.complaint is None

    def describe(self, function: str) -> str:
        lines = [self.call.written(function)]
        if self.reply.failure is None:
            lines.append(f"  returned: {show(self.reply.value)}")
        if isinstance(self.expected, Call):  # validated, so there is no one expected value
            return "\n".join([*lines, sentence(self.complaint or "")])
        lines.append(f"  expected: {show(self.expected)}")
        complaint = self.complaint or ""
        return "\n".join(
            [*lines, complaint if self.reply.failure else f"First difference: {complaint}"]
        )


def perform(program: Program, function: str, calls: Sequence[Call]) -> list[Reply]:
    """One reply for each call, up to the first costly failure."""
    tasks = [task for call in calls for task in _tasks(function, call)]
    replies = iter(program.call_each(function, tasks))
    return [
        first if call.then is None else _joined(first, next(replies, Reply()))
        for call, first in zip(calls, replies, strict=False)
    ]


def _tasks(function: str, call: Call) -> list[Task]:
    """Each has a reply, and so a time limit, of its own."""
    first, then = call.packed
    if then is None:
        return [("call", function, first)]
    return [("make_function", function, first), ("call_made", then)]


def _joined(first: Reply, second: Reply) -> Reply:
    if first.failure:
        return first
    if isinstance(first.value, list) and first.value:
        cause = f"It returned {show(first.value[0], 60)}, but should return a function."
        return Reply(printed=first.printed, failure=Failure("not a function", cause))
    return Reply(second.value, first.printed + second.printed, failure=second.failure)


@dataclass
class Exact:
    function: str
    compare: Compare
    accepted: Callable[[Call], Iterator[Any]]  # the right value, then any others that count

    def attempt(self, program: Program, calls: Sequence[Call]) -> list[Trial]:
        replies = perform(program, self.function, calls)
        return [self.trial(program, *pair) for pair in zip(calls, replies, strict=False)]

    def trial(self, program: Program, call: Call, reply: Reply) -> Trial:
        expected = next(accepted := self.accepted(call))
        if reply.failure:
            files = program.files_for(program.manifest.module_of[self.function])
            return Trial(call, reply, expected, explain(reply.failure, program.limits, files))
        complaint = self.complain(reply.value, expected)
        if complaint and any(not self.complain(reply.value, other) for other in accepted):
            complaint = None
        return Trial(call, reply, expected, complaint)

    def complain(self, value: Any, expected: Any) -> str | None:
        try:
            return self.compare(value, expected)
        except AssertionError as error:
            return str(error)

    def follows_from_own_parts(self, reference: Program, trials: Sequence[Trial]) -> bool:
        """Whether `reference`, which borrows the student's parts, returns what the student did."""
        # Parts that return a constant would otherwise make a constant right.
        if any(t.reply.failure for t in trials) or not _varies([t.reply.value for t in trials]):
            return False
        for trial in trials:
            (reply,) = perform(reference, self.function, [trial.call])
            try:
                if reply.failure or self.compare(trial.reply.value, reply.value):
                    return False
            except Exception:  # a comparison is written for right values on its second side
                return False
        return True

    def smallest(self, oracle: Oracle, program: Program, failed: Trial) -> str:
        """The failure in words, for the smallest call that the handout allows and that fails."""
        candidate = oracle.candidates(self.function, failed.call)
        if candidate is None or (failed.reply.failure and failed.reply.failure.is_costly):
            return failed.describe(self.function)
        best, stopped = failed, False

        def fails(call: Call) -> bool:
            nonlocal best, stopped
            (trial,) = self.attempt(fresh, [call])
            stopped = trial.reply.failure is not None and trial.reply.failure.fatal
            if trial.complaint and not stopped:
                best = trial
            return best is trial

        fresh, outcome = program.for_diagnosis(), failed.outcome()
        repeats = (fails(failed.call) and best.outcome() for _ in range(2))
        if any(again != outcome for again in repeats) and not stopped:
            return (
                f"{failed.describe(self.function)}\nIts result changes from call to call. "
                f"Does a global variable or a default argument keep values between calls?"
            )
        shrink(failed.call, lambda *step: None if stopped else candidate(*step), fails)
        return best.describe(self.function)


def _varies(values: list[Any]) -> bool:
    """Whether the calls gave different values, and these hold two different numbers."""
    return len(set(map(show, values))) > 1 and len(set(_numbers(values))) > 1


def _numbers(value: Any) -> Iterator[Any]:
    if isinstance(value, np.ndarray):
        yield from np.unique(value[np.isfinite(value)])[:2].tolist()
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _numbers(item)
    elif isinstance(value, numbers.Real) and value == value:
        yield value
