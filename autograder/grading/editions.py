"""Grading each piece of work by its own edition, which the roster or its stamp tells."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from autograder.answers.entries import values_of
from autograder.course.assignment import Assignment
from autograder.errors import Refused
from autograder.grading.answer_checks import right_final_answers
from autograder.grading.grader import Grader
from autograder.grading.preparing import prepare
from autograder.result import Result
from autograder.submission.locating import Submission, open_submission
from autograder.submission.other_keys import numbers_in
from autograder.submission.reading import Files
from autograder.submission.stamp import STAMP_FILE, read_stamps
from autograder.text import shorten


@dataclass
class GradedWork:
    assignment: Assignment  # in the work's edition
    submission: Submission
    result: Result

    @cached_property
    def numbers(self) -> dict[str, float]:
        return numbers_in(values_of(self.submission.answers))

    @property
    def merit(self) -> tuple[float, int]:
        return self.result.score, len(right_final_answers(self.submission.answers, self.assignment))


class EditionGraders:
    """`labels` are the editions that the class was given. With none, it had the default one.

    Work from any other is graded by its own key if `takes_others`, and is otherwise refused.
    """

    def __init__(
        self,
        assignment: Assignment,
        labels: Sequence[str],
        make_grader: Callable[[Assignment], Grader],
        takes_others: bool = True,
    ) -> None:
        editions = assignment.in_editions(labels)
        self.given = {edition.edition: make_grader(edition) for edition in editions}
        self.first = next(iter(self.given.values()))
        self.make_grader, self.takes_others = make_grader, takes_others

    def grade(self, work: Path | Files, edition: str = "") -> GradedWork:
        """A student who is tied to an `edition` is graded by its key, whatever their stamp says."""
        opened = open_submission(self.first.assignment, work)
        stamped = [stamp.edition for stamp in read_stamps(self.first.assignment.name, opened.files)]
        if edition:
            own = self.given.get(edition) or self._grader_of(edition)
            if not (others := set(stamped) - {edition}):
                return _graded(own, work)
            # Their stamps would have the work refused.
            files = {n: c for n, c in opened.files.items() if PurePosixPath(n).name != STAMP_FILE}
            (graded := _graded(own, files)).result.holds.append(
                f"The work has the stamp of edition {shorten(min(others), 40)}, but the roster has "
                f"this student in edition {edition}, by whose key it was graded."
            )
            return graded
        graders = [each for label, each in self.given.items() if label in stamped or not stamped]
        # Files are told from untouched templates, and those differ from edition to edition.
        tries = [
            _graded(grader, opened if grader is self.first else work)
            for grader in graders or [self._for_other(stamped[0])]
        ]
        if len(tries) == 1:
            return tries[0]
        best = max(tries, key=lambda each: each.merit)
        is_clear = sum(each.merit == best.merit for each in tries) == 1
        best.result.staff_flags.append(
            f"No single {STAMP_FILE} tells the work's edition. It was graded as "
            f"{best.assignment.edition}, which it fits {'best' if is_clear else 'as well as any'}."
        )
        return best

    def _grader_of(self, label: str) -> Grader:
        return self.make_grader(self.first.assignment.in_edition(label))

    def _for_other(self, label: str) -> Grader:
        """The first edition's grader refuses the work, with the reason."""
        if self.takes_others and self.first.assignment.parameters.can_draw:
            with suppress(Refused):
                return self._grader_of(label)
        return self.first


def _graded(grader: Grader, work: Path | Files | Submission) -> GradedWork:
    submission = prepare(grader.launcher, grader.assignment, work)
    return GradedWork(grader.assignment, submission, grader.grade(submission))


def hold_if_not_given(work: GradedWork, labels: Sequence[str]) -> None:
    if (label := work.assignment.edition) not in labels:
        work.result.holds.append(
            f"The work is from edition {label}, which this class was not given."
        )
