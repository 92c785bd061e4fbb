"""How easily values are matched without any work: by chance, or by a trivial function.

A trivial function returns a constant, or hands an argument back.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np

from autograder.checks.calls import Call, show
from autograder.checks.compare import same
from autograder.evidence.observations import Observation

MAX_LEAVES = 400  # of each value; more would add no evidence
ENOUGH_WEIGHT = 3


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, np.ndarray):
        yield from value.flat[:MAX_LEAVES].tolist()
    elif isinstance(value, dict):
        yield from leaves(list(islice(value.items(), MAX_LEAVES)))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from leaves(item)
    else:
        yield value.item() if isinstance(value, np.generic) else value


def weight_of(values: Iterable[Any], fitted: int = 0) -> int:
    """How hard these values are to match by coincidence. A number like 0.8112781 is enough."""
    found = [leaf for value in values for leaf in islice(leaves(value), MAX_LEAVES)]
    plain = (leaf for leaf in found if isinstance(leaf, int | float | str) and leaf == leaf)
    distinct = list(dict.fromkeys(plain))
    weights = sorted(map(_weight, distinct[:20]), reverse=True)[fitted:]
    # A long pattern of few values, as of labels, tells something too.
    return sum(weights) + (min(len(found) // 4, 3) if len(distinct) > 1 + fitted else 0)


def _weight(leaf: Any) -> int:
    if isinstance(leaf, float) and math.isfinite(leaf):
        is_round = math.isclose(Fraction(leaf).limit_denominator(40), leaf, abs_tol=1e-7)
        return int(abs(leaf) > 1e-7) if is_round else ENOUGH_WEIGHT
    if isinstance(leaf, str):
        return min(len(set(leaf[:100])) // 3 + 1, ENOUGH_WEIGHT) if leaf else 0
    return int(bool(leaf))


def is_trivial(cases: Sequence[Observation]) -> bool:
    """Whether the work is a trivial function, wherever it returns at all."""
    returned = [each for each in cases if not each.reply.failure]
    if len({each.call.digest for each in returned}) < 2:
        return False
    got = [each.got for each in returned]
    return any(all(map(same, got, values)) for values in _trivial_values(got[:1], returned))


def trivially_right(cases: Sequence[Observation]) -> int:
    """The most cases that one trivial function gets right."""
    # A comparison may look at only some of a value, so the work's own commonest is tried too.
    expected = [each.expected for each in cases if not isinstance(each.expected, Call)]
    returned = [each.got for each in cases if not each.reply.failure]
    counts = (
        sum(c.expectation.passes(value, c.expected) for c, value in zip(cases, values, strict=True))
        for values in _trivial_values([*_commonest(expected), *_commonest(returned)], cases)
    )
    return max([1, *counts])


def _trivial_values(constants: list[Any], cases: Sequence[Observation]) -> Iterator[Sequence[Any]]:
    yield from ([constant] * len(cases) for constant in constants)
    yield from zip(*(each.call.values for each in cases), strict=False)


def _commonest(values: list[Any]) -> list[Any]:
    written = list(map(show, values))
    return [values[written.index(text)] for text, _ in Counter(written).most_common(1)]
