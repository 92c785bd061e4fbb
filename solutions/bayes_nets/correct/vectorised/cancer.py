import numpy as np
from matplotlib.figure import Figure


class Model:
    """Works in logs. Slot 0 of each table is for a missing value, and holds log 1."""

    def __init__(self, X, t, alpha, gamma, levels):
        counts = np.zeros((X.shape[1], levels + 1, 2))
        np.add.at(counts, (np.arange(X.shape[1]), X.clip(0), t[:, None]), 1)
        counts = counts[:, 1:] + alpha / levels
        with np.errstate(divide="ignore"):
            logs = np.log(counts / counts.sum(axis=1, keepdims=True))
        self.tables = np.pad(logs, ((0, 0), (1, 0), (0, 0)))
        self.prior = np.log(np.bincount(t) + gamma)

    def __call__(self, X):
        logs = self.prior + self.tables[np.arange(X.shape[1]), X.clip(0)].sum(axis=1)
        logs[np.isneginf(logs).all(axis=1)] = self.prior
        return np.exp(logs - np.logaddexp.reduce(logs, axis=1, keepdims=True))


def train_naive_bayes(X, t, mode="bayes", alpha=1.0, gamma=(1, 1), levels=10):
    return Model(X, t, *((alpha, gamma) if mode == "bayes" else (0, 0)), levels)


def bin_features(X):
    """Each column's own thirds."""
    scores = np.where(X > 0, X, np.nan)
    cuts = np.nanquantile(scores, [1 / 3, 2 / 3], axis=0)
    return np.where(X > 0, 1.0 + (scores > cuts[:, None]).sum(axis=0), -1.0), np.int64(3)


def cross_validate(X, t, alphas, folds, gamma, levels):
    wrong = np.empty((len(alphas), len(t)))
    for i, alpha in enumerate(alphas):
        for out in folds == np.unique(folds)[:, None]:
            model = train_naive_bayes(X[~out], t[~out], alpha=alpha, gamma=gamma, levels=levels)
            wrong[i, out] = model(X[out]).argmax(axis=1) != t[out]
    sizes = np.bincount(folds)
    return wrong @ (1 / sizes[folds]) / len(sizes)


def plot_cross_validation(alphas, errors):
    figure = Figure()
    axes = figure.add_subplot(xlabel="log10 of alpha", ylabel="error rate")
    axes.scatter(np.log10(alphas), errors, label="held out")
    axes.axhline(min(errors), linestyle=":", label="lowest")
    axes.legend()
    figure.suptitle("Choosing alpha")
    return figure
