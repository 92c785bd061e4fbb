"""A student's report: their standing, in sections whose marks add up to the total."""

from dataclasses import dataclass, field

from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.standing import Standing
from autograder.reports.html import Loss, anchor, code_losses, largest_first
from autograder.reports.wording import to_fix
from autograder.result import Result, Row, Status


@dataclass
class Section:
    title: str
    worth: float = 0
    rows: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what staff have decided or said of its checks
    written: list[str] = field(default_factory=list)
    earned: float = 0
    pending: float = 0  # the points that are still to be marked


class Report:
    """A `shared` report goes to a whole group, so it leaves out all that is one member's own."""

    def __init__(self, cohort: Cohort, standing: Standing, shared: bool = False) -> None:
        self.cohort, self.shared = cohort, shared
        self.standing = cohort.as_shown(standing, shared)
        self.result = self._result()
        self.rows = self.result.rows if self.result else []
        self.sections = self._sections(self.result) if self.result else {}

    @property
    def earned(self) -> float:
        return round(sum(section.earned for section in self.sections.values()), 4)

    @property
    def adjustments(self) -> list[tuple[str, float]]:
        """What lies between the problems' marks and the total."""
        standing = self.standing
        if self.shared:
            return []
        if change := standing.set_total:
            return [(str(change), round(change.decision.points - self.earned, 4))]
        penalty = [("Late penalty", -standing.penalty)] if standing.penalty else []
        return penalty + [(f"Bonus: {each.reason}", each.points) for each in standing.bonuses]

    @property
    def fix_first(self) -> Row | None:
        """The first function that lost points, at its smallest failing call."""
        short = {row.target for row in self.rows if row.score < row.max_score}
        failures = to_fix(row for row in self.rows if row.target in short)
        return self._smallest(failures[0].target) if failures else None

    @property
    def losses(self) -> list[Loss]:
        losses = code_losses(self.rows)
        for loss in losses:
            if row := self._smallest(loss.name):
                loss.why, loss.anchor = f"failed: {row.title}", anchor(row.name)
        for question, marked in self.standing.marks.items():
            if (points := self.standing.points[question]) is not None:
                item = self.cohort.paper.written[question]
                why = "set by staff" if self.changes_to(question) else marked.comment.split("\n")[0]
                lost = round(item.points - points, 4)
                losses.append(Loss(lost, f"Written question {item.id}", why, anchor(question)))
        losses += [Loss(-points, text, "", "adjustments") for text, points in self.adjustments]
        return largest_first(losses)

    def changes_to(self, question: str) -> list[str]:
        return [str(each) for each in self.standing.changes if each.question == question]

    def _smallest(self, target: str) -> Row | None:
        """A message shows the call, so the shortest has the smallest."""
        failed = [row for row in self.rows if row.target == target and row.status is Status.FAILED]
        return min(failed, key=lambda row: (not row.message, len(row.message)), default=None)

    def _result(self) -> Result | None:
        """With the points of each check after decisions, and only the holds that are left."""
        standing = self.standing
        details = self.cohort.store.details(standing.key)
        if not (details and standing.summary.has_score):
            return None
        result = details.result if self.cohort.published else details.result.concealed()
        for row, points in zip(result.rows, standing.checks, strict=True):
            if row.score < points >= row.max_score:
                row.status, row.message, row.hint, row.distribution = Status.PASSED, "", "", None
            row.score = points
        result.holds = [hold for hold in standing.holds if hold in standing.summary.holds]
        result.written = []  # the page gives the written marks itself
        result.staff_flags = []
        return result

    def _sections(self, result: Result) -> dict[int, Section]:
        paper, standing = self.cohort.paper, self.standing
        titles = {each.number: each.title for each in paper.manifest.problems} | result.problems
        sections = {at: Section(f"Problem {at}: {title}") for at, title in sorted(titles.items())}
        for row in result.rows:
            sections[row.problem].rows.append(row)
            sections[row.problem].earned += row.score
            sections[row.problem].worth += row.max_score
        # A function's checks may lie in several problems. A note goes where it lost points.
        checks = sorted(standing.summary.checks, key=lambda each: each.score >= each.max_score)
        notes = [(each.decision.subject, str(each)) for each in standing.changes]
        for remark in standing.remarks:
            notes.append((remark.subject, f"Staff's comment on {remark.question}: {remark.text}"))
        for (question, title), text in notes:
            own = (each for each in checks if each.target == question and title in ("", each.title))
            if check := next(own, None):
                sections[check.problem].notes.append(text)
        for question in standing.marks:
            item, points = paper.written[question], standing.points[question]
            section = sections[item.problem]
            section.written.append(question)
            section.worth += item.points
            section.earned += points or 0
            section.pending += item.points if points is None else 0
        return sections
