"""For `autograder data`: the two books, from Project Gutenberg."""

import re
from typing import NamedTuple

from autograder.text import decode


class Book(NamedTuple):
    title: str
    ebook: int
    first_words: str  # regular expressions, in which a space is any gap between two words
    last_words: str
    least_characters: int

    @property
    def download(self) -> str:
        return f"pg{self.ebook}.txt"


BOOKS = {
    "heart.of.darkness.txt": Book(
        "Heart of Darkness", 219, "a cruising yawl", "an immense darkness", 190_000
    ),
    "paradise.lost.txt": Book(
        "Paradise Lost", 20, "first disobedience and", "solitar(?:ie|y) way", 420_000
    ),
}
ADDRESSES = [f"https://www.gutenberg.org/cache/epub/{b.ebook}/{b.download}" for b in BOOKS.values()]


def prepare(arrived: dict[str, bytes]) -> dict[str, str]:
    return {name: _work(decode(arrived[book.download]), book) for name, book in BOOKS.items()}


def _work(text: str, book: Book) -> str:
    """The book from its first line to its last.

    Gutenberg's own markers would leave in the credits and the notes on the edition.
    """
    if re.search("<(html|body)", text, re.IGNORECASE):
        raise ValueError(f"{book.download} is a web page, not plain text.")
    first, last = (
        list(re.finditer(words.replace(" ", r"[\W_]+"), text, re.IGNORECASE))
        for words in (book.first_words, book.last_words)
    )
    if not first or not last:
        lacking = "last" if first else "first"
        raise ValueError(f"{book.download} does not have the {lacking} line of {book.title}.")
    start = text.rfind("\n", 0, first[0].start()) + 1
    work = text[start : f"{text}\n".index("\n", last[-1].end())]
    if len(work) < book.least_characters:
        raise ValueError(
            f"{book.download} has only {len(work):,} characters of {book.title}, and should have "
            f"over {book.least_characters:,}."
        )
    return f"{book.title.upper()}\n\n{work}\n"
