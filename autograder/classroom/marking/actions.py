"""Marking written answers, and changing their rubric. Each is one action in the log."""

from collections.abc import Sequence

from autograder.classroom.marking.rubrics import new_id, require_sum
from autograder.classroom.marking.validation import (
    answer_digests,
    checked_text,
    require_range,
    written_worth,
)
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import Mark, RubricItem, SavedComment
from autograder.classroom.model.log import Action, Replaces
from autograder.classroom.model.marks import earned, earned_then, rubric_of
from autograder.classroom.sheets import number
from autograder.errors import Refused
from autograder.text import counted


def mark(
    cohort: Cohort,
    who: str,
    students: Sequence[str],
    question: str,
    criteria: Sequence[str] = (),
    adjustment: float = 0,
    comment: str = "",
    comments: Sequence[str] = (),
    full: bool = False,
    points: float | None = None,
    seen: str | None = None,
    replaces: Replaces = None,
) -> Action:
    """`seen` is the digest of the answer that the marker read."""
    with cohort.lock:
        answers = answer_digests(cohort, students, question)
        worth, rubric = cohort.paper.worth[question], cohort.criteria(question)
        if seen is not None and answers[students[0]] != seen:
            raise Refused("That answer has just been replaced by a newer one. Read it again.")
        if set(criteria) - {each.id for each in rubric}:
            raise Refused("The rubric has just changed. Look at it again.")
        require_range(adjustment, -worth, worth, "An adjustment")
        require_range(points or 0, 0, worth, "A mark")
        marks = [
            Mark(
                student=student,
                question=question,
                answer=digest,
                out_of=worth,
                points=points,
                full=full,
                criteria=tuple(criteria),
                adjustment=adjustment,
                comments=tuple(comments),
                comment=checked_text(comment),
            )
            for student, digest in answers.items()
        ]
        given = f"{number(earned(marks[0], rubric))} of {number(worth)}"
        return cohort.log.record(
            who, f"Gave {given} for {_answers_to(students, question)}", marks, replaces
        )


def withdraw(
    cohort: Cohort, who: str, students: Sequence[str], question: str, replaces: Replaces = None
) -> Action:
    with cohort.lock:
        marks = [
            old.model_copy(update={"student": student, "pending": True})
            for student in answer_digests(cohort, students, question)
            if (old := cohort.recorded(student, question).mark)
        ]
        what = f"Withdrew the mark for {_answers_to(students, question)}"
        return cohort.log.record(who, what, marks, replaces)


def carry_over(cohort: Cohort, who: str, question: str, scale: bool) -> Action:
    """Let the marks from before a question's points changed count again, scaled or as they were."""
    with cohort.lock:
        worth, marks = written_worth(cohort, question), []
        for student in cohort.students:
            old = cohort.recorded(student, question).mark
            if old and not old.pending and old.out_of != worth:
                points = earned_then(cohort.log, old) * (worth / old.out_of if scale else 1)
                new = old.as_number(round(min(points, worth), 2), worth)
                marks.append(new.model_copy(update={"student": student}))
        if not marks:
            raise Refused(
                f"No mark for {question} is out of other points, so nothing would change."
            )
        verb = "Scaled" if scale else "Kept"
        return cohort.log.record(who, f"{verb} {counted(len(marks), 'mark')} for {question}", marks)


def set_rubric(
    cohort: Cohort,
    who: str,
    question: str,
    criteria: Sequence[RubricItem],
    replaces: Replaces = None,
) -> Action:
    """The whole list. A criterion without an ID is new, and one that is left out is removed."""
    with cohort.lock:
        worth = written_worth(cohort, question)
        for each in criteria:
            require_range(each.points, -worth, worth, "A criterion")
        require_sum(
            [each.points for each in criteria], cohort.paper.written[question], "The rubric"
        )
        old = rubric_of(cohort.log, question)
        listed = tuple(
            RubricItem(
                id=each.id or new_id(),
                text=checked_text(each.text, "each criterion its words"),
                points=each.points,
            )
            for each in criteria
        )
        removed = {*old.removed, *(each.id for each in old.criteria)} - {c.id for c in listed}
        new = old.model_copy(update={"criteria": listed, "removed": tuple(sorted(removed))})
        return cohort.log.record(who, f"Changed the rubric of {question}", [new], replaces)


def save_comment(
    cohort: Cohort, who: str, question: str, text: str, id: str = "", replaces: Replaces = None
) -> Action:
    """With an ID, this rewords the comment wherever it was used, or with no text removes it."""
    written_worth(cohort, question)
    saved = SavedComment(question=question, id=id or new_id(), text=checked_text(text))
    verb = "Removed" if not saved.text else "Reworded" if id else "Saved"
    return cohort.log.record(who, f"{verb} a comment for {question}", [saved], replaces)


def keep_mark(
    cohort: Cohort,
    who: str,
    student: str,
    question: str,
    comment: str = "",
    comments: Sequence[str] = (),
) -> Action:
    """Give a changed answer the mark that the earlier one had, with any further comments."""
    with cohort.lock:
        answers = answer_digests(cohort, [student], question)
        if not (earlier := cohort.recorded(student, question).earlier):
            raise Refused("That answer has been marked meanwhile. Reload the page.")
        kept = earlier.but(
            comment=checked_text(f"{earlier.comment}\n{comment}"),
            comments=tuple(dict.fromkeys([*earlier.comments, *comments])),
        )
        marks = [kept.but(student=member, answer=digest) for member, digest in answers.items()]
        what = f"Kept the mark for {_answers_to([student], question)}"
        return cohort.log.record(who, what, marks)


def _answers_to(students: Sequence[str], question: str) -> str:
    """Without names, since marking is anonymous."""
    return f"{counted(len(students), 'answer')} to {question}"
