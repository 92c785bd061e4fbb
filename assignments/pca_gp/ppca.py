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
    raise NotImplementedError  # Replace this line with your code.


def covariance(X: Array) -> Array:
    """The (p, p) sample covariance of the p rows of X, each a variable measured n times."""
    raise NotImplementedError  # Replace this line with your code.


def spectrum(cov: Array) -> Array:
    """All p eigenvalues of a covariance matrix, largest first, scaled so that they sum to 1."""
    raise NotImplementedError  # Replace this line with your code.


def plot_spectra(spectra: dict[float, Array]) -> Figure:
    """Plot each spectrum against rank. `spectra` maps a value of psi to its spectrum.

    The legend gives each spectrum's value of psi, as in "psi = 0.2".
    """
    raise NotImplementedError  # Replace this line with your code.


def reconstruct(cov: Array, k: int) -> Array:
    """The (p, p) matrix that the k largest eigenvalues of cov and their eigenvectors make."""
    raise NotImplementedError  # Replace this line with your code.


def rmse(a: Array, b: Array) -> float:
    """The root mean squared difference between the entries of two matrices of one shape."""
    raise NotImplementedError  # Replace this line with your code.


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
