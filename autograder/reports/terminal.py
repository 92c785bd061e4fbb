"""The short report: marks by problem, and what to fix first."""

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from autograder.reports import wording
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


def print_targets(console: Console, result: Result) -> None:
    """For a check of some functions or files alone. It says nothing of the work as a whole."""
    for target in wording.checked_targets(result):
        state = (target.state, STYLES[target.status])
        console.print(Text.assemble((target.name, "bold"), ": ", state, f" ({target.marks})"))
        for row in wording.to_explain(target.rows):
            if row.status is not Status.NOT_STARTED:
                console.print(row.title, style="bold")
            _print_feedback(console, row)
    for note in result.notes:
        console.print(str(note))


def _print_feedback(console: Console, row: Row) -> None:
    for line in wording.feedback(row).split("\n"):
        console.print(f"  {line}", style="cyan" if line.startswith("Hint: ") else "")
    console.print()


def _marks(result: Result) -> Table:
    table = Table.grid(padding=(0, 2))
    for justify in ("left", "right", "left"):
        table.add_column(justify=justify)
    for problem in wording.by_problem(result):
        table.add_row(Text(problem.name), Text(problem.marks), style="bold")
        for target in problem.targets:
            state = Text(target.state, STYLES[target.status])
            table.add_row(Text(f"  {target.name}"), Text(target.marks), state)
    return table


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
        _print_feedback(console, row)
    if len(rows) > len(shown):
        console.print(f"--verbose shows {counted(len(rows) - len(shown), 'more failure')}.")
    if any(not row.message for row in shown):
        console.print("Staff: --published shows the details of hidden checks.")
    unstarted = [row for row in result.rows if row.status is Status.NOT_STARTED and row.message]
    if unstarted and not shown:
        reason = wording.feedback(unstarted[0]).removeprefix("Not started: ")
        console.print(f"To do next: {unstarted[0].target}\n  {sentence(reason)}\n")
