"""Problem 2: predict how strongly a transcription factor binds a DNA sequence.

`python grade.py run gp.py` prints the numbers for your write-up, and saves predictions.png.
"""

from itertools import product

import matplotlib.pyplot as plt
import numpy as np
from binding_data import read_binding
from given import LENGTH_SCALE, NOISE
from matplotlib.figure import Figure
from numpy.typing import NDArray

Array = NDArray[np.float64]

LENGTHS = [1, 2, 3]
BLOCK_ROWS = 100


def kmer_counts(sequences: list[str], lengths: list[int]) -> Array:
    """Count k-mers, overlapping ones included: a row for each sequence, a column for each k-mer.

    Every k-mer over A, C, G and T has a column. They go by length, and then alphabetically.

    There are one or more sequences, of those four capitals, and their rows keep their order. They
    may differ in length, and one that is shorter than k has no k-mers. Count only the strand that
    is given. lengths holds one or more values of k, in rising order.
    """
    # BEGIN SOLUTION
    kmers = ["".join(bases) for k in lengths for bases in product("ACGT", repeat=k)]
    column = {kmer: index for index, kmer in enumerate(kmers)}
    counts = np.zeros((len(sequences), len(kmers)))
    for row, sequence in enumerate(sequences):
        for k in lengths:
            for start in range(len(sequence) - k + 1):
                counts[row, column[sequence[start : start + k]]] += 1
    return counts
    # END SOLUTION


def gram_matrix(A: Array, B: Array) -> Array:
    """The string kernel of each row of counts in A with each in B: shape (len(A), len(B)).

    A and B are arrays of floats with the same columns.
    """
    # BEGIN SOLUTION
    gram: Array = A @ B.T
    return gram
    # END SOLUTION


def rbf_kernel(A: Array, B: Array, length_scale: float) -> Array:
    """The RBF kernel of each row of counts in A with each in B: shape (len(A), len(B)).

    A and B are as in gram_matrix, and length_scale is above 0.
    """
    # BEGIN SOLUTION
    # ‖a − b‖² = a·a + b·b − 2 a·b, so the table of all the differences is never built.
    a_dot_a, b_dot_b = (A**2).sum(axis=1), (B**2).sum(axis=1)
    squared_distances: Array = a_dot_a[:, None] + b_dot_b - 2 * gram_matrix(A, B)
    return np.exp(-squared_distances / (2 * length_scale**2))
    # END SOLUTION


def gp_predict(K: Array, K_star: Array, y: Array, noise: float) -> Array:
    """The posterior mean at each test point, with the mean of y as the prior mean.

    K is train × train, K_star is test × train, and noise is the variance of a measurement.

    K may come from any kernel, and has no noise in it yet. noise is above 0. The result has shape
    (test,).
    """
    # BEGIN SOLUTION
    prior_mean = float(y.mean())
    # Solving is faster and more accurate than inverting the matrix.
    weights = np.linalg.solve(K + noise * np.eye(len(y)), y - prior_mean)
    means: Array = prior_mean + K_star @ weights
    return means
    # END SOLUTION


def plot_predictions(measured: Array, predicted: Array) -> Figure:
    """Plot a point for each test sequence: measured intensity on x, predicted on y.

    The two vectors are equally long.
    """
    # BEGIN SOLUTION
    figure, axes = plt.subplots()
    axes.scatter(measured, predicted, s=16)
    ends = [measured.min(), measured.max()]
    axes.plot(ends, ends, color="grey", linestyle="--")  # where perfect predictions would lie
    axes.set_xlabel("Measured intensity")
    axes.set_ylabel("Predicted intensity")
    axes.set_title("Gaussian process predictions for the test sequences")
    return figure
    # END SOLUTION


def kernel_in_blocks(A: Array, B: Array) -> Array:
    """Call rbf_kernel on a few rows at a time, so that it needs little memory however it works."""
    blocks = [A[start : start + BLOCK_ROWS] for start in range(0, len(A), BLOCK_ROWS)]
    return np.vstack([rbf_kernel(block.copy(), B.copy(), LENGTH_SCALE) for block in blocks])


def main() -> None:
    from ppca import rmse

    train_sequences, y = read_binding("training_data_gp.txt")
    test_sequences, measured = read_binding("test_data_gp.txt")
    train = np.array(kmer_counts(train_sequences, LENGTHS), dtype=float)
    test = np.array(kmer_counts(test_sequences, LENGTHS), dtype=float)
    print(f"Count matrices: training {train.shape}, test {test.shape}")
    print("Top left corner of the Gram matrix:")
    print(np.array(gram_matrix(train[:5], train[:5])))

    K, K_star = kernel_in_blocks(train, train), kernel_in_blocks(test, train)
    predicted = np.array(gp_predict(K, K_star, y.copy(), NOISE))
    baseline = np.full(len(measured), y.mean())
    for name, values in (("the Gaussian process", predicted), ("the training mean", baseline)):
        print(f"Test RMSE of {name}: {rmse(np.array([values]), np.array([measured])):.5f}")
    plot_predictions(measured, predicted).savefig("predictions.png")
    print("Saved predictions.png")


if __name__ == "__main__":
    main()
