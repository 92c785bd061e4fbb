"""What staff can decide of a student, beyond written marks. Each is one action in the log.

Where `students` may be None, that stands for everyone, later uploads included. `replaces` is as for
`DecisionLog.record`. A decision that would change no standing is refused, with the reason.
"""

from collections.abc import Sequence
from datetime import datetime

from autograder.classroom.marking.rubrics import new_id
from autograder.classroom.marking.validation import (
    checked_text,
    known_students,
    require_range,
    with_teams,
    worth_of,
)
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.counting import work_out
from autograder.classroom.model.decisions import (
    EVERYONE,
    TOTAL,
    Attempt,
    Bonus,
    Choice,
    Decision,
    Excused,
    HandInTime,
    Judgement,
    Override,
    PartCredit,
    Release,
    Remark,
    Withdrawal,
)
from autograder.classroom.model.log import Action, Replaces
from autograder.classroom.model.standing import Lapse, Standing
from autograder.classroom.sheets import number
from autograder.errors import Refused
from autograder.text import counted


def override(
    cohort: Cohort,
    who: str,
    students: Sequence[str] | None,
    question: str,
    points: float | None,
    reason: str,
    check: str = "",
    replaces: Replaces = None,
) -> Action:
    """With None for `points`, this lifts an override."""
    with cohort.lock:
        chosen, subject = (
            known_students(cohort, students),
            f"{question}: {check}" if check else question,
        )
        did = f"Lifted the override of {subject or 'the total'}"
        if points is not None:
            require_range(points, 0, worth_of(cohort, question, check, students), "An override")
            reason = checked_text(reason, "a reason")
            did = f"Set {subject or 'the total'} to {number(points)}"
            if question == TOTAL and students is None:
                raise Refused("One total cannot be set for everyone. Give a bonus instead.")
        new = Override(question=question, check=check, points=points or 0, reason=reason)
        overrides = [_about(cohort, new.but(student=s, lifted=points is None)) for s in chosen]
        return _record(cohort, who, f"{did} for {_whom(cohort, students)}", overrides, replaces)


def credit(
    cohort: Cohort,
    who: str,
    students: Sequence[str],
    question: str,
    points: float | None,
    comment: str,
    replaces: Replaces = None,
) -> Action:
    """At least `points` for work that fails, and a comment on it. With None, the comment alone."""
    with cohort.lock:
        members = with_teams(cohort, students)
        require_range(points or 0, 0, worth_of(cohort, question, "", members), "Credit")
        given: list[Judgement] = [
            Remark(question=question, text=checked_text(comment, "a comment"))
        ]
        if points is not None:
            given.insert(0, PartCredit(question=question, points=points))
        decisions = [_about(cohort, each.but(student=s)) for s in members for each in given]
        did = "Commented on" if points is None else f"Gave {number(points)} for"
        what = f"{did} {question} of {_whom(cohort, members)}"
        return _record(cohort, who, what, decisions, replaces)


def bonus(
    cohort: Cohort,
    who: str,
    students: Sequence[str] | None,
    points: float,
    reason: str,
    id: str = "",
) -> Action:
    """Each adds to the others. A form that is sent twice has one `id`, and so gives one bonus."""
    with cohort.lock:
        require_range(points, 0, cohort.paper.manifest.points, "A bonus")
        new = Bonus(id=id or new_id(), points=points, reason=checked_text(reason, "a reason"))
        bonuses = [new.but(student=student) for student in known_students(cohort, students)]
        what = f"Gave a bonus of {number(points)} to {_whom(cohort, students)}"
        return _record(cohort, who, what, bonuses, "")


def release(cohort: Cohort, who: str, student: str) -> Action:
    """Let a held total become final, and those of the student's group."""
    with cohort.lock:
        releases = [_about(cohort, Release(student=s)) for s in with_teams(cohort, [student])]
        return _record(cohort, who, f"Released the total of {_whom(cohort, [student])}", releases)


def excuse(
    cohort: Cohort, who: str, student: str, reason: str, replaces: Replaces = None
) -> Action:
    with cohort.lock:
        what = f"Excused {_whom(cohort, known_students(cohort, [student]))}"
        return _record(
            cohort, who, what, [Excused(student=student, reason=checked_text(reason))], replaces
        )


def set_time(
    cohort: Cohort, who: str, student: str, attempt: str, at: datetime, replaces: Replaces = None
) -> Action:
    """For everyone who shares the attempt."""
    with cohort.lock:
        at, place = cohort.policy.exact(at, "the time of hand-in"), _place(cohort, student, attempt)
        times = [
            HandInTime(student=s, about=attempt, at=at) for s in cohort.register.owners[attempt]
        ]
        what = f"Dated {place} {cohort.policy.shown(at)}"
        return cohort.log.record(who, what, times, replaces)


def choose(
    cohort: Cohort, who: str, student: str, attempt: str, replaces: Replaces = None
) -> Action:
    with cohort.lock:
        what = f"Chose {_place(cohort, student, attempt)}"
        if all(each.id != attempt for each in cohort.register.live_attempts(student)):
            raise Refused("That attempt is withdrawn. Restore it first.")
        return _record(cohort, who, what, [Choice(student=student, attempt=attempt)], replaces)


