"""Relations in which the right values are there, but too few, too many or in other places."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.checks.calls import show
from autograder.checks.compare import SEQUENCE, kind_of, numeric, same
from autograder.evidence.elements import (
    ENOUGH_WEIGHT,
    WHOLE,
    Element,
    Pair,
    Relation,
    elements_of,
    weight_of,
)

ONE_PASS = "Is `return` inside the loop, or is the result started afresh in each pass?"
KEY_FORMS: dict[str, Callable[[Any], Any]] = {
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


def rearranged(pairs: Sequence[Pair]) -> Iterator[Relation]:
    if pairs[0].element is not WHOLE:
        for other in elements_of([pair.seen for pair in pairs]):
            hint = f"It holds what belongs in result[{show(other.key)}]."
            yield Relation(hint, partial(_is_element, other), is_slip=True)
    if all(isinstance(pair.want, dict) for pair in pairs):
        yield from _of_dicts()
    elif all(isinstance(pair.want, (*SEQUENCE, str)) for pair in pairs):
        yield from _in_other_places(pairs)
        if any(len(pair.want) > 2 for pair in pairs):
            yield from _of_another_length()
        if any(len(pair.want) > 3 for pair in pairs):
            yield from _shifted()
    yield Relation(
        "The right values are there, in another shape. Compare the brackets of the two.",
        lambda p: (
            _array(p.got).shape != _array(p.want).shape
            and same(_array(p.got).ravel(), _array(p.want).ravel())
        ),
        is_slip=True,
    )


def _in_other_places(pairs: Sequence[Pair]) -> Iterator[Relation]:
    yield Relation(
        "The result is the right one transposed: its rows should be its columns.",
        lambda p: p.equals(_array(p.want).T),
        is_slip=True,
    )
    yield Relation(
        "The result is the right one in reverse order.",
        lambda p: p.equals(p.want[::-1]),
        is_slip=True,
    )
    yield Relation(
        "Each item or row of your result includes those before it. Where do you start afresh?",
        lambda p: p.equals(np.cumsum(_array(p.want), axis=0)),
        is_slip=True,
    )
    tables = [
        table for pair in pairs if (table := numeric(pair.want)) is not None and table.ndim == 2
    ]
    if any(min(table.shape) > 1 for table in tables):
        yield Relation(
            "The right columns are there, in another order. Which order does the handout give?",
            lambda p: _same_rows(_array(p.got).T, _array(p.want).T),
        )
        yield Relation(
            "The right rows are there, in another order.",
            lambda p: _same_rows(_array(p.got), _array(p.want)),
        )
        yield Relation(
            "All the rows of your result are alike. `[row] * n` repeats one and the same list, "
            "and so does appending it again and again. If it is not that, look for an index that "
            "never changes.",
            lambda p: _are_alike(list(_array(p.got))) and not _are_alike(list(_array(p.want))),
        )
        yield Relation(
            "All the columns of your result are alike. Does a sum lack its `axis`, or does an "
            "index never change?",
            lambda p: _are_alike(list(_array(p.got).T)) and not _are_alike(list(_array(p.want).T)),
        )
    if any(len(set(map(str, pair.want[:50]))) > 2 for pair in pairs):
        yield Relation(
            "The right items are there, in another order. Which order does the handout ask for?",
            lambda p: len(p.got) == len(p.want) and same(sorted(p.got), sorted(p.want)),
        )


def _of_another_length() -> Iterator[Relation]:
    ends = (
        ("last", np.s_[:-1], "`range(a, b)` and `x[a:b]` stop before b."),
        ("first", np.s_[1:], "Python counts from 0."),
    )
    for end, rest, advice in ends:
        for what, part in (("item", rest), ("column", np.s_[:, rest])):
            yield Relation(
                f"The result is right, except that its {end} {what} is missing. {advice}",
                partial(_lacks, part),
                is_slip=True,
            )
            yield Relation(
                f"The result is right, except that its {end} {what} should not be there.",
                partial(_exceeds, part),
                is_slip=True,
            )
    for end, index in (("first", 0), ("last", -1)):
        hint = f"The result holds only the {end} item of the right one. {ONE_PASS}"
        yield Relation(hint, partial(_holds_only, index))
    yield Relation(
        "Before each right item, your result has others that should not be there. Is it added to "
        "inside an inner loop, where once after that loop is meant?",
        lambda p: (n := len(p.got) // len(p.want)) > 1 and same(p.got[n - 1 :: n], p.want),
    )
    yield Relation(
        "The result is right as far as it goes, but it stops too soon. Where does your loop end?",
        lambda p: 0 < len(p.got) < len(p.want) and p.equals(p.want[: len(p.got)]),
    )
    yield Relation(
        "The result starts as it should, but it goes on too long. Where should it stop?",
        lambda p: len(p.got) > len(p.want) and same(p.got[: len(p.want)], p.want),
    )


def _shifted() -> Iterator[Relation]:
    yield Relation(
        "The right values are there, but each comes one place too late.",
        lambda p: same(p.got[1:], p.want[:-1]),
        is_slip=True,
    )
    yield Relation(
        "The right values are there, but each comes one place too early.",
        lambda p: same(p.got[:-1], p.want[1:]),
        is_slip=True,
    )
    for end, rest in (("last", np.s_[:-1]), ("first", np.s_[1:])):
        yield Relation(
            f"Only the {end} item or row is wrong. Does your loop reach it?",
            partial(lambda rest, p: same(p.got[rest], p.want[rest]), rest),
        )


def _of_dicts() -> Iterator[Relation]:
    for words, form in KEY_FORMS.items():
        hint = f"The values are right, but the keys are {words}."
        yield Relation(hint, partial(_has_keys, form), is_slip=True)
    yield Relation(
        "The entries are right, but there are others too, for things that never occur.",
        lambda p: same({k: v for k, v in p.got.items() if k in p.want or v}, p.want),
        is_slip=True,
    )
    yield Relation(
        "The entries that you have are right, but some keys are missing.",
        lambda p: p.got and _is_table(p.want) and p.equals({key: p.want[key] for key in p.got}),
    )
    yield Relation(
        "The right entries are there, beside some keys that should not be.",
        lambda p: _is_table(p.got) and same({key: p.got[key] for key in p.want}, p.want),
    )
    yield Relation(
        "Every key has the same list or dict. Is one object shared by all of them, as it is after "
        "`dict.fromkeys(keys, {})`, or when it is made before the loop?",
        lambda p: (
            all(isinstance(value, list | dict) for value in p.got.values())
            and _are_alike(list(p.got.values()))
            and not _are_alike(list(p.want.values()))
        ),
    )


def _array(value: Any) -> NDArray[np.float64]:
    if (array := numeric(value)) is None:
        raise TypeError
    return array


def _part(value: Any, part: Any) -> Any:
    return _array(value)[part] if isinstance(part, tuple) else value[part]


def _is_table(entries: dict[Any, Any]) -> bool:
    """And no record, such as a node of a tree, whose keys say what kind of thing it is."""
    return len(set(map(kind_of, entries.values()))) == 1


def _is_element(other: Element, pair: Pair) -> bool:
    return pair.equals(other.of(pair.seen.expected))


def _lacks(part: Any, pair: Pair) -> bool:
    return pair.equals(_part(pair.want, part))


def _exceeds(part: Any, pair: Pair) -> bool:
    return same(_part(pair.got, part), pair.want)


def _holds_only(index: int, pair: Pair) -> bool:
    """By itself, in a list, or among rows that are still zero."""
    if pair.equals(item := pair.want[index]) or pair.equals([item]):
        return True
    unfilled = np.zeros_like(_array(pair.want))
    unfilled[index] = item
    return pair.equals(unfilled)


def _same_rows(got: NDArray[np.float64], want: NDArray[np.float64]) -> bool:
    return got.shape == want.shape and same(*(a[np.lexsort(a.round(7).T)] for a in (got, want)))


def _are_alike(items: list[Any]) -> bool:
    return len(items) > 1 and all(len(item) and same(item, items[0]) for item in items)


def _has_keys(form: Callable[[Any], Any], pair: Pair) -> bool:
    return pair.equals({form(key): value for key, value in pair.want.items()})


def partly_right(pairs: Sequence[Pair]) -> Iterator[Relation]:
    """Where the wrong values are. That is easy to meet by chance, so the rest has to be telling."""
    tables = [(numeric(pair.got), numeric(pair.want)) for pair in pairs]
    alike = [(a, b) for a, b in tables if a is not None and b is not None and a.shape == b.shape]
    if len(alike) < len(pairs) or not all(want.ndim and want.size for _, want in alike):
        return
    got, want = alike[-1]  # the largest
    is_filled = np.count_nonzero(got) >= np.count_nonzero(want) / 3
    if is_filled and weight_of(np.unique(a) for a, _ in alike) > 2 * ENOUGH_WEIGHT:
        yield Relation(
            "Wherever your result is wrong, it is 0, and the rest is right. Is every place filled "
            "in? Look at where each loop starts and ends, and at what is indented under it.",
            lambda p: same(p.got, np.where(numeric(p.got) == 0, 0, p.want)),
        )
    if weight_of(b[0] for _, b in alike) >= 2 * ENOUGH_WEIGHT and not same(got[-1], got[0]):
        yield Relation(
            "The first item or row of your result is always right, and later ones are not. Does "
            "one pass of a loop leave something behind that changes the next?",
            lambda p: same(p.got[0], p.want[0]),
        )
