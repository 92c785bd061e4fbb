"""Problem 1: probabilistic PCA.

`python grade.py run ppca.py` prints the numbers for your write-up, and saves spectra.png.
"""

import matplotlib.pyplot as plt
import numpy as np
from given import FACTORS, NOISE_LEVELS
from matplotlib.figure import Figure
from numpy.typing import NDArray

Array = NDArray[np.float64]

VARIABLES, SAMPLES = 100, 100


def simulate(p: int, n: int, k: int, psi: float) -> tuple[Array, Array, Array]:
    """Draw (X, loadings, factors) afresh, with shapes (p, n), (p, k) and (k, n).

    psi is the variance of the noise in each entry of X.

    p and n are at least 2, k is at least 1, and psi is above 0. Use any random generator, and draw
    in any order: chance fails right work less than once in a billion.
    """
    raise NotImplementedError  # Replace this line with your code.


def covariance(X: Array) -> Array:
    """The (p, p) sample covariance of the p rows of X, each a variable measured n times.

    X is an array of floats. p and n are at least 2, and either may be the larger.
    """
    raise NotImplementedError  # Replace this line with your code.


def spectrum(cov: Array) -> Array:
    """All p eigenvalues of a covariance matrix, largest first, scaled so that they sum to 1.

    Some eigenvalues may be equal, or 0, but not all are 0. Rounding errors such as -1e-17 do no
    harm.
    """
    raise NotImplementedError  # Replace this line with your code.


def plot_spectra(spectra: dict[float, Array]) -> Figure:
    """Plot each spectrum against rank. `spectra` maps a value of psi to its spectrum.

    The legend gives each spectrum's value of psi, as in "psi = 0.2".

    The words round the number are free, and a title on each panel will do in place of a legend.
    Panels may share an axis or a title.

    There may be any number of spectra, all of one length. Count ranks from 0 or 1. Lines, dots and
    bars all count. So does a logarithmic axis, or the logarithms of the values if the y label says
    so.
    """
    raise NotImplementedError  # Replace this line with your code.


def reconstruct(cov: Array, k: int) -> Array:
    """The (p, p) matrix that the k largest eigenvalues of cov and their eigenvectors make.

    k is from 1 to p. Eigenvalues may be equal, or 0, but the last one kept never equals the first
    one left out. An eigenvector's sign makes no difference.
    """
    raise NotImplementedError  # Replace this line with your code.


def rmse(a: Array, b: Array) -> float:
    """The root mean squared difference between the entries of two matrices of one shape.

    The matrices need not be square.
    """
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