def withdraw_attempt(cohort: Cohort, who: str, student: str, attempt: str) -> Action:
    """For everyone who shares it."""
    with cohort.lock:
        what = f"Withdrew {_place(cohort, student, attempt)}"
        if all(each.id != attempt for each in cohort.register.live_attempts(student)):
            raise Refused("That attempt is withdrawn already.")
        owners = cohort.register.owners[attempt]
        return cohort.log.record(who, what, [Withdrawal(student=s, of=attempt) for s in owners])


def withdraw_download(cohort: Cohort, who: str, download: int) -> Action:
    """What another download also held stays."""
    with cohort.lock:
        if all(each.number != download for each in cohort.register.in_use):
            raise Refused("That download is withdrawn already, or there is none such.")
        return cohort.log.record(
            who, f"Withdrew download {download}", [Withdrawal(of=str(download))]
        )


def settle_lapse(cohort: Cohort, who: str, student: str, order: int, keep: bool) -> Action:
    """Keep a lapsed decision for the work that counts now, or drop it. `order` is its entry's."""
    with cohort.lock:
        lapses = cohort.standing(known_students(cohort, [student])[0]).lapses
        lapse = next((each for each in lapses if each.entry.order == order), None)
        if lapse is None or (keep and not lapse.can_be_kept):
            raise Refused("That has been settled meanwhile, or cannot be kept. Reload the page.")
        what = f"{'Kept' if keep else 'Dropped'} a lapsed decision for {_whom(cohort, [student])}"
        return cohort.log.record(who, what, [settled(cohort, lapse, keep)])


def settled(cohort: Cohort, lapse: Lapse, keep: bool) -> Decision:
    return _about(cohort, lapse.entry.decision.but(lifted=not keep))


def lift(cohort: Cohort, who: str, order: int) -> Action:
    """End the decision of that entry. One that a group was given together ends for them all."""
    with cohort.lock:
        entry = cohort.log.entry(order)
        each, liftable = entry.decision, Judgement | Bonus | Choice | Excused | Withdrawal
        if not isinstance(each, liftable) or getattr(each, "origin", "site") != "site":
            raise Refused("That was not decided on the site. Change it where it was.")
        if each.lifted or not cohort.log.latest(type(each), each.student, *each.name):
            raise Refused("That is no longer in force.")
        alike = [each.but(student=id) for id in cohort.register.with_partners([each.student])]
        ended = [one for one in entry.action.decisions if one in alike]
        whom = _whom(cohort, [each.student] if each.student else None)
        what = f"Lifted, for {whom}: {entry.action.what}"
        return cohort.log.record(who, what, [d.but(lifted=True) for d in ended], entry.action.tag)


def _about(cohort: Cohort, judgement: Judgement) -> Judgement:
    """With the work that counts now."""
    if judgement.student == EVERYONE:
        return judgement
    return judgement.but(about=cohort.standing(judgement.student).about(*judgement.subject))


def _record(
    cohort: Cohort, who: str, what: str, decisions: Sequence[Decision], replaces: Replaces = None
) -> Action:
    for decision in decisions:
        cohort.log.require_seen(what, decision, replaces)
    students = dict.fromkeys(each.student for each in decisions)
    before = cohort.standings() if EVERYONE in students else list(map(cohort.standing, students))
    cases = [cohort.case(each.student.id) for each in before]
    with cohort.log.supposing(decisions):
        pairs = zip(before, cases, strict=True)
        matters = any(_effect(old) != _effect(work_out(case)) for old, case in pairs)
    if not matters and EVERYONE not in students:
        raise Refused(f"That would change nothing: {_why_idle(before[0], decisions[0])}")
    what += "" if matters else ", which changes no mark so far"
    return cohort.log.record(who, what, decisions, replaces)


def _effect(standing: Standing) -> object:
    outcome = standing.attempt_id, standing.excused, standing.remarks
    if standing.excused or standing.set_total:
        return outcome, standing.set_total
    # Of the changes to a question, the last decides it, and the student reads its reason.
    deciding = {each.question: each.decision for each in standing.changes}
    return outcome, standing.holds, standing.lapses, standing.points, standing.bonuses, deciding


def _why_idle(standing: Standing, decision: Decision) -> str:
    label = standing.student.label
    if standing.excused:
        return f"{label} is excused."
    if isinstance(decision, Choice):
        return "that attempt counts already."
    if standing.set_total:
        return f"the total of {label} is set to {number(standing.total or 0)}. Lift or change that."
    if not standing.summary.has_score:
        return f"{label} has no graded work, so set the total instead."
    question = getattr(decision, "question", None)
    if deciding := [each for each in standing.changes if each.question == question]:
        return f"this decides it. {deciding[-1]} Lift or change that."
    return f"it is so already for {label}."


def _place(cohort: Cohort, student: str, attempt: str) -> str:
    attempts: list[Attempt] = cohort.register.attempts(known_students(cohort, [student])[0])
    for at, each in enumerate(attempts, start=1):
        if each.id == attempt:
            return f"attempt {at} of {_whom(cohort, [student])}"
    raise Refused("There is no such attempt.")


def _whom(cohort: Cohort, students: Sequence[str] | None) -> str:
    if students is None:
        return "everyone"
    if len(students) == 1 and students[0] in cohort.students:
        return cohort.students[students[0]].label
    return counted(len(students), "student")
