"""Checks and packs for a running notebook. Each request and each reply is a line of JSON."""

import json
import os
import sys
from typing import Any

from autograder.errors import GraderFault, Refused
from autograder.grading.grader import Grader
from autograder.kit import cells, checking
from autograder.kit.course import explain, open_assignment
from autograder.kit.display import render_checks
from autograder.kit.environment import KIT
from autograder.kit.packing import gather, write_zip
from autograder.reports.terminal import make_console, print_report, print_targets
from autograder.result import Note, Status
from autograder.sandbox.launcher import Launcher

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
    for row in result.rows:
        if row.status is Status.NOT_STARTED and row.target in assignment.manifest.module_of:
            row.message = _without_module(row.message, assignment.manifest.module_of[row.target])
    with (console := make_console()).capture() as text:
        (print_targets if names else print_report)(console, result)
    return {"text/plain": text.get(), "text/html": render_checks(result, bool(names))}


def _without_module(message: str, module: str) -> str:
    """While no cell has work for a module, its stub is judged, which the student never opens."""
    return "Write it in its cell, and run that cell." if f"{module}, line" in message else message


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
