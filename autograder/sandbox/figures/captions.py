"""The titles and axis labels that a reader takes to be a panel's."""

from collections.abc import Iterable, Iterator
from typing import Any

MARGIN = 0.15  # of the figure: a free text this near an edge is a label or a title


def captions(figure: Any, axes: Any, twins: list[Any], others: list[Any]) -> dict[str, Any]:
    """`twins` are the axes in its place, itself among them, and `others` are the rest."""
    heading = "" if axes.figure is figure else axes.figure.get_suptitle()
    shared = [figure.get_suptitle(), *_in_margin(figure, "top"), *_titles(others)]
    labels = [_first(_labels(figure, axes, others, name)) for name in "xy"]
    return {
        "title": _first([*_titles(twins), heading]),
        "figure_title": _first(shared),
        "labels": [*labels, *([axes.get_zlabel()] if axes.name == "3d" else [])],
    }


def _first(texts: Iterable[str]) -> str:
    return next(filter(None, texts), "")


def _titles(panels: list[Any]) -> list[str]:
    return [axes.get_title(side) for axes in panels for side in ("center", "left", "right")]


def _labels(figure: Any, axes: Any, others: list[Any], name: str) -> Iterator[str]:
    """Its own, then that of an axis it shares, of the figure, and of its column or row."""
    getter = f"get_{name}label"
    for other in (axes, *getattr(axes, f"get_shared_{name}_axes")().get_siblings(axes)):
        yield getattr(other, getter)()
    for owner in (axes.figure, figure):
        yield getattr(owner, f"get_sup{name}label")()
    yield from _in_margin(figure, "bottom" if name == "x" else "side")
    middle = getattr(axes.bbox, f"interval{name}").mean()
    for other in others:
        if getattr(other.bbox, f"contains{name}")(middle):
            yield getattr(other, getter)()


def _in_margin(figure: Any, edge: str) -> Iterator[str]:
    for text in figure.texts:
        x, y = text.get_position()
        if text.get_rotation() % 180 == 90:
            is_there = edge == "side" and min(x, 1 - x) < MARGIN
        else:
            is_there = y < MARGIN if edge == "bottom" else edge == "top" and y > 1 - MARGIN
        if is_there and text.get_visible():
            yield text.get_text()
