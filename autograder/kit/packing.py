"""Packing a submission: all of the student's work, what it earns, and what it still lacks."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.course.manifest import FLAG_FILE, Manifest
from autograder.errors import Refused
from autograder.files import make_zip, short_digest, write_atomically
from autograder.grading.grader import Grader
from autograder.kit.environment import HISTORY
from autograder.kit.outputs import stale_outputs
from autograder.kit.storing import unrun_edits
from autograder.reports import wording
from autograder.result import Result, Status
from autograder.submission.contents import pledge_problem
from autograder.submission.locating import ZIP_ENDING, Submission, open_submission
from autograder.submission.naming import listed
from autograder.submission.notebooks import COPIES, is_notebook
from autograder.submission.reading import Allowance, Files, read_upload
from autograder.submission.stamp import STAMP_FILE, make_stamp, refuse_other_kits
from autograder.text import counted, decode, printable

RECORD = ".grader/kit.json"  # of the files as they were released, to tell them from anyone's work


def gather(kit: Path, assignment: Assignment, with_notebooks: bool = False) -> Files:
    """Whatever was asked for, changed or added: a helper module or a figure must not get lost."""
    files = read_upload(kit, Allowance(assignment.manifest.limits))
    refuse_other_kits(assignment, files)
    ours = as_released(files, (kit / RECORD).read_bytes()) - set(assignment.manifest.hand_in)
    work = {n: c for n, c in files.items() if n not in ours and not n.endswith(ZIP_ENDING)}
    copies = {COPIES + name: work.pop(name) for name in list(work) if is_notebook(name, work[name])}
    return work | (copies if with_notebooks else {}) | {STAMP_FILE: make_stamp(assignment)}


def pack(grader: Grader, kit: Path, in_cells: bool = False) -> tuple[str, str]:
    """Gives what to tell the student of the zip, and what it lacks, if anything."""
    assignment = grader.assignment
    path, files = kit / (assignment.name + ZIP_ENDING), gather(kit, assignment, True)
    packed, earlier = make_zip(files), None
    if path.exists() and path.read_bytes() != packed:
        earlier = kit / HISTORY / f"{len(list(kit.glob(f'{HISTORY}/*.zip'))) + 1}-{path.name}"
        write_atomically(earlier, path.read_bytes())
    write_atomically(path, packed)
    submission = open_submission(assignment, path)
    result = grader.grade(submission)
    lacking = [
        *_gaps(kit, assignment.manifest, submission, result, in_cells),
        *stale_outputs(kit, assignment, files),
        *unrun_edits(kit, assignment, files),
        *changed_data(kit, assignment),
    ]
    if earlier and (better := _better_in(grader, earlier, submission, result)):
        write_atomically(kept := kit / f"earlier-{earlier.name}", earlier.read_bytes())
        lacking.append(f"The last zip was better in {listed(better)}. It is now {kept.name}.")
    lines = [f"Packed {counted(len(files), 'file')} into {path.name}:"]
    lines += [*(f"  {file}" for file in sorted(files)), "", "The public checks of that zip give:"]
    for each in wording.checked_targets(result):
        public = sum(row.max_score for row in each.rows)
        earned = f"{each.score:g} of {public:g} public points; " if public else ""
        lines.append(f"  {each.name}: {each.state} ({earned}worth {each.worth:g} in all)")
    lines += [*(str(note) for note in result.notes if note.cause != "flag"), ""]
    if in_cells:
        lines.append("It has each %% cell as you last ran it. Any later edit is left out.")
    if not lacking:
        return printable("\n".join([*lines, f"Nothing is missing. Hand in {path.name}."])), ""
    to_mend = ["It is not complete:", *(f"  {gap}" for gap in lacking), ""]
    to_mend.append("You can hand it in as it is, or finish these and pack again.")
    return printable("\n".join(lines)), printable("\n".join(to_mend))


def passing(result: Result) -> set[str]:
    return {each.name for each in wording.checked_targets(result) if each.status is Status.PASSED}


def changed_data(kit: Path, assignment: Assignment) -> list[str]:
    """A warning for each data file that the student's scripts and the checks read differently."""
    return [
        f"{name} is not the file that was handed out, which is what the checks use. "
        f"Copy it back from .grader/data/{assignment.name}/, and run your scripts again."
        for name, text in assignment.data.texts.items()
        if (kit / name).is_file() and decode((kit / name).read_bytes()).split() != text.split()
    ]


def _gaps(
    kit: Path, manifest: Manifest, work: Submission, result: Result, in_cells: bool
) -> Iterator[str]:
    if failing := [t.name for t in wording.checked_targets(result) if t.status != Status.PASSED]:
        command = "%check" if in_cells else "python grade.py"
        yield f"Still to do or mend: {listed(failing)}. `{command}` says why."
    if lost := [name for name in failing if (kit / HISTORY / "passed" / name).exists()]:
        yield f"Passed before, and not now: {listed(lost)}."
    complaints = (each.complaint for each in work.answers.values() if each.complaint)
    yield from (each.replace(COPIES, "") for each in dict.fromkeys([*work.holds, *complaints]))
    answered = work.answered(manifest)
    for item in (item for item in manifest.written if item.id not in answered):
        file, cell = manifest.write_ups[item.problem], f"the cell %%written {item.id}"
        yield f"Written {item.id} has no answer yet. It goes in {cell if in_cells else file}."
    if manifest.flag and (problem := pledge_problem(work.content(FLAG_FILE))):
        yield problem


def _better_in(grader: Grader, earlier: Path, work: Submission, result: Result) -> list[str]:
    """The parts in which an earlier zip beats this work."""
    try:
        old = grader.grade(before := open_submission(grader.assignment, earlier))
    except Refused:  # a damaged zip is no better
        return []
    scores, manifest = {row.name: row.score for row in result.rows}, grader.assignment.manifest
    better = {row.target for row in old.rows if row.score > scores.get(row.name, 0)}
    then = {*passing(old), *before.answered(manifest), *before.answers}
    return sorted(better | then - {*passing(result), *work.answered(manifest), *work.answers})


def make_record(files: Mapping[str, bytes]) -> bytes:
    digests = {name: short_digest(files[name]) for name in sorted(files)}
    return (json.dumps({"format_version": 1, "files": digests}, indent=1) + "\n").encode()


def as_released(files: Mapping[str, bytes], record: bytes) -> set[str]:
    """The files that nobody has changed or added. A damaged record vouches for none."""
    try:
        digests = dict(json.loads(record)["files"])
    except (ValueError, KeyError, TypeError):
        return set()
    return {RECORD, *(name for name in files if digests.get(name) == short_digest(files[name]))}
