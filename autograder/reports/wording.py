"""The sentences and sums that every report shares."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from autograder.course.manifest import ANSWERS_FILE
from autograder.result import Result, Row, Status
from autograder.text import counted, points, printable

CONCEALED = "This is a hidden check. Its details are shown once grades are published."
URGENCY = (Status.FAULT, Status.FAILED, Status.WAITING, Status.NOT_STARTED, Status.PASSED)


@dataclass
class Group:
    """The rows of one problem, or of one function or file."""

    name: str
    rows: list[Row]
    # By target, the points of hidden checks that were not run. None if the rows are the whole mark.
    hidden_points: dict[str, float] | None = None

    @property
    def score(self) -> float:
        return round(sum(row.score for row in self.rows), 4)

    @property
    def worth(self) -> float:
        hidden = sum((self.hidden_points or {}).values())
        return round(sum(row.max_score for row in self.rows) + hidden, 4)

    @property
    def marks(self) -> str:
        """Public checks alone give no mark, as hidden ones decide most of it."""
        if self.hidden_points is None:
            return f"{self.score:g}/{self.worth:g}"
        return f"worth {self.worth:g}"

    @property
    def status(self) -> Status:
        if self.hidden_points is None and self.score == self.worth > 0:
            return Status.PASSED  # whatever else failed was down to another part or question
        return min((row.status for row in self.rows), key=URGENCY.index, default=Status.WAITING)

    @property
    def state(self) -> str:
        """The status of one function or file, in words."""
        if not self.rows:
            return "has hidden checks only"
        failed = sum(row.status is not Status.PASSED for row in self.rows)
        if self.status is Status.FAILED and failed < len(self.rows):
            return f"failed {failed} of {len(self.rows)} checks"
        if self.status is Status.FAILED and self.score:
            return "partly right"
        if self.status is Status.PASSED and self.hidden_points:
            return "readable, not marked here" if self.name == ANSWERS_FILE else "passed so far"
        return self.status.value

    @property
    def targets(self) -> list["Group"]:
        hidden = self.hidden_points
        return [
            Group(
                name,
                [row for row in self.rows if row.target == name],
                hidden and ({name: hidden[name]} if hidden.get(name) else {}),
            )
            for name in dict.fromkeys([*(row.target for row in self.rows), *(hidden or {})])
        ]


def by_problem(result: Result) -> list[Group]:
    groups = (
        Group(
            f"Problem {number}: {title}",
            [row for row in result.rows if row.problem == number],
            result.hidden_points.get(number, {}) if result.hidden_points else None,
        )
        for number, title in result.problems.items()
    )
    return [group for group in groups if group.rows or group.hidden_points]


def checked_targets(result: Result) -> list[Group]:
    return [target for problem in by_problem(result) for target in problem.targets if target.rows]


def to_fix(rows: Iterable[Row]) -> list[Row]:
    """One row for each distinct failure: those with something to say first, in handout order."""
    failed = [row for row in rows if row.status in (Status.FAULT, Status.FAILED)]
    failed.sort(key=lambda row: (URGENCY.index(row.status), not row.message))
    distinct: dict[str, Row] = {}
    for row in failed:
        distinct.setdefault(row.message or row.name, row)
    return list(distinct.values())


def to_explain(rows: Sequence[Row]) -> list[Row]:
    """Why one function or file has not passed: its failures, or else what it is waiting for."""
    by_cause: dict[str, Row] = {}
    for row in to_fix(rows):
        by_cause.setdefault(row.hint or row.message, row)
    return list(by_cause.values()) or [row for row in rows if row.status is not Status.PASSED][:1]


def feedback(row: Row) -> str:
    if row.status is Status.PASSED:
        return ""
    parts = [row.message or CONCEALED, row.trace, row.hint and f"Hint: {row.hint}"]
    return printable("\n".join(filter(None, [*parts, *printed_lines(row.printed)])))


def printed_lines(printed: str) -> list[str]:
    return ["Your code printed:", printed.rstrip()] if printed.strip() else []


def headline(result: Result) -> str:
    if result.faulty:
        return "No mark: a check broke. That is a fault of the grader, not of the submission."
    if result.unchecked_points:
        return _public_headline(result)
    marks = f"{result.score:g} of {result.max_score:g} autograded points"
    if not result.started:
        return f"{marks}: not started"
    # Rounding must not turn nearly everything into 100%.
    return f"{marks} ({int(result.percent + 1e-9)}%)"


def _public_headline(result: Result) -> str:
    """It counts parts, since a share of the few public points would be taken for the mark."""
    targets = checked_targets(result)
    unfinished = [target for target in targets if target.status is not Status.PASSED]
    if not unfinished:
        return "Every public check passes."
    passing = f"{len(targets) - len(unfinished)} of {counted(len(targets), 'part')}"
    lead = f"The public checks pass for {passing}." if result.started else "Not started."
    if not result.hidden_points:
        return lead
    worth = points(round(sum(target.worth for target in unfinished), 4))
    return f"{lead} Still to do or mend: {counted(len(unfinished), 'part')}, worth {worth}."


def remarks(result: Result) -> list[str]:
    """What the marks leave out, and what else the reader should know."""
    lines = []
    if result.unchecked_points:
        total = points(round(result.max_score + result.unchecked_points, 4))
        lines.append(
            f"This is not a mark: of {total} for code and answers, "
            f"{result.unchecked_points:g} are left to hidden checks."
        )
    if result.written:
        total = points(sum(row.max_score for row in result.written))
        ids = ", ".join(row.id for row in result.written)
        lines.append(f"Pending, for staff to mark: {total} of written questions ({ids}).")
    lines += [f"The total waits for staff: {hold}" for hold in result.holds]
    absent = dict.fromkeys(str(row.problem) for row in result.written if not row.files)
    if result.started:
        if absent:
            lines.append(
                f"No write-up yet for problem{'s' * (len(absent) > 1)} {', '.join(absent)}."
            )
        lines += [f"Flagged to staff: {flag}" for flag in result.staff_flags]
    return list(map(printable, [*lines, *map(str, result.notes)]))
