"""The checks that use other inputs than the handout's.

Counts are passed as floats: code that was written for whole numbers works on those too.
"""

from contextlib import nullcontext
from functools import cache

import numpy as np
from public_compare import nearly_same, nearly_same_unrounded, same_counts
from public_draws import Draws
from public_figures import (
    judge_spectra,
    require_prediction_labels,
    require_predictions,
    require_spectra,
    require_spectrum,
    undo_logarithms,
)

from autograder.checks import check


def measurements(rng, p, n):
    """Each variable has a mean and a spread of its own."""
    return rng.normal(rng.uniform(-5, 20, (p, 1)), rng.uniform(1, 4, (p, 1)), (p, n)).round(2)


def with_eigenvalues(rng, values):
    vectors, _ = np.linalg.qr(rng.standard_normal((len(values), len(values))))
    cov = vectors * values @ vectors.T
    return (cov + cov.T) / 2


def random_covariance(rng, p):
    """Its eigenvalues lie well apart, so that every method finds the same eigenvectors."""
    return with_eigenvalues(rng, 40 * np.cumprod(rng.uniform(0.6, 0.8, p)))


def falling_shares(rng, count):
    return np.sort(1 + rng.multinomial(1000 - count, rng.dirichlet(np.ones(count))))[::-1] / 1000


@cache
def script_spectrum(factors, psi):
    """The lowest of several, so that limits which suit the student's own draw suit this one."""
    rng, spectra = np.random.default_rng(0), []
    for _ in range(10):
        X = rng.normal(size=(100, factors)) @ rng.normal(size=(factors, 100))
        values = np.linalg.eigvalsh(np.cov(X + rng.normal(0, psi**0.5, X.shape)))[::-1]
        spectra.append(np.maximum(values / values.sum(), 1e-17))
    return min(spectra, key=max)


@cache
def script_predictions(reference, data, provided):
    """What the script passes to plot_predictions."""
    train, y = data.load(provided.read_binding, "training_data_gp.txt")
    test, measured = data.load(provided.read_binding, "test_data_gp.txt")
    A, B = (reference.kmer_counts(sequences, [1, 2, 3]) for sequences in (train, test))
    K, K_star = (reference.rbf_kernel(rows, A, 5.0) for rows in (A, B))
    return measured, reference.gp_predict(K, K_star, y, 0.1)


def dna(rng, *lengths):
    return ["".join(rng.choice(list("ACGT"), length)) for length in lengths]


def counts(rng, rows, columns):
    return rng.integers(0, 5, (rows, columns)).astype(float)


def regression(rng, reference, train, test, noise):
    """Arguments for gp_predict, with skewed intensities and a kernel that is far from singular."""
    A, B = counts(rng, train, 8), counts(rng, test, 8)
    y = (rng.uniform(2, 6) + rng.exponential(3, train)).round(2)
    return reference.rbf_kernel(A, A, 3.0), reference.rbf_kernel(B, A, 3.0), y, noise


@check("simulate", points=2, problem=1)
def test_simulate_factors(student, chance):
    """Draws standard normal loadings and factors, in other sizes."""
    Draws(student, 1, p=2, n=5, k=1, psi=3)
    Draws(student, 1, p=3, n=2, k=4, psi=3)
    # Telling a uniform distribution of variance 1 from a normal one takes about 8,000 values.
    Draws(student, 10, p=50, n=40, k=30, psi=3).require_normal(chance, "loadings", "factors")


@check("simulate", points=3, problem=1)
def test_simulate_noise(student, chance):
    """Adds normal noise of variance psi, both small and large."""
    Draws(student, 2, p=70, n=110, k=4, psi=7).require_normal(chance, "noise")
    Draws(student, 2, p=90, n=60, k=1, psi=0.01).require_normal(chance, "noise")


@check("simulate", points=3, problem=1)
def test_simulate_independent(student, chance):
    """Makes every draw afresh: for each row, column, matrix and call."""
    Draws(student, 8, p=35, n=45, k=6, psi=0.3).require_independent(chance)


