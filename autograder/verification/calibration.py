"""Simulating each statistical comparison: how often it fails right work, and what it can catch."""

import math
import zlib
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from autograder.checks.chance import BUDGET, Chance, Labelled, Table, factorise
from autograder.course.assignment import Assignment
from autograder.course.modules import Modules
from autograder.grading.grader import Grader
from autograder.grading.preparing import with_outputs
from autograder.text import counted
from autograder.verification.findings import Finding, share_out

LOOSE_BUDGET = 1e-2
POWER, POWER_RUNS = 0.99, 200
ERRORS = [0.01 * 1.1**step for step in range(75)]  # 1% to 11 times, in steps of a tenth


@dataclass
class Experiment:
    """`run(rng, chance, error)` simulates work that is off by `error`, and raises if it fails."""

    name: str
    run: Callable[[np.random.Generator, Chance, float], None]
    describe: Callable[[float], str]
    largest_error: float
    budget: float  # that which the comparison has in grading


class Recorder(Chance):
    """Turns each comparison that the reference meets into an experiment of the same size."""

    def __init__(self, experiments: list[Experiment], budget: float) -> None:
        super().__init__(budget)
        self.experiments = experiments

    def share(self) -> float:
        """A budget whose first comparison has this one's level."""
        return 2 * math.exp(-self.threshold())

    def draws(
        self,
        label: str,
        outcomes: Any,
        table: Table,
        given: tuple[str, Any] | None = None,
        regardless_of: Mapping[str, Any] | None = None,
    ) -> None:
        """The contexts stay as they were, and the outcomes are drawn again."""
        count, budget = len(factorise(outcomes)[0]), self.share()
        contexts, keys = factorise(given[1]) if given else (np.zeros(count, np.intp), [None])
        rows = [table[key] for key in keys] if given else [table]
        names = list(dict.fromkeys(name for row in rows for name in row))
        true = np.array([[row.get(name, 0) for name in names] for row in rows])
        commonest = int(np.bincount(contexts).argmax())
        rarest = int(np.where(true[commonest] > 0, true[commonest], 2).argmin())
        p = float(true[commonest, rarest])
        if p == 1:
            return  # nothing is left to chance
        members = [np.flatnonzero(contexts == index) for index in range(len(rows))]

        def run(rng: np.random.Generator, chance: Chance, error: float) -> None:
            used, drawn = true.copy(), np.zeros(count, np.uint8)
            used[commonest] *= (1 - p * (1 + error)) / (1 - p)
            used[commonest, rarest] = p * (1 + error)
            for row, places in zip(used, members, strict=True):
                uniform = rng.random(len(places))
                drawn[places] = sum((uniform >= cut).view(np.uint8) for cut in row.cumsum()[:-1])
            chance.draws(label, Labelled(drawn, names), table, given, regardless_of)

        def describe(error: float) -> str:
            return f"{p * (1 + error):.3g} for a probability of {p:.3g}"

        name = f"{label}, {counted(count, 'draw')}"
        self.experiments.append(Experiment(name, run, describe, 1 / p - 1, budget))

    def normal(self, label: str, sample: Any, mean: float, variance: float) -> None:
        count = np.size(sample)

        def run(rng: np.random.Generator, chance: Chance, error: float) -> None:
            values = rng.normal(mean, math.sqrt(variance * (1 + error)), count)
            chance.normal(label, values, mean, variance)

        describe = "a variance {:.0%} too large".format
        name = f"{label}, {count:,} values"
        self.experiments.append(Experiment(name, run, describe, math.inf, self.share()))


def calibrate_assignment(assignment: Assignment, runs: int) -> list[Finding]:
    return share_out(partial(_jobs, runs), assignment)


def _jobs(runs: int, grader: Grader) -> Iterator[Callable[[], Finding]]:
    assignment, manifest = grader.assignment, grader.assignment.manifest
    reference = with_outputs(grader.launcher, assignment, assignment.solution.files)
    budgets: dict[str, float] = {}

    def record(target: str, experiments: list[Experiment], budget: float) -> Chance:
        budgets[target] = budget
        return Recorder(experiments, budget)

    for target in (*manifest.module_of, *manifest.outputs):
        recorded: list[Experiment] = []
        grader.probe(reference, [target], partial(record, target, recorded))
        for each in recorded:
            yield partial(calibrate, replace(each, name=f"{target}: {each.name}"), runs)
    # Draws that depend on each other need a simulator, which only the assignment can supply.
    if (assignment.checks / "calibration.py").exists():
        sources = {path.name: path.read_bytes() for path in assignment.checks.glob("*.py")}
        for each in Modules(sources).module("calibration").experiments(assignment, budgets):
            yield partial(calibrate, each, runs)


def calibrate(experiment: Experiment, runs: int) -> Finding:
    seed = zlib.crc32(experiment.name.encode())

    def fails(index: int, budget: float, error: float = 0) -> bool:
        try:
            experiment.run(np.random.default_rng([seed, index]), Chance(budget), error)
        except AssertionError:
            return True
        return False

    # A sample that passes at the loose level passes at any stricter one.
    loose = [index for index in range(runs) if fails(index, LOOSE_BUDGET)]
    strict = sum(fails(index, min(experiment.budget, BUDGET)) for index in loose)

    def is_caught(error: float) -> bool:
        misses = (i for i in range(POWER_RUNS) if not fails(runs + i, experiment.budget, error))
        return next(islice(misses, round((1 - POWER) * POWER_RUNS), None), None) is None

    errors = [error for error in ERRORS if error < experiment.largest_error]
    errors += [experiment.largest_error] * math.isfinite(experiment.largest_error)
    caught = errors[bisect_left(errors, True, key=is_caught) :]
    power = experiment.describe(caught[0]) if caught else "none: too few draws"
    is_over = strict or len(loose) > LOOSE_BUDGET * runs
    gaps = ["right work fails more often than the budget allows"] if is_over else []
    target, _, comparison = experiment.name.partition(": ")
    return Finding(target, comparison, f"{len(loose)} and {strict}", gaps, power)
