"""Whether the checks bite, with no mistake listed: each typical slip is made in the reference.

A slip may change nothing, as reversing a list does for its sum. So one that passes is a gap only
with a call on which it is wrong, and that call is the case that closes the gap.
"""

import ast
from collections.abc import Sequence, Sized
from functools import cache
from types import SimpleNamespace
from typing import Any

from autograder.checks.calls import Call, show
from autograder.course.mistakes import TypicalSlip
from autograder.evidence.observations import Expectation, Observation, Raised, observations_of
from autograder.evidence.reference import ReferenceValues
from autograder.evidence.typical import MISSED_IDEA
from autograder.feedback.small_calls import neighbours
from autograder.grading.grader import Grader
from autograder.result import Status
from autograder.submission.locating import locate
from autograder.verification.findings import Finding
from autograder.verification.mutation import impatient

MAX_VARIED = 12  # cases whose neighbours are tried
MAX_NAMED = 3  # gaps for one function, as one new case often closes many
REMEDY = "Add such a case. If the handout rules it out, say so in checks/domains.py."

Case = tuple[Expectation, Call]


def try_slips(function: str, grader: Grader) -> Finding:
    assignment, values = grader.assignment, grader.values
    files, module = assignment.solution.files, assignment.manifest.module_of[function]
    finding = Finding("slips", function, "")
    with grader.judged(locate(assignment, files), [function]) as judging:
        evidence = judging.in_order
    if any(each.status is not Status.PASSED for each in evidence):
        return Finding("slips", function, "not tried")  # the reference's own trial says why
    unchanged = TypicalSlip(name="unchanged", target=function, hint="")

    def usable(cases: Sequence[Case]) -> list[Case]:
        """Less those that the reference refuses, or takes too many steps for."""
        return [case for case in cases if not _fails(values, unchanged, case)]

    @cache
    def near() -> list[Case]:
        # Only a hidden check has to allow for every right value.
        hidden = _smallest_first(observations_of([e for e in evidence if e.check.hidden]))
        is_allowed = getattr(assignment.solution.domains, function, _is_filled)
        domains = SimpleNamespace(**{function: is_allowed})
        calls = ((s, call) for s in hidden[:MAX_VARIED] for call in neighbours(s, domains))
        return usable([(seen.expectation, call) for seen, call in calls])

    def passes(slip: TypicalSlip) -> bool:
        work = locate(assignment, files | {module: files[module] + f"\n{slip.source}\n".encode()})
        return impatient(grader).probe(work, [function]) is Status.PASSED

    cases = usable([(s.expectation, s.call) for s in _smallest_first(observations_of(evidence))])
    for slip in values.typical(function):
        if len(finding.gaps) == MAX_NAMED or any(_fails(values, slip, case) for case in cases):
            continue
        wrong = next((call for each, call in near() if _fails(values, slip, (each, call))), None)
        line = _changed_line(slip, files[module])
        words = f"{slip.hint}: `{line}`" if line else slip.hint
        if wrong and passes(slip):
            value = values.mistaken(slip, wrong)
            ending = "It then raises." if value is Raised else f"It then gives {show(value)}."
            lines = [f"every check passes if {words}", *wrong.written(function).splitlines()]
            finding.gaps.append("\n    ".join([*lines, ending, REMEDY]))
        # Most other slips in an argument, such as transposing a vector, do nothing at all.
        elif not wrong and (line or slip.keeps == MISSED_IDEA) and passes(slip):
            finding.notes.append(f"{function} passes, and may still be right, if {words}")
    return finding


def _is_filled(*arguments: Any) -> bool:
    """What is taken to be allowed, where domains.py does not say."""
    return all(len(each) for each in arguments if isinstance(each, Sized))


def _smallest_first(seen: Sequence[Observation]) -> list[Observation]:
    return sorted(seen, key=lambda each: each.call.size)


def _fails(values: ReferenceValues, slip: TypicalSlip, case: Case) -> bool:
    """Worked out in the grader, which is a hundred times as quick as a grading."""
    expectation, call = case
    if (value := values.mistaken(slip, call)) is Raised:
        return True
    try:
        return not any(expectation.passes(value, right) for right in expectation.accepted(call))
    except Exception:  # the check's own code was not written for this call
        return True


def _changed_line(slip: TypicalSlip, module: bytes) -> str:
    """There is none if the slip is in an argument."""
    right = {"pass", *map(str.strip, ast.unparse(ast.parse(module)).splitlines())}
    body = (line.strip() for line in slip.source.splitlines() if line.startswith(" "))
    return next((line for line in body if line not in right), "")
