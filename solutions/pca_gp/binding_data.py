"""Read sequences and their binding intensities. Provided; do not change it."""

import codecs
import math
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

SEPARATORS = " \t\u00a0,;|"
BETWEEN_FIELDS = re.compile(f"([{SEPARATORS}]+)")
QUOTES = "\"'"


def read_binding(path: str) -> tuple[list[str], NDArray[np.float64]]:
    """Return (sequences, intensities) from a file that has one of each on every line.

    Raise ValueError, with the line and the cause, if the file is malformed.
    """
    content = Path(path).read_bytes()
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in content:
        raise ValueError(f"{path} is in UTF-16, or is not text. Save it as plain text, in UTF-8.")
    sequences: list[str] = []
    numbers: dict[str, str] = {}  # as written, by their place in the file
    for index, raw in enumerate(content.decode("utf-8-sig", "replace").splitlines(), 1):
        line, place = raw.strip(SEPARATORS), f"{path}, line {index}"
        is_blank = not line.strip(SEPARATORS + QUOTES) or line.startswith("#")
        if not is_blank and (sequences or not _is_heading(line)):
            sequence, numbers[place] = _fields(line, place)
            sequences.append(sequence)
    if not sequences:
        raise ValueError(f"{path} has no line with a DNA sequence and then its intensity.")
    _refuse_unclear_commas(numbers)
    return sequences, np.array([_number(text, place) for place, text in numbers.items()])


def _is_heading(line: str) -> bool:
    """A title or column names. A first row with a slip in it must not pass for one."""
    if re.search(r"(^\S+ |[\t,;|])\W*\d+[.,]\d+\W?$", line):  # a last field like an intensity
        return False
    for word in re.findall(r"[^\W_]+", line.upper()):
        if len(word) >= 6 and sum(map(word.count, "ACGTUN")) >= 0.8 * len(word):
            return False
    return not re.fullmatch(r"\W*[ACGTUN]+(\W+(\d[\d\W]*(E\W?\d+)?|NAN?))?\W*", line.upper())


def _fields(line: str, place: str) -> tuple[str, str]:
    sequence, *rest = BETWEEN_FIELDS.split(line, maxsplit=1)
    sequence = sequence.strip(QUOTES).upper()
    if not re.fullmatch("[ACGT]+", sequence):
        raise ValueError(f"{place}: {sequence[:40]!r} is not a sequence of A, C, G and T.")
    if not rest:
        raise ValueError(f"{place}: the sequence has no intensity after it.")
    separator, number = rest
    if "," in separator and "," in number and number[0] not in QUOTES:
        raise ValueError(f"{place}: there are more than two fields. Write decimals with a point.")
    return sequence, number.strip(QUOTES)


def _refuse_unclear_commas(numbers: dict[str, str]) -> None:
    """A comma is read as a decimal point, unless every one of them could mark thousands."""
    with_commas = {place: text for place, text in numbers.items() if "," in text}
    thousands = r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"
    if with_commas and all(re.fullmatch(thousands, text) for text in with_commas.values()):
        place, text = next(iter(with_commas.items()))
        raise ValueError(
            f"{place}: the comma in {text!r} could mark decimals or thousands. "
            "Write decimals with a point, and thousands with no mark."
        )


def _number(text: str, place: str) -> float:
    try:
        value = float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f"{place}: the intensity {text[:40]!r} is not one finite number.")
    return value
