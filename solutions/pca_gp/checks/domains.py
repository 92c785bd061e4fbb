"""The arguments that the handout allows, so that a failing call is never shrunk past them."""

import numpy as np


def covariance(X):
    return min(X.shape) >= 2


def spectrum(cov):
    return len(cov) >= 2 and _is_covariance(cov) and cov.trace() > 0


def reconstruct(cov, k):
    """Tied eigenvalues would leave the eigenvectors open to choice, so there are none."""
    if not (spectrum(cov) and 1 <= k <= len(cov)):
        return False
    largest = np.linalg.eigvalsh(cov)[::-1][: k + 1]
    is_diagonal = not np.any(cov - np.diag(cov.diagonal()))
    return bool(np.all(-np.diff(largest[k - 1 :] if is_diagonal else largest) > 1e-3))


def rmse(a, b):
    return a.shape == b.shape and a.size > 0


def kmer_counts(sequences, lengths):
    return len(sequences) > 0 and all(sequences) and 0 < len(lengths) == len(set(lengths))


def gram_matrix(A, B):
    return A.size > 0 and B.size > 0 and A.shape[1] == B.shape[1]


def rbf_kernel(A, B, length_scale):
    return gram_matrix(A, B) and length_scale > 0


def gp_predict(K, K_star, y, noise):
    fits = K_star.size > 0 and len(K) == K_star.shape[1] == len(y) >= 2
    return fits and _is_covariance(K) and noise > 0


def _is_covariance(matrix):
    return np.array_equal(matrix, matrix.T) and np.linalg.eigvalsh(matrix)[0] > -1e-12
