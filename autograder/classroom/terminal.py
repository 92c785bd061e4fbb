"""What a run says when it ends."""

import shlex
import subprocess
import sys
from collections.abc import Sequence

from rich.console import Console

from autograder.classroom.gradebook import GRADEBOOK
from autograder.classroom.lms.system import PLAIN
from autograder.classroom.marking.mark_files import SHEET
from autograder.classroom.outputs import REPORTS
from autograder.classroom.site.overview import Item, Overview
from autograder.classroom.site.pages import CLASS_PAGE
from autograder.text import counted, printable

LISTED = 12


def print_overview(console: Console, overview: Overview) -> None:
    cohort = overview.cohort
    systems = sorted({each.system for each in cohort.register.in_use} - {PLAIN, ""})
    source = f" from {' and '.join(systems)}" if systems else ""
    console.print(f"{cohort.paper.name}: {cohort.paper.manifest.title}", style="bold")
    console.print(cohort.paper.data.line)
    outcomes = ", ".join(f"{n} {outcome}" for outcome, n in overview.outcomes.most_common())
    console.print(f"{counted(len(overview.standings), 'student')}{source}: {outcomes}.")
    console.print(
        f"Checks ran on {cohort.snapshot.graded_now}; {cohort.snapshot.reused} had not changed."
    )
    progress = [f"{counted(overview.final, 'total')} final."]
    if waiting := sum(len(cohort.standing(student).pending) for student in cohort.authors):
        progress.append(f"{counted(waiting, 'written answer')} to mark.")
    if cohort.published:
        progress.append("The reports are published.")
    console.print(" ".join(progress))
    _list(
        console,
        "Marks that moved",
        [f"{move.label}: {move.change}" for move in cohort.snapshot.moves],
    )
    _list(console, "Needs attention", list(map(_line, overview.attention())))
    places = [("Class page", CLASS_PAGE), ("Gradebook", GRADEBOOK), ("Reports", REPORTS)]
    if cohort.paper.written:
        places.append(("Marks sheet", SHEET))
    console.print()
    for title, name in places:
        console.print(printable(f"{title + ':':13}{cohort.folder / name}"))
    for upload in overview.uploads:
        held = f"{len(upload.students)} of {counted(len(overview.standings), 'student')}"
        title = f"For {upload.system}: "
        console.print(printable(f"{title:13}{cohort.folder / upload.file} ({held})"))
        for caution in upload.cautions:
            console.print(printable(f"  {caution}"))
    if overview.uploads and cohort.published:
        _list(console, "Left out of those files", list(map(_line, overview.left_out)))
    quoted = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    command = quoted(["autograder", "mark", str(cohort.folder)])
    console.print(printable(f"\nTo {'mark' if waiting else 'review'} in your browser: {command}"))


def _line(item: Item) -> str:
    names = ", ".join(student.label for student in item.students[:3])
    more = f" and {len(item.students) - 3} more" if len(item.students) > 3 else ""
    return f"{names}{more}: {item.text}" if names else item.text


def _list(console: Console, title: str, lines: Sequence[str]) -> None:
    if lines:
        console.print(f"\n{title}", style="bold")
    for line in lines[:LISTED]:
        console.print(f"  {printable(' '.join(line.split()))}")
    if len(lines) > LISTED:
        console.print(f"  The class page has {len(lines) - LISTED} more.")
