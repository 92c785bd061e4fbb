"""One mistake costs once: judging a function whose parts have failed their own checks."""

import math
import numbers
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from autograder.checks.calls import show
from autograder.grading.cases import Observation, perform
from autograder.grading.program import Program, StandIns
from autograder.grading.reference import ReferenceValues
from autograder.sandbox.connection import Reply
from autograder.sandbox.values import Handle
from autograder.submission.locating import Submission


class ConfinedReference(Program):
    """The reference in children, where it may meet one student's values, and nobody else's.

    Its source is in no file there, so no file name that the student supplies can reach it.
    """

    def __init__(self, students: Program, values: ReferenceValues) -> None:
        super().__init__(students.launcher, students.assignment, Submission({}))
        self.values, self.max_seconds = values, math.inf

    def call_as_part(self, part: str, handle: Handle | None, arguments: bytes) -> Reply:
        if handle is None and (kept := self.values.kept_answer(part, arguments)):
            return kept
        reply = super().call_as_part(part, handle, arguments)
        if reply.repeatable:
            self.values.keep_answer(part, arguments, reply)
        return reply

    def is_pure(self, part: str) -> bool:
        return part in self.values.compared

    def sources(self) -> dict[str, bytes]:
        files = self.assignment.reference_files | self.assignment.provided_files
        return {Path(name).stem: code for name, code in files.items() if _is_module(name)}

    def files_for(self, module: str) -> dict[str, bytes]:
        files = self.assignment.provided_files | self.assignment.data.files
        return {name: content for name, content in files.items() if not _is_module(name)}

    def has_timed_out(self, what: str, stand_ins: StandIns | None) -> bool:
        return False  # odd arguments from one function must not shorten the time for another's


class Parts:
    def __init__(self, students: Program, values: ReferenceValues) -> None:
        self.students, self.reference = students, ConfinedReference(students, values)
        self.failed: set[str] = set()  # the targets of the checks that have not passed

    def broken(self, target: str) -> tuple[str, ...]:
        """Only a part that has failed is excused. Otherwise a mistake could cost nothing at all."""
        return tuple(
            part for part in self.students.manifest.parts_of(target) if part in self.failed
        )

    def from_reference(self, parts: tuple[str, ...], other_types: bool) -> StandIns:
        """For the student's code to call."""
        return StandIns(parts, self.reference, other_types)

    def from_student(self, parts: tuple[str, ...]) -> StandIns:
        """For the reference to call."""
        return StandIns(parts, self.students)

    def are_to_blame(self, function: str, seen: Sequence[Observation]) -> bool:
        """Whether the reference, given the student's broken parts, returns what the student did."""
        if not (broken := self.broken(function)) or any(each.reply.failure for each in seen):
            return False
        # Parts that return a constant would otherwise make a constant right.
        if not _varies([each.reply.value for each in seen]):
            return False
        for each in seen:
            reply = perform(self.reference, self.from_student(broken), function, each.call)
            if reply.failure or not each.agrees_with(reply.value):
                return False
        return True


def _is_module(name: str) -> bool:
    return name.endswith(".py") and "/" not in name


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
