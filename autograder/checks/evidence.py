"""Evidence against a stated distribution, in nats. docs/statistics.md has the proofs.

For right work, each function's value reaches t with probability at most exp(−t).
"""

import math
from operator import add, mul
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]

NEARBY_PRIOR_DRAWS = 1000  # the weight of the prior that looks for small errors
DECK_SIZES = (128, 32, 8, 2)  # each a quarter of the last, so that one exp serves them all
REGULARITY_DRAWS = 3000
SHAPE_RANKS = 500
STAKES = (0.5, 0.95)


def log_mean_exp(values: list[float]) -> float:
    top = max(values)
    return float(top + math.log(sum(math.exp(value - top) for value in values) / len(values)))


def _log_beta(values: list[float]) -> float:
    return sum(map(math.lgamma, values)) - math.lgamma(sum(values))


def against_frequencies(counts: NDArray[Any], probabilities: Floats) -> float:
    """The likelihood ratio of a Dirichlet mixture to `probabilities`, which are all positive."""
    drawn, true = counts.tolist(), probabilities.tolist()  # too few for numpy to pay
    priors = ([0.5] * len(true), [NEARBY_PRIOR_DRAWS * p for p in true])
    marginals = [_log_beta(list(map(add, drawn, prior))) - _log_beta(prior) for prior in priors]
    return log_mean_exp(marginals) - sum(map(mul, drawn, map(math.log, true)))


def against_split(evidence_by_group: list[float]) -> float:
    """Groups of draws multiply. Halving keeps a group with no evidence from costing much."""
    return float(np.sum(np.logaddexp(evidence_by_group, 0) - math.log(2)))


def against_regularity(outcomes: Codes, probabilities: Floats) -> float:
    """Bets that an outcome which is behind its share comes next, as it does in a dealt deck."""
    outcomes = outcomes[:REGULARITY_DRAWS]
    drawn = np.arange(len(probabilities))[:, None] == outcomes
    due = np.arange(len(outcomes)) - (np.cumsum(drawn, axis=1) - drawn) / probabilities[:, None]
    due -= due.max(axis=0)
    due_of_drawn = float(due[outcomes, np.arange(len(outcomes))].sum())
    weights, bets = np.exp(due / DECK_SIZES[0]), []
    for size in DECK_SIZES:
        bets.append(due_of_drawn / size - np.log(probabilities @ weights).sum())
        weights = np.square(np.square(weights))
    return log_mean_exp(bets)


def against_predictions(truth: Floats, rival: Floats) -> float:
    """Both give each draw's probability beforehand; bets part of the stake on the rival."""
    return log_mean_exp([np.log(1 - stake + stake * rival / truth).sum() for stake in STAKES])


def against_mean(standardised: Floats) -> float:
    """The normal tail bound, for independent standard normal draws."""
    return len(standardised) * float(standardised.mean()) ** 2 / 2 - math.log(2)


def against_variance(standardised: Floats) -> float:
    """Chernoff's bound on both tails of χ²."""
    ratio = min(max(float(np.mean(standardised**2)), 1e-300), 1e300)
    return len(standardised) * (ratio - 1 - math.log(ratio)) / 2 - math.log(2)


def against_shape(standardised: Floats) -> float:
    """The Dvoretzky–Kiefer–Wolfowitz bound on the largest gap between distribution functions."""
    count = len(standardised)
    # A gap found among some of the ranks is no larger than the largest, so the bound holds.
    ranks = np.arange(0, count, max(1, count // SHAPE_RANKS))
    true, below = normal_cdf(np.sort(standardised)[ranks]), ranks / count
    gap = float(max((true - below).max(), (below + 1 / count - true).max()))
    return 2 * count * gap**2 - math.log(2)


def normal_cdf(values: Floats) -> Floats:
    return np.array([math.erfc(-value / math.sqrt(2)) / 2 for value in values.tolist()])
