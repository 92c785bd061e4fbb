"""Inputs for the hidden checks. They keep to what the handout promises."""

import numpy as np

from autograder.checks import Call

VARIABLES = "astlbexd"
# The first eight use every row of every table, at each possible value. The last four cannot exist.
PATIENTS = """11001010 01011110 00101101 01000011 01000000 10001011 01110101 10110110
01001111 00010011 11100001 01111010"""
EVEN = np.ones(2)
# No simple ratio, so that two classes never tie by chance.
UNEVEN = np.array([7.3, 1.9])


def patients(rng):
    """Each patient's variables come in an order of their own."""
    cases = [dict(zip(VARIABLES, map(int, row), strict=True)) for row in PATIENTS.split()]
    return [({k: case[k] for k in rng.permutation(list(case)).tolist()},) for case in cases]


def emails(rng, count, words, commoner):
    t = rng.permutation(np.arange(count) % 3 == 0).astype(int) ^ commoner
    theta = rng.uniform(0.1, 0.9, (2, words))
    return (rng.random((count, words)) < theta[t]).astype(int), t


def few_emails():
    X = np.array([[0, 1, 1, 0], [0, 1, 0, 1], [0, 1, 0, 0]])
    return [(X, np.array([1, 0, 0])), (X[:, 3:], np.array([0, 1, 1]))]


def spam_model(rng, words):
    """Spam is the commoner class if the number of words is odd."""
    pi = round(rng.uniform(0.1, 0.4) + 0.5 * (words % 2), 2)
    return pi, rng.uniform(0.05, 0.95, (2, words)).round(2)


def long_emails(rng, words, gap):
    """A model whose classes differ by about `gap` in each word, and two emails of each class."""
    base = rng.uniform(0.25, 0.75, words)
    theta = np.array([base, base + gap * rng.choice([-1, 1], words)]).round(3)
    return 0.3, theta, (rng.random((4, words)) < theta[[0, 1, 1, 0]]).astype(int)


def telling_model(words):
    """Every word points to spam so strongly that the odds of a long email outgrow a float."""
    return 0.6, np.repeat([[0.02], [0.3]], words, axis=1)


def torn_emails():
    """Two emails whose halves cancel, although the odds after either half do not fit a float."""
    halves = np.repeat([[1, 0], [0, 1]], 300, axis=1)
    return 0.35, np.repeat([[0.05], [0.95]], 600, axis=1), halves


def table(rng, rows, features, levels, missing=0.0):
    """Two overlapping classes, a third of the rows in class 1."""
    t = rng.permutation(np.arange(rows) % 3 == 0).astype(int)
    X = 1 + rng.binomial(levels - 1, np.where(t, 0.65, 0.35)[:, np.newaxis], (rows, features))
    return with_gaps(rng, X, missing), t


def with_gaps(rng, X, share):
    return np.where(rng.random(X.shape) < share, -1, X)


def every_value_seen(rng, mode, alpha, gamma, features, levels, missing=0.0):
    """A call whose training rows show every value in both classes."""
    X, t = table(rng, 17, features, levels, missing)
    each = np.tile(np.arange(1, levels + 1), (features, 2)).T
    X, t = np.vstack([X, each]), np.concatenate([t, np.repeat([1, 0], levels)])
    new = with_gaps(rng, rng.integers(1, levels + 1, (9, features)), missing)
    return Call((X, t, mode, alpha, gamma, levels), then=(new,))


def with_classes_exchanged(call):
    """So that class 1 is not always the smaller, nor that with the weaker prior."""
    X, t, mode, alpha, gamma, levels = call.arguments
    return Call((X, 1 - t, mode, alpha, gamma[::-1].copy(), levels), then=call.then)


def unseen_values(mode, alpha, levels):
    """New rows that training rules out in neither class, in one, and in both."""
    X = np.array([[1, 2, 1], [4, 3, 1], [1, 2, 1], [2, 1, 1], [2, 3, 2], [2, 2, 1], [1, 3, 1]])
    t = np.array([0, 1, 0, 0, 1, 0, 0])
    new = np.array([[2, 3, 1], [1, 3, 1], [4, 3, 2], [1, 3, 2], [3, 3, 1], [2, 3, levels]])
    return Call((X, t, mode, alpha, UNEVEN, levels), then=(new,))


def sparse_rows(mode):
    """Every training row has a gap. The last, like the one new row, has nothing else."""
    X = np.array([[1, -1], [-1, 2], [2, -1], [-1, 1], [-1, 1], [-1, -1]])
    t = np.array([1, 1, 0, 0, 0, 0])
    return Call((X, t, mode, 2.0, UNEVEN, 2), then=(np.full((1, 2), -1),))


def unmeasured_features():
    """Training never shows the second feature in class 1, or the third in either class."""
    X = np.array([[1, 2, -1], [3, -1, -1], [2, 2, -1], [1, 1, -1], [2, -1, -1]])
    new = np.array([[2, 2, 1], [1, 3, 3]])
    return Call((X, np.array([0, 1, 0, 0, 1]), "bayes", 2.0, UNEVEN, 3), then=(new,))


def wide_table(rng, mode):
    """So many columns that a possible row has a probability below 1e-35 in both classes."""
    X = np.vstack([np.tile(np.arange(1, 11), (40, 2)).T, rng.integers(1, 11, (3, 40))])
    t = np.repeat([1, 0], [10, 13])
    return Call((X, t, mode, 2.0, UNEVEN, 10), then=(rng.integers(1, 11, (2, 40)),))


def validation(rng, folds, features, levels, gamma, missing=0.0, commoner=0):
    X, t = table(rng, len(folds), features, levels, missing)
    return X, t ^ commoner, np.array([6.1, 0.03, 47.0, 1.3]), rng.permutation(folds), gamma, levels


def ties(blank_rows):
    """A row with no values ties, as each fold has one row of each class.

    With counts of 1 + 1, the tie is exactly 0.5 even in logs. Larger counts round either way.
    """
    X = np.array([[1, 3], [2, 2], [1, 3], [2, 1]])
    X[blank_rows] = -1
    return X, np.array([0, 1, 0, 1]), np.array([0.7]), np.array([0, 0, 1, 1]), EVEN, 3
