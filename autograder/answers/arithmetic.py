"""A number as people write it: 1.25e-1, 12.5%, 1/8, 33 1/3, 2^5 = 32, 32 leaves."""

import ast
import math
import operator
import re
from typing import Any

from simpleeval import InvalidExpression, SimpleEval

MAX_LENGTH = 200
NUMBER = r"(?<![a-z\d])(?:\d[\d,]*\.?\d*|\.\d+)(?:e[+-]?\d+)?"
EXPONENT = r"(?:([+-]?\d+)|[({]([+-]?\d+)[)}])(?![\d.])"
# Every number is made a float first, so each operation takes a fixed time and space.
OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
FUNCTIONS = {"sqrt": math.sqrt, "exp": math.exp, "ln": math.log, "log2": math.log2}
FUNCTIONS |= {"log10": math.log10}
SPELLINGS = {
    r"^(?:~|about|approx(?:imately|\.)?)\s*|_": "",
    r"[−–]": "-",
    r"÷|⁄|(?<=\d) (?:in|out of) (?=\d)": "/",
    r"\s*per ?cent\b": "%",
    r"(?<=\d) thousand\b": "e3",
    r"(?<=\d) million\b": "e6",
    r"(?<=\d) billion\b": "e9",
    r"(?<=[\d)%])\s+(?!squared|cubed|factorial|pi\b|or\b)\(?[a-z]{2}[a-z ]*\)?\.?$": "",  # a unit
    r"(?<=\d) (?=\d{3}(?![\d/]))": "",  # 1 024
    r"(?<![\d.^/])(\d+) +(\d+/\d+)": r"(\1+\2)",  # 33 1/3
    rf"(?<=[\d.])\s*[x×*·]\s*10\s*(?:\^|\*\*)\s*{EXPONENT}": r"e\1\2",
    r"[×·]|(?<=[\d) ])x(?=[\d( .])|(?<=[\d)])(?<!log2)(?<!log10)\s*(?=\()": "*",
    r"\^": "**",
    r"\{": "(",
    r"\}": ")",
    r"^([^%]*)%$": r"\1/100",
    rf"({NUMBER})\s*%": r"(\1/100)",
}


class Unreadable(ValueError):
    pass


class NoNumber(Unreadable):
    def __init__(self) -> None:
        super().__init__("which is not a number. Write it like 0.125, 1.25e-1, 12.5% or 1/8.")


def number(text: str) -> float:
    """Of `working = result`, the result; or the working, if the result is that rounded."""
    if len(text) > MAX_LENGTH:
        raise Unreadable(f"which is longer than {MAX_LENGTH} characters.")
    *earlier, last = re.split("[=≈]", text.casefold())
    result = _value(last)
    for side in earlier:
        try:
            working = _value(side)
        except NoNumber:  # a name for it, such as P(ill)
            continue
        if any(math.isclose(float(f"{working:.{figures}g}"), result) for figures in range(1, 10)):
            return working
        if not math.isclose(working, result, rel_tol=0.05):
            raise Unreadable(f"whose two sides differ: {working:.6g} and {result:.6g}. Keep one.")
    return result


def _value(text: str) -> float:
    text = " ".join(text.split())
    for pattern, replacement in SPELLINGS.items():
        text = re.sub(pattern, replacement, text)
    is_alone = re.fullmatch(rf"[+-]?{NUMBER}(/100)?", text) is not None
    text = re.sub(NUMBER, lambda match: _decimal(match[0], is_alone), text)
    if not re.fullmatch(r"[\de.+*/() -]+", re.sub("|".join(FUNCTIONS), "", text)):
        raise NoNumber
    try:
        value = evaluate(ast.parse(text, mode="eval"), {})
    except ArithmeticError:
        value = math.nan
    except (InvalidExpression, SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        raise NoNumber from None
    if not isinstance(value, float):
        raise NoNumber
    if not math.isfinite(value):
        raise Unreadable("which is not a finite number.")
    return value


def evaluate(tree: ast.Expression, names: dict[str, float]) -> Any:
    return SimpleEval(OPERATORS, FUNCTIONS, names).eval("", tree.body)


def _decimal(text: str, is_alone: bool) -> str:
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?", text):
        if text.count(",") == 1 and "." not in text and is_alone:
            either = f"{text.replace(',', '')} or {text.replace(',', '.')}"
            raise Unreadable(f"which could mean {either}. Write the one that you mean.")
        text = text.replace(",", "")
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        raise NoNumber from None
    if not math.isfinite(value):
        raise Unreadable("which is not a finite number.")
    return repr(value)
