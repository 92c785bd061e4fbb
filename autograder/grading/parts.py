"""One mistake costs once: judging a function whose parts have failed their own checks."""

import math
import numbers
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from autograder.checks.calls import show
from autograder.evidence.observations import Observation
from autograder.evidence.reference import ReferenceValues
from autograder.grading.program import Program, StandIns
from autograder.loading.needs import functions_used
from autograder.sandbox.connection import Reply
from autograder.sandbox.values import Handle
from autograder.submission.locating import Submission
from autograder.text import decode


class Parts:
    def __init__(self, students: Program, values: ReferenceValues) -> None:
        self.students, self.values = students, values
        self.failed: set[str] = set()  # the targets of the checks that have not passed
        self.reference = _confined_reference(students)

    def failed_of(self, target: str) -> tuple[str, ...]:
        """Only a part that has failed is excused. Otherwise a mistake could cost nothing at all."""
        return tuple(p for p in self.students.manifest.parts_of(target) if p in self.failed)

    def called_by(self, target: str, parts: tuple[str, ...]) -> tuple[str, ...]:
        """Those that the student's code can reach. A script may reach any."""
        if not parts or target not in self.students.manifest.module_of:
            return parts
        files = self.students.files_for(self.students.manifest.module_of[target])
        provided = self.students.assignment.provided_files
        own = [name for name in files if _is_module(name) and files[name] != provided.get(name)]
        used = functions_used([decode(files[name]) for name in own], target)
        whole_classes = used - {target.partition(".")[0]}
        used.add(f"{target.partition('.')[0]}.__init__")  # even where the class lacks one
        return tuple(
            part
            for part in parts
            for owner, _, method in [part.partition(".")]
            if {part, method, f".{method}"} & used or owner in whole_classes
        )

    def from_reference(self, parts: tuple[str, ...], other_types: bool) -> StandIns:
        """For the student's code to call."""
        return StandIns(parts, self._ask_reference, other_types)

    def from_student(self, parts: tuple[str, ...]) -> StandIns:
        """For the reference to call, in exact comparisons only, where chance has no place."""
        return StandIns(parts, self.students.answer_part)

    def are_to_blame(self, function: str, seen: Sequence[Observation]) -> bool:
        """Whether the reference, given the student's failed parts, returns what the student did."""
        if not (failed := self.failed_of(function)) or any(each.reply.failure for each in seen):
            return False
        # Parts that return a constant would otherwise make a constant right.
        if not _varies([each.reply.value for each in seen]):
            return False
        for each in sorted(seen, key=lambda each: (not each.is_wrong, each.call.size)):
            reply = self.reference.call(function, each.call, self.from_student(failed))
            if reply.failure or not each.expectation.passes(each.reply.value, reply.value):
                return False
        return True

    def _ask_reference(self, part: str, handle: Handle | None, arguments: bytes) -> Reply:
        if handle is None and (kept := self.values.kept_answer(part, arguments)):
            return kept
        reply = self.reference.answer_part(part, handle, arguments)
        reply.repeatable = reply.repeatable and part in self.values.compared
        if reply.repeatable:
            self.values.keep_answer(part, arguments, reply)
        return reply


def _confined_reference(students: Program) -> Program:
    """The reference in children, where it may meet one student's values, and nobody else's.

    Its source is in no file there, so no file name that the student supplies can reach it.
    """
    assignment = students.assignment
    program = Program(students.launcher, assignment, Submission({}))
    given = assignment.provided_files | assignment.data.files
    code = (assignment.solution.files if assignment.has_solution else {}) | given
    program.sources = {Path(name).stem: code[name] for name in code if _is_module(name)}
    program.files_for = cache(lambda _: {n: given[n] for n in given if not _is_module(n)})
    # Odd arguments from one function must not shorten the time for another's.
    program.total_seconds, program.second_chance = math.inf, 1
    return program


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
