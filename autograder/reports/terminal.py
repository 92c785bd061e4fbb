"""The short report: marks by problem, and what to fix first."""

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from autograder.course.manifest import ANSWERS_FILE
from autograder.reports import wording
from autograder.reports.wording import Group
from autograder.result import Result, Row, Status
from autograder.text import counted, sentence

DETAILED = 3
STYLES = {
    Status.PASSED: "green",
    Status.FAILED: "red",
    Status.NOT_STARTED: "dim",
    Status.WAITING: "yellow",
    Status.FAULT: "bold magenta",
}


def make_console(stderr: bool = False) -> Console:
    """It reads no markup in what it prints, and breaks no line that a student may paste."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def print_report(console: Console, result: Result, verbose: bool = False) -> None:
    console.print(f"{result.assignment}: {result.title}", style="bold")
    console.print(result.data.line, style="yellow" if result.data.practice else "")
    if result.started or verbose:
        console.print(Padding(_marks(result), (1, 0), expand=False))
        _print_failures(console, result, verbose)
    console.print(wording.headline(result), style="bold")
    for remark in wording.remarks(result):
        console.print(remark)


def _marks(result: Result) -> Table:
    table = Table.grid(padding=(0, 2))
    for justify in ("left", "right", "left"):
        table.add_column(justify=justify)
    for problem in wording.by_problem(result):
        table.add_row(Text(problem.name), Text(problem.marks), style="bold")
        for target in problem.targets:
            state = Text(_state(target), STYLES[target.status])
            table.add_row(Text(f"  {target.name}"), Text(target.marks), state)
    return table


def _state(target: Group) -> str:
    failed = sum(row.status is not Status.PASSED for row in target.rows)
    if target.status is Status.FAILED and failed < len(target.rows):
        return f"failed {failed} of {len(target.rows)} checks"
    if target.status is Status.PASSED and not any(row.max_score for row in target.rows):
        return "readable, not marked here" if target.name == ANSWERS_FILE else "passed so far"
    return target.status.value


def _print_failures(console: Console, result: Result, verbose: bool) -> None:
    rows = wording.to_fix(result.rows)
    if verbose:
        shown = rows + [row for row in result.rows if row.status is Status.WAITING]
    else:
        first_of_target: dict[str, Row] = {}
        for row in rows:
            first_of_target.setdefault(row.target, row)
        shown = list(first_of_target.values())[:DETAILED]
    for index, row in enumerate(shown):
        console.print(f"{'Then' if index else 'Fix first'}: {row.name}", style="bold red")
        for line in wording.feedback(row).split("\n"):
            console.print(f"  {line}", style="cyan" if line.startswith("Hint: ") else "")
        console.print()
    if len(rows) > len(shown):
        console.print(f"--verbose shows {counted(len(rows) - len(shown), 'more failure')}.")
    if any(not row.message for row in shown):
        console.print("Staff: --published shows the details of hidden checks.")
    unstarted = [row for row in result.rows if row.status is Status.NOT_STARTED and row.message]
    if unstarted and not shown:
        reason = wording.feedback(unstarted[0]).removeprefix("Not started: ")
        console.print(f"To do next: {unstarted[0].target}\n  {sentence(reason)}\n")
