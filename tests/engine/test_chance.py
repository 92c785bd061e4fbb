"""The bounds, checked exactly where a sum can be done, and against SciPy elsewhere."""

import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from autograder.checks import tail_bounds
from autograder.checks.chance import BUDGET, Chance
from autograder.verification.calibration import Recorder, calibrate

distributions = st.lists(st.integers(1, 200), min_size=2, max_size=3).map(
    lambda w: np.array(w) / sum(w)
)


def expectation(probabilities, length, log_value):
    sequences = map(np.array, product(range(len(probabilities)), repeat=length))
    return sum(probabilities[drawn].prod() * math.exp(log_value(drawn)) for drawn in sequences)


@given(distributions, st.integers(1, 4))
def test_every_bet_is_fair(p, length):
    """A mean of 1 is all that Ville's inequality needs."""

    def frequencies(drawn):
        return tail_bounds.against_frequencies(np.bincount(drawn, minlength=len(p)), p)

    def split_by_the_draw_before(drawn):
        groups = (drawn[1:][drawn[:-1] == before] for before in range(len(p)))
        return tail_bounds.against_split(list(map(frequencies, groups)))

    for bet in (
        frequencies,
        split_by_the_draw_before,
        lambda drawn: tail_bounds.against_regularity(drawn, p),
        lambda drawn: tail_bounds.against_predictions(p[drawn], p[::-1][drawn]),
    ):
        assert expectation(p, length, bet) == pytest.approx(1)


@given(distributions, st.integers(1, 4000))
def test_regularity_is_the_bet_that_the_docs_define(p, count):
    drawn = np.random.default_rng(count).choice(len(p), count, p=p)
    kept = np.eye(len(p))[drawn[: tail_bounds.REGULARITY_DRAWS]]
    lead = (kept.cumsum(axis=0) - kept) / p
    bets = [
        ((special.log_softmax(np.log(p) - lead / size, axis=1) - np.log(p)) * kept).sum()
        for size in tail_bounds.DECK_SIZES
    ]
    wanted = special.logsumexp(bets) - math.log(len(bets))
    assert tail_bounds.against_regularity(drawn, p) == pytest.approx(wanted, abs=1e-6)


@given(st.integers(2, 3000), st.floats(-1, 1), st.floats(0.3, 3))
def test_normal_bounds_are_no_smaller_than_the_true_tails(count, shift, scale):
    values = np.random.default_rng(count).normal(shift, scale, count)
    squares = stats.chi2(count)
    for bound, exact in (
        (tail_bounds.against_mean, 2 * stats.norm.sf(abs(values.mean()) * math.sqrt(count))),
        (
            tail_bounds.against_variance,
            2 * min(f(values @ values) for f in (squares.cdf, squares.sf)),
        ),
        (tail_bounds.against_shape, stats.kstest(values, "norm").pvalue),
    ):
        assert math.exp(-bound(values)) >= exact * (1 - 1e-6) - 1e-300


def test_the_shares_of_any_number_of_comparisons_stay_within_the_budget():
    chance = Chance(BUDGET)
    assert 0.99 * BUDGET < sum(math.exp(-chance.threshold()) for _ in range(1000)) < BUDGET


@pytest.mark.parametrize("name", ["markov", "pca_gp"])
def test_an_assignments_checks_share_one_budget(grader_of, perfect, monkeypatch, name):
    from autograder.submission.locating import locate

    spent, threshold = [], Chance.threshold
    monkeypatch.setattr(
        Chance, "threshold", lambda self: spent.append(threshold(self)) or spent[-1]
    )
    grader_of(name).grade(locate(grader_of(name).assignment, perfect(name)))
    assert 0 < sum(math.exp(-level) for level in spent) < 1e-9


TABLE = {"a": 0.2, "b": 0.3, "c": 0.5, "d": 0}
DECK = list("aabbbccccc")


@pytest.mark.parametrize(
    ("sample", "complaint"),
    [
        (lambda rng: rng.choice(list("abc"), 6000), "further from the true ones"),
        (lambda rng: [*rng.choice(DECK, 5999), "d"], '"d" has probability 0'),
        (lambda rng: DECK * 600, "draw before"),
        (lambda rng: np.repeat(rng.choice(DECK, 3000), 2), "draw before"),
        (
            lambda rng: np.concatenate([rng.permutation(DECK * 3) for _ in range(200)]),
            "too regular",
        ),
    ],
)
def test_faulty_samplers(sample, complaint):
    with pytest.raises(AssertionError, match=complaint) as failure:
        Chance(BUDGET).draws("x", sample(np.random.default_rng(1)), TABLE)
    assert sum(failure.value.distribution.observed) == pytest.approx(1)


@pytest.mark.parametrize(
    ("sample", "complaint"),
    [
        (lambda rng: rng.normal(0.2, 2, 10_000), "mean is off"),
        (lambda rng: rng.normal(0, 4, 10_000), "variance is off"),
        (lambda rng: rng.uniform(-1, 1, 10_000) * 12**0.5, "shape"),
        (lambda rng: np.full(100, np.inf), "mean is off"),
    ],
)
def test_faulty_normal_samples(sample, complaint):
    with pytest.raises(AssertionError, match=complaint):
        Chance(BUDGET).normal("x", sample(np.random.default_rng(1)), 0, 4)


def test_calibration_measures_false_alarms_and_power():
    experiments = []
    Recorder(experiments, BUDGET).draws("x", "a" * 2000, TABLE)
    measured = calibrate(experiments[0], runs=300)
    assert measured.outcome in [f"{loose} and 0" for loose in range(4)] and not measured.gaps
    # 2,000 draws tell 0.2 from 0.3 (a divergence of 56 nats), but not from 0.25 (15).
    assert 0.25 < float(measured.remark.split()[0]) < 0.32
