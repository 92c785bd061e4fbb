"""One submission on its way through the checks. Each check leaves its evidence."""

import traceback
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from autograder.checks.chance import Chance
from autograder.checks.verdicts import Unloadable
from autograder.course.suite import Check
from autograder.errors import Refused
from autograder.evidence.observations import Evidence
from autograder.evidence.reference import ReferenceValues
from autograder.grading.check_run import CheckRun
from autograder.grading.forbidden import ruled_out
from autograder.grading.parts import Parts
from autograder.grading.passed_over import TooNew
from autograder.grading.program import Program, StandIns
from autograder.grading.student import StudentFixture
from autograder.result import Status
from autograder.sandbox.clock import Stalled
from autograder.sandbox.launcher import Launcher
from autograder.submission.locating import Submission
from autograder.text import shorten


class Judging:
    def __init__(self, launcher: Launcher, values: ReferenceValues, submission: Submission) -> None:
        self.values, self.assignment = values, values.assignment
        self.program = Program(launcher, self.assignment, submission)
        self.parts = Parts(self.program, values)
        self.make_chance: Callable[[float], Chance] = Chance
        self.checks: list[Check] = []  # that are to be run, in the order of the report
        self.skipped: list[Check] = []
        self.evidence: dict[str, Evidence] = {}  # by the check's name
        self.runs: dict[str, CheckRun] = {}  # likewise: the try that gave it
        self.refusal: Refused | None = None
        self.ends_at_a_failure = False

    @property
    def in_order(self) -> list[Evidence]:
        names = (check.name for check in self.checks if check.name in self.evidence)
        return [self.as_it_stands(self.evidence[name]) for name in names]

    def as_it_stands(self, evidence: Evidence) -> Evidence:
        """A public check waits for the failed parts that it calls, even if they failed later."""
        if self._is_done_without(evidence):
            return Evidence(evidence.check, Status.PASSED)
        if evidence.check.hidden or evidence.status is not Status.FAILED:
            return evidence
        failed = self.parts.failed_of(target := evidence.check.target)
        reached = self.parts.called_by(target, failed)
        # The check itself may call a method, to make the object that the target gets.
        called = tuple(part for part in failed if part in reached or "." in part)
        return replace(evidence, status=Status.WAITING, failed_parts=called) if called else evidence

    def judge(self, student: StudentFixture, check: Check, run_test: Callable[[], None]) -> None:
        if self.refusal or (self.ends_at_a_failure and self.parts.failed):
            return
        earlier = self.evidence.get(check.after or "")
        if instead := ruled_out(check, self.program):
            self._record(instead)
        elif earlier is None or earlier.status is Status.PASSED:
            self._record(self._best_try(student, check, run_test))
        elif earlier.status in (Status.NOT_STARTED, Status.FAULT):
            self._record(Evidence(check, earlier.status, earlier.reason))
        else:
            reason = f"This is checked once “{earlier.check.full_title}” passes."
            self._record(Evidence(check, Status.WAITING, reason))

    def record_error(self, check: Check, error: BaseException) -> None:
        """Whatever escapes a check is no fault of the student's."""
        if isinstance(error, Refused):
            self.refusal = self.refusal or error
            return
        frames = traceback.extract_tb(error.__traceback__)
        ours = [frame for frame in frames if Path(frame.filename).parent == self.assignment.checks]
        place = "".join(f" ({Path(f.filename).name}, line {f.lineno})" for f in ours[-1:])
        reason = (
            f"The check itself broke, which is no fault of the submission. Please tell the course "
            f"staff.\n{type(error).__name__}{place}: {shorten(str(error), 300)}"
        )
        is_explained = isinstance(error, Stalled | TooNew)
        self._record(Evidence(check, Status.FAULT, str(error) if is_explained else reason))

    def close(self) -> None:
        self.program.close()
        self.parts.reference.close()

    def _is_done_without(self, evidence: Evidence) -> bool:
        """Whether it is of a step that was left out, and the goal was reached without it."""
        if not (goal := self.assignment.manifest.steps_to.get(step := evidence.check.target)):
            return False
        failures = (each.reply.failure for each in evidence.shortfalls)
        is_missing = any(each and each.kind == "MissingFunction" for each in failures)
        own = [each for each in self.evidence.values() if each.check.target == goal]
        is_reached = bool(own) and all(each.status is Status.PASSED for each in own)
        is_left_out = is_missing or evidence.status is Status.NOT_STARTED
        return is_left_out and is_reached and not self.parts.called_by(goal, (step,))

    def _record(self, evidence: Evidence) -> None:
        self.evidence[evidence.check.name] = evidence
        if evidence.status is not Status.PASSED:
            self.parts.failed.add(evidence.check.target)

    def _best_try(
        self, student: StudentFixture, check: Check, run_test: Callable[[], None]
    ) -> Evidence:
        failed = self.parts.failed_of(check.target) if check.hidden else ()
        called = self.parts.called_by(check.target, failed)

        def try_with(stand_ins: StandIns | None) -> tuple[Evidence, CheckRun]:
            student.begin(run := CheckRun(check, self.parts, stand_ins))
            return run.evidence_from(run_test, called if stand_ins else ()), run

        tries, has_methods = [], any("." in part for part in failed)
        # Either way of passing will do, so the likelier goes first.
        for has_stand_ins in (bool(called), not called) if failed else (False,):
            tried = try_with(self.parts.from_reference(failed, False) if has_stand_ins else None)
            # The student's own part may have returned lists, or set attributes of their own.
            if has_stand_ins and (_has_raised(tried[0]) or (tried[0].worst and has_methods)):
                again = try_with(self.parts.from_reference(failed, other_types=True))
                tried = max(again, tried, key=lambda each: each[0].share_kept)
            tries.append(tried)
            if tried[0].worst is None or isinstance(tried[0].worst.error, Unloadable):
                break
        evidence, self.runs[check.name] = max(tries, key=lambda each: each[0].share_kept)
        return evidence


def _has_raised(evidence: Evidence) -> bool:
    replies = [each.reply for each in evidence.shortfalls] + [each.reply for each in evidence.cases]
    return any(reply.failure and not reply.failure.is_costly for reply in replies)
