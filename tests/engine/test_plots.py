import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

from autograder.checks.plots import Plot
from autograder.sandbox import wire
from autograder.sandbox.figures.drawing import describe_figure

X, Y = np.array([2, 5, 10]), np.array([0.1, 0.4, 0.9])


def read(figure):
    return Plot(wire.decode(wire.encode(describe_figure(figure))))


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
        lambda axes: axes.bar([f"$n$ = {x}" for x in X], Y),
        lambda axes: [axes.bar(X + i / 4, y, 0.2) for i, y in enumerate([1 - Y, Y + 1, Y])],
        lambda axes: [axes.bar(X + i / 3, y, 0.1) for i, y in enumerate([Y, 1 - Y, Y + 1], -1)],
        lambda axes: (
            [axes.bar(np.arange(3) + i * 0.3, y, 0.3) for i, y in enumerate([1 - Y, Y + 1, Y])],
            axes.set_xticks(range(3), X),
        ),
        lambda axes: [axes.add_patch(Rectangle((x - 1, 0), 2, y)) for x, y in np.c_[X, Y]],
        lambda axes: axes.vlines(X, 0, Y),
        lambda axes: axes.stairs(Y, [1, 3, 7, 13]),
        lambda axes: axes.fill_between(X, Y),
        lambda axes: axes.stem(X, Y),
        lambda axes: axes.stem(X, Y, markerfmt=" "),
        lambda axes: axes.errorbar(X, Y, 0.05, linestyle=""),
        lambda axes: (axes.axhline(0.5), axes.plot(X, 100 * Y)),
    ],
)
def test_the_same_data_however_it_is_drawn(draw):
    draw(axes := Figure(figsize=(1, 1)).subplots())
    axes.autoscale()
    assert read(axes).in_view().shows(X, Y, scales=(1, 100))
    plot = read(axes)
    assert plot.shows(X, Y, scales=(1, 100))
    assert not plot.shows(Y, X)
    with pytest.raises(AssertionError, match=r"1 of 3 points are missing, such as \(5.0, 0.41\)"):
        plot.require_points("the curve", X, [0.1, 0.41, 0.9], scales=(1, 100))


@pytest.mark.parametrize("method", ["plot", "scatter"])
def test_three_dimensions(method):
    axes = Figure(figsize=(1, 1)).add_subplot(projection="3d")
    getattr(axes, method)(X, Y, -Y)
    axes.set(xlabel="a", ylabel="b", title="t")
    plot = read(axes.figure)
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
    plot = read(figure)
    plot.require_labels()
    plot.require_legend(2)
    with pytest.raises(AssertionError, match="no legend"):
        plot.require_legend(3)


def test_a_line_with_neither_stroke_nor_marker_shows_nothing():
    (axes := Figure(figsize=(1, 1)).subplots()).plot(X, Y, linestyle="")
    with pytest.raises(AssertionError, match="no data"):
        read(axes)


def test_a_band_or_a_highlight_beside_data_is_not_data():
    (axes := Figure(figsize=(1, 1)).subplots()).bar(X, 1 - Y)
    axes.fill_between(X, Y)
    axes.add_patch(Rectangle((0, 0), 4, 1))
    assert len(read(axes).panels[0].series) == 1


def around(figure, panels):
    figure.add_subplot(frameon=False).set(xlabel="x", ylabel="y", title="t")


def in_the_margins(figure, panels):
    figure.text(0.5, 0.02, "x")
    figure.text(0.02, 0.5, "y", rotation=90)
    figure.text(0.5, 0.95, "t")


def on_the_outer_panels(figure, panels):
    for row in panels:
        row[0].set_ylabel("y")
    for axes in panels[-1]:
        axes.set_xlabel("x")
    panels[0, 0].set_title("t")


@pytest.mark.parametrize("label", [around, in_the_margins, on_the_outer_panels])
def test_panels_may_be_labelled_together(label):
    panels = (figure := Figure()).subplots(2, 2)
    for axes in panels.flat:
        axes.plot(X, Y)
    label(figure, panels)
    assert {
        (*panel.labels, panel.figure_title or panel.title) for panel in read(figure).panels
    } == {("x", "y", "t")}


def test_a_label_does_not_serve_a_panel_that_it_is_not_in_line_with():
    left, right = (figure := Figure()).subplots(1, 2)
    left.set(xlabel="x", ylabel="y", title="t")
    left.plot(X, Y)
    right.plot(X, Y)
    figure.text(0.5, 0.5, "a remark")
    with pytest.raises(AssertionError, match="x axis has no label"):
        read(figure).require_labels()


