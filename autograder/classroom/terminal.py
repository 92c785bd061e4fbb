"""What a run says when it ends."""

from collections.abc import Sequence
from pathlib import Path

from rich.console import Console

from autograder.classroom.lms.download import PLAIN
from autograder.classroom.marking.mark_files import SHEET
from autograder.classroom.run import GRADEBOOK
from autograder.classroom.site.overview import Item, Overview
from autograder.classroom.site.pages import CLASS_PAGE
from autograder.text import counted, printable

LISTED = 12


def print_overview(console: Console, overview: Overview, out: Path) -> None:
    assignment, data = overview.assignment, overview.assignment.data.in_use
    source = "" if overview.system == PLAIN else f" from {overview.system}"
    console.print(f"{assignment.name}: {assignment.manifest.title}", style="bold")
    console.print(data.line)
    outcomes = ", ".join(f"{n} {outcome.value}" for outcome, n in overview.outcomes.most_common())
    console.print(f"{counted(len(overview.standings), 'student')}{source}: {outcomes}.")
    console.print(f"Checks ran on {overview.graded_now}; {overview.reused} had not changed.")
    waiting = overview.unmarked.total()
    console.print(
        f"{counted(overview.final, 'total')} final."
        + f" {counted(waiting, 'written answer')} to mark." * bool(waiting)
    )
    _list(console, "Marks that moved", [f"{m.label}: {m.change}" for m in overview.moves])
    _list(console, "Needs attention", list(map(_line, overview.attention())))
    places = {"Class page": CLASS_PAGE, "Gradebook": GRADEBOOK, "Reports": "reports"}
    if assignment.manifest.written:
        places["Marks sheet"] = SHEET
    if overview.upload:
        places[f"For {overview.upload.system}"] = overview.upload.file
    console.print()
    for title, name in places.items():
        console.print(printable(f"{title + ':':13}{out / name}"))


def _line(item: Item) -> str:
    names = ", ".join(student.label for student in item.students[:3])
    more = f" and {len(item.students) - 3} more" * (len(item.students) > 3)
    return f"{names}{more}: {item.text}" if names else item.text


def _list(console: Console, title: str, lines: Sequence[str]) -> None:
    if lines:
        console.print(f"\n{title}", style="bold")
    for line in lines[:LISTED]:
        console.print(f"  {printable(' '.join(line.split()))}")
    if len(lines) > LISTED:
        console.print(f"  The class page has {len(lines) - LISTED} more.")
