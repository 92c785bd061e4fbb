"""The data in a panel as sets of points, whichever artists draw them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.collections import (
    Collection,
    FillBetweenPolyCollection,
    LineCollection,
    PathCollection,
)
from matplotlib.container import BarContainer
from matplotlib.markers import MarkerStyle
from matplotlib.patches import PathPatch, Rectangle, StepPatch

Series = dict[str, Any]  # the fields of checks.plots.Series, and the artist


def read_series(axes: Any) -> list[Series]:
    # A rectangle beside bars is more likely a highlight, and a filled area beside any data a band.
    blocks = list(_blocks(axes)) or list(_rectangles(axes))
    series = [*_lines(axes), *_dots(axes), *blocks, *_outlines(axes, LineCollection)]
    # Nothing but NaN, like no points at all, is a way to make a sample for the legend.
    series = [each for each in series if not np.isnan(each["points"]).all()]
    return series or list(_outlines(axes, FillBetweenPolyCollection))


def _series(kind: str, artist: Any, points: Any, **more: Any) -> Series:
    values: Any = np.ma.filled(np.asanyarray(points, dtype=float), np.nan)
    label = str(artist.get_label())
    return {"kind": kind, "artist": artist, "label": label, "points": values, **more}


def _visible(artists: Any, kind: Any = object) -> list[Any]:
    return [artist for artist in artists if isinstance(artist, kind) and artist.get_visible()]


def _group_of(artist: Any, axes: Any) -> Any:
    """The stems or error bars that it is a part of, or None."""
    return next((group for group in axes.containers if artist in group.get_children()), None)


def _lines(axes: Any) -> Iterator[Series]:
    for line in _visible(axes.lines):
        # Stems and error bars show where the points are, even without a marker.
        group = _group_of(line, axes)
        is_marked = bool(group or MarkerStyle(line.get_marker()))
        is_drawn = is_marked or line.get_linestyle() != "None"
        # axhline and its like are guides, placed partly in the coordinates of the axes.
        if is_drawn and line.get_transform().contains_branch(axes.transData):
            in_3d = hasattr(line, "get_data_3d")
            points = np.column_stack(line.get_data_3d()) if in_3d else line.get_xydata()
            yield _series("line", group or line, points, is_bare=not is_marked)


def _dots(axes: Any) -> Iterator[Series]:
    for dots in _visible(axes.collections, PathCollection):
        # No public method gives the points of a 3D scatter: get_offsets has them projected.
        in_3d = getattr(dots, "_offsets3d", None)
        points: Any = np.column_stack(in_3d) if in_3d else dots.get_offsets()
        yield _series("dots", dots, points, shades=_shades(dots, len(points)))


def colours_of(collection: Any) -> tuple[Any, Any]:
    """The colours of its faces and of its edges, as rows of red, green, blue and alpha."""
    collection.update_scalarmappable()  # which matplotlib puts off until it draws
    # In 3D, the collection's own methods would shade the colours and sort them by depth.
    return Collection.get_facecolor(collection), Collection.get_edgecolor(collection)


def _shades(dots: Any, count: int) -> list[float]:
    """Their values on a colour scale, or zeros without one. Empty if they differ in other ways."""
    values, (faces, edges) = dots.get_array(), colours_of(dots)
    edges = {tuple(edge[:3]) for edge in edges}
    styles = [dots.get_sizes(), dots.get_linewidth(), np.atleast_1d(dots.get_alpha())]
    if values is None:
        values = np.zeros(count)
        styles.append(faces)
    else:
        edges -= {tuple(colour[:3]) for colour in dots.to_rgba(values.ravel())}
    differ = any(np.any(np.asarray(style) != np.asarray(style)[:1]) for style in styles)
    if differ or len(edges) > 1 or len(dots.get_paths()) > 1 or values.shape != (count,):
        return []
    return list(map(float, np.ma.filled(values.astype(float), np.nan)))


def _blocks(axes: Any) -> Iterator[Series]:
    """Bars, the touching bars that `stairs` draws, and shapes such as the letters of a logo."""
    for group in axes.containers:
        if isinstance(group, BarContainer) and axes.name != "3d":
            yield _bars(group, group)
    for patch in _visible(axes.patches, PathPatch):
        if isinstance(patch, StepPatch):
            tops, edges, baseline = patch.get_data()
            bottoms = np.zeros(len(tops)) + (0 if baseline is None else baseline)
            points = np.column_stack([(edges[:-1] + edges[1:]) / 2, tops - bottoms])
            width = float(np.diff(edges).max(initial=0))
            yield _series("bars", patch, points, bottoms=bottoms.tolist(), width=width)
        elif len(vertices := patch.get_path().vertices):
            outline = (patch.get_transform() - axes.transData).transform(vertices)
            corners = [outline.min(axis=0), outline.max(axis=0)]
            yield _series("shape", patch, corners, width=float(np.ptp(outline[:, 0])))


def _rectangles(axes: Any) -> Iterator[Series]:
    for patch in _visible(axes.patches, Rectangle):
        if patch.get_data_transform() is axes.transData:
            yield _bars(patch, [patch])


def _bars(artist: Any, bars: Any) -> Series:
    points = [(bar.get_center()[0], bar.get_height()) for bar in bars]
    width = float(max((bar.get_width() for bar in bars), default=0))
    bottoms = [float(bar.get_y()) for bar in bars]
    return _series("bars", artist, points, bottoms=bottoms, width=width)


def _outlines(axes: Any, kind: type[Any]) -> Iterator[Series]:
    """What `vlines` or `fill_between` draws. Stems and error bars only go with their dots."""
    for each in _visible(axes.collections):
        is_data = type(each) is kind and each.get_transform() is axes.transData
        if is_data and each.get_paths() and not _group_of(each, axes):
            yield _series("line", each, np.concatenate([p.vertices for p in each.get_paths()]))
