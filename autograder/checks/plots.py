"""Judging a figure by what it shows, however it was drawn. docs/plots.md is the reference."""

import re
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, TypeAdapter, ValidationError

from autograder.checks.calls import show
from autograder.checks.compare import as_array
from autograder.checks.verdicts import Wrong, require
from autograder.result import Cause
from autograder.sandbox.values import Drawn

MAX_POINTS, MAX_TICKS, MAX_SIDE_BY_SIDE = 50_000, 1000, 50
Points = NDArray[np.float64]
Name = str | float


class Series(BaseModel):
    kind: str  # "line", "dots", "bars" or "shape"
    label: str
    points: Any
    entries: list[str] = []  # of the legend, that look most like it
    hidden: list[int] = []  # the indices of the points outside the axis limits
    is_bare: bool = False  # a line without markers
    width: float = 0  # of a bar or a shape
    bottoms: list[float] = []  # where each bar starts
    shades: list[float] = []  # of dots, if they differ in nothing but a value on a colour scale


class Panel(BaseModel):
    title: str
    figure_title: str
    labels: list[str]  # x, y and, in 3D, z
    limits: list[tuple[float, float]]  # likewise
    legend: list[str]
    alike: list[str]  # entries of the legend that look just like another
    has_colour_bar: bool
    ticks: Any
    series: list[Series]


