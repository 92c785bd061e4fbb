"""A formula in stated symbols, and whether two are equal: they are if they agree at many points."""

import ast
import math
import re
from collections.abc import Iterator
from functools import lru_cache
from random import Random

from autograder.answers.arithmetic import Unreadable, evaluate
from autograder.answers.formula_grammar import spell_out
from autograder.answers.formula_tokens import tokens_of
from autograder.course.manifest import Answer

MAX_LENGTH, MAX_TOKENS = 300, 150
POINTS = 32
TOLERANCE = 1e-9
OPERAND = re.compile(r"P\(([\w,]+)(?:\|([\w,]+))?\)|\b\d[\d.]*(?:e[+-]\d+)?|[^\W\d]\w*+(?!\()")


class Formula(str):
    """As it was read, with every product and bracket spelt out."""

    answer: Answer

    def values(self) -> Iterator[float]:
        """At the same points for every formula. NaN where it has no value."""
        operands: dict[str, re.Match[str]] = {}

        def named(operand: re.Match[str]) -> str:
            name = f"operand{len(operands)}"
            operands[name] = operand
            return name

        tree = ast.parse(OPERAND.sub(named, self).replace("^", "**"), mode="eval")
        for point in range(POINTS):
            names = {name: _value(each, self.answer, point) for name, each in operands.items()}
            try:
                yield evaluate(tree, names)
            except (ArithmeticError, ValueError):
                yield math.nan

    def equals(self, key: "Formula") -> bool:
        """A key that has no value at one of the points equals nothing, not even itself."""
        true = list(key.values())
        if not all(map(math.isfinite, true)):
            return False
        # Where the key is 0, an equal form may be left with a rounding error.
        near_zero = TOLERANCE * min(filter(None, map(abs, true)), default=1)
        return all(
            math.isclose(given, wanted, rel_tol=TOLERANCE, abs_tol=near_zero)
            for given, wanted in zip(self.values(), true, strict=True)
        )


def read_formula(text: str, answer: Answer) -> Formula:
    """Of `name = working = result`, the result."""
    if len(text) > MAX_LENGTH:
        raise Unreadable(f"which is longer than {MAX_LENGTH} characters.")
    result = re.split(r"(?<![<>!])[=≈](?![^(]*\))", text)[-1].rstrip(". ")
    tokens = list(tokens_of(result, answer))
    if len(tokens) > MAX_TOKENS:
        raise Unreadable(f"which has more than {MAX_TOKENS} numbers, symbols and signs.")
    formula = Formula(spell_out(tokens))
    formula.answer = answer
    return formula


def _value(operand: re.Match[str], answer: Answer, point: int) -> float:
    text = operand[0]
    if operand[1]:
        # As a ratio of joint probabilities, so that P(a) P(b|a) equals P(a,b).
        given = operand[2].split(",") if operand[2] else []
        return _joint([*operand[1].split(","), *given], point) / _joint(given, point)
    if text in answer.symbols:
        least, most = answer.symbols[text]
        if text in answer.whole:
            return float(math.floor(least + _share(text, point) * (most - least + 1)))
        return least + _share(text, point) * (most - least)
    return {"e": math.e, "pi": math.pi}.get(text) or float(text)


def _joint(variables: list[str], point: int) -> float:
    return _share(",".join(sorted(set(variables))), point) if variables else 1


@lru_cache(maxsize=4096)
def _share(name: str, point: int) -> float:
    """Between 0 and 1, and clear of both, where rounding errors grow."""
    return 0.001 + 0.998 * Random(f"{name} {point}").random()
