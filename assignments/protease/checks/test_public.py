"""The checks that students see in full."""

from functools import partial

import numpy as np
from public_comparisons import (
    has_finite_for_impossible,
    judge_curves,
    judge_rows,
    projects_on_rows,
    require_classes,
    require_curves,
    same_bits_or_finite,
    same_bits_or_one,
    same_pairs,
    same_points,
    same_projections,
    same_proportions,
)

from autograder.checks import as_array, as_list, check, difference

INF = np.inf
# The handout's small example.
X = np.array([[1, 0, 1], [1, 1, 0], [0, 0, 1], [1, 0, 0], [0, 0, 1]])
Y = np.array([1, 1, 0, 0, 0])
X_TEST = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0]])
Y_TEST = np.array([1, 0, 0, 1])
PRIOR = np.array([0.6, 0.4])
THETA = np.array([[1 / 3, 0, 2 / 3], [1, 0.5, 0.5]])
SMOOTHED = np.array([[0.4, 0.2, 0.6], [0.75, 0.5, 0.5]])
SCORES = np.array(
    [[np.log(1 / 15), np.log(0.1)], [-INF, -INF], [np.log(4 / 15), -INF], [-INF, np.log(0.1)]]
)
PROJECTIONS = 7.0 * np.array([[4, 2, 1], [4, -2, -1], [-4, 2, -1], [-4, -2, 1]])
POINTS = (PROJECTIONS / 7).astype(int) @ [[2, 3, 6], [6, 2, -3], [3, -6, 2]] + [1, 2, 3]
# The handout's four points.
FLAT = np.array([[16.0, 18.0], [4.0, 2.0], [6.0, 13.0], [14.0, 7.0]])
FLAT_PROJECTIONS = np.array([[10.0, 0], [-10, 0], [0, 5], [0, -5]])
COMPONENTS = [
    ((FLAT, 2), (FLAT_PROJECTIONS, np.array([0.8, 0.2]))),
    ((FLAT, 1), (FLAT_PROJECTIONS[:, :1], np.array([0.8]))),
    ((POINTS, 2), (PROJECTIONS[:, :2], np.array([16, 4]) / 21)),
]


def ones_at(length, *indices):
    return np.isin(np.arange(length), indices).astype(int)


ENCODED = {
    "AWNT": ones_at(80, 2, 30, 55, 79),
    "GP": ones_at(40, 0, 21),
    "PAP": ones_at(60, 1, 22, 41),
}


@check("answers.toml", points=0, problem=1)
def test_answers_readable(student):
    """Every answer, for problems 1 and 2, is filled in and readable."""
    student.answers_are_readable()


@check("birthday_probability", points=1, problem=1)
def test_birthday_examples(student):
    """Gives the probability for two, three and ten people."""
    student.expect_each([((2,), 1 / 365), ((3,), 0.0082041659), ((10,), 0.1169481777)])


@check("birthday_probability", points=0, problem=1)
def test_birthday_extremes(student):
    """Handles one person, 150, and more people than days."""
    student.expect_each([((1,), 0.0), ((150,), 1.0), ((400,), 1.0)])


@check("plot_birthday", points=0, problem=1)
def test_plot_birthday_example(student):
    """Plots the script's group sizes, with labels, a title and all in view; then unsorted ones."""
    ns = [2, 3, 5, 10, 20, 30, 40, 50, 75, 100]
    chances = [0.0027, 0.0082, 0.0271, 0.1169, 0.4114, 0.7063, 0.8912, 0.9704, 0.9997, 1]
    plot = student.figure(ns)
    student.suspect("birthday-axes-exchanged", lambda: plot.shows(chances, ns))
    for part in (plot, plot.in_view()):
        part.require_points("the probabilities", ns, chances, scales=(1, 100))
    plot.require_labels()

    ns, chances = [25, 8, 12], [0.5687, 0.0743, 0.167]
    other = student.figure(ns)
    student.suspect("birthday-values-typed-in", lambda: same_points(plot, other))
    student.suspect("sizes-sorted-alone", lambda: other.shows(sorted(ns), chances, scales=(1, 100)))
    other.require_points("the probabilities", ns, chances, scales=(1, 100))


@check("posterior", points=1, problem=2)
def test_posterior_examples(student):
    """Gives the handout's example, after one test, two and none; and another disease."""
    student.expect_each([((0.2, 0.9, 0.7, 1), 3 / 7), ((0.2, 0.9, 0.7, 2), 9 / 13)])
    student.expect(0.2, 0.9, 0.7, 0, returns=0.2)
    student.expect(0.07, 0.83, 0.61, 3, returns=0.4204680111)
    student.expect(0.07, 0.83, 0.61, 5, returns=0.7666883826)


@check("tests_needed", points=0, problem=2)
def test_tests_needed_examples(student):
    """Counts for the handout's example, a prior at the threshold, and a weak test."""
    student.expect_each([((0.2, 0.9, 0.7, t), n) for t, n in ((0.4, 1), (0.8, 3), (0.99, 6))])
    student.expect(0.5, 0.875, 0.5, 0.5, returns=1)
    student.expect(0.01, 0.6, 0.5, 0.5, returns=26)


