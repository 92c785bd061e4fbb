"""The one grammar: a number is a formula with no symbols. What has two meanings is refused."""

import math
import operator
import re
from collections.abc import Callable
from functools import lru_cache
from random import Random
from typing import NamedTuple

from autograder.answers.tokens import Token, Unreadable, ambiguous, tokens_of
from autograder.course.manifest import Answer

MAX_TOKENS = 150
POINTS = 32  # at which a formula is worked out
BRACKETS = {"(": ")", "[": "]", "{": "}"}
CONSTANTS = {"e": math.e, "pi": math.pi}
FUNCTIONS: dict[str, Callable[[float], float]] = {
    "ln": math.log,
    "log2": math.log2,
    "log10": math.log10,
    "exp": math.exp,
    "sqrt": math.sqrt,
}
# As a Term's text has them. A range runs upwards, so as a difference it would be negative.
BOUND = r"-?[\d.]+(?:e[-+]\d+)?(?:%| / [\d.]+| \* 10\^-?\d+)?"
RANGE = re.compile(rf"{BOUND} - {BOUND}|\({BOUND} - {BOUND}\)(?:%| \* 10\^-?\d+)?")


def _add(a: float, b: float) -> float:
    """Terms that cancel leave 0, and not their rounding errors."""
    return 0.0 if math.isclose(a, -b, rel_tol=1e-14) else a + b


OPERATORS: dict[str, Callable[[float, float], float]] = {
    "+": _add,
    "-": lambda a, b: _add(a, -b),
    "*": operator.mul,
    "/": operator.truediv,
}


class Term(NamedTuple):
    text: str  # with every product and bracket spelt out: 2p[1 - p] is 2 * p * (1 - p)
    values: tuple[float, ...]  # at the same points in every formula. NaN where it has none


def parse(text: str, answer: Answer) -> Term:
    tokens = list(tokens_of(text, answer))
    if len(tokens) > MAX_TOKENS:
        raise Unreadable(f"has more than {MAX_TOKENS} numbers, symbols and signs.", "nonsense")
    term = _Parser(tokens, answer).whole()
    if not answer.is_formula and RANGE.fullmatch(term.text) and term.values[0] < 0:
        raise Unreadable(f"could mean a range, or {term.values[0]:.6g}. Type one number.")
    return term


