"""Problem 2: predict how strongly a transcription factor binds a DNA sequence.

`python gp.py` prints the numbers for your write-up, and saves predictions.png.
"""

from itertools import product

import matplotlib.pyplot as plt
import numpy as np
from binding_data import read_binding
from matplotlib.figure import Figure
from numpy.typing import NDArray

Array = NDArray[np.float64]

LENGTHS = [1, 2, 3]
LENGTH_SCALE = 5.0
NOISE = 0.1
BLOCK_ROWS = 100


def kmer_counts(sequences: list[str], lengths: list[int]) -> Array:
    """Count k-mers, overlapping ones included: a row for each sequence, a column for each k-mer.

    Every k-mer over A, C, G and T has a column. They go by length, and then alphabetically.
    """
    kmers = []
    for k in lengths:
        for letters in product("ACGT", repeat=k):
            kmers.append("".join(letters))
    rows = []
    for seq in sequences:
        row = []
        for kmer in kmers:
            count = 0
            for i in range(len(seq)):
                if seq[i : i + len(kmer)] == kmer:
                    count += 1
            row.append(count)
        rows.append(row)
    return rows


def gram_matrix(A: Array, B: Array) -> Array:
    """The string kernel of each row of counts in A with each in B: shape (len(A), len(B))."""
    return A @ B.T


def rbf_kernel(A: Array, B: Array, length_scale: float) -> Array:
    """The RBF kernel of each row of counts in A with each in B: shape (len(A), len(B))."""
    K = []
    for a in A:
        row = []
        for b in B:
            d = 0
            for i in range(len(a)):
                d += (a[i] - b[i]) ** 2
            row.append(np.exp(-d / (2 * length_scale**2)))
        K.append(row)
    return K


def gp_predict(K: Array, K_star: Array, y: Array, noise: float) -> Array:
    """The posterior mean at each test point, with the mean of y as the prior mean.

    K is train × train, K_star is test × train, and noise is the variance of a measurement.
    """
    m = sum(y) / len(y)
    return m + K_star @ np.linalg.inv(K + noise * np.eye(len(y))) @ (y - m)


def plot_predictions(measured: Array, predicted: Array) -> Figure:
    """Plot a point for each test sequence: measured intensity on x, predicted on y."""
    fig = plt.figure()
    plt.scatter(measured, predicted)
    plt.xlabel("measured")
    plt.ylabel("predicted")
    plt.title("Predictions")
    return fig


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
