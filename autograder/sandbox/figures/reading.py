"""What a matplotlib figure shows, as plain data. Runs in the child."""

import contextlib
import re
import sys
from typing import Any

import numpy as np

from autograder.sandbox.figures.captions import are_twins, captions
from autograder.sandbox.figures.legends import look_alikes, name_series
from autograder.sandbox.figures.series import read_series
from autograder.sandbox.values import Drawn

NUMBER = re.compile(r"-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")


def describe_figure(value: Any) -> Drawn | None:
    """None unless `value` is a figure, or axes in one."""
    if "matplotlib.figure" not in sys.modules:
        return None
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    figure = value.get_figure(root=True) if isinstance(value, Axes) else value
    if not isinstance(figure, Figure):
        return None
    plotted = [
        axes for axes in figure.axes if axes.get_visible() and not hasattr(axes, "_colorbar")
    ]
    panels = [_panel(figure, axes) for axes in plotted]
    return Drawn(panels)


def _panel(figure: Any, axes: Any) -> dict[str, Any]:
    twins = [other for other in figure.axes if are_twins(axes, other)]
    owners = dict.fromkeys([figure, axes.figure])  # the second may be a subfigure
    legends = [
        *(legend for owner in owners for legend in owner.legends),
        *(legend for other in twins for legend in _legends(other)),
    ]
    series, alike = read_series(axes), []
    if legends:
        with contextlib.suppress(Exception):  # an artist that cannot be read must cost no mark
            series = name_series(series, legends, twins)
            alike = look_alikes(legends)
    for each in series:
        del each["artist"]
    return {
        **captions(figure, axes, twins),
        "legend": [text.get_text() for legend in legends for text in legend.get_texts()],
        "alike": alike,
        "has_colour_bar": any(hasattr(other, "_colorbar") for other in figure.axes),
        "ticks": _numbered_ticks(axes.xaxis),
        "series": [each for each in series if len(each["points"])],
    }


def _legends(axes: Any) -> list[Any]:
    """Axes hold one legend, and any earlier ones that were kept with add_artist."""
    from matplotlib.legend import Legend

    held = dict.fromkeys([*axes._children, axes.get_legend()])
    return [artist for artist in held if isinstance(artist, Legend)]


def _numbered_ticks(axis: Any) -> Any:
    """(position, number) for ticks that were labelled by hand, as in bar(["2", "5"], heights)."""
    from matplotlib.ticker import LogFormatterSciNotation, ScalarFormatter

    pairs = []
    # A log axis's own labels are TeX, which is never a number.
    if not isinstance(axis.get_major_formatter(), ScalarFormatter | LogFormatterSciNotation):
        with contextlib.suppress(Exception):
            places = axis.get_majorticklocs()
            labels = axis.get_major_formatter().format_ticks(places)
            pairs = [
                (place, _number_in(str(label))) for place, label in zip(places, labels, strict=True)
            ]
    return np.array(pairs, float).reshape(-1, 2)


def _number_in(label: str) -> float:
    """The 5 in "n = 5". Raises ValueError unless there is just one."""
    (number,) = NUMBER.findall(label.replace("−", "-"))
    return float(number)
