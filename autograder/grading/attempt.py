"""One submission on its way through the checks: each check's ending becomes a row."""

import re
import traceback
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.checks.chance import Chance
from autograder.checks.verdicts import Explained, NotStarted, Unloadable, Wrong
from autograder.course.manifest import FLAG_FILE
from autograder.course.stubs import PLACEHOLDER
from autograder.errors import Refused
from autograder.grading.hints import Clues, add_hints
from autograder.grading.oracle import Oracle
from autograder.grading.program import Program
from autograder.grading.side_effects import SideEffects
from autograder.grading.student import Student
from autograder.result import Result, Row, Status, WrittenRow
from autograder.submission.locating import Submission
from autograder.submission.pledge import pledge_problem
from autograder.text import printable, sentence, shorten

MAX_MESSAGE, MAX_PRINTED = 3000, 600


@dataclass(frozen=True)
class Check:
    name: str  # the test's, with its parameters
    title: str
    target: str
    problem: int
    points: float
    hidden: bool
    after: str | None

    @property
    def seed(self) -> int:
        return zlib.crc32(self.name.encode())

    def row(self, status: Status, message: str = "") -> Row:
        return Row(
            title=self.title,
            target=self.target,
            problem=self.problem,
            hidden=self.hidden,
            max_score=self.points,
            score=self.points if status is Status.PASSED else 0,
            status=status,
            message=printable(shorten(message, MAX_MESSAGE)),
        )


