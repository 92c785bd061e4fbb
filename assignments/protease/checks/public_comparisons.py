"""Comparisons for the results that have more than one right form."""

from functools import partial

import numpy as np

from autograder.checks import as_array, as_list, difference


def same_pairs(got, want):
    """Pairs of indices, in any order."""
    pairs = sorted(got, key=repr) if isinstance(got, set) else as_list(got)
    if pairs and difference(pairs, want):
        rows = [as_array(pair, (2,), f"result[{i}]").tolist() for i, pair in enumerate(pairs)]
        if not difference(sorted(rows), want):
            return None
    return difference(pairs, want)


def same_item(got, want, index):
    """One item of a pair, which has marks of its own."""
    return difference(as_list(got, 2)[index], want[index], place=f"result[{index}]")


same_first, same_second = partial(same_item, index=0), partial(same_item, index=1)


def same_bits(got, want):
    """An infinite value is never the only right one, so it is the last to be complained of."""
    bits = as_array(got, (len(want),), finite=False)
    if complaint := difference(np.where(np.isinf(want), want, bits), want, atol=1e-7):
        return complaint
    complaint = difference(bits, want, atol=1e-7)
    return complaint and f"{complaint} The value that 0 log 0 = 0 gives is right too."


def same_bits_or_finite(got, want):
    """Where +inf is expected, a finite number of bits will do."""
    bits = as_array(got, (len(want),), finite=False)
    is_excused = np.isinf(want) & (bits > -1e-7) & (bits < 1 + 1e-7)
    return same_bits(np.where(is_excused, np.inf, bits), want)


def same_bits_or_one(got, want):
    """For a feature that tells the label exactly, of which half are 1."""
    return difference(got, [1.0], atol=1e-7) and same_bits(got, want)


def same_projections(got, want):
    """Of (projections, pve). Each column may have either sign."""
    right = np.asarray(want[0])
    projections = as_array(as_list(got, 2)[0], right.shape, "the projections array")
    signs = np.where((projections * right).sum(axis=0) < 0, -1, 1)
    slack = 1e-4 * np.abs(right).max()
    return difference(projections, right * signs, atol=slack, place="projections")


def same_proportions(got, want):
    return difference(as_list(got, 2)[1], np.asarray(want[1]), rtol=1e-4, place="pve")


def projects_on_rows(student, X, k):
    """Whichever order and signs the student's routine gave the eigenvectors."""
    centred = X - X.mean(axis=0)
    used = np.linalg.lstsq(centred, np.real(student.call(X, k)[0]))[0].T
    vectors = np.linalg.eigh(np.cov(X.T))[1]
    are_eigenvectors = np.allclose(np.abs(used @ vectors).max(axis=1), 1)
    rows = np.sort(np.abs(vectors))
    are_rows = all(np.isclose(np.sort(np.abs(each)), rows).all(axis=1).any() for each in used)
    return are_rows and not are_eigenvectors


def has_finite_for_impossible(scores, right):
    """Whether the scores are right, but for very low numbers in place of −inf."""
    scores, is_possible = np.asarray(scores, float), np.isfinite(right)
    is_low = (scores < -10) & np.isfinite(scores)
    return np.where(is_possible, np.isclose(scores, right, atol=0.01), is_low).all()


def same_points(plot, other):
    pairs = zip(plot.series, other.series, strict=True)
    return plot.series and all(np.array_equal(a.points, b.points) for a, b in pairs)


def require_curves(plots, alphas, with_all, with_few):
    """`plots` has the plot, or the part of it, in which to look for each curve."""
    plots[0].require_points("the curve for all rows", alphas, with_all, scales=(1, 100))
    plots[1].require_points("the curve for the first 75 rows", alphas, with_few, scales=(1, 100))


def judge_curves(student, plot, alphas, *curves):
    """Whether both are there. One right curve of the two keeps half."""

    def has_both(plots, x):
        return all(p.shows(x, y, scales=(1, 100)) for p, y in zip(plots, curves, strict=True))

    student.suspect("alphas-sorted-alone", lambda: has_both([plot, plot], sorted(alphas)))
    student.suspect("smoothing-axes-exchanged", lambda: all(plot.shows(y, alphas) for y in curves))
    student.suspect("legend-out-of-order", lambda: has_both(plot.named(75, "all"), alphas))
    try:
        require_curves([plot, plot], alphas, *curves)
    except AssertionError:
        if not any(plot.shows(alphas, y, scales=(1, 100)) for y in curves):
            raise
        with student.slip(keeps=0.5):
            raise
        return False
    return True


def judge_rows(student, plot, projections, y):
    """Whether all are there. The rows of one class of the two keep half."""
    classes = [projections[y == label].T for label in (0, 1)]

    def has_names_exchanged():
        uncut, cut = plot.named("not cut", "cut")
        is_right = uncut.shows(*classes[0]) or cut.shows(*classes[1])
        return uncut.shows(*classes[1]) and cut.shows(*classes[0]) and not is_right

    student.suspect("class-names-swapped", has_names_exchanged)
    student.suspect("class-legend-out-of-order", has_names_exchanged)
    try:
        plot.require_points("every projected row", *projections.T)
    except AssertionError:
        if not any(plot.shows(*rows) for rows in classes):
            raise
        with student.slip(keeps=0.5):
            raise
        return False
    return True


def require_classes(plot, projections, y):
    """A row that is drawn twice, as on a backdrop of all the rows, has the name of the top one."""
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
