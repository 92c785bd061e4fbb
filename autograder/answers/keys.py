"""The key, clear of rounding noise, and what counts as right by it."""

import math
from collections.abc import Mapping

from autograder.answers.entries import Formula, Reading, Value, read_answers, values_of
from autograder.answers.tokens import NUMBER
from autograder.course.manifest import Answer

TOLERANCE = 1e-9
LEAST_NOISE, MOST_NOISE = 1e-21, 1e-13  # of sums whose terms are from about 1e-5 to 500
TINY = 1e-10


def read_key(text: str, asked: Mapping[str, Answer]) -> dict[str, Value]:
    """The answers that can be read. 2.77556e-17 is 0, and 31.999999999999996 is 32."""
    readings = read_answers(text, asked)
    key = values_of(readings)
    for name, value in key.items():
        if may_be_noise(readings[name]):
            key[name] = 0.0
        elif isinstance(value, float) and math.isclose(value, round(value), rel_tol=1e-13):
            key[name] = float(round(value))
    return key


def is_tiny(key: Reading) -> bool:
    """Arithmetic, such as 2^-55, is left out: in the grammar, terms that cancel leave no noise."""
    is_bare = NUMBER.fullmatch(key.typed.lstrip("+-"))
    return bool(is_bare) and isinstance(key.value, float) and 0 < abs(key.value) < TINY


def may_be_noise(key: Reading) -> bool:
    return is_tiny(key) and _looks_like_noise(float(key.value or 0))


def _looks_like_noise(value: float) -> bool:
    """Floats that should cancel leave only their last few bits: a few times a power of two.

    To six figures, about one in a thousand other numbers of that size looks the same.
    """
    mantissa, exponent = math.frexp(value)
    nearest = math.ldexp(round(mantissa * 2**8), exponent - 8)
    return LEAST_NOISE < abs(value) < MOST_NOISE and f"{nearest:.6g}" == f"{value:.6g}"


def right_keys(
    given: Mapping[str, Value], true: Mapping[str, Value], asked: Mapping[str, Answer]
) -> set[str]:
    """An answer whose key is missing is not right."""
    return {k for k in given.keys() & true.keys() if is_right(given[k], true[k], asked[k].within)}


def is_right(given: Value, true: Value, within: float = 0) -> bool:
    """Whole numbers exactly; others to the third significant figure, rounded or cut short."""
    if isinstance(given, Formula) and isinstance(true, Formula):
        return _agree(given.values, true.values)
    if isinstance(given, str) or isinstance(true, str):
        return given == true
    if true == 0:
        return given == 0 or _looks_like_noise(given)
    if within:
        return abs(given - true) <= within * abs(true)
    if true.is_integer():
        return math.isclose(given, true, rel_tol=TOLERANCE)
    return abs(given - true) < _unit(true, figure=3) * (1 - 1e-6)


def is_right_to_two_figures(given: Value, true: Value) -> bool:
    """Rounded or cut short. A count has to be exact."""
    if isinstance(given, str) or isinstance(true, str) or true.is_integer():
        return False
    unit = _unit(true, figure=2)
    is_cut_short = math.isclose(given, math.trunc(true / unit) * unit)
    # 0.125 may be rounded to 0.12 or to 0.13.
    return is_cut_short or abs(float(f"{given:.2g}") - true) <= unit * (0.5 + 1e-9)


def _unit(value: float, figure: int) -> float:
    return 10.0 ** (math.floor(math.log10(abs(value))) + 1 - figure)


def _agree(given: tuple[float, ...], true: tuple[float, ...]) -> bool:
    """A key that has no value at one of the points equals nothing, not even itself."""
    # Where the key is 0, an equal form may be left with a rounding error.
    near_zero = TOLERANCE * min(filter(None, map(abs, true)), default=1)
    return all(
        math.isfinite(wanted) and math.isclose(got, wanted, rel_tol=TOLERANCE, abs_tol=near_zero)
        for got, wanted in zip(given, true, strict=True)
    )
