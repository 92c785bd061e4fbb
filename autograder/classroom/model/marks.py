"""What a written answer has earned, by the marks in the log and the rubric as it is now."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from autograder.classroom.model.decisions import (
    EVERYONE,
    Alias,
    Dispute,
    Mark,
    QuestionRubric,
    RubricItem,
    SavedComment,
)
from autograder.classroom.model.log import Action, DecisionLog, Entry
from autograder.classroom.model.paper import Paper, question_label
from autograder.classroom.model.results import WrittenAnswer
from autograder.classroom.sheets import number
from autograder.course.manifest import Written


@dataclass(frozen=True)
class Marked:
    points: float | None = None  # None while pending
    comment: str = ""  # the saved comments and the marker's own
    ticked: tuple[RubricItem, ...] = ()
    mark: Mark | None = None
    action: Action | None = None  # that gave the mark
    earlier: Mark | None = None  # of an answer that has been replaced
    waits_for: str = ""  # for staff: why the answer is pending though it has been marked
    disputed: "Marked | None" = None  # what counts once no sheet disputes it

    @property
    def is_automatic(self) -> bool:
        """Whether right final answers earned it, and no person gave it."""
        return self.mark is not None and self.action is None

    @property
    def who(self) -> str:
        return self.action.who if self.action else ""


def rubric_of(log: DecisionLog, question: str) -> QuestionRubric:
    return log.current(QuestionRubric, EVERYONE, question) or QuestionRubric(question=question)


def known_as(log: DecisionLog, team: Sequence[str], question: str, digest: str) -> str:
    """The digest by which decisions know an answer."""
    entries = (log.latest(Alias, student, question, digest) for student in team)
    return next((entry.decision.known_as for entry in entries if entry), digest)


def assess(log: DecisionLog, team: Sequence[str], item: Written, digest: str) -> Marked:
    """For the first of `team`. A member who has no mark, having joined late, has the team's."""
    question = question_label(item)
    for student in team:
        if entry := log.latest(Mark, student, question, digest):
            return _apply(log, entry, item.points)
    given = (e for e in log.in_force(Mark, team[0]) if not e.decision.pending)
    if not (others := [entry for entry in given if entry.decision.question == question]):
        return Marked()
    earlier = max(others, key=lambda entry: entry.action.id).decision
    return Marked(earlier=earlier, waits_for=f"{question} has changed since it was marked.")


def ticks(
    log: DecisionLog, paper: Paper, question: str, answer: WrittenAnswer
) -> tuple[RubricItem, ...]:
    """The criteria that its final answers meet."""
    right = {key for key, final in answer.finals.items() if final.is_right}
    return tuple(
        each
        for each in (rubric_of(log, question).criteria if right else ())
        if (keys := paper.tied_keys(question, each)) and right.issuperset(keys)
    )


def mark_of(
    log: DecisionLog, paper: Paper, team: Sequence[str], question: str, answer: WrittenAnswer
) -> Marked:
    """What the log says, whether or not a sheet disputes it, or else what the ticks earn."""
    item, digest = paper.written[question], known_as(log, team, question, answer.digest)
    marked = assess(log, team, item, digest)
    if marked.mark or marked.earlier or not (ticked := ticks(log, paper, question, answer)):
        return marked
    if any(each.points > 0 and each not in ticked for each in rubric_of(log, question).criteria):
        return marked
    mark = Mark(question=question, answer=digest, out_of=item.points, full=True)
    return Marked(item.points, ticked=ticked, mark=mark)


def open_disputes(log: DecisionLog, students: Iterable[str]) -> dict[tuple[str, ...], Dispute]:
    """By student, question and answer: those that no mark has settled since."""
    disputes = {}
    for student in students:
        for entry in log.in_force(Dispute, student):
            mark = log.latest(Mark, student, *entry.decision.name)
            if not mark or mark.action.id < entry.action.id:
                disputes[student, *entry.decision.name] = entry.decision
    return disputes


def earned(mark: Mark, criteria: Sequence[RubricItem]) -> float:
    """Out of what the question was worth when it was marked."""
    points = sum(each.points for each in criteria if each.id in mark.criteria)
    if mark.points is not None:
        points = mark.points
    elif mark.full:
        points = mark.out_of + sum(min(c.points, 0) for c in criteria if c.id in mark.criteria)
    return round(min(max(points + mark.adjustment, 0), mark.out_of), 4)


def earned_then(log: DecisionLog, mark: Mark) -> float:
    """By the last rubric from when the question was worth what it was marked out of."""
    rubrics = [entry.decision for entry in log.history(QuestionRubric, EVERYONE, mark.question)]
    then = [rubric.criteria for rubric in rubrics if rubric.out_of == mark.out_of]
    return earned(mark, then[-1] if then else ())


def _apply(log: DecisionLog, entry: Entry[Mark], worth: float) -> Marked:
    mark, action = entry.decision, entry.action
    saved = (log.latest(SavedComment, EVERYONE, mark.question, id) for id in mark.comments)
    comment = "\n".join(filter(None, [*(s.decision.text for s in saved if s), mark.comment]))
    rubric = rubric_of(log, mark.question)
    waits_for = ""
    if mark.out_of != worth:
        waits_for = (
            f"{mark.question} was marked out of {number(mark.out_of)}, and is now worth "
            f"{number(worth)}. Mark it again, or carry the marks over with `autograder mark`."
        )
    elif set(mark.criteria) - {*(each.id for each in rubric.criteria), *rubric.removed}:
        waits_for = f"{mark.question} was marked by a criterion that its rubric no longer has."
    if mark.pending or waits_for:
        return Marked(None, comment, (), mark, action, waits_for="" if mark.pending else waits_for)
    ticked = tuple(
        each
        for each in rubric.criteria
        if each.id in mark.criteria or (mark.full and each.points > 0)
    )
    return Marked(earned(mark, rubric.criteria), comment, ticked, mark, action)
