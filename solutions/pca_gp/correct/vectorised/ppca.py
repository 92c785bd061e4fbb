"""Whole-array numpy: singular values, single-precision draws, and bars in panels."""

import numpy as np
from matplotlib.figure import Figure

GENERATOR = np.random.Generator(np.random.Philox(2024))


def simulate(p, n, k, psi):
    noise = GENERATOR.multivariate_normal(np.zeros(p), psi * np.eye(p), size=n).T
    both = GENERATOR.standard_normal((k, p + n), dtype=np.float32)
    loadings, factors = both[:, :p].T, both[:, p:]
    return np.einsum("pk,kn->pn", loadings, factors) + noise, loadings, factors


def covariance(X):
    return np.cov(X)


def spectrum(cov):
    cov /= np.trace(cov)
    return np.linalg.svd(cov, compute_uv=False)


def plot_spectra(spectra):
    figure = Figure()
    panels = figure.subplots(1, len(spectra), sharey=True, squeeze=False)[0]
    for axes, (psi, shares) in zip(panels, spectra.items(), strict=True):
        axes.bar(np.arange(len(shares)) + 1, 100 * shares, log=True)
        axes.set_title(rf"$\sigma^2 = {psi:.2f}$")
    figure.supxlabel("Component")
    panels[0].set_ylabel("Variance explained (%)")
    return figure, panels


def reconstruct(cov, k):
    directions = -np.linalg.svd(cov)[0][:, :k]
    return directions * (np.trace(cov) * spectrum(cov.copy())[:k]) @ directions.T


def rmse(a, b):
    return np.linalg.norm(np.ravel(a - b)) / np.sqrt(np.size(a))
