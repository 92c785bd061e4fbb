import numpy as np


def fit_mle(X, t):
    members = np.eye(2)[t]
    return members[:, 1].mean(), members.T @ X / members.sum(axis=0)[:, None]


def spam_probability(pi, theta, X):
    w0, w = log_odds_weights(pi=pi, theta=theta)
    return 1 / (1 + np.exp(-(w0 + X @ w)))


def log_odds_weights(pi, theta):
    absent = np.log1p(-theta)
    logit = np.log(theta) - absent
    return np.log(pi) - np.log1p(-pi) + np.diff(absent.sum(axis=1))[0], logit[1] - logit[0]
