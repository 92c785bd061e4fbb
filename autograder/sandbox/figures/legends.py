"""What a legend calls each thing in a figure, told as a reader tells it: by looks.

A legend keeps no link to what it stands for, and need not use an artist's own label.
Runs in the child.
"""

from collections.abc import Iterator
from itertools import cycle
from typing import Any, NamedTuple

# An entry's sample shares these very objects with the line or the dots that it was made from.
COPIED = ("_color", "_linestyle", "_markerfacecolor", "_markeredgecolor", "_facecolors", "_A")
# What can tell two samples apart although their `Look` is the same.
DETAILS = (
    *("alpha", "color", "facecolor", "edgecolor", "linewidth", "linestyle", "sizes", "fillstyle"),
    *("markersize", "markerfacecolor", "markeredgecolor", "markeredgewidth", "gapcolor"),
)

Series = dict[str, Any]
Colour = tuple[float, ...]  # red, green and blue; empty if it is transparent


class Mark(NamedTuple):
    """A stroke, a marker or a fill."""

    colour: Colour
    style: Any


Look = frozenset[Mark]  # empty if it is not known


def name_series(series: list[Series], legends: list[Any], panels: list[Any]) -> list[Series]:
    """The same series under the legends' names. Dots that are coloured by name are split up."""
    if _repeats_labels(legends, series):
        return series
    groups = [group for axes in panels for group in axes.containers]
    # A bar, or the line of an error bar, is never in a legend apart from its group.
    members = members_of(panels)
    others = [
        artist
        for axes in panels
        for artist in axes._children
        if artist.get_visible() and id(artist) not in members
    ]
    key = Key(legends, [each["artist"] for each in series], others + groups)
    named = []
    for each in series:
        artist, points = each["artist"], each["points"]
        if each["kind"] == "shape":  # a letter is what it is, whatever a legend says
            named.append(each)
        elif each["kind"] == "dots" and (parts := key.parts(artist, len(points))):
            named += [
                each | {"label": name, "points": points[at], "shades": []}
                for name, at in parts.items()
            ]
        else:
            named.append(each | {"label": key.label(artist)})
    return named


def members_of(panels: list[Any]) -> set[int]:
    """The ids of the artists that belong to a group: bars, stems and error bars."""
    groups = (group for axes in panels for group in axes.containers)
    return {id(member) for group in groups for member in group.get_children()}


def look_alikes(legends: list[Any]) -> list[str]:
    """The entries whose sample is, in every respect, that of an earlier one with another text."""
    first: dict[str, str] = {}
    rows = [row for legend in legends for row in _rows(legend)]
    samples = [(text, repr([*map(_details, sample)])) for text, sample in rows if sample]
    return [
        text.get_text()
        for text, look in samples
        if first.setdefault(f"{look}{text._text.get_color()}", text.get_text()) != text.get_text()
    ]


def _details(artist: Any) -> list[Any]:
    values: list[Any] = [getattr(artist, f"get_{name}", list)() for name in DETAILS]
    plain = [value.tolist() if hasattr(value, "tolist") else value for value in values]
    return [type(artist), _looks(artist), getattr(artist, "_dash_pattern", None), *plain]


def _repeats_labels(legends: list[Any], series: list[Series]) -> bool:
    """The usual case, told quickly: each entry is a copy of its series, and has its label."""
    handles, texts = legends[0].legend_handles, legends[0].texts
    if len(legends) > 1 or not len(handles) == len(texts) == len(series):
        return False
    for handle, text, each in zip(handles, texts, series, strict=True):
        artist = each["artist"]
        if type(handle) is not type(artist) or text.get_text() != each["label"]:
            return False
        if any(vars(handle).get(name) is not vars(artist).get(name) for name in COPIED):
            return False
        if each["kind"] == "line" and handle.get_marker() is not artist.get_marker():
            return False
    return True


