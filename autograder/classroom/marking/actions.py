"""What staff can do to a graded class. Each is checked, and is one action in the log.

Where `students` may be None, that stands for everyone, later uploads included.
"""

from collections.abc import Sequence

from autograder.classroom.graded import GradedClass
from autograder.classroom.marking.decisions import (
    TOTAL,
    Bonus,
    Mark,
    Override,
    Release,
    RubricItem,
    SavedComment,
    Setting,
)
from autograder.classroom.marking.log import Action
from autograder.classroom.marking.marks import earned, earned_then, rubric_of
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
from autograder.classroom.sheets import number
from autograder.errors import Refused
from autograder.text import counted


def mark(
    room: GradedClass,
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
    with room.lock:
        answers = answer_digests(room, students, question)
        worth, rubric = room.worth[question], room.criteria(question)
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
        return room.log.record(who, f"Gave {given} for {_answers_to(students, question)}", marks)


def withdraw(room: GradedClass, who: str, students: Sequence[str], question: str) -> Action:
    with room.lock:
        marks = [
            old.model_copy(update={"student": student, "pending": True})
            for student in answer_digests(room, students, question)
            if (old := room.recorded(student, question).mark)
        ]
        what = f"Withdrew the mark for {_answers_to(students, question)}"
        return room.log.record(who, what, marks)


def carry_over(room: GradedClass, who: str, question: str, scale: bool) -> Action:
    """Let the marks from before a question's points changed count again, scaled or as they were."""
    with room.lock:
        worth, marks = written_worth(room, question), []
        for student in room.students:
            old = room.recorded(student, question).mark
            if old and not old.pending and old.out_of != worth:
                points = earned_then(room.log, old) * (worth / old.out_of if scale else 1)
                new = old.as_number(round(min(points, worth), 2), worth)
                marks.append(new.model_copy(update={"student": student}))
        verb = "Scaled" if scale else "Kept"
        return room.log.record(who, f"{verb} {counted(len(marks), 'mark')} for {question}", marks)


def set_rubric(
    room: GradedClass, who: str, question: str, criteria: Sequence[RubricItem]
) -> Action:
    """The whole list. A criterion without an ID is new, and one that is left out is removed."""
    with room.lock:
        worth = written_worth(room, question)
        for each in criteria:
            require_range(each.points, -worth, worth, "A criterion")
        require_sum([each.points for each in criteria], room.written[question], "The rubric")
        old = rubric_of(room.log, question)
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
        return room.log.record(who, f"Changed the rubric of {question}", [new])


def save_comment(room: GradedClass, who: str, question: str, text: str, id: str = "") -> Action:
    """With an ID, this rewords the comment wherever it was used, or with no text removes it."""
    written_worth(room, question)
    saved = SavedComment(question=question, id=id or new_id(), text=checked_text(text))
    verb = "Removed" if not saved.text else "Reworded" if id else "Saved"
    return room.log.record(who, f"{verb} a comment for {question}", [saved])


def override(
    room: GradedClass,
    who: str,
    students: Sequence[str] | None,
    question: str,
    points: float | None,
    reason: str,
    check: str = "",
) -> Action:
    """With None for `points`, this lifts an override."""
    with room.lock:
        chosen = known_students(room, students)
        if points is not None:
            require_range(points, 0, worth_of(room, question, check), "An override")
            reason = checked_text(reason, "a reason")
            if question == TOTAL and students is None:
                raise Refused("One total cannot be set for everyone. Give a bonus instead.")
            if question != TOTAL and not all(room.summaries[s].has_score for s in students or []):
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
        return room.log.record(who, f"{did} for {_whom(room, students)}", overrides)


def credit(
    room: GradedClass,
    who: str,
    students: Sequence[str],
    question: str,
    points: float | None,
    comment: str,
) -> Action:
    """At least `points` for code that fails, for as long as it is this code.

    With None, this is a comment alone. A student who has an override of their own keeps it.
    """
    with room.lock:
        require_range(points or 0, 0, worth_of(room, question, ""), "Credit")
        reason, credits = checked_text(comment, "a comment"), []
        for member in with_teams(room, students):
            code = room.code_digest(member, question)
            so_far = room.summaries[member].scores[question]
            entry = room.log.latest(Override, member, question, "")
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
        whom = _whom(room, [each.student for each in credits])
        return room.log.record(who, f"{did} {question} of {whom}", credits)


def bonus(
    room: GradedClass, who: str, students: Sequence[str] | None, points: float, reason: str
) -> Action:
    """It replaces a bonus that has the same reason, so 0 lifts one."""
    with room.lock:
        require_range(points, 0, room.manifest.points, "A bonus")
        reason = checked_text(reason, "a reason")
        bonuses = [
            Bonus(student=s, points=points, reason=reason) for s in known_students(room, students)
        ]
        for standing in map(room.standing, students or []):
            is_set = any(change.question == TOTAL for change in standing.changes)
            if points and (is_set or not standing.summary.has_score):
                label = standing.student.label
                raise Refused(f"A bonus would not count for {label}. Set the total instead.")
        what = f"Gave a bonus of {number(points)} to {_whom(room, students)}"
        return room.log.record(who, what, bonuses)


def release(room: GradedClass, who: str, student: str) -> Action:
    """Let a held total become final, and those of the student's group."""
    with room.lock:
        members = with_teams(room, [student])
        holds = room.standing(student).holds
        releases = [Release(student=member, hold=hold) for member in members for hold in holds]
        return room.log.record(who, f"Released the total of {_whom(room, [student])}", releases)


def publish(room: GradedClass, who: str, published: bool) -> Action:
    what = "Published the results" if published else "Took back the publication"
    return room.log.record(who, what, [Setting(option="published", value=published)])


def _answers_to(students: Sequence[str], question: str) -> str:
    """Without names, since marking is anonymous."""
    return f"{counted(len(students), 'answer')} to {question}"


def _whom(room: GradedClass, students: Sequence[str] | None) -> str:
    if students is None:
        return "everyone"
    if len(students) == 1:
        return room.students[students[0]].label
    return counted(len(students), "student")