@check("covariance", points=2.5, problem=1)
def test_covariance_random(student, rng):
    """Handles other data, with more samples than variables or as many."""
    student.agrees([(measurements(rng, p, n),) for p, n in ((3, 8), (6, 6), (12, 40))])


@check("covariance", points=1.5, problem=1)
def test_covariance_edges(student, rng):
    """Handles more variables than samples, two samples, and a constant variable."""
    constant = np.vstack([measurements(rng, 2, 4), np.full(4, 3.0)])
    student.agrees([(measurements(rng, 9, 4),), (measurements(rng, 3, 2),), (constant,)])


@check("spectrum", points=2.5, problem=1)
def test_spectrum_random(student, rng):
    """Handles other covariance matrices."""
    student.agrees([(random_covariance(rng, p),) for p in (3, 7, 15)])


@check("spectrum", points=1.5, problem=1)
def test_spectrum_edges(student, rng):
    """Handles an eigenvalue of 0, equal eigenvalues and tiny variances."""
    matrices = [with_eigenvalues(rng, [9, 4, 2, 0]), np.diag([2.0, 5, 2, 7])]
    student.agrees([(cov,) for cov in (*matrices, random_covariance(rng, 4) / 1e4)])


@check("plot_spectra", points=2, problem=1)
def test_plot_spectra_other(student, rng, provided):
    """Shows other, long spectra, and hides nothing of spectra like the script's."""
    spectra = {psi: falling_shares(rng, 104) for psi in (4, 0.5, 25, 1.5)}  # the script's have 100
    plot = student.figure(spectra)
    with student.slip(keeps=0.5):
        require_spectra(student, plot, spectra)
    # Curves that only stop early are a slip.
    judge_spectra(student, plot, {psi: shares[:5] for psi, shares in spectra.items()})
    spectra = {psi: script_spectrum(provided.FACTORS, psi) for psi in provided.NOISE_LEVELS}
    undo_logarithms(plot := student.figure(spectra), spectra)
    for psi, shares in spectra.items():
        # A logarithmic axis has to stop somewhere, as the last share is 0.
        with student.slip(keeps=0.5):
            require_spectrum(plot.in_view(), psi, shares[shares > 1e-3])


@check("reconstruct", points=4, problem=1)
def test_reconstruct_random(student, rng):
    """Rebuilds other matrices from their top eigenpairs."""
    cases = [(random_covariance(rng, p), k) for p, k in ((2, 1), (4, 2), (7, 3), (15, 5))]
    student.agrees(cases, compare=nearly_same)


@check("reconstruct", points=2, problem=1)
def test_reconstruct_edges(student, rng):
    """Handles k = 1, k = p, an eigenvalue of 0 and equal eigenvalues."""
    cases = [(random_covariance(rng, 5), 1), (random_covariance(rng, 3), 3)]
    cases += [(with_eigenvalues(rng, [9, 4, 2, 0]), 2), (np.diag([1.0, 5, 2, 5]), 2)]
    student.agrees(cases, compare=nearly_same_unrounded)


@check("rmse", points=2, problem=1)
def test_rmse_random(student, rng):
    """Compares other matrices, square or not, and a matrix with itself."""
    shapes = ((5, 5), (3, 7), (6, 2), (1, 4), (3, 1), (2, 2))
    cases = [(measurements(rng, *shape), measurements(rng, *shape)) for shape in shapes]
    student.agrees([*cases, (cases[0][0], cases[0][0])])


@check("kmer_counts", points=3, problem=2)
def test_kmer_counts_random(student, rng):
    """Counts the 1-, 2- and 3-mers of other sequences."""
    cases = [(dna(rng, *[length] * rows), [1, 2, 3]) for rows, length in ((3, 12), (12, 36))]
    student.agrees(cases, compare=same_counts)


