"""matplotlib without a screen: a figure as plain data for a check, and as a PNG for the report."""

import contextlib
import io
import re
from collections.abc import Iterable, Iterator
from typing import Any

import matplotlib
import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatterSciNotation, ScalarFormatter

from autograder.sandbox.figures.legends import Legend, look_alikes, read_entries
from autograder.sandbox.figures.series import Series, read_series
from autograder.sandbox.values import Drawn

NUMBER = re.compile(r"-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
EDGE = 0.01  # of an axis: a point this far past a limit is on the edge, and still in view
MARGIN = 0.15  # of the figure: a free text this near an edge is a label or a title
DPI, MAX_PIXELS = 80, 900  # along the longer side


def set_up(rehearse: bool) -> None:
    """To `rehearse` fills matplotlib's caches before forking, so that no child has to."""
    matplotlib.rcdefaults()
    pyplot.switch_backend("Agg")
    # A script may ask for a window or wait for one.
    for owner, name in ((matplotlib, "use"), (pyplot, "show"), (pyplot, "pause")):
        setattr(owner, name, lambda *arguments, **options: None)
    for options in ({}, {"xscale": "log"}, {"projection": "3d"}) if rehearse else ():
        axes = pyplot.figure(layout="tight").add_subplot(title="Title", xlabel="x", **options)
        axes.plot([0.01, 100], [0, 1], "o-", label="line")
        axes.scatter([1], [1])
        axes.bar([1, 2], [1, 2])
        axes.legend()
        describe_figure(axes)
        as_png(axes)
    pyplot.close("all")


def figure_in(value: Any) -> Any:
    """The one that was returned. Or else the one that was drawn, as by code that only shows it."""
    first = value[0] if isinstance(value, list | tuple) and value else value
    return first if hasattr(first, "get_figure") or not pyplot.get_fignums() else pyplot.gcf()


def as_png(figure_or_axes: Any) -> bytes:
    png, figure = io.BytesIO(), figure_or_axes.get_figure(root=True)
    dpi = min(DPI, MAX_PIXELS / max(figure.get_size_inches()))
    figure.savefig(png, format="png", dpi=dpi, pil_kwargs={"compress_level": 3})
    return png.getvalue()


def describe_figure(value: Any) -> Drawn | None:
    """None unless `value` is a figure, or axes in one."""
    figure = value.get_figure(root=True) if isinstance(value, Axes) else value
    if not isinstance(figure, Figure):
        return None
    colour_bars = [axes for axes in figure.axes if "outline" in axes.spines]
    plotted = [axes for axes in figure.axes if axes.get_visible() and axes not in colour_bars]
    shared = {"has_colour_bar": bool(colour_bars)}
    return Drawn([_panel(figure, axes, plotted) | shared for axes in plotted])


def _panel(figure: Any, axes: Any, plotted: list[Any]) -> dict[str, Any]:
    twins = [other for other in plotted if _place(other) == _place(axes)]  # and itself
    series = read_series(axes)
    entries = [entry for legend in _legends(figure, twins) for entry in read_entries(legend)]
    if entries:
        data = [each["artist"] for twin in twins for each in read_series(twin)]
        guides = [line for twin in twins for line in twin.lines if line not in data]
        legend = Legend(entries, data, guides)
        series = [part for each in series for part in legend.name(each)]
    xyz = [axes.xaxis, axes.yaxis, *([axes.zaxis] if axes.name == "3d" else [])]
    for each in series:
        each["hidden"] = _hidden(each, xyz)
        del each["artist"]
    others = [other for other in plotted if other not in twins]
    heading = "" if axes.figure is figure else axes.figure.get_suptitle()
    shared = [figure.get_suptitle(), *_in_margin(figure, "top"), *_titles(others)]
    labels = [_first(_labels(figure, axes, others, name)) for name in "xy"]
    return {
        "title": _first([*_titles(twins), heading]),
        "figure_title": _first(shared),
        "labels": [*labels, *([axes.get_zlabel()] if axes.name == "3d" else [])],
        "legend": [entry.text for entry in entries],
        "alike": look_alikes(entries),
        "ticks": _numbered_ticks(axes.xaxis),
        "limits": [list(map(float, axis.get_view_interval())) for axis in xyz],
        "series": series,
    }


def _place(axes: Any) -> Any:
    return axes.figure, axes.get_position(original=True).bounds


def _legends(figure: Any, twins: list[Any]) -> list[Any]:
    """Those of the figure, of the subfigure and of the axes, with any that add_artist has kept."""
    owners = [figure, twins[0].figure, *twins]
    held = dict.fromkeys(child for owner in owners for child in owner.get_children())
    return [each for each in held if isinstance(each, matplotlib.legend.Legend)]


def _hidden(series: Series, xyz: list[Any]) -> list[int]:
    """The indices of the points outside the limits. A bar is in view if some of its top is."""
    points = series["points"].copy()
    points[:, 1] += series.get("bottoms", 0)
    reaches = [abs(series.get("width", 0)) / 2, 0, 0]
    is_hidden = np.zeros(len(points), bool)
    for axis, values, reach in zip(xyz, points.T, reaches, strict=False):
        scale = axis.get_transform()
        limits = np.sort(scale.transform(axis.get_view_interval()))
        low, high = scale.inverted().transform(limits + np.ptp(limits) * np.array([-EDGE, EDGE]))
        can_be_shown = (values > 0) | (axis.get_scale() != "log")
        is_hidden |= can_be_shown & ((values + reach < low) | (values - reach > high))
    return np.flatnonzero(is_hidden).tolist()


def _numbered_ticks(axis: Any) -> Any:
    """(position, number) for ticks that were labelled by hand, as in bar(["2", "5"], heights)."""
    formatter, pairs = axis.get_major_formatter(), []
    if not isinstance(formatter, ScalarFormatter | LogFormatterSciNotation):
        with contextlib.suppress(Exception):  # the formatter may be the student's own
            places = axis.get_majorticklocs()
            pairs = list(zip(places, map(_number_in, formatter.format_ticks(places)), strict=True))
    return np.array(pairs, float).reshape(-1, 2)


def _number_in(label: Any) -> float:
    """The 5 in "n = 5". Raises ValueError unless there is just one."""
    (number,) = NUMBER.findall(str(label).replace("−", "-"))
    return float(number)


def _first(texts: Iterable[str]) -> str:
    return next(filter(None, texts), "")


def _titles(panels: list[Any]) -> list[str]:
    return [axes.get_title(side) for axes in panels for side in ("center", "left", "right")]


def _labels(figure: Any, axes: Any, others: list[Any], name: str) -> Iterator[str]:
    """Its own, then that of an axis it shares, of the figure, and of its column or row."""
    getter = f"get_{name}label"
    for other in (axes, *getattr(axes, f"get_shared_{name}_axes")().get_siblings(axes)):
        yield getattr(other, getter)()
    for owner in (axes.figure, figure):
        yield getattr(owner, f"get_sup{name}label")()
    yield from _in_margin(figure, "bottom" if name == "x" else "side")
    middle = getattr(axes.bbox, f"interval{name}").mean()
    for other in others:
        if getattr(other.bbox, f"contains{name}")(middle):
            yield getattr(other, getter)()


def _in_margin(figure: Any, edge: str) -> Iterator[str]:
    for text in figure.texts:
        x, y = text.get_position()
        if text.get_rotation() % 180 == 90:
            is_there = edge == "side" and min(x, 1 - x) < MARGIN
        else:
            is_there = y < MARGIN if edge == "bottom" else edge == "top" and y > 1 - MARGIN
        if is_there and text.get_visible():
            yield text.get_text()
