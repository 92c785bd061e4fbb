"""How wrong values relate to the right ones, where that is the same in every failing case.

A relation is a hint and a test of one case. A slip is one that fixes every value, and so shows that
the idea is right. A test may raise on values of another kind than it speaks of.
"""

import contextlib
import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from autograder.checks.calls import Call, show
from autograder.checks.compare import SEQUENCE, kind_of, numeric, same
from autograder.evidence.coincidence import ENOUGH_WEIGHT, leaves, weight_of
from autograder.evidence.observations import Observation, common_keys, wrong_values

Cases = Sequence[Observation]
Change = Callable[[Any], Any]

MUCH = 0.25  # of the calls. With so many right, the fault is in a special case and not the formula
EACH = "Each wrong value is"
ROUNDED = f"{EACH} the right one, rounded. Return all the digits, and round only to print."
FACTORS = {
    -1: "the right one with the opposite sign. Is a minus missing, or a subtraction the wrong way "
    "round?",
    100: "100 times the right one: a percentage, where a fraction is asked for.",
    0.01: "a hundredth of the right one: a fraction, where a percentage is asked for.",
    math.log(2): "0.693 (ln 2) times the right one: natural logarithms, where base 2 is asked for.",
    math.log10(2): "0.301 times the right one: logarithms to base 10, where base 2 is asked for.",
    1 / math.log(2): "1.443 times the right one: logarithms to base 2, and not natural ones.",
    1 / math.log(10): "0.434 times the right one: logarithms to base 10, and not natural ones.",
    2: "twice the right one. Is something counted twice, or a half left out?",
    0.5: "half the right one. Look for a factor of 2.",
}
CHANGED_NUMBERS: dict[str, Change] = {
    **{words: partial(np.multiply, factor) for factor, words in FACTORS.items()},
    "too high by exactly 1. Where does the counting start, and where stop?": lambda x: x + 1,
    "too low by exactly 1. Where does the counting start, and where stop?": lambda x: x - 1,
    "1 minus the right one: that of the opposite event, or the other class.": lambda x: 1 - x,
    "1 divided by the right one. Is a fraction upside down?": lambda x: 1 / x,
    "the square of the right one. Is a square root missing?": np.square,
    "the square root of the right one.": np.sqrt,
    "e to the power of the right one. Is a logarithm missing?": np.exp,
    "the logarithm of the right one. Is an exp missing?": np.log,
    "the right one without its minus sign.": np.abs,
    "the right one less its fraction, as with `//`, `int` or an array of integers.": np.trunc,
    "the right one rounded down, as `//` does.": np.floor,
}
SIZES: dict[str, Change] = {
    "the length of": len,
    "the number of columns of": lambda value: value.shape[1],
    "the number of entries of": lambda value: value.size,
}
FACTORS_BY_SIZE: dict[str, Change] = {  # a sum for a mean, or n for n - 1
    "n times the right one, where n is {}. Is a division missing?": lambda n: n,
    "n − 1 times the right one, where n is {}. Is a division missing?": lambda n: n - 1,
    "the right one divided by n, where n is {}.": lambda n: 1 / n,
    "n / (n − 1) times the right one, where n is {}. What is your divisor?": lambda n: n / (n - 1),
    "(n − 1) / n times the right one, where n is {}. What is your divisor?": lambda n: (n - 1) / n,
}
MOVED_ITEMS: dict[str, Change] = {
    "The result is the right one transposed: its rows should be its columns.": (
        lambda want: _array(want).T
    ),
    "The result is the right one in reverse order.": lambda want: want[::-1],
    "Each item or row of your result includes those before it. Where do you start afresh?": (
        lambda want: _array(want).cumsum(axis=0)
    ),
}
CHANGED_KEYS: dict[str, Change] = {
    "tuples, where strings are asked for": tuple,
    "strings, where tuples are asked for": "".join,
    "in capitals": str.upper,
    "in small letters": str.lower,
    "strings, where they should not be": str,
    "a list's printed form, where its letters should be joined": lambda key: str(list(key)),
    "numbers, where strings are asked for": int,
    "too high by 1": lambda key: key + 1,
    "too low by 1": lambda key: key - 1,
}
ALL_BUT = {  # an end, the rest, and what to know if that end is missing
    "last": (np.s_[:-1], "`range(a, b)` and `x[a:b]` stop before b."),
    "first": (np.s_[1:], "Python counts from 0."),
}


