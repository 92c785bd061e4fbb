"""Where one student stands, with each written mark. Every table and page only shows it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from autograder.classroom.model import decisions as kinds
from autograder.classroom.model.decisions import EVERYONE, NO_ATTEMPT, TOTAL, Mark
from autograder.classroom.model.log import Action, DecisionLog, Entry
from autograder.classroom.model.paper import Paper, question_label
from autograder.classroom.model.policy import Lateness
from autograder.classroom.model.store import KEPT
from autograder.classroom.model.summaries import Outcome, Summary, WrittenAnswer
from autograder.classroom.names import Student
from autograder.classroom.sheets import number
from autograder.course.manifest import Written
from autograder.submission.naming import listed
from autograder.text import counted

NO_SCORE = {
    Outcome.ABSENT: "Nothing was handed in.",
    Outcome.EMPTY: "The upload holds no files, or only empty ones.",
    Outcome.GONE: "The last download had no upload from this student. Staff's marks are kept.",
    Outcome.CLOSED: "The work came after the assignment had closed.",
    Outcome.UNGRADED: "The work has yet to be graded.",
}


@dataclass(frozen=True)
class Marked:
    points: float | None = None  # None while pending
    comment: str = ""  # the saved comments and the marker's own
    ticked: tuple[kinds.RubricItem, ...] = ()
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


def rubric_of(log: DecisionLog, question: str) -> kinds.QuestionRubric:
    return log.current(kinds.QuestionRubric, EVERYONE, question) or kinds.QuestionRubric(
        question=question
    )


def known_as(log: DecisionLog, team: Sequence[str], question: str, digest: str) -> str:
    """The digest by which decisions know an answer."""
    entries = (log.latest(kinds.Alias, student, question, digest) for student in team)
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
) -> tuple[kinds.RubricItem, ...]:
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


def open_disputes(
    log: DecisionLog, students: Iterable[str]
) -> dict[tuple[str, ...], kinds.Dispute]:
    """By student, question and answer: those that no mark has settled since."""
    disputes = {}
    for student in students:
        for entry in log.in_force(kinds.Dispute, student):
            mark = log.latest(Mark, student, *entry.decision.name)
            if not mark or mark.action.id < entry.action.id:
                disputes[student, *entry.decision.name] = entry.decision
    return disputes


def earned(mark: Mark, criteria: Sequence[kinds.RubricItem]) -> float:
    """Out of what the question was worth when it was marked."""
    points = sum(each.points for each in criteria if each.id in mark.criteria)
    if mark.points is not None:
        points = mark.points
    elif mark.full:
        points = mark.out_of + sum(min(c.points, 0) for c in criteria if c.id in mark.criteria)
    return round(min(max(points + mark.adjustment, 0), mark.out_of), 4)


def earned_then(log: DecisionLog, mark: Mark) -> float:
    """By the last rubric from when the question was worth what it was marked out of."""
    rubrics = [
        entry.decision for entry in log.history(kinds.QuestionRubric, EVERYONE, mark.question)
    ]
    then = [rubric.criteria for rubric in rubrics if rubric.out_of == mark.out_of]
    return earned(mark, then[-1] if then else ())


def _apply(log: DecisionLog, entry: Entry[Mark], worth: float) -> Marked:
    mark, action = entry.decision, entry.action
    saved = (log.latest(kinds.SavedComment, EVERYONE, mark.question, id) for id in mark.comments)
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


def title(question: str, check: str = "") -> str:
    return f'The check "{check}" of {question}' if check else question or "The total"


@dataclass(frozen=True)
class Change:
    """What an override or credit did."""

    decision: kinds.Override | kinds.PartCredit
    before: float | None

    @property
    def question(self) -> str:
        return self.decision.question

    def __str__(self) -> str:
        each = self.decision
        instead = "" if self.before is None else f", in place of {number(self.before)}"
        if isinstance(each, kinds.PartCredit):
            return f"Staff give {each.question} {number(each.points)}{instead}."
        what = f"{title(*each.subject)} is set to {number(each.points)}"
        return f"{what}{instead}: {each.reason.rstrip('.')}."


@dataclass(frozen=True)
class Lapse:
    """A decision that no longer fits. The total waits until staff keep or drop it."""

    entry: Entry[kinds.Override] | Entry[kinds.PartCredit] | Entry[kinds.HandInTime]
    can_be_kept: bool = True  # not if the question is gone, or is worth less

    def __str__(self) -> str:
        each = self.entry.decision
        if isinstance(each, kinds.HandInTime):
            return (
                f"The time of hand-in, {each.at:%Y-%m-%d %H:%M}, was entered for another attempt."
            )
        what = f"{title(*each.subject)} was set to {number(each.points)}"
        if not self.can_be_kept:
            return f"{what}, but has since been dropped or is worth less."
        if each.about == NO_ATTEMPT:
            return f"{what} when no work counted, so that has lapsed."
        return f"{what} for other work, so that has lapsed."


@dataclass
class Standing:
    student: Student  # with the time, notes and flags of the attempt
    attempt: kinds.Attempt | None  # the one that counts
    summary: Summary
    key: str = ""  # of its result
    lateness: Lateness = field(default_factory=lambda: Lateness(None, 0, []))
    marks: dict[str, Marked] = field(default_factory=dict)  # by written question
    answers: dict[str, str] = field(default_factory=dict)  # the digest that each is known by
    aliases: Mapping[tuple[str, ...], str] = field(default_factory=dict)  # for the other digests
    checks: list[float] = field(default_factory=list)  # each one's points, after decisions
    points: dict[str, float | None] = field(default_factory=dict)  # by question; None if pending
    changes: list[Change] = field(default_factory=list)
    remarks: list[kinds.Remark] = field(default_factory=list)
    bonuses: list[kinds.Bonus] = field(default_factory=list)
    holds: list[str] = field(default_factory=list)  # doubts, until staff release the attempt
    lapses: list[Lapse] = field(default_factory=list)
    excused: kinds.Excused | None = None
    score: float | None = None  # autograded
    written: float | None = None
    penalty: float | None = None
    total: float | None = None  # None until it is final
    regraded: "Standing | None" = None  # by today's results, if a published one counts instead

    @property
    def attempt_id(self) -> str:
        return self.attempt.id if self.attempt else NO_ATTEMPT

    def about(self, question: str = TOTAL, check: str = "") -> str:
        """What stands for the work that one sees who judges this."""
        if question in self.answers:
            return self.answers[question]
        digests = self.summary.digests
        digest = digests.get(f"{question}: {check}") or digests.get(question) or self.attempt_id
        return self.aliases.get((question, digest), digest)

    def applied(self, decision: kinds.Decision) -> kinds.Decision:
        """If it is a judgement of one student, with the work that counts here."""
        if isinstance(decision, kinds.Judgement) and decision.student:
            return decision.but(about=self.about(*decision.subject))
        return decision

    @property
    def status(self) -> str:
        return "excused" if self.excused else self.summary.outcome.value

    @property
    def is_as_published(self) -> bool:
        return self.key.startswith(KEPT)

    @property
    def would_move(self) -> bool:
        new = self.regraded
        return new is not None and (new.score, new.total) != (self.score, self.total)

    @property
    def bonus(self) -> float:
        return round(sum(each.points for each in self.bonuses), 4)

    @property
    def set_total(self) -> Change | None:
        return next((each for each in self.changes if each.question == TOTAL), None)

    @property
    def is_overridden(self) -> bool:
        """By a decision for this student alone."""
        return any(each.decision.student for each in self.changes)

    @property
    def pending(self) -> list[str]:
        if self.excused or self.total is not None:
            return []
        return [question for question, points in self.points.items() if points is None]

    @property
    def why_no_total(self) -> str:
        if self.excused:
            reason = self.excused.reason.rstrip(".")
            return f"Excused: {reason}." if reason else "Excused."
        if self.total is not None:
            return ""
        if not self.summary.has_score:
            return self.summary.cause or NO_SCORE[self.summary.outcome]
        waits = [counted(len(self.pending), "written mark")] if self.pending else []
        if self.lateness.percent is None:
            waits.append("the time of hand-in")
        if self.holds or self.lapses:
            waits.append("a review by staff")
        return f"Pending: {listed(waits)}."
