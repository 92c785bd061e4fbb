"""A child's display list as SVG. Nothing in it is trusted, and only its texts are copied out."""

import math
from functools import lru_cache
from html import escape
from itertools import groupby
from typing import Any

import numpy as np

from autograder.sandbox.display_list import DPI, MAX_COORDINATE, MAX_PIXELS, is_small, require
from autograder.text import UNPRINTABLE

MOVE, LINE, CLOSE = 1, 2, 79
COMMANDS = {MOVE: "M", LINE: "L", 3: "Q", 4: "C"}
CAPS = {"butt": "butt", "round": "round", "projecting": "square"}
ANCHORS = {0: "start", 0.5: "middle", 1: "end"}
FAMILIES = {"serif": "DejaVu Serif,Georgia,serif", "monospace": "DejaVu Sans Mono,monospace"}
SANS = "DejaVu Sans,Verdana,sans-serif"  # the two are about as wide


def render_svg(picture: Any) -> bytes:
    """Empty unless `picture` is a display list within the limits."""
    try:
        with np.errstate(all="ignore"):
            return _document(*picture).encode()
    except Exception:  # junk has many ways to fail, and none of them may touch a mark
        return b""


def _document(frame: Any, items: Any) -> str:
    require(is_small(items))
    x, y, width, height = _rectangle(frame)
    zoom = min(DPI / 72, MAX_PIXELS / max(width, height))
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{x:g} {y:g} {width:g} {height:g}" '
        f'width="{width * zoom:.0f}" height="{height * zoom:.0f}" font-family="{SANS}" '
        'stroke-linejoin="round" xml:space="preserve">'
    ]
    for clip, group in groupby(items, lambda item: item[1] and _rectangle(item[1])):
        parts.append("<g>")
        if clip:
            name, (x, y, width, height) = f"c{len(parts)}", clip
            parts[-1] = (
                f'<clipPath id="{name}"><rect x="{x:g}" y="{y:g}" width="{width:g}" '
                f'height="{height:g}"/></clipPath><g clip-path="url(#{name})">'
            )
        for kind, _, *values in group:
            if kind == "marks":
                parts.append(_marks(f"m{len(parts)}", *values))
            else:
                parts.append(_path(*values) if kind == "path" else _text(*values))
        parts.append("</g>")
    return "".join(parts) + "</svg>"


def _number(value: Any) -> float:
    require(type(value) in (int, float) and not math.isnan(value))
    return float(max(-MAX_COORDINATE, min(value, MAX_COORDINATE)))


def _colour(value: Any) -> int:
    require(type(value) is int and 0 <= value < 2**32)
    return int(value)


def _rectangle(box: Any) -> tuple[float, float, float, float]:
    """With y downwards, as in everything that is written."""
    left, bottom, right, top = map(_number, box)
    return left, -top, abs(right - left), abs(top - bottom)


def _points(array: Any) -> Any:
    require(array.ndim == 2 and array.shape[1] == 2 and array.dtype.kind in "fiu")
    return array.astype(float) * (1, -1)


@lru_cache(maxsize=64)
def _template(codes: bytes) -> str:
    """Path data, with two blanks for each vertex. A curve's command comes once for all of its."""
    parts: list[str] = []
    last = CLOSE
    for code in codes:
        if code == CLOSE:
            parts.append("Z%.0s%.0s" if parts else "%.0s%.0s")
        else:
            command = "M" if last == CLOSE else " " if code == last != MOVE else COMMANDS[code]
            parts.append(f"{command}%.5g %.5g")
        last = MOVE if last == CLOSE != code else code
    return "".join(parts)


def _outline(vertices: Any, codes: Any) -> str:
    points = _points(vertices)
    steps = np.full(len(points), LINE, np.uint8) if codes is None else codes
    require(steps.shape == points.shape[:1] and steps.dtype == np.uint8)
    if not np.abs(points).max(initial=0) < MAX_COORDINATE:
        drawn = np.isfinite(points).all(axis=1) | (steps == CLOSE)
        steps = steps.copy()
        steps[1:][~drawn[:-1] & (steps[1:] != CLOSE)] = MOVE  # a gap breaks the line
        points, steps = points[drawn].clip(-MAX_COORDINATE, MAX_COORDINATE), steps[drawn]
    return _template(steps.tobytes()) % tuple(points.ravel().tolist())


def _path(vertices: Any, codes: Any, face: int, edge: int, *pen: Any) -> str:
    width, dashes, cap = pen
    stroke = ""
    if (width := _number(width)) > 0:
        stroke = f' stroke="#{_colour(edge):08x}" stroke-width="{width:g}"'
        stroke += f' stroke-linecap="{CAPS[cap]}"'
        if dashes:
            lengths = " ".join(f"{max(_number(dash), 0.1):.3g}" for dash in dashes)
            stroke += f' stroke-dasharray="{lengths}"'
    return f'<path d="{_outline(vertices, codes)}" fill="#{_colour(face):08x}"{stroke}/>'


def _marks(name: str, vertices: Any, codes: Any, places: Any, *style: Any) -> str:
    shared, use = "", f'<use href="#{name}" transform="translate(%.5g %.5g)'
    columns = _points(places).T.tolist()
    forms = 'scale(%.4g)"', ' fill="#%08x"', ' stroke="#%08x"', ' stroke-width="%.4g"'
    for form, values, kind in zip(forms, style, (float, np.uint32, np.uint32, float), strict=True):
        if isinstance(values, np.ndarray):
            require(values.shape == places.shape[:1])
            columns.append(values.astype(kind).tolist())
            use += form
        elif form.startswith("scale"):
            use += form % _number(values)
        else:
            shared += form % (_number(values) if kind is float else _colour(values))
    use += "/>"
    uses = "".join([use % row for row in zip(*columns, strict=True) if math.isfinite(sum(row))])
    return f'<defs><path id="{name}" d="{_outline(vertices, codes)}"/></defs><g{shared}>{uses}</g>'


def _text(text: str, x: Any, y: Any, angle: Any, align: Any, *style: Any) -> str:
    size, ink, family, bold, italic = style
    font = f' font-family="{FAMILIES[family]}"' if family in FAMILIES else ""
    font += ' font-weight="bold"' * (bold is True) + ' font-style="italic"' * (italic is True)
    return (
        f'<text transform="translate({_number(x):.5g} {-_number(y):.5g})'
        f'rotate({-_number(angle):.4g})" text-anchor="{ANCHORS[align]}" '
        f'font-size="{_number(size):g}" fill="#{_colour(ink):08x}"{font}>'
        f"{escape(UNPRINTABLE.sub('', text))}</text>"
    )
