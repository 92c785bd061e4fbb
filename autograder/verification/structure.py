"""The lines of `verify` on an assignment's structure: its points, texts, rubric and coverage."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from autograder.course.assignment import Assignment
from autograder.course.suite import Check
from autograder.grading.collecting import as_set
from autograder.verification.consistency import contradictions, wrong_sums


class Kind(StrEnum):
    REFERENCE = "reference"
    STUBS = "stubs"
    CORRECT = "correct solution"
    MISTAKE = "known mistake"
    NONSENSE = "nonsense"
    JUNK = "junk"
    EDGE_CASE = "missed edge case"
    STRUCTURE = "structure"


@dataclass
class Finding:
    """One line of the table that `autograder verify` prints."""

    kind: Kind
    name: str
    outcome: str
    gaps: list[str] = field(default_factory=list)


def examine_structure(assignment: Assignment) -> list[Finding]:
    """Nothing is graded for these."""
    manifest = assignment.manifest
    points = f"{manifest.autograded_points:g} + {manifest.points - manifest.autograded_points:g}"
    texts = [*contradictions(assignment), *_without_rubric(assignment)]
    return [
        Finding(Kind.STRUCTURE, "points", points, list(wrong_sums(assignment))),
        Finding(Kind.STRUCTURE, "handout, key and rubric", f"{len(manifest.written)}", texts),
        Finding(
            Kind.STRUCTURE,
            "mistakes",
            f"{len(assignment.solution.mistakes)}",
            assignment.solution.stale_mistakes,
        ),
    ]


def examine_checks(
    assignment: Assignment, targets: Sequence[str], caught: set[str], suspected: set[str]
) -> Finding:
    """`caught` has the full titles of the checks that some known mistake fails."""
    manifest = assignment.manifest
    checks = as_set(assignment.suite.checks, manifest)
    checks = [check for check in checks if check.target in targets or not targets]
    # A check that is worth nothing may have lost its mistakes with a dropped task.
    idle = [
        c
        for c in checks
        if c.full_title not in caught and (c.points or not manifest.dropped_checks)
    ]
    stale = suspected - {mistake.name for mistake in assignment.solution.declared_mistakes}
    gaps = [f"no known mistake fails “{check.full_title}”" for check in idle]
    gaps += [f"a check suspects {name}, which is no known mistake" for name in sorted(stale)]
    for target in (*manifest.module_of, *manifest.outputs):
        if target in targets or not targets:
            own = [check for check in checks if check.target == target]
            gaps += _unchecked(target, own, target in manifest.module_of)
    return Finding(Kind.STRUCTURE, "checks", f"{len(checks)}", gaps)


def _unchecked(target: str, checks: list[Check], is_function: bool) -> Iterator[str]:
    if all(check.hidden for check in checks):
        yield f"{target} has no public check"
    if is_function and not any(check.hidden and check.points for check in checks):
        yield f"{target} has no hidden check with points, so a typed-in answer would pass"


def _without_rubric(assignment: Assignment) -> Iterator[str]:
    for item in assignment.manifest.written:
        marking = assignment.solution.rubric.questions.get(item.id)
        if not (marking and marking.criteria and marking.model_answer.strip()):
            yield f"written question {item.id} has no rubric and model answer"
