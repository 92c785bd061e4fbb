"""Problem 3: cancer screening.

`python cancer.py` prints accuracies and cross-validation errors, and saves cross_validation.png.
"""

from collections.abc import Callable

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from tumour_data import LEVELS, read_tumours

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Classifier = Callable[[Integers], Floats]


def train_naive_bayes(
    X: Integers, t: Integers, mode: str, alpha: float, gamma: Floats, levels: int
) -> Classifier:
    """Return a function from an (R, D) array of new rows to (R, 2) class probabilities.

    X is (N, D), with values from 1 to levels, or MISSING (-1). t is (N,), with values 0 and 1.
    mode is "mle" or "bayes". Only "bayes" uses alpha, a number, and gamma, two numbers.
    """
    D = X.shape[1]
    pi = [0, 0]
    theta = np.zeros((2, D, levels + 1))
    for c in [0, 1]:
        rows = X[t == c]
        if mode == "mle":
            pi[c] = len(rows) / len(X)
        else:
            pi[c] = (len(rows) + gamma[c]) / (len(X) + gamma[0] + gamma[1])
        for d in range(D):
            column = list(rows[:, d])
            M = len(column) - column.count(-1)
            for k in range(1, levels + 1):
                if mode == "mle":
                    theta[c, d, k] = column.count(k) / M
                else:
                    theta[c, d, k] = (column.count(k) + alpha / levels) / (M + alpha)

    def classify(new):
        out = []
        for row in new:
            s = [pi[0], pi[1]]
            for c in [0, 1]:
                for d in range(D):
                    if row[d] != -1:
                        s[c] *= theta[c, d, row[d]]
            if s[0] + s[1] == 0:
                out.append(pi)
            else:
                out.append([s[0] / (s[0] + s[1]), s[1] / (s[0] + s[1])])
        return out

    return classify


def bin_features(X: Integers) -> tuple[Integers, int]:
    """Return (binned, levels): X with its values 1 to 10 recoded as 1 to levels. MISSING stays."""
    out = []
    for row in X:
        new = []
        for v in row:
            new.append(-1 if v == -1 else (v + 1) // 2)
        out.append(new)
    return out, 5


def cross_validate(
    X: Integers, t: Integers, alphas: Floats, folds: Integers, gamma: Floats, levels: int
) -> Floats:
    """For each alpha, the mean over the folds of the misclassification rate in mode "bayes".

    folds[n] is the fold of row n, counted from 0. A tie predicts class 0.
    """
    out = []
    for alpha in alphas:
        rates = []
        for f in range(max(folds) + 1):
            classify = train_naive_bayes(
                X[folds != f], t[folds != f], "bayes", alpha, gamma, levels
            )
            p = classify(X[folds == f])
            truth = t[folds == f]
            wrong = 0
            for i in range(len(truth)):
                guess = 1 if p[i][1] > p[i][0] else 0
                if guess != truth[i]:
                    wrong += 1
            rates.append(wrong / len(truth))
        out.append(sum(rates) / len(rates))
    return out


def plot_cross_validation(alphas: Floats, errors: Floats) -> Figure:
    """A figure of each error against its alpha, with a title and a label on each axis."""
    fig, ax = plt.subplots()
    ax.semilogx(alphas, errors, "o-")
    ax.set_xlabel("alpha")
    ax.set_ylabel("error")
    ax.set_title("CV")
    return fig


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
