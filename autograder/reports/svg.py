"""A child's display list as SVG. Nothing in it is trusted, and only its texts are copied out."""

import math
from html import escape
from itertools import groupby
from typing import Any

import numpy as np

from autograder.sandbox import display_list as limits
from autograder.sandbox.display_list import MAX_COORDINATE, require
from autograder.text import UNPRINTABLE

COMMANDS = {1: "M", 2: "L", 3: "Q", 4: "C"}
CLOSE = 79
CAPS = {"butt": "butt", "round": "round", "projecting": "square"}
ANCHORS = {0: "start", 0.5: "middle", 1: "end"}
FAMILIES = {"serif": "DejaVu Serif,Georgia,serif", "monospace": "DejaVu Sans Mono,monospace"}
SANS = "DejaVu Sans,Verdana,sans-serif"  # the two are about as wide
MAX_DASHES = 16


def render_svg(picture: Any) -> bytes:
    """Empty unless `picture` is a display list within the limits."""
    try:
        with np.errstate(all="ignore"):
            return _Writer().document(*picture).encode()
    except Exception:  # junk has many ways to fail, and none of them may touch a mark
        return b""


def _number(value: Any) -> float:
    require(type(value) in (int, float) and not math.isnan(value))
    return float(max(-MAX_COORDINATE, min(value, MAX_COORDINATE)))


def _colour(value: Any) -> str:
    require(type(value) in (int, float) and 0 <= value < 2**32)
    return f"#{int(value):08x}" if int(value) & 255 else "none"


def _rectangle(box: Any) -> tuple[float, float, float, float]:
    """With y downwards, as in everything that is written."""
    left, bottom, right, top = map(_number, box)
    require(left < right and bottom < top)
    return left, -top, right - left, top - bottom


class _Writer:
    def __init__(self) -> None:
        self.spent = self.names = 0

    def spend(self, points: int) -> None:
        self.spent += points
        require(self.spent <= limits.MAX_POINTS)

    def name(self) -> str:
        self.names += 1
        return f"n{self.names}"

    def document(self, frame: Any, items: Any) -> str:
        require(type(items) is list and len(items) <= limits.MAX_ITEMS)
        x, y, width, height = _rectangle(frame)
        zoom = min(limits.DPI / 72, limits.MAX_PIXELS / max(width, height))
        parts = [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{x:g} {y:g} {width:g} {height:g}" '
            f'width="{width * zoom:.0f}" height="{height * zoom:.0f}" font-family="{SANS}" '
            'stroke-linejoin="round" xml:space="preserve">'
        ]
        writers: dict[str, Any] = {"path": self.path, "marks": self.marks, "text": self.text}
        for clip, group in groupby(items, lambda item: item[1] and _rectangle(item[1])):
            body = "".join([writers[item[0]](*item[2:]) for item in group])
            if clip:
                name, (x, y, width, height) = self.name(), clip
                body = (
                    f'<clipPath id="{name}"><rect x="{x:g}" y="{y:g}" width="{width:g}" '
                    f'height="{height:g}"/></clipPath><g clip-path="url(#{name})">{body}</g>'
                )
            parts.append(body)
        return "".join(parts) + "</svg>"

    def points(self, array: Any) -> tuple[Any, Any]:
        """The points, and which of them can be drawn."""
        require(array.ndim == 2 and array.shape[1] == 2 and array.dtype.kind in "fiu")
        self.spend(len(array))
        points = array * (1.0, -1.0)
        return points.clip(-MAX_COORDINATE, MAX_COORDINATE), np.isfinite(points).all(axis=1)

    def outline(self, vertices: Any, codes: Any) -> str:
        points, finite = self.points(vertices)
        require(codes is None or codes.shape == finite.shape)
        steps = [2] * len(points) if codes is None else codes.tolist()
        parts, last = [], None
        for (x, y), drawn, code in zip(points.tolist(), finite.tolist(), steps, strict=True):
            if code == CLOSE:
                parts.append("Z" if last else "")
            elif drawn:
                command = COMMANDS[code] if last else "M"
                parts.append(f"{' ' if command == last != 'M' else command}{x:.5g} {y:.5g}")
            last = command if drawn and code != CLOSE else None
        return "".join(parts)

    def path(self, vertices: Any, codes: Any, *style: Any) -> str:
        face, edge, width, dashes, cap = style
        pen = ""
        if (ink := _colour(edge)) != "none" and (width := _number(width)) > 0:
            pen = f' stroke="{ink}" stroke-width="{width:g}" stroke-linecap="{CAPS[cap]}"'
            if dashes:
                require(len(dashes) <= MAX_DASHES)
                lengths = " ".join(f"{max(_number(dash), 0.1):.3g}" for dash in dashes)
                pen += f' stroke-dasharray="{lengths}"'
        return f'<path d="{self.outline(vertices, codes)}" fill="{_colour(face)}"{pen}/>'

    def marks(self, vertices: Any, codes: Any, places: Any, *style: Any) -> str:
        name, shape = self.name(), self.outline(vertices, codes)
        points, finite = self.points(places)
        require(all(each.shape in ((1,), finite.shape) for each in style))
        sizes, faces, edges, widths = (each.astype(float) for each in style)
        shown = finite & (sizes > 0) & (sizes < MAX_COORDINATE)
        shared, own = "", [[f"translate({x:.5g} {y:.5g})" for x, y in points[shown].tolist()]]
        for form, write, values in (
            ('scale({:.4g})"', float, np.broadcast_to(sizes, shown.shape) if len(shown) else []),
            (' fill="{}"', _colour, faces),
            (' stroke="{}"', _colour, edges),
            (' stroke-width="{:.4g}"', _number, np.nan_to_num(widths / sizes)),
        ):
            if len(values) == len(shown):
                own.append([form.format(write(v)) for v in np.asarray(values)[shown].tolist()])
            else:
                shared += form.format(write(values.item()))
        uses = "".join(
            [f'<use href="#{name}" transform="{"".join(p)}/>' for p in zip(*own, strict=True)]
        )
        return f'<defs><path id="{name}" d="{shape}"/></defs><g{shared}>{uses}</g>'

    def text(self, text: Any, x: Any, y: Any, angle: Any, align: Any, *style: Any) -> str:
        size, ink, family, bold, italic = style
        self.spend(len(text))
        font = f' font-family="{FAMILIES[family]}"' if family in FAMILIES else ""
        font += ' font-weight="bold"' * (bold is True) + ' font-style="italic"' * (italic is True)
        return (
            f'<text transform="translate({_number(x):.5g} {-_number(y):.5g})'
            f'rotate({-_number(angle):.4g})" text-anchor="{ANCHORS[align]}" '
            f'font-size="{_number(size):g}" fill="{_colour(ink)}"{font}>'
            f"{escape(UNPRINTABLE.sub('', text))}</text>"
        )