class Relation(NamedTuple):
    hint: str
    test: Callable[[Observation], Any]
    is_slip: bool = False
    fitted: int = 0  # how many numbers were chosen to make it hold

    def holds(self, seen: Observation) -> bool:
        with contextlib.suppress(Exception), np.errstate(all="ignore"):
            return bool(self.test(seen))
        return False


_slip = partial(Relation, is_slip=True)


def relations_in(seen: Cases) -> dict[Any, Relation | None]:
    """That of the whole value, under None; or else each wrong element's, under its key."""
    wrong = wrong_values(seen)
    if not wrong or any(isinstance(each.expected, Call) for each in wrong):  # many values are right
        return {}
    whole, keys = _first_that_holds(seen, None, []), common_keys(wrong)
    all_in_elements = all(any(each.element(key).complaint for key in keys) for each in wrong)
    if (whole and (whole.is_slip or isinstance(wrong[0].expected, dict))) or not all_in_elements:
        return {None: whole}
    at_fault = [key for key in keys if any(each.element(key).complaint for each in wrong)]
    return {key: _first_that_holds(seen, key, keys) for key in at_fault}


def _first_that_holds(wholes: Cases, key: Any, keys: list[Any]) -> Relation | None:
    """Wherever the element is wrong, and by no coincidence. Slips go first."""
    seen = [each.element(key) for each in wholes]
    wrong = wrong_values(seen)
    if weight_of(each.got for each in wrong) <= 1:
        return None
    # A call is right only if it is so in every check, as each may look at another aspect.
    calls = {each.call.digest: each for each in seen if not each.call.is_derived}
    right = [calls[c] for c in calls.keys() - {each.call.digest for each in seen if each.is_wrong}]
    relations = [
        _slip(f"It holds what belongs in result[{show(other)}].", partial(_is_element, other))
        for other in keys
    ]
    relations += [*_rearranged(wrong), *_changed_numbers(wrong[0]), *_partly_right(wrong)]
    for relation in sorted(relations, key=lambda each: not each.is_slip):
        if all(map(relation.holds, wrong)):
            # A slip may leave a value right, as a factor does 0.
            against = [each for each in right if not (relation.is_slip and relation.holds(each))]
            weight = weight_of((each.expected for each in wrong), relation.fitted)
            if weight >= ENOUGH_WEIGHT and len(against) < MUCH * len(calls):
                return relation
    return None


def _changed_numbers(first: Observation) -> Iterator[Relation]:
    for words, change in CHANGED_NUMBERS.items():
        yield _slip(f"{EACH} {words}", partial(_each_is, change))
    yield Relation(f"{EACH} the right one rounded to a whole number.", partial(_each_is, np.round))
    for places in range(1, 9):
        yield Relation(ROUNDED, partial(_is_rounded, places), is_slip=places > 1)
    got, want = first.got, first.expected
    if isinstance(got, dict) and isinstance(want, dict):
        got = {key: got.get(key) for key in want}
    for one, right in zip(leaves(got), leaves(want), strict=False):
        if _is_ordinary(one) and _is_ordinary(right) and not math.isclose(one, right):
            factor, offset = one / right, one - right
            hint = f"{EACH} {factor:.4g} times the right one. Look for a constant in your formula."
            yield _slip(hint, partial(_each_is, partial(np.multiply, factor)), fitted=1)
            hint = f"{EACH} too {'high' if offset > 0 else 'low'} by {abs(offset):.4g}."
            yield _slip(hint, partial(_each_is, partial(np.add, offset)), fitted=1)
            break
    for index, size, words in product(range(len(first.call.values)), SIZES, FACTORS_BY_SIZE):
        hint = f"{EACH} {words.format(f'{size} argument {index + 1}')}"
        yield _slip(hint, partial(_is_scaled_by_size, index, SIZES[size], FACTORS_BY_SIZE[words]))


def _rearranged(wrong: Cases) -> Iterator[Relation]:
    """Short results are like each other by chance, so each relation needs a long enough one."""
    wanted = [each.expected for each in wrong]
    if all(isinstance(want, dict) for want in wanted):
        yield from _of_dicts()
    elif all(isinstance(want, (*SEQUENCE, str)) for want in wanted):
        for hint, change in MOVED_ITEMS.items():
            yield _slip(hint, partial(_is, change))
        if any(t is not None and t.ndim == 2 and min(t.shape) > 1 for t in map(numeric, wanted)):
            yield from _of_tables()
        if any(len(set(map(str, want[:50]))) > 2 for want in wanted):
            hint = "The right items are there, in another order. Which order does the handout give?"
            yield Relation(hint, partial(_alike_after, sorted))
        if max(map(len, wanted)) > 2:
            yield from _of_another_length()
        if max(map(len, wanted)) > 3:
            hint = "The right values are there, but each comes one place too"
            yield _slip(f"{hint} late.", lambda s: same(s.got[1:], s.expected[:-1]))
            yield _slip(f"{hint} early.", lambda s: same(s.got[:-1], s.expected[1:]))
            for end, (rest, _) in ALL_BUT.items():
                hint = f"Only the {end} item or row is wrong. Does your loop reach it?"
                yield Relation(hint, partial(_alike_after, itemgetter(rest)))
    yield _slip(
        "The right values are there, in another shape. Compare the brackets of the two.",
        _is_reshaped,
    )


