"""Problem 3, on other inputs than the handout's. Small cases come first, as they read best."""

from itertools import product

import domains
import numpy as np
from public_comparisons import (
    judge_curves,
    judge_rows,
    projects_on_rows,
    require_curves,
    same_bits,
    same_first,
    same_pairs,
    same_projections,
    same_proportions,
    same_second,
)
from samples import (
    RESIDUES,
    bits,
    cloud,
    finite_information,
    first_allowed,
    labelled_rows,
    last_extremes,
    peptide,
    real_rows,
    script_curves,
    script_projections,
    selection_case,
    smoothing_case,
    split,
)

from autograder.checks import check

INF = np.inf
PEPTIDES = ("SQNYPIVQ", RESIDUES[::-1], "K", "LLAL", "TDEKHCMWFYRGNQSTVILPAGKKDTEWHMC")
RARE = (0.02, 0.3)  # rates at which a small sample misses some features altogether


def plain_fits(rng, data, provided):
    tables = [labelled_rows(rng, 7, 2), labelled_rows(rng, 40, 9, commoner=1)]
    tables.append((bits("1", "0"), np.arange(2)))
    return [(*t, 0) for t in (*tables, real_rows(data, provided, rng, "train", 90, 30))]


def smoothed_fits(rng):
    sizes = [(5, 2, 0, 2), (8, 8, 1, 0.5), (25, 30, 0, 1), (450, 4, 1, 10)]
    return [(*labelled_rows(rng, n, d, commoner=c), alpha) for n, d, c, alpha in sizes]


@check("fit", points=1.5, problem=3)
def test_fit_prior(student, rng, data, provided):
    """Gives the prior of other tables, and never smooths it."""
    student.agrees(plain_fits(rng, data, provided) + smoothed_fits(rng), compare=same_first)


@check("fit", points=2.25, problem=3)
def test_fit_plain(student, rng, data, provided):
    """Gives theta for other tables, and real 8-mers, without smoothing."""
    student.agrees(plain_fits(rng, data, provided), compare=same_second)


@check("fit", points=2.25, problem=3)
def test_fit_smoothed(student, rng):
    """Smooths theta, with whole and fractional pseudocounts."""
    student.agrees(smoothed_fits(rng), compare=same_second)


@check("log_scores", points=4, problem=3)
def test_log_scores_other(student, rng):
    """Scores other rows under other models."""
    cases = []
    for rows, columns, share in ((3, 4, 0.7), (1, 1, 0.2), (2, 2, 0.9), (20, 160, 0.35)):
        theta = rng.uniform(0.02, 0.98, (2, columns)).round(2)
        cases.append((np.array([share, 1 - share]), theta, rng.integers(0, 2, (rows, columns))))
    student.agrees(cases)


@check("log_scores", points=3, problem=3)
def test_log_scores_zeros(student, rng, reference, data, provided):
    """Gives −inf, and never NaN, where theta is 0 or 1."""
    theta = np.array([[0, 0.25, 1], [0.5, 1, 0]])
    every_row = bits(*(f"{number:03b}" for number in range(8)))
    model = reference.fit(*real_rows(data, provided, rng, "train", 120, 60), 0)
    rows, _ = real_rows(data, provided, rng, "test", 10, 10)
    student.agrees([(np.array([0.3, 0.7]), theta, every_row), (*model, rows)])


@check("predict", points=1.5, problem=3)
def test_predict_other(student, rng):
    """Labels other scores."""
    close = np.array([[-30.002, -30.001], [-30.001, -30.002], [-60.0004, -60], [-59, -60]])
    student.agrees([(rng.uniform(-40, -1, (n, 2)).round(2),) for n in (5, 1, 2, 50)] + [(close,)])


@check("predict", points=1, problem=3)
def test_predict_ties(student):
    """Labels a tie 0, and handles −inf."""
    ties = np.array([[-3, -3], [-4, -2], [-2, -4], [-7.5, -7.5]])
    impossible = np.array([[-INF, -8], [-INF, -INF], [-8, -INF], [-INF, -70], [-5, -5]])
    student.agrees([(ties,), (impossible,)])


@check("accuracy", points=1.5, problem=3)
def test_accuracy_other(student, rng):
    """Measures other predictions."""
    pairs = [bits("011", "001"), bits("1", "0"), bits("000", "000"), bits("0000000", "0100110")]
    pairs += [bits("11111", "11011"), bits("110100", "001001")]
    student.agrees([tuple(pair) for pair in (*pairs, rng.integers(0, 2, (2, 301)))])


@check("encode", points=1.25, problem=3)
def test_encode_capitals(student):
    """Encodes every residue in upper case, in peptides of any length."""
    student.agrees([(each,) for each in PEPTIDES])


