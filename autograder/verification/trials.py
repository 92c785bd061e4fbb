"""Grading an assignment's samples, and saying where the outcome is not the one intended."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from autograder.course.assignment import Assignment
from autograder.course.manifest import ANSWERS_FILE
from autograder.course.mistakes import Mistake
from autograder.course.student_files import student_files
from autograder.errors import Refused
from autograder.evidence.observations import Evidence, Shortfall, by_target
from autograder.feedback.kit_hints import WorkedOutHints
from autograder.grading.grader import Grader
from autograder.grading.judging import Judging
from autograder.grading.results import make_result
from autograder.grading.scoring import SHARE_OF_A_SLIP, scores
from autograder.result import Row, Status
from autograder.sandbox.connection import Failure, Reply
from autograder.submission.locating import locate
from autograder.submission.reading import Files
from autograder.verification.samples import Samples, touched_by
from autograder.verification.sharing import share_out
from autograder.verification.structure import Finding, Kind, examine_checks, examine_structure

Gaps = Iterator[str]


@dataclass
class Trial:
    kind: Kind
    name: str
    build: Callable[[], Files]
    gaps_in: Callable[[list[Row], Judging], Gaps]
    targets: Collection[str] | None  # whose checks are run; None for all


@dataclass
class Tried:
    finding: Finding
    failed: set[str] = field(default_factory=set)  # the full titles of checks
    suspected: set[str] = field(default_factory=set)  # the names of mistakes


def verify_assignment(assignment: Assignment, targets: Sequence[str] = ()) -> list[Finding]:
    """With `targets`, only what bears on those functions or files."""
    findings = examine_structure(assignment)
    if any(finding.gaps for finding in findings):
        return findings  # at once, as the trials would only repeat these
    tried = share_out(partial(_try_share, targets), assignment)
    caught = {name for each in tried if each.finding.kind is Kind.MISTAKE for name in each.failed}
    suspected = {name for each in tried for name in each.suspected}
    checks = examine_checks(assignment, targets, caught, suspected)
    return [*findings, *(each.finding for each in tried), checks]


def _try_share(targets: Sequence[str], grader: Grader, share: slice) -> list[Tried]:
    return [_try(grader, trial) for trial in list(_trials(grader, targets or None))[share]]


def _try(grader: Grader, trial: Trial) -> Tried:
    hints = grader.values if trial.kind is Kind.MISTAKE else None
    try:
        with grader.judged(locate(grader.assignment, trial.build()), trial.targets) as judging:
            result = make_result(judging, judging.in_order, hints)
            faults = [_brief("broke", row) for row in result.rows if row.status is Status.FAULT]
            gaps = faults or list(trial.gaps_in(result.rows, judging))
    except Refused as refusal:
        return Tried(Finding(trial.kind, trial.name, "refused", [str(refusal)]))
    # The edge case is many sums over the reference's evidence, and has no one mark.
    marks = "" if trial.kind is Kind.EDGE_CASE else f"{result.score:g}/{result.max_score:g}"
    return Tried(
        Finding(trial.kind, trial.name, marks, gaps),
        {each.check.full_title for each in judging.in_order if each.status is Status.FAILED},
        {name for each in judging.in_order for name in each.suspicions},
    )


def _trials(grader: Grader, targets: Sequence[str] | None) -> Iterator[Trial]:
    assignment = grader.assignment
    has_outputs = targets is None or not set(targets).isdisjoint(assignment.manifest.outputs)
    samples = Samples(grader.launcher, assignment, has_outputs)
    yield Trial(Kind.REFERENCE, "", samples.reference.copy, _short_of_full_marks, targets)
    yield Trial(Kind.STUBS, "", partial(student_files, assignment), _not_unstarted, targets)
    for name in samples.correct_names:
        yield Trial(
            Kind.CORRECT, name, partial(samples.correct, name), _short_of_full_marks, targets
        )
    kit = WorkedOutHints(grader.values)
    for mistake in assignment.solution.mistakes:
        if targets is None or mistake.target in targets:
            build, gaps_in = partial(samples.mistaken, mistake), partial(_unfair, mistake, kit)
            yield Trial(Kind.MISTAKE, mistake.name, build, gaps_in, touched_by(mistake, assignment))
    for name, files in samples.nonsense():
        yield Trial(Kind.NONSENSE, name, files.copy, partial(_unearned, False), targets)
    for name, build_junk in samples.junk(grader, targets):
        yield Trial(Kind.JUNK, name, build_junk, partial(_unearned, True), targets)
    edge_case = "one case that raises"
    yield Trial(Kind.EDGE_CASE, edge_case, samples.reference.copy, _too_harsh, targets)


def _short_of_full_marks(rows: list[Row], _: Judging) -> Gaps:
    return (_brief("fails", row) for row in rows if row.status is not Status.PASSED)


def _not_unstarted(rows: list[Row], _: Judging) -> Gaps:
    started = (row for row in rows if row.status is not Status.NOT_STARTED)
    return (_brief(f'reads "{row.status}", not "not started", on', row) for row in started)


def _unearned(only_hidden: bool, rows: list[Row], _: Judging) -> Gaps:
    return (_brief("gets marks on", row) for row in rows if row.score and row.hidden >= only_hidden)


def _too_harsh(_: list[Row], judging: Judging) -> Gaps:
    """Right work that raises in one case has to beat a formula that is wrong in all."""
    for target, own in by_target(judging.in_order).items():
        worth = sum(each.check.points for each in own)
        for each in (each for each in own if each.check.hidden and each.observations):
            call = each.observations[0].call
            scored = scores([_raising_at(call.digest, other) for other in own], judging.values)
            if (kept := sum(score.points for score in scored.values())) <= SHARE_OF_A_SLIP * worth:
                yield (
                    f"{target} would keep only {kept:g} of {worth:g} points if one case of "
                    f"“{each.check.title}” failed, and a wrong sign keeps half. Give it more cases"
                )
                break


def _raising_at(digest: bytes, evidence: Evidence) -> Evidence:
    raised = Reply(failure=Failure("ValueError"))
    cases = tuple(
        replace(each, reply=raised) if each.call.digest == digest else each
        for each in evidence.observations
    )
    shortfalls = tuple(Shortfall(0, each, reply=raised) for each in cases if each.is_wrong)
    status = Status.FAILED if shortfalls else evidence.status
    return replace(evidence, status=status, observations=cases, shortfalls=shortfalls)


def _unfair(mistake: Mistake, kit: WorkedOutHints, rows: list[Row], judging: Judging) -> Gaps:
    lost = [row for row in rows if row.score < row.max_score]
    yield from (_brief("also costs", row) for row in lost if row.target != mistake.target)
    own = [row for row in rows if row.target == mistake.target]
    if not any(row in lost for row in own):
        yield f"loses no marks on {mistake.target}"
        return
    yield from _other_hints(mistake, rows, "")
    if mistake.target == ANSWERS_FILE:
        own = [row for row in own if row in lost]
    kept, worth = sum(row.score for row in own), sum(row.max_score for row in own)
    if mistake.keeps and kept < mistake.keeps * worth - 0.01:
        yield f"keeps {kept:g} of {worth:g} points, and should keep {mistake.keeps:.0%}"
    if mistake.target == ANSWERS_FILE:
        return
    public = [each for each in judging.in_order if not each.check.hidden]
    in_kit = make_result(judging, public, kit).rows
    if any(row.target == mistake.target and row.status is Status.FAILED for row in in_kit):
        yield from _other_hints(mistake, in_kit, "in a kit, ")
    else:
        yield "fails no public check, so a kit would pass it"


def _other_hints(mistake: Mistake, rows: list[Row], where: str) -> Gaps:
    own = [row for row in rows if row.target == mistake.target and row.status is not Status.PASSED]
    if not any(mistake.hint in row.hint for row in own):
        yield _brief(f"{where}does not get its hint on", own[0])
    for row in rows:
        if row.mistake and mistake.hint not in row.hint:
            yield f"{where}gets the hint of {row.mistake} on “{row.name}”"


def _brief(what: str, row: Row) -> str:
    return f"{what} “{row.name}”" + "".join(f"\n    {line}" for line in row.message.splitlines())
