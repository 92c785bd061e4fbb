"""Grading an assignment's specimens, and saying where the outcome is not the one intended."""

from collections.abc import Callable, Iterator
from functools import partial

from autograder.course.assignment import Assignment
from autograder.course.mistakes import Mistake
from autograder.errors import Refused
from autograder.grading.grader import Grader
from autograder.result import Result, Row, Status
from autograder.sandbox.launcher import Launcher
from autograder.submission.locating import Submission, locate
from autograder.submission.reading import Files
from autograder.verification.finding import Finding, Kind
from autograder.verification.specimens import Specimens
from autograder.verification.structure import examine_structure

Trial = tuple[Kind, str, Files, Callable[[Result], Iterator[str]]]


def verify_assignment(launcher: Launcher, assignment: Assignment) -> list[Finding]:
    trials = list(_trials(Specimens(launcher, assignment)))
    works: list[Submission] = [locate(assignment, files) for _, _, files, _ in trials]
    outcomes = Grader(launcher, assignment).grade_all(works)
    findings, caught = [], set()
    for (kind, name, _, gaps_in), outcome in zip(trials, outcomes, strict=True):
        if isinstance(outcome, Refused):
            findings.append(Finding(kind, name, "refused", [str(outcome)]))
            continue
        faults = [_brief("broke", row) for row in outcome.rows if row.status is Status.FAULT]
        marks = f"{outcome.score:g}/{outcome.max_score:g}"
        findings.append(Finding(kind, name, marks, faults or list(gaps_in(outcome))))
        if kind is Kind.MISTAKE:
            caught |= {row.name for row in outcome.rows if row.status is Status.FAILED}
    if isinstance(reference := outcomes[0], Result):
        findings += examine_structure(assignment, reference, caught)
    return findings


def _trials(specimens: Specimens) -> Iterator[Trial]:
    assignment = specimens.assignment
    yield Kind.REFERENCE, "", specimens.reference, _short_of_full_marks
    yield Kind.STUBS, "", assignment.student_files(assignment.data), _not_unstarted
    for name, files in specimens.correct_solutions():
        yield Kind.CORRECT, name, files, _short_of_full_marks
    for mistake in assignment.mistakes:
        gaps_in = partial(_not_its_own_cost, mistake)
        yield Kind.MISTAKE, mistake.name, specimens.mistaken(mistake), gaps_in
    for name, files in specimens.nonsense():
        yield Kind.NONSENSE, name, files, _unearned


def _short_of_full_marks(result: Result) -> Iterator[str]:
    return (_brief("fails", row) for row in result.rows if row.status is not Status.PASSED)


def _not_unstarted(result: Result) -> Iterator[str]:
    rows = (row for row in result.rows if row.status is not Status.NOT_STARTED)
    return (_brief(f'reads "{row.status}", not "not started", on', row) for row in rows)


def _unearned(result: Result) -> Iterator[str]:
    return (_brief("gets marks on", row) for row in result.rows if row.score)


def _not_its_own_cost(mistake: Mistake, result: Result) -> Iterator[str]:
    lost = [row for row in result.rows if row.score < row.max_score]
    yield from (_brief("also costs", row) for row in lost if row.target != mistake.target)
    own = [row for row in result.rows if row.target == mistake.target]
    if not any(row in lost for row in own):
        yield f"loses no marks on {mistake.target}"
    elif not any(row.hint == mistake.hint for row in own):
        failed = next((row for row in own if row.status is Status.FAILED), lost[0])
        yield _brief("does not get its hint on", failed)
    for row in result.rows:
        if row.hint and row.hint != mistake.hint:
            yield f"gets the hint of {row.mistake} on “{row.name}”"


def _brief(what: str, row: Row) -> str:
    return f"{what} “{row.name}”" + "".join(f"\n    {line}" for line in row.message.splitlines())
