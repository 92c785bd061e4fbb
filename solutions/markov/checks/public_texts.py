"""Telling whether a text came from a book's Markov model of a given order."""

import re
from collections import Counter
from contextlib import suppress
from functools import cache, lru_cache

import numpy as np

from autograder.checks import Refused, frequency_table, show

BOOKS = ("heart.of.darkness", "paradise.lost")
ALPHABET = " abcdefghijklmnopqrstuvwxyz"
BASE = len(ALPHABET)
# 1,000 characters, give or take the seed at the start and spaces lost at either end.
LENGTHS = range(995, 1011)
EVENLY = "an equal chance for every follower"


def encode(text, width):
    """Each stretch of `width` characters as one number, in base 27."""
    digits = np.maximum(np.frombuffer(text.encode(), np.uint8).astype(np.int32) - 96, 0)
    codes = np.zeros(max(len(text) - width + 1, 0), np.int32)
    for offset in range(width):
        codes = codes * BASE + digits[offset : offset + len(codes)]
    return codes


@lru_cache(maxsize=2)
def _in_order(text, width):
    """The stretches sorted, which is the fastest order to look them up in, and their places."""
    codes = encode(text, width)
    places = np.argsort(codes)
    return codes[places], places


class Tally:
    """How often each of some numbers occurs."""

    def __init__(self, codes):
        # A last entry that no number reaches lets every search end on one.
        self.codes, self.counts = np.unique(
            np.append(codes, np.int32(2**31 - 1)), return_counts=True
        )

    def of(self, codes):
        at = self.codes.searchsorted(codes)
        return self.counts[at] * (self.codes[at] == codes)


