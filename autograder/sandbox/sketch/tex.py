"""Simple TeX as Unicode text, and about how wide text is."""

import re
import unicodedata

from autograder.sandbox.display_list import require

GREEK = {
    unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda"): letter
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
NAMES = "times cdot pm le leq ge geq ne neq approx sim infty to rightarrow ell mid ldots sum circ"
SYMBOLS = {
    **GREEK,
    **{name.title(): letter.upper() for name, letter in GREEK.items()},
    **dict(zip(NAMES.split(), "×·±≤≤≥≥≠≠≈∼∞→→ℓ|…∑°", strict=True)),
    **{name: f"{name} " for name in ("log", "ln", "exp", "sin", "cos", "min", "max")},
    **dict.fromkeys(",; ", "\N{NO-BREAK SPACE}"),
    **{character: character for character in "%_{}"},
}
SCRIPTS = {
    "^": dict(zip("0123456789+−()inT°", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁱⁿᵀ°", strict=True)),
    "_": dict(zip("0123456789+−aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True)),
}
ACCENTS = {r"\hat": "\u0302", r"\tilde": "\u0303", r"\bar": "\u0304"}
FONTS = (r"\mathdefault", r"\mathrm", r"\mathit")
# In ems of DejaVu Sans, matplotlib's font. Other characters are about as wide as a digit.
WIDTHS = {
    **dict.fromkeys(" ijlIJ.,:;'|/", 0.3),
    **dict.fromkeys("frt()[]-⁰¹²³⁴⁵⁶⁷⁸⁹⁻", 0.39),
    **dict.fromkeys("cszkvxyaeoFL", 0.57),
    **dict.fromkeys("mwMW%=+−×<>", 0.88),
    **dict.fromkeys("CDGHNOQRU", 0.74),
}


def width_in_ems(line: str) -> float:
    return sum([WIDTHS.get(character, 0.636) for character in line])


def plain(line: str) -> str:
    """Raises for TeX that Unicode cannot spell."""
    if "$" not in line:
        return line
    parts = re.split(r"(?<!\\)\$", line)
    if len(parts) % 2 == 0:  # as for matplotlib, an odd dollar sign is only that
        parts = [line]
    return "".join(_formula(p) if i % 2 else p.replace(r"\$", "$") for i, p in enumerate(parts))


def _formula(tex: str) -> str:
    tokens, text = re.findall(r"\\[a-zA-Z]+|\\.|\S", tex)[::-1], ""
    while tokens:
        text += _take(tokens)
    return re.sub(r" (?=[₀-₉(])", "", text)


def _take(tokens: list[str]) -> str:
    token = tokens.pop()
    if token == "{":
        group = ""
        while tokens[-1] != "}":
            group += _take(tokens)
        tokens.pop()
        return group
    if token in SCRIPTS:
        return "".join(SCRIPTS[token][character] for character in _take(tokens))
    if token in ACCENTS:
        require(len(letter := _take(tokens)) == 1)
        return letter + ACCENTS[token]
    if token in FONTS:
        return _take(tokens)
    symbol = SYMBOLS[token[1:]] if token[0] == "\\" else token.replace("-", "−")
    return f" {symbol} " if symbol in "=<>≤≥≠≈→" else symbol
