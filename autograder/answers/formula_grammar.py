"""Spelling out a formula's products and brackets. What could be read two ways is refused."""

from collections.abc import Sequence

from autograder.answers.arithmetic import Unreadable
from autograder.answers.formula_tokens import Token

BRACKETS = {"(": ")", "[": "]", "{": "}"}


def spell_out(tokens: Sequence[Token]) -> str:
    """2p[1 - p] becomes 2 * p * (1 - p)."""
    return _Parser(tokens).enclosed_by("")


class _Parser:
    """Each method takes one part of the formula from the tokens, and gives its text."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.left = list(reversed(tokens))

    @property
    def next(self) -> Token:
        return self.left[-1]

    @property
    def is_at_factor(self) -> bool:
        return self.next.kind in ("number", "symbol", "function") or self.next.text in BRACKETS

    def take(self, *signs: str) -> str:
        return self.left.pop().text if self.next.text in signs else ""

    def enclosed_by(self, closing: str) -> str:
        text = self.product()
        while sign := self.take("+", "-"):
            text += f" {sign} {self.product()}"
        if self.left.pop().text != closing:
            raise Unreadable("whose brackets do not match.")
        return text

    def product(self) -> str:
        last, sign = self.power(), "*"
        text = last
        while self.next.text in ("*", "/") or self.is_at_factor:
            if self.next.kind == "number":  # is p2 a product, a power or another symbol?
                raise Unreadable(f"in which a sign is missing between {last} and {self.next.text}.")
            if self.is_at_factor and sign == "/":
                raise _ambiguous("a/bc", "a/(b*c)", "(a/b)*c")
            sign = self.take("*", "/") or "*"
            last = self.power()
            text += f" {sign} {last}"
        return text

    def power(self) -> str:
        text = self.minus() + self.factor()
        if self.take("^"):
            text += f"^{self.minus()}"
            is_bare = self.next.text not in BRACKETS
            text += self.factor()
            if self.next.text == "^":
                raise _ambiguous("a^b^c", "a^(b^c)", "(a^b)^c")
            if is_bare and self.next.kind == "symbol" and not self.next.is_spaced:
                raise _ambiguous("a^bc", "a^(b*c)", "(a^b)*c")
        return text

    def minus(self) -> str:
        return self.take("+", "-").replace("+", "")

    def factor(self) -> str:
        if not self.is_at_factor:
            place = f'before "{self.next.text}"' if self.next.text else "at the end"
            raise Unreadable(f"in which something is missing {place}.")
        token = self.left.pop()
        if token.text in BRACKETS:
            return f"({self.enclosed_by(BRACKETS[token.text])})"
        if token.kind != "function":
            return token.text
        if token.text == "frac":
            return f"({self.factor()} / {self.factor()})"
        return self.call(token.text)

    def call(self, name: str) -> str:
        if self.next.text in BRACKETS:
            argument = self.factor()
        else:
            is_run_on = name[-1].isdigit() and not self.next.is_spaced  # log2p may be log(2p)
            argument = f"({self.factor()})"
            if is_run_on or self.is_at_factor or self.next.text in ("*", "/", "^"):
                raise Unreadable(f"in which it is unclear where {name} ends. Write {name}(...).")
        if self.next.text == "^" and name not in ("exp", "sqrt"):
            raise _ambiguous(f"{name}(a)^b", f"{name}(a^b)", f"({name}(a))^b")
        return name + argument


def _ambiguous(form: str, one: str, other: str) -> Unreadable:
    return Unreadable(f"which needs brackets: a form like {form} could mean {one} or {other}.")
