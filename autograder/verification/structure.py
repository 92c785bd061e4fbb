"""The lines of `verify` on an assignment's structure: its points, texts, rubric and coverage."""

from collections.abc import Iterator

from autograder.course.assignment import Assignment
from autograder.result import Result
from autograder.verification.consistency import contradictions, wrong_sums
from autograder.verification.finding import Finding, Kind


def examine_structure(assignment: Assignment) -> list[Finding]:
    """Nothing is graded for these."""
    manifest = assignment.manifest
    points = f"{manifest.autograded_points:g} + {manifest.points - manifest.autograded_points:g}"
    texts = [*contradictions(assignment), *_without_rubric(assignment)]
    return [
        Finding(Kind.STRUCTURE, "points", points, list(wrong_sums(assignment))),
        Finding(Kind.STRUCTURE, "handout, key and rubric", f"{len(manifest.written)}", texts),
        Finding(
            Kind.STRUCTURE, "mistakes", f"{len(assignment.mistakes)}", assignment.stale_mistakes
        ),
    ]


def examine_checks(
    assignment: Assignment, reference: Result, caught: set[str], stale_suspects: set[str]
) -> Finding:
    """`caught` names the checks that some known mistake fails."""
    rows = reference.rows
    if (
        assignment.manifest.dropped_checks
    ):  # a check that is worth nothing may have lost its mistakes
        caught = caught | {row.name for row in rows if not row.max_score}
    idle = [f"no known mistake fails “{row.name}”" for row in rows if row.name not in caught]
    stale = [f"a check suspects {n}, which is no known mistake" for n in sorted(stale_suspects)]
    gaps = [*idle, *stale, *_unchecked(assignment, reference)]
    return Finding(Kind.STRUCTURE, "checks", f"{len(rows)}", gaps)


def _unchecked(assignment: Assignment, reference: Result) -> Iterator[str]:
    manifest = assignment.manifest
    for target in (*manifest.module_of, *manifest.outputs):
        own = [row for row in reference.rows if row.target == target]
        if not any(not row.hidden for row in own):
            yield f"{target} has no public check"
        if target in manifest.module_of and not any(row.hidden and row.max_score for row in own):
            yield f"{target} has no hidden check with points, so a typed-in answer would pass"


def _without_rubric(assignment: Assignment) -> Iterator[str]:
    for item in assignment.manifest.written:
        marking = assignment.rubric.questions.get(item.id)
        if not (marking and marking.criteria and marking.model_answer.strip()):
            yield f"written question {item.id} has no rubric and model answer"
