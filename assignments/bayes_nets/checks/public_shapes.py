"""What is asked of a binning and of a figure, whatever their design."""

import numpy as np

from autograder.checks import as_array, as_list, as_number, difference

MOST_LEVELS = 100


def same_probability(got, want):
    """A joint probability can be as small as 1e-9, so the usual absolute slack is too wide."""
    return difference(got, want, atol=1e-14)


def all_tumours(data, provided):
    """The features and the labels of the training and the test set together."""
    parts = [data.load(provided.read_tumours, f"cancer_{part}.csv") for part in ("train", "test")]
    return tuple(np.concatenate(halves) for halves in zip(*parts, strict=True))


def as_binning(value, X):
    """What bin_features returned for X, as whole numbers."""
    binned, levels = as_list(value, 2, "the result, (binned, levels),")
    binned, levels = as_array(binned, X.shape, "`binned`"), as_number(levels, "`levels`")
    assert levels in range(1, MOST_LEVELS + 1), (
        f"`levels` is {levels:g}, but should be a whole number from 1 to {MOST_LEVELS}."
    )
    missing, in_range = X == -1, np.isin(binned, np.arange(1, levels + 1))
    for wrong, rule in (
        (missing & (binned != -1), "a missing value has to stay -1"),
        (~missing & ~in_range, f"a bin has to be a whole number from 1 to `levels`, {levels:g}"),
    ):
        for n, d in np.argwhere(wrong)[:1]:
            raise AssertionError(
                f"in row {n}, column {d}, {X[n, d]} became {binned[n, d]:g}, but {rule}."
            )
    for d, (values, bins) in enumerate(zip(X.T, binned.T, strict=True)):
        order = np.argsort(values)
        is_split = (np.diff(values[order]) == 0) & (np.diff(bins[order]) != 0)
        for value in values[order[1:][is_split][:1]]:
            low, high = bins[values == value].min(), bins[values == value].max()
            raise AssertionError(
                f"in column {d}, {value} became {low:g} in one row and {high:g} in another, "
                f"but equal values belong in the same bin."
            )
    return binned.astype(int), int(levels)


def shows_curve(plot, alphas, errors):
    """Whether it shows the errors, as fractions or percentages, against alpha or its logarithm."""
    ways = (alphas, np.log10(alphas), np.log(alphas), np.log2(alphas))
    return any(plot.shows(x, errors, scales=(1, 100)) for x in ways)


def require_curve(student, plot, alphas, errors):
    student.suspect("position-for-alpha", lambda: shows_positions(plot, errors))
    student.suspect("accuracy-for-error", lambda: shows_curve(plot, alphas, 1 - errors))
    if not shows_curve(plot, alphas, errors):
        student.suspect("alphas-sorted-alone", lambda: shows_curve(plot, np.sort(alphas), errors))
        plot.require_points("each error against its alpha", alphas, errors, scales=(1, 100))


def shows_positions(plot, errors):
    return any(plot.shows(np.arange(len(errors)) + first, errors) for first in (0, 1))
