"""A display list in the making, and how lines, patches, collections and texts go on it."""

import math
from typing import Any

import numpy as np
from matplotlib import cbook, collections, patches
from matplotlib.colors import to_rgba
from matplotlib.lines import AxLine, Line2D
from matplotlib.text import Annotation, Text
from matplotlib.transforms import IdentityTransform

from autograder.sandbox.display_list import MAX_ITEMS, Box, require
from autograder.sandbox.sketch.tex import plain, width_in_ems

PATCHES = {patches.Rectangle, patches.PathPatch, patches.Polygon, patches.StepPatch}
PATCHES |= {patches.Circle, patches.Ellipse, patches.Wedge}
OUTLINES = {collections.LineCollection, collections.PolyCollection}
OUTLINES |= {collections.FillBetweenPolyCollection}
CLOSED = np.array([1, 2, 2, 2, 79], np.uint8)
ALIGN = {"left": 0.0, "center": 0.5, "right": 1.0}
DESCENT, LEADING = 0.24, 1.2  # in ems


def colour(value: Any, alpha: float | None = None) -> int:
    return int.from_bytes(bytes([round(255 * part) for part in to_rgba(value, alpha)]))


def colours(rgba: Any) -> Any:
    """The same for an array, in which none at all means clear."""
    channels = (rgba * 255).round().astype(np.uint8, order="C")
    return channels.view(">u4").ravel().astype(np.int64) if len(rgba) else np.zeros(1, np.int64)


def union(boxes: list[Box]) -> Box:
    left, bottom, right, top = zip(*boxes, strict=True)
    return [min(left), min(bottom), max(right), max(top)]


def measure(source: Any, content: str) -> tuple[list[str], float, float]:
    """The lines of `content` in the font of `source`, with about their width and their height."""
    lines = [plain(line) if source.get_parse_math() else line for line in content.split("\n")]
    size = source.get_fontsize()
    width = size * max(map(width_in_ems, lines)) * (1.13 if _is_bold(source) else 1)
    return lines, width, size * (1 + LEADING * (len(lines) - 1))


def _is_bold(source: Any) -> bool:
    return source.get_fontweight() in ("semibold", "bold", "heavy", "black", 600, 700, 800, 900)


def _one_or_all(values: Any) -> Any:
    return values.item() if len(values) == 1 else values


def require_plain(artist: Any) -> None:
    require(not (artist.get_path_effects() or artist.get_sketch_params()))
    require(artist.get_agg_filter() is None and artist.get_clip_path() is None)


