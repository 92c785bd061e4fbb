"""Running the public checks on exactly the files that `pack` would hand in."""

import contextlib
import textwrap
from collections.abc import Sequence
from pathlib import Path

import pytest

from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.course.manifest import ANSWERS_FILE, Manifest
from autograder.errors import GraderFault, Refused
from autograder.evidence.reference import ReferenceValues
from autograder.files import write_atomically
from autograder.grading import plugin
from autograder.grading.collecting import targets_named
from autograder.grading.grader import Grader
from autograder.grading.judging import Judging
from autograder.kit.environment import HISTORY, KIT
from autograder.kit.packing import changed_data, gather, passing
from autograder.reports import wording
from autograder.result import Note, Result, Status
from autograder.sandbox.launcher import Launcher
from autograder.submission.locating import Submission, open_submission
from autograder.submission.notebooks import CELL_START


def open_assignment(kit: Path) -> Assignment:
    course = Course.find(kit / ".grader")
    return Assignment(course, course.names[0])


def open_work(kit: Path, assignment: Assignment, in_cells: bool = False) -> Submission:
    files = gather(kit, assignment)
    for name in () if in_cells else files.keys() & {*assignment.manifest.modules, ANSWERS_FILE}:
        files[name] = files[name].replace(
            CELL_START.encode(), b"# "
        )  # so that lines go by the file
    submission = open_submission(assignment, files)
    submission.notes += [Note(text=text) for text in changed_data(kit, assignment)]
    return submission


def pytest_sessionstart(session: pytest.Session) -> None:
    """For plain `pytest` in a kit, which has this module as a plugin."""
    config = session.config
    config.add_cleanup((launcher := Launcher(trusted=True)).close)
    try:
        submission = open_work(KIT, assignment := open_assignment(KIT))
    except (Refused, GraderFault) as error:
        plugin.stop(error)
    config.stash[plugin.JUDGING] = Judging(launcher, ReferenceValues(assignment), submission)
    config.add_cleanup(config.stash[plugin.JUDGING].close)


def check(grader: Grader, kit: Path, names: Sequence[str] = (), in_cells: bool = False) -> Result:
    """With `names`, the result has only those functions or files."""
    assignment = grader.assignment
    targets = targets_named(names, assignment.manifest, ("run", "pack"))
    submission = open_work(kit, assignment, in_cells)
    # Their parts are checked too, so that they get the verdicts of a whole run.
    parts = [part for target in targets for part in assignment.manifest.parts_of(target)]
    result = grader.grade(submission, [*targets, *parts] or None)
    if targets:
        result.rows = [row for row in result.rows if row.target in targets]
        result.notes = [note for note in result.notes if note.cause != "flag"]
    if not targets or ANSWERS_FILE in targets:
        readings = _readings(submission, assignment.manifest, result, is_asked=bool(targets))
        result.notes += [Note(text=line) for line in readings]
    with contextlib.suppress(OSError):  # checks work in a folder that cannot be written to
        for name in passing(result):
            write_atomically(kit / HISTORY / "passed" / name, "")
    return result


def _readings(
    submission: Submission, manifest: Manifest, result: Result, is_asked: bool
) -> list[str]:
    """Those that need a second look have a line each, and the rest share lines."""
    failed = {row.target for row in result.rows if row.status is Status.FAILED}
    lines, as_typed = [], []
    for key, each in submission.answers.items():
        if each.complaint:
            is_told = ANSWERS_FILE in failed and key in manifest.required_answers
            lines.append(f"{key}: {each.typed[:80]} is not read" if is_told else each.complaint)
        elif each.shown == each.typed:
            as_typed.append(f"{key}={each.shown}")
        else:
            lines.append(f"{key}: {each.typed} is read as {each.shown}")
    if as_typed:
        lines += textwrap.wrap(f"As typed: {', '.join(as_typed)}", 76, break_on_hyphens=False)
    optional = [key for key, answer in manifest.answers.items() if answer.written]
    blank = [key for key in optional if key not in submission.answers]
    if blank and (lines or is_asked):
        lines.append(f"Optional, and blank so far: {', '.join(blank)}.")
    heading = "How your answers were read, which does not say whether they are right:"
    return [heading, *(f"  {line}" for line in lines)] if lines else []


def first_step(result: Result, assignment: Assignment) -> str:
    module_of = assignment.manifest.module_of
    function = next((row.target for row in result.rows if row.target in module_of), None)
    if function is None:
        return "To start, read handout.html in a browser."
    return (
        f"To start, read handout.html in a browser. Then open {module_of[function]}, write "
        f"{function}, and check it: python grade.py {function}\n"
        f"Or do all of it in the notebook {assignment.name}.ipynb."
    )


def percent_passing(result: Result) -> float:
    """By what the parts are worth in all, as some public checks carry no points."""
    targets = wording.checked_targets(result)
    total = sum(target.worth for target in targets)
    passed = sum(target.worth for target in targets if target.status is Status.PASSED)
    return 100 * passed / total if total else 0
