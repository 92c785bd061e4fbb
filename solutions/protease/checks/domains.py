"""The arguments that the handout allows, so that a failing call is never shrunk past them.

They also leave out calls whose answer rounding could change: near-ties of any kind.
"""

import numpy as np


def birthday_probability(n):
    return n >= 1


def posterior(prevalence, sensitivity, specificity, positives):
    return all(0 < p < 1 for p in (prevalence, sensitivity, specificity)) and positives >= 0


def tests_needed(prevalence, sensitivity, specificity, threshold):
    if not posterior(prevalence, sensitivity, specificity, 0) or sensitivity + specificity < 1.01:
        return False
    if not prevalence < threshold < 1:
        return False
    gap = np.log(threshold / (1 - threshold) * (1 - prevalence) / prevalence)
    steps = gap / np.log(sensitivity / (1 - specificity))
    return steps < 50 and abs(steps - round(steps)) > 1e-6


def fit(X, y, alpha):
    return len(X) == len(y) and X.shape[1] > 0 and set(y) == {0, 1} and alpha >= 0


def mutual_information(X, y):
    """An empty cell has two right values, and so makes a poor example."""
    return fit(X, y, 0) and all(len(set(2 * feature + y)) == 4 for feature in X.T)


def log_scores(prior, theta, X):
    is_prior = prior.shape == (2,) and prior.min() > 0 and np.isclose(prior.sum(), 1)
    return is_prior and theta.shape == (2, X.shape[1]) and X.size > 0


def predict(scores):
    return len(scores) > 0 and scores.shape[1] == 2


def accuracy(predicted, y):
    return len(predicted) == len(y) > 0


def encode(peptide):
    return len(peptide) > 0


def encode_windows(sequence):
    return len(sequence) >= 8


def cleavage_sites(labels):
    return len(labels) > 0


def extreme_windows(scores):
    if not predict(scores):
        return False
    is_cut = scores[:, 1] > scores[:, 0]
    groups = scores[is_cut, 1], -scores[~is_cut, 0]
    return all(len(group) and np.sum(group == group.max()) == 1 for group in groups)


def running_margins(X, y, X_test, alpha):
    """The log odds of each test row after each feature; NaN where both classes are impossible."""
    sizes = np.bincount(y)
    theta = (np.array([1 - y, y]) @ X + alpha) / (sizes[:, None] + 2 * alpha)
    with np.errstate(all="ignore"):
        present, absent = np.log(theta[1] / theta[0]), np.log((1 - theta[1]) / (1 - theta[0]))
        return np.log(sizes[1] / sizes[0]) + np.where(X_test, present, absent).cumsum(axis=1)


def clear_at_each_alpha(X, y, X_test, alphas):
    margins = np.array([running_margins(X, y, X_test, alpha)[:, -1] for alpha in alphas])
    return ~(np.abs(margins) < 1e-4).any(axis=0)


def clear_at_each_k(X, y, X_test, ranking):
    margins = running_margins(X[:, ranking], y, X_test[:, ranking], 0)
    return ~(np.abs(margins) < 1e-4).any(axis=1)


def _is_split(X, y, X_test, y_test):
    return fit(X, y, 0) and len(X_test) == len(y_test) > 0 and X_test.shape[1] == X.shape[1]


def smoothing_curve(X, y, X_test, y_test, alphas):
    is_valid = _is_split(X, y, X_test, y_test) and len(alphas) > 0
    return is_valid and clear_at_each_alpha(X, y, X_test, alphas).all()


def selection_curve(X, y, X_test, y_test, ranking):
    is_valid = _is_split(X, y, X_test, y_test) and sorted(ranking) == list(range(X.shape[1]))
    return is_valid and clear_at_each_k(X, y, X_test, ranking).all()


def pca(X, k):
    if X.shape[1] < 2 or not 1 <= k <= min(X.shape[1], len(X) - 1):
        return False
    variances = np.append(np.linalg.svd(X - X.mean(axis=0), compute_uv=False) ** 2, 0)
    return variances[k - 1] > 1e-3 and (variances[1 : k + 1] < 0.8 * variances[:k]).all()
