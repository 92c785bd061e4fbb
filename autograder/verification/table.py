"""The table that `autograder verify` prints, and the gaps under it."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from autograder.course.assignment import Assignment
from autograder.text import counted, printable
from autograder.verification.finding import Finding, Kind

INTENDED = {
    Kind.REFERENCE: "full marks",
    Kind.STUBS: "0, not started",
    Kind.CORRECT: "full marks",
    Kind.MISTAKE: "own marks lost, own hint",
    Kind.NONSENSE: "0, no check breaks",
    Kind.STRUCTURE: "complete, adds up",
}


def print_findings(
    console: Console,
    assignments: list[Assignment],
    findings: dict[str, list[Finding]],
    in_full: bool,
) -> None:
    """A row for each finding if `in_full`, and otherwise for each kind."""
    headings = ("Trial", "Name", "Marks") if in_full else ("Assignment", "Trial", "Should give")
    table = Table(*headings, "Result", box=box.SIMPLE_HEAD)
    for name, found in findings.items():
        for kind in Kind:
            own = [finding for finding in found if finding.kind is kind]
            if in_full:
                for finding in own:
                    table.add_row(kind, Text(finding.name), finding.outcome, _verdict([finding]))
            else:
                table.add_row(
                    name if kind is Kind.REFERENCE else "", kind, INTENDED[kind], _verdict(own)
                )
    console.print(table)
    for assignment in assignments:
        data = assignment.data.in_use
        label = "practice data" if data.practice else "data"
        console.print(printable(f"{assignment.name}, {label}: {data.description}"), style="dim")
    gaps = [
        f"{name}, {finding.kind} {finding.name}".rstrip() + f": {gap}"
        for name, found in findings.items()
        for finding in found
        for gap in finding.gaps
    ]
    for gap in gaps:
        console.print(printable(f"\n{gap}"))
    console.print(f"\n{counted(len(gaps), 'gap') if gaps else 'No gaps'}.", style="bold")


def _verdict(findings: list[Finding]) -> Text:
    sound = sum(not finding.gaps for finding in findings)
    count = "" if len(findings) == 1 else f" ({sound} of {len(findings)})"
    return Text(f"ok{count}", "green") if sound == len(findings) else Text(f"GAP{count}", "red")
