"""The sentences and sums that every report shares."""

from collections.abc import Iterable
from dataclasses import dataclass

from autograder.result import Result, Row, Status
from autograder.text import counted, points, printable

CONCEALED = "This is a hidden check. Its details are shown once grades are published."
URGENCY = (Status.FAULT, Status.FAILED, Status.WAITING, Status.NOT_STARTED, Status.PASSED)


@dataclass
class Group:
    """The rows of one problem, or of one function or file."""

    name: str
    rows: list[Row]

    @property
    def marks(self) -> str:
        score = sum(row.score for row in self.rows)
        return f"{score:g}/{sum(row.max_score for row in self.rows):g}"

    @property
    def status(self) -> Status:
        return min((row.status for row in self.rows), key=URGENCY.index)

    @property
    def targets(self) -> list["Group"]:
        names = dict.fromkeys(row.target for row in self.rows)
        return [Group(name, [row for row in self.rows if row.target == name]) for name in names]


def by_problem(result: Result) -> list[Group]:
    groups = (
        Group(f"Problem {number}: {title}", [row for row in result.rows if row.problem == number])
        for number, title in result.problems.items()
    )
    return [group for group in groups if group.rows]


def to_fix(rows: Iterable[Row]) -> list[Row]:
    """One row for each distinct failure: those with something to say first, in handout order."""
    failed = [row for row in rows if row.status in (Status.FAULT, Status.FAILED)]
    failed.sort(key=lambda row: (URGENCY.index(row.status), not row.message))
    distinct: dict[str, Row] = {}
    for row in failed:
        distinct.setdefault(row.message or row.name, row)
    return list(distinct.values())


def feedback(row: Row) -> str:
    if row.status is Status.PASSED:
        return ""
    parts = [row.message or CONCEALED]
    if row.hint:
        parts.append(f"Hint: {row.hint}")
    if row.printed.strip():
        parts.append(f"Your code printed:\n{row.printed.rstrip()}")
    return printable("\n".join(parts))


def headline(result: Result) -> str:
    if result.faulty:
        return "No mark: a check broke. That is a fault of the grader, not of the submission."
    marks = f"{result.score:g} of {result.max_score:g}"
    kind = "public" if result.unchecked_points else "autograded"
    if not result.started:
        return f"{marks} {kind} points: not started"
    unfinished = {row.target for row in result.rows if row.status is not Status.PASSED}
    if unfinished and result.unchecked_points:
        # Some public checks carry no points, so a percentage could read as "finished".
        return f"{marks} {kind} points, with {counted(len(unfinished), 'part')} still to do or mend"
    # Rounding must not turn nearly everything into 100%.
    return f"{marks} {kind} points ({int(result.percent + 1e-9)}%)"


def remarks(result: Result) -> list[str]:
    """What the marks leave out, and what else the reader should know."""
    lines = []
    if result.unchecked_points:
        lines.append(f"{points(result.unchecked_points)} are left to hidden checks.")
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
    return list(map(printable, [*lines, *result.notes]))
