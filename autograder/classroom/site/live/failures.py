"""Students whose function fails in the same way, to be reviewed together."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import PartCredit, Remark
from autograder.classroom.model.results import CheckScore, Details
from autograder.classroom.model.standing import Change
from autograder.classroom.names import short_hash
from autograder.course.manifest import Manifest
from autograder.loading.functions import functions_in
from autograder.result import Status


@dataclass
class CreditForm:
    students: list[str]
    points: float | None
    comment: str


@dataclass
class FailingGroup:
    id: str
    question: str  # a function, an output file or the typed answers
    failed: list[CheckScore]
    score: float
    authors: list[str]

    def description(self, cohort: Cohort) -> str:
        first = self.failed[0]
        if first.unloadable or first.timed_out:
            return "The module does not load." if first.unloadable else "It runs out of time."
        made = cohort.summary(self.authors[0]).mistakes
        hints = (
            each.hint
            for each in cohort.paper.mistakes
            if each.name in made and each.target == self.question
        )
        return next(hints, "") or f"Fails: {'; '.join(check.title for check in self.failed)}."

    def version(self, cohort: Cohort) -> str:
        """It changes when any member hands in other work."""
        return short_hash(repr([cohort.standing(author).key for author in self.authors]), 12)

    def last_credit(self, cohort: Cohort) -> CreditForm:
        """What was saved last for any of them, to show again. At first it is for all."""
        entries = [
            entry
            for standing in map(cohort.standing, self.authors)
            for entry in cohort.log.in_force(Remark, standing.student.id)
            if entry.decision in standing.remarks and entry.decision.question == self.question
        ]
        if not entries:
            return CreditForm(self.authors, None, "")
        last = max(entries, key=lambda each: each.order)
        points = (each.points for each in last.action.decisions if isinstance(each, PartCredit))
        students = [each.decision.student for each in entries if each.action is last.action]
        return CreditForm(students, next(points, None), last.decision.text)

    def reviewed(self, cohort: Cohort) -> int:
        """How many of them staff have given credit, a comment or an override."""
        changes: Iterator[list[Change | Remark]] = (
            [*each.changes, *each.remarks] for each in map(cohort.standing, self.authors)
        )
        return sum(any(each.question == self.question for each in own) for own in changes)


def failing_groups(cohort: Cohort) -> dict[str, FailingGroup]:
    """By ID, with the largest first. A group of students who handed in together counts once."""
    groups: dict[str, FailingGroup] = {}
    for student in cohort.students:
        summary = cohort.summary(student)
        if not summary.has_score or cohort.team(student)[0] != student:
            continue
        failed: dict[str, list[CheckScore]] = {}
        for check in summary.checks:
            if check.status is Status.FAILED and check.target in summary.scores:
                failed.setdefault(check.target, []).append(check)
        for target, checks in failed.items():
            score = summary.scores[target]
            id = short_hash(repr([target, score, [(c.title, c.failure) for c in checks]]), 16)
            groups.setdefault(id, FailingGroup(id, target, checks, score, [])).authors.append(
                student
            )
    return dict(sorted(groups.items(), key=lambda item: (-len(item[1].authors), item[0])))


def source_of(group: FailingGroup, details: Details, manifest: Manifest) -> list[tuple[int, str]]:
    """The numbered lines of the function and its helpers, or else of the whole file."""
    file = manifest.module_of.get(group.question, group.question)
    text = {**details.excerpts, **details.sources}.get(file, "").rstrip()
    lines = list(enumerate(text.split("\n"), start=1)) if text else []
    functions = functions_in(text)
    if group.question not in functions or any(check.unloadable for check in group.failed):
        return lines
    names, shown = [group.question], []
    for name in names:
        body = lines[functions[name].first_line - 1 : functions[name].last_line]
        shown += body
        words = {word for _, line in body for word in re.findall(r"\w+", line)}
        used = words & functions.keys()
        used |= {f"{name.partition('.')[0]}.{word}" for word in words} & functions.keys()
        names += sorted(used - {*names, *manifest.module_of, *manifest.defined_in})
    return shown
