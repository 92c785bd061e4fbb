"""How well a mistake that nobody has listed is explained: each listed one is withheld in turn."""

from collections import Counter
from enum import StrEnum

from autograder.course.assignment import Assignment
from autograder.course.mistakes import apply_mistake
from autograder.grading.grader import Grader
from autograder.submission.locating import locate
from autograder.verification.sharing import share_out


class Help(StrEnum):
    """The first of these that a mistake gets."""

    OTHERS_HINT = "Another mistake's hint"
    HINT = "A hint that needs no author"
    TRACE = "Only a trace"
    NONE = "Only the failure"


def withhold_each(assignment: Assignment) -> Counter[Help]:
    return Counter(share_out(_withhold_share, assignment))


def _withhold_share(grader: Grader, share: slice) -> list[Help]:
    assignment, found = grader.assignment, []
    in_code = [
        each
        for each in assignment.solution.mistakes
        if each.target in assignment.manifest.module_of
    ]
    for mistake in in_code[share]:
        grader.values.mistakes = tuple(
            m for m in assignment.solution.mistakes if m.hint != mistake.hint
        )
        work = locate(assignment, apply_mistake(mistake, assignment.solution.files))
        rows = grader.grade(work, [mistake.target]).rows
        gets = {
            Help.OTHERS_HINT: any(row.mistake for row in rows),
            Help.HINT: any(row.hint for row in rows),
            Help.TRACE: any(row.trace for row in rows),
        }
        found.append(next((each for each in gets if gets[each]), Help.NONE))
    return found
