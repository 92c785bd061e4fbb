"""Inputs for the hidden checks."""

from functools import cache

import domains
import numpy as np

RESIDUES = "GPAVLIMCFYWHKRQNEDST"


def bits(*rows):
    return np.array([[int(bit) for bit in row] for row in rows])


def peptide(rng, length):
    return "".join(rng.choice(list(RESIDUES), length))


def labelled_rows(rng, rows, features, rates=(0.15, 0.85), commoner=0):
    """Binary features that depend on the class. Two thirds of the rows are of class `commoner`."""
    y = rng.permutation(np.arange(rows) % 3 == 0).astype(int) ^ commoner
    theta = rng.uniform(*rates, (2, features))
    return (rng.random((rows, features)) < theta[y]).astype(int), y


def split(rng, train, test, features, rates=(0.15, 0.85), commoner=0):
    X, y = labelled_rows(rng, train + test, features, rates, commoner)
    return X[:train], y[:train], X[train:], y[train:]


def real_rows(data, provided, rng, name, uncut, cut):
    """So many rows of each class from the data in use, or as many as there are."""
    X, y = data.load(provided.read_rows, f"q2_{name}_set.txt")
    chosen = [rng.permutation(np.flatnonzero(y == c))[:n] for c, n in enumerate((uncut, cut))]
    order = rng.permutation(np.concatenate(chosen))
    return X[order], y[order]


@cache
def script_curves(reference, data, provided):
    """What the script passes to plot_smoothing."""
    X, y = data.load(provided.read_rows, "q2_train_set.txt")
    test, alphas = data.load(provided.read_rows, "q2_test_set.txt"), list(range(11))
    return alphas, *(reference.smoothing_curve(X[:n], y[:n], *test, alphas) for n in (len(y), 75))


@cache
def script_projections(reference, data, provided):
    """Some of the rows that the script passes to plot_projection, with the outermost ones."""
    X, y = data.load(provided.read_rows, "q2_train_set.txt")
    points = reference.pca(X, 3)[0]
    some = [np.flatnonzero(y == label)[:20] for label in (0, 1)]
    rows = np.unique(np.concatenate([*some, points.argmin(axis=0), points.argmax(axis=0)]))
    return points[rows], y[rows]


def smoothing_case(X, y, X_test, y_test, alphas):
    """Without the test rows whose label rounding could flip."""
    clear = domains.clear_at_each_alpha(X, y, X_test, alphas)
    return X, y, X_test[clear], y_test[clear], alphas


def selection_case(X, y, X_test, y_test, ranking):
    ranking = np.array(ranking)
    clear = domains.clear_at_each_k(X, y, X_test, ranking)
    return X, y, X_test[clear], y_test[clear], ranking


def first_allowed(domain, make):
    """The first case from `make` that has one right answer."""
    return next(case for case in (make() for _ in range(1000)) if domain(*case))


def cloud(rng, rows, columns):
    """Points off the origin, whose spread differs by direction and by column."""
    turn = np.linalg.qr(rng.normal(size=(columns, columns)))[0]
    spread = rng.normal(size=(rows, columns)) * 6 * 0.6 ** np.arange(columns)
    return (spread @ turn + rng.uniform(-9, 9, columns)).round(1)


def last_extremes(scores):
    """The last of the rows that are equally extreme, where the reference takes the first."""
    rows = list(enumerate(scores.tolist()))
    highest = max((cut, row) for row, (uncut, cut) in rows if cut > uncut)
    lowest = max((-uncut, row) for row, (uncut, cut) in rows if cut <= uncut)
    return highest[1], lowest[1]


def finite_information(X, y):
    """Mutual information with 0 log 0 = 0, as H(feature) + H(label) − H(both)."""

    def entropy(values):
        shares = np.unique(values, return_counts=True)[1] / len(values)
        return -np.sum(shares * np.log2(shares))

    return np.array([entropy(x) + entropy(y) - entropy(2 * x + y) for x in X.T])
