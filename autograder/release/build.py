"""From an assignment to a kit that has been scanned, and tried with the reference."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.errors import BrokenAssignment, Refused
from autograder.evidence.observations import observations_of
from autograder.feedback.kit_hints import WorkedOutHints
from autograder.files import write_tree
from autograder.grading.grader import Grader
from autograder.grading.preparing import with_outputs
from autograder.release.contents import kit_files
from autograder.release.scan import find_leaks
from autograder.sandbox.launcher import Launcher
from autograder.submission.locating import locate
from autograder.submission.reading import Files
from autograder.verification.consistency import require_consistent

MAX_LISTED = 12
# Past the kit's set-up: this Python has the packages, and a release must need no network.
CHECK = (
    "import sys; sys.path.insert(0, '.grader'); "
    "from autograder.kit.commands import main; sys.exit(main())"
)


def work_out_hints(assignment: Assignment) -> bytes:
    """Only the public checks are run, so nothing in them can come from a hidden one."""
    with Launcher(trusted=True) as launcher:
        grader = Grader(launcher, assignment, public=True)
        hints = WorkedOutHints(grader.values)
        with grader.judged(locate(assignment, assignment.solution.files)) as judging:
            for case in observations_of(judging.in_order):
                hints.calls_near(case)
                hints.slip_values(case.expectation.function, case.call)
    return hints.written()


def scanned_kit(assignment: Assignment, with_hints: bool = True) -> Files:
    require_consistent(assignment)
    files = kit_files(assignment, work_out_hints(assignment) if with_hints else None)
    if leaks := find_leaks(assignment, files):
        more = [f"and {len(leaks) - MAX_LISTED} more"] * (len(leaks) > MAX_LISTED)
        listed = "\n  ".join([*leaks[:MAX_LISTED], *more])
        raise Refused(
            f"The kit would give away hidden material, so nothing was written:\n  {listed}\n"
            f"Take it out of the file's source in {assignment.source}, or reword either side."
        )
    return files


def rehearse(assignment: Assignment, files: Files) -> tuple[float, float]:
    """Grade the reference in a copy of the kit. Gives the public points, and the hidden ones."""
    with Launcher(trusted=True) as launcher:
        work = with_outputs(launcher, assignment, assignment.solution.files)
    with tempfile.TemporaryDirectory() as folder:
        kit, report = Path(folder, "kit"), Path(folder, "results.json")
        write_tree(kit, files | work.files)
        run = subprocess.run(
            [sys.executable, "-P", "-c", CHECK, "--json", str(report)],
            cwd=kit,
            capture_output=True,
            text=True,
            errors="replace",
        )
        if run.returncode == 0:
            results = json.loads(report.read_bytes())
            if all(row["status"] == "passed" for row in results["tests"]):
                return results["score"], results["extra_data"]["unchecked_points"]
    raise BrokenAssignment(
        "The reference does not pass the kit's own checks, so nothing was written. Is the data "
        "sound, and do the public checks use only public files?\n"
        + "\n".join([*map(str, work.notes), run.stdout + run.stderr]).strip()
    )
