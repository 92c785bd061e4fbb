"""Comparisons for the results that have more than one right form."""

import numpy as np

from autograder.checks import as_array, as_list, difference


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


def require_curves(plots, alphas, with_all, with_few):
    """`plots` has the plot, or the part of it, in which to look for each curve."""
    plots[0].require_points("the curve for all rows", alphas, with_all, scales=(1, 100))
    plots[1].require_points("the curve for the first 75 rows", alphas, with_few, scales=(1, 100))


def require_classes(plot, projections, y):
    """A row that is drawn twice, as on a backdrop of all the rows, has the name of the top one."""
    plot.require_points("every projected row", *projections.T)
    parts = plot.named("not cut", "cut")
    for label, part in enumerate(parts):
        part.require_points(f"the rows of class {label}", *projections[y == label].T)
    for point, label in zip(projections, y, strict=True):
        is_covered = _top_layer(parts[1 - label], point) >= _top_layer(parts[label], point)
        assert not is_covered, f"{parts[1 - label].subject} has both classes in it."


def _top_layer(plot, point):
    """The number of the last series that has the point, or 0."""
    layers = [
        number
        for number, series in enumerate(plot.series, 1)
        if series.points.shape[1] == 3 and np.isclose(series.points, point, atol=0.01).all(1).any()
    ]
    return max(layers, default=0)