def test_a_subfigures_title_names_its_panel():
    for part, title in zip((figure := Figure()).subfigures(1, 2), "ab", strict=True):
        part.subplots().plot(X, Y)
        part.suptitle(title)
    assert [panel.title for panel in read(figure).panels] == ["a", "b"]


@pytest.mark.parametrize(
    ("method", "difference"),
    [
        *(("plot", {name: 0.5}) for name in ("alpha", "linewidth", "markersize")),
        ("plot", {"dashes": (1, 5)}),
        *(("scatter", option) for option in ({"s": 3}, {"alpha": 0.2}, {"edgecolors": "k"})),
        ("scatter", {"marker": "x"}),
        *(("bar", option) for option in ({"alpha": 0.2}, {"hatch": "/"})),
    ],
)
def test_two_entries_have_to_differ_in_something(method, difference):
    def draw(**options):
        axes = Figure().subplots()
        getattr(axes, method)(X, Y, color="b", label="a")
        getattr(axes, method)(X, 1 - Y, color="b", label="b", **options)
        axes.legend()
        return read(axes)

    draw(**difference).require_legend(2)
    with pytest.raises(AssertionError, match='"b" looks just like another'):
        draw().require_legend(2)


def test_labels_without_a_legend_are_not_one():
    axes = Figure(figsize=(1, 1)).subplots()
    for name in "ab":
        axes.plot(X, Y, label=name)
    with pytest.raises(AssertionError, match="no legend"):
        read(axes).require_legend(2)
    axes.legend()
    read(axes).require_legend(2)


def names(axes):
    """What the legend calls the series that start at each height."""
    panels = read(axes).panels
    return {
        series.points[0, 1]: series.label
        for panel in panels
        for series in panel.series
        if series.label in panel.legend and series.points[0, 1] in (1, 2, 3)
    }


WAYS = {
    "lines": lambda axes, y, i: axes.plot(X, y)[0],
    "dashes": lambda axes, y, i: axes.plot(X, y, "k" + ["-", "--", ":"][i])[0],
    "markers": lambda axes, y, i: axes.plot(X, y, "k-" + "osx"[i])[0],
    "hollow": lambda axes, y, i: axes.plot(X, y, "o", mfc="white")[0],
    "dots": lambda axes, y, i: axes.scatter(X, y, alpha=0.5, edgecolors="k"),
    "shapes": lambda axes, y, i: axes.scatter(X, y, c="k", marker="o^x"[i]),
    "rings": lambda axes, y, i: axes.scatter(X, y, facecolors="none", edgecolors="rgb"[i]),
    "mapped": lambda axes, y, i: axes.scatter(X, y, c=[i] * 3, vmin=0, vmax=2),
    "bars": lambda axes, y, i: axes.bar(X, y),
    "hatched": lambda axes, y, i: axes.bar(X, y, color="grey", hatch="/x."[i]),
    "errors": lambda axes, y, i: axes.errorbar(X, y, 0.1, fmt="o-", ecolor="k", capsize=2),
}


@given(st.sampled_from(sorted(WAYS)), st.permutations(range(3)), st.permutations("abc"), st.data())
def test_a_series_is_called_what_the_legend_calls_it(way, order, texts, data):
    axes = Figure().subplots()
    drawn = [WAYS[way](axes, [i + 1, 5, 6], i) for i in range(3)]
    if data.draw(st.booleans()):
        for artist, own in zip(drawn, "abc", strict=True):
            artist.set_label(own)
    owner = data.draw(st.sampled_from([axes, axes.figure]))
    if order == [0, 1, 2] and way != "errors":
        owner.legend(texts)
    else:
        owner.legend([drawn[i] for i in order], texts, ncols=2, markerfirst=False)
    assert names(axes) == {i + 1: text for i, text in zip(order, texts, strict=True)}
    read(axes).require_legend(3)


@pytest.mark.parametrize("way", WAYS)
def test_the_own_labels_in_order_may_stand_by_other_samples(way):
    axes = Figure().subplots()
    first, second = (WAYS[way](axes, [i + 1, 5, 6], i) for i in range(2))
    first.set_label("a")
    second.set_label("b")
    axes.legend()
    assert names(axes) == {1: "a", 2: "b"}
    axes.legend([second, first], ["a", "b"])
    assert names(axes) == {1: "b", 2: "a"}


