"""What staff can do to a graded class. Each is checked, and is one action in the log.

Where `students` may be None, that stands for everyone, later uploads included.
"""

from collections.abc import Sequence

from autograder.classroom.marking.rubrics import new_id, require_sum
from autograder.classroom.marking.validation import (
    answer_digests,
    checked_text,
    known_students,
    require_range,
    with_teams,
    worth_of,
    written_worth,
)
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import (
    TOTAL,
    Bonus,
    Mark,
    Override,
    Release,
    RubricItem,
    SavedComment,
    Setting,
)
from autograder.classroom.model.log import Action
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
        return cohort.log.record(who, f"Gave {given} for {_answers_to(students, question)}", marks)


def withdraw(cohort: Cohort, who: str, students: Sequence[str], question: str) -> Action:
    with cohort.lock:
        marks = [
            old.model_copy(update={"student": student, "pending": True})
            for student in answer_digests(cohort, students, question)
            if (old := cohort.recorded(student, question).mark)
        ]
        what = f"Withdrew the mark for {_answers_to(students, question)}"
        return cohort.log.record(who, what, marks)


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
        verb = "Scaled" if scale else "Kept"
        return cohort.log.record(who, f"{verb} {counted(len(marks), 'mark')} for {question}", marks)


def set_rubric(cohort: Cohort, who: str, question: str, criteria: Sequence[RubricItem]) -> Action:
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
        return cohort.log.record(who, f"Changed the rubric of {question}", [new])


def save_comment(cohort: Cohort, who: str, question: str, text: str, id: str = "") -> Action:
    """With an ID, this rewords the comment wherever it was used, or with no text removes it."""
    written_worth(cohort, question)
    saved = SavedComment(question=question, id=id or new_id(), text=checked_text(text))
    verb = "Removed" if not saved.text else "Reworded" if id else "Saved"
    return cohort.log.record(who, f"{verb} a comment for {question}", [saved])


def override(
    cohort: Cohort,
    who: str,
    students: Sequence[str] | None,
    question: str,
    points: float | None,
    reason: str,
    check: str = "",
) -> Action:
    """With None for `points`, this lifts an override."""
    with cohort.lock:
        chosen = known_students(cohort, students)
        if points is not None:
            require_range(points, 0, worth_of(cohort, question, check), "An override")
            reason = checked_text(reason, "a reason")
            if question == TOTAL and students is None:
                raise Refused("One total cannot be set for everyone. Give a bonus instead.")
            if question != TOTAL and not all(cohort.summaries[s].has_score for s in students or []):
                raise Refused("There is no graded work, so set the total instead.")
        overrides = [
            Override(student=student, question=question, check=check, points=points, reason=reason)
            for student in chosen
        ]
        what = f"{question}: {check}" if check else question or "the total"
        did = (
            f"Lifted the override of {what}"
            if points is None
            else f"Set {what} to {number(points)}"
        )
        return cohort.log.record(who, f"{did} for {_whom(cohort, students)}", overrides)


def credit(
    cohort: Cohort,
    who: str,
    students: Sequence[str],
    question: str,
    points: float | None,
    comment: str,
) -> Action:
    """At least `points` for code that fails, for as long as it is this code.

    With None, this is a comment alone. A student who has an override of their own keeps it.
    """
    with cohort.lock:
        require_range(points or 0, 0, worth_of(cohort, question, ""), "Credit")
        reason, credits = checked_text(comment, "a comment"), []
        for member in with_teams(cohort, students):
            code = cohort.code_digest(member, question)
            so_far = cohort.summaries[member].scores[question]
            entry = cohort.log.latest(Override, member, question, "")
            if entry and entry.decision.points is not None:
                if not entry.decision.code:
                    continue
                if entry.decision.code == code:
                    so_far = entry.decision.points
            given = so_far if points is None else points
            credits.append(
                Override(student=member, question=question, points=given, reason=reason, code=code)
            )
        if not credits:
            raise Refused("Each of these students has an override of their own. Lift that first.")
        did = "Commented on" if points is None else f"Gave {number(points)} for"
        whom = _whom(cohort, [each.student for each in credits])
        return cohort.log.record(who, f"{did} {question} of {whom}", credits)


def bonus(
    cohort: Cohort, who: str, students: Sequence[str] | None, points: float, reason: str
) -> Action:
    """It replaces a bonus that has the same reason, so 0 lifts one."""
    with cohort.lock:
        require_range(points, 0, cohort.paper.manifest.points, "A bonus")
        reason = checked_text(reason, "a reason")
        bonuses = [
            Bonus(student=s, points=points, reason=reason) for s in known_students(cohort, students)
        ]
        for standing in map(cohort.standing, students or []):
            is_set = any(change.question == TOTAL for change in standing.changes)
            if points and (is_set or not standing.summary.has_score):
                label = standing.student.label
                raise Refused(f"A bonus would not count for {label}. Set the total instead.")
        what = f"Gave a bonus of {number(points)} to {_whom(cohort, students)}"
        return cohort.log.record(who, what, bonuses)


def release(cohort: Cohort, who: str, student: str) -> Action:
    """Let a held total become final, and those of the student's group."""
    with cohort.lock:
        members = with_teams(cohort, [student])
        holds = cohort.standing(student).holds
        releases = [Release(student=member, hold=hold) for member in members for hold in holds]
        return cohort.log.record(who, f"Released the total of {_whom(cohort, [student])}", releases)


def publish(cohort: Cohort, who: str, published: bool) -> Action:
    what = "Published the results" if published else "Took back the publication"
    return cohort.log.record(who, what, [Setting(option="published", value=published)])


def _answers_to(students: Sequence[str], question: str) -> str:
    """Without names, since marking is anonymous."""
    return f"{counted(len(students), 'answer')} to {question}"


def _whom(cohort: Cohort, students: Sequence[str] | None) -> str:
    if students is None:
        return "everyone"
    if len(students) == 1:
        return cohort.students[students[0]].label
    return counted(len(students), "student")
