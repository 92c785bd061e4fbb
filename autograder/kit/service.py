"""Checks and packs for a running notebook. Each request and each reply is a line of JSON."""

import json
import os
import sys
from typing import Any

from autograder.course.assignment import Assignment
from autograder.errors import GraderFault, Refused
from autograder.grading.grader import Grader
from autograder.kit import cells, checking
from autograder.kit.course import explain, open_assignment
from autograder.kit.display import render_checks
from autograder.kit.environment import KIT
from autograder.kit.packing import gather, write_zip
from autograder.loading.functions import functions_in
from autograder.reports.terminal import make_console, print_report, print_targets
from autograder.result import Note, Status
from autograder.sandbox.launcher import Launcher
from autograder.submission.contents import text_of
from autograder.submission.locating import open_submission
from autograder.submission.notebooks import places_in_notebook
from autograder.submission.reading import Files

FIRST_CELL_CALL = b"set_up("


def answer(grader: Grader, command: str, names: list[str], runs: list[cells.Run]) -> dict[str, str]:
    """What to show, by media type."""
    assignment = grader.assignment
    files = gather(KIT, assignment)
    # The student may have renamed the notebook, or work in a copy.
    own = [KIT / n for n in files if n.endswith(".ipynb") and FIRST_CELL_CALL in files[n]]
    path = max(own, key=os.path.getmtime, default=KIT / f"{assignment.name}.ipynb")
    saved = cells.read_saved(path.read_bytes()) if path.exists() else []
    name = path.relative_to(KIT).as_posix()
    files[name] = cells.as_last_run(saved, runs)
    notes = [
        f"You have changed cell [{count}] since it ran. Run it again for the change to count."
        for count in cells.edited_since_run(saved, path.stat().st_mtime if saved else 0, runs)
    ]
    if command == "pack":
        return {"text/plain": write_zip(KIT, assignment, files, notes)[0]}
    result = checking.check(grader, KIT, files, names)
    # That the notebook's own cells were used goes without saying here.
    result.notes = [n for n in result.notes if (n.cause, n.about) != ("notebook used", name)]
    result.notes += [Note(text=text) for text in notes]
    if unstarted := [row for row in result.rows if row.status is Status.NOT_STARTED]:
        in_no_cell = _in_no_cell(assignment, files)
        for row in (row for row in unstarted if row.target in in_no_cell):
            row.message = "Write it in its cell, and run that cell."
    with (console := make_console()).capture() as text:
        (print_targets if names else print_report)(console, result)
    return {"text/plain": text.get(), "text/html": render_checks(result, bool(names))}


def _in_no_cell(assignment: Assignment, files: Files) -> set[str]:
    """The functions that are judged by a module's own file, which the student never opens."""
    used, found = open_submission(assignment, files).used, set[str]()
    for module in assignment.manifest.modules:
        in_cells = places_in_notebook(text := text_of(used.get(module, b"")))
        found.update(name for name, f in functions_in(text).items() if f.first_line not in in_cells)
    return found


def main() -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # so that no print is taken for a reply
    os.environ.pop("FORCE_COLOR", None)  # which the kernel sets
    with Launcher(trusted=True) as launcher:
        launcher.expect(path.read_bytes() for path in KIT.glob(".grader/stubs/*.py"))
        grader = Grader(launcher, open_assignment(KIT), pictures=True)
        for line in sys.stdin:
            request: dict[str, Any] = json.loads(line)
            runs = [cells.Run(**run) for run in request["runs"]]
            try:
                reply = answer(grader, request["command"], request["names"], runs)
            except (Refused, GraderFault, OSError) as error:
                reply = {"text/plain": explain(error)}
            print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()
