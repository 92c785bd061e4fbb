"""What can be told about an assignment without more grading: its points, rubric and coverage."""

import math
from collections.abc import Iterator

from autograder.course.assignment import Assignment
from autograder.result import Result
from autograder.verification.finding import Finding, Kind
from autograder.verification.ties import unsound_ties


def examine_structure(
    assignment: Assignment, reference: Result, caught: set[str], stale_suspects: set[str]
) -> list[Finding]:
    """`caught` names the checks that some known mistake fails."""
    manifest, rows = assignment.manifest, reference.rows
    idle = [f"no known mistake fails “{row.name}”" for row in rows if row.name not in caught]
    stale = [f"a check suspects {n}, which is no known mistake" for n in sorted(stale_suspects)]
    written = manifest.points - manifest.autograded_points
    return [
        Finding(
            Kind.STRUCTURE,
            "checks",
            f"{len(rows)}",
            [*idle, *stale, *_unchecked(assignment, reference)],
        ),
        Finding(
            Kind.STRUCTURE,
            "points",
            f"{reference.max_score:g} + {written:g}",
            list(_wrong_sums(assignment, reference)),
        ),
        Finding(
            Kind.STRUCTURE,
            "rubric",
            f"{len(manifest.written)}",
            [*_rubric_gaps(assignment), *unsound_ties(assignment)],
        ),
    ]


def _unchecked(assignment: Assignment, reference: Result) -> Iterator[str]:
    manifest = assignment.manifest
    for target in (*manifest.module_of, *manifest.outputs):
        own = [row for row in reference.rows if row.target == target]
        if not any(not row.hidden for row in own):
            yield f"{target} has no public check"
        if target in manifest.module_of and not any(row.hidden and row.max_score for row in own):
            yield f"{target} has no hidden check with points, so a typed-in answer would pass"


def _wrong_sums(assignment: Assignment, reference: Result) -> Iterator[str]:
    manifest = assignment.manifest
    for problem in manifest.problems:
        total = sum(row.max_score for row in reference.rows if row.problem == problem.number)
        total += sum(item.points for item in manifest.written if item.problem == problem.number)
        if not math.isclose(total, problem.points):
            yield f"problem {problem.number} adds up to {total:g} points, not {problem.points:g}"
    total = sum(problem.points for problem in manifest.problems)
    if not math.isclose(total, manifest.points):
        yield f"the problems add up to {total:g} points, not {manifest.points:g}"


def _rubric_gaps(assignment: Assignment) -> Iterator[str]:
    questions, written = assignment.rubric.questions, assignment.manifest.written
    for item in written:
        if item.id not in questions or not questions[item.id].model_answer.strip():
            yield f"written question {item.id} has no rubric and model answer"
        elif not math.isclose(
            total := sum(c.points for c in questions[item.id].criteria), item.points
        ):
            yield f"the criteria of {item.id} add up to {total:g} points, not {item.points:g}"
    for extra in sorted(set(questions) - {item.id for item in written}):
        yield f"rubric.toml has {extra}, which is no written question"
