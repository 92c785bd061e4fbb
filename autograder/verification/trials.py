"""Grading an assignment's samples, and saying where the outcome is not the one intended."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from autograder.course.assignment import Assignment
from autograder.course.manifest import ANSWERS_FILE
from autograder.course.mistakes import Mistake
from autograder.course.student_files import student_files
from autograder.errors import Refused
from autograder.evidence.coincidence import is_trivial
from autograder.evidence.observations import Evidence, Shortfall, by_target
from autograder.feedback.kit_hints import WorkedOutHints
from autograder.grading.collecting import as_set
from autograder.grading.grader import Grader
from autograder.grading.judging import Judging
from autograder.grading.preparing import run_scripts
from autograder.grading.results import make_result
from autograder.grading.scoring import SHARE_OF_A_SLIP, scores
from autograder.result import Row, Status
from autograder.sandbox.connection import Failure, Reply
from autograder.submission.locating import locate
from autograder.submission.reading import Files
from autograder.verification.consistency import contradictions, wrong_sums
from autograder.verification.findings import Finding, share_out
from autograder.verification.samples import JUNK, NONSENSE, Samples, touched_by
from autograder.verification.slips import try_slips

SHOULD_GIVE = {
    "reference": "full marks",
    "stubs": "0, not started",
    "correct solution": "full marks",
    "scripts": "only listed files",
    "known mistake": "own marks lost, own hint",
    "slips": "marks lost, if wrong",
    "nonsense": "0, no check breaks",
    "junk": "nothing hidden",
    "missed edge case": "more than half",
    "structure": "complete, adds up",
}

Gaps = Iterator[str]
Tried = tuple[Finding, set[str]]  # with the mistakes that the checks suspected


def verify_assignment(assignment: Assignment, targets: Sequence[str] = ()) -> list[Finding]:
    """With `targets`, only what bears on those functions or files."""
    findings = _structure(assignment)
    if any(finding.gaps for finding in findings):
        return findings  # at once, as the trials would only repeat these
    tried, suspected = zip(*share_out(partial(_trials, targets), assignment), strict=True)
    return [*tried, *findings, _coverage(assignment, targets, set().union(*suspected))]


def _structure(assignment: Assignment) -> list[Finding]:
    """Nothing is graded for these."""
    manifest, solution = assignment.manifest, assignment.solution
    points = f"{manifest.autograded_points:g} + {manifest.points - manifest.autograded_points:g}"
    texts = list(contradictions(assignment))
    for item in manifest.written:
        marking = solution.rubric.questions.get(item.id)
        if not (marking and marking.criteria and marking.model_answer.strip()):
            texts.append(f"written question {item.id} has no rubric and model answer")
    return [
        Finding("structure", "points", points, list(wrong_sums(assignment))),
        Finding("structure", "handout, key and rubric", str(len(manifest.written)), texts),
        Finding("structure", "mistakes", str(len(solution.mistakes)), solution.stale_mistakes),
    ]


def _coverage(assignment: Assignment, targets: Sequence[str], suspected: set[str]) -> Finding:
    manifest = assignment.manifest
    checks = as_set(assignment.suite.checks, manifest)
    checks = [check for check in checks if check.target in targets or not targets]
    stale = suspected - {mistake.name for mistake in assignment.solution.declared_mistakes}
    gaps = [f"a check suspects {name}, which is no known mistake" for name in sorted(stale)]
    for target in (t for t in (*manifest.module_of, *manifest.outputs) if t in (targets or [t])):
        own = [check for check in checks if check.target == target]
        if all(check.hidden for check in own):
            gaps.append(f"{target} has no public check")
        if target in manifest.module_of and not any(each.hidden and each.points for each in own):
            gaps.append(
                f"{target} has no hidden check with points, so a typed-in answer would pass"
            )
    return Finding("structure", "checks", str(len(checks)), gaps)


def _trials(only: Sequence[str], grader: Grader) -> Iterator[Callable[[], Tried]]:
    assignment, targets = grader.assignment, only or None
    has_outputs = not only or not set(only).isdisjoint(assignment.manifest.outputs)
    samples = Samples(grader.launcher, assignment, has_outputs)

    def trial(*parts: Any) -> Callable[[], Tried]:
        return partial(_try, grader, targets, *parts)

    yield trial("reference", "", samples.reference.copy, _short_of_full_marks)
    yield trial("stubs", "", partial(student_files, assignment), _not_unstarted)
    for name in samples.correct_names:
        yield trial("correct solution", name, partial(samples.correct, name), _short_of_full_marks)
    if assignment.manifest.scripts and not only:
        yield lambda: (_scripts(grader), set())
    kit = WorkedOutHints(grader.values)
    for each in assignment.solution.mistakes:
        if not only or each.target in only:
            build, unfair = partial(samples.mistaken, each), partial(_unfair, each, kit)
            reached = touched_by(each, assignment)
            yield partial(_try, grader, reached, "known mistake", each.name, build, unfair)
    for function in assignment.manifest.module_of:
        if function in (only or [function]) and grader.values.typical(function):
            yield partial(lambda each: (try_slips(each, grader), set()), function)
    for name, value in NONSENSE.items():
        gaps_in = _passed if value == "None" else partial(_unearned, False)
        yield trial("nonsense", name, partial(samples.nonsense, value), gaps_in)
    for name, value in JUNK.items():
        yield trial("junk", name, partial(samples.returning, value), partial(_unearned, True))
    typed_in = partial(samples.typed_in, grader, targets)
    yield trial("junk", "a public case's value", typed_in, partial(_unearned, True))
    yield trial("missed edge case", "one case that raises", samples.reference.copy, _too_harsh)


def _scripts(grader: Grader) -> Finding:
    """A file that is not listed could be taken for a student's write-up."""
    assignment, manifest = grader.assignment, grader.assignment.manifest
    work = locate(assignment, assignment.solution.files)
    made, _, failures = run_scripts(grader.launcher, assignment, work)
    unlisted = sorted(made.keys() - {*manifest.outputs, *manifest.makes})
    remedy = "List it in assignment.toml, under `outputs` if it is handed in, or else `makes`"
    return Finding("scripts", "", "", [*failures, *(f"{f} is written. {remedy}" for f in unlisted)])


