"""Problem 3: a Bernoulli naive Bayes classifier of where a protease cuts.

`python naive_bayes.py` prints the results part by part, and saves smoothing.png and projection.png.
"""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from peptide_files import (
    GAG_FILE,
    RESIDUES,
    TEST_FILE,
    TRAIN_FILE,
    WINDOW,
    read_rows,
    read_sequence,
)

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

FEW_ROWS = 75


def fit(X: Integers, y: Integers, alpha: float) -> tuple[Floats, Floats]:
    """(prior, theta): prior[c] = P(class c), and theta[c, j] = P(feature j is 1 | class c)."""
    prior = []
    theta = []
    for c in [0, 1]:
        rows = X[y == c]
        prior.append(len(rows) / len(X))
        theta.append((rows.sum(axis=0) + alpha) / (len(rows) + 2 * alpha))
    return np.array(prior), np.array(theta)


def log_scores(prior: Floats, theta: Floats, X: Integers) -> Floats:
    """An (N, 2) array whose entry [i, c] is ln P(row i and class c). It may be -inf, never NaN."""
    scores = []
    for row in X:
        both = []
        for c in [0, 1]:
            s = np.log(prior[c])
            s += np.log(theta[c][row == 1]).sum()
            s += np.log(1 - theta[c][row == 0]).sum()
            both.append(s)
        scores.append(both)
    return np.array(scores)


def predict(scores: Floats) -> Integers:
    """The class with the higher score, for each row. A tie is 0."""
    out = []
    for s in scores:
        if s[1] > s[0]:
            out.append(1)
        else:
            out.append(0)
    return out


def accuracy(predicted: Integers, y: Integers) -> float:
    """The fraction of the predictions that are right."""
    right = 0
    for i in range(len(y)):
        if predicted[i] == y[i]:
            right += 1
    return right / len(y)


def encode(peptide: str) -> Integers:
    """The one-hot vector of a peptide in either case: 20 entries for each residue.

    >>> np.flatnonzero(encode("AWNT")).tolist()
    [2, 30, 55, 79]
    """
    out = []
    for letter in peptide.upper():
        for r in RESIDUES:
            out.append(1 if r == letter else 0)
    return out


def encode_windows(sequence: str) -> Integers:
    """One encoded row for each window of 8 residues, from left to right. Windows overlap."""
    out = []
    for i in range(len(sequence) - 7):
        out.append(encode(sequence[i : i + 8]))
    return out


def cleavage_sites(labels: Integers) -> list[tuple[int, int]]:
    """The indices of the residues on either side of each cut, given each window's label.

    >>> cleavage_sites(np.array([0, 1, 0, 0, 1]))
    [(4, 5), (7, 8)]
    """
    out = []
    for i in range(len(labels)):
        if labels[i] == 1:
            out.append((i + 3, i + 4))
    return out


def extreme_windows(scores: Floats) -> tuple[int, int]:
    """Two row indices of scores.

    The first has the highest class-1 score among the rows that are predicted 1.
    The second has the lowest class-0 score among the rows that are predicted 0.
    """
    labels = predict(scores)
    a = None
    b = None
    for i in range(len(scores)):
        if labels[i] == 1:
            if a is None or scores[i][1] > scores[a][1]:
                a = i
        else:
            if b is None or scores[i][0] < scores[b][0]:
                b = i
    return a, b


def smoothing_curve(
    X: Integers, y: Integers, X_test: Integers, y_test: Integers, alphas: list[float]
) -> list[float]:
    """For each alpha in turn, the test accuracy of the model that is fitted to all of X and y."""
    out = []
    for alpha in alphas:
        prior, theta = fit(X, y, alpha)
        out.append(accuracy(predict(log_scores(prior, theta, X_test)), y_test))
    return out


def plot_smoothing(
    alphas: list[float], accuracies_all: list[float], accuracies_few: list[float]
) -> Figure:
    """A figure of both curves against alpha, with axis labels, a title and a legend."""
    plt.figure()
    plt.plot(alphas, accuracies_all, label="all rows")
    plt.plot(alphas, accuracies_few, label="75 rows")
    plt.xlabel("alpha")
    plt.ylabel("accuracy")
    plt.title("Smoothing")
    plt.legend()
    return plt.gcf()


def mutual_information(X: Integers, y: Integers) -> Floats:
    """The bits that each feature shares with the label; +inf if its table has an empty cell."""
    out = []
    N = len(y)
    for j in range(X.shape[1]):
        total = 0
        for a in [0, 1]:
            for c in [0, 1]:
                p = np.sum((X[:, j] == a) & (y == c)) / N
                if p == 0:
                    total = np.inf
                else:
                    total += p * np.log2(p / (np.mean(X[:, j] == a) * np.mean(y == c)))
        out.append(total)
    return out


