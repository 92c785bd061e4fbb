"""The short passages of code and prose, and which of one text's match another's, in any order.

They are read as numbers, so that what a copier changes first makes no difference, and so that the
hash of a passage is the same in every process.
"""

import keyword
import re
import unicodedata
import zlib
from bisect import bisect_left
from functools import cache, lru_cache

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
PLACES_TRIED = 20  # for each run of tokens, which keeps the work linear on repetitive code

Run = tuple[int, ...]


def _runs(codes: Run, length: int) -> list[Run]:
    return [codes[at : at + length] for at in range(len(codes) - length + 1)]


def runs_of_tokens(source: str) -> list[Run]:
    return _runs(tuple(filter(None, map(_token_code, TOKEN.findall(source)))), RUN_OF_TOKENS)


@lru_cache(maxsize=5000)
def _token_code(token: str) -> int:
    """0 for a comment or docstring, and one number for all names and one for all strings."""
    if token.startswith(("#", '"""', "'''")):
        return 0
    if token[0] in "\"'":
        return 1
    return 2 if token.isidentifier() and token not in KEPT_WORDS else 3 + zlib.crc32(token.encode())


def runs_of_words(text: str) -> list[Run]:
    """The run that starts at each of `text.split()`."""
    return _runs(tuple(map(_word_code, text.split())), RUN_OF_WORDS)


def is_prose(run: Run) -> bool:
    """Formulas, tables and a script's output are alike in all right answers."""
    return run.count(NO_WORD) <= 1


@lru_cache(maxsize=20_000)
def _word_code(word: str) -> int:
    word = re.sub("['’]", "", unicodedata.normalize("NFKC", word)).casefold().strip(PUNCTUATION)
    return 1 + zlib.crc32(word.encode()) if WORD.fullmatch(word) else NO_WORD


def matching_blocks(
    first: str, second: str, given: tuple[str, ...] = ()
) -> list[tuple[range, range]]:
    """Pairs of line ranges, counted from 0. What the `given` sources hold is no match."""
    (left, left_lines), (right, right_lines) = _read(first), _read(second)
    supplied = _all_runs(given)
    places: dict[Run, list[int]] = {}
    for at, run in enumerate(_runs(right, RUN_OF_TOKENS)):
        places.setdefault(run, []).append(at)
    blocks: list[tuple[range, range]] = []
    end = 0  # of the last match
    for at, run in enumerate(_runs(left, RUN_OF_TOKENS)):
        if at < end or run in supplied or run not in places:
            continue
        lengths = {to: _common_length(left, at, right, to) for to in places[run][:PLACES_TRIED]}
        to = max(lengths, key=lengths.__getitem__)
        end = at + lengths[to]
        own = range(left_lines[at], left_lines[end - 1] + 1)
        other = range(right_lines[to], right_lines[to + lengths[to] - 1] + 1)
        if blocks and own.start in blocks[-1][0] and other.start in blocks[-1][1]:
            # One changed token has split a line.
            earlier_own, earlier_other = blocks.pop()
            own = range(earlier_own.start, own.stop)
            other = range(earlier_other.start, max(earlier_other.stop, other.stop))
        blocks.append((own, other))
    return blocks


def matching_words(text: str, other: str) -> set[int]:
    """The places in `text.split()` that lie in a run of words that `other` has too."""
    others = set(filter(is_prose, runs_of_words(other)))
    starts = (at for at, run in enumerate(runs_of_words(text)) if run in others)
    return {start + step for start in starts for step in range(RUN_OF_WORDS)}


@lru_cache(maxsize=32)  # one student is compared with many
def _read(source: str) -> tuple[Run, list[int]]:
    """The code of each token that counts, and its line."""
    breaks = [match.start() for match in re.finditer("\n", source)]
    found = [match for match in TOKEN.finditer(source) if _token_code(match[0])]
    return tuple(_token_code(m[0]) for m in found), [bisect_left(breaks, m.start()) for m in found]


@cache
def _all_runs(sources: tuple[str, ...]) -> set[Run]:
    return {run for source in sources for run in runs_of_tokens(source)}


def _common_length(left: Run, at: int, right: Run, to: int) -> int:
    length, most = 0, min(len(left) - at, len(right) - to)
    while length < most and left[at + length] == right[to + length]:
        length += 1
    return length
