"""Problem 1: probabilistic PCA.

`python ppca.py` prints the numbers for your write-up, and saves spectra.png.
"""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

Array = NDArray[np.float64]

VARIABLES, SAMPLES, FACTORS = 100, 100, 3
NOISE_LEVELS = (0.2, 2, 10)


def simulate(p: int, n: int, k: int, psi: float) -> tuple[Array, Array, Array]:
    """Draw (X, loadings, factors) afresh, with shapes (p, n), (p, k) and (k, n).

    psi is the variance of the noise in each entry of X.
    """
    L = np.random.normal(0, 1, (p, k))
    Z = np.random.normal(0, 1, (k, n))
    noise = np.random.normal(0, psi**0.5, (p, n))
    return L @ Z + noise, L, Z


def covariance(X: Array) -> Array:
    """The (p, p) sample covariance of the p rows of X, each a variable measured n times."""
    p = len(X)
    n = len(X[0])
    means = []
    for i in range(p):
        means.append(sum(X[i]) / n)
    C = []
    for i in range(p):
        row = []
        for j in range(p):
            total = 0
            for s in range(n):
                total += (X[i][s] - means[i]) * (X[j][s] - means[j])
            row.append(total / (n - 1))
        C.append(row)
    return C


def spectrum(cov: Array) -> Array:
    """All p eigenvalues of a covariance matrix, largest first, scaled so that they sum to 1."""
    values, _ = np.linalg.eigh(cov)
    values = sorted(values, reverse=True)
    result = []
    for v in values:
        result.append(v / sum(values))
    return result


def plot_spectra(spectra: dict[float, Array]) -> Figure:
    """Plot each spectrum against rank. `spectra` maps a value of psi to its spectrum."""
    fig = plt.figure()
    for psi in spectra:
        plt.plot(spectra[psi], label="psi = " + str(psi))
    plt.xlabel("rank")
    plt.ylabel("share of variance")
    plt.title("Spectra")
    plt.legend()
    return fig


def reconstruct(cov: Array, k: int) -> Array:
    """The (p, p) matrix that the k largest eigenvalues of cov and their eigenvectors make."""
    values, vectors = np.linalg.eigh(cov)
    p = len(cov)
    result = np.zeros((p, p))
    for m in range(p - k, p):
        for i in range(p):
            for j in range(p):
                result[i][j] += values[m] * vectors[i][m] * vectors[j][m]
    return result


def rmse(a: Array, b: Array) -> float:
    """The root mean squared difference between the entries of two matrices of one shape."""
    total = 0
    for i in range(len(a)):
        for j in range(len(a[0])):
            total += (a[i][j] - b[i][j]) ** 2
    return (total / (len(a) * len(a[0]))) ** 0.5


def main() -> None:
    spectra: dict[float, Array] = {}
    covariances: dict[float, Array] = {}
    for psi in NOISE_LEVELS:
        X = np.array(simulate(VARIABLES, SAMPLES, FACTORS, psi)[0])
        covariances[psi] = np.array(covariance(X))
        spectra[psi] = np.real(spectrum(covariances[psi].copy()))
        largest = "  ".join(f"{share:.3f}" for share in spectra[psi][:5])
        print(f"psi = {psi:<4} the spectrum starts {largest}")
    plot_spectra(spectra).savefig("spectra.png")
    print("Saved spectra.png")

    for psi, cov in covariances.items():
        error = rmse(cov, np.real(reconstruct(cov.copy(), FACTORS)))
        print(f"psi = {psi:<4} RMSE of the reconstruction from {FACTORS} eigenpairs: {error:.4f}")


if __name__ == "__main__":
    main()
