import matplotlib.pyplot as plt
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

ALPHABET = np.array(list("GPAVLIMCFYWHKRQNEDST"))


def fit(X, y, alpha=0.0):
    members = np.eye(2)[y].T
    return members.mean(axis=1), (members @ X + alpha) / (members.sum(1, keepdims=True) + 2 * alpha)


def log_scores(prior, theta, X):
    present = np.log(np.where(theta > 0, theta, 1))
    absent = np.log1p(-np.where(theta < 1, theta, 0))
    scores = X @ present.T + (1 - X) @ absent.T + np.log(prior)
    scores[X @ (theta == 0).T + (1 - X) @ (theta == 1).T > 0] = -np.inf
    return scores


def predict(scores):
    return scores.argmax(axis=1).astype(np.uint8)


def accuracy(predicted, y):
    return 1 - np.count_nonzero(predicted != y) / y.size


def encode(peptide):
    return (np.array(list(peptide.upper()))[:, None] == ALPHABET).ravel()


def encode_windows(sequence):
    return sliding_window_view(encode(sequence), 160)[::20].astype(np.float32)


def cleavage_sites(labels):
    return np.flatnonzero(labels)[:, None] + np.array([3, 4])


def extreme_windows(scores):
    is_cut = scores[:, 1] > scores[:, 0]
    scores[~is_cut, 1], scores[is_cut, 0] = -np.inf, np.inf
    return np.array([scores[:, 1].argsort()[-1], scores[:, 0].argmin()])


def smoothing_curve(X, y, X_test, y_test, alphas):
    labels = np.array([log_scores(*fit(X, y, a), X_test).argmax(axis=1) for a in alphas])
    return (labels == y_test).mean(axis=1)


def plot_smoothing(alphas, accuracies_all, accuracies_few):
    figure, panels = plt.subplots(1, 2, sharey=True)
    curves = {"First 75": accuracies_few, "All rows": accuracies_all}
    for axes, (title, curve) in zip(panels, curves.items(), strict=True):
        axes.scatter(alphas, 100 * np.array(curve))
        axes.set(title=title, xlabel=r"$\alpha$")
    panels[0].set_ylabel("% right")
    return figure, panels


def mutual_information(X, y):
    prior, theta = fit(X, y)
    joint = prior[:, None] * np.array([1 - theta, theta])
    with np.errstate(all="ignore"):
        terms = joint * np.log(joint / joint.sum(axis=1, keepdims=True) / prior[:, None])
    return np.where((joint == 0).any(axis=(0, 1)), np.inf, terms.sum(axis=(0, 1)) / np.log(2))


def selection_curve(X, y, X_test, y_test, ranking):
    prior, theta = map(np.asarray, fit(X[:, ranking], y))
    with np.errstate(divide="ignore"):
        terms = np.log(np.abs(1 - X_test[:, None, ranking] - theta))
    running = terms.cumsum(axis=2) + np.log(prior)[:, None]
    return (running.argmax(axis=1) == y_test[:, None]).mean(axis=0)


def pca(X, k):
    centred = X - X.mean(axis=0)
    # The Gram matrix has the same nonzero eigenvalues as the scatter matrix.
    values, vectors = np.linalg.eigh(centred @ centred.T)
    values, vectors = values[::-1][:k], vectors[:, ::-1][:, :k]
    return -vectors * np.sqrt(values), values / (centred**2).sum()


def plot_projection(projections, y):
    figure, axes = plt.subplots(subplot_kw={"projection": "3d"})
    dots = axes.scatter(*projections.T, c=y, cmap="coolwarm")
    axes.legend(dots.legend_elements()[0], ["0: not cut", "1: cut"], title="label")
    axes.set(xlabel="PC1", ylabel="PC2", zlabel="PC3", title="PCA")
    return figure
