"""What a function that works nothing out would get: a constant, or an argument handed back."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from autograder.checks.calls import Call, show
from autograder.checks.compare import same
from autograder.evidence.observations import Observation

Function = Callable[[Call], Any]


def is_trivial(cases: Sequence[Observation]) -> bool:
    """Whether the work is such a function, wherever it returns at all."""
    returned = [each for each in cases if not each.reply.failure]
    if len({each.call.packed for each in returned}) < 2:
        return False
    functions = _trivial_functions([returned[0].reply.value], returned)
    return any(all(same(each.reply.value, f(each.call)) for each in returned) for f in functions)


def trivially_right(cases: Sequence[Observation]) -> int:
    """The most cases that one such function gets right."""
    # A comparison may look at only some of a value, so the work's own commonest is tried too.
    expected = [each.expected for each in cases if not isinstance(each.expected, Call)]
    returned = [each.reply.value for each in cases if not each.reply.failure]
    counts = (
        sum(each.expectation.passes(f(each.call), each.expected) for each in cases)
        for f in _trivial_functions([*_commonest(expected), *_commonest(returned)], cases)
    )
    return max([1, *counts])


def _trivial_functions(constants: list[Any], cases: Sequence[Observation]) -> Iterator[Function]:
    for constant in constants:
        yield partial(lambda value, call: value, constant)
    for place in range(min((len(each.call.values) for each in cases), default=0)):
        yield partial(lambda place, call: call.values[place], place)


def _commonest(values: list[Any]) -> list[Any]:
    written = list(map(show, values))
    return [values[written.index(text)] for text, _ in Counter(written).most_common(1)]
