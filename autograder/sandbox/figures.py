"""What a matplotlib figure shows, as plain data. Runs in the child."""

import contextlib
import io
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.sandbox.display_list import DPI, MAX_PIXELS
from autograder.sandbox.legends import Series, name_series
from autograder.sandbox.values import Drawn


def describe_figure(value: Any, with_picture: bool) -> Drawn | None:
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
    return Drawn(panels, _picture(figure) if with_picture else b"")


def _picture(figure: Any) -> Any:
    """Never raises, as marks must not depend on whether a picture is wanted."""
    with contextlib.suppress(Exception):
        from autograder.sandbox.sketch import sketch

        return sketch(figure)
    png = io.BytesIO()
    with contextlib.suppress(Exception):
        dpi = min(DPI, MAX_PIXELS / max(figure.get_size_inches()))
        figure.savefig(png, format="png", dpi=dpi, pil_kwargs={"compress_level": 3})
    return png.getvalue()


def close_figures() -> None:
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


def _panel(figure: Any, axes: Any) -> dict[str, Any]:
    def shared(name: str) -> str:
        """An axis is labelled if one that it is shared with is, or if the whole figure's is."""
        group = getattr(axes, f"get_shared_{name}_axes")().get_siblings(axes)
        labels = [getattr(other, f"get_{name}label")() for other in (axes, *group)]
        return next(filter(None, [*labels, getattr(figure, f"get_sup{name}label")()]), "")

    twins = [
        other
        for other in figure.axes
        if other is axes or other.get_position(True).bounds == axes.get_position(True).bounds
    ]
    legends = [*figure.legends, *(legend for other in twins for legend in _legends(other))]
    titles = [other.get_title(side) for other in twins for side in ("center", "left", "right")]
    series = [*_lines(axes), *_dots(axes), *_bars(axes), *_shapes(axes)]
    if legends:
        with contextlib.suppress(Exception):  # an artist that cannot be read must cost no mark
            series = name_series(series, legends, twins)
    for each in series:
        del each["artist"]
    return {
        "title": next(filter(None, titles), ""),
        "figure_title": figure.get_suptitle(),
        "labels": [shared("x"), shared("y"), *([axes.get_zlabel()] if axes.name == "3d" else [])],
        "legend": [text.get_text() for legend in legends for text in legend.get_texts()],
        "has_colour_bar": any(hasattr(other, "_colorbar") for other in figure.axes),
        "ticks": _numbered_ticks(axes.xaxis),
        "series": [each for each in series if len(each["points"])],
    }


def _legends(axes: Any) -> list[Any]:
    """Axes hold one legend, and any earlier ones that were kept with add_artist."""
    from matplotlib.legend import Legend

    held = dict.fromkeys([*axes._children, axes.get_legend()])
    return [artist for artist in held if isinstance(artist, Legend)]


def _series(kind: str, artist: Any, points: Any) -> Series:
    values: Any = np.ma.filled(np.asanyarray(points, dtype=float), np.nan)
    return {"kind": kind, "artist": artist, "label": str(artist.get_label()), "points": values}


def _lines(axes: Any) -> Iterator[Series]:
    for line in axes.lines:
        # axhline and its like are guides, placed partly in the coordinates of the axes.
        placed = line.get_transform()
        if line.get_visible() and (
            placed is axes.transData or placed.contains_branch(axes.transData)
        ):
            in_3d = hasattr(line, "get_data_3d")
            points = np.column_stack(line.get_data_3d()) if in_3d else line.get_xydata()
            yield _series("line", line, points)


def _dots(axes: Any) -> Iterator[Series]:
    from matplotlib.collections import PathCollection

    for dots in axes.collections:
        if isinstance(dots, PathCollection) and dots.get_visible():
            depths = getattr(dots, "_offsets3d", None)
            yield _series("dots", dots, np.column_stack(depths) if depths else dots.get_offsets())


def _bars(axes: Any) -> Iterator[Series]:
    from matplotlib.container import BarContainer

    for bars in axes.containers:
        if isinstance(bars, BarContainer):
            points = [(_middle(bar), bar.get_height()) for bar in bars]
            yield _series("bars", bars, points) | {
                "bottoms": [float(bar.get_y()) for bar in bars],
                "width": max((b.get_width() for b in bars), default=0),
            }


def _middle(bar: Any) -> Any:
    """The x of `get_center`, which builds several transforms for each bar."""
    if bar.get_angle():
        return bar.get_center()[0]
    (left, _), (right, _) = bar.get_bbox().get_points().tolist()
    return left + (right - left) / 2


def _shapes(axes: Any) -> Iterator[Series]:
    """A labelled patch, such as a letter of a sequence logo, as two corners of its extent."""
    from matplotlib.patches import PathPatch

    for patch in axes.patches:
        if isinstance(patch, PathPatch) and patch.get_visible():
            corners: Any = patch.get_path().vertices
            if (placed := patch.get_transform()) is not axes.transData:
                corners = (placed - axes.transData).transform(corners)
            if len(corners):
                yield _series("shape", patch, [corners.min(axis=0), corners.max(axis=0)])


def _numbered_ticks(axis: Any) -> Any:
    """(position, number) for ticks that were labelled by hand, as in bar(["2", "5"], heights)."""
    from matplotlib.ticker import LogFormatterSciNotation, ScalarFormatter

    pairs = []
    # A log axis's own labels are TeX, which is never a number.
    if not isinstance(axis.get_major_formatter(), ScalarFormatter | LogFormatterSciNotation):
        with contextlib.suppress(Exception):
            places = axis.get_majorticklocs()
            labels = axis.get_major_formatter().format_ticks(places)
            pairs = [(place, float(label)) for place, label in zip(places, labels, strict=True)]
    return np.array(pairs, float).reshape(-1, 2)
