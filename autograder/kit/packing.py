"""Packing a submission: all of the student's work, and a list of what it still lacks."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.course.manifest import ANSWERS_FILE, FLAG_FILE
from autograder.course.stubs import PLACEHOLDER
from autograder.files import make_zip, write_atomically
from autograder.grading.answer_checks import no_answer
from autograder.kit.course import changed_data
from autograder.loading.functions import functions_in
from autograder.submission.contents import pledge_problem
from autograder.submission.locating import ZIP_ENDING, Submission, open_submission
from autograder.submission.reading import Allowance, Files, read_upload
from autograder.submission.stamp import STAMP_FILE, make_stamp, refuse_other_kits
from autograder.text import counted, decode, printable

RECORD = ".grader/kit.json"  # of the files as they were released, to tell them from anyone's work


def gather(kit: Path, assignment: Assignment) -> Files:
    """Whatever was asked for, changed or added: a helper module or a figure must not get lost."""
    files = read_upload(kit, Allowance(assignment.manifest.limits))
    refuse_other_kits(assignment, files)
    ours = as_released(files, (kit / RECORD).read_bytes()) - set(assignment.manifest.hand_in)
    work = {n: c for n, c in files.items() if n not in ours and not n.endswith(ZIP_ENDING)}
    return work | {STAMP_FILE: make_stamp(assignment)}


def write_zip(
    kit: Path, assignment: Assignment, files: Files, doubts: Sequence[str] = ()
) -> tuple[str, bool]:
    """Gives what to tell the student, and whether the work is complete."""
    name, submission = assignment.name + ZIP_ENDING, open_submission(assignment, files)
    # Otter, on Gradescope, stops at any notebook at the top but the one that it expects.
    notebooks = {file for file in files if file.endswith(".ipynb") and "/" not in file}
    folder = f"{assignment.name}/" if notebooks - {f"{assignment.name}.ipynb"} else ""
    write_atomically(kit / name, make_zip(files, folder))
    lines = [f"Packed {counted(len(files), 'file')} into {name}:"]
    lines += [*(f"  {file}" for file in sorted(files)), *map(str, submission.notes)]
    if lacking := [*gaps(assignment, submission), *changed_data(kit, assignment), *doubts]:
        lines += ["", "It is not complete:", *(f"  {gap}" for gap in lacking), ""]
        lines.append("You can hand it in as it is, or finish these and pack again.")
    else:
        lines += ["", f"Nothing is missing. Hand in {name}."]
    return printable("\n".join(lines)), not lacking


def gaps(assignment: Assignment, submission: Submission) -> list[str]:
    manifest, found = assignment.manifest, []
    for name in manifest.hand_in:
        if name not in manifest.write_ups.values():
            found += _gaps_in(name, assignment, submission)
    answers = submission.answers.values()
    found += [f"{ANSWERS_FILE}: {each.complaint}" for each in answers if each.complaint]
    for number, name in manifest.write_ups.items():
        if not (written := submission.write_ups[number]):
            found.append(f"{name} has no answers yet.")
        elif written == [name] and (empty := _unanswered(decode(submission.files[name]))):
            found.append(f"{name} has nothing under {', '.join(empty)}.")
    return found


def _gaps_in(name: str, assignment: Assignment, submission: Submission) -> list[str]:
    if name in submission.ambiguous:
        return [f"{' and '.join(submission.ambiguous[name])} could each be {name}. Keep one."]
    text = decode(submission.content(name) or b"")
    if name == ANSWERS_FILE and not assignment.manifest.required_answers:
        return []
    if not text.strip():
        state = "empty" if name in submission.found else "missing"
        if name in assignment.manifest.outputs:
            return [f"{name} is {state}. Running the scripts makes it."]
        return [f"{name} is {state}."]
    if name == FLAG_FILE:
        return list(filter(None, [pledge_problem(submission.content(name))]))
    if name == ANSWERS_FILE:
        blank = [
            key for key in assignment.manifest.required_answers if key not in submission.answers
        ]
        return [no_answer(blank)] if blank else []
    if unwritten := _unwritten(text, assignment.manifest.modules.get(name, [])):
        return [f"{name}: there is still a `raise NotImplementedError` in {', '.join(unwritten)}."]
    return []


def _unwritten(source: str, graded: list[str]) -> list[str]:
    lines = [line.strip() for line in source.split("\n")]
    stubs = {
        name for name, each in functions_in(source).items() if PLACEHOLDER in each.within(lines)
    }
    return [name for name in graded if name in stubs]


def _unanswered(write_up: str) -> list[str]:
    sections = re.findall(r"^## (\S+) \([^\n]*(.*?)(?=^## \S+ \(|\Z)", write_up, re.M | re.S)
    return [name for name, body in sections if not re.search(r"^[^>\n]*\w", body, re.MULTILINE)]


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def make_record(files: Mapping[str, bytes]) -> bytes:
    digests = {name: digest(files[name]) for name in sorted(files)}
    return (json.dumps({"format_version": 1, "files": digests}, indent=1) + "\n").encode()


def as_released(files: Mapping[str, bytes], record: bytes) -> set[str]:
    """The files that nobody has changed or added. A damaged record vouches for none."""
    try:
        digests = dict(json.loads(record)["files"])
    except (ValueError, KeyError, TypeError):
        return set()
    return {RECORD, *(name for name in files if digests.get(name) == digest(files[name]))}
