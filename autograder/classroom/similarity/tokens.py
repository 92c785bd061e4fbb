"""Code and prose as numbers, so that what a copier changes first makes no difference.

Numbers, because the hash of a tuple of them is the same in every process.
"""

import keyword
import re
import unicodedata
import zlib
from functools import lru_cache

RUN_OF_TOKENS, RUN_OF_WORDS = 14, 6
# Pygments would do this, but is slower than all the rest.
TOKEN = re.compile(
    r"""#.*|"{3}[\s\S]*?(?:"{3}|\Z)|'{3}[\s\S]*?(?:'{3}|\Z)"""
    r"""|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|\.[^\W\d]\w*|\w+|\S"""
)
KEPT_WORDS = {*keyword.kwlist, "range", "len", "sum", "zip", "enumerate", "sorted", "print", "open"}
WORD = re.compile(r"[^\W\d_]{2,}(?:-[^\W\d_]+)*|[ai]")
PUNCTUATION = '.,;:!?()"“”‘*_`>'
NO_WORD = 0  # a number, a symbol or a piece of a formula


def tokens(source: str) -> list[tuple[int, int]]:
    """The code of each token that counts, and where in `source` it starts."""
    found = ((_token_code(match[0]), match.start()) for match in TOKEN.finditer(source))
    return [(code, start) for code, start in found if code]


@lru_cache(maxsize=5000)
def _token_code(token: str) -> int:
    """0 for a comment or docstring, and one number for all names and one for all strings."""
    if token.startswith(("#", '"""', "'''")):
        return 0
    if token[0] in "\"'":
        return 1
    return 2 if token.isidentifier() and token not in KEPT_WORDS else 3 + zlib.crc32(token.encode())


def runs_of_words(text: str) -> list[tuple[int, ...]]:
    """The run that starts at each of `text.split()`."""
    codes = tuple(map(_word_code, text.split()))
    return [codes[at : at + RUN_OF_WORDS] for at in range(len(codes) - RUN_OF_WORDS + 1)]


def is_prose(run: tuple[int, ...]) -> bool:
    """Formulas, tables and a script's output are alike in all right answers."""
    return run.count(NO_WORD) <= 1


@lru_cache(maxsize=20_000)
def _word_code(word: str) -> int:
    word = re.sub("['’]", "", unicodedata.normalize("NFKC", word)).casefold().strip(PUNCTUATION)
    return 1 + zlib.crc32(word.encode()) if WORD.fullmatch(word) else NO_WORD
