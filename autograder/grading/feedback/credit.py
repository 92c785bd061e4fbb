"""Partial credit: a function that is wrong by one slip keeps a share of its points in all.

The share goes to hidden checks, so that public marks are the same in a kit, which cannot tell.
"""

from collections.abc import Sequence

from autograder.course.manifest import ANSWERS_FILE
from autograder.course.mistakes import Mistake
from autograder.grading.cases import Observation
from autograder.grading.clues import Judged, observations_of
from autograder.grading.feedback.recognition import (
    Replay,
    best_fits,
    gives_answers_of,
    typical_slips_in,
)
from autograder.grading.feedback.relations.search import relations_in
from autograder.grading.reference import ReferenceValues
from autograder.result import Row, Status

SHARE_OF_A_SLIP = 0.5
MOST_OF_A_FAILED_CHECK = 0.9


def add_credit(values: ReferenceValues, judged: Judged) -> None:
    """`judged` are all the checks of one target."""
    is_answers = judged[0][0].target == ANSWERS_FILE  # each of whose checks is a question
    for group in [[pair] for pair in judged] if is_answers else [judged]:
        rows = [row for row, _ in group]
        failed = [row for row in rows if row.hidden and row.status is Status.FAILED]
        all_ran = all(row.status in (Status.PASSED, Status.FAILED) for row in rows if row.max_score)
        if all_ran and any(row.max_score for row in failed):
            _raise_to(_share(values, group), rows, failed)


def _share(values: ReferenceValues, judged: Judged) -> float:
    known = [m for m in values.mistakes if m.target == judged[0][0].target]
    seen = observations_of(judged)
    replays = [Replay(values, each) for each in known if not each.symptom]
    fitting = [each.mistake for each in best_fits(replays, seen)]
    stated = [
        m.keeps
        for m in known
        if m.keeps is not None and _is_all_that_fails(values, m, judged, m in fitting)
    ]
    if stated:
        return min(stated)
    failed = [clues for row, clues in judged if row.hidden and row.status is Status.FAILED]
    if not all(clues.failed_only_cases for clues in failed):
        return 0
    if _is_one_slip(seen):
        return SHARE_OF_A_SLIP
    typical = [] if fitting else typical_slips_in(values, seen)  # the author judges a listed one
    return max((each.mistake.keeps or 0 for each in typical), default=0)


def _is_one_slip(seen: Sequence[Observation]) -> bool:
    """Whether every wrong value is the right one but for a slip, such as its sign or its order."""
    if any(each.reply.failure for each in seen):
        return False
    relations = [relation for _, relation in relations_in(seen, only_slips=True)]
    return bool(relations) and all(relations)


def _is_all_that_fails(
    values: ReferenceValues, mistake: Mistake, judged: Judged, fits_cases: bool
) -> bool:
    failed = [clues for row, clues in judged if row.hidden and row.status is Status.FAILED]
    if mistake.target == ANSWERS_FILE:
        return gives_answers_of(values.assignment, mistake, failed[0].answers)
    unconfirmed = [clues for clues in failed if not clues.confirms(mistake.name)]
    if not all(clues.failed_only_cases for clues in unconfirmed):
        return False
    return not unconfirmed or fits_cases


def _raise_to(share: float, rows: list[Row], failed: list[Row]) -> None:
    """The failed rows make up what is lacking, in proportion to what each has lost."""
    lacking = sum(share * row.max_score - row.score for row in rows)
    room = [max(0, MOST_OF_A_FAILED_CHECK * row.max_score - row.score) for row in failed]
    if lacking <= 0 or not any(room):
        return
    left = min(lacking, sum(room))
    for index, row in enumerate(failed):
        if room[index]:
            added = round(left * room[index] / sum(room[index:]), 2)
            row.score, left = round(row.score + added, 4), left - added
            row.message += f"\nPartial credit: work with this mistake keeps {share:.0%} in all."
