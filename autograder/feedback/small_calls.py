"""A smaller call that goes wrong in the same way as a failed case, among those that are allowed."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from autograder.checks.calls import Call
from autograder.course.modules import call_quietly
from autograder.errors import BrokenAssignment
from autograder.evidence.coincidence import MAX_LEAVES, leaves
from autograder.evidence.observations import Observation

Values = tuple[Any, ...]
Axes = list[tuple[int, int]]  # which argument, and which of its dimensions

MAX_CANDIDATES, MAX_CALLS = 3000, 120
NEIGHBOURS_EACH_WAY = 4
# What may change in a complaint as a call shrinks: places, quoted text, numbers and plurals.
PARTICULARS = re.compile(r'\[.*?\]+|\(.*?\)+|".*?"|\b(yes|no|[A-Z])\b|-?\d[\d.,e+-]*|s\b|\W')


def smallest(
    failed: Observation,
    domains: Any,
    observe: Callable[[Call], Observation],
    shows_the_mistake: Callable[[Observation], bool] = lambda _: True,
) -> Observation:
    """The steps are bounded and never random, so the same work gets the same example."""
    fixed, free = _fixed_and_free(failed)
    steps, calls = _smaller(free), 0
    best, function = failed, failed.expectation.function
    for _ in range(MAX_CANDIDATES if hasattr(domains, function) else 0):
        if calls >= MAX_CALLS or (values := next(steps, None)) is None:
            break
        if not _is_allowed(domains, function, values):
            continue
        calls += 1
        try:
            seen = observe(failed.call.with_values(fixed + values))
        except BrokenAssignment:  # the reference cannot take it, whatever domains.py says
            continue
        if seen.reply.failure and seen.reply.failure.fatal:
            break
        if fails_alike(failed, seen) and shows_the_mistake(seen):
            best, steps = seen, _smaller(values)
    return best


def neighbours(case: Observation, domains: Any) -> Iterator[Call]:
    """A few calls that are one step smaller, and a few that are one step larger."""
    fixed, free = _fixed_and_free(case)
    for steps in (_smaller(free), _larger(free)):
        tried = islice(steps, MAX_CANDIDATES)
        allowed = (each for each in tried if _is_allowed(domains, case.expectation.function, each))
        for values in islice(allowed, NEIGHBOURS_EACH_WAY):
            yield case.call.with_values(fixed + values)


def _fixed_and_free(case: Observation) -> tuple[Values, Values]:
    """A method's object stays as it is, since its arguments have to fit each other."""
    count = len(case.call.arguments) if "." in case.expectation.function else 0
    return case.call.values[:count], case.call.values[count:]


def fails_alike(original: Observation, other: Observation) -> bool:
    """Whether `other` shows the same kind of failure, and suggests no cause of its own."""
    first, second = original.reply.failure, other.reply.failure
    if first and second:
        return (first.kind, first.lines[-1:]) == (second.kind, second.lines[-1:])
    if first or second or not other.complaint:
        return False
    complaints = {PARTICULARS.sub("", each.complaint or "") for each in (original, other)}
    return len(complaints) == 1 and _is_off_by_one(other) <= _is_off_by_one(original)


def _is_off_by_one(seen: Observation) -> bool:
    pairs = islice(zip(leaves(seen.got), leaves(seen.expected), strict=False), MAX_LEAVES)
    return {got - want for got, want in pairs if type(got) is type(want) is int} in ({1}, {-1})


def _is_allowed(domains: Any, function: str, values: Values) -> bool:
    try:
        return bool(call_quietly(getattr(domains, function), values))
    except Exception:  # also if domains.py says nothing of this function
        return False


def _smaller(values: Values) -> Iterator[Values]:
    groups = _axis_groups(values)
    for pieces in (2, 4, 8, 16):
        for length, axes in groups:
            if pieces < 2 * length or pieces == 2:
                step = -(-length // pieces)
                for start in reversed(range(0, length, step)):
                    yield _spliced(values, axes, slice(start), slice(start + step, None))
    for index, value in enumerate(values):
        for simpler in _simpler(value):
            yield *values[:index], simpler, *values[index + 1 :]


def _larger(values: Values) -> Iterator[Values]:
    for _, axes in reversed(_axis_groups(values)):
        yield _spliced(values, axes, slice(None), slice(1), is_flipped=True)
    for index, value in enumerate(values):
        if type(value) in (int, float):
            yield *values[:index], value + (1 if type(value) is int else 0.03), *values[index + 1 :]


def _axis_groups(values: Values) -> list[tuple[int, Axes]]:
    """Dimensions of equal length usually belong together, as rows and their labels do."""
    by_length: dict[int, Axes] = {}
    for index, value in enumerate(values):
        if isinstance(value, np.ndarray | str | list | tuple):
            shape = value.shape if isinstance(value, np.ndarray) else (len(value),)
            for dimension, length in enumerate(shape):
                by_length.setdefault(length, []).append((index, dimension))
    groups = []
    for length in sorted(by_length.keys() - {0}, reverse=True):
        groups.append((length, axes := by_length[length]))
        if len(axes) > 1:
            groups += [(length, [axis]) for axis in axes]
        if len(axes) > 2:
            groups += [(length, [other for other in axes if other != axis]) for axis in axes]
    return groups


def _spliced(
    values: Values, axes: Axes, head: slice, tail: slice, is_flipped: bool = False
) -> Values:
    """Along each axis, the head and then the tail. A row that is repeated `is_flipped`."""
    result = list(values)
    for index, dimension in axes:
        value, before = result[index], (slice(None),) * dimension
        if isinstance(value, np.ndarray):
            end = np.flip(value[*before, tail]) if is_flipped else value[*before, tail]
            result[index] = np.concatenate([value[*before, head], end], dimension)
        else:
            result[index] = value[head] + value[tail]
    return tuple(result)


def _simpler(value: Any) -> Iterator[Any]:
    if isinstance(value, int) and not isinstance(value, bool):
        yield from (n for n in dict.fromkeys((1, 2, value // 2, value - 1)) if 0 < n < value)
    elif isinstance(value, float):
        yield from (round(value, digits) for digits in (0, 1, 2) if round(value, digits) != value)
    elif isinstance(value, np.ndarray) and value.dtype.kind == "f":
        for rounded in (value.round(digits) for digits in (0, 1, 2)):
            if not np.array_equal(rounded, value, equal_nan=True):
                yield rounded
    elif isinstance(value, dict):
        yield from (child for child in value.values() if isinstance(child, dict))
        yield from ({k: v for k, v in value.items() if k != key} for key in value)
    elif isinstance(value, list) and 0 < len(value) <= 3 and isinstance(value[0], str):
        for index, word in enumerate(value):
            for shorter in (word[: len(word) // 2], word[len(word) // 2 :], word[1:], word[:-1]):
                if 0 < len(shorter) < len(word):
                    yield [*value[:index], shorter, *value[index + 1 :]]
