"""Which lines or words of one text match which of another, in whatever order they stand."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, lru_cache

from autograder.classroom.similarity.tokens import (
    RUN_OF_TOKENS,
    RUN_OF_WORDS,
    is_prose,
    runs_of_words,
    tokens,
)

PLACES_TRIED = 20  # for each run of tokens, which keeps the work linear on repetitive code

Run = tuple[int, ...]


def matching_blocks(
    first: str, second: str, given: tuple[str, ...] = ()
) -> list[tuple[range, range]]:
    """Pairs of line ranges, counted from 0. What the `given` sources hold is no match."""
    (left, left_lines), (right, right_lines) = _read(first), _read(second)
    supplied = _all_runs(given)
    places: dict[Run, list[int]] = {}
    for at, run in enumerate(_runs(right)):
        places.setdefault(run, []).append(at)
    blocks: list[tuple[range, range]] = []
    at = 0
    while at + RUN_OF_TOKENS <= len(left):
        run = tuple(left[at : at + RUN_OF_TOKENS])
        if run in supplied or run not in places:
            at += 1
            continue
        lengths = {to: _common_length(left, at, right, to) for to in places[run][:PLACES_TRIED]}
        to = max(lengths, key=lengths.__getitem__)
        last = lengths[to] - 1
        own = range(left_lines[at], left_lines[at + last] + 1)
        other = range(right_lines[to], right_lines[to + last] + 1)
        if blocks and own.start in blocks[-1][0] and other.start in blocks[-1][1]:
            # One changed token has split a line.
            earlier_own, earlier_other = blocks.pop()
            own = range(earlier_own.start, own.stop)
            other = range(earlier_other.start, max(earlier_other.stop, other.stop))
        blocks.append((own, other))
        at += lengths[to]
    return blocks


def matching_words(text: str, other: str) -> set[int]:
    """The places in `text.split()` that lie in a run of words that `other` has too."""
    others = set(filter(is_prose, runs_of_words(other)))
    starts = (at for at, run in enumerate(runs_of_words(text)) if run in others)
    return {start + step for start in starts for step in range(RUN_OF_WORDS)}


@lru_cache(maxsize=32)  # one student is compared with many
def _read(source: str) -> tuple[list[int], list[int]]:
    """The code of each token, and its line."""
    breaks = [at for at, character in enumerate(source) if character == "\n"]
    found = tokens(source)
    return [code for code, _ in found], [bisect_left(breaks, start) for _, start in found]


def _runs(codes: Sequence[int]) -> list[Run]:
    return [tuple(codes[at : at + RUN_OF_TOKENS]) for at in range(len(codes) - RUN_OF_TOKENS + 1)]


@cache
def _all_runs(sources: tuple[str, ...]) -> set[Run]:
    return {run for source in sources for run in _runs(_read(source)[0])}


def _common_length(left: list[int], at: int, right: list[int], to: int) -> int:
    length, most = 0, min(len(left) - at, len(right) - to)
    while length < most and left[at + length] == right[to + length]:
        length += 1
    return length
