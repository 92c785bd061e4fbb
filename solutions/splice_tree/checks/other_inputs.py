"""Sites and trees for the hidden checks. The real sites are the fruit fly's."""

from pathlib import Path

import numpy as np
from public_trees import leaf
from validation import asking

DONORS, DECOYS = (
    Path(__file__).with_name(f"fly_{name}.txt").read_text().split() for name in ("donors", "decoys")
)
VARIABLE = (1, 2, 3, 4, 7, 8, 9, 10)  # the positions round the GT
ANY_DEPTH, ANY_GAIN = 30, 0.001  # limits that stop nothing, and need no special case

STUMP = asking(10, "T", leaf(27, 13), leaf(16, 52))
# Even a coarse grid of thresholds has a point between any two of its shares.
TREE = asking(
    9,
    "G",
    asking(1, "A", leaf(25, 44), leaf(93, 14)),
    asking(10, "T", leaf(47, 29), leaf(17, 112)),
)
# Lopsided, with one position asked twice, and shares that are exact in binary.
CHAIN = asking(
    7,
    "A",
    leaf(36, 12),
    asking(
        3, "C", leaf(0, 21), asking(7, "G", asking(4, "T", leaf(11, 33), leaf(26, 0)), leaf(15, 15))
    ),
)
DEEP = asking(
    8, "C", leaf(13, 75), asking(2, "T", asking(7, "A", leaf(64, 19), leaf(22, 41)), leaf(97, 11))
)


def zigzag(questions):
    """Each question has one leaf, on alternate sides."""
    tree = leaf(21, 58)
    for level in range(questions):
        counts = (23 + level, 61 + level)[:: 1 if level % 2 else -1]
        branches = (tree, leaf(*counts))[:: 1 if level % 2 else -1]
        tree = asking(VARIABLE[level % len(VARIABLE)], "ACG"[level % 3], *branches)
    return tree


def fly(rng, donors, decoys):
    return [
        rng.choice(sites, n, replace=False).tolist()
        for sites, n in ((DONORS, donors), (DECOYS, decoys))
    ]


def distinct(sites):
    """In the order that they had. Repeats have checks of their own."""
    return list(dict.fromkeys(sites))


def site(**bases):
    """site(p1="A") is a 10-mer of Cs round its GT, but for an A at position 1."""
    return "".join(bases.get(f"p{p}", base) for p, base in enumerate("CCCCGTCCCC", 1))


def one_change(bases):
    """Each 10-mer that differs from site() by one of these bases. Trees peel them off singly."""
    return [site(**{f"p{position}": base}) for position in VARIABLE for base in bases]


def eighths(rng):
    """A profile whose numbers are short to print."""
    table = np.array([rng.multinomial(8, rng.dirichlet([0.6] * 4)) / 8 for _ in range(10)])
    table[4:6] = [[0, 0, 1, 0], [0, 0, 0, 1]]
    return table


# The best question, whether position 3 is A, leaves five of these in each branch, and both mixed.
FORK = (
    [site(p3="A")] * 4 + [site(p3="G", p9="T")],
    [site(p3="A", p9="T"), site(p3="G", p9="T"), site(p3="G"), site(p3="T"), site()],
)
