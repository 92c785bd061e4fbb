"""A smaller call that goes wrong in the same way as a failed case."""

import re
from collections.abc import Callable
from itertools import islice

from autograder.checks.calls import Call
from autograder.course.assignment import Assignment
from autograder.course.modules import call_quietly
from autograder.errors import BrokenAssignment
from autograder.evidence.elements import MAX_LEAVES, leaves
from autograder.evidence.observations import Observation
from autograder.feedback.shrinking import shrink

# What may change in a complaint as a call shrinks: places, quoted text, numbers and plurals.
PARTICULARS = re.compile(r'\[.*?\]+|\(.*?\)+|".*?"|\b(yes|no|[A-Z])\b|-?\d[\d.,e+-]*|s\b|\W')


def fails_alike(original: Observation, other: Observation) -> bool:
    """Whether `other` shows the same kind of failure, and suggests no cause of its own."""
    first, second = original.reply.failure, other.reply.failure
    if first and second:
        return (first.kind, first.lines[-1:]) == (second.kind, second.lines[-1:])
    if first or second or not other.complaint:
        return False
    complaints = {PARTICULARS.sub("", each.complaint or "") for each in (original, other)}
    return len(complaints) == 1 and _is_off_by_one(other) <= _is_off_by_one(original)


def is_smaller(one: Observation, other: Observation) -> bool:
    return len(one.call.written("")) < len(other.call.written(""))


def _is_off_by_one(seen: Observation) -> bool:
    pairs = zip(leaves(seen.reply.value), leaves(seen.expected), strict=False)
    steps = {
        got - want
        for got, want in islice(pairs, MAX_LEAVES)
        if type(got) is int and type(want) is int
    }
    return steps in ({1}, {-1})


def is_allowed(assignment: Assignment, function: str, call: Call) -> bool:
    try:
        return bool(call_quietly(getattr(assignment.solution.domains, function), call.values))
    except Exception:  # also if domains.py says nothing of this function
        return False


def smallest(
    assignment: Assignment,
    failed: Observation,
    observe: Callable[[Call], Observation],
    shows_the_mistake: Callable[[Observation], bool] = lambda _: True,
) -> Observation:
    """Among the calls that the handout allows."""
    function = failed.expectation.function
    best, has_stopped = failed, False

    def fails(call: Call) -> bool:
        nonlocal best, has_stopped
        try:
            seen = observe(call)
        except BrokenAssignment:  # the reference cannot take it, whatever domains.py says
            return False
        has_stopped = seen.reply.failure is not None and seen.reply.failure.fatal
        if not has_stopped and fails_alike(failed, seen) and shows_the_mistake(seen):
            best = seen
        return best is seen

    if hasattr(assignment.solution.domains, function):
        shrink(
            failed.call, lambda c: not has_stopped and is_allowed(assignment, function, c), fails
        )
    return best