class Sheet:
    def __init__(self, dpi: float) -> None:
        self.scale = 72 / dpi
        self.items: list[list[Any]] = []
        self.boxes: list[Box] = []  # of the texts and legends, which must not be cut off
        self.legends: dict[Any, Box] = {}
        self.clip: Box | None = None

    def place(self, transform: Any, points: Any) -> Any:
        return transform.transform(points) * self.scale

    def box(self, bbox: Any) -> Box:
        return [self.scale * value for value in bbox.get_points().ravel().tolist()]

    def add(self, kind: str, *values: Any) -> None:
        require(len(self.items) < MAX_ITEMS)
        self.items.append([kind, self.clip, *values])

    def artist(self, artist: Any) -> None:
        require_plain(artist)
        kind = type(artist)
        if kind in (Line2D, AxLine):
            self.line(artist, artist.get_xydata())
        elif kind in PATCHES:
            self.patch(artist)
        elif kind in OUTLINES:
            self.outlines(artist)
        elif kind is collections.PathCollection:
            self.dots(artist)
        elif kind is Annotation:
            self.annotation(artist)
        else:
            require(kind is Text)
            self.text(artist, *self.place(artist.get_transform(), artist.get_unitless_position()))

    def stroke(self, line: Any, points: Any) -> None:
        """A line through `points` in the style of `line`. It breaks at each NaN."""
        if line.get_linestyle() != "None" and len(points) > 1:
            cap = line.get_dash_capstyle() if line.is_dashed() else line.get_solid_capstyle()
            pen = colour(line.get_color(), line.get_alpha()), line.get_linewidth()
            self.add("path", np.asarray(points), None, 0, *pen, line._dash_pattern[1], cap)

    def line(self, line: Any, data: Any) -> None:
        require(line.get_gapcolor() is None and line.get_fillstyle() in ("full", "none"))
        places = points = self.place(line.get_transform(), data)
        if line.get_drawstyle() != "default":
            points = cbook.STEP_LOOKUP_MAP[line.get_drawstyle()](*places.T).T
        self.stroke(line, points)
        if (marker := line._marker) and line.get_markersize() > 0:
            if (every := line.get_markevery()) is not None:
                require(isinstance(every, int | slice | list))
                places = places[::every] if isinstance(every, int) else places[every]
            face = colour(line.get_markerfacecolor(), line.get_alpha())
            edge = colour(line.get_markeredgecolor(), line.get_alpha())
            size, width = line.get_markersize(), line.get_markeredgewidth()
            if marker.get_marker() == ",":  # one pixel
                size, width = 1, 0
            shape = marker.get_path()
            vertices = marker.get_transform().transform(shape.vertices)
            self.add("marks", vertices, shape.codes, places, size, face, edge, width / size)

    def fill(self, patch: Any, points: Any, codes: Any = CLOSED) -> None:
        require(not patch.get_hatch())
        width = 0 if patch.get_linestyle() == "None" else patch.get_linewidth()
        pen = colour(patch.get_edgecolor()), width, patch._dash_pattern[1], patch.get_capstyle()
        self.add("path", points, codes, colour(patch.get_facecolor()), *pen)

    def panel(self, patch: Any, box: Box) -> None:
        if patch.get_visible():
            self.fill(patch, np.array(box)[[0, 1, 2, 1, 2, 3, 0, 3, 0, 1]].reshape(5, 2))

    def patch(self, patch: Any) -> None:
        if type(patch) is patches.Rectangle and not patch.get_angle():  # a short cut for bars
            corners = self.place(patch.get_data_transform(), patch.get_bbox().get_points())
            self.panel(patch, corners.ravel())
        else:
            path = patch.get_path()
            points = patch.get_patch_transform().transform(path.vertices)
            self.fill(patch, self.place(patch.get_data_transform(), points), path.codes)

    def outlines(self, group: Any) -> None:
        require(not (group.get_hatch() or group.get_offsets().any() or len(group.get_transforms())))
        require(not hasattr(group, "get_gapcolor") or group.get_gapcolor() is None)
        group.update_scalarmappable()
        faces, edges = colours(group.get_facecolor()), colours(group.get_edgecolor())
        for number, path in enumerate(group.get_paths()):
            face, edge, width, (_, dashes) = (
                values[number % len(values)]
                for values in (faces, edges, group.get_linewidth(), group.get_linestyle())
            )
            points = self.place(group.get_transform(), path.vertices)
            self.add("path", points, path.codes, int(face), int(edge), width, dashes, "butt")

    def dots(self, dots: Any) -> None:
        offsets = np.ma.filled(dots.get_offsets(), np.nan)
        places = self.place(dots.get_offset_transform(), offsets)
        self.marks(dots, places, dots.get_sizes(), dots.get_linewidth())

    def marks(self, dots: Any, places: Any, areas: Any, widths: Any, depths: Any = None) -> None:
        """Where there are `depths`, from 0 to 1, the farthest come first and may be paler."""
        (shape,) = dots.get_paths()
        require(len(areas) or not len(places))
        require(type(dots.get_transform()) is IdentityTransform)
        require(not dots.get_hatch() and all(dashes is None for _, dashes in dots.get_linestyle()))
        dots.update_scalarmappable()
        # In 3D, a collection's own methods give the colours as its last drawing left them.
        faces = colours(collections.Collection.get_facecolor(dots))
        edges = colours(collections.Collection.get_edgecolor(dots))
        styles = [
            np.sqrt(np.fmax(np.asarray(areas, float), 0)),
            faces,
            edges,
            np.asarray(widths, float),
        ]
        styles = [each if len(each) == 1 else np.resize(each, len(places)) for each in styles]
        styles[3] = styles[3] / np.maximum(styles[0], 1e-3)
        if depths is not None:
            if dots.get_depthshade():
                fading = np.minimum(np.nan_to_num(depths), 0.7)
                styles[1:3] = [each - (each % 256 * fading).astype(int) for each in styles[1:3]]
            order = np.argsort(-depths)
            places, styles = places[order], [s if len(s) == 1 else s[order] for s in styles]
        self.add("marks", shape.vertices, shape.codes, places, *map(_one_or_all, styles))

    def annotation(self, note: Any) -> None:
        require(note.arrowprops is None and note.xycoords == "data")
        axes = note.axes
        target = [axes.convert_xunits(note.xy[0]), axes.convert_yunits(note.xy[1])]
        x, y = self.place(axes.transData, np.array(target, float).ravel())
        left, bottom, right, top = self.box(axes.bbox)
        inside = left - 0.5 <= x <= right + 0.5 and bottom - 0.5 <= y <= top + 0.5
        if inside or note.get_annotation_clip() is False:
            if note.anncoords == "offset points":
                self.text(note, x + note.xyann[0], y + note.xyann[1])
            else:
                require(note.anncoords == "data")
                self.text(note, *self.place(axes.transData, note.get_unitless_position()))

    def text(
        self, source: Any, x: float, y: float, content: str | None = None, pose: Any = None
    ) -> None:
        """`source`, or `content` in its style. A `pose` is two alignments, a mode and an angle."""
        content = source.get_text() if content is None else content
        if not (content and source.get_visible() and math.isfinite(x + y)):
            return
        require(not (source.get_usetex() or source.get_wrap()))
        across, upright, mode, angle = pose or (
            *(source.get_horizontalalignment(), source.get_verticalalignment()),
            *(source.get_rotation_mode(), source.get_rotation()),
        )
        require(mode in ("default", "anchor"))
        lines, width, height = measure(source, content)
        x, y, size, align = float(x), float(y), source.get_fontsize(), ALIGN[across]
        # As complex numbers, so that multiplying turns them. 0 is on the top edge.
        turn = complex(math.cos(math.radians(angle)), math.sin(math.radians(angle)))
        corners = [turn * complex(width * (u - align), v) for u in (0, 1) for v in (0, -height)]
        left, low, right, high = union([[c.real, c.imag] * 2 for c in corners])
        bottom, top = (-height, 0) if mode == "anchor" else (low, high)
        level = {
            "top": top,
            "center": (top + bottom) / 2,
            "bottom": bottom,
            "baseline": bottom + DESCENT * size,
            "center_baseline": top - (height - DESCENT * size) / 2,
        }[upright]
        held = turn * level * 1j if mode == "anchor" else left + align * (right - left) + level * 1j
        x, y = x - held.real, y - held.imag
        box = [x + left, y + low, x + right, y + high]
        if frame := source.get_bbox_patch():
            require(not angle and type(frame.get_boxstyle()).__name__ in ("Square", "Round"))
            pad = frame.get_boxstyle().pad * size
            self.panel(frame, box := [box[0] - pad, box[1] - pad, box[2] + pad, box[3] + pad])
        if self.clip is None:
            self.boxes.append(box)
        ink = colour(source.get_color(), source.get_alpha())
        font = source.get_fontfamily()[0], _is_bold(source), source.get_fontstyle() != "normal"
        for number, line in enumerate(lines):
            at = complex(x, y) - 1j * turn * size * (1 - DESCENT + LEADING * number)
            self.add("text", line, at.real, at.imag, float(angle), align, size, ink, *font)