@pytest.mark.parametrize(
    "entry",
    [
        lambda colour: Patch(color=colour),
        lambda colour: Line2D([], [], color=colour),
        lambda colour: Line2D([], [], color="w", marker="o", markerfacecolor=colour),
    ],
)
@pytest.mark.parametrize("is_saved", [False, True])
def test_dots_of_two_colours_are_two_series(entry, is_saved):
    axes = Figure(figsize=(1, 1)).add_subplot(projection="3d")
    axes.scatter([4, 1, 3, 2], [1, 2, 7, 8], [9, 1, 5, 3], c=["red", "blue", "blue", "red"])
    axes.legend([entry("blue"), entry("red")], ["b", "r"])
    if is_saved:  # which sorts the dots by depth
        axes.figure.savefig(io.BytesIO())
    found = {each.label: each.points[:, 1].tolist() for each in read(axes).panels[0].series}
    assert found == {"r": [1, 8], "b": [2, 7]}


@pytest.mark.parametrize(
    ("options", "shades"),
    [
        ({"s": 4, "color": "r"}, [0, 0, 0]),
        ({"c": [1, 0, 1], "alpha": 0.5}, [1, 0, 1]),
        ({"c": ["r", "b", "r"]}, []),
        ({"s": [4, 9, 4]}, []),
        ({"alpha": [1, 0.2, 1]}, []),
        ({"c": [3, 1, 2], "edgecolors": ["r", "b", "r"]}, []),
    ],
)
@pytest.mark.parametrize("is_saved", [False, True])
def test_dots_have_shades_only_if_nothing_else_tells_them_apart(options, shades, is_saved):
    axes = Figure(figsize=(1, 1)).add_subplot(projection="3d")
    axes.scatter(X, Y, [9, 1, 5], **options)
    if is_saved:
        axes.figure.savefig(io.BytesIO())
    assert read(axes).panels[0].series[0].shades == shades


def test_twin_axes_share_their_legends():
    axes = Figure().subplots()
    lines = axes.plot(X, [1, 5, 6], "r") + axes.twinx().plot(X, [2, 5, 6], "b")
    axes.add_artist(axes.legend(lines[1:], ["a"]))
    axes.legend(lines[:1], ["b"])
    assert names(axes) == {1: "b", 2: "a"}


@pytest.mark.parametrize(
    "draw",
    [
        lambda axes: (axes.plot(X, [2, 5, 6], "C0"), axes.legend(["a", "b"])),
        lambda axes: axes.legend([axes.axhline(4)], ["guide"]),
        lambda axes: (axes.scatter(X, [4, 5, 6], label="dots"), axes.legend()),
        lambda axes: axes.legend([Patch(color="red")], ["own"]),
    ],
    ids=["alike", "guide", "taken", "other colour"],
)
def test_a_series_in_doubt_gets_no_name(draw):
    axes = Figure().subplots()
    axes.plot(X, [1, 5, 6], label="_own")
    draw(axes)
    assert not names(axes)


def test_a_label_does_not_count_if_the_legend_gives_it_to_another_colour():
    axes = Figure().subplots()
    axes.plot(X, [1, 5, 6], "r", label="a")
    axes.legend([Patch(color="blue")], ["a"])
    assert not names(axes)


LOW, HIGH = [1, 5, 6], [2, 7, 9]


def two_curves(*texts):
    axes = Figure().subplots()
    axes.plot(X, LOW, X, HIGH)
    axes.legend(texts)
    return axes


def require_named(axes, *names):
    for part, own, other in zip(read(axes).named(*names), (LOW, HIGH), (HIGH, LOW), strict=True):
        part.require_points("its curve", X, own)
        assert not part.shows(X, other)


@pytest.mark.parametrize(
    ("names", "texts"),
    [
        (("cut", "not cut"), ("Cut (1)", "NOT_CUT")),
        (("cut", "not cut"), ("1: cut, not 0", "8-mers that are not-cut")),
        (("all", 75), ("All 5,750 rows", "a small set: first75")),
        (("all", 75), ("all rows (best 0.75)", "75 of all rows")),
        ((2, 0.5), ("$\\sigma^2$ = 2.00", "$\\sigma^2$ = 5e-1")),
    ],
)
def test_a_name_may_stand_among_other_words(names, texts):
    require_named(two_curves(*texts), *names)
    with pytest.raises(AssertionError, match=r"the series called .* does not show its curve"):
        require_named(two_curves(*texts[::-1]), *names)


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ((), 'has no legend. It needs an entry for each of "cut", "not cut"'),
        (("cut", "uncut"), 'no legend entry says "not cut"'),
        (("cleaved", "not cut"), 'does not tell "cut" from "not cut"'),
    ],
)
def test_a_missing_name_is_told(texts, message):
    with pytest.raises(AssertionError, match=message):
        require_named(two_curves(*texts), "cut", "not cut")


