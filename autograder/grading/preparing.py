"""What has to hold before a submission meets the checks."""

import shlex
from contextlib import closing
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.course.manifest import ANSWERS_FILE, DEFAULT_EDITION
from autograder.course.parameters import GIVEN
from autograder.course.student_files import public_checks
from autograder.errors import Refused
from autograder.feedback.failures import explain
from autograder.grading.program import Program
from autograder.result import Note
from autograder.sandbox import wire
from autograder.sandbox.launcher import Launcher
from autograder.submission.locating import Submission, locate, open_submission
from autograder.submission.reading import Files
from autograder.submission.stamp import changed_parameters, refuse_other_kits


def require_confinement(launcher: Launcher) -> None:
    if launcher.confinement == "none" and not launcher.trusted:
        raise Refused(
            "This machine cannot confine student code (that takes Linux with libseccomp, and "
            "Landlock or root), so the code could read, change or send away any of your files. "
            "Grade in Docker or WSL, as docs/confinement.md says, or add --trust (make: TRUST=1) "
            "if you trust the code."
        )


def prepare(
    launcher: Launcher, assignment: Assignment, work: Path | Files | Submission
) -> Submission:
    submission = work if isinstance(work, Submission) else open_submission(assignment, work)
    refuse_other_kits(assignment, submission.files)
    submission.holds += changed_parameters(assignment, submission.files)
    if not _is_source_folder(assignment, submission.files):
        return submission
    own = {name: content for name, content in submission.files.items() if "/" not in name}
    own |= _filled_in(assignment, submission)
    made = with_outputs(launcher, assignment, assignment.solution.files)
    absent = set(assignment.manifest.outputs) - set(locate(assignment, own).found)
    origin = submission.origin
    submission = locate(assignment, own | {n: c for n, c in made.files.items() if n in absent})
    submission.notes += made.notes
    submission.origin = origin
    return submission


def _filled_in(assignment: Assignment, submission: Submission) -> Files:
    """A source's parameters and key. Anyone may have a copy, so that gets the shipped numbers."""
    source = assignment.source
    if not assignment.has_parameters:
        return {}
    names = [GIVEN, ANSWERS_FILE] if assignment.manifest.answers else [GIVEN]
    if any(submission.files.get(name) != (source / name).read_bytes() for name in names):
        return {}
    if not (submission.origin and submission.origin.resolve() == source.resolve()):
        assignment = assignment.in_edition(DEFAULT_EDITION).on_shipped_data()
    filled = assignment.provided_files | assignment.solution.files
    return {name: filled[name] for name in names}


def _is_source_folder(assignment: Assignment, files: dict[str, bytes]) -> bool:
    """It holds no output files, as they come from running it. Only staff have its hidden checks."""
    if not any(name.startswith("checks/") for name in files):
        return False
    hidden = set(assignment.checks.glob("test_*.py")) - set(public_checks(assignment))
    return any(files.get(f"checks/{path.name}") == path.read_bytes() for path in hidden)


def with_outputs(launcher: Launcher, assignment: Assignment, files: dict[str, bytes]) -> Submission:
    """The submission of `files`, and of the output files that it lacks and its scripts make."""
    submission = locate(assignment, files)
    wanted = set(assignment.manifest.outputs) - {*submission.found, *submission.ambiguous}
    if not wanted:
        return submission
    made, _, failures = run_scripts(launcher, assignment, submission)
    submission = locate(assignment, files | {name: made[name] for name in wanted & set(made)})
    submission.notes += [Note(text=failure) for failure in failures]
    return submission


def run_scripts(
    launcher: Launcher, assignment: Assignment, submission: Submission
) -> tuple[dict[str, bytes], str, list[str]]:
    """The files that the assignment's scripts write, what they print, and how any failed."""
    made: dict[str, bytes] = {}
    printed, failures = "", []
    with closing(Program(launcher, assignment, submission)) as program:
        for command in assignment.manifest.scripts:
            module, *arguments = shlex.split(command)
            reply = program.script(module, wire.encode(arguments), made)
            made |= reply.files
            printed += f"$ python {command}\n{reply.printed}\n"
            if reply.failure:
                cause = explain(reply.failure, program.manifest, program.files_for(module))
                failures.append(f"`python {command}` failed. {cause}")
    return made, printed, failures
