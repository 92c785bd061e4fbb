"""The plain form in which a picture leaves the child: [frame, items], in points, with y upwards.

    ["path", clip, vertices, codes, face, edge, width, dashes, cap]
    ["marks", clip, vertices, codes, places, sizes, faces, edges, widths]
    ["text", clip, text, x, y, angle, align, size, colour, family, bold, italic]

The frame, and a clip unless it is None, are [left, bottom, right, top]. Vertices and codes are as
in a matplotlib Path, and a colour is 0xRRGGBBAA. Marks repeat one shape. What follows their
places is a number for all or an array, and their widths are shares of their sizes. A text is one
line, of which the share `align` lies before the point (x, y) on its baseline.
"""

from typing import Any

MAX_ITEMS = 1_000
MAX_BYTES = 1_000_000  # as SVG
MAX_COORDINATE = 1e6  # browsers lose their way beyond this
DPI, MAX_PIXELS = 80, 900  # along the longer side

Box = list[float]


class Unsupported(Exception):
    """The figure has something that a display list would not show rightly."""


def require(condition: object) -> None:
    if not condition:
        raise Unsupported


def is_small(items: list[Any]) -> bool:
    """Whether the SVG is sure to be within its limit, by the most that each part can take."""
    if len(items) > MAX_ITEMS or not all(type(item) is list for item in items):
        return False
    size = sum(500 + 26 * len(item[2]) for item in items)
    # A browser has to draw a mark's whole shape each time.
    size += sum((150 + len(item[2]) // 4) * len(item[4]) for item in items if item[0] == "marks")
    size += sum(10 * len(item[7] or ()) for item in items if item[0] == "path")
    return size <= MAX_BYTES