class Attempt:
    def __init__(self, oracle: Oracle, submission: Submission, pictures: bool = False) -> None:
        self.launcher, self.oracle, self.assignment = oracle.launcher, oracle, oracle.assignment
        self.submission, self.pictures = submission, pictures
        self.manifest = self.assignment.manifest
        self.program = Program(self.launcher, self.assignment, submission)
        self.side_effects = SideEffects(self.program)
        self.borrowers: dict[tuple[tuple[str, ...], bool], Program] = {}
        oracle.lender.renew()
        self.make_chance: Callable[[float], Chance] = Chance
        self.explains = True  # whether to look for the smallest failing call, and for hints
        self.texts: dict[str, str] = {}
        self.rows: dict[str, Row] = {}
        self.clues: dict[str, Clues] = {}
        self.unsound: set[str] = set()  # the targets of the checks that have not passed

    def with_right(self, parts: Sequence[str], in_other_types: bool) -> Program:
        """The student's code, whose calls of `parts` the reference answers."""
        key = tuple(parts), in_other_types
        for (others, _), program in self.borrowers.items():
            if others != key[0]:
                program.close()  # it starts again if it is needed again
        if key not in self.borrowers:
            self.borrowers[key] = self.program.afresh(self.oracle.lender, parts)
        program = self.borrowers[key]
        program.in_other_types, program.has_raised = in_other_types, False
        return program

    def has_begun(self, target: str) -> bool:
        """A script with every stub still in it is not started, although its driver runs."""
        source = self.submission.content(target) if target in self.manifest.modules else None
        stubs = (source or b"").count(PLACEHOLDER.encode())
        return source is None or stubs < len(self.manifest.modules[target])

    def judge(self, check: Check, student: Student, run: Callable[[], None]) -> Row:
        """`run` is the test. It may be run a second time, with right parts lent to the student."""
        try:
            row = self.blocked(check) or self.decide(check, student, run)
        except Refused:
            raise
        except Exception as error:
            row = self.fault(check, error)
        self.record(check, row, student.clues)
        return row

    def record(self, check: Check, row: Row, clues: Clues) -> None:
        self.rows[check.name], self.clues[check.name] = row, clues
        if row.status is not Status.PASSED:
            self.unsound.add(check.target)

    def blocked(self, check: Check) -> Row | None:
        earlier = self.rows.get(check.after) if check.after else None
        if earlier is None or earlier.status is Status.PASSED:
            return None
        if earlier.status in (Status.NOT_STARTED, Status.FAULT):
            return check.row(earlier.status, earlier.message)
        return check.row(Status.WAITING, f"This is checked once “{earlier.name}” passes.")

    def broken_parts(self, check: Check) -> list[str]:
        """Only a part that has failed is excused. Otherwise a mistake could cost nothing at all."""
        return [part for part in self.manifest.parts_of(check.target) if part in self.unsound]

    def decide(self, check: Check, student: Student, run: Callable[[], None]) -> Row:
        broken = self.broken_parts(check)
        error, preface = _outcome(run), ""
        if error and broken and check.hidden and not isinstance(error, Unloadable):
            first = error
            self.oracle.lender.restart_clock()
            # The student's own part may have returned lists or a Counter, as its callers expect.
            for in_other_types in (False, True):
                student.begin(program := self.with_right(broken, in_other_types))
                if not ((error := _outcome(run)) and program.has_raised):
                    break
            if str(error) != str(first):
                preface = f"With a right {', '.join(broken)} in place of yours:\n"
        if waits := bool(broken) and not check.hidden:
            student.diagnose = None  # a smaller call would show the part's mistake, and not its own
        row = self.row_for(check, student, error, preface)
        if waits and row.status is Status.FAILED:
            row.status = Status.WAITING
            row.message = (
                f"This may build on {broken[0]}, so mend that first. The marks for {check.target} "
                f"come from checks that give it a right {broken[0]}. For now:\n{row.message}"
            )
        return row

    def row_for(
        self, check: Check, student: Student, error: AssertionError | None, preface: str
    ) -> Row:
        if error is None:
            row = check.row(Status.PASSED)
        elif isinstance(error, NotStarted):
            row = check.row(Status.NOT_STARTED, str(error))
        else:
            message = str(error) or f"This does not hold: {check.title}."
            if student.diagnose and self.explains:
                message = student.diagnose()
            elif student.last_call and not isinstance(error, Explained):
                message = f"{student.last_call()}\n{sentence(message)}"
            message += self.definition(check, message)
            if self.explains:
                message += self.note_on_parts(check)
            row = check.row(Status.FAILED, preface + message)
            row.printed = printable(shorten(student.printed, MAX_PRINTED))
            row.distribution = error.distribution if isinstance(error, Wrong) else None
        row.pictures = student.pictures
        return row

    def note_on_parts(self, check: Check) -> str:
        """A part can pass all of its checks, and yet spoil a value that its caller uses again."""
        for part in [] if self.broken_parts(check) else self.manifest.parts_of(check.target):
            seen = [self.clues[name] for name, row in self.rows.items() if row.target == part]
            if note := self.side_effects.describe(part, seen):
                return f"\n{note}"
        return ""

    def definition(self, check: Check, message: str) -> str:
        module = self.manifest.module_of.get(check.target)
        source = self.submission.content(module) if module else None
        found = list(re.finditer(rb"(?m)^def +%s\b" % check.target.encode(), source or b""))
        if not found or not source or f"{module}, line" in message:
            return ""
        line = source[: found[-1].start()].count(b"\n") + 1
        return f"\nYour {check.target} starts in {module}, line {line}."

    def fault(self, check: Check, error: BaseException) -> Row:
        frames = traceback.extract_tb(error.__traceback__)
        ours = [frame for frame in frames if Path(frame.filename).parent == self.assignment.checks]
        place = "".join(f" ({Path(f.filename).name}, line {f.lineno})" for f in ours[-1:])
        return check.row(
            Status.FAULT,
            f"This is a fault of the grader, not of the submission. Please tell the course staff."
            f"\n{type(error).__name__}{place}: {shorten(str(error), 300)}",
        )

    def result(self, unchecked_points: float) -> Result:
        if self.explains:
            add_hints(self.oracle, [(row, self.clues[name]) for name, row in self.rows.items()])
        manifest, submission = self.manifest, self.submission
        flags = [
            f"{' and '.join(paths[:5])} could each be {name}, so neither was graded."
            for name, paths in submission.ambiguous.items()
        ]
        if manifest.flag and (problem := pledge_problem(submission.content(FLAG_FILE))):
            flags.append(problem)
        # Each target's rows stand together, in the order in which the checks first name it.
        places = list(dict.fromkeys((row.problem, row.target) for row in self.rows.values()))
        rows = sorted(
            self.rows.values(), key=lambda r: (r.problem, places.index((r.problem, r.target)))
        )
        return Result(
            assignment=self.assignment.name,
            title=manifest.title,
            problems={problem.number: problem.title for problem in manifest.problems},
            data=self.assignment.data.in_use,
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
            unchecked_points=unchecked_points,
            notes=list(map(printable, submission.notes)),
            staff_flags=flags,
            student_seconds=self.program.ledger.seconds_with_diagnoses,
        )

    def close(self) -> None:
        for program in (self.program, *self.borrowers.values()):
            program.close()


def _outcome(run: Callable[[], None]) -> AssertionError | None:
    try:
        run()
    except AssertionError as error:
        return error
    return None
