"""A legend, laid out as matplotlib would but from estimated widths of text."""

from typing import Any

import numpy as np
from matplotlib.path import Path
from matplotlib.transforms import Bbox
from mpl_toolkits.mplot3d.art3d import Path3DCollection

from autograder.sandbox.display_list import Box, require
from autograder.sandbox.sketch.sheet import Sheet, measure

# Shares of the free width and height, for the location codes from 1 to 10.
SPOTS = (
    (1, 1),
    (0, 1),
    (0, 0),
    (1, 0),
    (1, 0.5),
    (0, 0.5),
    (1, 0.5),
    (0.5, 0),
    (0.5, 1),
    (0.5, 0.5),
)


class Sample(Sheet):
    """The handle of one entry, whose coordinates are points from its own corner."""

    corner = (0.0, 0.0)

    def place(self, transform: Any, points: Any) -> Any:
        return np.asarray(points, float) + self.corner


def draw_legend(sheet: Sheet, legend: Any, data: list[list[Any]]) -> None:
    """`data` are the items that it should keep clear of."""
    require(legend._mode is None)
    size, title = legend.prop.get_size_in_points(), legend.get_title()
    pad, spacing = legend.borderpad * size, legend.labelspacing * size
    indent = (legend.handlelength + legend.handletextpad) * size
    entries, width, height = [], -legend.columnspacing * size, 0.0
    for column in legend.get_children()[0].get_children()[1].get_children():
        left, depth = width + legend.columnspacing * size, 0.0
        for row in column.get_children():
            handle, label = row.get_children()
            (text,) = label.get_children()
            _, wide, high = measure(text, text.get_text())
            entries.append((handle, text, left, depth + high / 2))
            width, depth = max(width, left + indent + wide), depth + high + spacing
        height = max(height, depth - spacing)
    _, title_width, title_height = measure(title, title.get_text())
    heading = title_height + spacing if title.get_text() else 0
    outer = max(width, title_width) + 2 * pad, height + heading + 2 * pad
    box = _position(sheet, legend, outer, data)
    sheet.panel(legend.get_frame(), box)
    sheet.boxes.append(box)
    sheet.legends[legend] = box
    middle = (box[0] + box[2]) / 2
    sheet.text(title, middle, box[3] - pad, pose=("center", "top", "default", 0))
    sample = Sample(72)
    for handle, text, left, depth in entries:
        x, y = middle - width / 2 + left, box[3] - pad - heading - depth
        sheet.text(text, x + indent, y, pose=("left", "center", "default", 0))
        sample.corner = x, y - 0.26 * size
        for artist in handle.get_children():
            if artist.get_visible():
                (sample.dots if type(artist) is Path3DCollection else sample.artist)(artist)
    sheet.items += sample.items


def _position(sheet: Sheet, legend: Any, size: tuple[float, float], data: list[list[Any]]) -> Box:
    left, bottom, right, top = sheet.box(legend.get_bbox_to_anchor())
    pad = legend.borderaxespad * legend.prop.get_size_in_points()

    def spot(across: float, up: float, pad: float = pad, size: Any = size) -> tuple[float, float]:
        x = left + pad + across * (right - left - 2 * pad - size[0])
        return x, bottom + pad + up * (top - bottom - 2 * pad - size[1])

    if not isinstance(code := legend._loc, int):
        corners = [spot(code[0], code[1], 0, (0, 0))]
    else:
        corners = [spot(*shares) for shares in (SPOTS[code - 1 : code] if code else SPOTS)]
    boxes = [[x, y, x + size[0], y + size[1]] for x, y in corners]
    if len(boxes) == 1 or not data:
        return boxes[0]
    paths = [(Path(item[2]), bool(item[4])) for item in data if item[0] == "path"]
    places = [item[4] if item[0] == "marks" else item[2] for item in data if item[0] != "text"]
    x, y = np.concatenate([np.zeros((0, 2)), *places]).T
    hidden = []
    for box in boxes:
        bbox = Bbox([box[:2], box[2:]])
        crossed = sum(path.intersects_bbox(bbox, filled) for path, filled in paths)
        hidden.append(crossed + ((x > box[0]) & (y > box[1]) & (x < box[2]) & (y < box[3])).sum())
        if not hidden[-1]:
            break
    return boxes[hidden.index(min(hidden))]
