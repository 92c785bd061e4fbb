"""Ticks, grids and labels, without the Tick objects that make matplotlib's own drawing slow."""

import itertools
import math
from typing import Any

import numpy as np
from matplotlib.ticker import NullLocator

from autograder.sandbox.display_list import Box, require
from autograder.sandbox.sketch.sheet import Sheet, colour, union

GAP = (math.nan, math.nan)
MAX_TICKS = 300
OFFSET_PAD = 3


def ticks_in_view(axis: Any, which: str = "major") -> list[tuple[float, str, Any]]:
    """The value and label of each, and the Tick that has its style."""
    if isinstance(getattr(axis, which).locator, NullLocator):
        return []
    values = getattr(axis, f"get_{which}ticklocs")()
    require(len(values) <= MAX_TICKS)
    labels = getattr(axis, which).formatter.format_ticks(values)
    made = getattr(axis, f"{which}Ticks")  # those not yet made would be copies of the first
    styles = itertools.chain(made, itertools.repeat(made[0]))
    low, high = sorted(axis.get_view_interval().tolist())
    return [
        (value, "" if label is None else str(label), tick)
        for value, label, tick in zip(map(float, values), labels, styles, strict=False)
        if tick.get_visible()
        if low <= value <= high or math.isclose(value, low) or math.isclose(value, high)
    ]


def flat_axis(sheet: Sheet, axis: Any, box: Box) -> None:
    along = "xy".index(axis.axis_name)
    across = 1 - along
    edges = box[across], box[across + 2]
    reach = list(edges)  # how far out the ticks and their labels go, on either side

    def at(position: float, level: float) -> tuple[float, float]:
        return (level, position) if along else (position, level)

    for which in ("minor", "major"):
        if not (ticks := ticks_in_view(axis, which)):
            continue
        scaled = axis.get_transform().transform([*axis.get_view_interval(), *(t[0] for t in ticks)])
        start, end, *values = scaled.tolist()
        length = box[along + 2] - box[along]
        places = [box[along] + length * (value - start) / (end - start) for value in values]
        model = ticks[0][2]
        if model.gridline.get_visible():
            grid = [p for place in places for p in (at(place, edges[0]), at(place, edges[1]), GAP)]
            sheet.stroke(model.gridline, grid)
        for side, (sign, mark) in enumerate([(-1, model.tick1line), (1, model.tick2line)]):
            outer = edges[side] + sign * model.get_tick_padding()
            first = len(sheet.boxes)
            if mark.get_visible():
                inner = outer - sign * mark.get_markersize()
                marks = [p for place in places for p in (at(place, inner), at(place, outer), GAP)]
                pen = colour(mark.get_markeredgecolor()), mark.get_markeredgewidth(), None, "butt"
                sheet.add("path", np.array(marks), None, 0, *pen)
            for place, (_, label, tick) in zip(places, ticks, strict=True):
                if label and (source := tick.label2 if side else tick.label1).get_visible():
                    sheet.text(source, *at(place, outer + sign * tick.get_pad()), label)
            levels = [each[across + 2 * side] for each in sheet.boxes[first:]]
            levels += [reach[side], outer if mark.get_visible() else edges[side]]
            reach[side] = max(levels) if side else min(levels)

    def beside(text: Any, level: float, content: str | None = None) -> None:
        share = text.get_position()[along]
        sheet.text(text, *at(box[along] + share * (box[along + 2] - box[along]), level), content)

    if not axis._autolabelpos:
        sheet.artist(axis.label)
    elif axis.get_label_position() in ("bottom", "left"):
        beside(axis.label, reach[0] - axis.labelpad)
    else:
        beside(axis.label, reach[1] + axis.labelpad)
    if ticks and (offset := axis.get_major_formatter().get_offset()):
        if along:
            x = box[2 * int(axis.offsetText.get_position()[0])]
            sheet.text(axis.offsetText, x, box[3] + OFFSET_PAD, offset)
        else:
            beside(axis.offsetText, reach[0] - OFFSET_PAD, offset)


def spine(sheet: Sheet, line: Any, box: Box) -> None:
    side = ("left", "bottom", "right", "top").index(line.spine_type)
    ends = list(box)
    ends[side - 2] = ends[side]
    sheet.fill(line, np.array(ends).reshape(2, 2), None)


def titles(sheet: Sheet, axes: Any, box: Box, others: list[Box]) -> None:
    """Above those of the `others` that are in the way, such as tick labels along the top."""
    for title in (axes.title, axes._left_title, axes._right_title):
        if not (title.get_text() and title.get_visible()):
            continue
        share, height = title.get_position()
        x, y = sheet.place(title.get_transform(), (share, 1 if axes._autotitlepos else height))
        trial = Sheet(72)
        trial.text(title, x, y)
        if axes._autotitlepos:
            left, bottom, right, _ = union(trial.boxes)
            tops = [b[3] for b in others if b[0] < right and b[2] > left and b[3] > bottom + 2]
            y += max(tops, default=box[3]) - box[3]
        sheet.text(title, x, y)
