"""What a wrong text keeps: half for its format and source, and a quarter more for its order.

One that goes in circles keeps a quarter at most, and one that was pasted or typed in nothing.
Only a text that has already failed comes here, so nothing below can fail right work.
"""

import re

from public_texts import EVENLY, LENGTHS, require_generated, rivals_of

ORDERS = (4, 3, 2, 1)
SHORTEST = 400  # characters; less could not be told from a pasted passage


def judge_text(student, chance, name, order, books):
    text = student.text()
    try:
        require_generated(chance, text, name, order, books)
    except AssertionError:
        readings = {" ".join(text.replace("\n", end).split()) for end in (" ", "")}
        if not (
            share := max(_share(chance, each, name, order, books) for each in sorted(readings))
        ):
            raise
        with student.slip(keeps=share):
            raise


def _share(chance, text, name, order, books):
    book = books[name]
    if not (SHORTEST <= len(text) <= 10 * LENGTHS.stop and re.fullmatch("[a-z ]*", text)):
        return 0
    if not (fit := next((k for k in ORDERS if not len(book.impossible(text, k))), 0)):
        return 0
    if len({text[at : at + 20] for at in range(len(text))}) < len(text) / 2:
        return 0.25 if fit >= order and _sets_out_like_a_model(text, book, order) else 0
    truth = book.predict(text, fit)[book.drawn(text, fit)]
    better = chance.better_predictor(truth, rivals_of(text, name, fit, books))
    if better not in (None, EVENLY):  # it was pasted, or is from the other book
        return 0
    return 0.75 if fit == order and len(text) in LENGTHS else 0.5


def _sets_out_like_a_model(text, book, order):
    """It starts from the book's first k-tuple, and then goes its own way."""
    opening = book.text[:order].strip()
    return len(opening) > 1 and text.startswith(opening) and text[:50] not in book.text