@check("fit", points=1, problem=3)
def test_fit_examples(student):
    """Fits the handout's example, without smoothing and with two pseudocounts."""
    student.expect_each([((X, Y, 0), (PRIOR, THETA)), ((X, Y, 1), (PRIOR, SMOOTHED))])
    student.expect(X, Y, 0.5, returns=(PRIOR, np.array([[3, 1, 5], [5, 3, 3]]) / [[8], [6]]))


@check("fit", points=0, problem=3)
def test_fit_data(student, data, provided):
    """On real 8-mers, each residue's 20 probabilities add up to 1."""
    data.load(provided.read_rows, "q2_train_set.txt")
    rows, labels = data.load(provided.read_rows, "q2_test_set.txt")
    some = np.r_[np.flatnonzero(labels == 0)[:30], np.flatnonzero(labels == 1)[:10]]
    theta = as_array(as_list(student.call(rows[some], labels[some], 0), 2)[1], (2, 160), "theta")
    sums = theta.reshape(2, 8, 20).sum(axis=2)
    complaint = difference(sums, np.ones((2, 8)), place="the sum for [class, residue] = ")
    assert not complaint, complaint


@check("log_scores", points=1, problem=3)
def test_log_scores_examples(student):
    """Scores the handout's example, with and without smoothing."""
    smoothed_scores = np.log([[0.0768, 0.075], [0.0288, 0.025]])
    student.expect(PRIOR, SMOOTHED, X_TEST[:2], returns=smoothed_scores)
    student.expect(PRIOR, THETA, X_TEST, returns=SCORES)
    scores = partial(student.call, PRIOR, THETA, X_TEST)
    student.suspect("zeros-clipped", lambda: has_finite_for_impossible(scores(), SCORES))


@check("predict", points=0.5, problem=3)
def test_predict_example(student):
    """Labels the handout's example, a tie, and scores that are close."""
    student.expect(SCORES, returns=np.array([1, 0, 0, 1]))
    close = np.array([[-4.0, -4], [-80.0005, -80], [-80, -80.0005]])
    student.expect(close, returns=np.array([0, 1, 0]))


@check("accuracy", points=0.5, problem=3)
def test_accuracy_examples(student):
    """Measures three right out of four, one out of three, and all right."""
    student.expect_each([((np.array([0, 0, 0, 1]), Y_TEST), 0.75), ((Y, Y), 1.0)])
    student.expect(np.array([1, 0, 1]), np.array([0, 1, 1]), returns=1 / 3)


@check("encode", points=0.5, problem=3)
def test_encode_examples(student):
    """Encodes the handout's example, a short peptide and one with a repeat."""
    student.expect_each([((peptide,), vector) for peptide, vector in ENCODED.items()])


@check("encode", points=0.5, problem=3)
def test_encode_small_examples(student):
    """Encodes the same three in lower case."""
    student.expect_each([((peptide.lower(),), vector) for peptide, vector in ENCODED.items()])


@check("encode", points=0, problem=3)
def test_encode_mixed_example(student):
    """Encodes a peptide that mixes the two cases."""
    student.expect("aWnT", returns=ENCODED["AWNT"])


@check("encode_windows", points=0, problem=3)
def test_windows_example(student):
    """Encodes the two windows of nine residues, and the one of eight, in either case."""
    first = ones_at(160, 1, 20, 40, 60, 80, 100, 120, 140)
    second = ones_at(160, 0, 20, 40, 60, 80, 100, 120, 159)
    for case in (str.upper, str.lower):
        student.expect(case("PGGGGGGGT"), returns=np.array([first, second]))
        student.expect(case("PGGGGGGG"), returns=np.array([first]))


@check("encode_windows", points=0, problem=3)
def test_windows_gag(student, data, provided):
    """Gives each window at the start of Gag a row with eight ones."""
    start = data.load(provided.read_sequence, "q2_gag_sequence.txt")[:30]
    windows = as_array(student.call(start), (len(start) - 7, 160))
    assert (windows.sum(axis=1) == 8).all(), "a row does not have eight ones."


@check("cleavage_sites", points=0.5, problem=3)
def test_sites_examples(student):
    """Places the cuts in the handout's example, side by side, and none where there are none."""
    student.expect(np.array([0, 1, 0, 0, 1]), returns=[(4, 5), (7, 8)], compare=same_pairs)
    student.expect(np.array([1, 1, 0]), returns=[(3, 4), (4, 5)], compare=same_pairs)
    student.expect(np.array([1, 0, 0, 1]), returns=[(3, 4), (6, 7)], compare=same_pairs)
    student.expect(np.array([0, 0]), returns=[], compare=same_pairs)


@check("extreme_windows", points=0, problem=3)
def test_extremes_example(student):
    """Finds the two windows in the handout's example."""
    scores = np.array([[-1.0, -2.0], [-9.0, -5.0], [-6.0, -7.0], [-4.0, -3.0]])
    student.expect(scores, returns=(3, 2))