@pytest.mark.parametrize("detail", ["linewidth", "alpha", "markersize"])
def test_series_that_differ_in_one_detail_cannot_swap_names(detail):
    axes = Figure().subplots()
    lines = axes.plot(X, LOW, "ko-", label="a") + axes.plot(X, HIGH, "ko-", label="b")
    axes.legend()
    with pytest.raises(AssertionError, match='does not tell "a" from "b"'):
        require_named(axes, "a", "b")
    lines[1].set(**{detail: 0.5})
    axes.legend(lines, "ba")
    require_named(axes, "b", "a")


@pytest.mark.parametrize(
    "extra",
    [
        lambda axes: axes.axhline(4),
        lambda axes: axes.fill_between(X, 3, 4),
        lambda axes: axes.plot([], []),
        lambda axes: axes.scatter([5], [5], color="C0", s=200),
        lambda axes: axes.imshow(np.eye(2)),
        lambda axes: axes.contourf(np.eye(3)),
        lambda axes: axes.quiver(X, Y, X, Y),
        lambda axes: axes.boxplot(Y),
        lambda axes: axes.hist(Y, label="counts"),
        lambda axes: axes.annotate("best", (5, 7), (3, 3), arrowprops={}),
    ],
)
def test_other_artists_do_not_take_a_name_away(extra):
    extra(axes := two_curves())
    axes.legend(["a", "b", "c"])
    require_named(axes, "a", "b")


def test_a_sample_made_by_hand_may_have_a_near_colour_or_only_the_style():
    axes = Figure().subplots()
    axes.scatter([*X, *X], LOW + HIGH, c=[0, 0, 0, 1, 1, 1], cmap="coolwarm")
    axes.legend([Patch(color="red"), Patch(color="blue")], "ba")
    require_named(axes, "a", "b")
    axes = Figure().subplots()
    axes.plot(X, LOW, "r--", X, HIGH, "b:")
    axes.legend([Line2D([], [], c="k", ls=style) for style in ("--", ":")], "ab")
    require_named(axes, "a", "b")


@pytest.mark.parametrize("method", ["plot", "scatter", "bar", "stem"])
@pytest.mark.parametrize(
    ("limits", "is_in_view"),
    [
        ({"ylim": (0, 1)}, True),
        ({"xlim": (2, 10), "ylim": (0.1, 0.9)}, True),
        ({"xlim": (10, 2), "ylim": (1, 0)}, True),
        ({"xscale": "log", "yscale": "log"}, True),
        ({"ylim": (0.15, 1)}, False),
        ({"ylim": (0.8, 0)}, False),
        ({"xlim": (0, 9)}, False),
        ({"yscale": "log", "ylim": (0.2, 1000)}, False),
    ],
)
def test_limits_may_touch_the_data_but_not_hide_them(method, limits, is_in_view):
    getattr(axes := Figure().subplots(), method)(X, Y)
    axes.set(**limits)
    assert read(axes).shows(X, Y)
    assert read(axes).in_view().shows(X, Y) == is_in_view


def test_a_logarithmic_axis_is_not_blamed_for_zero():
    (axes := Figure().subplots()).semilogx(X - 2, Y)
    assert read(axes).in_view().shows(X - 2, Y)


def test_limits_in_three_dimensions_are_named_in_the_message():
    (axes := Figure().add_subplot(projection="3d")).scatter(X, Y, -Y)
    read(axes).in_view().require_points("the cloud", X, Y, -Y)
    axes.set_zlim(-0.5, 0)
    with pytest.raises(AssertionError, match=r"axis limits \(.*z from -0.5 to 0\).*1 of 3 points"):
        read(axes).in_view().require_points("the cloud", X, Y, -Y)


def test_a_broken_axis_shows_what_either_half_does():
    for axes, limits in zip(Figure().subplots(2), [(0.8, 1), (0, 0.5)], strict=True):
        axes.plot(X, Y)
        axes.set_ylim(limits)
    assert read(axes).in_view().shows(X, Y)


def test_a_colour_bar_is_no_panel():
    figure = Figure()
    axes, strip = figure.subplots(1, 2)
    figure.colorbar(axes.scatter(X, Y, c=Y), cax=strip)
    assert [panel.has_colour_bar for panel in read(figure).panels] == [True]


def test_a_sample_may_come_from_a_line_of_nothing():
    (axes := Figure().subplots()).plot(X, LOW, "r.", X, HIGH, "b.")
    axes.plot([], [], "r", label="a")
    axes.plot([np.nan], [np.nan], "b", label="b")
    axes.legend()
    require_named(axes, "a", "b")


def test_the_legend_may_enlarge_its_samples():
    axes = Figure().subplots()
    axes.scatter(X, LOW, s=4, c="k", label="a")
    axes.scatter(X, HIGH, s=16, c="k", label="b")
    axes.legend(markerscale=2)
    require_named(axes, "a", "b")