class Key:
    """The entries of some legends, and what they might stand for."""

    def __init__(self, legends: list[Any], data: list[Any], around: list[Any]) -> None:
        """What is `around` and not `data` is a guide, a band, or a series of twin axes."""
        self.entries = [entry for legend in legends for entry in _entries(legend)]
        self.looks = {id(artist): _looks(artist) for artist in data}
        self.others = {
            look for each in around if id(each) not in self.looks for look in _looks(each)
        }
        self.drawn = self.others.union(*self.looks.values())
        self.names = {look: self._name(look) for look in self.drawn}

    def label(self, artist: Any) -> str:
        """The legend's name for it or, in doubt, its own, unless that is given to another look."""
        own, looks = str(artist.get_label()), set(self.looks[id(artist)])
        if len(looks) != 1:
            return own
        (look,) = looks
        namesakes = [entry for text, entry in self.entries if text == own]
        is_taken = namesakes and not any(_colours(each) & _colours(look) for each in namesakes)
        return self.names[look] or ("" if is_taken else own)

    def parts(self, dots: Any, count: int) -> dict[str, list[int]]:
        """The indices under each name, if the dots differ in looks and all of them are named."""
        parts: dict[str, list[int]] = {}
        for index, look in zip(range(count), cycle(self.looks[id(dots)])):
            parts.setdefault(self.names[look], []).append(index)
        return parts if len(parts) > 1 and "" not in parts else {}

    def _name(self, look: Look) -> str:
        """Empty unless just one entry can be meant."""
        if not look or look in self.others:
            return ""
        fitting = [(text, entry) for text, entry in self.entries if entry == look]
        if not fitting:
            # An entry that is made by hand often has only the colour of what it stands for.
            colours, styles = _colours(look), _styles(look)
            fitting = [(text, entry) for text, entry in self.entries if colours & _colours(entry)]
            styled = {text for text, entry in self.entries if styles == _styles(entry)}
            for text, entry in fitting:
                if entry in self.drawn or (styled and text not in styled):
                    return ""
        texts = {text for text, _ in fitting}
        return texts.pop() if len(texts) == 1 else ""


def _colours(look: Look) -> set[Colour]:
    return {mark.colour for mark in look}


def _styles(look: Look) -> set[Any]:
    return {mark.style for mark in look}


def _rows(legend: Any) -> Iterator[tuple[Any, list[Any]]]:
    """From the legend's boxes, as `legend_handles` has only one of each entry's artists."""
    for column in legend._legend_handle_box.get_children():
        for row in column.get_children():
            sample, text = sorted(row.get_children(), key=lambda box: hasattr(box, "get_text"))
            yield text, sample.get_children()


def _entries(legend: Any) -> Iterator[tuple[str, Look]]:
    for text, sample in _rows(legend):
        yield (
            text.get_text(),
            frozenset().union(*(look for each in sample for look in _looks(each))),
        )


def _looks(artist: Any) -> list[Look]:
    """One look, or one for each of the dots or bars."""
    from matplotlib.collections import Collection
    from matplotlib.container import BarContainer
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch

    marks: list[list[Mark]] = []
    if isinstance(artist, BarContainer):
        marks = [[_fill(bar)] for bar in artist]
    elif isinstance(artist, Line2D):
        marks = [list(_line_marks(artist))]
    elif isinstance(artist, Patch):
        marks = [[_fill(artist)]]
    elif isinstance(artist, Collection):
        marks = [[mark] for mark in _collection_marks(artist)]
    return [frozenset(mark for mark in each if mark.colour) for each in marks]


def _colour(rgba: Any) -> Colour:
    return tuple(rgba[:3]) if rgba[3] else ()


def _mark(face: Colour, edge: Colour, shape: Any) -> Mark:
    """A hollow or white shape has the colour of its edge."""
    is_hollow = face in ((), (1, 1, 1))
    return Mark(edge if is_hollow else face, (shape, is_hollow))


def _fill(patch: Any) -> Mark:
    return _mark(_colour(patch.get_facecolor()), _colour(patch.get_edgecolor()), patch.get_hatch())


def _line_marks(line: Any) -> Iterator[Mark]:
    from matplotlib.colors import to_rgba

    if line.get_linestyle() != "None":
        yield Mark(_colour(to_rgba(line.get_color())), line.get_linestyle())
    if line._marker:
        face, edge = to_rgba(line.get_markerfacecolor()), to_rgba(line.get_markeredgecolor())
        outline = line._marker.get_transform().transform(line._marker.get_path().vertices)
        yield _mark(_colour(face), _colour(edge), outline.tobytes())


def _collection_marks(collection: Any) -> Iterator[Mark]:
    from matplotlib.collections import Collection, LineCollection, PathCollection

    # In 3D, the collection's own methods would shade the colours and sort them by depth.
    faces: Any = Collection.get_facecolor(collection)
    edges: Any = collection._edgecolors
    if (values := collection.get_array()) is not None:
        faces = collection.to_rgba(values.ravel())  # which matplotlib puts off until it draws
    faces = [_colour(face) for face in faces.tolist()] or [()]
    edges = faces if isinstance(edges, str) else [_colour(edge) for edge in edges.tolist()] or [()]
    if isinstance(collection, LineCollection):
        yield from (Mark(edge, "-") for edge in edges)
        return
    shape = collection.get_hatch()
    if isinstance(collection, PathCollection):
        paths: Any = collection.get_paths()
        shape = b"".join(path.vertices.tobytes() for path in paths)
    for index in range(max(len(faces), len(edges))):
        yield _mark(faces[index % len(faces)], edges[index % len(edges)], shape)