@check("extreme_windows", points=0, problem=3)
def test_extremes_among_others(student):
    """Looks only at the rows of the right label, and handles ties and −inf."""
    tables = [
        ([[-1, -3], [-20, -8], [-5, -3], [-7, -9], [-2, -15]], (2, 3)),
        ([[-8, -5], [-3, -4], [-8, -8], [-INF, -6]], (0, 2)),
        ([[-4, -INF], [-INF, -INF], [-INF, -7]], (2, 1)),
        ([[-4, -3], [-9, -2], [-1, -5]], (1, 2)),
    ]
    student.expect_each([((np.array(rows, float),), pair) for rows, pair in tables])


@check("smoothing_curve", points=0, problem=3)
def test_smoothing_example(student):
    """Gives the curve of the handout's example, and with other test labels and pseudocounts."""
    student.expect(X, Y, X_TEST, Y_TEST, [0, 1, 10], returns=[1.0, 0.75, 0.5])
    student.expect(X, Y, X_TEST, np.array([1, 1, 0, 1]), [10, 0, 0.5], returns=[0.25, 0.75, 0.75])


@check("plot_smoothing", points=1, problem=3)
def test_plot_smoothing_example(student):
    """Plots two curves, with axis labels, a title and a legend."""
    curves = [0, 5, 2], [0.9, 0.85, 0.95], [0.6, 0.7, 0.8]
    plot, other = student.figure(*curves), partial(student.figure, [1, 4], [0.5, 0.6], [0.3, 0.4])
    student.suspect("curves-typed-in", lambda: same_points(plot, other()))
    has_both = judge_curves(student, plot, *curves)
    plot.require_labels()
    if has_both:
        require_curves(plot.named("all", 75), *curves)


@check("plot_smoothing", points=0, problem=3, after="test_plot_smoothing_example")
def test_plot_smoothing_in_view(student, data, provided):
    """Has room for the script's pseudocounts, and for a model that calls nothing cut."""
    uncut = float(np.mean(data.load(provided.read_rows, "q2_test_set.txt")[1] == 0))
    curves = list(range(11)), [uncut + 0.05] * 11, [uncut] * 11
    require_curves([student.figure(*curves).in_view()] * 2, *curves)


@check("mutual_information", points=0, problem=3)
def test_information_example(student):
    """Measures the handout's three features, and others where the classes differ in size."""
    labels = np.array([1, 1, 1, 1, 0, 0, 0, 0])
    features = np.column_stack([[1, 1, 1, 0, 1, 0, 0, 0], [1, 0, 1, 0, 1, 0, 1, 0], labels])
    bits = np.array([0.1887218755, 0, INF])
    student.expect(features, labels, returns=bits, compare=same_bits_or_finite)
    student.expect(features[:, 2:], labels, returns=bits[2:], compare=same_bits_or_one)
    features = np.column_stack([[1, 1, 1, 0, 1, 0, 0, 0], [0, 1, 0, 1, 1, 1, 1, 0], [0] * 8])
    labels, bits = np.array([1, 0, 1, 1, 0, 0, 0, 0]), np.array([0.0487949407, 0.1588680059, INF])
    student.expect(features, labels, returns=bits, compare=same_bits_or_finite)


@check("selection_curve", points=0, problem=3)
def test_selection_example(student):
    """Gives the curve of the handout's example, and with 157 more features that are always 0."""
    student.expect(X, Y, X_TEST, Y_TEST, np.array([1, 2, 0]), returns=[0.5, 0.5, 1.0])
    wide, wide_test = (np.pad(rows, ((0, 0), (0, 157))) for rows in (X, X_TEST))
    ranking = np.r_[0, 2:160, 1]
    student.expect(wide, Y, wide_test, Y_TEST, ranking, returns=[1.0] * 160)


@check("pca", points=0.5, problem=3)
def test_pca_examples(student):
    """Projects the handout's four points, and four in three dimensions."""
    student.suspect("eigenvector-rows", lambda: projects_on_rows(student, POINTS, 2))
    student.expect_each(COMPONENTS, compare=same_projections)


@check("pca", points=0.5, problem=3)
def test_pca_example_proportions(student):
    """Gives the proportions of variance of those points."""
    student.expect_each(COMPONENTS, compare=same_proportions)


@check("plot_projection", points=1, problem=3)
def test_plot_projection_example(student):
    """Plots five points in 3D by class, with axis labels, a title, a legend and all in view."""
    projections = np.array([[1.0, 2, 3], [-2, 0, 1], [0, -3, 2], [3, 1, -1], [-2, 0.5, -5]])
    # The second lot lies well within the spread of the script's points.
    for points, labels in ((projections, Y), (projections / 10, np.array([0, 1, 0, 1, 1]))):
        plot = student.figure(points, labels)
        if judge_rows(student, plot, points, labels):
            require_classes(plot, points, labels)
        with student.slip(keeps=0.5):
            plot.require_labels()
            plot.require_markers(*points.T)
    with student.slip(keeps=0.5):
        plot.in_view().require_points("every projected row", *points.T)
