"""A stand-in for matplotlib's layout engines, which take longer than drawing does."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import numpy as np

from autograder.sandbox.display_list import Box, require
from autograder.sandbox.sketch.sheet import measure

PAD = 5
GUESS = [30.0, 30.0, 0.0, 15.0]  # how far labels stand out to the left, below, right and above


def arrange(figure: Any, extents: Callable[[], dict[Any, Box]], undo: ExitStack) -> None:
    """Move the subplots until `extents`, which take in their labels, fit side by side."""
    (grid,) = {axes.get_subplotspec().get_gridspec() for axes in figure.axes}
    require(not figure.legends and all(axes.get_in_layout() for axes in figure.axes))
    require(tuple(figure.get_layout_engine().get()["rect"] or (0, 0, 1, 1)) == (0, 0, 1, 1))
    size = np.tile(figure.get_size_inches() * 72, 2)
    margins = [0.0] * 4
    for side, text in ((0, figure._supylabel), (1, figure._supxlabel), (3, figure._suptitle)):
        if text and text.get_text():
            require(text._autopos)
            undo.callback(text.set_position, text.get_position())
            share = PAD / size[side]
            (text.set_y if side else text.set_x)(1 - share if side == 3 else share)
            margins[side] = PAD + measure(text, text.get_text())[2]
    for axes in figure.axes:
        undo.callback(axes.set_in_layout, True)
        undo.callback(axes.set_position, axes.get_position(original=True))
    specs = [axes.get_subplotspec() for axes in figure.axes]
    columns = [spec.colspan for spec in specs]
    rows = [range(grid.nrows - s.rowspan.stop, grid.nrows - s.rowspan.start) for s in specs]

    def move(overhangs: Any) -> Any:
        places = np.empty((len(specs), 4))
        ratios = grid.get_width_ratios(), grid.get_height_ratios()[::-1]
        for d, spans in enumerate((columns, rows)):
            ends = margins[d], size[d] - margins[d + 2]
            places[:, d::2] = _share_out(*ends, ratios[d], spans, overhangs[:, d::2])
        for axes, (left, bottom, right, top) in zip(figure.axes, places / size, strict=True):
            axes.set_position([left, bottom, right - left, top - bottom])
        return places

    places, found = move(np.array([GUESS] * len(specs))), extents()
    reach = np.array([found.get(a, place) for a, place in zip(figure.axes, places, strict=True)])
    move(np.maximum((reach - places) * [-1, -1, 1, 1], 0))


def _share_out(start: float, end: float, ratios: Any, spans: list[range], overhangs: Any) -> Any:
    """Where each span of cells begins and ends, along one side of the figure."""
    gaps = np.full((len(ratios), 2), float(PAD))  # before and after each cell
    for span, (before, after) in zip(spans, overhangs + PAD, strict=True):
        gaps[span[0], 0] = max(gaps[span[0], 0], before)
        gaps[span[-1], 1] = max(gaps[span[-1], 1], after)
    cells = (end - start - gaps.sum()) * np.array(ratios) / sum(ratios)
    require(cells.min() > 2 * PAD)
    ends = start + np.cumsum(cells + gaps.sum(axis=1)) - gaps[:, 1]
    return [(ends[span[0]] - cells[span[0]], ends[span[-1]]) for span in spans]