@check("encode", points=1.25, problem=3)
def test_encode_small_letters(student):
    """Encodes the same in lower case."""
    student.agrees([(each.lower(),) for each in PEPTIDES])


@check("encode", points=0.5, problem=3)
def test_encode_mixed(student):
    """Encodes peptides that mix the two cases."""
    student.agrees([("MgArAsVl",), ("tWkTc",)])


@check("encode_windows", points=3, problem=3)
def test_windows_other(student, rng, data, provided):
    """Encodes the windows of other sequences, in either case, and of part of Gag."""
    gag = data.load(provided.read_sequence, "q2_gag_sequence.txt")
    sequences = peptide(rng, 11), peptide(rng, 8), gag[-40:-10] + "ACACACACAC"
    student.agrees([(case(each),) for each in sequences for case in (str.upper, str.lower)])


@check("cleavage_sites", points=2.5, problem=3)
def test_sites_other(student, rng):
    """Places other cuts: at both ends, side by side, and none."""
    labels = [bits(text)[0] for text in ("1001", "00110", "1", "000", "111", "000000010")]
    labels.append(rng.integers(0, 2, 90))
    student.agrees([(each,) for each in labels], compare=same_pairs)


def other_scores(rng):
    # Here the highest and lowest scores of all, and the widest margins, are in other rows.
    decoys = np.array([[-2.0, -3], [-30, -9], [-12, -13], [-5, -4], [-6, -25]])

    def scores(rows):
        return first_allowed(
            domains.extreme_windows, lambda: (rng.uniform(-50, -10, (rows, 2)).round(1),)
        )

    # Each extreme score also stands in an earlier and in a later row of the other label.
    echoes = np.array([[-1.0, -4], [-9, -7], [-6, -4], [-9, -12], [-3, -4], [-9, -8]])
    return [(decoys,), *map(scores, (2, 6, 15, 80)), (echoes,)]


@check("extreme_windows", points=1.25, problem=3)
def test_extremes_other(student, rng):
    """Finds the first window among other scores."""
    student.agrees(other_scores(rng), compare=same_first)


@check("extreme_windows", points=1.25, problem=3)
def test_extremes_second(student, rng):
    """Finds the second window among other scores."""
    student.agrees(other_scores(rng), compare=same_second)


@check("extreme_windows", points=1.5, problem=3)
def test_extremes_edges(student):
    """Handles ties between the classes and between rows, and −inf."""
    tied = [[-9, -7], [-2, -2], [-4, -6], [-11, -11], [-8, -5]]
    one_impossible = [[-INF, -9], [-7, -INF], [-6, -4], [-3, -8]]
    both_impossible = [[-5, -8], [-INF, -3], [-INF, -INF], [-9, -6]]
    two_highest = [[-8, -6], [-7, -3], [-2, -5], [-9, -3], [-4, -8]]
    two_lowest = [[-2, -5], [-INF, -INF], [-7, -3], [-INF, -INF]]
    tables = tied, one_impossible, both_impossible, two_highest, two_lowest
    student.agrees([(np.array(rows, float),) for rows in tables], also_right=last_extremes)


@check("smoothing_curve", points=3, problem=3)
def test_smoothing_other(student, rng):
    """Gives the curve for other tables and pseudocounts."""
    cases = [
        smoothing_case(*split(rng, 8, 6, 3), [1, 6]),
        smoothing_case(*split(rng, 20, 90, 8, commoner=1), [7, 0.5, 40, 2]),
        smoothing_case(*split(rng, 130, 90, 10, (0.3, 0.7), commoner=1), [3]),
        smoothing_case(*split(rng, 16, 60, 6), list(range(1, 13))),
    ]
    student.agrees(cases)


@check("smoothing_curve", points=2, problem=3)
def test_smoothing_few(student, rng, data, provided):
    """Tries α = 0 on few rows, where many scores tie at −inf."""
    train = real_rows(data, provided, rng, "train", 55, 20)
    test = real_rows(data, provided, rng, "test", 30, 20)
    made_up = smoothing_case(*split(rng, 14, 70, 9, RARE, commoner=1), [1, 0, 0.1])
    student.agrees([made_up, smoothing_case(*train, *test, [0, 1, 4])])


@check("plot_smoothing", points=2, problem=3)
def test_plot_smoothing_other(student, reference, data, provided):
    """Plots other curves, and hides nothing of the script's."""
    curves = [0.5, 2, 7, 3, 12], [0.71, 0.78, 0.69, 0.74, 0.66], [0.42, 0.63, 0.51, 0.58, 0.49]
    judge_curves(student, student.figure(*curves), *curves)
    curves = script_curves(reference, data, provided)
    with student.slip(keeps=0.75):
        require_curves([student.figure(*curves).in_view()] * 2, *curves)


