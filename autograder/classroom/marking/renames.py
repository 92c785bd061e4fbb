"""Letting staff's decisions follow a student whose ID has changed, as when a folder is renamed."""

from collections import Counter

from autograder.classroom.marking.sheet_rows import Digests
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import (
    Bonus,
    Decision,
    Mark,
    Override,
    Release,
)
from autograder.classroom.names import Directory, letters
from autograder.classroom.student import Student

PERSONAL = (Mark, Override, Bonus, Release)


def follow_renames(cohort: Cohort, who: str, shown: Digests) -> tuple[list[Student], list[str]]:
    """Gives those who have left the class with decisions to their name, and what to tell staff."""
    log, gone, notices = cohort.log, [], []
    # Whoever had answers under their own ID is someone else, even if an alias happens to match.
    newcomers = [student for id, student in cohort.students.items() if id not in shown]
    by_alias = Directory((each.id, [*each.aliases, each.team]) for each in newcomers)
    by_answers: dict[str, list[str]] = {}
    for new in (each.id for each in newcomers):
        answers = [cohort.answer(new, question) for question in cohort.paper.written]
        if any(answer and not answer.is_blank for answer in answers):
            digests = {question: cohort.digest(new, question) for question in cohort.paper.written}
            by_answers.setdefault(repr(digests), []).append(new)
    holders = Counter(map(repr, shown.values()))
    for old, known in sorted(log.known_students().items()):
        if old in cohort.students:
            continue
        entries = [entry for kind in PERSONAL for entry in log.in_force(kind, old)]
        if not entries or (known.became and old not in cohort.policy.renamed):
            continue
        answers_then = repr(shown.get(old))
        # The same answers prove nothing if others gave them too, unless the IDs are alike as well.
        alike = [
            new
            for new in by_answers.get(answers_then, [])
            if holders[answers_then] == 1 or _are_alike(old, new)
        ]
        heirs = cohort.policy.renamed.get(old) or by_alias.find(old)
        heirs = heirs or (alike if len({cohort.team(new)[0] for new in alike}) == 1 else [])
        if known.became and tuple(heirs) == known.became:
            continue
        student = Student(old, known.full_name)
        if not heirs:
            student.flags.append(
                "If this student has another ID now, give the policy a [[renamed]] entry."
            )
            gone.append(student)
            continue
        copies: list[Decision] = [known.model_copy(update={"became": tuple(heirs)})]
        for new in heirs:
            for entry in entries:
                own = log.latest(type(entry.decision), new, *entry.decision.name)
                if not own or own.action.id < entry.action.id:
                    copies.append(entry.decision.model_copy(update={"student": new}))
        now = ", ".join(cohort.students[new].label for new in heirs)
        notices.append(f"{student.label} is now {now}, and staff's marks have followed.")
        log.record(who, f"Moved the marks of {student.label} to {now}", copies)
    return gone, notices


def _are_alike(first: str, second: str) -> bool:
    shorter, longer = sorted((letters(first), letters(second)), key=len)
    return shorter == longer or (shorter.isalpha() and shorter in longer)
