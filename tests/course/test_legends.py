"""Each way to name the curves passes with the right names, and fails with them exchanged."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from autograder.checks.plots import Plot
from autograder.course.assignment import Assignment
from autograder.course.modules import Modules
from autograder.sandbox import wire
from autograder.sandbox.figures.drawing import describe_figure
from tests.support import COURSE


def helpers(name, *files):
    checks = Assignment(COURSE, name).checks
    return Modules({file: (checks / file).read_bytes() for file in files})


PROTEASE = helpers("protease", "public_comparisons.py")
PCA_GP = helpers("pca_gp", "public_figures.py")
SPLICE_TREE = helpers("splice_tree", "public_figures.py")
COLOURS = ("red", "blue")


def bare_list(axes, curves, names):
    for curve in curves:
        axes.plot(*curve, "o-")
    axes.legend(names)


def list_over_labels(axes, curves, names):
    for curve, own in zip(curves, sorted(names), strict=True):
        axes.scatter(*curve, label=own)
    axes.legend(labels=names)


def handles_backwards(axes, curves, names):
    lines = [axes.plot(*c, style)[0] for c, style in zip(curves, ("k-", "k--"), strict=True)]
    axes.figure.legend(lines[::-1], names[::-1])


def dot_by_dot(axes, curves, names):
    for curve, colour in zip(curves, COLOURS, strict=True):
        for point in zip(*curve, strict=True):
            axes.scatter(*point, color=colour)
    axes.legend([Patch(color=colour) for colour in COLOURS], names)


def one_scatter(axes, curves, names):
    which = np.repeat([0, 1], [len(curve[0]) for curve in curves])
    dots = axes.scatter(*np.hstack(curves), c=which, cmap="coolwarm")
    axes.legend(dots.legend_elements()[0], names)


def dots_in_each_others_colours(axes, curves, names):
    lines = [axes.plot(*curve)[0] for curve in curves]
    for curve in curves[::-1]:
        axes.scatter(*curve)
    axes.legend(lines, names)


def entries_by_hand(axes, curves, names):
    for curve, colour in zip(curves, COLOURS, strict=True):
        axes.plot(*curve, "s-", color=colour)
    axes.legend([Line2D([], [], color=colour, lw=4) for colour in COLOURS], names)


def titled_panels(axes, curves, names):
    panels = axes.figure.subplots(1, 2)
    axes.remove()
    for panel, curve, name in zip(panels, curves, names, strict=True):
        panel.plot(*curve)
        panel.set_title(name)


WAYS = [
    *(bare_list, list_over_labels, handles_backwards, dot_by_dot, one_scatter),
    *(dots_in_each_others_colours, entries_by_hand, titled_panels),
]


def drawn(way, curves, names):
    figure = Figure()
    way(figure.add_subplot(projection="3d" if len(curves[0]) == 3 else None), curves, list(names))
    return Plot(wire.decode(wire.encode(describe_figure(figure))))


def smoothing(way, names):
    alphas, curves = [0, 1, 2], ([0.9, 0.95, 0.85], [0.6, 0.8, 0.7])
    plot = drawn(way, [(alphas, curve) for curve in curves], names)
    PROTEASE.require_curves(plot.named("all", 75), alphas, *curves)


def projection(way, names):
    points, y = np.arange(15.0).reshape(5, 3) ** 2 % 17, np.array([1, 0, 0, 1, 0])
    PROTEASE.require_classes(drawn(way, [points[y == c].T for c in (0, 1)], names), points, y)


def spectra(way, names):
    given = {4: np.array([0.5, 0.3, 0.2]), 0.5: np.array([0.7, 0.25, 0.05])}
    plot = drawn(way, [([1, 2, 3], shares) for shares in given.values()], names)
    PCA_GP.require_psi_named(plot, given)


def thresholds(way, names):
    levels = {"sensitivity": [1, 0], "specificity": [0.6, 1]}
    curves = [([0, 0.5, 0.7, 1], np.repeat(level, 2)) for level in levels.values()]
    SPLICE_TREE.require_named(drawn(way, curves, names), [0, 0.6, 1], levels)


NAMES = {
    smoothing: ("All rows", "First 75 rows"),
    projection: ("Not cut", "Cut"),
    spectra: ("psi = 4", "psi = 0.5"),
    thresholds: ("Sensitivity", "Specificity"),
}
CASES = [(check, way) for check in NAMES for way in WAYS]
CASES.remove((projection, titled_panels))  # its points share one panel


@pytest.mark.parametrize(("check", "way"), CASES)
def test_only_the_right_order_passes(check, way):
    check(way, NAMES[check])
    with pytest.raises(AssertionError, match=r"the series called .* does not show"):
        check(way, NAMES[check][::-1])


@pytest.mark.parametrize(
    ("check", "word"),
    [(smoothing, '"all"'), (projection, '"not cut"'), (spectra, 4), (thresholds, '"sensitivity"')],
)
def test_other_names_are_told_the_handouts(check, word):
    with pytest.raises(AssertionError, match=f"no legend entry says {word}"):
        check(bare_list, ("A", "B"))


def test_a_logo_of_bars_needs_no_colour_for_each_base():
    heights = np.random.default_rng(0).uniform(0.1, 0.5, (10, 4))
    axes, bars = Figure().subplots(), {}
    for position, row in enumerate(heights, 1):
        bottom = 0
        for height, base in sorted(zip(row, "ACGT", strict=True)):
            bars[base] = axes.bar(position, height, bottom=bottom, label=base)
            bottom += height
    axes.legend(bars.values(), bars.keys())
    assert not SPLICE_TREE.logo_fault(Plot(describe_figure(axes)), heights)


def test_right_bars_under_wrong_names_are_told_so():
    heights = np.random.default_rng(0).uniform(0.1, 0.5, (10, 4))
    axes = Figure().subplots()
    for column, bottom in zip(heights.T, (heights.cumsum(axis=1) - heights).T, strict=True):
        axes.bar(range(1, 11), column, bottom=bottom)
    axes.legend(list("TGCA"))
    fault = SPLICE_TREE.logo_fault(Plot(describe_figure(axes)), heights)
    assert "right heights, but their bars are misnamed" in fault


def test_one_class_may_lie_on_a_backdrop_of_all_the_rows():
    points, y = np.arange(15.0).reshape(5, 3) ** 2 % 17, np.array([1, 0, 0, 1, 0])
    curves, names = [points.T, points[y == 1].T], ["Not cut", "Cut"]
    PROTEASE.require_classes(drawn(bare_list, curves, names), points, y)
    with pytest.raises(AssertionError, match="both classes"):
        PROTEASE.require_classes(drawn(bare_list, curves[::-1], names[::-1]), points, y)