class Book:
    def __init__(self, text):
        self.text = text

    @cache  # noqa: B019 (books are kept for good anyway)
    def tallies(self, width, once=False):
        """Of the stretches of this width, and of their contexts. `once` counts different ones."""
        codes = np.unique(encode(self.text, width)) if once else encode(self.text, width)
        return Tally(codes), Tally(codes // BASE)

    @lru_cache(maxsize=4)  # noqa: B019
    def predict(self, text, order, evenly=False):
        """Each character's probability after the `order` before it; NaN if the book cannot say."""
        codes, places = _in_order(text, order + 1)
        stretches, contexts = self.tallies(order + 1, evenly)
        shares = np.full(order + len(codes), np.nan)
        with np.errstate(invalid="ignore"):
            shares[order:][places] = stretches.of(codes) / contexts.of(codes // BASE)
        return shares

    def drawn(self, text, order):
        """Which characters were drawn: not the seed, nor a fresh start after the book's end."""
        drawn = np.arange(len(text)) >= order
        if (ending := self.text[-order:]) not in self.text[:-1]:
            for match in re.finditer(f"(?=({ending}))", text):
                drawn[match.end(1) : match.end(1) + order] = False
        return drawn

    def impossible(self, text, order):
        return np.flatnonzero(self.drawn(text, order) & ~(self.predict(text, order) > 0))


@cache
def open_book(data, tidy, name):
    return Book(tidy(data.texts[f"{name}.txt"]))


def readings(text, name):
    """A line end stands for a space, or for nothing, according to how the text was wrapped."""
    if stray := re.search(r"[^a-z \n]", text := re.sub(r"[^\S\n]", " ", text)):
        line, column = (
            text.count("\n", 0, stray.end()) + 1,
            stray.start() - text.rfind("\n", 0, stray.end()),
        )
        raise AssertionError(
            f"In {name}, line {line} has {show(stray[0])} at character {column}. A text made from "
            f"a tidy file holds only a to z and spaces."
        )
    folded = [" ".join(text.replace("\n", end).split()) for end in (" ", "")]
    fitting = [reading for reading in dict.fromkeys(folded) if len(reading) in LENGTHS]
    assert fitting or len(text.replace("\n", "")) not in LENGTHS, (
        f"{name} has the right length, but only {len(folded[0]):,} characters if each gap between "
        f"words counts as one. The tidy source never has two spaces in a row."
    )
    assert fitting, (
        f"{name} has {len(folded[0]):,} characters, with each gap between words counted as one. "
        f"It should have 1,000."
    )
    return fitting


def require_generated(chance, text, name, order, books):
    """It passes if either reading does. Otherwise the more plausible reading is explained."""
    texts = readings(text, f"{name}.mm.{order}.txt")
    texts.sort(key=lambda reading: len(books[name].impossible(reading, order)))
    for other in texts[1:]:
        with suppress(AssertionError):
            return _judge(chance, other, name, order, books)
    return _judge(chance, texts[0], name, order, books)


def _judge(chance, text, name, order, books):
    book, (other,) = books[name], set(books) - {name}
    if len(impossible := book.impossible(text, order)):
        at = int(impossible[0])
        fits = [] if len(books[other].impossible(text, order)) else [f"{other}.txt"]
        fits += [f"order {k}" for k in range(order - 1, 0, -1) if not len(book.impossible(text, k))]
        raise _complaint(
            f"The text has {show(text[at - order : at + 1])} at character {at - order + 1}, which "
            f"{name}.txt never has, so its model of order {order} cannot write that. The text has "
            f"{len(impossible)} such places." + (f" It fits {fits[0]} instead." if fits else ""),
            book,
            text,
            order,
            text[at - order : at],
        )
    truth, drawn = book.predict(text, order), book.drawn(text, order)
    rivals = rivals_of(text, name, order, books)
    if better := chance.better_predictor(truth[drawn], rivals):
        width = order + ("higher" in better)
        gains = Counter()
        for at, gain in zip(
            np.flatnonzero(drawn), np.log1p(rivals[better] / truth[drawn]), strict=True
        ):
            gains[text[max(at - width, 0) : at]] += gain - np.log(2)
        raise _complaint(
            f"The text does not have the frequencies of {name}.txt at order {order}: {better} "
            f"explains it better than chance allows.",
            book,
            text,
            order,
            max(gains, key=lambda context: gains[context] * text.count(context)),
        )


def rivals_of(text, name, order, books):
    """The probability that each of four wrong models gives to each character that was drawn."""
    book, (other,) = books[name], set(books) - {name}
    truth, drawn = book.predict(text, order), book.drawn(text, order)
    rivals = {
        "a higher order, or a passage of the book itself,": book.predict(text, order + 1),
        f"{other}.txt": books[other].predict(text, order),
        EVENLY: book.predict(text, order, evenly=True),
        "a repeat of each k-tuple's previous follower": _repeats(text, order),
    }
    return {label: np.where(np.isnan(q), truth, q)[drawn] for label, q in rivals.items()}


def _repeats(text, order):
    """Whether each character is the one that followed the same k-tuple the last time, or NaN."""
    contexts, followers = np.divmod(encode(text, order + 1), BASE)
    places = np.argsort(contexts, kind="stable")
    again = contexts[places[1:]] == contexts[places[:-1]]
    now, before = places[1:][again], places[:-1][again]
    chances = np.full(len(text), np.nan)
    chances[now + order] = followers[now] == followers[before]
    return chances


def _complaint(message, book, text, order, context):
    yours = Counter(re.findall(f"(?<={context}).", text))
    true = {c: np.nan_to_num(book.predict(context[-order:] + c, order)[-1]) for c in ALPHABET}
    shown = sorted(ALPHABET, key=lambda c: -max(yours[c] / yours.total(), true[c]))
    shown = [
        c for rank, c in enumerate(shown) if (rank < 6 and true[c]) or (yours[c] and not true[c])
    ]
    where = f"after {show(context)}"
    return frequency_table(
        message, where, {c: (yours[c], true[c]) for c in shown[:8]}, yours.total()
    )


def refuse_other_books(student, assignment, tidy):
    """Right work on other data is not marked wrong. The texts of order 4 tell their source best."""
    texts = {}
    for name in BOOKS:
        with suppress(AssertionError):
            texts[name] = readings(student.text(f"{name}.mm.4.txt"), name)
    ours = {name: open_book(assignment.data, tidy, name) for name in BOOKS}
    if not texts or any(_could_write(ours[n], each) for n, each in texts.items()):
        return
    if assignment.data.in_use.practice:
        likeliest = (
            min(each, key=lambda text: len(ours[n].impossible(text, 4)))
            for n, each in texts.items()
        )
        if len(texts) == len(BOOKS) and all(_is_other_english(t, ours) for t in likeliest):
            raise Refused(
                "These texts were not made from the practice texts, which the grader has. They "
                "look like work on the real books, so nothing has been marked. Grade it with the "
                "books: give their folder with --data, or download them with `make data`."
            )
    elif all(
        _could_write(open_book(assignment.shipped_data, tidy, name), each)
        for name, each in texts.items()
    ):
        raise Refused(
            "These texts were made from the practice texts, and the grader has other books, so "
            "nothing has been marked. Grade it with `--data data`, the course's own data folder."
        )


def _could_write(book, texts):
    """In any of a file's readings: lines that were cut in mid-word can leave two."""
    return any(not len(book.impossible(text, 4)) for text in texts)


def _is_other_english(text, books):
    """Many triples are new, which rules out orders 2 and up; yet it is too fluent for order 1."""

    def known(width):
        codes = encode(text, width)
        return np.any([book.tallies(width)[0].of(codes) for book in books.values()], axis=0)

    return known(3).mean() < 0.995 and known(4).mean() > 0.6
