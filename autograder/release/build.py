"""From an assignment to a kit that has been scanned, tried with the reference, and written."""

import json
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.errors import BrokenAssignment, Refused
from autograder.evidence.observations import observations_of
from autograder.feedback.kit_hints import WorkedOutHints
from autograder.files import make_zip, write_atomically, write_tree
from autograder.grading.grader import Grader
from autograder.grading.preparing import with_outputs
from autograder.kit.packing import RECORD, as_released
from autograder.release.kit_files import kit_files
from autograder.release.scan import find_leaks
from autograder.sandbox.launcher import Launcher
from autograder.submission.locating import locate
from autograder.submission.reading import Files
from autograder.verification.consistency import require_consistent

MAX_LISTED = 12
# What trying a kit out, or keeping it in git, leaves in it. These stay where they are.
BYSTANDERS = {
    *(".git", ".venv", "__pycache__", ".pytest_cache", ".ipynb_checkpoints"),
    *(".OTTER_LOG", ".DS_Store", ".history"),
}
# Past the kit's set-up: this Python has the packages, and a release must need no network.
CHECK = (
    "import sys; sys.path.insert(0, '.grader'); "
    "from autograder.kit.environment import run; sys.exit(run('commands'))"
)


def work_out_hints(assignment: Assignment) -> bytes:
    """Only the public checks are run, so nothing in them can come from a hidden one."""
    with Launcher(trusted=True) as launcher:
        grader = Grader(launcher, assignment, public=True)
        hints = WorkedOutHints(grader.values)
        with grader.judged(locate(assignment, assignment.solution.files)) as judging:
            return hints.written(observations_of(judging.in_order))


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


def write_kit(files: Files, folder: Path, archive: Path) -> None:
    """Over nothing but an earlier kit that nobody has worked in."""
    if os.path.lexists(folder) and not folder.is_dir():
        raise _in_the_way(folder, "is not a folder")
    old: Files = {}
    record = (folder / RECORD).read_bytes() if (folder / RECORD).is_file() else b""
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if BYSTANDERS.isdisjoint(name.split("/")) and (path.is_symlink() or not path.is_dir()):
            if path.is_symlink() or not path.is_file():
                raise _in_the_way(folder, f"holds {name}, which is not a plain file")
            old[name] = path.read_bytes()
            _require_untouched(folder, {name: old[name]}, record, files)
    if os.path.lexists(archive):
        try:
            with zipfile.ZipFile(archive) as kit:
                zipped = {n.removeprefix(f"{folder.name}/"): kit.read(n) for n in kit.namelist()}
        except (zipfile.BadZipFile, RuntimeError) as error:
            raise _in_the_way(archive, "is not a kit") from error
        _require_untouched(archive, zipped, zipped.get(RECORD, b""), files)
    # The record goes last, so that a release that was cut short can be run again.
    for name in old.keys() - files.keys():
        (folder / name).unlink()
    for name in sorted(files, key=lambda name: name == RECORD):
        if old.get(name) != files[name]:
            write_atomically(folder / name, files[name])
    write_atomically(archive, make_zip(files, f"{folder.name}/"))


def _require_untouched(place: Path, old: Files, record: bytes, new: Files) -> None:
    released = as_released(old, record)
    for name in sorted(old):
        if name not in released and old[name] != new.get(name):
            raise _in_the_way(place, f"holds {name}, which no release wrote as it is now")


def _in_the_way(place: Path, cause: str) -> Refused:
    return Refused(f"{place} {cause}. Nothing was written. Move it away, or give another --out.")