def _try(
    grader: Grader,
    targets: Collection[str] | None,
    kind: str,
    name: str,
    build: Callable[[], Files],
    gaps_in: Callable[[list[Row], Judging], Gaps],
) -> Tried:
    hints = grader.values if kind == "known mistake" else None
    try:
        with grader.judged(locate(grader.assignment, build()), targets) as judging:
            result = make_result(judging, judging.in_order, hints)
            faults = [_broken(row) for row in result.rows if row.status is Status.FAULT]
            gaps = faults or list(gaps_in(result.rows, judging))
    except Refused as refusal:
        return Finding(kind, name, "refused", [str(refusal)]), set()
    # The edge case is many sums over the reference's evidence, and has no one mark.
    marks = "" if gaps_in is _too_harsh else f"{result.score:g}/{result.max_score:g}"
    suspected = {mistake for each in judging.in_order for mistake in each.suspicions}
    return Finding(kind, name, marks, gaps), suspected


def _short_of_full_marks(rows: list[Row], _: Judging) -> Gaps:
    return (_brief("fails", row) for row in rows if row.status is not Status.PASSED)


def _not_unstarted(rows: list[Row], _: Judging) -> Gaps:
    started = (row for row in rows if row.status is not Status.NOT_STARTED)
    return (_brief(f'reads "{row.status}", not "not started", on', row) for row in started)


def _unearned(only_hidden: bool, rows: list[Row], _: Judging) -> Gaps:
    return (_brief("gets marks on", row) for row in rows if row.score and row.hidden >= only_hidden)


def _passed(rows: list[Row], _: Judging) -> Gaps:
    """Even a check with no points has to be one that can fail."""
    passed = (row for row in rows if row.score or row.status is Status.PASSED)
    return (_brief("gets marks on" if row.score else "passes", row) for row in passed)


def _too_harsh(_: list[Row], judging: Judging) -> Gaps:
    """Right work that raises in one case has to beat a formula that is wrong in all."""
    for target, own in by_target(judging.in_order).items():
        worth = sum(each.check.points for each in own)
        for each in (each for each in own if each.check.hidden and each.observations):
            # With no arguments there is but one case. A value that is only stored gets no credit.
            if not any(case.call.values for case in each.cases) or is_trivial(each.cases):
                continue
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


def _broken(row: Row) -> str:
    remedy = "Compare by `expect` or `agrees`, or test a value's kind first, as `as_list` does."
    return f"{_brief('broke', row)}\n    {remedy}"


def _brief(what: str, row: Row) -> str:
    return f"{what} “{row.name}”" + "".join(f"\n    {line}" for line in row.message.splitlines())
