"""Evidence against a stated distribution, in nats. docs/statistics.md has the proofs.

For right work, each function's value reaches t with probability at most exp(−t).
"""

import math
from functools import lru_cache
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
    return float(top + math.log(sum([math.exp(value - top) for value in values]) / len(values)))


def _log_beta(values: list[float]) -> float:
    return sum(map(math.lgamma, values)) - math.lgamma(sum(values))


def against_frequencies(counts: NDArray[Any], probabilities: Floats) -> float:
    """The likelihood ratio of a Dirichlet mixture to `probabilities`, which are all positive."""
    drawn = counts.tolist()  # too few for numpy to pay
    logs, priors = _priors(tuple(probabilities.tolist()))
    marginals = [_log_beta(list(map(add, drawn, prior))) - scale for prior, scale in priors]
    return log_mean_exp(marginals) - sum(map(mul, drawn, logs))


@lru_cache(maxsize=100)
def _priors(true: tuple[float, ...]) -> tuple[list[float], list[tuple[list[float], float]]]:
    priors = ([0.5] * len(true), [NEARBY_PRIOR_DRAWS * p for p in true])
    return list(map(math.log, true)), [(prior, _log_beta(prior)) for prior in priors]


def against_split(evidence_by_group: list[float]) -> float:
    """Groups of draws multiply. Halving keeps a group with no evidence from costing much."""
    return sum(log_mean_exp([evidence, 0]) for evidence in evidence_by_group)


def against_regularity(outcomes: Codes, probabilities: Floats) -> float:
    """Bets that an outcome which is behind its share comes next, as it does in a dealt deck."""
    outcomes = outcomes[:REGULARITY_DRAWS]
    drawn = np.arange(len(probabilities))[:, None] == outcomes
    before = np.zeros(drawn.shape, np.int16)
    np.cumsum(drawn[:, :-1], axis=1, dtype=np.int16, out=before[:, 1:])
    lead = before * (1 / probabilities[:, None])
    lead -= lead.min(axis=0)
    lead_of_drawn = float((lead * drawn).sum())
    lead *= -1 / DECK_SIZES[0]
    weights = np.exp(lead, out=lead)
    bets: list[float] = []
    for size in DECK_SIZES:
        if bets:
            np.square(np.square(weights, out=weights), out=weights)
        bets.append(-lead_of_drawn / size - np.log(probabilities @ weights).sum())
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
