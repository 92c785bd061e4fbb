"""The checks that students see in full."""

from functools import partial

import numpy as np
from public_compare import nearly_same, nearly_same_unrounded, same_counts, same_unrounded
from public_draws import PARTS, Draws
from public_figures import (
    has_names_mixed_up,
    require_prediction_labels,
    require_predictions,
    require_psi_named,
    require_spectra,
    require_spectra_labels,
    require_spectrum,
    shows_spectrum,
)

from autograder.checks import as_array, check


def floats(*items):
    return np.array(items, dtype=float)


COV = floats([5, 2], [2, 2])
A, B = floats([2, 1, 0, 0], [0, 1, 1, 1]), floats([2, 1, 0, 0], [1, 0, 0, 2], [0, 3, 0, 0])


@check("simulate", points=0, problem=1)
def test_simulate_shapes(student):
    """Returns X, the loadings and the factors, in the right shapes."""
    Draws(student, 1, p=4, n=3, k=2, psi=2)


@check("simulate", points=2, problem=1)
def test_simulate_example(student, chance):
    """Follows the model for p = n = 100, k = 3 and psi = 0.2, afresh in each call."""
    draws = Draws(student, 3, p=100, n=100, k=3, psi=0.2)
    draws.require_normal(chance, *PARTS)
    draws.require_independent(chance)


@check("covariance", points=1, problem=1)
def test_covariance_examples(student):
    """Gives the handout's example, a square one, one in thirds, and a tall one."""
    student.expect(floats([1, 2, 6], [4, 6, 2]), returns=floats([7, -4], [-4, 4]))
    student.expect(floats([0, 2], [5, 1]), returns=floats([2, -4], [-4, 8]))
    thirds = floats([7, -5], [-5, 4]) / 3
    student.expect(floats([0, 1, 3], [2, 2, 0]), returns=thirds, compare=same_unrounded)
    tall = floats([2, 0, -3], [0, 0, 0], [-3, 0, 4.5])
    student.expect(floats([1, 3], [5, 5], [4, 1]), returns=tall)


@check("spectrum", points=1, problem=1)
def test_spectrum_examples(student):
    """Gives the handout's example, a diagonal one, and one with eigenvalues equal or 0."""
    student.expect(COV, returns=floats(6 / 7, 1 / 7))
    student.expect(np.diag(floats(3, 1, 6)), returns=floats(0.6, 0.3, 0.1))
    student.expect(floats([1, 1, 0], [1, 1, 0], [0, 0, 2]) / 1e4, returns=floats(0.5, 0.5, 0))


@check("plot_spectra", points=2, problem=1)
def test_plot_spectra_example(student):
    """Shows three spectra, with axis labels, a title and a legend that gives each one's psi."""
    shares = floats(0.7, 0.25, 0.05), floats(0.55, 0.3, 0.15), floats(0.4, 0.32, 0.28)
    for levels in ((0.2, 2, 10), (6, 0.5, 1.5)):
        spectra = dict(zip(levels, shares, strict=True))
        plot = student.figure(spectra)
        require_spectra(student, plot, spectra)
        student.suspect("legend-out-of-order", partial(has_names_mixed_up, plot, spectra))
        with student.slip(keeps=0.5):
            require_spectra_labels(plot)
            require_psi_named(plot, spectra)


@check("plot_spectra", points=0, problem=1)
def test_plot_spectra_long(student):
    """Shows all of three spectra as long as the script's, with the last one's top 40 in view."""
    ranks = np.arange(1, 101)
    powers = {0.2: -2.0, 2: -1.5, 10: -1.0}
    spectra = {psi: ranks**power / np.sum(ranks**power) for psi, power in powers.items()}
    plot = student.figure(spectra)
    require_spectra(student, plot, spectra)
    if shows_spectrum(plot, spectra[10]):  # or the limits are not to blame
        require_spectrum(plot.in_view(), 10, spectra[10][:40])


@check("reconstruct", points=0, problem=1)
def test_reconstruct_examples(student):
    """Gives the handout's example, two larger ones, one with equal eigenvalues, and sevenths."""
    student.expect(COV, 1, returns=floats([4.8, 2.4], [2.4, 1.2]), compare=nearly_same)
    diagonal, kept = np.diag(floats(3, 1, 6)), np.diag(floats(3, 0, 6))
    student.expect(diagonal, 2, returns=kept, compare=nearly_same)
    full = floats([71, -30, 24], [-30, 130, -6], [24, -6, 93])
    first = floats([27, -54, 18], [-54, 108, -36], [18, -36, 12])
    student.expect(full, 1, returns=first, compare=nearly_same)
    kept = np.diag(floats(4, 0, 4))
    student.expect(np.diag(floats(4, 1, 4)), 2, returns=kept, compare=nearly_same)
    student.expect(COV / 7, 2, returns=COV / 7, compare=nearly_same_unrounded)