class _Parser:
    """Each method takes one part of the answer from the tokens, and works it out."""

    def __init__(self, tokens: list[Token], answer: Answer) -> None:
        self.left, self.answer = tokens[::-1], answer

    @property
    def next(self) -> Token:
        return self.left[-1]

    @property
    def is_at_factor(self) -> bool:
        return self.next.kind not in ("sign", "end") or self.next.text in BRACKETS

    def take(self, *signs: str) -> str:
        return self.left.pop().text if self.next.kind == "sign" and self.next.text in signs else ""

    def close(self, closing: str) -> None:
        if (text := self.left.pop().text) in ("in", "%", "^"):
            raise Unreadable(f'is unclear at "{text}". Use + - * / ^ and brackets.')
        if text != closing:
            raise Unreadable("has brackets that do not match.")

    def whole(self) -> Term:
        is_number = self.next.kind == "number" and self.left[-2][:2] == ("sign", "in")
        term = self.factor() if is_number else self.sum()
        if is_number and self.take("in"):
            term = _combined(term, "/", self.power())
            if self.next.kind != "end":
                raise ambiguous("1 in 8*2", "1/(8*2)", "(1/8)*2")
        self.close("")
        return term

    def sum(self) -> Term:
        term = self.product()
        while sign := self.take("+", "-"):
            term = _combined(term, sign, self.product())
        return term

    def product(self) -> Term:
        term = last = self.power()
        sign = "*"
        while self.next.text in ("*", "/") or self.is_at_factor:
            first, is_divided = self.next, sign == "/"
            if first.kind == "number":  # is p2 a product, a power or another symbol?
                raise Unreadable(f"lacks a sign between {last.text} and {first.text}.")
            sign = self.take("*", "/")
            before, last = last, self.power()
            if first.text in BRACKETS and self.may_be_remark(before, first, last):
                either = f"{term.text} alone, or {term.text} * {last.text}"
                raise Unreadable(f"could mean {either}. Leave the bracket out, or type the *.")
            if is_divided and not sign:
                raise ambiguous("a/bc", "a/(b*c)", "(a/b)*c")
            term = _combined(term, sign or "*", last)
        return term

    def may_be_remark(self, before: Term, opening: Token, bracket: Term) -> bool:
        """Whether a bracket with no sign before it may say the same again, as in 32 (8*4)."""
        ends_answer = self.next.kind == "end" and bracket.text.endswith(")")
        stands_alone = ends_answer and not before.text.startswith("(")
        is_equal = all(map(math.isclose, before.values, bracket.values))
        if self.answer.is_formula:  # where 2 p (1 - p) is the usual way to write a product
            is_constant = len(set(bracket.values)) == 1
            return stands_alone and opening.is_spaced and (is_equal or is_constant)
        is_reworded = is_equal and before.text.strip("()") != bracket.text.strip("()")
        return opening.is_spaced or stands_alone or is_reworded

    def power(self) -> Term:
        is_negative = self.take("+", "-") == "-"
        term = self.factor()
        if self.take("^"):
            is_inverse, is_bare = self.take("+", "-") == "-", self.next.text not in BRACKETS
            exponent = _apply("-{}", operator.neg, self.factor()) if is_inverse else self.factor()
            term = _apply("{}^{}", math.pow, term, exponent)
            if self.next.text == "^":
                raise ambiguous("a^b^c", "a^(b^c)", "(a^b)^c")
            is_name = self.next.kind in ("constant", "symbol", "probability")
            if is_bare and is_name and not self.next.is_spaced:
                raise ambiguous("a^bc", "a^(b*c)", "(a^b)*c")
        if self.take("%"):
            term = _apply("{}%", lambda value: value / 100, term)
        return _apply("-{}", operator.neg, term) if is_negative else term

    def factor(self) -> Term:
        if not self.is_at_factor:
            place = f'before "{self.next.text}"' if self.next.text else "at the end"
            raise Unreadable(f"has something missing {place}.")
        token = self.left.pop()
        if token.text in BRACKETS:
            inner = self.sum()
            self.close(BRACKETS[token.text])
            return Term(f"({inner.text})", inner.values)
        if token.kind != "function":
            points = range(POINTS if self.answer.is_formula else 1)
            return Term(token.text, tuple(_value(token, self.answer, at) for at in points))
        if token.text == "frac":
            return _apply("({} / {})", operator.truediv, self.factor(), self.factor())
        return self.call(token.text)

    def call(self, name: str) -> Term:
        is_bare = self.next.text not in BRACKETS
        is_run_on = name[-1].isdigit() and not self.next.is_spaced  # log2p may be log(2p)
        term = _apply(name + ("({})" if is_bare else "{}"), FUNCTIONS[name], self.factor())
        if is_bare and (is_run_on or self.is_at_factor or self.next.text in ("*", "/", "^", "%")):
            raise Unreadable(f"does not show where {name} ends. Type {name}(...).")
        if self.next.text == "^" and name not in ("exp", "sqrt"):
            raise ambiguous(f"{name}(a)^b", f"{name}(a^b)", f"({name}(a))^b")
        return term


def _combined(left: Term, sign: str, right: Term) -> Term:
    return _apply(f"{{}} {sign} {{}}", OPERATORS[sign], left, right)


def _apply(form: str, operation: Callable[..., float], *terms: Term) -> Term:
    """All in floats, so each operation takes a fixed time and space."""
    values = []
    for operands in zip(*(term.values for term in terms), strict=True):
        try:
            values.append(operation(*operands) if all(map(math.isfinite, operands)) else math.nan)
        except (ArithmeticError, ValueError):
            values.append(math.nan)
    return Term(form.format(*(term.text for term in terms)), tuple(values))


def _value(token: Token, answer: Answer, point: int) -> float:
    if token.kind == "probability":
        # As a ratio of joint probabilities, so that P(a) P(b|a) equals P(a,b).
        names = token.text.removeprefix("P")
        return _joint(names, point) / _joint(names.partition("|")[2], point)
    if token.kind == "symbol":
        (least, most), share = answer.symbols[token.text], _share(token.text, point)
        if token.text in answer.whole:
            return float(math.floor(least + share * (most - least + 1)))
        return least + share * (most - least)
    return CONSTANTS.get(token.text) or float(token.text)


def _joint(names: str, point: int) -> float:
    return _share(",".join(sorted(set(re.findall(r"\w+", names)))), point) if names else 1


@lru_cache(maxsize=4096)
def _share(name: str, point: int) -> float:
    """Between 0 and 1, and clear of both, where rounding errors grow."""
    return 0.001 + 0.998 * Random(f"{name} {point}").random()
