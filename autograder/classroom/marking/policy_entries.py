"""Taking the policy's entries about students into the log, when they are new or have changed."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from autograder.classroom.model import decisions as kinds
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import Decision, HandInTime, Judgement, Override, Release
from autograder.classroom.model.policy import About, OverrideEntry, Policy
from autograder.classroom.names import Directory, Student
from autograder.classroom.sheets import number
from autograder.errors import Refused

APPLIED = {"about", "lifted"}  # the fields that an entry does not state
Wanted = kinds.Extension | kinds.Excused | Judgement
TABLES: dict[str, type[Wanted]] = {
    "extension": kinds.Extension,
    "submitted": HandInTime,
    "release": Release,
    "excused": kinds.Excused,
    "override": Override,
}


class Entries:
    """By student. `unused` names the entries that have nobody to apply to, as yet."""

    def __init__(
        self, policy: Policy, students: Iterable[Student], first: Sequence[Student] = ()
    ) -> None:
        """A name is looked for among the `first`, and then among all `students`."""
        self.policy, everyone = policy, list(students)
        self.unused: list[str] = []
        self._teams = Directory((student, [student.team]) for student in everyone)
        self._directories = [
            Directory((student, [student.id]) for student in everyone),
            Directory((student, [student.name, *student.aliases]) for student in first),
            Directory((student, [student.name, *student.aliases]) for student in everyone),
            self._teams,
        ]
        self.renamed: dict[str, list[str]] = {}
        for id, line in self._by_student("renamed"):
            self.renamed.setdefault(line.was, []).append(id)
        self.decisions: list[tuple[About, Wanted]] = []
        for key, kind in TABLES.items():
            for id, line in self._by_student(key):
                fields = {
                    k: policy.exact(v, key) if isinstance(v, datetime) else v for k, v in line
                }
                decision = kind.model_validate(fields | {"student": id, "origin": "policy"})
                self.decisions.append((line, decision))

    def _by_student(self, key: str) -> list[tuple[str, Any]]:
        """The entries of that table. A member's own goes before the group's."""
        own, shared = dict[tuple[str, str], About](), dict[tuple[str, str], About]()
        place = f"{self.policy.label}: {key}"
        for entry in getattr(self.policy.rules, key):
            found = next(filter(None, (d.find(entry.student) for d in self._directories)), [])
            chosen = shared if len(found) > 1 else own
            question = getattr(entry, "question", "").strip().casefold().removeprefix("q")
            if len(found) > 1 and found != self._teams.find(found[0].team):
                whom = " or ".join(student.label for student in found[:5])
                raise Refused(f"{place}: {entry.student} could be {whom}. Use the ID.")
            if not found:
                self.unused.append(f"{place}: there is no student {entry.student}.")
            elif (found[0].id, question) in chosen:
                raise Refused(f"{place}: {entry.student} has two entries. Keep one.")
            chosen.update({(student.id, question): entry for student in found})
        return [(id, entry) for (id, _), entry in (shared | own).items()]


def record_policy(cohort: Cohort, who: str, policy: Policy, last_seen: int) -> None:
    """`last_seen` is the last download whose results staff could see when they wrote it."""
    log, entries = cohort.log, Entries(policy, cohort.students.values())
    wanted: dict[object, tuple[About, Wanted]] = {}
    for line, decision in entries.decisions:
        if isinstance(line, OverrideEntry):
            decision = decision.but(question=_question(cohort, entries, line, decision.student))
        wanted[_slot(decision)] = line, decision
    rules = cohort.policy.rules
    old_lines = {*rules.override, *rules.release, *rules.submitted}
    if (text := policy.text) != (log.setting("policy_text") or ""):
        log.record(
            who, "Read the policy", [kinds.Setting(option="policy_text", value=text or None)]
        )
    read = _as_last_read(cohort)
    changes: list[Decision] = []
    for slot in read.keys() - wanted.keys():
        changes += [each.but(lifted=True) for each in read[slot] if not each.lifted]
        if isinstance(last := read[slot][-1], Judgement):  # unlike one that was only dropped
            changes.append(last.but(lifted=True, about=""))
    for slot, (line, new) in wanted.items():
        if slot not in read or read[slot][-1].model_dump(exclude=APPLIED) != new.model_dump(
            exclude=APPLIED
        ):
            if isinstance(new, Judgement):
                new = new.but(about=_seen(cohort, new, last_seen, is_new=line not in old_lines))
            changes.append(new)
    if changes:
        log.record(who, "Read the policy's entries", changes)
    cohort.snapshot.errors += entries.unused
    for each in (each for each in changes if isinstance(each, Override) and not each.lifted):
        now = cohort.standing(each.student)
        deciding = [one.decision for one in ([now.set_total] if now.set_total else now.changes)]
        if now.summary.has_score and not now.lapses and each not in deciding:
            cohort.snapshot.notices.append(
                f"{policy.label}: the override of {each.question or 'the total'} for "
                f"{now.student.label} changes nothing: it is so already, or another decides it."
            )


def _slot(decision: Wanted) -> object:
    subject = decision.subject if isinstance(decision, Judgement) else ()
    return type(decision), decision.student, subject


def _as_last_read(cohort: Cohort) -> dict[object, list[Wanted]]:
    """What the log has from each entry that has not been removed, the latest last."""
    log, tables = cohort.log, TABLES.values()
    entries = (e for id in cohort.students for kind in tables for e in log.last_of_each(kind, id))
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
