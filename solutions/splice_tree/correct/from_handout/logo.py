"""Problem 4: summarise donor sites as a profile, and draw it as a sequence logo.

`python logo.py` prints the profiles of the training set, and saves their logos.
"""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from splice_data import BASES, POSITIONS, read_sequences
from splice_drawing import draw_letter

Array = NDArray[np.float64]


def profile(sequences: list[str]) -> Array:
    """Frequencies of shape (10, 4): a row for each position, and columns for A, C, G and T."""
    out = []
    for i in range(10):
        column = [s[i] for s in sequences]
        out.append([column.count(b) / len(sequences) for b in BASES])
    return out


def information_content(profile: Array) -> Array:
    """For each of the 10 positions, 2 bits less the entropy of its base."""
    out = []
    for row in profile:
        r = 2
        for f in row:
            if f > 0:
                r += f * np.log2(f)
        out.append(r)
    return out


def plot_logo(profile: Array) -> Figure:
    """A figure of the sequence logo. The provided draw_letter draws one letter of it."""
    fig, ax = plt.subplots()
    R = information_content(profile)
    for i in range(10):
        bottom = 0
        for j in range(4):
            draw_letter(ax, BASES[j], i + 1, bottom, profile[i][j] * R[i])
            bottom += profile[i][j] * R[i]
    plt.xlabel("position")
    plt.ylabel("bits")
    plt.title("Logo")
    return fig


if __name__ == "__main__":
    for label in ("positives", "negatives"):
        table = profile(read_sequences(f"training_{label}.txt"))
        print(f"Training {label}\nposition", *(f"{name:>5}" for name in [*BASES, "bits"]))
        for place, shares, content in zip(
            POSITIONS, table, information_content(table), strict=True
        ):
            print(f"{place:8}", *(f"{value:5.2f}" for value in [*shares, content]))
        plot_logo(np.asarray(table)).savefig(f"logo_{label}.png", dpi=150)
        print(f"Saved logo_{label}.png\n")
