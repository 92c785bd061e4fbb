"""Students whose function fails in the same way, to be reviewed together."""

import re
from dataclasses import dataclass

from autograder.classroom.batch.record import Check, Details
from autograder.classroom.graded import GradedClass
from autograder.classroom.names import short_hash
from autograder.course.manifest import Manifest
from autograder.result import Status


@dataclass
class FailingGroup:
    id: str
    question: str  # a function, an output file or the typed answers
    failed: list[Check]
    score: float
    authors: list[str]

    def version(self, room: GradedClass) -> str:
        """It changes when any member hands in other work."""
        return short_hash(repr([room.keys[author] for author in self.authors]), 12)

    def reviewed(self, room: GradedClass) -> int:
        """How many of them staff have given credit or an override."""
        changes = (room.standing(author).changes for author in self.authors)
        return sum(any(each.question == self.question for each in own) for own in changes)


def failing_groups(room: GradedClass) -> dict[str, FailingGroup]:
    """By ID, with the largest first. A group of students who handed in together counts once."""
    groups: dict[str, FailingGroup] = {}
    for student, summary in room.summaries.items():
        if not summary.has_score or room.team(student)[0] != student:
            continue
        failed: dict[str, list[Check]] = {}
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
    """The numbered lines of the function, or of its whole module where the fault is elsewhere."""
    file = manifest.module_of.get(group.question, group.question)
    text = {**details.excerpts, **details.sources}.get(file, "")
    lines = list(enumerate(text.rstrip().split("\n"), start=1)) if text else []
    # By layout and not by parsing, as the module may have a syntax error.
    pattern = rf"(?m)^def +{re.escape(group.question)}\b.*(?:\n(?:[ \t#)].*|$))*"
    found = list(re.finditer(pattern, text))
    if not found or any(check.unloadable for check in group.failed):
        return lines
    first = text.count("\n", 0, found[-1].start())
    return lines[first : first + found[-1][0].rstrip().count("\n") + 1]
