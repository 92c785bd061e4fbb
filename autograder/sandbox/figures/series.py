"""The data in a panel as sets of points, whichever artists draw them. Runs in the child."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.sandbox.figures.legends import Series, members_of


def read_series(axes: Any) -> list[Series]:
    blocks = [*_bars(axes), *_steps(axes), *_shapes(axes)]
    # A rectangle beside bars is more likely a highlight, and a filled area beside any data a band.
    series = [*_lines(axes), *_dots(axes), *(blocks or _rectangles(axes)), *_segments(axes)]
    return series if any(len(each["points"]) for each in series) else list(_areas(axes))


def _series(kind: str, artist: Any, points: Any) -> Series:
    values: Any = np.ma.filled(np.asanyarray(points, dtype=float), np.nan)
    return {"kind": kind, "artist": artist, "label": str(artist.get_label()), "points": values}


def _lines(axes: Any) -> Iterator[Series]:
    for line in axes.lines:
        # axhline and its like are guides, placed partly in the coordinates of the axes.
        placed = line.get_transform()
        in_data = placed is axes.transData or placed.contains_branch(axes.transData)
        # Stems and error bars show where the points are, even without a marker.
        is_drawn = line.get_linestyle() != "None" or line._marker or id(line) in members_of([axes])
        if line.get_visible() and in_data and is_drawn:
            in_3d = hasattr(line, "get_data_3d")
            points = np.column_stack(line.get_data_3d()) if in_3d else line.get_xydata()
            yield _series("line", line, points)


def _dots(axes: Any) -> Iterator[Series]:
    from matplotlib.collections import PathCollection

    for dots in axes.collections:
        if isinstance(dots, PathCollection) and dots.get_visible():
            depths = getattr(dots, "_offsets3d", None)
            points: Any = np.column_stack(depths) if depths else dots.get_offsets()
            yield _series("dots", dots, points) | {"shades": _shades(dots, len(points))}


def _shades(dots: Any, count: int) -> list[float]:
    """Their values on a colour scale, or zeros without one. Empty if they differ in other ways."""
    values = dots.get_array()
    styles = [dots.get_sizes(), dots.get_linewidth(), dots.get_alpha()]
    styles += [dots._facecolors] if values is None else []
    styles += [] if dots._edge_is_mapped else [dots._edgecolors]
    arrays = (array for array in map(np.asarray, styles) if array.ndim)
    if len(dots.get_paths()) > 1 or any((array != array[:1]).any() for array in arrays):
        return []
    shades = np.zeros(count) if values is None else np.ma.filled(values.astype(float), np.nan)
    return shades.tolist() if shades.shape == (count,) else []


def _bars(axes: Any) -> Iterator[Series]:
    from matplotlib.container import BarContainer

    for bars in axes.containers:
        if isinstance(bars, BarContainer):
            yield _of_bars(bars, bars)


def _rectangles(axes: Any) -> Iterator[Series]:
    from matplotlib.patches import Rectangle

    for patch in axes.patches:
        is_bar = type(patch) is Rectangle and patch.get_data_transform() is axes.transData
        if is_bar and patch.get_visible():
            yield _of_bars(patch, [patch])


def _of_bars(artist: Any, bars: Any) -> Series:
    return _series("bars", artist, [(_middle(bar), bar.get_height()) for bar in bars]) | {
        "bottoms": [float(bar.get_y()) for bar in bars],
        "width": max((bar.get_width() for bar in bars), default=0),
    }


def _steps(axes: Any) -> Iterator[Series]:
    """What `stairs` draws is a row of bars that touch."""
    from matplotlib.patches import StepPatch

    for patch in axes.patches:
        if isinstance(patch, StepPatch) and patch.get_visible():
            tops, edges, baseline = patch.get_data()
            bottoms = np.broadcast_to(0 if baseline is None else baseline, np.shape(tops))
            middles = (edges[:-1] + edges[1:]) / 2
            yield _series("bars", patch, np.column_stack([middles, tops - bottoms])) | {
                "bottoms": bottoms.astype(float).tolist(),
                "width": float(np.diff(edges).max(initial=0)),
            }


def _segments(axes: Any) -> Iterator[Series]:
    """As `vlines` draws them. Stems and error bars only go with their dots."""
    from matplotlib.collections import LineCollection

    if groups := _outlines(axes, LineCollection):
        members = members_of([axes])
        yield from (each for each in groups if id(each["artist"]) not in members)


def _areas(axes: Any) -> list[Series]:
    from matplotlib.collections import FillBetweenPolyCollection

    return _outlines(axes, FillBetweenPolyCollection)


def _outlines(axes: Any, kind: type[Any]) -> list[Series]:
    return [
        _series("line", group, np.concatenate([path.vertices for path in group.get_paths()]))
        for group in axes.collections
        if type(group) is kind
        and group.get_visible()
        and group.get_paths()
        and group.get_transform() is axes.transData
    ]


def _middle(bar: Any) -> Any:
    """The x of `get_center`, which builds several transforms for each bar."""
    if bar.get_angle():
        return bar.get_center()[0]
    (left, _), (right, _) = bar.get_bbox().get_points().tolist()
    return left + (right - left) / 2


def _shapes(axes: Any) -> Iterator[Series]:
    """A labelled patch, such as a letter of a sequence logo, as two corners of its extent."""
    from matplotlib.patches import PathPatch, StepPatch

    for patch in axes.patches:
        if (
            isinstance(patch, PathPatch)
            and not isinstance(patch, StepPatch)
            and patch.get_visible()
        ):
            corners: Any = patch.get_path().vertices
            if (placed := patch.get_transform()) is not axes.transData:
                corners = (placed - axes.transData).transform(corners)
            if len(corners):
                yield _series("shape", patch, [corners.min(axis=0), corners.max(axis=0)])
