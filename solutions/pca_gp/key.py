"""Fresh numbers for an edition, and what follows from any numbers. See docs/adapting.md."""

import math
from collections.abc import Callable, Iterator
from functools import cache
from types import SimpleNamespace
from typing import Any

import numpy as np
from binding_data import read_binding
from given import FACTORS, LENGTH_SCALE, NOISE, NOISE_LEVELS
from gp import LENGTHS, gp_predict, kmer_counts, rbf_kernel
from ppca import SAMPLES, VARIABLES, rmse

from autograder.course.datasets import DataSet


def draw(pick: Callable[..., Any]) -> dict[str, Any]:
    return {
        "FACTORS": pick([2, 4, 5]),
        "NOISE_LEVELS": (pick([0.1, 0.3, 0.4, 0.5]), pick([1.5, 2.5, 3, 4]), pick([6, 7, 8])),
        "LENGTH_SCALE": pick([3.5, 4.0, 4.5, 6.0, 7.0]),
        "NOISE": pick([0.05, 0.08, 0.12, 0.15, 0.2]),
    }


def work_out(data: DataSet) -> dict[str, Any]:
    p, n, k = VARIABLES, SAMPLES, FACTORS
    if len(set(NOISE_LEVELS)) != 3 or list(NOISE_LEVELS) != sorted(NOISE_LEVELS):
        raise ValueError("NOISE_LEVELS must be three different numbers, in rising order.")
    if min(*NOISE_LEVELS, LENGTH_SCALE, NOISE) <= 0 or k not in range(1, 21):
        raise ValueError("the numbers in given.py must be above 0, and FACTORS one of 1 to 20.")
    # What is discarded is noise in p - k directions: a Wishart matrix, whose mean square is known.
    directions, freedom = p - k, n - 1 - k
    slope = math.sqrt(directions * freedom * (directions + freedom + 1)) / (n - 1) / p
    return {
        "large": dict(enumerate(["one", "two", "three", "four", "five"], 1)).get(k, k),
        "last": dict(enumerate(["first", "second", "third"], 1)).get(k, f"{k}th"),
        "slope": slope,
        "errors": [slope * psi for psi in NOISE_LEVELS],
        "held": [k * (p + psi * (1 + p / n)) / (p * (k + psi)) for psi in NOISE_LEVELS],
        # The largest eigenvalue of pure noise, by Marchenko and Pastur.
        "tails": [psi * (1 + math.sqrt(p / n)) ** 2 for psi in NOISE_LEVELS],
        # Functions, so that grading need not wait for them.
        "sequences": lambda part: data.load(read_binding, f"{part}_data_gp.txt")[0],
        "binding": cache(lambda: binding(data)),
    }


def binding(data: DataSet) -> SimpleNamespace:
    """What gp.py prints."""
    sequences, y = data.load(read_binding, "training_data_gp.txt")
    others, measured = data.load(read_binding, "test_data_gp.txt")
    train, test = kmer_counts(sequences, LENGTHS), kmer_counts(others, LENGTHS)
    K, K_star = (rbf_kernel(rows, train, LENGTH_SCALE) for rows in (train, test))
    predicted, strongest = gp_predict(K, K_star, y, NOISE), measured.argmax()
    return SimpleNamespace(
        gram=train[:2] @ train[0],
        error=rmse(predicted, measured),
        baseline=rmse(np.full(len(measured), y.mean()), measured),
        strongest=(measured[strongest], predicted[strongest]),
        variance=y.var(),
    )


def flaws(values: SimpleNamespace) -> Iterator[str]:
    if values.tails[-1] > 0.45 * VARIABLES:
        yield "the factors of 1a may drown in the highest level of noise"
