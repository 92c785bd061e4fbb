"""What staff can decide of a student, beyond written marks. Each is one action in the log."""

from collections.abc import Sequence
from datetime import datetime

from autograder.classroom.marking.actions import Examiner, checked_text, require_range
from autograder.classroom.marking.rubrics import new_id
from autograder.classroom.model import decisions as kinds
from autograder.classroom.model.decisions import EVERYONE, TOTAL, Choice, Decision, Judgement
from autograder.classroom.model.log import Action
from autograder.classroom.model.standing import Standing
from autograder.classroom.sheets import number
from autograder.errors import Refused
from autograder.text import counted

Whom = Sequence[str] | None  # None stands for everyone, later uploads included
LIFTABLE = Judgement | kinds.Bonus | Choice | kinds.Excused | kinds.Withdrawal


class Staff(Examiner):
    """A decision that would change no standing is refused, with the reason."""

    def override(
        self, students: Whom, question: str, points: float, reason: str, check: str = ""
    ) -> Action:
        scopes, subject = self._scopes(students), f"{question}: {check}" if check else question
        require_range(points, 0, self._worth(question, check, students), "An override")
        reason = checked_text(reason, "a reason")
        if question == TOTAL and students is None:
            raise Refused("One total cannot be set for everyone. Give a bonus instead.")
        new = kinds.Override(question=question, check=check, points=points, reason=reason)
        what = f"Set {subject or 'the total'} to {number(points)} for {self._whom(students)}"
        return self._decide(what, scopes, new)

    def credit(
        self, students: Sequence[str], question: str, points: float | None, comment: str
    ) -> Action:
        """At least `points` for failing work, and a comment on it. With None, the comment alone."""
        members = self._teams(students)
        require_range(points or 0, 0, self._worth(question, "", members), "Credit")
        remark = kinds.Remark(question=question, text=checked_text(comment, "a comment"))
        work = f"{question} of {self._whom(members)}"
        if points is None:
            return self._decide(f"Commented on {work}", members, remark)
        credit = kinds.PartCredit(question=question, points=points)
        return self._decide(f"Gave {number(points)} for {work}", members, credit, remark)

    def bonus(self, students: Whom, points: float, reason: str, id: str = "") -> Action:
        """Each adds to the others. A form that is sent twice has one `id`, and so gives one."""
        require_range(points, 0, self.cohort.paper.manifest.points, "A bonus")
        new = kinds.Bonus(id=id or new_id(), points=points, reason=checked_text(reason, "a reason"))
        what = f"Gave a bonus of {number(points)} to {self._whom(students)}"
        return self._decide(what, self._scopes(students), new)

    def release(self, student: str) -> Action:
        """Let a held total become final, and those of the student's group."""
        what = f"Released the total of {self._whom([student])}"
        return self._decide(what, self._teams([student]), kinds.Release())

    def excuse(self, student: str, reason: str) -> Action:
        excuse = kinds.Excused(reason=checked_text(reason))
        return self._decide(f"Excused {self._whom([student])}", self._known([student]), excuse)

    def set_time(self, student: str, attempt: str, at: datetime) -> Action:
        """For everyone who shares the attempt."""
        at, policy = self.cohort.policy.exact(at, "the time of hand-in"), self.cohort.policy
        what = f"Dated {self._place(student, attempt, may_be_withdrawn=True)} {policy.shown(at)}"
        time, owners = kinds.HandInTime(about=attempt, at=at), self.cohort.register.owners[attempt]
        return self._record(what, [time.but(student=id) for id in owners])

    def choose(self, student: str, attempt: str) -> Action:
        what = f"Chose {self._place(student, attempt)}"
        return self._decide(what, [student], Choice(attempt=attempt))

    def withdraw_attempt(self, student: str, attempt: str) -> Action:
        """For everyone who shares it."""
        what = f"Withdrew {self._place(student, attempt)}"
        owners = self.cohort.register.owners[attempt]
        return self._record(what, [kinds.Withdrawal(student=id, of=attempt) for id in owners])

    def withdraw_download(self, download: int) -> Action:
        """What another download also held stays."""
        if all(each.number != download for each in self.cohort.register.in_use):
            raise Refused("That download is withdrawn already, or there is none such.")
        return self._record(f"Withdrew download {download}", [kinds.Withdrawal(of=str(download))])

    def settle_lapse(self, student: str, order: int, keep: bool) -> Action:
        """Keep a lapsed decision for the work that counts now, or drop it, by its entry's order."""
        standing = self.cohort.standing(*self._known([student]))
        lapse = next((each for each in standing.lapses if each.entry.order == order), None)
        if lapse is None or (keep and not lapse.can_be_kept):
            raise Refused("That has been settled meanwhile, or cannot be kept. Reload the page.")
        what = f"{'Kept' if keep else 'Dropped'} a lapsed decision for {self._whom([student])}"
        settled = standing.applied(lapse.entry.decision.but(lifted=not keep))
        return self.cohort.log.record(self.who, what, [settled])

    def lift(self, order: int) -> Action:
        """End the decision of that entry. One that a group was given together ends for them all."""
        log = self.cohort.log
        each, action = log.entry(order).decision, log.entry(order).action
        if not isinstance(each, LIFTABLE) or getattr(each, "origin", "site") != "site":
            raise Refused("That was not decided on the site. Change it where it was.")
        if each.lifted or not log.current(type(each), each.student, *each.name):
            raise Refused("That is no longer in force. Reload the page.")
        alike = [each.but(student=id) for id in self.cohort.register.with_partners([each.student])]
        ended = [one.but(lifted=True) for one in action.decisions if one in alike]
        whom = self._whom([each.student] if each.student else None)
        what = f"Lifted, for {whom}: {action.what}"
        if isinstance(each, kinds.Remark):  # any credit that came with it stays
            what = f"Lifted the comment on {each.question} of {whom}"
        elif isinstance(each, kinds.Withdrawal):
            place = each.student and self._place(each.student, each.of, may_be_withdrawn=True)
            what = f"Restored {place or f'download {each.of}'}"
        return log.record(self.who, what, ended, [action.tag])

    def _decide(self, what: str, scopes: Sequence[str], *given: Decision) -> Action:
        cohort, is_general = self.cohort, EVERYONE in scopes
        students = cohort.students if is_general else scopes
        before = list(map(cohort.standing, students))
        own = (s.applied(each.but(student=s.student.id)) for s in before for each in given)
        decisions = given if is_general else list(own)
        cohort.log.require_seen(what, decisions, self.replaces)
        if list(map(_effect, before)) == list(map(_effect, cohort.supposing(decisions, students))):
            if not is_general:
                whom, why = before[0].student.label, _why_idle(before[0], given[0])
                raise Refused(f"That would change nothing for {whom}. {why}")
            what += ", which changes no mark so far"
        return self._record(what, decisions)

    def _scopes(self, students: Whom) -> Sequence[str]:
        return [EVERYONE] if students is None else self._known(students)

    def _worth(self, question: str, check: str, students: Whom) -> float:
        """By the first of `students` who has a result, as a published one may have other checks."""
        summaries = map(self.cohort.summary, [*(students or []), *self.cohort.students])
        summary = next((each for each in summaries if each.has_score), self.cohort.result(""))
        found = [c.max_score for c in summary.checks if (c.target, c.title) == (question, check)]
        if check and not found:
            raise Refused(f'{question} has no check "{check}".')
        if question not in (worth := self.cohort.paper.most(summary)):
            raise Refused(f"There is no question {question}.")
        return sum(found) if check else worth[question]

    def _place(self, student: str, attempt: str, may_be_withdrawn: bool = False) -> str:
        register = self.cohort.register
        for at, each in enumerate(register.attempts(*self._known([student])), start=1):
            if each.id == attempt and (may_be_withdrawn or not register.is_withdrawn(each)):
                return f"attempt {at} of {self._whom([student])}"
        raise Refused("That attempt is withdrawn, or there is none such.")

    def _whom(self, students: Whom) -> str:
        if students and len(students) == 1 and students[0] in self.cohort.students:
            return self.cohort.students[students[0]].label
        return "everyone" if students is None else counted(len(students), "student")


def _effect(standing: Standing) -> object:
    outcome = standing.attempt_id, standing.excused, standing.remarks
    if standing.excused or standing.set_total:
        return outcome, standing.set_total
    # Of the changes to a question, the last decides it, and the student reads its reason.
    deciding = {each.question: each.decision for each in standing.changes}
    return outcome, standing.holds, standing.lapses, standing.points, standing.bonuses, deciding


def _why_idle(standing: Standing, decision: Decision) -> str:
    if standing.excused or not (standing.summary.has_score or standing.set_total):
        return standing.why_no_total
    questions = TOTAL, getattr(decision, "question", TOTAL)
    deciding = [each for each in standing.changes if each.question in questions]
    return f"{deciding[-1]} Lift or change that." if deciding else "It is so already."