class Plot:
    """What `student.figure(...)` returns. `panels` holds the axes that have data in them."""

    def __init__(self, drawn: Drawn) -> None:
        try:
            panels = TypeAdapter(list[Panel]).validate_python(drawn.shown)
        except ValidationError:
            raise AssertionError("the figure could not be read.") from None
        self.subject = "the figure"  # of its messages
        self.cause: Cause | None = None  # of a point's missing from this part of a figure
        self.panels = [panel for panel in panels if panel.series]
        require(self.panels, Cause.NO_DATA, "the figure shows no data.")
        for panel in self.panels:
            panel.ticks = as_array(panel.ticks, (None, 2), "the figure", finite=False)
        for series in self.series:
            series.points = as_array(series.points, (None, None), "the figure", finite=False)
            assert series.points.shape[1] in (2, 3), "the figure could not be read."
        total = sum(len(series.points) for series in self.series)
        assert total <= MAX_POINTS, f"the figure has {total:,} points; the limit is {MAX_POINTS:,}."

    @property
    def series(self) -> list[Series]:
        return [series for panel in self.panels for series in panel.series]

    def require_labels(self) -> None:
        """Every axis has a label, and every panel has a title or lies under the figure's."""
        for panel in self.panels:
            for name, label in zip("xyz", panel.labels, strict=False):
                require(label.strip(), Cause.NO_LABEL, f"the {name} axis has no label.")
            title = panel.title + panel.figure_title
            require(title.strip(), Cause.NO_LABEL, "the figure has no title.")

    def require_legend(self, entries: int) -> None:
        """A reader can tell `entries` series apart: by a legend, panel titles or a colour bar."""
        names = {name for panel in self.panels for name in panel.legend if name.strip()}
        keys = {(panel.title, name) for panel in self.panels for name in panel.legend or [""]}
        alike = {(panel.title, name) for panel in self.panels for name in panel.alike}
        if len(keys - alike) >= entries and (names or len(self.panels) > 1):
            return
        if not any(panel.has_colour_bar for panel in self.panels):
            require(names, Cause.NO_LEGEND, "the figure has no legend.")
            assert len(keys) < entries, (
                f"in the legend, {show(min(alike)[1], 40)} looks just like another entry. "
                f"Give each its own colour or marker."
            )
            raise AssertionError(f"the legend names {len(names)} series, but needs {entries}.")

    def shows(self, *columns: Any, scales: Sequence[float] = (1,)) -> bool:
        """Whether one panel has all these points, given as x, y and perhaps z, among its own."""
        return not self._fewest_missing(np.column_stack(columns).astype(float), scales).size

    def require_points(self, what: str, *columns: Any, scales: Sequence[float] = (1,)) -> None:
        """The same as a check. `scales=(1, 100)` lets y be a fraction or a percentage."""
        wanted = np.column_stack(columns).astype(float)
        if len(columns) == 3:
            is_3d = any(len(panel.labels) == 3 for panel in self.panels)
            require(is_3d, Cause.NOT_3D, "the figure is not in 3D.")
        if len(missing := self._fewest_missing(wanted, scales)):
            drawn = [each.points[~np.isnan(each.points[:, 1])] for each in self.series]
            first = max(drawn, key=lambda points: len(points) > 0)[:3].round(4).tolist()
            begins = f" What it draws first begins {show(list(map(tuple, first)))}."
            cause, remark = self._shown_otherwise(wanted, scales)
            raise Wrong(
                f"{self.subject} does not show {what}: {len(missing)} of {len(wanted)} points are "
                f"missing, such as {show(tuple(missing[0].round(4)))}.{begins if first else ''}"
                f"{remark}",
                cause,
            )

    def _shown_otherwise(self, wanted: Points, scales: Sequence[float]) -> tuple[Cause | None, str]:
        x, y, *z = wanted.T
        if not z and len(set(y)) > 2:
            if self.shows(y, x):
                return Cause.AXES_EXCHANGED, " It has them with x and y exchanged."
            if any(self.shows(np.arange(len(y)) + at, y, scales=scales) for at in (0, 1)):
                return Cause.NO_X_VALUES, " It has their heights, against their places in the list."
        return self.cause, ""

    def require_markers(self, *columns: Any) -> None:
        """For a scatter plot: a line through these points does not show them."""
        marked = self._part(self.subject, lambda series: not series.is_bare)
        require(
            marked.shows(*columns) or not self.shows(*columns),
            Cause.NO_MARKERS,
            "the points have no markers, and are only joined by a line. Each needs a dot of its "
            "own, as `scatter` draws.",
        )

    def named(self, *names: Name) -> list["Plot"]:
        """For each name, the part of the plot that the legend, or a panel's title, calls so.

        cut, uncut = plot.named("cut", "not cut")
        cut.require_points("the rows of class 1", x[y == 1], z[y == 1])
        """
        called: dict[str, set[int]] = {text: set() for p in self.panels for text in p.legend}
        for panel in self.panels:
            titles = [panel.title] if len(self.panels) > 1 and panel.title else []
            for series in panel.series:
                for text in (*series.entries, *titles):
                    called.setdefault(text, set()).add(id(series))
        chosen = [_series_called(name, names, called) for name in names]
        for name, ids in zip(names, chosen, strict=True):
            other = names[chosen.index(ids)]
            require(
                other == name,
                Cause.NOT_NAMED,
                f"the legend does not tell {show(other)} from {show(name)}. "
                f"Give each its own entry, and its own colour or marker.",
            )
        return [
            self._part(f"the series called {show(name)}", lambda s, ids=ids: id(s) in ids)
            for name, ids in zip(names, chosen, strict=True)
        ]

    def in_view(self) -> "Plot":
        """The part of the plot that lies within the axis limits."""
        # A broken axis is two panels with the same data, so what any panel shows is in view.
        seen = {
            tuple(point)
            for series in self.series
            for point in series.points[~np.isin(np.arange(len(series.points)), series.hidden)]
        }
        panel = max(self.panels, key=lambda panel: sum(len(s.hidden) for s in panel.series))
        ranges = zip("xyz", panel.limits, strict=False)
        limits = (f"{axis} from {start:.3g} to {end:.3g}" for axis, (start, end) in ranges)
        subject = f"within its axis limits ({', '.join(limits)}), {self.subject}"
        part = self._part(subject, lambda series: [tuple(p) in seen for p in series.points])
        part.cause = Cause.OUT_OF_VIEW
        return part

    def _part(self, subject: str, is_kept: Callable[..., Any]) -> "Plot":
        """The other points get NaN for y. They keep their x, which places bars side by side."""
        part = deepcopy(self)
        part.subject = subject
        for series, copy in zip(self.series, part.series, strict=True):
            copy.points[:, 1] = np.where(is_kept(series), series.points[:, 1], np.nan)
        return part

    def _fewest_missing(self, wanted: Points, scales: Sequence[float]) -> Points:
        wanted = wanted[np.isfinite(wanted).all(axis=1)]  # NaN and infinities are never drawn
        dimensions = wanted.shape[1]
        missing = (
            _missing(wanted, points / np.array([1, scale, 1])[:dimensions], slack)
            for panel in self.panels
            for points, slack in _readings(panel, dimensions)
            for scale in scales
        )
        return min(missing, key=len, default=wanted)