def selection_curve(
    X: Integers, y: Integers, X_test: Integers, y_test: Integers, ranking: Integers
) -> list[float]:
    """The test accuracy at alpha = 0 with the first k features of ranking, for k = 1 to D."""
    out = []
    for k in range(1, len(ranking) + 1):
        cols = ranking[:k]
        prior, theta = fit(X[:, cols], y, 0)
        out.append(accuracy(predict(log_scores(prior, theta, X_test[:, cols])), y_test))
    return out


def pca(X: Integers | Floats, k: int) -> tuple[Floats, Floats]:
    """(projections, pve), of shapes (N, k) and (k,), for the first k principal components."""
    centred = X - X.mean(axis=0)
    values, vectors = np.linalg.eig(np.cov(centred.T))
    order = np.argsort(values)[::-1][:k]
    return centred @ vectors[:, order], values[order] / values.sum()


def plot_projection(projections: Floats, y: Integers) -> Figure:
    """A 3D figure of the (N, 3) projections by class, with axis labels, a title and a legend."""
    fig = plt.figure()
    ax = fig.add_subplot(projection="3d")
    for c in [0, 1]:
        p = projections[y == c]
        ax.scatter(p[:, 0], p[:, 1], p[:, 2], label=["not cut", "cut"][c])
    ax.set_xlabel("PC1")
    ax.set_ylabel("PC2")
    ax.set_zlabel("PC3")
    ax.set_title("PCA")
    ax.legend()
    return fig


if __name__ == "__main__":
    X_train, y_train = read_rows(TRAIN_FILE)
    X_held, y_held = read_rows(TEST_FILE)
    gag = read_sequence(GAG_FILE).upper()
    print(f"{len(y_train)} training rows ({y_train.sum()} cut)", end=", ")
    print(f"{len(y_held)} test rows ({y_held.sum()} cut)")

    # Your functions may return lists, so each result is made an array before it is passed on.
    pi, thetas = map(np.asarray, fit(X_train, y_train, 0))
    baseline = accuracy(np.asarray(predict(np.asarray(log_scores(pi, thetas, X_held)))), y_held)
    print(f"3.1 Test accuracy: {baseline:.4f} ({baseline * len(y_held):.0f} of {len(y_held)})")

    gag_scores = np.asarray(log_scores(pi, thetas, np.asarray(encode_windows(gag))))
    print("3.2 Predicted cuts in Gag")
    for left, right in cleavage_sites(np.asarray(predict(gag_scores))):
        print(f"  {left:3} {right:3}  {gag[left - 3 : right]}|{gag[right : right + 4]}")

    print("3.3 Extreme windows")
    for kind, index in zip(["cut", "not cut"], extreme_windows(gag_scores), strict=True):
        both = np.round(gag_scores[index], 2)
        print(f"  {kind:7}  window {index:3}  {gag[index : index + WINDOW]}  scores {both}")

    pseudocounts: list[float] = list(range(11))
    with_all = smoothing_curve(X_train, y_train, X_held, y_held, pseudocounts)
    with_few = smoothing_curve(X_train[:FEW_ROWS], y_train[:FEW_ROWS], X_held, y_held, pseudocounts)
    print(f"3.4 Test accuracy\n  alpha  all rows  first {FEW_ROWS}")
    for line in zip(pseudocounts, with_all, with_few, strict=True):
        print("  {:5}  {:8.4f}  {:8.4f}".format(*line))
    plot_smoothing(pseudocounts, with_all, with_few).savefig("smoothing.png")
    print("  Saved smoothing.png")

    information = np.asarray(mutual_information(X_train, y_train))
    order = np.argsort(-information, kind="stable")
    print(f"3.5 Features with infinite mutual information: {np.isinf(information).sum()}")
    for column in order[np.isfinite(information[order])][:5]:
        place, letter = divmod(column, len(RESIDUES))
        meaning = f"{RESIDUES[letter]} as residue {place + 1}"
        print(f"  feature {column:3}, {meaning}: {information[column]:.5f} bits")
    curve = selection_curve(X_train, y_train, X_held, y_held, order)
    best = f"{max(curve):.4f} ({max(curve) * len(y_held):.0f} of {len(y_held)})"
    print(f"  Best test accuracy: {best}, first at k = {np.argmax(curve) + 1}")

    points, pve = pca(X_train, 3)
    print(f"3.6 Proportions of variance explained: {np.round(pve, 5)}")
    plot_projection(np.asarray(points), y_train).savefig("projection.png")
    print("  Saved projection.png")