def _of_tables() -> Iterator[Relation]:
    for what, axis in (("columns", 1), ("rows", 0)):
        hint = f"The right {what} are there, in another order. Which order does the handout give?"
        yield Relation(hint, partial(_alike_after, partial(_in_order, axis)))
    yield Relation(
        "All the rows of your result are alike. `[row] * n` repeats one and the same list, and so "
        "does appending it again and again. If it is not that, look for an index that never "
        "changes.",
        partial(_repeats, _array),
    )
    yield Relation(
        "All the columns of your result are alike. Does a sum lack its `axis`, or does an index "
        "never change?",
        partial(_repeats, lambda value: _array(value).T),
    )


def _of_another_length() -> Iterator[Relation]:
    for end, (rest, advice) in ALL_BUT.items():
        for what, cut in (("item", itemgetter(rest)), ("column", partial(_columns, rest))):
            hint = f"The result is right, except that its {end} {what}"
            yield _slip(f"{hint} is missing. {advice}", partial(_is, cut))
            yield _slip(f"{hint} should not be there.", partial(_exceeds, cut))
    yield Relation(
        "Before each right item, your result has others that should not be there. Is it added to "
        "inside an inner loop, where once after that loop is meant?",
        lambda s: (n := len(s.got) // len(s.expected)) > 1 and same(s.got[n - 1 :: n], s.expected),
    )
    yield Relation(
        "The result is right as far as it goes, but it stops too soon. Where does your loop end?",
        lambda s: 0 < len(s.got) < len(s.expected) and s.agrees(s.expected[: len(s.got)]),
    )
    yield Relation(
        "The result starts as it should, but it goes on too long. Where should it stop?",
        lambda s: len(s.got) > len(s.expected) and same(s.got[: len(s.expected)], s.expected),
    )


def _of_dicts() -> Iterator[Relation]:
    for words, form in CHANGED_KEYS.items():
        yield _slip(f"The values are right, but the keys are {words}.", partial(_has_keys, form))
    yield _slip(
        "The entries are right, but there are others too, for things that never occur.",
        lambda s: same({k: v for k, v in s.got.items() if k in s.expected or v}, s.expected),
    )
    yield Relation("The entries are right, but some keys are missing or extra.", _agrees_on_keys)
    yield Relation(
        "Every key has the same list or dict. Is one object shared by all of them, as it is after "
        "`dict.fromkeys(keys, {})`, or when it is made before the loop?",
        partial(_repeats, lambda d: [v if isinstance(v, list | dict) else () for v in d.values()]),
    )


def _partly_right(wrong: Cases) -> Iterator[Relation]:
    """These are easy to meet by chance, so the values have to be telling."""
    try:
        got = [_array(each.got, each.expected) for each in wrong]
        want = [_array(each.expected, each.expected) for each in wrong]
    except (TypeError, LookupError):
        return
    if [each.shape for each in got] != [each.shape for each in want]:
        return
    for axis, what in ((None, "result"), (1, "row"), (0, "column")):
        if any(_has_three_values(each, axis) for each in want):
            hint = f"Each {what} has the right proportions, but the wrong scale. Look at what you "
            yield Relation(f"{hint}divide or multiply it by.", partial(_differs_by, axis, True))
            yield Relation(
                f"Within each {what}, all values are off by the same amount. Is a term that they "
                "share left out, or added once too often?",
                partial(_differs_by, axis, False),
            )
    if isinstance(wrong[0].expected, dict) or not all(each.ndim and each.size for each in want):
        return
    is_filled = np.count_nonzero(got[-1]) >= np.count_nonzero(want[-1]) / 3  # in the largest case
    if is_filled and weight_of(map(np.unique, got)) > 2 * ENOUGH_WEIGHT:
        yield Relation(
            "Wherever your result is wrong, it is 0, and the rest is right. Is every place filled "
            "in? Look at where each loop starts and ends, and at what is indented under it.",
            lambda s: same(s.got, np.where(numeric(s.got) == 0, 0, s.expected)),
        )
    if weight_of(w[0] for w in want) >= 2 * ENOUGH_WEIGHT and not same(got[-1][-1], got[-1][0]):
        yield Relation(
            "The first item or row of your result is always right, and later ones are not. Does "
            "one pass of a loop leave something behind that changes the next?",
            partial(_alike_after, itemgetter(0)),
        )


def _is(change: Change, seen: Observation) -> bool:
    return seen.agrees(change(seen.expected))


def _exceeds(cut: Change, seen: Observation) -> bool:
    return same(cut(seen.got), seen.expected)


def _alike_after(change: Change, seen: Observation) -> bool:
    return same(change(seen.got), change(seen.expected))


def _is_element(key: Any, seen: Observation) -> bool:
    return seen.agrees(seen.whole.expected[key]) if seen.whole else False


def _is_reshaped(seen: Observation) -> bool:
    got, want = _array(seen.got), _array(seen.expected)
    return got.shape != want.shape and same(got.ravel(), want.ravel())


def _has_keys(form: Change, seen: Observation) -> bool:
    return seen.agrees({form(key): value for key, value in seen.expected.items()})


def _agrees_on_keys(seen: Observation) -> bool:
    """Not of a record, such as a node of a tree, whose keys say what kind of thing it is."""
    fewer, more = sorted((seen.got, seen.expected), key=len)
    is_table = len(set(map(kind_of, more.values()))) == 1
    return is_table and 0 < len(fewer) < len(more) and same({k: more[k] for k in fewer}, fewer)


def _each_is(change: Change, seen: Observation) -> bool:
    def changed(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: changed(item) for key, item in value.items()}
        if not isinstance(value, tuple) and (array := numeric(value)) is not None:
            return change(array) if isinstance(value, np.ndarray) else change(array).tolist()
        return type(value)(map(changed, value)) if isinstance(value, list | tuple) else value

    return _is(changed, seen)


def _is_rounded(places: int, seen: Observation) -> bool:
    """Python and numpy may round a half differently."""
    ways = (partial(np.round, decimals=places), np.vectorize(lambda x: round(float(x), places)))
    floats = (x for x in leaves(seen.got) if isinstance(x, float) and x == x)
    return all(round(x, places) == x for x in floats) and any(_each_is(way, seen) for way in ways)


def _is_scaled_by_size(index: int, size: Change, factor_for: Change, seen: Observation) -> bool:
    factor = factor_for(size(seen.call.values[index]))
    return factor > 0 and _each_is(partial(np.multiply, factor), seen)


def _differs_by(axis: int | None, is_factor: bool, seen: Observation) -> bool:
    """By an amount that is the same along the axis."""
    got, want = _array(seen.got, seen.expected), _array(seen.expected, seen.expected)
    amounts = np.ma.masked_invalid(got / want if is_factor else got - want)
    amount = amounts.mean(axis, keepdims=True).filled(1)
    predicted = want * amount if is_factor else want + amount
    is_wiped_out = not got.any() or (is_factor and not amount.all())
    return not is_wiped_out and got.shape == want.shape and np.allclose(got, predicted, 1e-6, 1e-9)


def _repeats(parts_of: Change, seen: Observation) -> bool:
    def are_alike(parts: Any) -> bool:
        return len(parts) > 1 and all(len(part) and same(part, parts[0]) for part in parts)

    return are_alike(parts_of(seen.got)) and not are_alike(parts_of(seen.expected))


def _has_three_values(table: Any, axis: int | None) -> bool:
    """Any one value has a factor, and two share one often enough."""
    if axis is not None and table.ndim != 2:
        return False
    groups = [table.ravel()] if axis is None else np.moveaxis(table, axis, 1)[:20]
    return any(len({round(x, 6) for x in g[:50].tolist() if _is_ordinary(x)}) > 2 for g in groups)


def _is_ordinary(leaf: Any) -> bool:
    return isinstance(leaf, int | float) and 1e-7 < abs(leaf) < 1e100


def _array(value: Any, like: Any = None) -> Any:
    """If it is to be `like` a dict, its values are taken in that one's order."""
    if isinstance(like, dict):
        value = [value[key] for key in like] if len(value) == len(like) else None
    if (array := numeric(value)) is None:
        raise TypeError
    return array


def _columns(which: slice, table: Any) -> Any:
    return _array(table)[:, which]


def _in_order(axis: int, table: Any) -> Any:
    rows = np.moveaxis(_array(table), axis, 0)
    return rows[np.lexsort(rows.round(7).T)]
