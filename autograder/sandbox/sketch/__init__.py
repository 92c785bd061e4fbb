"""A figure as a display list, read from its artists without drawing it. Runs in the child."""

from contextlib import ExitStack
from operator import attrgetter
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.layout_engine import PlaceHolderLayoutEngine
from matplotlib.legend import Legend
from matplotlib.spines import Spine
from mpl_toolkits.mplot3d import Axes3D

from autograder.sandbox.display_list import MAX_COORDINATE, Box, is_small, require
from autograder.sandbox.sketch import axes_2d, axes_3d
from autograder.sandbox.sketch.layout import arrange
from autograder.sandbox.sketch.legend import draw_legend
from autograder.sandbox.sketch.sheet import Sheet, union

MAX_GROWTH = 0.5  # of the figure, on each side, to take in labels that stand out of it


def sketch(figure: Any) -> list[Any]:
    """Raises if the figure has anything that is not known to come out right."""
    with ExitStack() as undo:
        if not isinstance(figure.get_layout_engine(), PlaceHolderLayoutEngine | None):
            arrange(figure, lambda: _figure(figure, Sheet(figure.dpi)), undo)
        _figure(figure, sheet := Sheet(figure.dpi))
    _, _, width, height = page = sheet.box(figure.bbox)
    left, bottom, right, top = union([page, *sheet.boxes])
    frame = [max(left, -MAX_GROWTH * width), max(bottom, -MAX_GROWTH * height)]
    frame += [min(right, (1 + MAX_GROWTH) * width), min(top, (1 + MAX_GROWTH) * height)]
    background = Sheet(figure.dpi)
    background.panel(figure.patch, frame)
    require(is_small(items := background.items + sheet.items))
    # Holding back one coordinate of a far point hardly bends a line, unless both are far.
    points = np.abs(np.concatenate([item[2] for item in items if item[0] == "path"]))
    require(not ((points > MAX_COORDINATE) & (points[:, ::-1] > MAX_COORDINATE / 100)).any())
    return [frame, items]


def _in_order(artists: Any, background: Any) -> list[Any]:
    shown = [artist for artist in artists if artist.get_visible() and artist is not background]
    return sorted(shown, key=attrgetter("zorder"))


def _figure(figure: Any, sheet: Sheet) -> dict[Any, Box]:
    """Returns how far each of the axes reaches, with its labels."""
    labels: dict[Any, tuple[Box, list[Box]]] = {}
    for artist in _in_order(figure.get_children(), figure.patch):
        if type(artist) in (Axes, Axes3D):
            labels[artist] = _axes(sheet, artist)
        elif type(artist) is Legend:
            draw_legend(sheet, artist, [])
        else:
            sheet.artist(artist)
    extents = {}
    for axes, (box, own) in labels.items():
        first = len(sheet.boxes)
        of_twins = [each for other, boxes in labels.values() if other == box for each in boxes]
        axes_2d.titles(sheet, axes, box, of_twins)
        middle = (box[0] + box[2]) / 2  # a long title is no reason to make its axes narrow
        extents[axes] = union([box, *own, *([middle, b[3]] * 2 for b in sheet.boxes[first:])])
        if (legend := axes.get_legend()) in sheet.legends:
            extents[axes] = union([extents[axes], sheet.legends[legend]])
    return extents


def _axes(sheet: Sheet, axes: Any) -> tuple[Box, list[Box]]:
    """Returns their box, and those of the labels round it."""
    require(axes.get_axes_locator() is None and not hasattr(axes, "_colorbar"))
    axes.get_xlim()  # settles the limits, if they are automatic
    if axes.get_aspect() != "auto" or axes.get_box_aspect() is not None:
        axes.apply_aspect()
    box, first = sheet.box(axes.bbox), len(sheet.boxes)
    titles = axes.title, axes._left_title, axes._right_title
    artists = [each for each in _in_order(axes.get_children(), axes.patch) if each not in titles]
    is_3d = type(axes) is Axes3D
    framed = axes.axison and axes.get_frame_on()
    if framed or is_3d:
        sheet.panel(axes.patch, box)
    if is_3d:
        require(axes._vertical_axis == 2 and not axes.roll)
        require({axes.get_xscale(), axes.get_yscale(), axes.get_zscale()} == {"linear"})
        matrix = axes.get_proj()
        if axes._axis3don:
            axes_3d.walls(sheet, axes, matrix, box)
        sheet.clip = box
        axes_3d.contents(sheet, axes, matrix, [a for a in artists if type(a) in axes_3d.IN_3D])
        sheet.clip = None
        artists = [each for each in artists if type(each) not in axes_3d.IN_3D]
    elif axes.axison:
        for spine in axes.spines.values():  # which the ticks follow, even if they are hidden
            require(spine.get_position() == ("outward", 0) and spine.get_bounds() is None)
    labels = sheet.boxes[first:]
    data = [item for item in sheet.items if item[1] is box]
    for artist in artists:
        first, begun = len(sheet.boxes), len(sheet.items)
        if isinstance(artist, Axis):
            if axes.axison and not is_3d:
                axes_2d.flat_axis(sheet, artist, box)
                labels += sheet.boxes[first:]
        elif type(artist) is Spine:
            if framed:
                axes_2d.spine(sheet, artist, box)
        elif type(artist) is Legend:
            draw_legend(sheet, artist, data)
        else:
            sheet.clip = box if _is_clipped(artist, axes) else None
            sheet.artist(artist)
            sheet.clip = None
            data += sheet.items[begun:]
    return box, labels


def _is_clipped(artist: Any, axes: Any) -> bool:
    if not artist.get_clip_on() or (clip := artist.get_clip_box()) is None:
        return False
    # Asking each artist's clip for its corners would take longer than all else about it.
    require(clip is axes.bbox or clip._transform._b is axes.transAxes)
    return True
