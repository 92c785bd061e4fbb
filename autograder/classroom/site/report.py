"""A student's report, in sections whose marks add up to the total."""

from collections import defaultdict
from dataclasses import dataclass, field

from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import EVERYONE, TOTAL, Override
from autograder.classroom.model.standing import Change, Standing
from autograder.reports.html import Loss, anchor, code_losses, largest_first
from autograder.result import Result, Row


@dataclass
class Section:
    title: str
    worth: float
    rows: list[Row] = field(default_factory=list)
    changes: list[tuple[Change, float]] = field(default_factory=list)  # with what each adds here
    written: list[str] = field(default_factory=list)
    earned: float = 0
    pending: float = 0  # the points that are still to be marked


class Report:
    """A `shared` report goes to a whole group, so it leaves out all that is one member's own."""

    def __init__(self, cohort: Cohort, standing: Standing, shared: bool = False) -> None:
        standing = cohort.as_shown(standing)
        self.cohort, self.standing, self.shared = cohort, standing, shared
        self.changes = [each for each in standing.changes if not shared or self._is_shared(each)]
        self.points = {question: marked.points for question, marked in standing.marks.items()}
        self.result = self._result()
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
        for change in self.changes:
            if change.question == TOTAL:
                return [(str(change), round(change.points - self.earned, 4))]
        penalty = [("Late penalty", -standing.penalty)] if standing.penalty else []
        return penalty + [(f"Bonus: {each.reason}", each.points) for each in standing.bonuses]

    @property
    def losses(self) -> list[Loss]:
        losses = code_losses(self.result.rows, self.points) if self.result else []
        for question, marked in self.standing.marks.items():
            if (points := self.points[question]) is not None:
                item = self.cohort.paper.written[question]
                why = marked.comment.partition("\n")[0]
                lost = round(item.points - points, 4)
                losses.append(Loss(lost, f"Written question {item.id}", why, anchor(question)))
        losses += [Loss(-points, text, "", "adjustments") for text, points in self.adjustments]
        return largest_first(losses)

    def _result(self) -> Result | None:
        details = self.cohort.details(self.standing.student.id)
        if not (details and self.standing.summary.has_score):
            return None
        # The page gives the written marks itself, in place of the result's "pending".
        result = details.result.model_copy(update={"written": []})
        return result if self.cohort.published else result.concealed()

    def _is_shared(self, change: Change) -> bool:
        """Whether it is for the whole class, or is credit for the group's code."""
        entries = (
            self.cohort.log.latest(Override, scope, change.question, change.check)
            for scope in (EVERYONE, self.standing.student.id)
        )
        return any(
            (each.student == EVERYONE or each.code)
            and (each.points, each.reason) == (change.points, change.reason)
            for each in (entry.decision for entry in entries if entry)
        )

    def _sections(self, result: Result) -> dict[int, Section]:
        sections = {
            problem.number: Section(f"Problem {problem.number}: {problem.title}", problem.points)
            for problem in self.cohort.paper.manifest.problems
        }
        for row in result.rows:
            sections[row.problem].rows.append(row)
            sections[row.problem].earned += row.score
        self._apply_changes(result.rows, sections)
        for question in self.standing.marks:
            item, points = self.cohort.paper.written[question], self.points[question]
            section = sections[item.problem]
            section.written.append(question)
            if points is None:
                section.pending += item.points
            else:
                section.earned += points
        return sections

    def _apply_changes(self, rows: list[Row], sections: dict[int, Section]) -> None:
        """A function's checks may lie in several problems, and then so does a change to it."""
        scores = [row.score for row in rows]
        for change in self.changes:
            added: defaultdict[int, float] = defaultdict(float)
            touched = [
                at
                for at, row in enumerate(rows)
                if row.target == change.question and change.check in ("", row.title)
            ]
            left = change.points - sum(scores[at] for at in touched)
            for at in touched:
                step = max(-scores[at], min(left, rows[at].max_score - scores[at]))
                scores[at] += step
                left -= step
                added[rows[at].problem] += step
            for problem in [each for each in added if round(added[each], 4)] or list(added)[-1:]:
                sections[problem].changes.append((change, round(added[problem], 4)))
                sections[problem].earned += added[problem]
            own = [scores[at] for at, row in enumerate(rows) if row.target == change.question]
            self.points[change.question] = sum(own) if own else change.points
