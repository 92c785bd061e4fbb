"""Whole-array numpy: base-4 codes, broadcasting and a Cholesky factor."""

import matplotlib.pyplot as plt
import numpy as np
from ppca import rmse


def kmer_counts(sequences, lengths):
    def histogram(digits, k):
        codes = np.convolve(digits, 4 ** np.arange(k))[k - 1 : len(digits)]
        return np.bincount(codes, minlength=4**k)

    coded = [np.searchsorted(list("ACGT"), list(sequence)) for sequence in sequences]
    return np.array([np.hstack([histogram(each, k) for k in lengths]) for each in coded], np.int32)


def gram_matrix(A, B):
    return np.inner(A.astype(int), B.astype(int))


def rbf_kernel(A, B, length_scale):
    return np.exp(-0.5 * np.linalg.norm((A[:, None] - B[None]) / length_scale, axis=2) ** 2)


def gp_predict(K, K_star, y, noise, jitter=1e-8):
    lower = np.linalg.cholesky(K + (noise + jitter) * np.identity(len(K)))
    return np.linalg.solve(lower, K_star.T).T @ np.linalg.solve(lower, y - y.mean()) + y.mean()


def plot_predictions(measured, predicted):
    figure, (main, side) = plt.subplots(1, 2)
    main.scatter(measured, predicted, c=abs(measured - predicted))
    main.axline((measured.mean(), measured.mean()), slope=1)
    main.set(xlabel="Array", ylabel="Model")
    side.hist(predicted - measured)
    side.set(xlabel="Residual", ylabel="Sequences")
    figure.suptitle(f"RMSE {rmse(measured, predicted):.3f}")
    return main
