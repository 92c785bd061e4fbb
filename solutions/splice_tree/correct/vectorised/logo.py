"""Arrays throughout, a small constant inside the logarithm, and stacked bars for letters."""

import numpy as np
from matplotlib.figure import Figure


def profile(sequences):
    return (np.array([list(s) for s in sequences])[..., None] == list("ACGT")).mean(axis=0)


def information_content(profile):
    return 2 + np.einsum("ib,ib->i", profile, np.log2(profile + 1e-12))


def plot_logo(profile):
    heights = profile * information_content(profile)[:, None]
    bottoms = heights.cumsum(axis=1) - heights
    axes = Figure().subplots()
    for base, height, bottom in zip("ACGT", heights.T, bottoms.T, strict=True):
        axes.bar([str(position) for position in range(1, 11)], height, bottom=bottom, label=base)
    axes.set(xlabel="position", ylabel="bits", title="Donor sites")
    axes.legend()
    return axes.figure
