"""Trying a function on a case whose right value is known."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from autograder.checks.calls import Call, show
from autograder.checks.pretty_printing import laid_out
from autograder.grading.failures import explain
from autograder.grading.program import Program, StandIns
from autograder.sandbox.connection import Failure, Reply
from autograder.sandbox.values import Handle
from autograder.text import sentence

Compare = Callable[[Any, Any], str | None]


@dataclass
class Expectation:
    """What a check asks of a function, for any case."""

    function: str
    compare: Compare
    accepted: Callable[[Call], Iterator[Any]]  # the right value, then any others that count

    def observe(
        self, program: Program, stand_ins: StandIns | None, call: Call, seed: int | None = None
    ) -> "Observation":
        reply = perform(program, stand_ins, self.function, call, seed)
        if reply.failure is None:
            return self.judge(call, reply)
        files = program.files_for(program.manifest.module_of[self.function])
        complaint = explain(reply.failure, program.manifest, files)
        return Observation(self, call, reply, next(self.accepted(call)), complaint)

    def judge(self, call: Call, reply: Reply) -> "Observation":
        expected = next(accepted := self.accepted(call))
        complaint = self.complain(reply.value, expected)
        if complaint and any(not self.complain(reply.value, other) for other in accepted):
            complaint = None
        return Observation(self, call, reply, expected, complaint)

    def complain(self, value: Any, expected: Any) -> str | None:
        try:
            return self.compare(value, expected)
        except AssertionError as error:
            return str(error)


@dataclass
class Observation:
    """What came of one case."""

    expectation: Expectation
    call: Call
    reply: Reply
    expected: Any  # or the call itself, where many values are right
    complaint: str | None

    def agrees_with(self, other_value: Any) -> bool:
        """Whether the student's value is that of some other wrong code."""
        try:
            return not self.expectation.compare(self.reply.value, other_value)
        except Exception:  # a comparison is written for right values on its second side
            return False

    def describe(self) -> str:
        lines, complaint = [self.call.written(self.expectation.function)], self.complaint or ""
        if self.reply.failure is None:
            lines.append(laid_out("  returned: ", self.reply.value))
        if isinstance(self.expected, Call):
            return "\n".join([*lines, sentence(complaint)])
        lines.append(laid_out("  expected: ", self.expected))
        lines.append(complaint if self.reply.failure else f"First difference: {complaint}")
        return "\n".join(lines)


def perform(
    program: Program, stand_ins: StandIns | None, function: str, call: Call, seed: int | None = None
) -> Reply:
    """A call, and then that of the function it returns, each with a time limit of its own."""
    arguments, then = call.packed
    first = program.call(function, arguments, stand_ins, seed=seed)
    if then is None or first.failure:
        return first
    if not isinstance(first.value, Handle):
        cause = f"It returned {show(first.value, 60)}, but should return a function."
        return Reply(printed=first.printed, failure=Failure("not a function", cause))
    second = program.call(function, then, stand_ins, handle=first.value)
    return replace(second, printed=first.printed + second.printed)
