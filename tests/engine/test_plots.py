import numpy as np
import pytest
from matplotlib.figure import Figure

from autograder.checks.plots import Plot
from autograder.reports.svg import render_svg
from autograder.sandbox import wire
from autograder.sandbox.figures import describe_figure

X, Y = np.array([2, 5, 10]), np.array([0.1, 0.4, 0.9])


def seen(figure):
    drawn = wire.decode(wire.encode(describe_figure(figure, with_picture=True)))
    assert render_svg(drawn.picture).startswith(b"<svg")
    return Plot(drawn)


@pytest.mark.parametrize(
    "draw",
    [
        lambda axes: axes.plot(X, Y),
        lambda axes: axes.semilogy(X, Y),
        lambda axes: axes.scatter(X[::-1], Y[::-1]),
        lambda axes: [axes.plot(x, y, "o") for x, y in zip(X, Y, strict=True)],
        lambda axes: axes.bar(X, Y),
        lambda axes: axes.bar(list(map(str, X)), Y),
        lambda axes: (axes.bar(X - 0.2, Y, 0.4), axes.bar(X + 0.2, 1 - Y, 0.4)),
        lambda axes: axes.stem(X, Y),
        lambda axes: (axes.axhline(0.5), axes.plot(X, 100 * Y)),
    ],
)
def test_the_same_data_however_it_is_drawn(draw):
    draw(axes := Figure(figsize=(1, 1)).subplots())
    plot = seen(axes)
    assert plot.shows(X, Y, scales=(1, 100))
    assert not plot.shows(Y, X)
    with pytest.raises(AssertionError, match=r"1 of 3 points are missing, such as \(5.0, 0.41\)"):
        plot.require_points("the curve", X, [0.1, 0.41, 0.9], scales=(1, 100))


@pytest.mark.parametrize("method", ["plot", "scatter"])
def test_three_dimensions(method):
    axes = Figure(figsize=(1, 1)).add_subplot(projection="3d")
    getattr(axes, method)(X, Y, -Y)
    axes.set(xlabel="a", ylabel="b", title="t")
    plot = seen(axes.figure)
    assert plot.shows(X, Y, -Y) and not plot.shows(X, Y, Y)
    with pytest.raises(AssertionError, match="z axis has no label"):
        plot.require_labels()


def test_panels_may_share_labels_and_need_no_legend():
    figure = Figure(figsize=(1, 1))
    for axes, title in zip(figure.subplots(2, sharex=True), "ab", strict=True):
        axes.plot(X, Y)
        axes.set_title(title)
    axes.set_xlabel("x")
    figure.supylabel("y")
    plot = seen(figure)
    plot.require_labels()
    plot.require_legend(2)
    with pytest.raises(AssertionError, match="no legend"):
        plot.require_legend(3)


def test_labels_without_a_legend_are_not_one():
    axes = Figure(figsize=(1, 1)).subplots()
    for name in "ab":
        axes.plot(X, Y, label=name)
    with pytest.raises(AssertionError, match="no legend"):
        seen(axes).require_legend(2)
    axes.legend()
    seen(axes).require_legend(2)
