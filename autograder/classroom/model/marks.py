"""What a written answer has earned, by the marks in the log and the rubric as it is now."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from autograder.classroom.model.decisions import (
    EVERYONE,
    Dispute,
    Mark,
    QuestionRubric,
    RubricItem,
    SavedComment,
)
from autograder.classroom.model.log import Action, DecisionLog, Entry
from autograder.classroom.model.paper import question_label
from autograder.classroom.model.results import WrittenAnswer
from autograder.classroom.names import short_hash
from autograder.classroom.sheets import number
from autograder.course.manifest import Written

LOGS = (".log", ".out", ".err")  # these change with each run of a script, and answer nothing


@dataclass(frozen=True)
class Marked:
    points: float | None = None  # None while pending
    comment: str = ""  # the saved comments and the marker's own
    ticked: tuple[RubricItem, ...] = ()
    mark: Mark | None = None
    action: Action | None = None  # that gave the mark
    earlier: Mark | None = None  # of an answer that has been replaced
    waits_for: str = ""  # for staff: why the answer is pending though it has been marked

    @property
    def is_automatic(self) -> bool:
        """Whether right final answers earned it, and no person gave it."""
        return self.mark is not None and self.action is None

    @property
    def who(self) -> str:
        return self.action.who if self.action else ""


def answer_digest(answer: WrittenAnswer) -> str:
    """The version of the text, and then of all that came with it. Stored marks depend on this."""
    documents = {link.file for link in answer.links if not link.name.lower().endswith(LOGS)}
    finals = {key + "".join(final.typed.split()) for key, final in answer.finals.items()}
    beside = (short_hash(" ".join(sorted(each)), 6) for each in (documents, finals) if each)
    return answer.version + "".join(beside)


def rubric_of(log: DecisionLog, question: str) -> QuestionRubric:
    entry = log.latest(QuestionRubric, EVERYONE, question)
    return entry.decision if entry else QuestionRubric(question=question)


def assess(log: DecisionLog, team: Sequence[str], item: Written, digest: str) -> Marked:
    """For the first of `team`. A member who has no mark, having joined late, has the team's."""
    question = question_label(item)
    for student in team:
        if entry := log.latest(Mark, student, question, digest):
            return _apply(log, entry, item.points)
    others = [
        entry
        for entry in log.in_force(Mark, team[0])
        if entry.decision.question == question and not entry.decision.pending
    ]
    if not others:
        return Marked()
    earlier = max(others, key=lambda entry: entry.action.id).decision
    return Marked(earlier=earlier, waits_for="The answer changed after it was marked.")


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
    if mark.points is not None:
        points = mark.points
    elif mark.full:
        points = mark.out_of
    else:
        points = sum(each.points for each in criteria if each.id in mark.criteria)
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
    if mark.pending:
        return Marked(None, comment, (), mark, action)
    if mark.out_of != worth:
        waits_for = (
            f"{mark.question} was marked out of {number(mark.out_of)}, and is now worth "
            f"{number(worth)}. Mark it again, or carry the marks over with `autograder mark`."
        )
    elif set(mark.criteria) - {*(each.id for each in rubric.criteria), *rubric.removed}:
        waits_for = f"{mark.question} was marked by a criterion that its rubric no longer has."
    if waits_for:
        return Marked(None, comment, (), mark, action, waits_for=waits_for)
    ticked = tuple(
        each
        for each in rubric.criteria
        if each.id in mark.criteria or (mark.full and each.points > 0)
    )
    return Marked(earned(mark, rubric.criteria), comment, ticked, mark, action)
