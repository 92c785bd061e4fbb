"""Reading `answers.toml` as people type it, line by line, so that one slip costs one answer."""

import math
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from autograder.answers.arithmetic import Unreadable, number
from autograder.answers.formulas import Formula, read_formula
from autograder.course.manifest import Answer
from autograder.submission.notebooks import places_in_notebook

ENTRY = re.compile(r"""\s*["']?([\w.-]+)["']?\s*[=:](.*)""")
QUOTES = "\"'“”‘’` \t\u00a0"
MAX_LINE = 1000  # far more than a number or a formula may have
MAX_REPEATS = 20
SUPERSCRIPTS = "⁰¹²³⁴-⁹⁺⁻⁽⁾ⁱⁿʰ-ʸˡ-ˣᴬ-ᵡᶜᶠᶻᶿ"
SYNONYMS = {"true": "yes", "y": "yes", "false": "no", "n": "no"}


@dataclass
class TypedAnswer:
    line: int
    text: str
    in_notebook: str | None = None  # the cell and its line


@lru_cache(maxsize=4)  # each check of an answer reads the student's file and the true one
def read_entries(text: str) -> dict[str, list[TypedAnswer]]:
    """The filled-in lines, by key in lower case."""
    entries: dict[str, list[TypedAnswer]] = {}
    places = places_in_notebook(text)
    for row, line in enumerate(text.split("\n"), start=1):
        match = ENTRY.fullmatch(_plain(line[:MAX_LINE]).partition("#")[0])
        if match and (value := match[2].strip(QUOTES + ",;")):
            entries.setdefault(match[1].casefold(), []).append(
                TypedAnswer(row, value, places.get(row))
            )
    return entries


def _plain(text: str) -> str:
    """Full-width characters become ordinary ones, 10⁻⁵ becomes 10^-5, and 33⅓ becomes 33 1⁄3."""
    text = re.sub("[¼-¾⅐-⅞]", r" \g<0>", text)
    return unicodedata.normalize("NFKC", re.sub(f"[{SUPERSCRIPTS}]+", _as_power, text))


def _as_power(match: re.Match[str]) -> str:
    """With brackets where they are needed, as in p²q or 2ⁿ⁺¹."""
    is_plain = re.compile(r"⁻?[⁰¹²³⁴-⁹]++(?![\w⁺⁻⁽])").match(match.string, match.start())
    return f"^{match[0]}" if is_plain else f"^({match[0]})"


def read_answer(entries: list[TypedAnswer], key: str, answer: Answer) -> float | str:
    if len(entries) > MAX_REPEATS:
        raise Unreadable(f"{key} is answered on {len(entries):,} lines. Keep one.")
    values = set()
    for entry in entries:
        try:
            values.add(_value(entry.text, answer))
        except Unreadable as error:
            place = entry.in_notebook or f"Line {entry.line}"
            raise Unreadable(f'{place}: {key} is "{entry.text[:80]}", {error}') from None
    if len(values) > 1:
        lines = f"{entries[0].line} and {entries[-1].line}"
        raise Unreadable(f"Lines {lines} give {key} different values. Keep one.")
    return values.pop()


def _value(text: str, answer: Answer) -> float | str:
    if answer.is_formula:
        return read_formula(text, answer)
    return _choice(text, answer.choices) if answer.choices else number(text)


def _choice(text: str, choices: list[str]) -> str:
    word = text.casefold().rstrip(".")
    for choice in choices:
        if choice.casefold() in (word, SYNONYMS.get(word)):
            return choice
    raise Unreadable(f"which is not one of: {', '.join(choices)}.")


def is_right(given: float | str, true: float | str, within: float = 0) -> bool:
    """Whole numbers exactly; others to the third significant figure, rounded or cut short."""
    if isinstance(given, Formula) and isinstance(true, Formula):
        return given.equals(true)
    if isinstance(given, str) or isinstance(true, str):
        return given == true
    if within:
        return abs(given - true) <= within * abs(true)
    if true.is_integer():
        return math.isclose(given, true, rel_tol=1e-9)
    unit = 10.0 ** (math.floor(math.log10(abs(true))) - 2)
    return abs(given - true) < unit * (1 - 1e-6)


def is_right_to_two_figures(given: float | str, true: float | str) -> bool:
    """Rounded or cut short. A count has to be exact."""
    if isinstance(given, str) or isinstance(true, str) or true.is_integer():
        return False
    unit = 10.0 ** (math.floor(math.log10(abs(true))) - 1)
    is_cut_short = math.isclose(given, math.trunc(true / unit) * unit)
    # 0.125 may be rounded to 0.12 or to 0.13.
    return is_cut_short or abs(float(f"{given:.2g}") - true) <= unit * (0.5 + 1e-9)
