"""A returned value beside another: whole, or one element of a tuple or dict at a time."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np

from autograder.checks.calls import Call, show
from autograder.checks.compare import same
from autograder.evidence.observations import Observation

MAX_ELEMENTS = 8
MAX_LEAVES = 400  # of each value; more would add no evidence
ENOUGH_WEIGHT = 3


@dataclass(frozen=True)
class Element:
    """An index of a returned tuple or a key of a returned dict. None stands for all of it."""

    key: Any = None

    @property
    def preface(self) -> str:
        return "" if self.key is None else f"Take result[{show(self.key)}] by itself. "

    def of(self, value: Any) -> Any:
        return value if self.key is None else value[self.key]

    def put(self, element: Any, into: Any) -> Any:
        if self.key is None:
            return element
        if isinstance(into, dict):
            return into | {self.key: element}
        return (*into[: self.key], element, *into[self.key + 1 :])

    def agrees(self, seen: Observation, other: Any) -> bool:
        """Whether the student's element is that of `other`, as the check compares them."""
        if not self._passes(seen, seen.reply.value, other):
            return False
        if isinstance(seen.expected, Call) or not self.is_wrong(seen):
            return True
        # Given a wrong value to go by, a check's comparison may let anything pass.
        is_lax = self._passes(seen, seen.expected, other)
        return not is_lax or same(self.of(seen.reply.value), self.of(other))

    def is_wrong(self, seen: Observation) -> bool:
        if not seen.complaint:
            return False
        return self.key is None or not self._passes(seen, seen.reply.value, seen.expected)

    def _passes(self, seen: Observation, value: Any, other: Any) -> bool:
        try:
            return not seen.expectation.compare(self.put(self.of(value), other), other)
        except Exception:  # a comparison is written for right values on its second side
            return False


WHOLE = Element()


def elements_of(wrong: Sequence[Observation]) -> list[Element]:
    """Those that all the returned and expected values have."""
    keys = [_keys(each.expected) for each in wrong]
    for each, own in zip(wrong, keys, strict=True):
        value = each.reply.value
        if own != keys[0] or set(own) != set(_keys(tuple(value) if type(value) is list else value)):
            return []
    return list(map(Element, keys[0])) if keys and len(keys[0]) > 1 else []


def _keys(value: Any) -> list[Any]:
    if not isinstance(value, dict | tuple) or len(value) > MAX_ELEMENTS:
        return []
    return list(value if isinstance(value, dict) else range(len(value)))


@dataclass
class Pair:
    """One element of a returned value, and of the right one."""

    seen: Observation
    element: Element

    @property
    def got(self) -> Any:
        return self.element.of(self.seen.reply.value)

    @property
    def want(self) -> Any:
        return self.element.of(self.seen.expected)

    def equals(self, predicted: Any) -> bool:
        return self.element.agrees(self.seen, self.element.put(predicted, self.seen.expected))


@dataclass
class Relation:
    hint: str
    test: Callable[[Pair], Any]
    is_slip: bool = False  # whether it fixes every value, so that the idea is shown to be right
    fitted: int = 0  # how many numbers were chosen to make it hold

    def holds(self, pair: Pair) -> bool:
        try:
            with np.errstate(all="ignore"):
                return bool(self.test(pair))
        except Exception:  # values of another kind than it speaks of
            return False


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
