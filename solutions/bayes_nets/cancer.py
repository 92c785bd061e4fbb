"""Problem 3: cancer screening.

`python grade.py run cancer.py` prints accuracies and cross-validation errors, and saves
cross_validation.png.
"""

from collections.abc import Callable

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from tumour_data import LEVELS, MISSING, read_tumours

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Classifier = Callable[[Integers], Floats]


def train_naive_bayes(
    X: Integers, t: Integers, mode: str, alpha: float, gamma: Floats, levels: int
) -> Classifier:
    """Return a function from an (R, D) array of new rows to (R, 2) class probabilities.

    X is (N, D), with values from 1 to levels, or MISSING (-1). t is (N,), with values 0 and 1.
    mode is "mle" or "bayes". Only "bayes" uses alpha, a number, and gamma, two numbers.

    The arrays X and t hold integers, and both classes occur. D is from 1 to a few dozen, and every
    column is a feature. levels is at least 2, and a value is possible even if a class, or all of X,
    lacks it. alpha and both numbers of gamma are above 0.

    A gap may stand anywhere, in training and in new rows, even all along a row. With maximum
    likelihood, each class has seen each feature at least once, and a new row that has probability 0
    in both classes gets the two class probabilities as its answer.

    The classifier can be used many times, whatever is trained in between. Its results are compared
    to six significant figures.
    """
    # BEGIN SOLUTION
    X, t = np.asarray(X), np.asarray(t)
    if mode == "mle":  # frequencies are the same formulas with no pseudocounts
        alpha, gamma = 0, np.zeros(2)
    class_sizes = np.array([np.sum(t == c) for c in (0, 1)])
    prior = (class_sizes + gamma) / (len(t) + np.sum(gamma))

    # counts[c, d, k - 1] is how often feature d is k in class c. MISSING equals no k.
    matches = X[:, :, np.newaxis] == np.arange(1, levels + 1)
    counts = np.array([matches[t == c].sum(axis=0) for c in (0, 1)])
    observed = counts.sum(axis=2, keepdims=True)
    theta = (counts + alpha / levels) / (observed + alpha)

    def classify(X_new: Integers) -> Floats:
        scores = np.tile(prior, (len(X_new), 1))
        for d, column in enumerate(np.asarray(X_new, dtype=int).T):
            known = column != MISSING
            scores[known] *= theta[:, d, column[known] - 1].T
        scores[scores.sum(axis=1) == 0] = prior
        posterior: Floats = scores / scores.sum(axis=1, keepdims=True)
        return posterior

    return classify
    # END SOLUTION


def bin_features(X: Integers) -> tuple[Integers, int]:
    """Return (binned, levels): X with its values 1 to 10 recoded as 1 to levels. MISSING stays.

    X holds the nine features of all the tumours at once, and any column may have gaps. binned has
    the shape of X. Equal scores in a column get the same bin, but columns may differ. levels is one
    whole number for all the columns, at most 100.

    The check trains its own classifier on your bins (mode "bayes", alpha 1, gamma (1, 1), five
    folds). Its held-out accuracy may be up to 5 percentage points below that with no bins.
    """
    # BEGIN SOLUTION
    # Benign tumours crowd at the low scores, so the bins widen: 1-2, 3-4, 5-7 and 8-10.
    starts = [1, 3, 5, 8]
    binned = np.digitize(X, starts)
    return np.where(X == MISSING, MISSING, binned), len(starts)
    # END SOLUTION


def cross_validate(
    X: Integers, t: Integers, alphas: Floats, folds: Integers, gamma: Floats, levels: int
) -> Floats:
    """For each alpha, the mean over the folds of the misclassification rate in mode "bayes".

    folds[n] is the fold of row n, counted from 0. A tie predicts class 0.

    There are two or more folds. They may come in any order and differ in size, and each weighs the
    same in the mean. Both classes occur in every training set. Use X as it is given, without
    binning it. The results are fractions, in the order of alphas.
    """
    # BEGIN SOLUTION
    errors = []
    for alpha in alphas:
        rates = []
        for fold in np.unique(folds):
            held_out, kept = folds == fold, folds != fold
            classify = train_naive_bayes(X[kept], t[kept], "bayes", alpha, gamma, levels)
            p_benign, p_malignant = np.transpose(classify(X[held_out]))
            # Rounding can part two probabilities that are equal on paper.
            predicted = (p_malignant > p_benign) & ~np.isclose(p_malignant, p_benign)
            rates.append(np.mean(predicted != t[held_out]))
        errors.append(np.mean(rates))
    return np.array(errors)
    # END SOLUTION


def plot_cross_validation(alphas: Floats, errors: Floats) -> Figure:
    """A figure of each error against its alpha, with a title and a label on each axis.

    alphas may be in any order. Lines, dots and bars all count.
    """
    # BEGIN SOLUTION
    figure, axes = plt.subplots()
    axes.semilogx(alphas, errors, marker="o")
    axes.set_xlabel("Strength of the prior, α")
    axes.set_ylabel("Mean misclassification rate")
    axes.set_title("Cross-validation of naive Bayes")
    return figure
    # END SOLUTION


def main() -> None:
    X_train, t_train = read_tumours("cancer_train.csv")
    X_test, t_test = read_tumours("cancer_test.csv")
    X, N, gamma = np.vstack([X_train, X_test]), len(t_train), np.ones(2)

    def report(name: str, rows: Integers, mode: str, alpha: float, levels: int) -> None:
        classify = train_naive_bayes(rows[:N], t_train, mode, alpha, gamma, levels)
        p = np.asarray(classify(rows[N:]))
        accuracy = np.mean(p.argmax(axis=1) == t_test)
        ruled_out = np.sum(p[np.arange(len(p)), t_test] == 0)
        print(f"  {name:24} accuracy {accuracy:.4f}, true class given probability 0: {ruled_out}")

    print(f"Trained on {N} tumours, tested on {len(t_test)}")
    report("no bins, mle", X, "mle", 1.0, LEVELS)
    report("no bins, bayes, alpha 1", X, "bayes", 1.0, LEVELS)
    binned, levels = bin_features(X.copy())
    binned = np.asarray(binned)
    report(f"{levels} bins, mle", binned, "mle", 1.0, levels)
    report(f"{levels} bins, bayes, alpha 1", binned, "bayes", 1.0, levels)

    alphas = np.array([0.01, 0.1, 1, 3, 10, 30, 100, 300, 1000, 3000, 10_000])
    errors = cross_validate(binned[:N], t_train, alphas, np.arange(N) % 10, gamma, levels)
    print("Ten-fold cross-validation on the binned training set")
    for alpha, error in zip(alphas, errors, strict=True):
        print(f"  alpha {alpha:<6g} error {error:.4f}")
    best = alphas[np.argmin(errors)]
    print("The test set, at the first alpha with the lowest error")
    report(f"{levels} bins, bayes, alpha {best:g}", binned, "bayes", best, levels)

    plot_cross_validation(alphas, np.asarray(errors)).savefig("cross_validation.png")
    print("Saved cross_validation.png")


if __name__ == "__main__":
    main()
