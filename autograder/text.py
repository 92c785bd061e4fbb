"""Bytes to text on the way in, and text that stays text on the way out."""

import re
from functools import lru_cache

from charset_normalizer import from_bytes

# Controls other than tab and newline, marks that reorder a line, and what XML or UTF-8 cannot hold.
UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
MAX_REMEMBERED_BYTES = 50_000


def decode(raw: bytes) -> str:
    """The text of a file as editors and shells save it, with `\\n` line ends; "" if it has none."""
    return _decode(raw) if len(raw) > MAX_REMEMBERED_BYTES else _remembered(raw)


def _decode(raw: bytes) -> str:
    matches = from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100)
    # Text that is valid UTF-8 is UTF-8, however much likelier another reading looks.
    as_utf_8 = (m for m in matches if "utf_8" in m.could_be_from_charset and b"\0" not in raw)
    match = next(as_utf_8, matches.best())
    return str(match or "").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


# A file is read to find it, to judge it and to show it.
_remembered = lru_cache(maxsize=64)(_decode)


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey."""
    return UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def shorten(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    return f"{text[:limit]}… ({len(text) - limit:,} more characters)"


def sentence(text: str) -> str:
    """With a capital, unless it starts with a name from code."""
    return text[:1].upper() + text[1:] if text.partition(" ")[0].isalpha() else text


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def points(number: float) -> str:
    return f"{number:g} point{'' if number == 1 else 's'}"
