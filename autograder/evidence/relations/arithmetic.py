"""Relations in which each number is in its place, but has been changed."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.checks.compare import numeric
from autograder.evidence.elements import Pair, Relation, leaves

Array = NDArray[np.float64]
Change = Callable[[Array], Any]

EACH = "Each wrong value is"
FACTORS = {
    -1: f"{EACH} the right one with the opposite sign. Is a minus missing, or a subtraction the "
    "wrong way round?",
    100: f"{EACH} 100 times the right one: a percentage, where a fraction is asked for.",
    0.01: f"{EACH} a hundredth of the right one: a fraction, where a percentage is asked for.",
    math.log(2): f"{EACH} 0.693 (ln 2) times the right one: natural logarithms, where base 2 is "
    "asked for.",
    math.log10(2): f"{EACH} 0.301 times the right one: logarithms to base 10, where base 2 is "
    "asked for.",
    1 / math.log(2): f"{EACH} 1.443 times the right one: logarithms to base 2, where natural ones "
    "are asked for.",
    1 / math.log(10): f"{EACH} 0.434 times the right one: logarithms to base 10, where natural "
    "ones are asked for.",
    2: f"{EACH} twice the right one. Is something counted twice, or a half left out?",
    0.5: f"{EACH} half the right one. Look for a factor of 2.",
}
OTHER_QUANTITIES: dict[str, Change] = {
    "1 minus the right one: that of the opposite event, or the other class.": lambda x: 1 - x,
    "1 divided by the right one. Is a fraction upside down?": lambda x: 1 / x,
    "the square of the right one. Is a square root missing?": np.square,
    "the square root of the right one.": np.sqrt,
    "e to the power of the right one. Is a logarithm missing?": np.exp,
    "the logarithm of the right one. Is an exp missing?": np.log,
    "the right one without its minus sign.": np.abs,
    "the right one less its fraction, as with `//`, `int` or an array of integers.": np.trunc,
    "the right one rounded down, as `//` does.": np.floor,
    "the right one rounded to a whole number.": np.round,
}


def changed_numbers(pairs: Sequence[Pair]) -> Iterator[Relation]:
    for factor, hint in FACTORS.items():
        yield Relation(hint, _after(partial(np.multiply, factor)), is_slip=True)
    for step, word in ((1, "high"), (-1, "low")):
        hint = f"{EACH} too {word} by exactly 1. Where does the counting start, and where stop?"
        yield Relation(hint, _after(partial(np.add, step)), is_slip=True)
    for words, change in OTHER_QUANTITIES.items():
        yield Relation(f"{EACH} {words}", _after(change), is_slip=change is not np.round)
    for places in range(1, 9):
        hint = f"{EACH} the right one, rounded. Return all the digits, and round only to print."
        yield Relation(hint, partial(_is_rounded, places), is_slip=places > 1)
    yield from _by_a_constant(pairs[0])
    yield from _by_a_size(pairs[0])


def _after(change: Change) -> Callable[[Pair], bool]:
    return lambda pair: pair.equals(_each_number(change, pair.want))


def _each_number(change: Change, value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _each_number(change, item) for key, item in value.items()}
    if not isinstance(value, tuple) and (array := numeric(value)) is not None:
        changed = change(array)
        return changed if isinstance(value, np.ndarray) else changed.tolist()
    if isinstance(value, list | tuple):
        return type(value)(_each_number(change, item) for item in value)
    return value


def _is_rounded(places: int, pair: Pair) -> bool:
    """Python and numpy may round a half differently."""
    ways = (partial(np.round, decimals=places), np.vectorize(lambda x: round(float(x), places)))
    return any(_after(way)(pair) for way in ways) if _ends_at(places, pair.got) else False


def _ends_at(places: int, value: Any) -> bool:
    return all(round(x, places) == x for x in leaves(value) if isinstance(x, float) and x == x)


def _by_a_constant(pair: Pair) -> Iterator[Relation]:
    got, want = pair.got, pair.want
    if isinstance(got, dict) and isinstance(want, dict):
        got = {key: got.get(key) for key in want}
    for one, right in zip(leaves(got), leaves(want), strict=False):
        if _is_ordinary(one) and _is_ordinary(right) and not math.isclose(one, right):
            factor, offset = one / right, one - right
            hint = f"{EACH} {factor:.4g} times the right one. Look for a constant in your formula."
            yield Relation(hint, _after(partial(np.multiply, factor)), is_slip=True, fitted=1)
            hint = f"{EACH} too {'high' if offset > 0 else 'low'} by {abs(offset):.4g}."
            yield Relation(hint, _after(partial(np.add, offset)), is_slip=True, fitted=1)
            return


def _is_ordinary(leaf: Any) -> bool:
    return isinstance(leaf, int | float) and 1e-7 < abs(leaf) < 1e100


def _by_a_size(pair: Pair) -> Iterator[Relation]:
    """A sum for a mean, or n for n - 1."""
    sizes: dict[str, Callable[[Any], Any]] = {
        "the length of": len,
        "the number of columns of": lambda value: value.shape[1],
        "the number of entries of": lambda value: value.size,
    }
    factors: dict[str, Callable[[int], float]] = {
        "n times the right one, where n is {}. Is a division missing?": lambda n: n,
        "n − 1 times the right one, where n is {}. Is a division missing?": lambda n: n - 1,
        "the right one divided by n, where n is {}.": lambda n: 1 / n,
        "n / (n − 1) times the right one, where n is {}. Which do you divide by?": (
            lambda n: n / (n - 1)
        ),
        "(n − 1) / n times the right one, where n is {}. Which do you divide by?": (
            lambda n: (n - 1) / n
        ),
    }

    def test(index: int, size: str, words: str, pair: Pair) -> bool:
        factor = factors[words](sizes[size](pair.seen.call.values[index]))
        return factor > 0 and _after(partial(np.multiply, factor))(pair)

    for index in range(len(pair.seen.call.values)):
        for size in sizes:
            for words in factors:
                hint = f"{EACH} {words.format(f'{size} argument {index + 1}')}"
                yield Relation(hint, partial(test, index, size, words), is_slip=True)


def scaled_or_moved(pairs: Sequence[Pair]) -> Iterator[Relation]:
    """By an amount that differs from call to call, row to row or column to column."""
    for axis, what in ((None, "result"), (1, "row"), (0, "column")):
        if any(_has_three_values(pair.want, axis) for pair in pairs):
            yield Relation(
                f"Each {what} has the right proportions, but the wrong scale. Look at what you "
                "divide or multiply it by.",
                partial(_fits, axis, np.divide, np.multiply),
            )
            yield Relation(
                f"Within each {what}, all values are off by the same amount. Is a term that they "
                "share left out, or added once too often?",
                partial(_fits, axis, np.subtract, np.add),
            )


def _table(value: Any, like: Any) -> Array:
    if isinstance(like, dict):
        value = [value[key] for key in like] if len(value) == len(like) else None
    if (array := numeric(value)) is None:
        raise TypeError
    return array


def _has_three_values(want: Any, axis: int | None) -> bool:
    """Any one value has a factor, and two share one often enough."""
    try:
        table = _table(want, want)
    except TypeError:
        return False
    if axis is not None and table.ndim != 2:
        return False
    groups = [table.ravel()] if axis is None else np.moveaxis(table, axis, 1)[:20]
    return any(
        len({round(x, 6) for x in each[:50].tolist() if _is_ordinary(x)}) > 2 for each in groups
    )


def _fits(axis: int | None, undo: np.ufunc, redo: np.ufunc, pair: Pair) -> bool:
    got, want = _table(pair.got, pair.want), _table(pair.want, pair.want)
    if got.shape != want.shape or not got.any():
        return False
    amounts = np.ma.masked_invalid(undo(got, want)).mean(axis, keepdims=True).filled(1)
    predicted = redo(want, amounts)
    is_wiped_out = undo is np.divide and not amounts.all()
    return not is_wiped_out and np.allclose(got, predicted, rtol=1e-6, atol=1e-9)