@check("mutual_information", points=4, problem=3)
def test_information_other(student, rng):
    """Measures other features, in bits."""
    small = bits("11", "10", "01", "00", "10", "01", "00"), bits("1110000")[0]
    even = bits("10", "11", "00", "11", "01", "00", "00", "11", "01", "10"), np.arange(10) % 2
    tables = [small, even, labelled_rows(rng, 60, 1, (0.3, 0.7))]
    tables.append(labelled_rows(rng, 300, 12, commoner=1))
    student.agrees(tables, compare=same_bits, also_right=finite_information)


@check("mutual_information", points=2, problem=3)
def test_information_empty_cells(student, rng, data, provided):
    """Handles an empty cell anywhere in the table, and a constant feature."""
    columns = bits("0001100", "1111100", "1100000", "1001111", "0000000", "1111111", "1101000")
    telling = bits("01101", "10010", "10011")  # the label itself, its opposite, and nearly so
    tables = [(columns.T, bits("1110000")[0]), (telling.T, telling[0])]
    tables.append(real_rows(data, provided, rng, "train", 70, 30))
    student.agrees(tables, compare=same_bits, also_right=finite_information)


@check("selection_curve", points=3, problem=3)
def test_selection_other(student, rng):
    """Gives the curve for other tables and rankings."""
    cases = [
        selection_case(*split(rng, 14, 9, 3), [1, 2, 0]),
        selection_case(*split(rng, 100, 70, 9, commoner=1), rng.permutation(9)),
        selection_case(*split(rng, 30, 6, 6, commoner=1), rng.permutation(6)),
        selection_case(*split(rng, 20, 11, 1), [0]),
    ]
    student.agrees(cases)


@check("selection_curve", points=2, problem=3)
def test_selection_edges(student, rng):
    """Does not smooth where scores tie at −inf, and goes on to the last of many features."""
    sparse = selection_case(*split(rng, 14, 50, 8, RARE), rng.permutation(8))
    X, y, X_test, y_test = split(rng, 11, 9, 5, commoner=1)
    varies = np.array([1, 0, 1, 1, 0])
    constant = selection_case(X * varies, y, X_test * varies, y_test, [1, 3, 0, 4, 2])
    wide = selection_case(*split(rng, 17, 5, 105, (0.3, 0.7)), rng.permutation(105))
    student.agrees([sparse, constant, wide])


def clouds(rng):
    def case(rows, columns, k):
        return first_allowed(domains.pca, lambda: (cloud(rng, rows, columns), k))

    return [case(*size) for size in [(6, 3, 1), (12, 3, 3), (50, 8, 3), (5, 9, 2), (30, 7, 5)]]


def binary_tables(rng):
    def case(rows, columns, constant):
        return np.c_[labelled_rows(rng, rows, columns)[0], np.zeros((rows, constant), int)], 3

    small = first_allowed(domains.pca, lambda: case(9, 4, 0))
    return [small, first_allowed(domains.pca, lambda: case(30, 12, 1))]


@check("pca", points=1.5, problem=3)
def test_pca_other(student, rng):
    """Projects other points, on some of the components and on all."""
    cases = clouds(rng)
    student.suspect("eigenvector-rows", lambda: projects_on_rows(student, *cases[2]))
    student.agrees(cases, compare=same_projections)


@check("pca", points=1, problem=3)
def test_pca_binary(student, rng):
    """Projects integer arrays of zeros and ones, one with a constant column."""
    student.agrees(binary_tables(rng), compare=same_projections)


@check("pca", points=2.5, problem=3)
def test_pca_proportions(student, rng):
    """Gives the proportions of variance of both kinds of array."""
    student.agrees(clouds(rng) + binary_tables(rng), compare=same_proportions)


@check("plot_projection", points=1, problem=3)
def test_plot_projection_other(student, rng, reference, data, provided):
    """Plots other points in 3D, and hides none of the script's."""
    projections, y = cloud(rng, 24, 3), labelled_rows(rng, 24, 1, commoner=1)[1]
    judge_rows(student, student.figure(projections, y), projections, y)
    projections, y = script_projections(reference, data, provided)
    # The limits may suit the signs that the student's own pca gives the components.
    for signs in product((1, -1), repeat=3):
        points = projections * signs
        if (visible := student.figure(points, y).in_view()).shows(*points.T):
            return
    with student.slip(keeps=0.5):
        visible.require_points("every projected row", *points.T)
