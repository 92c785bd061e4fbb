import numpy as np
from matplotlib.figure import Figure


def birthday_probability(n):
    with np.errstate(divide="ignore"):
        return -np.expm1(np.log1p(-np.minimum(np.arange(n), 365) / 365).sum())


def plot_birthday(ns):
    figure = Figure()
    axes = figure.subplots()
    every = np.arange(1, max(ns) + 1)
    axes.scatter(every, 1 - np.cumprod(1 - (every - 1) / 365))
    axes.axhline(0.5, linestyle=":")
    axes.set(xlabel="n", ylabel="P", xscale="log")
    figure.suptitle("Shared birthdays")
    return figure


def logit(p):
    return np.log(p) - np.log1p(-p)


def posterior(prevalence, sensitivity, specificity, positives):
    log_odds = logit(prevalence) + positives * np.log(sensitivity / (1 - specificity))
    return 1 / (1 + np.exp(-log_odds))


def tests_needed(prevalence, sensitivity, specificity, threshold):
    step = np.log(sensitivity / (1 - specificity))
    return np.floor((logit(threshold) - logit(prevalence)) / step) + 1
