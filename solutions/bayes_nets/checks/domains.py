"""The arguments that the handout allows, so that a failing call is never shrunk past them."""

import numpy as np


def joint(values):
    return len(values) == 8


def query(variable, evidence):
    return len(variable) == 1


def fit_mle(X, t):
    return X.size > 0 and len(X) == len(t) and set(t) == {0, 1}


def log_odds_weights(pi, theta):
    return 0 < pi < 1 and len(theta) == 2 and theta.size > 0 and np.all((theta > 0) & (theta < 1))


def spam_probability(pi, theta, X):
    return log_odds_weights(pi, theta) and len(X) > 0 and X.shape[1] == theta.shape[1]


def train_naive_bayes(X, t, mode, alpha, gamma, levels, X_new):
    if not (fit_mle(X, t) and len(X_new) > 0 and X_new.shape[1] == X.shape[1]):
        return False
    if mode == "mle" and not all((X[t == c] != -1).any(axis=0).all() for c in (0, 1)):
        return False
    priors = alpha > 0 and len(gamma) == 2 and min(gamma) > 0
    return mode in ("mle", "bayes") and priors and levels >= max(2, X.max(), X_new.max())


def cross_validate(X, t, alphas, folds, gamma, levels):
    numbered = len(folds) == len(t) and set(folds) == set(range(max(folds) + 1))
    return (
        numbered
        and len(alphas) > 0
        and train_naive_bayes(X, t, "bayes", min(alphas), gamma, levels, X)
        and all(set(t[folds != fold]) == {0, 1} for fold in set(folds))
    )
