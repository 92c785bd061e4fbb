"""Fresh numbers for an edition, and what follows from any numbers. See docs/adapting.md."""

from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

from given import PREVALENCE, SENSITIVITY, SPECIFICITY
from peptide_files import GAG_FILE, TEST_FILE, TRAIN_FILE, read_rows, read_sequence
from probability import posterior, tests_needed

from autograder.course.datasets import DataSet


def draw(pick: Callable[..., Any]) -> dict[str, Any]:
    return {
        "PREVALENCE": pick([*range(2, 10), *range(12, 25)]) / 1000,
        "SENSITIVITY": pick([*range(81, 94), 95, 96]) / 100,
        "SPECIFICITY": pick([91, 92, 93, 95, 96, 97, 99]) / 100,
    }


def work_out(data: DataSet) -> dict[str, Any]:
    disease = PREVALENCE, SENSITIVITY, SPECIFICITY
    if not all(0 < share < 1 for share in disease):
        raise ValueError("the three shares in given.py must lie between 0 and 1: 2.5% is 0.025.")
    if PREVALENCE > 0.5 or SENSITIVITY + SPECIFICITY < 1.01:
        raise ValueError("2.3 needs a PREVALENCE of 0.5 or less, and a test that beats a coin.")
    needed = tests_needed(*disease, 0.5)
    posteriors = [posterior(*disease, positives) for positives in range(needed + 1)]
    if any(abs(each - 0.5) < 1e-9 for each in posteriors):
        raise ValueError("a posterior is exactly 0.5, so 2.2 and 2.3 are ties.")
    return {
        "posteriors": posteriors,  # after 0, 1, 2 … positive tests, up to the first above 0.5
        "odds": [each / (1 - each) for each in posteriors],
        "needed": needed,
        # Functions, so that grading need not read the files for them.
        "training_rows": lambda: len(data.load(read_rows, TRAIN_FILE)[1]),
        "test_rows": lambda: len(data.load(read_rows, TEST_FILE)[1]),
        "gag_length": lambda: len(data.load(read_sequence, GAG_FILE)),
    }


def flaws(values: SimpleNamespace) -> Iterator[str]:
    if values.posteriors[1] > 0.4:
        yield "one positive test in 2.2 leaves no surprise: the posterior is above 0.4"
    if any(abs(each - 0.5) < 0.05 for each in values.posteriors):
        yield "a posterior in 2.3 is within 0.05 of the threshold"
    if SENSITIVITY == SPECIFICITY:
        yield "2.1 cannot tell the sensitivity from the specificity"
