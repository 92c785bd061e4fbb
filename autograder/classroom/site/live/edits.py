"""Decisions in words, and what each action changed for whom."""

from dataclasses import dataclass, field

from autograder.classroom.model import decisions as kinds
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import Decision
from autograder.classroom.model.log import Action
from autograder.classroom.model.standing import earned_then, title
from autograder.classroom.sheets import number

DECISIONS_SHOWN = 60


@dataclass
class Edit:
    """One change, and all the students for whom it was made."""

    before: tuple[str, ...]
    after: tuple[str, ...]
    decisions: list[Decision] = field(default_factory=list)


def in_words(cohort: Cohort, each: Decision | None) -> list[str]:
    """What a decision says, in parts that can change separately. A run's own notes say nothing."""
    match None if each is None or each.lifted else each:
        case kinds.Mark() as mark:
            points = f"{number(earned_then(cohort.log, mark))} of {number(mark.out_of)}"
            kept = [c.text for c in cohort.comments(mark.question) if c.id in mark.comments]
            comments = [f'"{text}"' for text in (*kept, mark.comment) if text]
            return [f"{mark.question}: {'no mark' if mark.pending else points}", *comments]
        case kinds.QuestionRubric(criteria=criteria):
            return [f"{number(c.points)} for: {c.text}" for c in criteria]
        case kinds.SavedComment(text=text) if text:
            return [f'"{text}"']
        case kinds.Override(points=points_set, reason=reason, subject=subject):
            return [f"{title(*subject)} is set to {number(points_set)}", f'"{reason}"']
        case kinds.PartCredit(question=question, points=least):
            return [f"Credit of {number(least)} for {question}"]
        case kinds.Remark(question=question, text=text):
            return [f'On {question}: "{text}"']
        case kinds.Bonus(points=bonus, reason=reason):
            return [f"A bonus of {number(bonus)}", f'"{reason}"']
        case kinds.HandInTime(at=at):
            return [f"Handed in {cohort.policy.shown(at)}"]
        case kinds.Extension(due=due):
            return [f"Due {cohort.policy.shown(due)}"]
        case kinds.Excused(reason=reason) | kinds.Release(reason=reason):
            verb = "Excused" if isinstance(each, kinds.Excused) else "Released"
            return [verb, *[f'"{reason}"'] * bool(reason)]
        case kinds.Choice(student=student, attempt=attempt):
            ids = [one.id for one in cohort.register.attempts(student)]
            return [f"Attempt {at} is chosen" for at, id in enumerate(ids, 1) if id == attempt]
    return []


def edits_of(cohort: Cohort, action: Action) -> list[Edit]:
    edits: dict[object, Edit] = {}
    for entry in cohort.log.entries_of(action)[:DECISIONS_SHOWN]:
        old, new = (in_words(cohort, each) for each in (entry.replaced, entry.decision))
        old, new = (new, old) if action.undoes else (old, new)
        if isinstance(entry.decision, kinds.QuestionRubric):  # only the criteria that differ
            old, new = [c for c in old if c not in new], [c for c in new if c not in old]
        if old or new:
            key = tuple(old), tuple(new)
            edits.setdefault(key, Edit(*key)).decisions.append(entry.decision)
    return list(edits.values())
