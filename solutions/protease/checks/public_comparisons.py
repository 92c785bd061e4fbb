"""Comparisons for the results that have more than one right form."""

import re

import numpy as np

from autograder.checks import as_array, as_list, difference

NOT_CUT = re.compile(r"\b(no|not|0|negatives?|false)\b|\b(non|un)|-1\b", re.IGNORECASE)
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
    for panel in plot.panels:
        of_all, of_few = (_names(panel, np.c_[alphas, curve]) for curve in (with_all, with_few))
        is_swapped = "75" in of_all and "75" not in of_few and "all" in of_few.lower()
        assert not is_swapped, "the legend has the two curves the wrong way round."


def require_classes(plot, projections, y):
    plot.require_points("every projected row", *projections.T)
    for panel in plot.panels:
        of_uncut, of_cut = (_names(panel, projections[y == label]) for label in (0, 1))
        is_swapped = NOT_CUT.search(of_cut) and of_uncut and not NOT_CUT.search(of_uncut)
        assert not is_swapped, "the legend has the two classes the wrong way round."
        groups = [set(y[_among(projections, series)]) for series in panel.series]
        is_mixed = groups.count({0, 1}) > 1 and {0} not in groups and {1} not in groups
        assert not is_mixed, "each series in the figure mixes the two classes."
        for series, group in zip(panel.series, groups, strict=True):
            # Dots that are coloured by class are one series, whatever it is called.
            if group == {0, 1} and ({0} in groups or {1} in groups):
                name = series.label
                assert not ONE_CLASS.fullmatch(name), f'the series "{name}" has both classes in it.'


def _among(points, series):
    if series.points.shape[1] != points.shape[1]:
        return np.zeros(len(points), bool)
    return np.isclose(points[:, None], series.points).all(axis=2).any(axis=1)


def _names(panel, points):
    """The legend's entries for the series that consist of just these points."""
    return " ".join(
        series.label
        for series in panel.series
        if series.label in panel.legend
        and len(series.points) == len(points)
        and _among(points, series).all()
    )
