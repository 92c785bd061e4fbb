"""The plain form in which a picture leaves the child: [frame, items], in points, with y upwards.

    ["path", clip, vertices, codes, face, edge, width, dashes, cap]
    ["marks", clip, vertices, codes, places, sizes, faces, edges, widths]
    ["text", clip, text, x, y, angle, align, size, colour, family, bold, italic]

The frame, and a clip unless it is None, are [left, bottom, right, top]. Vertices and codes are as
in a matplotlib Path, and a colour is 0xRRGGBBAA. Marks repeat one shape; each array after their
places has one value for all or one for each. A text is one line, of which the share `align` lies
before the point (x, y) on its baseline.
"""

MAX_ITEMS = 4_000
MAX_POINTS = 20_000  # vertices, marks and characters together
MAX_COORDINATE = 1e6  # browsers lose their way beyond this
DPI, MAX_PIXELS = 80, 900  # along the longer side

Box = list[float]


class Unsupported(Exception):
    """The figure has something that a display list would not show rightly."""


def require(condition: object) -> None:
    if not condition:
        raise Unsupported
