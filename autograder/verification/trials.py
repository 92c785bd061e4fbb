"""Grading an assignment's samples, and saying where the outcome is not the one intended."""

from collections.abc import Callable, Iterator
from functools import partial

from autograder.course.assignment import Assignment
from autograder.course.manifest import ANSWERS_FILE
from autograder.course.mistakes import Mistake
from autograder.errors import Refused
from autograder.grading.feedback.kit_hints import WorkedOutHints
from autograder.grading.grader import Grader
from autograder.result import Result, Row, Status
from autograder.submission.locating import locate
from autograder.submission.reading import Files
from autograder.verification.finding import Finding, Kind
from autograder.verification.samples import Samples
from autograder.verification.sharing import share_out
from autograder.verification.structure import examine_checks, examine_structure

Trial = tuple[Kind, str, Callable[[], Files], Callable[[Result], Iterator[str]]]


def verify_assignment(assignment: Assignment) -> list[Finding]:
    findings = examine_structure(assignment)
    if any(finding.gaps for finding in findings):
        return findings  # at once: the trials take a minute, and would only repeat these
    judged = share_out(_judge_share, assignment)
    findings += [finding for finding, _ in judged]
    caught = {
        row.name
        for finding, result in judged
        if result and finding.kind is Kind.MISTAKE
        for row in result.rows
        if row.status is Status.FAILED
    }
    if reference := judged[0][1]:
        stale = {name for _, result in judged if result for name in result.stale_suspects}
        findings.append(examine_checks(assignment, reference, caught, stale))
    return findings


def _judge_share(grader: Grader, share: slice) -> list[tuple[Finding, Result | None]]:
    trials = list(_trials(Samples(grader.launcher, grader.assignment)))[share]
    kit = WorkedOutHints(grader.reference_values)
    return [_judge(grader, kit, trial) for trial in trials]


def _judge(grader: Grader, kit: WorkedOutHints, trial: Trial) -> tuple[Finding, Result | None]:
    kind, name, build, gaps_in = trial
    try:
        with grader.attempt(locate(grader.assignment, build())) as attempt:
            result = attempt.result()
            gaps = list(gaps_in(result))
            if kind is Kind.MISTAKE:
                public = [check for check in attempt.checks if not check.hidden]
                mistake = next(each for each in grader.assignment.mistakes if each.name == name)
                gaps += _not_told_by_a_kit(mistake, attempt.settled_rows(public, kit))
    except Refused as refusal:
        return Finding(kind, name, "refused", [str(refusal)]), None
    faults = [_brief("broke", row) for row in result.rows if row.status is Status.FAULT]
    return Finding(kind, name, f"{result.score:g}/{result.max_score:g}", faults or gaps), result


def _trials(samples: Samples) -> Iterator[Trial]:
    assignment = samples.assignment
    yield Kind.REFERENCE, "", samples.reference.copy, _short_of_full_marks
    yield Kind.STUBS, "", assignment.student_files, _not_unstarted
    for name in samples.correct_names:
        yield Kind.CORRECT, name, partial(samples.correct, name), _short_of_full_marks
    for mistake in assignment.mistakes:
        gaps_in = partial(_not_its_own_cost, mistake)
        yield Kind.MISTAKE, mistake.name, partial(samples.mistaken, mistake), gaps_in
    for name, files in samples.nonsense():
        yield Kind.NONSENSE, name, files.copy, _unearned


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
        return
    yield from _other_hints(mistake, result.rows, "")
    if mistake.target == ANSWERS_FILE:
        own = [row for row in own if row in lost]
    kept, worth = sum(row.score for row in own), sum(row.max_score for row in own)
    if mistake.keeps and kept < mistake.keeps * worth - 0.01:
        yield f"keeps {kept:g} of {worth:g} points, and should keep {mistake.keeps:.0%}"


def _not_told_by_a_kit(mistake: Mistake, public: list[Row]) -> Iterator[str]:
    if mistake.target == ANSWERS_FILE:
        return
    if any(row.target == mistake.target and row.status is Status.FAILED for row in public):
        yield from _other_hints(mistake, public, "in a kit, ")
    else:
        yield "fails no public check, so a kit would pass it"


def _other_hints(mistake: Mistake, rows: list[Row], where: str) -> Iterator[str]:
    own = [row for row in rows if row.target == mistake.target and row.status is not Status.PASSED]
    if not any(mistake.hint in row.hint for row in own):
        yield _brief(f"{where}does not get its hint on", own[0])
    for row in rows:
        if row.mistake and mistake.hint not in row.hint:
            yield f"{where}gets the hint of {row.mistake} on “{row.name}”"


def _brief(what: str, row: Row) -> str:
    return f"{what} “{row.name}”" + "".join(f"\n    {line}" for line in row.message.splitlines())
