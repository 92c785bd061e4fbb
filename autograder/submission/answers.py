"""Reading `answers.toml` as people type it, line by line, so that one slip costs one answer."""

import math
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from autograder.course.manifest import Answer

ENTRY = re.compile(r"""\s*["']?([\w.-]+)["']?\s*[=:](.*)""")
NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?"
QUOTES = "\"'“”‘’` \t\u00a0"
SYNONYMS = {"true": "yes", "y": "yes", "false": "no", "n": "no"}
MAX_LENGTH = 200


class Unreadable(ValueError):
    pass


@dataclass
class Entry:
    line: int
    text: str


@lru_cache(maxsize=4)  # each check of an answer reads the student's file and the true one
def read_entries(text: str) -> dict[str, list[Entry]]:
    """The filled-in lines, by key in lower case."""
    entries: dict[str, list[Entry]] = {}
    for number, line in enumerate(text.split("\n"), start=1):
        match = ENTRY.fullmatch(_plain(line[: 2 * MAX_LENGTH]).partition("#")[0])
        if match and (value := match[2].strip(QUOTES + ",;")):
            entries.setdefault(match[1].casefold(), []).append(Entry(number, value))
    return entries


def _plain(text: str) -> str:
    """Full-width characters become ordinary ones, and 10⁻⁵ becomes 10^-5."""
    return unicodedata.normalize("NFKC", re.sub("[⁻⁰¹²³⁴-⁹]+", r"^\g<0>", text))


def read_answer(entries: list[Entry], key: str, answer: Answer) -> float | str:
    values = set()
    for entry in entries:
        try:
            values.add(
                _choice(entry.text, answer.choices) if answer.choices else number(entry.text)
            )
        except Unreadable as error:
            raise Unreadable(f'Line {entry.line}: {key} is "{entry.text[:40]}", {error}') from None
    if len(values) > 1:
        lines = f"{entries[0].line} and {entries[-1].line}"
        raise Unreadable(f"Lines {lines} give {key} different values. Keep one.")
    return values.pop()


def _choice(text: str, choices: list[str]) -> str:
    word = text.casefold().rstrip(".")
    for choice in choices:
        if choice.casefold() in (word, SYNONYMS.get(word)):
            return choice
    raise Unreadable(f"which is not one of: {', '.join(choices)}.")


def number(text: str) -> float:
    text = text[:MAX_LENGTH].casefold().replace("−", "-").lstrip("~≈ ").replace("_", "")
    text = re.sub(r"\s*[x×*·]\s*10\s*(?:\^|\*\*)\s*[({]?([+-]?\d+)[)}]?", r"e\1", text)
    scale = 100 if text.endswith("%") else 1
    top, slash, bottom = text.removesuffix("%").partition("/")
    divisor = _decimal(bottom, in_fraction=True) if slash else 1
    value = _decimal(top, in_fraction=bool(slash)) / divisor / scale if divisor else math.nan
    if not math.isfinite(value):
        raise Unreadable("which is not a finite number.")
    return value


def _decimal(text: str, in_fraction: bool) -> float:
    text = text.strip()
    if power := re.fullmatch(r"(\d{1,3})\s*(?:\^|\*\*)\s*(\d{1,2})", text):
        return float(int(power[1]) ** int(power[2]))
    if re.fullmatch(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", text):
        if text.count(",") == 1 and "." not in text and not in_fraction:
            either = f"{text.replace(',', '')} or {text.replace(',', '.')}"
            raise Unreadable(f"which could mean {either}. Write the one that you mean.")
        text = text.replace(",", "")
    text = text.replace(",", ".")
    if not re.fullmatch(NUMBER, text):
        raise Unreadable("which is not a number. Write it like 0.125, 1.25e-1, 12.5% or 1/8.")
    return float(text)


def is_right(given: float | str, true: float | str) -> bool:
    """Whole numbers exactly; others to the third significant figure, rounded or cut short."""
    if isinstance(given, str) or isinstance(true, str):
        return given == true
    if true.is_integer():
        return math.isclose(given, true, rel_tol=1e-9)
    unit = 10.0 ** (math.floor(math.log10(abs(true))) - 2)
    return abs(given - true) < unit * (1 - 1e-6)
