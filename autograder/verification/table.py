"""What `autograder verify`, `mutate`, `calibrate` and `withhold` print."""

from collections import Counter

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from autograder.course.assignment import Assignment
from autograder.text import counted, printable
from autograder.verification.calibration import Calibration
from autograder.verification.consistency import cautions
from autograder.verification.mutation import Tally
from autograder.verification.structure import Finding, Kind
from autograder.verification.withholding import Help

INTENDED = {
    Kind.REFERENCE: "full marks",
    Kind.STUBS: "0, not started",
    Kind.CORRECT: "full marks",
    Kind.MISTAKE: "own marks lost, own hint",
    Kind.NONSENSE: "0, no check breaks",
    Kind.JUNK: "nothing hidden",
    Kind.EDGE_CASE: "more than half",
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
    for heading, found in findings.items():
        for kind in Kind:
            own = [finding for finding in found if finding.kind is kind]
            if in_full:
                for finding in own:
                    table.add_row(kind, Text(finding.name), finding.outcome, _verdict([finding]))
            elif own:
                table.add_row(heading, kind, INTENDED[kind], _verdict(own))
                heading = ""
    console.print(table)
    for assignment in assignments:
        console.print(_heading(assignment), style="dim")
        for caution in cautions(assignment):
            console.print(printable(f"Note: {caution}"), style="yellow")
    gaps = [
        f"{name}, {finding.kind} {finding.name}".rstrip() + f": {gap}"
        for name, found in findings.items()
        for finding in found
        for gap in finding.gaps
    ]
    for gap in gaps:
        console.print(printable(f"\n{gap}"))
    console.print(f"\n{counted(len(gaps), 'gap') if gaps else 'No gaps'}.", style="bold")


def print_tally(console: Console, assignment: Assignment, tally: Tally) -> None:
    console.print(_heading(assignment), style="bold")
    for mutant, entry in tally.explained:
        kind = "equivalent" if entry.equivalent else "SURVIVES"
        console.print(f"  {kind}, in {mutant.function}: {mutant.change}\n      {entry.reason}")
    for gap in tally.gaps:
        console.print(f"  GAP: {gap}", style="red")
    console.print(
        f"{tally.total} mutants, {tally.equivalent} equivalent. Of the other "
        f"{tally.total - tally.equivalent}, {tally.killed} are killed ({tally.rate:.1%}).\n"
    )


def print_calibrations(
    console: Console, assignment: Assignment, found: list[Calibration], runs: int
) -> None:
    console.print(_heading(assignment), style="bold")
    if not found:
        console.print("It has no statistical comparison.\n")
        return
    headings = ("Comparison", "At 1e-2", "At 1e-9", "Caught 99 times in 100")
    table = Table(
        *headings, box=box.SIMPLE_HEAD, caption=f"Failures in {runs:,} runs of right work"
    )
    for each in found:
        table.add_row(*map(str, (each.name, each.loose_failures, each.strict_failures, each.power)))
    console.print(table)


def print_withheld(console: Console, found: dict[str, Counter[Help]]) -> None:
    table = Table("Assignment", "Withheld", *Help, box=box.SIMPLE_HEAD)
    for name, counts in (found | {"All": sum(found.values(), Counter())}).items():
        table.add_row(Text(name), str(counts.total()), *(str(counts[each]) for each in Help))
    console.print(table)


def _heading(assignment: Assignment) -> str:
    data = assignment.data.in_use
    label = "practice data" if data.practice else "data"
    edition = assignment.in_use.edition and f"edition {assignment.edition}, "
    return printable(f"{assignment.name}, {edition}{label}: {data.description}")


def _verdict(findings: list[Finding]) -> Text:
    sound = sum(not finding.gaps for finding in findings)
    count = "" if len(findings) == 1 else f" ({sound} of {len(findings)})"
    return Text(f"ok{count}", "green") if sound == len(findings) else Text(f"GAP{count}", "red")