@check("kmer_counts", points=2, problem=2)
def test_kmer_counts_lengths(student, rng):
    """Counts k-mers of other lengths."""
    cases = [(dna(rng, 20, 20, 20), lengths) for lengths in ([2], [1, 3], [2, 4])]
    student.agrees([*cases, (dna(rng, 9), [5])], compare=same_counts)


@check("kmer_counts", points=2, problem=2)
def test_kmer_counts_edges(student):
    """Handles repeats, absent k-mers, equal sequences and very short ones."""
    groups = (["TTTTTTT", "CACACAC"], ["GTC", "ACG", "GTC"], ["CG", "TGCATGC", "A"])
    student.agrees([(sequences, [1, 2, 3]) for sequences in groups], compare=same_counts)


@check("gram_matrix", points=3, problem=2)
def test_gram_random(student, rng):
    """Handles other counts, with equal and unequal numbers of rows."""
    shapes = ((4, 4, 4), (3, 6, 20), (9, 2, 84), (1, 3, 4), (3, 1, 5), (2, 5, 2))
    cases = [(counts(rng, a, width), counts(rng, b, width)) for a, b, width in shapes]
    student.agrees([*cases, (cases[1][0], cases[1][0])])


@check("rbf_kernel", points=4, problem=2)
def test_rbf_random(student, rng):
    """Handles other counts and length scales."""
    shapes = ((4, 4, 4, 3.0), (3, 6, 20, 6.5), (9, 5, 84, 12.0))
    student.agrees([(counts(rng, a, n), counts(rng, b, n), scale) for a, b, n, scale in shapes])


@check("rbf_kernel", points=3, problem=2)
def test_rbf_edges(student, rng):
    """Handles equal rows, a single row, and a length scale below 1."""
    A = np.array([[1.0, 0, 2], [1, 1, 2], [1, 0, 2], [0, 0, 0]])
    student.agrees([(A, A, 0.8), (counts(rng, 1, 3), A, 4.0), (A, counts(rng, 1, 3), 2.5)])


@check("gp_predict", points=5, problem=2)
def test_gp_random(student, rng, reference):
    """Predicts from other kernels, intensities and noise variances."""
    sizes = ((6, 3, 0.3), (4, 9, 2.0), (30, 10, 0.1))
    student.agrees([regression(rng, reference, *size) for size in sizes], compare=nearly_same)


@check("gp_predict", points=3, problem=2)
def test_gp_edges(student, rng, reference):
    """Handles a square K_star, a sequence measured twice, and the string kernel."""
    A, B = counts(rng, 3, 4)[[0, 1, 2, 0]], counts(rng, 2, 4)
    y = np.array([-1.5, 0.25, -4.0, 2.0])
    twice = (reference.rbf_kernel(A, A, 3.0), reference.rbf_kernel(B, A, 3.0), y, 0.4)
    cases = [regression(rng, reference, 5, 5, 0.2), twice, (A @ A.T, B @ A.T, y, 1.5)]
    student.agrees(cases, compare=nearly_same)


@check("plot_predictions", points=2.5, problem=2)
def test_plot_predictions_other(student, rng):
    """Shows other predictions against their measurements."""
    measured = rng.normal(12, 2, 104).round(2)  # more than the script's
    predicted = rng.normal(5 + measured / 2, 1).round(2)
    plot = student.figure(measured, predicted)
    with student.slip(keeps=0.5) if plot.shows(predicted, measured) else nullcontext():
        require_predictions(student, plot, measured, predicted)


@check("plot_predictions", points=1.5, problem=2)
def test_plot_predictions_labels(student, rng, reference, data, provided):
    """Labels the axes of such a figure, gives it a title, and hides none of the script's points."""
    measured, predicted = rng.normal(3, 1, (2, 6)).round(2)
    plot = student.figure(measured, predicted)
    if not plot.shows(predicted, measured):  # exchanged axes have cost the other check already
        require_predictions(student, plot, measured, predicted)
        require_prediction_labels(plot)
        points = script_predictions(reference, data, provided)
        student.figure(*points).in_view().require_points("the script's predictions", *points)
    plot.require_labels()
