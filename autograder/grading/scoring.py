"""Every score, from the evidence alone. docs/checks.md gives the rules.

Credit goes to hidden checks, so that public marks are the same in a kit, which cannot tell.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from autograder.course.manifest import ANSWERS_FILE
from autograder.course.mistakes import Mistake
from autograder.course.points import shares
from autograder.evidence.coincidence import is_trivial, trivially_right
from autograder.evidence.observations import Evidence, by_target, observations_of
from autograder.evidence.recognition import gives_answers_of, known_mistakes_in, typical_slips_in
from autograder.evidence.reference import ReferenceValues
from autograder.evidence.relations import relations_in
from autograder.result import Status

SHARE_OF_A_SLIP = 0.5
SHARE_OF_ALL_CASES = 0.8
MOST_AFTER_A_FAILURE = 0.9


@dataclass(frozen=True)
class Score:
    points: float
    reason: str = ""  # where the check's own verdict does not explain them


@dataclass(frozen=True)
class Credit:
    """These checks together keep at least `share` of their points."""

    share: float
    checks: Sequence[Evidence]
    reason: str


def scores(evidence: Sequence[Evidence], values: ReferenceValues) -> dict[Evidence, Score]:
    found: dict[Evidence, Score] = {}
    is_full_grading = any(each.check.hidden for each in evidence)
    for target, own in by_target(evidence).items():
        for task in [[each] for each in own] if target == ANSWERS_FILE else [own]:
            earned = {each: Score(_earned(each)) for each in task}
            if is_full_grading and any(each.status is Status.FAILED for each in task):
                credited = [earned | _raised(credit) for credit in _credits(task, values)]
                earned = _short_of_full_marks(max([earned, *credited], key=_total))
            found |= earned
    return found


def _earned(evidence: Evidence) -> float:
    return round(evidence.check.points * evidence.share_kept, 4)


def _total(scored: dict[Evidence, Score]) -> float:
    return sum(score.points for score in scored.values())


def _credits(task: Sequence[Evidence], values: ReferenceValues) -> list[Credit]:
    hidden = [each for each in task if each.check.hidden]
    if not any(each.status is Status.FAILED and each.check.points for each in hidden):
        return []
    if is_trivial([case for each in hidden for case in each.cases]):
        return []
    share = _share_of_one_mistake(task, values)
    by_mistake = Credit(share, task, f"work with this mistake keeps {share:.0%} in all")
    return [by_mistake, *_credit_for_cases(task)]


def _credit_for_cases(task: Sequence[Evidence]) -> list[Credit]:
    """For the cases that are right, beyond those that a trivial function gets right."""
    ran = [each for each in task if each.cases and each.status is not Status.WAITING]

    # Answers to the public cases may have been typed in.
    if _beyond_trivial([each for each in ran if each.check.hidden]) <= 0:
        return []
    share = SHARE_OF_ALL_CASES * _beyond_trivial(ran)
    counts = f"{sum(each.right_cases for each in ran)} of {sum(len(each.cases) for each in ran)}"
    reason = f"it gets {counts} cases right in all, and so keeps {share:.0%}"
    return [Credit(share, [each for each in ran if each.failed_only_cases], reason)]


def _beyond_trivial(checks: Sequence[Evidence]) -> float:
    cases = [case for each in checks for case in each.cases]
    right = sum(each.right_cases for each in checks)
    trivial = trivially_right(cases) if right > 1 else right
    return (right - trivial) / (len(cases) - trivial) if right > trivial else 0


def _share_of_one_mistake(task: Sequence[Evidence], values: ReferenceValues) -> float:
    """If a known mistake, or a slip that nobody listed, is all that is wrong."""
    has_verdict = (Status.PASSED, Status.FAILED)
    if any(
        each.unfinished or (each.check.points and each.status not in has_verdict) for each in task
    ):
        return 0
    failed = [each for each in task if each.check.hidden and each.status is Status.FAILED]
    seen = observations_of(task)
    fitting = [each.mistake for each in known_mistakes_in(values, seen)]

    def is_all_that_fails(mistake: Mistake) -> bool:
        if mistake.target == ANSWERS_FILE:
            return gives_answers_of(values.assignment, mistake, failed[0].wrong_answers)
        unconfirmed = [each for each in failed if not each.suspicions.get(mistake.name)]
        by_values = mistake in fitting and all(each.failed_only_cases for each in unconfirmed)
        return by_values or not unconfirmed

    known = (each for each in values.mistakes if each.target == task[0].check.target)
    if stated := [m.keeps for m in known if m.keeps is not None and is_all_that_fails(m)]:
        return min(stated)
    if not all(each.failed_only_cases for each in failed):
        return 0
    relations = [] if any(each.reply.failure for each in seen) else relations_in(seen).values()
    if relations and all(relation and relation.is_slip for relation in relations):
        return SHARE_OF_A_SLIP
    typical = [] if fitting else typical_slips_in(values, seen)  # the author judges a listed one
    return min((each.mistake.keeps or 0 for each in typical), default=0)


def _raised(credit: Credit) -> dict[Evidence, Score]:
    """The failed hidden checks make up what is lacking, in proportion to what each has lost."""
    lacking = sum(credit.share * each.check.points - _earned(each) for each in credit.checks)
    room = {
        each: MOST_AFTER_A_FAILURE * each.check.points - _earned(each)
        for each in credit.checks
        if each.check.hidden and each.status is Status.FAILED
    }
    room = {each: points for each, points in room.items() if points > 0}
    if lacking <= 0 or not room:
        return {}
    added = shares(list(room.values()), min(lacking, sum(room.values())))
    return {
        each: Score(round(_earned(each) + points, 4), f"Partial credit: {credit.reason}.")
        for each, points in zip(room, added, strict=True)
    }


def _short_of_full_marks(scored: dict[Evidence, Score]) -> dict[Evidence, Score]:
    """A check with no points of its own must not be failed for nothing."""
    free = [each for each in scored if each.status is Status.FAILED and not each.check.points]
    # Where a part's mistake has been copied and excused, it must still cost only once.
    if not free or any(each.excused for each in scored):
        return scored
    excess = _total(scored) - MOST_AFTER_A_FAILURE * sum(each.check.points for each in scored)
    reason = (
        f"The check “{free[0].check.title}” fails, and has no points of its own. Work that fails "
        f"it keeps at most {MOST_AFTER_A_FAILURE:.0%} in all, and the rest comes off here."
    )
    lowered = {}
    for each in sorted(scored, key=lambda each: (not each.check.hidden, -scored[each].points)):
        if (taken := round(min(excess, scored[each].points), 2)) > 0:
            lowered[each] = Score(round(scored[each].points - taken, 4), reason)
            excess -= taken
    return scored | lowered
