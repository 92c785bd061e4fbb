"""Taking the policy's entries about students into the log, when they are new or have changed."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import (
    Decision,
    Excused,
    Extension,
    HandInTime,
    Judgement,
    Override,
    Release,
    Setting,
)
from autograder.classroom.model.policy import About, OverrideEntry, Policy
from autograder.classroom.model.standing import Standing
from autograder.classroom.names import Directory
from autograder.classroom.sheets import number
from autograder.classroom.student import Student
from autograder.errors import Refused

Line = TypeVar("Line", bound=About)
Wanted = Extension | Excused | Judgement


class Entries:
    """By student. `unused` names the entries that have nobody to apply to, as yet."""

    def __init__(
        self, policy: Policy, students: Iterable[Student], first: Sequence[Student] = ()
    ) -> None:
        """A name is looked for among the `first`, and then among all `students`."""
        self.policy, rules, everyone = policy, policy.rules, list(students)
        self.unused: list[str] = []
        self._teams = Directory((student, [student.team]) for student in everyone)
        self._directories = [
            Directory((student, [student.id]) for student in everyone),
            Directory((student, [student.name, *student.aliases]) for student in first),
            Directory((student, [student.name, *student.aliases]) for student in everyone),
            self._teams,
        ]
        self.renamed: dict[str, list[str]] = {}
        for id, renamed in self._by_student(rules.renamed, "renamed"):
            self.renamed.setdefault(renamed.was, []).append(id)
        self.decisions: list[tuple[About, Wanted]] = []
        add = self.decisions.append
        for id, extension in self._by_student(rules.extension, "extension"):
            due = policy.exact(extension.due, "extension")
            add((extension, Extension(student=id, due=due, reason=extension.reason)))
        for id, time in self._by_student(rules.submitted, "submitted"):
            add((time, HandInTime(student=id, at=policy.exact(time.at, "submitted"))))
        for id, release in self._by_student(rules.release, "release"):
            add((release, Release(student=id, reason=release.reason)))
        for id, excuse in self._by_student(rules.excused, "excused"):
            add((excuse, Excused(student=id, reason=excuse.reason)))
        for question in dict.fromkeys(entry.question for entry in rules.override):
            entries = [entry for entry in rules.override if entry.question == question]
            for id, entry in self._by_student(entries, "override"):
                add((entry, Override.model_validate(entry.model_dump() | {"student": id})))

    def _by_student(self, entries: Sequence[Line], key: str) -> Iterable[tuple[str, Line]]:
        """A member's own entry goes before the group's."""
        own: dict[str, Line] = {}
        shared: dict[str, Line] = {}
        for entry in entries:
            place = f"{self.policy.label}: {key}"
            found = next(filter(None, (d.find(entry.student) for d in self._directories)), [])
            chosen = shared if len(found) > 1 else own
            if len(found) > 1 and found != self._teams.find(found[0].team):
                whom = " or ".join(student.label for student in found[:5])
                raise Refused(f"{place}: {entry.student} could be {whom}. Use the ID.")
            if not found:
                self.unused.append(f"{place}: there is no student {entry.student}.")
            elif found[0].id in chosen:
                raise Refused(f"{place}: {entry.student} has two entries. Keep one.")
            chosen.update({student.id: entry for student in found})
        return (shared | own).items()


def record_policy(cohort: Cohort, who: str, policy: Policy, last_seen: int) -> None:
    """`last_seen` is the last download whose results staff could see when they wrote it."""
    log, entries = cohort.log, Entries(policy, cohort.students.values())
    wanted: dict[object, tuple[About, Wanted]] = {}
    for line, decision in entries.decisions:
        if isinstance(line, OverrideEntry):
            decision = decision.but(question=_question(cohort, entries, line, decision.student))
        if _slot(decision) in wanted:
            raise Refused(f"{policy.label}: override: {line.student} has two entries. Keep one.")
        wanted[_slot(decision)] = line, decision.but(origin="policy")
    rules = cohort.policy.rules
    old_lines = {*rules.override, *rules.release, *rules.submitted}
    if (text := policy.text) != (log.setting("policy_text") or ""):
        log.record(who, "Read the policy", [Setting(option="policy_text", value=text or None)])
    read = _as_last_read(cohort)
    changes: list[Decision] = []
    for slot in read.keys() - wanted.keys():
        changes += [each.but(lifted=True) for each in read[slot] if not each.lifted]
        if isinstance(last := read[slot][-1], Judgement):  # unlike one that was only dropped
            changes.append(last.but(lifted=True, about=""))
    for slot, (line, new) in wanted.items():
        if slot not in read or _content(read[slot][-1]) != _content(new):
            if isinstance(new, Judgement):
                seen = _seen(cohort, new, last_seen, is_new=line not in old_lines)
                new = new.but(about=seen)
            changes.append(new)
    if changes:
        log.record(who, "Read the policy's entries", changes)
    cohort.snapshot.errors += entries.unused
    cohort.snapshot.notices += [
        f"{policy.label}: the override of {each.question or 'the total'} for {now.student.label} "
        f"changes nothing, as that is so already, or another override decides it."
        for each in changes
        if isinstance(each, Override) and not each.lifted
        for now in [cohort.standing(each.student)]
        if now.summary.has_score and not now.lapses and _is_idle(each, now)
    ]


def _is_idle(override: Override, standing: Standing) -> bool:
    deciding = [standing.set_total] if standing.set_total else standing.changes
    return all(change.decision != override for change in deciding)


def _slot(decision: Wanted) -> object:
    subject = decision.subject if isinstance(decision, Judgement) else ()
    return type(decision), decision.student, subject


def _content(decision: Decision) -> dict[str, object]:
    return decision.model_dump(exclude={"about", "lifted"})


def _as_last_read(cohort: Cohort) -> dict[object, list[Wanted]]:
    """What the log has from each entry that has not been removed, the latest last."""
    kinds: tuple[type[Wanted], ...] = (Extension, Excused, HandInTime, Release, Override)
    entries = (e for id in cohort.students for k in kinds for e in cohort.log.last_of_each(k, id))
    slots: dict[object, list[Wanted]] = {}
    for entry in sorted(entries, key=lambda each: each.order):
        if entry.decision.origin == "policy":
            slots.setdefault(_slot(entry.decision), []).append(entry.decision)
    return {
        slot: own
        for slot, own in slots.items()
        if not own[-1].lifted or (isinstance(own[-1], Judgement) and own[-1].about)
    }


def _seen(cohort: Cohort, entry: Judgement, last_seen: int, is_new: bool) -> str:
    """The work that an entry is about: what staff had before them, unless it cannot be that."""
    now, then = cohort.standing(entry.student), cohort.as_of(entry.student, last_seen)
    attempts = cohort.register.live_attempts(entry.student)
    if isinstance(entry, HandInTime) and is_new and attempts:
        is_awaited = attempts[-1].download <= last_seen and now.lateness.percent is None
        return now.attempt_id if is_awaited else attempts[-1].id
    earlier = (each for each in cohort.register.downloads if each.number <= last_seen)
    if isinstance(entry, Release):
        could_be_meant = bool(then.holds)
    elif any(entry.subject):
        could_be_meant = then.summary.has_score
    else:
        could_be_meant = bool(then.attempt) or any(entry.student in d.uploads for d in earlier)
    return (then if could_be_meant or not is_new else now).about(*entry.subject)


def _question(cohort: Cohort, entries: Entries, entry: OverrideEntry, student: str) -> str:
    """As the gradebook spells it."""
    place = f"{entries.policy.label}: override for {entry.student}"
    worth = cohort.paper.most(summary := cohort.summary(student))
    names, typed = {name.casefold(): name for name in worth}, entry.question.strip().casefold()
    question = names.get(typed, names.get(f"q{typed}"))
    if typed and not summary.has_score:
        entries.unused.append(f"{place}: there is no graded work, so set the total instead.")
        return question or entry.question
    if question is None:
        known = ", ".join(filter(None, worth))
        raise Refused(f"{place}: there is no question {entry.question}, only {known}.")
    if entry.points > worth[question]:
        most = f"the {number(worth[question])} that {question or 'the assignment'} is worth"
        raise Refused(f"{place}: {number(entry.points)} is more than {most}.")
    return question
