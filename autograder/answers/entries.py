"""Reading `answers.toml` as people type it, line by line, so that one slip costs one answer."""

import math
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from autograder.answers.grammar import parse
from autograder.answers.tokens import LIKE, Cause, Unreadable
from autograder.course.manifest import Answer
from autograder.text import shorten

ENTRY = re.compile(r"""\s*["']?([\w.-]+)["']?\s*[=:](.*)""")
QUOTES = "\"'“”‘’` \t\u00a0"
MAX_LINE, MAX_LENGTH, MAX_REPEATS = 1000, 300, 20
SUPERSCRIPTS = "⁰¹²³⁴-⁹⁺⁻⁽⁾ⁱⁿʰ-ʸˡ-ˣᴬ-ᵡᶜᶠᶻᶿ"
SYNONYMS = {"true": "yes", "y": "yes", "false": "no", "n": "no"}
# Before an equals sign, P(ill) and 2^d name the answer. "32 if d" and "32, d" do not.
NO_NAME = re.compile(r"[,;]|\d.*(?:[^\w ()+*/^.×·−-]|(?<=[\w).]) +[^\W\d])")


class Formula(str):
    """As it was read, with its values at the points where formulas are compared."""

    values: tuple[float, ...]


Value = float | str  # a number, or else a choice or a Formula


class TypedLine(NamedTuple):
    line: int
    text: str


@dataclass(frozen=True)
class Reading:
    """How an answer was read. It holds nothing of the key, so a student may see it."""

    key: str
    typed: str
    value: Value | None = None
    complaint: str = ""  # this and its cause stand in place of a value
    cause: Cause | None = None

    @property
    def shown(self) -> str:
        return "" if self.value is None else show_value(self.value)


def show_value(value: Value) -> str:
    """To six figures, unless it would then pass for a whole number."""
    if isinstance(value, str):
        return value
    return f"{value + 0.0:.{12 if float(f'{value:.6g}').is_integer() else 6}g}"


@lru_cache(maxsize=4)  # each check of an answer reads the student's file and the true one
def read_entries(text: str) -> dict[str, list[TypedLine]]:
    """The filled-in lines, by key in lower case."""
    entries: dict[str, list[TypedLine]] = {}
    for row, line in enumerate(text.split("\n"), start=1):
        match = ENTRY.fullmatch(_plain(shorten(line.rstrip(), MAX_LINE)).partition("#")[0])
        if match and (typed := match[2].lstrip(QUOTES).rstrip(QUOTES + ",;")):
            entries.setdefault(match[1].casefold(), []).append(TypedLine(row, typed))
    return entries


def _plain(text: str) -> str:
    """Full-width characters become ordinary ones, 10⁻⁵ becomes 10^-5, and 33⅓ becomes 33 1⁄3."""
    text = re.sub("[¼-¾⅐-⅞]", r" \g<0>", text)
    return unicodedata.normalize("NFKC", re.sub(f"[{SUPERSCRIPTS}]+", _as_power, text))


def _as_power(match: re.Match[str]) -> str:
    """With brackets where they are needed, as in p²q or 2ⁿ⁺¹."""
    is_plain = re.compile(r"⁻?[⁰¹²³⁴-⁹]++(?![\w⁺⁻⁽])").match(match.string, match.start())
    return f"^{match[0]}" if is_plain else f"^({match[0]})"


def read_answers(
    text: str, asked: Mapping[str, Answer], places: Mapping[int, str] | None = None
) -> dict[str, Reading]:
    """Those that are filled in. `places` tells where the lines that a notebook gave are from."""
    entries = read_entries(text)
    return {
        key: _reading(key, entries[key.casefold()], answer, places or {})
        for key, answer in asked.items()
        if key.casefold() in entries
    }


def values_of(readings: Mapping[str, Reading]) -> dict[str, Value]:
    return {key: each.value for key, each in readings.items() if each.value is not None}


def _reading(
    key: str, entries: list[TypedLine], answer: Answer, places: Mapping[int, str]
) -> Reading:
    typed = "; ".join(dict.fromkeys(entry.text for entry in entries[:5]))
    values: list[Value] = []
    for line, text in entries:
        place = places.get(line, f"Line {line}")
        try:
            if len(entries) > MAX_REPEATS:
                raise Unreadable(f"is one of {len(entries):,} lines that answer it. Keep one.")
            values.append(_value(text, answer))
            if values[-1] != values[0]:
                first = places.get(entries[0].line, f"line {entries[0].line}")
                raise Unreadable(f"differs from its answer in {first}. Keep one.")
        except Unreadable as error:
            complaint = f'{place}: {key} is "{text[:80]}", which {error}'
            return Reading(key, typed, complaint=complaint, cause=error.cause)
    return Reading(key, typed, values[0])


def _value(text: str, answer: Answer) -> Value:
    """Of `name = working = result`, the result."""
    if len(text) > MAX_LENGTH:
        raise Unreadable(f"is longer than {MAX_LENGTH} characters.", "nonsense")
    if answer.choices:
        return _choice(text, answer.choices)
    *earlier, last = re.split(r"(?<![<>!])[=≈](?![^(]*\))", text.removesuffix("."))
    try:
        result = parse(last, answer)
    except Unreadable:
        if answer.is_formula or re.search(r"\d", text):
            raise
        raise Unreadable(f"is not a number. {LIKE}", "nonsense") from None
    workings = []
    for side in earlier:
        try:
            workings.append(parse(side, answer).values[0])
        except Unreadable:
            if NO_NAME.search(re.sub(r"[(\[{].*[)\]}]", "()", side)):
                raise
    if not answer.is_formula:
        return _number(result.values[0], workings)
    formula = Formula(result.text)
    formula.values = result.values
    return formula


def _number(result: float, workings: list[float]) -> float:
    """A result that is only its working, rounded, gives way to that."""
    if not all(map(math.isfinite, [result, *workings])):
        raise Unreadable("is not a finite number.", "nonsense")
    exact, last_place = [], 10.0 ** int(Decimal(repr(result)).normalize().as_tuple().exponent)
    for working in (each for each in workings if not math.isclose(each, result)):
        sides = f"{show_value(working)} and {show_value(result)}"
        if abs(working - result) <= last_place * (0.5 + 1e-9):
            if result.is_integer() and not working.is_integer():  # it may be rounded on purpose
                raise Unreadable(f"could mean either of {sides}. Keep one.")
            exact.append(working)
        elif not math.isclose(working, result, rel_tol=0.05):
            raise Unreadable(f"has two sides that differ: {sides}. Keep one.")
    return exact[0] if exact else result


def _choice(text: str, choices: list[str]) -> str:
    word = text.casefold().rstrip(".")
    for choice in choices:
        if choice.casefold() in (word, SYNONYMS.get(word)):
            return choice
    names_one = set(re.findall(r"\w+", word)) & {choice.casefold() for choice in choices}
    cause: Cause = "unclear" if names_one else "nonsense"
    raise Unreadable(f"is not one of: {', '.join(choices)}.", cause)
