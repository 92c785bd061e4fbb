"""Judging a figure by what it shows, however it was drawn."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, ValidationError

from autograder.checks.calls import show
from autograder.checks.compare import as_array
from autograder.sandbox.values import Drawn

MAX_POINTS = 50_000
MAX_SIDE_BY_SIDE = 50
Points = NDArray[np.float64]


class Series(BaseModel):
    model_config = ConfigDict(defer_build=True)
    kind: str  # "line", "dots", "bars" or "shape"
    label: str
    points: Any
    width: float = 0  # of a bar
    bottoms: list[float] = []  # where each bar starts
    shades: list[float] = []  # of dots, if they differ in nothing but a value on a colour scale


class Panel(BaseModel):
    model_config = ConfigDict(defer_build=True)
    title: str
    figure_title: str
    labels: list[str]  # x, y and, in 3D, z
    legend: list[str]
    alike: list[str]  # entries of the legend that look just like another
    has_colour_bar: bool
    ticks: Any
    series: list[Series]


class _Figure(BaseModel):
    model_config = ConfigDict(defer_build=True)
    panels: list[Panel]


class Plot:
    """What `student.figure(...)` returns. `panels` holds the axes that have data in them."""

    def __init__(self, drawn: Drawn) -> None:
        try:
            panels = _Figure(panels=drawn.shown).panels
        except ValidationError:
            raise AssertionError("the figure could not be read.") from None
        self.panels = [panel for panel in panels if panel.series]
        assert self.panels, "the figure shows no data."
        for panel in self.panels:
            panel.ticks = as_array(panel.ticks, (None, 2), "the figure", finite=False)
            for series in panel.series:
                series.points = as_array(series.points, (None, None), "the figure", finite=False)
                assert series.points.shape[1] in (2, 3), "the figure could not be read."
        total = sum(len(series.points) for panel in self.panels for series in panel.series)
        assert total <= MAX_POINTS, f"the figure has {total:,} points; the limit is {MAX_POINTS:,}."

    def require_labels(self) -> None:
        """Every axis has a label, and every panel has a title or lies under the figure's."""
        for panel in self.panels:
            for name, label in zip("xyz", panel.labels, strict=False):
                assert label.strip(), f"the {name} axis has no label."
            assert (panel.title + panel.figure_title).strip(), "the figure has no title."

    def require_legend(self, entries: int) -> None:
        """A reader can tell `entries` series apart: by a legend, panel titles or a colour bar."""
        names = {name for panel in self.panels for name in panel.legend if name.strip()}
        keys = {(panel.title, name) for panel in self.panels for name in panel.legend or [""]}
        alike = {(panel.title, name) for panel in self.panels for name in panel.alike}
        if len(keys - alike) >= entries and (names or len(self.panels) > 1):
            return
        if not any(panel.has_colour_bar for panel in self.panels):
            assert names, "the figure has no legend."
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
            assert any(len(panel.labels) == 3 for panel in self.panels), "the figure is not in 3D."
        if len(missing := self._fewest_missing(wanted, scales)):
            drawn = self.panels[0].series[0].points[:3].round(4).tolist()
            raise AssertionError(
                f"the figure does not show {what}: {len(missing)} of {len(wanted)} points are "
                f"missing, such as {show(tuple(missing[0].round(4)))}. What it draws first begins "
                f"{show(list(map(tuple, drawn)))}."
            )

    def _fewest_missing(self, wanted: Points, scales: Sequence[float]) -> Points:
        wanted = wanted[np.isfinite(wanted).all(axis=1)]  # NaN and infinities are never drawn
        best = wanted
        for panel in self.panels:
            for points, slack in _readings(panel, wanted.shape[1]):
                for scale in scales:
                    scaled = points / np.array([1, scale, 1])[: wanted.shape[1]]
                    best = min(best, wanted[~_among(wanted, scaled, slack)], key=len)
                    if not len(best):
                        return best
        return best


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
    if 0 < len(panel.ticks) <= 1000:
        for points, _ in readings:
            nearest = np.abs(points[:, :1] - panel.ticks[:, 0]).argmin(axis=1)
            yield np.column_stack([panel.ticks[nearest, 1], points[:, 1:]]), 0


def _among(wanted: Points, drawn: Points, slack: float) -> NDArray[np.bool_]:
    """To three decimals of each coordinate's range, which is finer than the eye."""
    if not len(wanted):
        return np.zeros(0, bool)
    tolerance = 1e-3 * np.ptp(wanted, axis=0) + 1e-6 * np.abs(wanted).max(axis=0) + 1e-12
    tolerance[0] += slack
    step = max(1, MAX_POINTS // max(1, len(drawn)))
    blocks = (wanted[start : start + step, None] for start in range(0, len(wanted), step))
    return np.concatenate(
        [(np.abs(drawn - block) <= tolerance).all(axis=2).any(axis=1) for block in blocks]
    )
