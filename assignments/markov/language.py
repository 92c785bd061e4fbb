"""Problem 2: an order-k Markov model of an author's style.

`python grade.py run language.py` writes the eight texts that you hand in.
"""

import random
from pathlib import Path
from typing import Any

from tidy_text import tidy_text, wrap

# {ktuple: {"count": how often it is followed, "followers": {character: how often it follows}}}
Model = dict[str, dict[str, Any]]


def build_dict(contents: str, k: int) -> dict[str, int]:
    """Count each k-tuple of contents, except the last one, which nothing follows.

    contents may hold any characters, line ends among them, and case matters: do not clean it. k is
    at least 1. Keys are strings, and a k-tuple that occurs only at the very end is not a key. A
    text of k characters or fewer gives an empty dict.

    >>> build_dict("abab", 2)
    {'ab': 1, 'ba': 1}
    """
    raise NotImplementedError  # Replace this line with your code.


def collect_counts(contents: str, k: int) -> Model:
    """For each k-tuple of build_dict, its count and the counts of the characters that follow it.

    contents and k are as in build_dict.

    >>> collect_counts("aab", 1)
    {'a': {'count': 2, 'followers': {'a': 1, 'b': 1}}}
    """
    raise NotImplementedError  # Replace this line with your code.


def display_dict(txt_dict: Model) -> None:
    """Print a header, then a row for each k-tuple: its count, and each follower with its count.

    k-tuple  count  followers
    gc           3  a:1 g:2

    The checks use only tables of letters. To see spaces and line ends in tables of your own, you
    may print each k-tuple and follower with repr.

    The signs : = , ; | ' " ( ) [ ] { } count as spaces, and lines in any other form are ignored. If
    a k-tuple has several rows, one of its last five has to be right. Of very long output, the
    checks see the first and the last 100 kB.
    """
    raise NotImplementedError  # Replace this line with your code.


def generate_next_character(seed: str, txt_dict: Model) -> str:
    """Draw one follower of the k-tuple seed, in proportion to the followers' counts.

    seed is always a key of txt_dict. Each call is a fresh draw, and leaves the counts as they are.
    Any random generator will do: chance fails right work less than once in a billion.
    """
    raise NotImplementedError  # Replace this line with your code.


def generate_mm_text(file_name: str, order: int, M: int) -> str:
    """M characters in the style of a tidy file, wrapped into lines. Provided."""
    contents = Path(file_name).read_text(encoding="utf-8").replace("\n", "")
    if len(contents) <= order:
        raise ValueError(f"{file_name} is too short for a model of order {order}.")
    txt_dict = collect_counts(contents, order)
    text = contents[:order]
    while len(text) < M:
        seed = text[-order:]
        if seed in txt_dict:
            text += generate_next_character(seed, txt_dict)
        else:  # this k-tuple occurs only at the very end of the book, so begin again
            text += contents[:order]
    return wrap(text[:M])


def run_language() -> None:
    """Show the handout's example, then write the eight texts. Provided."""
    display_dict(collect_counts("agggcagcgggcg", 2))
    for book in ("heart.of.darkness", "paradise.lost"):
        tidy_file = tidy_text(f"{book}.txt")
        for order in (1, 2, 3, 4):
            text = generate_mm_text(tidy_file, order, 1000)
            Path(f"{book}.mm.{order}.txt").write_text(text + "\n", encoding="utf-8")
            print(f"\n{book}.mm.{order}.txt begins:\n{text.splitlines()[0]}")


if __name__ == "__main__":
    run_language()
