"""The numbers, symbols, functions and signs of an answer, however each is spelt."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from autograder.course.manifest import Answer

# A person could tell what an unclear answer means, or could ask. Nonsense is no answer at all.
Cause = Literal["unclear", "nonsense"]

WORDS = {name: ("function", name) for name in ("ln", "log2", "log10", "exp", "sqrt", "frac")}
WORDS |= {"log": ("function", "ln"), "e": ("constant", "e"), "pi": ("constant", "pi")}
NUMBER = re.compile(r"(?:\d+(?:,\d+)*\.?\d*|\.\d+)(?:[eE][+-]?\d+)?")
PROBABILITY = re.compile(r"(?:pr|p) ?[(\[]([\w, ]+)(?:\|([\w, ]+))?[)\]]", re.IGNORECASE)
SPELLINGS = {
    r"\$|\\(?:left|right|[,;! ])|\b(?:np|numpy|math)\.": " ",
    r"(?i)^\s*(?:~|about\b|approx(?:imately|\.|\b))": "",
    r"\\+(?:cdot|times)|[×⋅∙∗]": "*",
    r"\\+mid|∣|\bgiven\b": "|",
    r"\\+cap|[&∩]|\band\b": ", ",
    r"\\+[dt]?frac": " frac",
    r"\\+(?=[A-Za-z%{}])": " ",
    r"\*\*": "^",
    r"[\u200b-\u200f\ufeff]": "",
    r"[−–‐]": "-",
    r"[÷⁄∕]": "/",
    r"√": " sqrt ",
    # A subscript joins its letter: theta_{1,2}, theta[1][2] and theta_12 are all theta12.
    r"(?<=[A-Za-z])(?:_\{([\w, ]+)\}|(?:\[\w(?:, ?\w)*\])+)": lambda m: re.sub(r"\W", "", m[0]),
    r"[A-Za-z]\w*|_(?=\d{3})": lambda m: m[0].replace("_", ""),
}
# These hold only where there are no symbols, so that no letter can be one.
NUMBER_SPELLINGS = {
    r"(?<![a-z])(?:x|times)(?![a-z])": "*",
    r" ?per ?cent$": "%",
    r" per (?=[a-z])": " in a ",
    r" (?:per|out of) ": " in ",
    r" in a (?=[a-z])": " in 1 ",
    r"(^| in )([\d.]+) thousand$": r"\1\2e3",
    r"(^| in )([\d.]+) million$": r"\1\2e6",
    r"(^| in )([\d.]+) billion$": r"\1\2e9",
    r"(?<![\d.,^])[1-9]\d{0,2}(?: \d{3})+(?![\d/])": lambda m: m[0].replace(" ", ""),
    r"(/ ?| in )([1-9]\d{0,2}),000(?![\d,])": r"\1\g<2>000",
    r"^(-?)(\d+) (\d+)/(\d+)( ?%)?$": lambda m: (
        m.expand(r"\1(\2+\3/\4)\5") if int(m[3]) < int(m[4]) else m[0]
    ),
}
# Arithmetic by which people often mean something else: a case of each, and its two readings.
DOUBLE_MEANINGS = {
    r"(?:[*·] ?10 ?[-+] ?|^10 ?-)\d+\b(?![.,])": ("4*10-5", "4*10^-5", "(4*10) - 5"),
    r"\.\d+ ?[*·] ?10[1-9]\b": ("4.2*105", "4.2*10^5", "105*4.2"),
    r"^[1-9]\.\d+(?:\^\(?| ?\* ?\(10)?-\d+\)?$": ("4.2^-5", "4.2e-5", "(4.2)^-5"),
    r"[*·] ?10e": ("4*10e-5", "4e-5", "4e-4"),
    r"[\d.] ?e(?![a-z]|[-+]?\d)|[\d.](?: | ?\* ?)e[-+]?\d": ("4e^-5", "4e-5", "4*exp(-5)"),
    r"/ ?[\d.,]+ ?[*·] ?10 ?\^": ("1/4*10^5", "1/(4*10^5)", "(1/4)*10^5"),
    r"^(?!1 ?-)[^%]*[\d)] ?[-+/][^%()*]*%$": ("1/3%", "(1/3)%", "1/(3%)"),
    r"(?<![\d.])\d+·\d+(?![\d.^])": ("33·3", "33.3", "33*3"),
    r"^(?!1 ?-)[\d.]+ ?- ?[\d.]+(?:e-| ?[*·] ?10 ?\^)": ("2-3e-5", "a range", "2 - (3e-5)"),
    r"^1-\d(?:\.\d+)? ?%$": ("1-2%", "a range", "1 - 2%"),
    r"\+-": ("33 +- 1", "33", "33 - 1"),
    r"\d frac": (r"2\frac{1}{3}", "2 + 1/3", "2 * 1/3"),
    r"log ?\([\d.]+,\d+\)": ("log(8,2)", "log2(8)", "ln(8.2)"),
    r"sqrt ?\[|sqrt\d+ ?\{": ("sqrt[3]{8}", "8^(1/3)", "sqrt(3)*8"),
}
# The only words that are ever dropped after a number, as none of them can change its value.
UNITS = (
    "attribute|base|base pair|bit|bp|codon|column|day|feature|gene|generation|leaf|leaves|letter|"
    "node|nt|nucleotide|parameter|people|person|position|positive|question|residue|sample|"
    "sequence|site|state|step|student|symbol|test|year|long|in total|on average"
)
COUNTED = re.compile(r"(?:how many|number of) ([a-z]+s)\b")
LIKE = "Type one number and no words, like 0.125, 1.25e-1, 12.5% or 1/8."


class Unreadable(ValueError):
    """Its message goes on from `KEY is "TEXT", which`."""

    def __init__(self, clause: str, cause: Cause = "unclear") -> None:
        super().__init__(clause)
        self.cause: Cause = cause


class Token(NamedTuple):
    kind: str  # number, constant, symbol, probability, function, sign or end
    text: str  # in its standard spelling
    is_spaced: bool = False  # whether a space stands before it


def ambiguous(form: str, one: str, other: str) -> Unreadable:
    return Unreadable(f"is unclear: a form like {form} could mean {one} or {other}. Type which.")


def tokens_of(text: str, answer: Answer) -> Iterator[Token]:
    if answer.is_formula:
        text, signs = _standard(text), {"x": "*", "times": "*", ".": "*"}
    else:
        text, signs = _standard_number(text, answer.ask), {"in": "in"}
    taken = {name.casefold() for name in answer.symbols}
    words = WORDS | {word: ("sign", sign) for word, sign in signs.items() if word not in taken}
    words |= {_standard(name): ("symbol", name) for name in answer.symbols}
    at = 0
    while at < len(text):
        is_spaced = text[at] == " "
        at += is_spaced
        if answer.variables and (match := PROBABILITY.match(text, at)):
            word, (kind, spelt) = match[0], ("probability", _probability(match, answer.variables))
        elif match := NUMBER.match(text, at):
            word, (kind, spelt) = match[0], ("number", _decimal(match[0]))
        elif text[at] in "+-*·/^%()[]{}":
            word, (kind, spelt) = text[at], ("sign", text[at].replace("·", "*"))
        elif word := _word_at(text, at, list(words), may_run_on=answer.is_formula):
            kind, spelt = words[word]
        else:
            raise _unknown(text, at, answer)
        yield Token(kind, spelt, is_spaced)
        at += len(word)
    yield Token("end", "")


def _standard(text: str) -> str:
    text = re.sub("[Α-Ωα-ω]", _greek_name, unicodedata.normalize("NFKC", text))
    for pattern, replacement in SPELLINGS.items():
        text = re.sub(pattern, replacement, text)  # type: ignore[call-overload]
    return " ".join(text.split())


def _standard_number(text: str, question: str) -> str:
    unit = f"(?:{'|'.join([UNITS, *COUNTED.findall(question.casefold())])})s?"
    units = f"{unit}(?: {unit})*"
    text = re.sub(rf"(?<![a-z]) ?(?:{units}|\({units}\))$| {units}$", "", _standard(text).lower())
    for pattern, replacement in NUMBER_SPELLINGS.items():
        text = re.sub(pattern, replacement, text)  # type: ignore[call-overload]
    for pattern, readings in DOUBLE_MEANINGS.items():
        if re.search(pattern, text):
            raise ambiguous(*readings)
    return text


def _greek_name(letter: re.Match[str]) -> str:
    name = unicodedata.name(letter[0], "?").split()[-1].lower().replace("lamda", "lambda")
    return name.title() if letter[0].isupper() else name


def _decimal(text: str) -> str:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}([eE].*)?", text):
        either = f"{text.replace(',', '')} or {text.replace(',', '.')}"
        raise Unreadable(f"could mean {either}. Type the one that you mean.")
    is_grouped = re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?", text)
    try:
        return repr(float(text.replace(",", "" if is_grouped else "."))).removesuffix(".0")
    except ValueError:
        raise Unreadable(f"is not one number: {text} has commas that mark no thousands.") from None


def _word_at(text: str, at: int, words: Sequence[str], may_run_on: bool) -> str:
    """The longest that fits. Letter case counts only where it tells two symbols apart."""
    fitting = [word for word in words if text[at : at + len(word)].lower() == word.lower()]
    word = max(fitting, key=lambda word: (len(word), text.startswith(word, at)), default="")
    return word if may_run_on or not text[at + len(word) :][:1].isalpha() else ""


def _probability(match: re.Match[str], variables: Sequence[str]) -> str:
    spelt = {name.casefold(): name for name in variables}
    sides = []
    for side in filter(None, match.groups()):
        names = side.casefold().replace(",", " ").split()
        if all(len(name) == 1 for name in variables):  # then P(ab) can only be P(a, b)
            names = list("".join(names))
        if not names or not set(names) <= spelt.keys():
            known = ", ".join(variables)
            raise Unreadable(f"has {match[0]}, but may name only {known}.", "nonsense")
        sides.append(",".join(spelt[name] for name in names))
    return f"P({'|'.join(sides)})"


def _unknown(text: str, at: int, answer: Answer) -> Unreadable:
    around = (word[0] for word in re.finditer(r"[\w.]+", text) if word.start() <= at < word.end())
    word = next(around, text[at])
    if answer.is_formula:
        names = [*answer.symbols, *(f"probabilities such as P({v})" for v in answer.variables[:1])]
        advice = f"Use {', '.join(names)}, numbers, + - * / ^, brackets, ln, exp and sqrt."
        return Unreadable(f'cannot be read: "{word}" is not known. {advice}', "nonsense")
    if re.search(r"[*/^] ?\(?[a-z]\b", text):  # a formula, such as 4^d
        return Unreadable(f"is not a number. {LIKE}", "nonsense")
    return Unreadable(f'is not a number with "{word}" in it. {LIKE}')
