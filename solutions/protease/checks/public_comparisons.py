"""Comparisons for the results that have more than one right form."""

import re

import numpy as np
from public_names import names_all_rows, names_class, names_few_rows

from autograder.checks import as_array, as_list, difference

ONE_CLASS = re.compile(r"(not?|non|un)?\W*(cut|cleaved)|(class|label|y)?\W*[01]", re.IGNORECASE)


def same_pairs(got, want):
    """Pairs of indices, in any order."""
    pairs = sorted(got, key=repr) if isinstance(got, set) else as_list(got)
    if pairs:
        rows = [as_array(pair, (2,), f"result[{i}]").tolist() for i, pair in enumerate(pairs)]
        if not difference(sorted(rows), want):
            return None
    return difference(pairs, want)


def same_bits(got, want):
    return difference(got, want, atol=1e-7)


def same_bits_or_finite(got, want):
    """Where +inf is expected, a finite number of bits will do."""
    bits = as_array(got, (len(want),), finite=False)
    is_excused = np.isinf(want) & (bits > -1e-7) & (bits < 1 + 1e-7)
    return same_bits(np.where(is_excused, np.inf, bits), want)


def same_components(got, want):
    """(projections, pve), where each column of the projections may have either sign."""
    projections, pve = as_list(got, 2)
    right, right_pve = map(np.asarray, want)
    projections = as_array(projections, right.shape, "the projections array")
    signs = np.where((projections * right).sum(axis=0) < 0, -1, 1)
    slack = 1e-4 * np.abs(right).max()
    return difference(projections, right * signs, atol=slack, place="projections") or difference(
        pve, right_pve, rtol=1e-4, place="pve"
    )


def require_curves(plot, alphas, with_all, with_few):
    plot.require_points("the curve for all rows", alphas, with_all, scales=(1, 100))
    plot.require_points("the curve for the first 75 rows", alphas, with_few, scales=(1, 100))
    for name, group in _named(plot).items():
        has_all, has_few = _has_heights(group, with_all), _has_heights(group, with_few)
        if has_all != has_few and (names_few_rows if has_all else names_all_rows)(name):
            rows = "all" if has_all else "the first 75"
            raise AssertionError(f'the curve for {rows} rows is called "{name}".')


def require_classes(plot, projections, y):
    plot.require_points("every projected row", *projections.T)
    classes = {
        name: set(y[np.any([_among(projections, series) for series in group], axis=0)])
        for name, group in _named(plot).items()
    }
    for name, shown in classes.items():
        is_swapped = len(shown) == 1 and names_class(name, 1 - int(min(shown)))
        assert not is_swapped, "the legend has the two classes the wrong way round."
    if len(plot.panels) == len(plot.panels[0].series) == 1:
        _require_shaded_by_class(plot.panels[0].series[0], projections, y)
    for panel in plot.panels:
        groups = [set(y[_among(projections, series)]) for series in panel.series]
        is_mixed = groups.count({0, 1}) > 1 and {0} not in groups and {1} not in groups
        assert not is_mixed, "each series in the figure mixes the two classes."
        for at, series in enumerate(panel.series):
            # Dots that are coloured by class are one series, whatever it is called.
            if groups[at] == {0, 1} and ({0} in groups or {1} in groups):
                name = series.label
                # All the rows may be a backdrop, of which only one class is left to be seen.
                is_alone = sum(other.label == name for other in panel.series) == 1
                is_backdrop = any(
                    {label} in groups[at + 1 :] and names_class(name, 1 - label) for label in (0, 1)
                )
                is_misnamed = is_alone and not is_backdrop and ONE_CLASS.fullmatch(name)
                assert not is_misnamed, f'the series "{name}" has both classes in it.'


def _require_shaded_by_class(series, projections, y):
    if len(series.shades) == len(series.points) and series.points.shape[1] == 3:
        dots = np.isclose(projections[:, None], series.points).all(axis=2).argmax(axis=1)
        uncut, cut = (np.array(series.shades)[dots[y == label]] for label in (0, 1))
        overlap = uncut.min() <= cut.max() and cut.min() <= uncut.max()
        assert not overlap, "the look of a point does not tell its class."


def _among(points, series):
    if series.points.shape[1] != points.shape[1]:
        return np.zeros(len(points), bool)
    return np.isclose(points[:, None], series.points).all(axis=2).any(axis=1)


def _named(plot):
    """The series under each name. Where there is no legend, panels are named by their titles."""
    groups = {}
    for panel in plot.panels:
        for series in panel.series:
            if series.label in panel.legend or (len(plot.panels) > 1 and not panel.legend):
                name = series.label if panel.legend else panel.title
                groups.setdefault(name.replace("_", " "), []).append(series)
    return {name: group for name, group in groups.items() if name.strip()}


def _has_heights(group, curve):
    """Heights are enough, wherever bars or dots were put along x."""
    drawn = np.concatenate([series.points[:, 1] for series in group])
    return any((abs(drawn[:, None] / scale - curve) < 1e-3).any(axis=0).all() for scale in (1, 100))
