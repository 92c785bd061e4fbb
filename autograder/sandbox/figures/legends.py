"""Which entries of a legend stand for each series.

A legend keeps no link to what it stands for, and need not use an artist's own label. So the two are
matched as a reader matches them: by their looks.
"""

from collections.abc import Iterable, Iterator
from itertools import cycle
from math import dist, inf
from typing import Any, NamedTuple

from matplotlib.cbook import flatten
from matplotlib.collections import Collection, LineCollection, PathCollection
from matplotlib.colors import to_rgba, to_rgba_array
from matplotlib.container import BarContainer, Container
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.offsetbox import DrawingArea
from matplotlib.patches import Patch

from autograder.sandbox.figures.series import Series, colours_of

# Colours this far apart in red, green and blue are unlike. "blue" is 0.57 from matplotlib's "C0".
UNLIKE = 0.6
NO_LIKENESS = (inf,)
DETAILS = ("alpha", "linewidth", "linestyle", "sizes", "markersize", "markeredgewidth", "fillstyle")
COLOURS = ("facecolor", "edgecolor", "markeredgecolor", "gapcolor")

Colour = tuple[float, ...]  # red, green and blue; empty if it is white or transparent


class Ink(NamedTuple):
    """A stroke, a marker or a fill."""

    colour: Colour
    style: Any


Look = frozenset[Ink]


class LegendEntry(NamedTuple):
    text: str
    look: Look  # of its sample
    details: frozenset[str]


def read_entries(legend: Any) -> Iterator[LegendEntry]:
    # A sample may be several artists, of which legend_handles has only one.
    for text, sample in zip(legend.get_texts(), legend.findobj(DrawingArea), strict=False):
        artists = sample.get_children()
        details = details_of(artists, legend.markerscale) | {f"text {text.get_color()}"}
        yield LegendEntry(text.get_text(), joint_look(artists), details)


def look_alikes(entries: list[LegendEntry]) -> list[str]:
    """The entries whose sample is, in every respect, that of an earlier one with another text."""
    first: dict[Any, str] = {}
    return [text for text, *sample in entries if first.setdefault(tuple(sample), text) != text]


class Legend:
    """The entries of a panel's legends, among the artists of its data and its guide lines."""

    def __init__(self, entries: list[LegendEntry], data: list[Any], guides: list[Any]) -> None:
        drawn = {look for artist in data for look in looks_of(artist)}
        self.guides = {joint_look([guide]) for guide in guides}
        # An entry stands for nothing but what is most like it.
        self.least_gaps = {
            entry: min((_gap(entry.look, look) for look in drawn), default=NO_LIKENESS)
            for entry in entries
        }

    def name(self, series: Series) -> list[Series]:
        """The series with its entries and label. Dots that are coloured by class are split up."""
        if series["kind"] == "shape":  # a letter is what it is, whatever a legend says
            return [series]
        looks, details = looks_of(series["artist"]), details_of([series["artist"]])
        fitting = {look: self._fitting(look, details, series["label"]) for look in set(looks)}
        kinds = set(fitting.values())
        if len(kinds) == 1 and any(fitting):
            return [self._under(series, kinds.pop())]
        if series["kind"] == "dots" and all(kinds):
            parts: dict[tuple[LegendEntry, ...], list[int]] = {}
            for index, look in zip(range(len(series["points"])), cycle(looks)):
                parts.setdefault(fitting[look], []).append(index)
            return [
                self._under(series | {"points": series["points"][indices], "shades": []}, entries)
                for entries, indices in parts.items()
            ]
        own = tuple(entry for entry in self.least_gaps if entry.text == series["label"])
        return [self._under(series, own)]

    def _fitting(self, look: Look, details: frozenset[str], label: str) -> tuple[LegendEntry, ...]:
        """The nearest entries in look, and then in details. Its own label may settle a tie."""
        gaps = {
            entry: (gap, -len(details & entry.details))
            for entry, least in self.least_gaps.items()
            if (gap := _gap(entry.look, look)) == least != NO_LIKENESS
        }
        nearest = [entry for entry, gap in gaps.items() if gap == min(gaps.values())]
        own = [entry for entry in nearest if entry.text == label]
        return tuple(own if own and not look_alikes(nearest) else nearest)

    def _under(self, series: Series, entries: tuple[LegendEntry, ...]) -> Series:
        """In doubt it keeps its own label, unless the legend gives that to something else."""
        texts, label = sorted({entry.text for entry in entries}), series["label"]
        if len(texts) == 1 and entries[0].look not in self.guides:
            label = texts[0]
        elif label not in texts and any(entry.text == label for entry in self.least_gaps):
            label = ""
        return series | {"label": label, "entries": texts}


def _gap(one: Look, other: Look) -> tuple[float, ...]:
    """How much they differ: first in colour, as a hand-made sample often has no more than that."""
    if not one or not other:
        return NO_LIKENESS
    colour = min(UNLIKE, *(dist(a.colour, b.colour) for a in one for b in other))
    styles = len({mark.style for mark in one} ^ {mark.style for mark in other})
    return NO_LIKENESS if colour == UNLIKE and styles else (colour, styles, len(one ^ other))


def looks_of(artist: Any) -> list[Look]:
    """One look, or one for each of the dots or bars."""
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


def _look(marks: Iterable[Ink]) -> Look:
    return frozenset(mark for mark in marks if mark.colour)


def _colour(colour: Any) -> Colour:
    *rgb, alpha = to_rgba(colour)
    return tuple(rgb) if alpha and rgb != [1, 1, 1] else ()


def _filled(face: Any, edge: Any, shape: Any) -> Ink:
    """A hollow shape has the colour of its edge."""
    is_hollow = not _colour(face)
    return Ink(_colour(edge if is_hollow else face), (shape, is_hollow))


def _line_marks(line: Any) -> Iterator[Ink]:
    if line.get_linestyle() != "None":
        yield Ink(_colour(line.get_color()), line.get_linestyle())
    if marker := MarkerStyle(line.get_marker()):
        outline = marker.get_transform().transform(marker.get_path().vertices)
        yield _filled(line.get_markerfacecolor(), line.get_markeredgecolor(), outline.tobytes())


def _collection_marks(collection: Any) -> list[Ink]:
    faces, edges = (list(colours) or ["none"] for colours in colours_of(collection))
    if isinstance(collection, LineCollection):
        return [Ink(_colour(edge), "-") for edge in edges]
    shape = collection.get_hatch()
    if isinstance(collection, PathCollection):
        paths: Any = collection.get_paths()
        shape = b"".join(path.vertices.tobytes() for path in paths)
    count = max(len(faces), len(edges))
    return [_filled(faces[i % len(faces)], edges[i % len(edges)], shape) for i in range(count)]
