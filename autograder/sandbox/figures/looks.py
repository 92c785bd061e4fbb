"""What a line, a dot or a bar looks like, so that it can be compared with a legend's samples."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

Colour = tuple[float, ...]  # red, green and blue; empty if it is white or transparent

DETAILS = ("alpha", "linewidth", "linestyle", "sizes", "markersize", "markeredgewidth", "fillstyle")
COLOURS = ("facecolor", "edgecolor", "markeredgecolor", "gapcolor")


class Ink(NamedTuple):
    """A stroke, a marker or a fill."""

    colour: Colour
    style: Any


Look = frozenset[Ink]


def looks_of(artist: Any) -> list[Look]:
    """One look, or one for each of the dots or bars."""
    from matplotlib.collections import Collection
    from matplotlib.container import BarContainer, Container
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch

    match artist:
        case BarContainer():
            return [joint_look([bar]) for bar in artist]
        case Container():
            return [joint_look(artist.get_children())]
        case Line2D():
            return [_look(_line_marks(artist))]
        case Patch():
            fill = _filled(artist.get_facecolor(), artist.get_edgecolor(), artist.get_hatch())
            return [_look([fill])]
        case Collection():
            return [_look([mark]) for mark in _collection_marks(artist)]
    return [frozenset()]


def joint_look(artists: Iterable[Any]) -> Look:
    return frozenset(mark for artist in artists for look in looks_of(artist) for mark in look)


def details_of(artists: Iterable[Any], enlarged: float = 1) -> frozenset[str]:
    """What can tell artists of one look apart, such as width, size and transparency."""
    from matplotlib.cbook import flatten
    from matplotlib.colors import to_rgba_array

    details = set()
    for artist in flatten(artists):  # which opens up groups of bars or stems
        for name in (*DETAILS, *COLOURS):
            value: Any = getattr(artist, f"get_{name}", lambda: None)()
            if name in COLOURS and value is not None:
                value = to_rgba_array(value)
            elif name == "sizes" and value is not None:
                value = {float(area) / enlarged**2 for area in value}
            details.add(f"{name} {value}")
        # No public method gives a line's dashes: get_linestyle calls every custom pattern "--".
        details.add(f"dashes {getattr(artist, '_dash_pattern', None)}")
    return frozenset(details)


def colours_of(collection: Any) -> tuple[Any, Any]:
    """The colours of its faces and of its edges, as rows of red, green, blue and alpha."""
    from matplotlib.collections import Collection

    collection.update_scalarmappable()  # which matplotlib puts off until it draws
    # In 3D, the collection's own methods would shade the colours and sort them by depth.
    return Collection.get_facecolor(collection), Collection.get_edgecolor(collection)


def _look(marks: Iterable[Ink]) -> Look:
    return frozenset(mark for mark in marks if mark.colour)


def _colour(colour: Any) -> Colour:
    from matplotlib.colors import to_rgba

    *rgb, alpha = to_rgba(colour)
    return tuple(rgb) if alpha and rgb != [1, 1, 1] else ()


def _filled(face: Any, edge: Any, shape: Any) -> Ink:
    """A hollow shape has the colour of its edge."""
    is_hollow = not _colour(face)
    return Ink(_colour(edge if is_hollow else face), (shape, is_hollow))


def _line_marks(line: Any) -> Iterator[Ink]:
    from matplotlib.markers import MarkerStyle

    if line.get_linestyle() != "None":
        yield Ink(_colour(line.get_color()), line.get_linestyle())
    if marker := MarkerStyle(line.get_marker()):
        outline = marker.get_transform().transform(marker.get_path().vertices)
        yield _filled(line.get_markerfacecolor(), line.get_markeredgecolor(), outline.tobytes())


def _collection_marks(collection: Any) -> list[Ink]:
    from matplotlib.collections import LineCollection, PathCollection

    faces, edges = (list(colours) or ["none"] for colours in colours_of(collection))
    if isinstance(collection, LineCollection):
        return [Ink(_colour(edge), "-") for edge in edges]
    shape = collection.get_hatch()
    if isinstance(collection, PathCollection):
        paths: Any = collection.get_paths()
        shape = b"".join(path.vertices.tobytes() for path in paths)
    count = max(len(faces), len(edges))
    return [_filled(faces[i % len(faces)], edges[i % len(edges)], shape) for i in range(count)]
