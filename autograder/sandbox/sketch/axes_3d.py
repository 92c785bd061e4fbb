"""Dots and lines in three dimensions, in their box."""

import itertools
import math
from typing import Any

import numpy as np
from mpl_toolkits.mplot3d.art3d import Line3D, Path3DCollection

from autograder.sandbox.display_list import Box, require
from autograder.sandbox.sketch.axes_2d import ticks_in_view
from autograder.sandbox.sketch.sheet import Sheet, colour, require_plain

IN_3D = (Line3D, Path3DCollection)
# For x, y and z: the other coordinate that is at its near end along the labelled edge.
NEAR = (1, 0, 0)


def _project(matrix: Any, points: Any) -> Any:
    """x and y for the axes' transData, and depth."""
    projected = np.asarray(points, float) @ matrix[:, :3].T + matrix[:, 3]
    return projected[:, :3] / projected[:, 3:]


def contents(sheet: Sheet, axes: Any, matrix: Any, artists: list[Any]) -> None:
    clouds = []
    for artist in artists:
        require_plain(artist)
        require(not artist._axlim_clip)
        columns = artist.get_data_3d() if type(artist) is Line3D else artist._offsets3d
        filled = [np.ma.filled(np.asanyarray(column, float), np.nan) for column in columns]
        points = _project(matrix, np.column_stack(filled))
        if type(artist) is Line3D:
            sheet.line(artist, points[:, :2])
        elif len(known := points[np.isfinite(points[:, 2])]):
            clouds.append((known[:, 2].min(), math.hypot(*np.ptp(known, axis=0)), points, artist))
    for nearest, extent, points, dots in sorted(clouds, key=lambda cloud: -cloud[0]):
        places, depths = sheet.place(axes.transData, points[:, :2]), points[:, 2] - nearest
        sheet.marks(dots, places, dots._sizes3d, dots._linewidths3d, depths / (extent or 1))


def walls(sheet: Sheet, axes: Any, matrix: Any, box: Box) -> None:
    """The three far panes with their grid, and the ticks and labels along three of their edges."""

    def place(points: Any) -> Any:
        return sheet.place(axes.transData, _project(matrix, np.reshape(points, (-1, 3)))[:, :2])

    def lines(points: Any, ink: Any, width: float) -> None:
        codes = np.full(points.shape[:2], 2, np.uint8)
        codes[:, 0] = 1
        sheet.add("path", place(points), codes.ravel(), 0, colour(ink), width, None, "butt")

    each_axis = axes.xaxis, axes.yaxis, axes.zaxis
    bounds = np.array([axes.get_xbound(), axes.get_ybound(), axes.get_zbound()])
    depths = _project(matrix, list(itertools.product(*bounds)))[:, 2].reshape(2, 2, 2)
    sides = np.array([depths.sum(axis=others) for others in ((1, 2), (0, 2), (0, 1))])
    require(np.ptp(sides, axis=1).min() > 1e-9)  # not seen edge on
    far, near = np.where(sides[:, 0] < sides[:, 1], bounds.T[::-1], bounds.T)
    for i, axis in enumerate(each_axis):
        corners = np.tile(far, (5, 1))
        corners[1:3, i - 1], corners[2:4, i - 2] = near[i - 1], near[i - 2]
        if axis.pane.get_visible():
            sheet.fill(axis.pane, place(corners))
    # Outward by one point, by the rule of thumb that matplotlib has for it.
    step = (far - near) * 0.08 * 48 / (box[2] - box[0] + box[3] - box[1])
    for i, axis in enumerate(each_axis):
        require(axis.get_visible() and axis.get_ticks_position() == "default")
        ticks = ticks_in_view(axis)
        values = np.array([value for value, _, _ in ticks])[:, None]
        if axes._draw_grid:
            grid = np.tile(far, (len(ticks), 3, 1))
            grid[:, :, i], grid[:, 0, i - 2], grid[:, 2, i - 1] = values, near[i - 2], near[i - 1]
            lines(grid, axis._axinfo["grid"]["color"], axis._axinfo["grid"]["linewidth"])
        edge, outward = far.copy(), step.copy()
        edge[NEAR[i]], outward[NEAR[i]], outward[i] = near[NEAR[i]], -step[NEAR[i]], 0
        ends = np.tile(edge, (2, 1))
        ends[:, i] = near[i], far[i]
        sheet.stroke(axis.line, line := place(ends))
        marks = np.tile(edge, (len(ticks), 3, 1))  # the two ends of each, and its label
        marks[:, :, i] = values
        marks[:, :2, NEAR[i]] += (far - near)[NEAR[i]] * np.array([0.008, -0.016])
        marks[:, 2] += outward * (axis.majorTicks[0].get_pad() + 8)
        lines(marks[:, :2], axis.majorTicks[0].tick1line.get_color(), 0.8)
        for (_, label, tick), (x, y) in zip(ticks, place(marks[:, 2]).tolist(), strict=True):
            sheet.text(tick.label1, x, y, label)
        dx, dy = line[1] - line[0]
        slope = (math.degrees(math.atan2(dy, dx)) + 90) % 180 - 90
        middle, end = place([ends.mean(axis=0), ends[int(i == 2)]] + outward * (axis.labelpad + 21))
        angle = slope if axis.get_rotate_label(axis.label.get_text()) else axis.label.get_rotation()
        sheet.text(axis.label, middle[0], middle[1], pose=("center", "center", "anchor", angle))
        offset = axis.get_major_formatter().get_offset() if ticks else ""
        sheet.text(axis.offsetText, end[0], end[1], offset, ("center", "center", "anchor", slope))
