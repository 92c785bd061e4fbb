"""What a matplotlib figure shows, as plain data."""

import contextlib
import re
import sys
from typing import Any

import numpy as np

from autograder.sandbox.figures.captions import captions
from autograder.sandbox.figures.legends import Legend, look_alikes, read_entries
from autograder.sandbox.figures.series import Series, read_series
from autograder.sandbox.values import Drawn

NUMBER = re.compile(r"-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
EDGE = 0.01  # of an axis: a point this far past a limit is on the edge, and still in view


def describe_figure(value: Any) -> Drawn | None:
    """None unless `value` is a figure, or axes in one."""
    if "matplotlib.figure" not in sys.modules:
        return None
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    figure = value.get_figure(root=True) if isinstance(value, Axes) else value
    if not isinstance(figure, Figure):
        return None
    colour_bars = [axes for axes in figure.axes if "outline" in axes.spines]
    plotted = [axes for axes in figure.axes if axes.get_visible() and axes not in colour_bars]
    shared = {"has_colour_bar": bool(colour_bars)}
    return Drawn([_panel(figure, axes, plotted) | shared for axes in plotted])


def _panel(figure: Any, axes: Any, plotted: list[Any]) -> dict[str, Any]:
    twins = [other for other in plotted if _place(other) == _place(axes)]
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
    return {
        **captions(figure, axes, twins, [other for other in plotted if other not in twins]),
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
    import matplotlib.legend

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
    from matplotlib.ticker import LogFormatterSciNotation, ScalarFormatter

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
