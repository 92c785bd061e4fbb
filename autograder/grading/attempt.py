"""One submission on its way through the checks: each check's ending becomes a row."""

import traceback
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.checks.chance import Chance
from autograder.checks.verdicts import Explained, NotStarted, Unloadable, Wrong
from autograder.course.manifest import FLAG_FILE
from autograder.grading.clues import Shortfall
from autograder.grading.collecting import Check
from autograder.grading.feedback import diagnosis
from autograder.grading.parts import Parts
from autograder.grading.passed_over import TooNew
from autograder.grading.program import Program
from autograder.grading.reference import ReferenceValues
from autograder.grading.student import StudentFixture
from autograder.result import Note, Result, Row, Status, WrittenRow
from autograder.sandbox.clock import Stalled
from autograder.sandbox.launcher import Launcher
from autograder.submission.contents import pledge_problem
from autograder.submission.locating import Submission
from autograder.text import points, printable, sentence, shorten

if TYPE_CHECKING:
    from autograder.grading.feedback.kit_hints import KitHints


class Attempt:
    def __init__(self, launcher: Launcher, values: ReferenceValues, submission: Submission) -> None:
        self.launcher, self.reference_values, self.submission = launcher, values, submission
        self.assignment, self.manifest = values.assignment, values.assignment.manifest
        self.program = Program(launcher, self.assignment, submission)
        self.parts = Parts(self.program, values)
        self.make_chance: Callable[[float], Chance] = Chance
        self.explains = True  # whether to look for the smallest failing call, and for hints
        self.checks: list[Check] = []  # all that were collected, as they are written
        self.skipped: list[Check] = []
        self.rows: dict[str, Row] = {}  # by the check's name
        self.fixtures: dict[str, StudentFixture] = {}  # likewise; each knows what its check saw

    def fixture_for(self, check: Check) -> StudentFixture:
        fixture = StudentFixture(check, self.program, self.parts, self.reference_values)
        self.fixtures[check.name] = fixture
        return fixture

    def judge(self, student: StudentFixture, run_test: Callable[[], None]) -> None:
        self.record(student.check, self.blocked(student.check) or self.decide(student, run_test))

    def record(self, check: Check, row: Row) -> None:
        self.rows[check.name] = row
        if row.status is not Status.PASSED:
            self.parts.failed.add(check.target)

    def record_fault(self, check: Check, error: BaseException) -> None:
        frames = traceback.extract_tb(error.__traceback__)
        ours = [frame for frame in frames if Path(frame.filename).parent == self.assignment.checks]
        place = "".join(f" ({Path(f.filename).name}, line {f.lineno})" for f in ours[-1:])
        message = (
            f"This is a fault of the grader, not of the submission. Please tell the course staff."
            f"\n{type(error).__name__}{place}: {shorten(str(error), 300)}"
        )
        self.record(
            check,
            check.row(Status.FAULT, str(error) if isinstance(error, Stalled | TooNew) else message),
        )

    def blocked(self, check: Check) -> Row | None:
        earlier = self.rows.get(check.after) if check.after else None
        if earlier is None or earlier.status is Status.PASSED:
            return None
        if earlier.status in (Status.NOT_STARTED, Status.FAULT):
            return check.row(earlier.status, earlier.message)
        return check.row(Status.WAITING, f"This is checked once “{earlier.name}” passes.")

    def decide(self, student: StudentFixture, run_test: Callable[[], None]) -> Row:
        check, broken = student.check, self.parts.broken(student.target)
        first = found = student.try_check(run_test)
        if found and broken and check.hidden and not isinstance(found.error, Unloadable):
            # The student's own part may have returned lists or a Counter, as its callers expect.
            for other_types in (False, True):
                student.begin(self.parts.from_reference(broken, other_types))
                if not ((found := student.try_check(run_test)) and student.has_raised):
                    break
        if first is None or found is None:
            return check.row(Status.PASSED)
        if isinstance(error := found.error, NotStarted):
            return check.row(Status.NOT_STARTED, str(error))
        waits = bool(broken) and not check.hidden
        message = self.describe(student, found)
        if waits:
            message = (
                f"This may build on {broken[0]}, so mend that first. The marks for {check.target} "
                f"come from checks that give it a right {broken[0]}. For now:\n{message}"
            )
        elif str(error) != str(first.error):
            message = f"With a right {', '.join(broken)} in place of yours:\n{message}"
        row = check.row(Status.WAITING if waits else Status.FAILED, message)
        row.score = round(check.points * max(first.keeps, found.keeps), 4)
        row.show_printed(found.reply.printed)
        row.distribution = error.distribution if isinstance(error, Wrong) else None
        row.timed_out, row.unloadable = student.has_timed_out, isinstance(error, Unloadable)
        row.failure_key = diagnosis.failure_key(student)
        return row

    def describe(self, student: StudentFixture, found: Shortfall) -> str:
        message = str(found.error) or f"This does not hold: {student.check.title}."
        if found.last_call and not isinstance(found.error, Explained):
            message = f"{found.last_call()}\n{sentence(message)}"
        message += self.program.passed_over.needed_by(student.target, message)
        message += diagnosis.where_defined(student, message)
        if self.explains and not self.parts.broken(student.target):
            message += diagnosis.side_effect_of_a_part(student, list(self.fixtures.values()))
        return message

    @property
    def has_run_all(self) -> bool:
        return 0 < len(self.rows) + len(self.skipped) == len(self.checks)

    def settled_rows(self, checks: list[Check], kit: "KitHints | None" = None) -> list[Row]:
        rows = {c.name: self.rows[c.name].model_copy() for c in checks if c.name in self.rows}
        judged = [(row, self.fixtures[name]) for name, row in rows.items() if name in self.fixtures]
        if any(row.status is Status.FAILED for row in rows.values()):
            # Right work need not wait for this import.
            from autograder.grading.feedback.settling import settle

            settle(judged, self.explains, kit)
        return list(rows.values())

    def result(self) -> Result:
        manifest, submission = self.manifest, self.submission
        rows = self.settled_rows(self.checks)
        suspects = {name for each in self.fixtures.values() for name in each.clues.suspicions}
        # Each target's rows stand together, in the order in which the checks first name it.
        places = list(dict.fromkeys((row.problem, row.target) for row in rows))
        rows.sort(key=lambda row: (row.problem, places.index((row.problem, row.target))))
        unchecked = manifest.autograded_points - sum(check.points for check in self.checks)
        notes = [*submission.notes, *self.program.passed_over.notes()]
        return Result(
            assignment=self.assignment.name,
            title=manifest.title,
            problems={problem.number: problem.title for problem in manifest.problems},
            data=self.assignment.in_use,
            confinement=self.launcher.confinement,
            rows=rows,
            written=[
                WrittenRow(
                    id=item.id,
                    problem=item.problem,
                    max_score=item.points,
                    files=submission.write_ups[item.problem],
                )
                for item in manifest.written
            ],
            unchecked_points=0 if any(c.hidden for c in self.checks) else round(unchecked, 4),
            notes=notes + [Note(text=_note_on_skip(check)) for check in self.skipped],
            staff_flags=self.staff_flags(),
            holds=list(map(printable, submission.holds)),
            stale_suspects=sorted(suspects - {m.name for m in self.assignment.declared_mistakes}),
            student_seconds=self.program.seconds_with_feedback,
        )

    def staff_flags(self) -> list[str]:
        flags = [
            f"{' and '.join(paths[:5])} could each be {name}, so neither was graded."
            for name, paths in self.submission.ambiguous.items()
        ]
        if self.manifest.flag and (problem := pledge_problem(self.submission.content(FLAG_FILE))):
            flags.append(problem)
        return flags

    def close(self) -> None:
        self.program.close()
        self.parts.reference.close()


def _note_on_skip(check: Check) -> str:
    return f"Skipped, so not counted ({points(check.points)}): {check.target}: {check.title}."