def _series_called(name: Name, names: Sequence[Name], called: dict[str, set[int]]) -> set[int]:
    """Of the texts that say the name, those with the fewest other names: "cut", not "not cut"."""
    asked = f"It needs an entry for each of {', '.join(map(show, names))}."
    require(called, Cause.NO_LEGEND, f"the figure has no legend. {asked}")
    counts = {text: sum(_says(text, n) for n in names) for text in called if _says(text, name)}
    has = f"it has {show(list(called), 200)}"
    require(counts, Cause.NOT_NAMED, f"no legend entry says {show(name)}: {has}. {asked}")
    fewest = min(counts.values())
    ids = {each for text in counts if counts[text] == fewest for each in called[text]}
    assert ids, f"nothing in the figure looks like the legend's entry for {show(name)}."
    return ids


def _says(text: str, name: Name) -> bool:
    if not isinstance(name, str):
        return name in map(float, re.findall(r"\d*\.?\d+(?:[eE][-+]?\d+)?", text))
    words = r"[\W_]*".join(map(re.escape, name.split()))
    return bool(re.search(rf"(?<![a-z]){words}(?![a-z])", text, re.IGNORECASE))


def _readings(panel: Panel, dimensions: int) -> Iterator[tuple[Points, float]]:
    """Sets of points, each with how far x may be off: bars side by side stand beside their x."""
    series = [s for s in panel.series if s.points.shape[1] == dimensions and s.kind != "shape"]
    if not series:
        return
    pooled = np.concatenate([each.points for each in series])
    groups = [each for each in series if each.kind == "bars" and dimensions == 2]
    readings = [(pooled, 0.0), *((bars.points, bars.width * len(groups) / 2) for bars in groups)]
    if 1 < len(groups) <= MAX_SIDE_BY_SIDE:
        # A cluster may have its first bar at x, or its middle, with or without gaps.
        starts = [bars.points[0, 0] for bars in groups]
        readings += [
            (bars.points - [start - anchor, 0], bars.width / 2)
            for bars, start in zip(groups, starts, strict=True)
            for anchor in (starts[0], np.mean(starts))
            if abs(start - anchor) <= 2 * len(groups) * bars.width
        ]
    yield from readings
    if 0 < len(panel.ticks) <= MAX_TICKS:
        for points, _ in readings:
            nearest = np.abs(points[:, :1] - panel.ticks[:, 0]).argmin(axis=1)
            yield np.column_stack([panel.ticks[nearest, 1], points[:, 1:]]), 0


def _missing(wanted: Points, drawn: Points, slack: float) -> Points:
    """To three decimals of each coordinate's range, which is finer than the eye."""
    if not len(wanted):
        return wanted
    tolerance = 1e-3 * np.ptp(wanted, axis=0) + 1e-6 * np.abs(wanted).max(axis=0) + 1e-12
    tolerance[0] += slack
    return wanted[[not (np.abs(drawn - point) <= tolerance).all(axis=1).any() for point in wanted]]
