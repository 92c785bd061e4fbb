"""Making a failing call smaller, step by step, for as long as it still fails."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from autograder.checks.calls import Call

Values = tuple[Any, ...]
Axis = tuple[int, int]  # which argument, and which of its dimensions

MAX_CANDIDATES = 3000
MAX_CALLS = 120
NEIGHBOURS_EACH_WAY = 4


def shrink(call: Call, is_allowed: Callable[[Call], bool], fails: Callable[[Call], bool]) -> Call:
    """The steps are bounded and never random, so the same work gets the same example."""
    candidates = calls = 0
    while True:
        for values in _smaller(call.values):
            candidates += 1
            if candidates > MAX_CANDIDATES or calls >= MAX_CALLS:
                return call
            if is_allowed(smaller := call.with_values(values)):
                calls += 1
                if fails(smaller):
                    call = smaller
                    break
        else:
            return call


def neighbours(call: Call, is_allowed: Callable[[Call], bool]) -> Iterator[Call]:
    """A few calls that are one step smaller, and a few that are one step larger."""
    for steps in (_smaller(call.values), _larger(call.values)):
        calls = map(call.with_values, islice(steps, MAX_CANDIDATES))
        yield from islice(filter(is_allowed, calls), NEIGHBOURS_EACH_WAY)


def _larger(values: Values) -> Iterator[Values]:
    for _, axes in reversed(_axis_groups(values)):
        yield _with_one_more(values, axes)
    for index, value in enumerate(values):
        if type(value) in (int, float):
            yield *values[:index], value + (1 if type(value) is int else 0.03), *values[index + 1 :]


def _with_one_more(values: Values, axes: list[Axis]) -> Values:
    """The first item again, or the first row or column backwards."""
    result = list(values)
    for index, dimension in axes:
        value = result[index]
        if isinstance(value, np.ndarray):
            result[index] = np.concatenate([value, np.flip(value.take([0], dimension))], dimension)
        else:
            result[index] = value + value[:1]
    return tuple(result)


def _smaller(values: Values) -> Iterator[Values]:
    groups = _axis_groups(values)
    for pieces in (2, 4, 8, 16):
        for length, axes in groups:
            if pieces < 2 * length or pieces == 2:
                step = -(-length // pieces)
                for start in reversed(range(0, length, step)):
                    yield _without(values, axes, start, start + step)
    for index, value in enumerate(values):
        for simpler in _simpler(value):
            yield *values[:index], simpler, *values[index + 1 :]


def _axis_groups(values: Values) -> list[tuple[int, list[Axis]]]:
    """Dimensions of equal length usually belong together, as rows and their labels do."""
    by_length: dict[int, list[Axis]] = {}
    for index, value in enumerate(values):
        if isinstance(value, np.ndarray | str | list | tuple):
            shape = value.shape if isinstance(value, np.ndarray) else (len(value),)
            for dimension, length in enumerate(shape):
                if length:
                    by_length.setdefault(length, []).append((index, dimension))
    groups = []
    for length, axes in sorted(by_length.items(), reverse=True):
        groups.append((length, axes))
        if len(axes) > 1:
            groups += [(length, [axis]) for axis in axes]
        if len(axes) > 2:
            groups += [(length, [other for other in axes if other != axis]) for axis in axes]
    return groups


def _without(values: Values, axes: list[Axis], start: int, stop: int) -> Values:
    result = list(values)
    for index, dimension in axes:
        value = result[index]
        if isinstance(value, np.ndarray):
            before = (slice(None),) * dimension
            kept = value[*before, :start], value[*before, stop:]
            result[index] = np.concatenate(kept, dimension)
        else:
            result[index] = value[:start] + value[stop:]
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
