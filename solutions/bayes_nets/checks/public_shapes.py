"""What is asked of a binning and of a figure, whatever their design."""

import numpy as np

from autograder.checks import as_array, as_list, as_number, difference

MOST_LEVELS = 100
TWO_VALUES = np.array([[1], [2], [2]]), np.array([0, 0, 1]), "bayes", 1.0, np.ones(2), 2


def same_probability(got, want):
    """A joint probability can be as small as 1e-9, so the usual absolute slack is too wide."""
    return difference(got, want, atol=1e-14)


def suspect_changed_prior(student, pairs):
    """`pairs()` gives each call with its right value.

    Code that multiplies into its prior is right on the first row that a classifier meets.
    """

    def wears_out():
        classify, row = student.call(*TWO_VALUES), np.array([[1]])
        return difference(classify(row), classify(row))

    def is_right_at_first(call, row, right):
        value = np.asarray(student.call(*call.arguments)(row[np.newaxis]))[0]
        return not difference(value, right) or not np.nansum(value)  # 0/0, if the prior became 0

    def shows():
        rows = (
            (call, *each) for call, want in pairs() for each in zip(*call.then, want, strict=True)
        )
        return wears_out() and all(is_right_at_first(*each) for each in rows)

    student.suspect("prior-changed-in-place", shows)


def require_lasting_classifier(student, call, right, other_arguments):
    suspect_changed_prior(student, lambda: [(call, right)])
    student.expect_each([(call, right)])
    try:
        classify = student.call(*call.arguments)
        assert callable(classify) and not difference(classify(*call.then), right)
    except AssertionError:
        return  # the case above has told what is wrong
    assert not (changed := difference(classify(*call.then), right)), (
        f"on its second use, the classifier gave another answer: {changed}"
    )
    student.call(*other_arguments)
    assert not (changed := difference(classify(*call.then), right)), (
        f"after another classifier was trained, this one changed: {changed}"
    )


def all_tumours(data, provided):
    """The features and the labels of the training and the test set together."""
    parts = [data.load(provided.read_tumours, f"cancer_{part}.csv") for part in ("train", "test")]
    return tuple(np.concatenate(halves) for halves in zip(*parts, strict=True))


def as_binning(student, X):
    """What bin_features returns for X, as whole numbers. A slip in their numbering is mended."""
    binned, levels = as_list(student.call(X), 2, "the result, (binned, levels),")
    binned, levels = as_array(binned, X.shape, "`binned`"), as_number(levels, "`levels`")
    _require_same_bins(binned, X)
    with student.slip(keeps=0.5):
        _require_numbering(binned, levels, X)
        return binned.astype(int), int(levels)
    ranks = np.transpose([np.unique(column, return_inverse=True)[1] + 1 for column in binned.T])
    return np.where(X == -1, -1, ranks), int(ranks.max())


def _require_numbering(binned, levels, X):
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


def _require_same_bins(binned, X):
    for d, (values, bins) in enumerate(zip(X.T, binned.T, strict=True)):
        order = np.argsort(values)
        is_split = (np.diff(values[order]) == 0) & (np.diff(bins[order]) != 0)
        for value in values[order[1:][is_split][:1]]:
            low, high = bins[values == value].min(), bins[values == value].max()
            raise AssertionError(
                f"in column {d}, {value} became {low:g} in one row and {high:g} in another, "
                f"but equal values belong in the same bin."
            )


def voting_accuracy(X, t):
    """A rough measure of what X tells: each value votes with its share of malignant tumours."""
    votes = sum((np.bincount(x + 1, t) / np.bincount(x + 1).clip(1))[x + 1] for x in X.T)
    return np.max(np.mean((votes >= np.unique(votes)[:, np.newaxis]) == t, axis=1))


def shows_curve(plot, alphas, errors):
    """Whether it shows the errors, as fractions or percentages, against alpha or its logarithm."""
    ways = (alphas, np.log10(alphas), np.log(alphas), np.log2(alphas))
    return any(plot.shows(x, errors, scales=(1, 100)) for x in ways)


def require_curve(student, plot, alphas, errors):
    student.suspect("position-for-alpha", lambda: shows_positions(plot, errors))
    student.suspect("axes-exchanged", lambda: plot.shows(errors, alphas))
    student.suspect("accuracy-for-error", lambda: shows_curve(plot, alphas, 1 - errors))
    if not shows_curve(plot, alphas, errors):
        student.suspect("alphas-sorted-alone", lambda: shows_curve(plot, np.sort(alphas), errors))
        plot.require_points("each error against its alpha", alphas, errors, scales=(1, 100))


def shows_positions(plot, errors):
    return any(plot.shows(np.arange(len(errors)) + first, errors) for first in (0, 1))
