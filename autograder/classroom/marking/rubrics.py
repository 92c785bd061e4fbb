"""Taking the course's rubric into the log, where staff may change it as they mark."""

import math
import secrets
from collections.abc import Sequence
from contextlib import suppress

from autograder.classroom.model.decisions import Mark, QuestionRubric, RubricItem
from autograder.classroom.model.log import DecisionLog
from autograder.classroom.model.paper import question_label
from autograder.classroom.model.standing import rubric_of
from autograder.classroom.names import short_hash
from autograder.classroom.sheets import number
from autograder.course.assignment import Assignment
from autograder.course.manifest import DEFAULT_EDITION, Written
from autograder.errors import Refused


def new_id() -> str:
    return secrets.token_hex(4)


def require_sum(points: Sequence[float], item: Written, place: str) -> None:
    """Deductions are left out of the sum."""
    total = sum(each for each in points if each > 0)
    if points and not math.isclose(total, item.points, abs_tol=1e-3):
        raise Refused(
            f"{place}: the criteria of {item.id} add up to {number(total)}, but the question is "
            f"worth {number(item.points)}. Make them agree."
        )


def changed_rubrics(log: DecisionLog, assignment: Assignment) -> list[QuestionRubric]:
    """For each question of which rubric.toml says something new."""
    alike = []  # the same rubric in the editions that the log may have it from
    labels = (log.setting("editions") or DEFAULT_EDITION).split(",")
    for label in set(labels) - {assignment.edition}:
        with suppress(Refused):  # it can no longer be drawn
            alike.append(assignment.in_edition(label).solution.rubric)
    changed = []
    for item in assignment.manifest.written:
        marking = assignment.solution.rubric.questions.get(item.id)
        listed = [(each.text, each.points) for each in marking.criteria] if marking else []
        require_sum([points for _, points in listed], item, str(assignment.source / "rubric.toml"))
        old, source = rubric_of(log, question_label(item)), short_hash(repr(listed), 12)
        if (old.source, old.out_of) != (source, item.points):
            theirs = (rubric.questions[item.id].criteria for rubric in alike if marking)
            pairs = (pair for each in theirs for pair in zip(each, listed, strict=True))
            ours = {criterion.text: text for criterion, (text, _) in pairs}
            known = [c.model_copy(update={"text": ours.get(c.text, c.text)}) for c in old.criteria]
            criteria = _with_ids(listed, known)
            changed.append(old.but(criteria=criteria, out_of=item.points, source=source))
    return changed


def would_move_marks(log: DecisionLog, new: QuestionRubric) -> bool:
    """Whether a criterion that a mark uses has lost its points, in a question of the same worth."""
    old, worth = rubric_of(log, new.question), {each.id: each.points for each in new.criteria}
    changed = {each.id for each in old.criteria if worth.get(each.id) != each.points}
    marks = (mark for student in log.known_students() for mark in log.decided(Mark, student))
    return old.out_of == new.out_of and any(changed.intersection(each.criteria) for each in marks)


def _with_ids(listed: list[tuple[str, float]], old: Sequence[RubricItem]) -> tuple[RubricItem, ...]:
    """A criterion keeps its ticks if it keeps its words, or is the only one to be reworded.

    All do if every one keeps its place and its points, since no mark can move then.
    """
    ids = {each.text: each.id for each in old}
    kept = [ids.pop(text, "") for text, _ in listed]
    if kept.count("") == len(ids) == 1:
        kept[kept.index("")] = ids.popitem()[1]
    elif len(listed) == len(old) and all(
        id in ("", each.id) and points == each.points
        for id, (_, points), each in zip(kept, listed, old, strict=True)
    ):
        kept = [each.id for each in old]
    return tuple(
        RubricItem(id=id or new_id(), text=text, points=points)
        for id, (text, points) in zip(kept, listed, strict=True)
    )
