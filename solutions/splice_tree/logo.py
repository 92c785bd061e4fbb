"""Problem 4: summarise donor sites as a profile, and draw it as a sequence logo.

`python grade.py run logo.py` prints the profiles of the training set, and saves their logos.
"""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from splice_data import BASES, POSITIONS, read_sequences
from splice_drawing import draw_letter

Array = NDArray[np.float64]


def profile(sequences: list[str]) -> Array:
    """Frequencies of shape (10, 4): a row for each position, and columns for A, C, G and T.

    There are one or more 10-mers, and every copy counts.
    """
    # BEGIN SOLUTION
    counts = np.zeros((len(POSITIONS), len(BASES)))
    for sequence in sequences:
        for row, base in enumerate(sequence):
            counts[row, BASES.index(base)] += 1
    return counts / len(sequences)
    # END SOLUTION


def information_content(profile: Array) -> Array:
    """For each of the 10 positions, 2 bits less the entropy of its base.

    profile is a (10, 4) numpy array, and may hold zeros. Make no correction for small samples.
    """
    # BEGIN SOLUTION
    # 0 log 0 counts as 0, and log 1 is 0.
    logs = np.log2(np.where(profile > 0, profile, 1))
    entropies: Array = -(profile * logs).sum(axis=1)
    return 2 - entropies
    # END SOLUTION


def plot_logo(profile: Array) -> Figure:
    """A figure of the sequence logo. The provided draw_letter draws one letter of it.

    profile is a (10, 4) numpy array. A stack's letters may come in any order, and stacked bars will
    do in place of letters.
    """
    # BEGIN SOLUTION
    figure, axes = plt.subplots(figsize=(7, 4))
    contents = information_content(profile)
    for position, frequencies, bits in zip(POSITIONS, profile, contents, strict=True):
        bottom = 0.0
        for frequency, base in sorted(zip(frequencies, BASES, strict=True)):
            height = frequency * bits
            draw_letter(axes, base, position, bottom, height)
            bottom += height
    axes.set_xticks(POSITIONS)
    axes.set_xlabel("Position")
    axes.set_ylabel("Information (bits)")
    axes.set_title("Sequence logo")
    return figure
    # END SOLUTION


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
