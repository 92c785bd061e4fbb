"""Marking written answers, and changing their rubric. Each is one action in the log."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from autograder.classroom.marking.rubrics import new_id, require_sum
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import Decision, Mark, RubricItem, SavedComment
from autograder.classroom.model.log import Action, Replaces
from autograder.classroom.model.standing import earned, earned_then, rubric_of
from autograder.classroom.sheets import number
from autograder.errors import Refused
from autograder.text import counted

MAX_TEXT = 20_000


@dataclass
class Examiner:
    """Where threads share the cohort, hold its lock. No action names a student whom it marks."""

    cohort: Cohort
    who: str
    replaces: Replaces = None

    def mark(
        self,
        students: Sequence[str],
        question: str,
        criteria: Sequence[str] = (),
        adjustment: float = 0,
        comment: str = "",
        comments: Sequence[str] = (),
        full: bool = False,
        points: float | None = None,
    ) -> Action:
        worth, rubric = self._written_worth(question), self.cohort.criteria(question)
        if set(criteria) - {each.id for each in rubric}:
            raise Refused("The rubric has just changed. Look at it again.")
        require_range(adjustment, -worth, worth, "An adjustment")
        require_range(points or 0, 0, worth, "A mark")
        mark = Mark(question=question, answer="", out_of=worth, points=points, full=full)
        mark = mark.but(criteria=tuple(criteria), adjustment=adjustment)
        mark = mark.but(comments=tuple(comments), comment=checked_text(comment))
        did = f"Gave {number(earned(mark, rubric))} of {number(worth)}"
        return self._give(did, students, question, [(id, mark) for id in self._teams(students)])

    def withdraw(self, students: Sequence[str], question: str) -> Action:
        self._written_worth(question)
        given = ((id, self.cohort.recorded(id, question).mark) for id in self._teams(students))
        marks = [(id, mark.but(pending=True)) for id, mark in given if mark]
        return self._give("Withdrew the mark", students, question, marks)

    def keep_mark(
        self, student: str, question: str, comment: str = "", comments: Sequence[str] = ()
    ) -> Action:
        """Give a changed answer the mark that the earlier one had, with any further comments."""
        self._written_worth(question)
        team = self._teams([student])
        if not (earlier := self.cohort.recorded(student, question).earlier):
            raise Refused("That answer has been marked meanwhile. Reload the page.")
        kept = earlier.but(comment=checked_text(f"{earlier.comment}\n{comment}"))
        kept = kept.but(comments=tuple(dict.fromkeys([*earlier.comments, *comments])))
        return self._give("Kept the mark", [student], question, [(id, kept) for id in team])

    def carry_over(self, question: str, scale: bool) -> Action:
        """Let the marks from before a question's points changed count, scaled or as they were."""
        cohort, worth, marks = self.cohort, self._written_worth(question), []
        for student in cohort.students:
            old = cohort.recorded(student, question).mark
            if old and not old.pending and old.out_of != worth:
                points = earned_then(cohort.log, old) * (worth / old.out_of if scale else 1)
                marks.append(
                    old.as_number(round(min(points, worth), 2), worth).but(student=student)
                )
        if not marks:
            raise Refused(f"No mark for {question} is out of other points, so none would change.")
        what = f"{'Scaled' if scale else 'Kept'} {counted(len(marks), 'mark')} for {question}"
        return cohort.log.record(self.who, what, marks)

    def set_rubric(self, question: str, criteria: Sequence[RubricItem]) -> Action:
        """The whole list. A criterion without an ID is new, and one that is left out is removed."""
        worth, old, listed = self._written_worth(question), rubric_of(self.cohort.log, question), []
        for each in criteria:
            require_range(each.points, -worth, worth, "A criterion")
            text = checked_text(each.text, "each criterion its words")
            listed.append(RubricItem(id=each.id or new_id(), text=text, points=each.points))
        require_sum(
            [each.points for each in listed], self.cohort.paper.written[question], "The rubric"
        )
        removed = {*old.removed, *(each.id for each in old.criteria)} - {c.id for c in listed}
        new = old.but(criteria=tuple(listed), removed=tuple(sorted(removed)))
        return self._record(f"Changed the rubric of {question}", [new])

    def save_comment(self, question: str, text: str, id: str = "") -> Action:
        """With an ID, this rewords the comment wherever it was used, or with no text removes it."""
        self._written_worth(question)
        saved = SavedComment(question=question, id=id or new_id(), text=checked_text(text))
        verb = "Removed" if not saved.text else "Reworded" if id else "Saved"
        return self._record(f"{verb} a comment for {question}", [saved])

    def _give(
        self, did: str, students: Sequence[str], question: str, given: list[tuple[str, Mark]]
    ) -> Action:
        marks = [
            mark.but(student=id, answer=self.cohort.digest(id, question)) for id, mark in given
        ]
        if not all(each.answer for each in marks):
            raise Refused("There is no graded work to mark.")
        return self._record(f"{did} for {counted(len(students), 'answer')} to {question}", marks)

    def _record(self, what: str, decisions: Sequence[Decision]) -> Action:
        return self.cohort.log.record(self.who, what, decisions, self.replaces)

    def _known(self, students: Sequence[str]) -> Sequence[str]:
        if not students:
            raise Refused("No student was chosen.")
        if unknown := [each for each in students if each not in self.cohort.students]:
            raise Refused(f"There is no student {unknown[0]} in the class.")
        return students

    def _teams(self, students: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(chain(*map(self.cohort.team, self._known(students)))))

    def _written_worth(self, question: str) -> float:
        self.cohort.refresh()
        if question not in self.cohort.paper.written:
            raise Refused(f"There is no written question {question}.")
        return self.cohort.paper.worth[question]


def require_range(value: float, least: float, most: float, what: str) -> None:
    if not (math.isfinite(value) and least <= value <= most + 1e-6):
        raise Refused(f"{what} here must be between {number(least)} and {number(most)}.")


def checked_text(text: str, needed: str = "") -> str:
    if needed and not text.strip():
        raise Refused(f"Give {needed}, for the student to read.")
    if len(text) > MAX_TEXT:
        raise Refused(f"That text is longer than the limit, {MAX_TEXT:,} characters.")
    return text.replace("\r\n", "\n").strip()
