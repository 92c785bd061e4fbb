"""Grading submissions from Python."""

import contextlib
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from pathlib import Path

from autograder.checks.chance import Chance
from autograder.course.assignment import Assignment
from autograder.errors import BrokenAssignment
from autograder.evidence.recognition import MistakenValues
from autograder.evidence.reference import ReferenceValues
from autograder.feedback.kit_hints import hints_as_in_kit
from autograder.grading import plugin
from autograder.grading.collecting import only_of
from autograder.grading.judging import Judging
from autograder.grading.preparing import prepare, require_confinement, with_outputs
from autograder.grading.results import make_result
from autograder.reports import wording
from autograder.result import Result, Status
from autograder.sandbox.launcher import Launcher
from autograder.submission.locating import Submission


class Grader:
    """`pictures` asks for the student's figures, which only the HTML report shows.

    If hidden checks will be `concealed` there, the pictures come from public ones.
    """

    def __init__(
        self,
        launcher: Launcher,
        assignment: Assignment,
        public: bool = False,
        pictures: bool = False,
        concealed: bool = False,
    ) -> None:
        self.launcher, self.assignment = launcher, assignment
        self.public = public or not assignment.has_solution
        self.pictures, self.concealed = pictures, concealed
        self.values = ReferenceValues(assignment)
        self.schedule = plugin.Schedule(assignment.suite.items, assignment.manifest)

    @cached_property
    def hints(self) -> MistakenValues | None:
        return hints_as_in_kit(self.values) if self.public else self.values

    def grade(self, work: Path | Submission, targets: Collection[str] | None = None) -> Result:
        """With `targets`, only their checks are run."""
        with self.judged(work, targets) as judging:
            evidence = judging.in_order
            shown = [each for each in evidence if not (self.concealed and each.check.hidden)]
            hints = self.hints if judging.parts.failed else None
            return make_result(judging, evidence, hints, shown if self.pictures else [])

    def probe(
        self,
        work: Submission,
        targets: Collection[str],
        make_chance: Callable[[float], Chance] = Chance,
    ) -> Status:
        """To measure the checks: how the first of these targets' that does not pass ends."""
        with self.judged(work, targets, make_chance, ends_at_a_failure=True) as judging:
            endings = (each.status for each in judging.evidence.values())
            return next(
                (status for status in endings if status is not Status.PASSED), Status.PASSED
            )

    @contextlib.contextmanager
    def judged(
        self,
        work: Path | Submission,
        targets: Collection[str] | None = None,
        make_chance: Callable[[float], Chance] = Chance,
        ends_at_a_failure: bool = False,
    ) -> Iterator[Judging]:
        """The checks have been run, and the code can still be called."""
        require_confinement(self.launcher)
        if isinstance(work, Path):
            work = prepare(self.launcher, self.assignment, work)
        checks = [each for each in self.schedule.order if not (self.public and each.hidden)]
        checks = checks if targets is None else only_of(targets, checks)
        suite = self.assignment.suite
        judging = Judging(self.launcher, self.values, work)
        judging.make_chance, judging.ends_at_a_failure = make_chance, ends_at_a_failure
        with contextlib.closing(judging), suite.surroundings():
            suite.run(self.schedule.prepare(judging, checks))
            if judging.refusal:
                raise judging.refusal
            yield judging

    def require_sound_reference(self) -> None:
        """With a reference that fails, right work would be marked wrong."""
        assignment = self.assignment
        work = with_outputs(self.launcher, assignment, assignment.solution.files)
        with self.judged(work) as judging:
            result = make_result(judging, judging.in_order, None)
        advice = f"Run `autograder verify {assignment.name}`."
        if failed := [row for row in result.rows if row.status is not Status.PASSED]:
            lines = [failed[0].name, wording.feedback(failed[0]), *map(str, result.notes), advice]
            raise BrokenAssignment("\n".join(["The reference fails its own checks.", *lines]))
        if abs(result.max_score - (expected := assignment.manifest.autograded_points)) > 0.01:
            raise BrokenAssignment(
                f"The checks do not add up to the {expected:g} points that assignment.toml gives "
                f"them, but to {result.max_score:g}. {advice}"
            )
