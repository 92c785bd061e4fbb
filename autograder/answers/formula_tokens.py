"""The numbers, symbols, functions and signs of a formula, however each is spelt."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from autograder.answers.arithmetic import Unreadable, number
from autograder.course.manifest import Answer

FUNCTIONS = {"ln": "ln", "log": "ln", "log2": "log2", "log10": "log10"}
FUNCTIONS |= {"exp": "exp", "sqrt": "sqrt"}
CONSTANTS = ("e", "pi")  # unless they are symbols
TIMES = ("x", "times", ".")  # likewise
SPELLINGS = {
    r"\$|\\(?:left|right|[,;! ])|\b(?:np|numpy|math)\.": " ",
    r"\\+(?:cdot|times)|[×·⋅∙∗]": "*",
    r"\\+mid|∣|\bgiven\b": "|",
    r"\\+cap|[&∩]|\band\b": ",",
    r"^\s*(?:~|about\b)": "",
    r"\\+[dt]?frac": " frac",
    r"\\": " ",
    r"\*\*": "^",
    r"[−–‐]": "-",
    r"[÷⁄∕]": "/",
    r"√": " sqrt ",
    # A subscript joins its letter: theta_{1,2}, theta[1][2] and theta_12 are all theta12.
    r"(?<=[A-Za-z])(?:_\{([\w, ]+)\}|(?:\[\w(?:, ?\w)*\])+)": lambda m: re.sub(r"\W", "", m[0]),
    r"_": "",
}
NUMBER = re.compile(r"(?:\d+(?:,\d+)*\.?\d*|\.\d+)(?:[eE][+-]?\d+)?")
PROBABILITY = re.compile(r"(?:pr|p) ?[(\[]([\w, ]+)(?:\|([\w, ]+))?[)\]]", re.IGNORECASE)


@dataclass(frozen=True)
class Token:
    kind: Literal["number", "symbol", "function", "sign", "end"]
    text: str  # in its standard spelling
    is_spaced: bool = False  # whether a space stands before it


def tokens_of(text: str, answer: Answer) -> Iterator[Token]:
    text = _standard(text)
    words = {name: Token("symbol", name) for name in CONSTANTS}
    words |= {word: Token("function", name) for word, name in FUNCTIONS.items()}
    words |= {"frac": Token("function", "frac")}
    taken = {name.casefold() for name in answer.symbols}
    words |= {word: Token("sign", "*") for word in TIMES if word not in taken}
    words |= {_standard(name): Token("symbol", name) for name in answer.symbols}
    at = 0
    while at < len(text):
        is_spaced = text[at] == " "
        at += is_spaced
        if answer.variables and (match := PROBABILITY.match(text, at)):
            token, at = Token("symbol", _probability(match, answer.variables)), match.end()
        elif match := NUMBER.match(text, at):
            token, at = Token("number", repr(number(match[0])).removesuffix(".0")), match.end()
        elif text[at] in "+-*/^()[]{}":
            token, at = Token("sign", text[at]), at + 1
        elif word := _word_at(text, at, list(words)):
            token, at = words[word], at + len(word)
        else:
            raise _unknown(text, at, answer)
        yield Token(token.kind, token.text, is_spaced)
    yield Token("end", "")


def _standard(text: str) -> str:
    text = re.sub("[Α-Ωα-ω]", _greek_name, unicodedata.normalize("NFKC", text))
    for pattern, replacement in SPELLINGS.items():
        text = re.sub(pattern, replacement, text)  # type: ignore[call-overload]
    return " ".join(text.split())


def _greek_name(letter: re.Match[str]) -> str:
    name = unicodedata.name(letter[0], "?").split()[-1].lower().replace("lamda", "lambda")
    return name.title() if letter[0].isupper() else name


def _word_at(text: str, at: int, words: Sequence[str]) -> str | None:
    """The longest that fits. Letter case counts only where it tells two symbols apart."""
    fitting = [word for word in words if text[at : at + len(word)].lower() == word.lower()]
    return max(fitting, key=lambda word: (len(word), text.startswith(word, at)), default=None)


def _probability(match: re.Match[str], variables: Sequence[str]) -> str:
    spelt = {name.casefold(): name for name in variables}
    sides = []
    for side in filter(None, match.groups()):
        names = side.casefold().replace(",", " ").split()
        if all(len(name) == 1 for name in variables):  # then P(ab) can only be P(a, b)
            names = list("".join(names))
        if not names or not set(names) <= spelt.keys():
            raise Unreadable(f"in which {match[0]} may name only {', '.join(variables)}.")
        sides.append(",".join(spelt[name] for name in names))
    return f"P({'|'.join(sides)})"


def _unknown(text: str, at: int, answer: Answer) -> Unreadable:
    whole = (word[0] for word in re.finditer(r"\w+", text) if word.start() <= at < word.end())
    allowed = [*answer.symbols, *(f"probabilities such as P({v})" for v in answer.variables[:1])]
    return Unreadable(
        f'in which "{next(whole, text[at])}" is not known. Use {", ".join(allowed)}, numbers, '
        f"+ - * / ^, brackets, ln, exp and sqrt."
    )
