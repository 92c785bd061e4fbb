"""Comparing a returned value with the expected one: kind, then shape, then values."""

import contextlib
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.checks.calls import show
from autograder.checks.verdicts import Wrong
from autograder.result import Cause
from autograder.sandbox.values import Column, Drawn, Handle, Instance, Opaque, in_order
from autograder.text import counted

NUMBER = bool | int | float | complex | np.number | np.bool_
SEQUENCE = (list, tuple, np.ndarray)
KINDS = (
    (type(None), "None"),
    (NUMBER, "a number"),
    (str, "a string"),
    (SEQUENCE, "a list, tuple or array"),
    (dict, "a dict"),
    (set | frozenset, "a set"),
    (Drawn, "a figure"),
)


def difference(
    got: Any, want: Any, *, rtol: float = 1e-6, atol: float = 1e-9, place: str = "the result"
) -> str | None:
    """The first difference in words, or None. Lists, tuples and arrays are interchangeable."""

    def within(inner_got: Any, inner_want: Any, *keys: Any) -> str | None:
        # Every complaint starts with its place, which is worth writing only if there is one.
        found = difference(inner_got, inner_want, rtol=rtol, atol=atol, place="")
        return found and f"{place.removeprefix('the ')}[{', '.join(map(show, keys))}]{found}"

    if isinstance(want, Column) and want.is_numbered:
        want = want.cells
    if isinstance(want, SEQUENCE):
        got = in_order(got)
    if kind_of(got) != kind_of(want):
        forgotten = " Is a `return` missing?" if got is None and place == "the result" else ""
        return f"{place} is {_described(got)}, but should be {kind_of(want)}.{forgotten}"
    if isinstance(want, Instance):
        for name, wanted in want.attributes.items():
            inner = f"{place.removeprefix('the ')}.{name}"
            if name not in got.attributes:
                return f"{place} has no attribute {name}."
            if not isinstance(wanted, Opaque) and (  # as a link back to a parent is
                found := difference(got.attributes[name], wanted, rtol=rtol, atol=atol, place=inner)
            ):
                return found
        return None
    if isinstance(want, dict):
        if (missing := next((key for key in want if key not in got), want)) is not want:
            return f"{place} has no key {show(missing)}."
        if (extra := next((key for key in got if key not in want), want)) is not want:
            return f"{place} has the key {show(extra, 60)}, which should not be there."
        return next(filter(None, (within(got[k], want[k], k) for k in want)), None)
    if isinstance(want, np.ndarray) and (array := numeric(got)) is not None:
        if array.shape != want.shape and (array.size or want.size):
            return f"{place} has shape {array.shape}, but should have shape {want.shape}."
        if want.dtype.kind in "biuf":
            close = _close(array.reshape(want.shape), want, rtol, atol)
            if close.all():
                return None
            index = tuple(map(int, np.unravel_index(close.argmin(), close.shape)))
            return within(np.asarray(got).real[index], want[index], *index)
    if isinstance(want, SEQUENCE):
        if len(got) != len(want):
            return f"{place} has {counted(len(got), 'item')}, but should have {len(want):,}."
        pairs = enumerate(zip(got, want, strict=True))
        return next(filter(None, (within(g, w, index) for index, (g, w) in pairs)), None)
    same = _same_number(got, want, rtol, atol) if isinstance(want, NUMBER) else got == want
    if same:
        return None
    is_nan = isinstance(got, float) and math.isnan(got)
    cause = " NaN comes from 0/0, 0 × inf or inf − inf." if is_nan else ""
    return f"{place} is {show(got, 80)}, but should be {show(want, 80)}.{cause}"


def same(got: Any, want: Any) -> bool:
    return not difference(got, want)


def kind_of(value: Any) -> str:
    if isinstance(value, Opaque | Instance):
        return f"an object of type {value.type_name}"
    for kind, name in KINDS:
        if isinstance(value, kind):
            return name
    return "a function" if isinstance(value, Handle) or callable(value) else type(value).__name__


def _described(value: Any) -> str:
    is_plain = isinstance(value, (NUMBER, str, dict, *SEQUENCE))
    return f"{kind_of(value)} ({show(value, 40)})" if is_plain else kind_of(value)


def _same_number(got: Any, want: Any, rtol: float, atol: float) -> bool:
    try:
        value, wanted = complex(got), complex(want).real
    except OverflowError:
        return False
    if abs(value.imag) > atol:
        return False
    if isinstance(want, int | np.integer):
        rtol = 1e-12  # a count of a million is not right when it is off by one
    if math.isnan(wanted):
        return math.isnan(value.real)
    return math.isclose(value.real, wanted, rel_tol=rtol, abs_tol=atol)


def _close(got: NDArray[Any], want: NDArray[Any], rtol: float, atol: float) -> NDArray[np.bool_]:
    rtol = rtol if want.dtype.kind == "f" else 1e-12
    with np.errstate(all="ignore"):
        return np.asarray(np.isclose(got, want.astype(float), rtol, atol, equal_nan=True))


def numeric(value: Any) -> NDArray[np.float64] | None:
    """`value` as an array of floats, or None if it is not one."""
    value = in_order(value)
    if not _holds_only_numbers(value):  # first, as numpy pads every string to the longest
        return None
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    # numpy.linalg.eig gives complex numbers whose imaginary parts are rounding errors.
    if array.dtype.kind == "c" and np.all(np.abs(array.imag) < 1e-9):
        array = array.real
    return array.astype(float) if array.dtype.kind in "biuf" else None


def _holds_only_numbers(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return set(map(type, value)) <= {int, float} or all(map(_holds_only_numbers, value))
    return isinstance(value, NUMBER | np.ndarray)


def unwanted(value: Any, complaint: str | None) -> Wrong:
    """For a value of the wrong kind."""
    return Wrong(complaint or "", Cause.NO_VALUE if value is None else None)


def as_number(value: Any, place: str = "the result") -> float:
    """`value` as a finite float. Anything else fails the check."""
    return float(as_array(value, (), place))


def as_array(
    value: Any, shape: tuple[int | None, ...], place: str = "the result", finite: bool = True
) -> NDArray[np.float64]:
    """`value` as an array of floats; None in `shape` is any length. Anything else fails."""
    array = numeric(value)
    wanted = f"an array of shape {shape}".replace("None", "any") if shape else "a number"
    if array is None:
        raise unwanted(value, f"{place} is {_described(value)}, but should be {wanted}.")
    if array.ndim != len(shape) or any(
        side not in (None, found) for side, found in zip(shape, array.shape, strict=True)
    ):
        raise AssertionError(f"{place} has shape {array.shape}, but should be {wanted}.")
    if finite and not np.isfinite(array).all():
        raise AssertionError(f"{place} holds NaN or an infinity.")
    return array


def as_list(value: Any, length: int | None = None, place: str = "the result") -> list[Any]:
    """A list, tuple or array as a list. Anything else fails the check."""
    if not isinstance(value := in_order(value), SEQUENCE):
        raise unwanted(value, difference(value, [], place=place))
    if length is not None and len(value) != length:
        found = counted(len(value), "item")
        raise AssertionError(f"{place} has {found}, but should have {length:,}.")
    return list(value)


def joined(value: Any) -> str | None:
    """A list, tuple or array of single characters as one string; None for anything else."""
    with contextlib.suppress(TypeError):
        if isinstance(value, SEQUENCE) and len(text := "".join(value)) == len(value) and all(value):
            return text
    return None