@check("rmse", points=1, problem=1)
def test_rmse_examples(student):
    """Gives the handout's example, one of 2 × 3, and the root of 5."""
    student.expect(COV, floats([4.8, 2.4], [2.4, 1.2]), returns=0.5)
    student.expect(floats([5, 0, 1], [2, 2, 7]), floats([1, 2, 1], [2, 0, 7]), returns=2.0)
    student.expect(floats([2, 5]), floats([1, 2]), returns=5**0.5, compare=same_unrounded)


@check("kmer_counts", points=1, problem=2)
def test_kmer_counts_examples(student):
    """Counts the handout's example, sequences of different lengths, and 3-mers alone."""
    counts = floats([3, 1, 1, 0, 2, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0])
    student.expect(["AAACG"], [1, 2], returns=counts, compare=same_counts)
    student.expect(
        ["T", "GAG"], [1], returns=floats([0, 0, 0, 1], [1, 0, 2, 0]), compare=same_counts
    )
    triples = np.zeros((3, 64))
    triples[0, [11, 47]] = triples[2, [11, 47]] = 1  # AGT and GTT
    student.expect(["AGTT", "C", "AGTT"], [3], returns=triples, compare=same_counts)


@check("kmer_counts", points=0, problem=2)
def test_kmer_counts_data(student, data, provided):
    """Gives 84 columns for sequences from the data, and finds every base."""
    files = ("training_data_gp.txt", "test_data_gp.txt")
    sequences = [data.load(provided.read_binding, name)[0][0] for name in files]
    counts = as_array(student.call(sequences, [1, 2, 3]), (2, 84))
    for sequence, found in zip(sequences, counts[:, :4].sum(axis=1), strict=True):
        assert found == len(sequence), f"the first 4 columns count {found:g} bases in {sequence}."


@check("gram_matrix", points=1, problem=2)
def test_gram_examples(student):
    """Gives the handout's example, the same with A and B exchanged, and a square one."""
    student.expect(A, B, returns=floats([5, 2, 3], [1, 2, 3]))
    student.expect(B, A, returns=floats([5, 1], [2, 2], [3, 3]))
    student.expect(
        floats([1, 2], [3, 4]), floats([5, 6], [7, 9]), returns=floats([17, 25], [39, 57])
    )


@check("rbf_kernel", points=0, problem=2)
def test_rbf_examples(student):
    """Gives the handout's example, and ones with length scales of 5 and 0.5."""
    student.expect(A, B, 2.0, returns=np.exp(floats([0, -0.75, -1], [-0.75, -0.5, -0.75])))
    student.expect(floats([3, 0]), floats([0, 4]), 5.0, returns=np.exp(floats([-0.5])))
    student.expect(A, A[::-1], 0.5, returns=np.exp(floats([-12, 0], [0, -12])))


@check("gp_predict", points=1, problem=2)
def test_gp_examples(student):
    """Gives the handout's example, one with a square K_star, and two with unrelated points."""
    K, K_star = floats([1, 0.5], [0.5, 1]), floats([1, 0.5], [0.2, 0.6], [0, 0])
    student.expect(K, K_star, floats(9, 5), 0.5, returns=floats(8, 6.2, 7), compare=nearly_same)
    K, K_star = floats([2, 1], [1, 4]), floats([1, 0.5], [0, 2])
    student.expect(K, K_star, floats(10, 3), 1.0, returns=floats(7.5, 4.5), compare=nearly_same)
    K, K_star = np.eye(3), floats([0, 0, 1], [0.5, 0, 0])
    student.expect(K, K_star, floats(1, 2, 9), 0.25, returns=floats(8, 2.8), compare=nearly_same)
    thirds = floats(17 / 3, 3.5)
    student.expect(K, K_star, floats(1, 2, 9), 2.0, returns=thirds, compare=nearly_same_unrounded)


@check("plot_predictions", points=0, problem=2)
def test_plot_predictions_example(student, data, provided):
    """Shows predicted against measured, all in view, with axis labels and a title."""
    intensities = data.load(provided.read_binding, "test_data_gp.txt")[1]
    measured = np.quantile(intensities, [0.5, 0, 1, 0.2])
    predicted = np.quantile(intensities, [0.7, 0.4, 0.6, 0.5])
    plot = student.figure(measured, predicted)
    require_predictions(student, plot, measured, predicted)
    require_prediction_labels(plot)
    plot.in_view().require_points("the predictions", measured, predicted)
