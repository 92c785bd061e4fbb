"""The x axes of splice_tree's figures: the thresholds, and the positions of a logo."""

import numpy as np
import pytest
from matplotlib.figure import Figure

from autograder.checks.plots import Plot
from autograder.course.assignment import Assignment
from autograder.course.modules import Modules
from autograder.sandbox.figures.drawing import describe_figure
from tests.support import COURSE

HELPER = Assignment(COURSE, "splice_tree").checks / "public_figures.py"
CHECKS = Modules({HELPER.name: HELPER.read_bytes()})
EDGES = [0, 0.6, 1]
TENTHS = np.linspace(0, 1, 11)


def read(axes):
    return Plot(describe_figure(axes))


def steps_fault(thresholds):
    axes = Figure().subplots()
    axes.step(thresholds, np.less(thresholds, 0.6), where="post")
    axes.axvline(0.5)
    return CHECKS.steps_fault(read(axes), EDGES)


@pytest.mark.parametrize(
    "thresholds",
    [
        TENTHS,
        TENTHS[::-1].astype(np.float32),
        np.arange(0, 1.2, 0.1),
        np.arange(0, 1, 0.05),
        EDGES,
        [0, 0.599, 0.601, 1],
        [0, 0.25, 0.5, 0.6, 0.75, 1],
    ],
)
def test_small_steps_and_exact_breakpoints_are_right(thresholds):
    assert steps_fault(thresholds) is None


@pytest.mark.parametrize(
    ("thresholds", "cause"),
    [
        (TENTHS[:-1], "from 0 to 0.9"),
        (TENTHS[1:], "from 0.1 to 1"),
        ([0.5], "from 0.5 to 0.5"),
        (TENTHS[::2], "step of 0.2"),
        (np.linspace(0, 1, 10), "step of 0.111"),
        ([0, 0.1, 0.5, 0.9, 1], "step of 0.4"),
    ],
)
def test_long_steps_and_missing_ends_are_found(thresholds, cause):
    assert cause in steps_fault(thresholds)


def test_bars_may_stand_beside_their_thresholds_or_span_the_breakpoints():
    beside, spanning = Figure().subplots(), Figure().subplots()
    for offset in (-0.02, 0.02):
        beside.bar(TENTHS + offset, 1, width=0.04)
    spanning.bar(EDGES[:-1], [0.6, 1], width=np.diff(EDGES), align="edge")
    assert [CHECKS.steps_fault(read(axes), EDGES) for axes in (beside, spanning)] == [None, None]


@pytest.mark.parametrize("every", [1, 3, 4])
def test_thresholds_may_be_given_by_tick_labels(every):
    axes = Figure().subplots()
    axes.plot(TENTHS < 0.6)
    axes.set_xticks(range(0, 11, every), [f"{each:.1f}" for each in TENTHS[::every]])
    assert CHECKS.steps_fault(read(axes), EDGES) is None


@pytest.mark.parametrize("first_place", [0, 1])
@pytest.mark.parametrize(
    ("labels", "is_right"),
    [
        (range(1, 11), True),
        ([-4, -3, -2, -1, 1, 2, 3, 4, 5, 6], True),
        (range(-4, 6), True),
        (range(10), False),
        (range(2, 12), False),
        (range(10, 0, -1), False),
    ],
)
def test_a_logo_is_not_labelled_with_other_positions(first_place, labels, is_right):
    heights = np.random.default_rng(0).uniform(0.1, 0.5, (10, 4))
    axes, places = Figure().subplots(), np.arange(10) + first_place
    for column, bottom in zip(heights.T, (heights.cumsum(axis=1) - heights).T, strict=True):
        axes.bar(places, column, bottom=bottom)
    axes.set_xticks(places, labels)
    assert (CHECKS.logo_fault(read(axes), heights) is None) == is_right
