"""Whole chains and texts for `autograder calibrate`, with all their dependence."""

from collections import defaultdict
from functools import partial

import numpy as np
from public_genome import LENGTH, handout_hmm, require_drawn_from
from public_texts import BOOKS, open_book, require_generated

from autograder.verification.calibration import Experiment


def experiments(assignment, budgets):
    hmm = handout_hmm(assignment.data, assignment.provided)
    leaving = hmm.transition["W"]["S"]
    yield Experiment(
        "nucleotide_sequence.txt: all three, on a simulated chain",
        partial(run_genome, hmm),
        lambda error: f"W→S of {leaving * (1 + error):.3g} for {leaving:g}",
        largest_error=1,
        budget=budgets["nucleotide_sequence.txt"],
    )
    books = {name: open_book(assignment.data, assignment.provided.tidy, name) for name in BOOKS}
    for name, book in books.items():
        followers = {k: followers_of(book.text, k) for k in range(1, 6)}
        for order in range(1, 5):
            file = f"{name}.mm.{order}.txt"
            run = partial(run_text, books, name, order, followers)
            describe = "{:.0%} of characters from the next order".format
            yield Experiment(f"{file}: a simulated text", run, describe, 1, budgets[file])


def simulate_genome(hmm, rng, error=0):
    """Two states take turns, so their stays can be drawn all at once."""
    leaving = np.array([hmm.transition["W"]["S"] * (1 + error), hmm.transition["S"]["W"]])
    turns = (np.arange(LENGTH // 5) + (rng.random() < hmm.initial["S"])) % 2
    states = np.repeat(turns, rng.geometric(leaving[turns]))[:LENGTH]
    cuts = np.cumsum([list(hmm.emission[state].values()) for state in "WS"], axis=1)
    uniform = rng.random(LENGTH)
    symbols = sum(uniform >= cut[states] for cut in cuts.T[:-1])
    return tuple(
        np.frombuffer("".join(letters).encode(), np.uint8)[codes].tobytes().decode()
        for letters, codes in (("WS", states), (hmm.symbols, symbols))
    )


def run_genome(hmm, rng, chance, error):
    require_drawn_from(chance, hmm, [simulate_genome(hmm, rng, error)])


def followers_of(text, order):
    followers = defaultdict(list)
    for at in range(order, len(text)):
        followers[text[at - order : at]].append(text[at])
    return dict(followers)


def run_text(books, name, order, followers, rng, chance, error):
    text = start = books[name].text[:order]
    for choice, slip in rng.random((1000 - order, 2)).tolist():
        higher = slip < error and followers[order + 1].get(text[-order - 1 :])
        options = higher or followers[order].get(text[-order:]) or [start]
        text += options[int(choice * len(options))]
    require_generated(chance, text[:1000], name, order, books)
