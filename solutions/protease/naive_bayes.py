"""Problem 3: a Bernoulli naive Bayes classifier of where a protease cuts.

`python grade.py run naive_bayes.py` prints the results part by part, and saves smoothing.png
and projection.png.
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
    """(prior, theta): prior[c] = P(class c), and theta[c, j] = P(feature j is 1 | class c).

    X is an (N, D) array of the integers 0 and 1, and y holds its N labels. Here and below, D need
    not be 160, the rows need not be one-hot, and both classes occur in training data. alpha is any
    number from 0 up, whole or not.
    """
    # BEGIN SOLUTION
    sizes = np.array([np.sum(y == c) for c in (0, 1)])
    ones = np.array([X[y == c].sum(axis=0) for c in (0, 1)])
    prior = sizes / len(y)
    theta = (ones + alpha) / (sizes[:, None] + 2 * alpha)
    return prior, theta
    # END SOLUTION


def log_scores(prior: Floats, theta: Floats, X: Integers) -> Floats:
    """An (N, 2) array whose entry [i, c] is ln P(row i and class c). It may be -inf, never NaN.

    theta may hold 0 and 1. Where a factor is 0, the score is -inf: do not skip that factor, or put
    a finite number in its place. No finite score is below -500.
    """
    # BEGIN SOLUTION
    # Choosing each factor before the logarithm avoids 0 * log(0), which is NaN.
    factors = np.where(X[:, None, :] == 1, theta, 1 - theta)  # by row, class and feature
    with np.errstate(divide="ignore"):
        scores: Floats = np.log(prior) + np.log(factors).sum(axis=2)
    return scores
    # END SOLUTION


def predict(scores: Floats) -> Integers:
    """The class with the higher score, for each row. A tie is 0.

    scores has shape (N, 2). Equal scores tie, and so do -inf and -inf.
    """
    # BEGIN SOLUTION
    return (scores[:, 1] > scores[:, 0]).astype(int)
    # END SOLUTION


def accuracy(predicted: Integers, y: Integers) -> float:
    """The fraction of the predictions that are right."""
    # BEGIN SOLUTION
    return float(np.mean(predicted == y))
    # END SOLUTION


def encode(peptide: str) -> Integers:
    """The one-hot vector of a peptide in either case: 20 entries for each residue.

    The peptide has one or more residues, and may mix upper and lower case.

    >>> np.flatnonzero(encode("AWNT")).tolist()
    [2, 30, 55, 79]
    """
    # BEGIN SOLUTION
    blocks = np.zeros((len(peptide), len(RESIDUES)), dtype=int)
    for position, residue in enumerate(peptide.upper()):
        blocks[position, RESIDUES.index(residue)] = 1
    return blocks.ravel()
    # END SOLUTION


def encode_windows(sequence: str) -> Integers:
    """One encoded row for each window of 8 residues, from left to right. Windows overlap.

    The sequence has L >= 8 residues, in either case. The result has shape (L - 7, 160).
    """
    # BEGIN SOLUTION
    starts = range(len(sequence) - WINDOW + 1)
    return np.array([encode(sequence[start : start + WINDOW]) for start in starts])
    # END SOLUTION


def cleavage_sites(labels: Integers) -> list[tuple[int, int]]:
    """The indices of the residues on either side of each cut, given each window's label.

    The list is empty if nothing is cut.

    >>> cleavage_sites(np.array([0, 1, 0, 0, 1]))
    [(4, 5), (7, 8)]
    """
    # BEGIN SOLUTION
    return [(i + 3, i + 4) for i, label in enumerate(labels) if label == 1]
    # END SOLUTION


def extreme_windows(scores: Floats) -> tuple[int, int]:
    """Two row indices of scores.

    The first has the highest class-1 score among the rows that are predicted 1.
    The second has the lowest class-0 score among the rows that are predicted 0.

    Both labels occur, and scores may be -inf. Of several equally extreme rows, any will do.
    """
    # BEGIN SOLUTION
    labels = predict(scores)
    cut, uncut = np.flatnonzero(labels == 1), np.flatnonzero(labels == 0)
    return int(cut[np.argmax(scores[cut, 1])]), int(uncut[np.argmin(scores[uncut, 0])])
    # END SOLUTION


def smoothing_curve(
    X: Integers, y: Integers, X_test: Integers, y_test: Integers, alphas: list[float]
) -> list[float]:
    """For each alpha in turn, the test accuracy of the model that is fitted to all of X and y.

    Keep the order of alphas. Every test row counts, even one whose scores tie.
    """
    # BEGIN SOLUTION
    accuracies = []
    for alpha in alphas:
        prior, theta = fit(X, y, alpha)
        scores = log_scores(prior, theta, X_test)
        accuracies.append(accuracy(predict(scores), y_test))
    return accuracies
    # END SOLUTION


def plot_smoothing(
    alphas: list[float], accuracies_all: list[float], accuracies_few: list[float]
) -> Figure:
    """A figure of both curves against alpha, with axis labels, a title and a legend.

    In the legend, one name has "all" in it and the other "75".

    Case, order and other words are free. If each curve has its own panel, the panels' titles may
    name them instead.

    alphas may be in any order. Lines, dots and bars all count. The y axis may be in percent.
    """
    # BEGIN SOLUTION
    figure, axes = plt.subplots()
    axes.plot(alphas, accuracies_all, marker="o", label="Trained on all rows")
    axes.plot(alphas, accuracies_few, marker="s", label=f"Trained on the first {FEW_ROWS}")
    axes.set_xlabel("Pseudocount α")
    axes.set_ylabel("Test accuracy")
    axes.set_title("Additive smoothing")
    axes.legend()
    return figure
    # END SOLUTION


def mutual_information(X: Integers, y: Integers) -> Floats:
    """The bits that each feature shares with the label; +inf if its table has an empty cell.

    Keep the order of the columns. In place of +inf you may use the usual rule that 0 log 0 is 0, if
    you do so for all such features. NaN is never right.
    """
    # BEGIN SOLUTION
    bits = np.full(X.shape[1], np.inf)
    for j, feature in enumerate(X.T):
        joint = np.bincount(2 * feature + y, minlength=4).reshape(2, 2) / len(y)
        if joint.all():
            if_independent = np.outer(joint.sum(axis=1), joint.sum(axis=0))
            bits[j] = np.sum(joint * np.log2(joint / if_independent))
    return bits
    # END SOLUTION


def selection_curve(
    X: Integers, y: Integers, X_test: Integers, y_test: Integers, ranking: Integers
) -> list[float]:
    """The test accuracy at alpha = 0 with the first k features of ranking, for k = 1 to D.

    ranking is an array of all D column indices, best first.
    """
    # BEGIN SOLUTION
    # No feature's theta depends on the other features, so one fit serves for every k.
    prior, theta = fit(X, y, 0)
    accuracies = []
    for k in range(1, len(ranking) + 1):
        kept = ranking[:k]
        scores = log_scores(prior, theta[:, kept], X_test[:, kept])
        accuracies.append(accuracy(predict(scores), y_test))
    return accuracies
    # END SOLUTION


def pca(X: Integers | Floats, k: int) -> tuple[Floats, Floats]:
    """(projections, pve), of shapes (N, k) and (k,), for the first k principal components.

    pve holds each component's own share, not a running total. Either sign of a component is right,
    and so is any of np.linalg.eigh, eig and svd.

    X may hold any integers or floats, and may have fewer rows than columns. It varies in at least k
    directions.
    """
    # BEGIN SOLUTION
    centred = X - X.mean(axis=0)
    # The rows of `directions` are the covariance's eigenvectors, by falling eigenvalue.
    _, singular_values, directions = np.linalg.svd(centred, full_matrices=False)
    variances = singular_values**2
    return centred @ directions[:k].T, variances[:k] / variances.sum()
    # END SOLUTION


def plot_projection(projections: Floats, y: Integers) -> Figure:
    """A 3D figure of the (N, 3) projections by class, with axis labels, a title and a legend.

    The legend calls class 1 "cut" and class 0 "not cut".

    Case, order and other words are free. If each class has its own panel, the panels' titles may
    name them instead.
    """
    # BEGIN SOLUTION
    figure = plt.figure()
    axes = figure.add_subplot(projection="3d")
    for label, name in enumerate(["Not cut", "Cut"]):
        axes.scatter(*projections[y == label].T, s=4, label=name)
    axes.set(xlabel="PC 1", ylabel="PC 2", zlabel="PC 3")
    axes.locator_params(nbins=4)
    axes.set_title("8-mers on the first three principal components")
    axes.legend()
    return figure
    # END SOLUTION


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
