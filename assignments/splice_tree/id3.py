"""Problems 3 and 5: grow a decision tree that recognises donor sites, and test it.

`python grade.py run id3.py train` grows a tree, and `python grade.py run id3.py test` tries it.
Add `--help` to either for its options.
"""

import math

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from splice_data import BASES, POSITIONS, Tree


def entropy(positives: int, negatives: int) -> float:
    """The entropy, in bits, of the label of a set with these two counts.

    One of the counts may be 0.

    >>> entropy(4, 4)
    1.0
    """
    raise NotImplementedError  # Replace this line with your code.


def information_gain(positives: list[str], negatives: list[str], position: int, base: str) -> float:
    """The bits gained by asking whether a 10-mer has this base at this position (1 to 10).

    One of the lists may be empty. The gain is 0 if every example gives the same answer. Here and
    below, a 10-mer is a string of the capitals A, C, G and T.

    >>> information_gain(["CAAGGTAAGT"], ["CAAGGTAACT"], 9, "G")
    1.0
    """
    raise NotImplementedError  # Replace this line with your code.


def build_tree(
    positives: list[str],
    negatives: list[str],
    max_depth: int | None,
    min_examples: int,
    min_gain: float,
) -> Tree:
    """Grow a tree by ID3, as nested dicts.

    Every node has the counts "pos" and "neg". An inner node also has "position", "base", "gain",
    and the subtrees "yes" and "no".

    One of the lists may be empty, and min_gain is 0 or more. If several questions tie, any of them
    is right. A position may be asked about again further down. You may add keys of your own, though
    tree.json does not keep them. A gain within 0.000001 of min_gain may count as above it or not,
    as rounding differs; so do not round the gains yourself.
    """
    raise NotImplementedError  # Replace this line with your code.


def format_tree(tree: Tree) -> str:
    """The tree as text, with one line for each node, in the layout of the handout's part 3d:

    [3+ 5-] position 9 = G? gain 0.35
      yes [3+ 2-]
      no  [0+ 3-]

    Either branch may come first. You may write match and mismatch for yes and no, and a colon may
    follow the word. Indentation, empty lines and capitals are up to you.

    Here and below, the checks bring trees of their own, with only the keys that build_tree's
    docstring names. A tree may be a single leaf.
    """
    raise NotImplementedError  # Replace this line with your code.


def proportion(tree: Tree, sequence: str) -> float:
    """P, the share of positives in the leaf that the 10-mer reaches."""
    raise NotImplementedError  # Replace this line with your code.


def evaluate(
    tree: Tree, positives: list[str], negatives: list[str], threshold: float
) -> dict[str, float]:
    """How well the tree does if it calls a 10-mer positive when P > threshold.

    The keys are "tp", "fp", "tn", "fn", "accuracy", "sensitivity", "specificity" and "precision".

    The measures are fractions, or NaN for 0/0. One of the lists may be empty. You may add keys of
    your own.
    """

    raise NotImplementedError  # Replace this line with your code.


def plot_thresholds(tree: Tree, positives: list[str], negatives: list[str]) -> Figure:
    """A figure of sensitivity and specificity on these 10-mers, for thresholds from 0 to 1.

    The legend calls the curves "sensitivity" and "specificity".

    Case, order and other words are free. If each curve has its own panel, the panels' titles may
    name them instead.
    """
    raise NotImplementedError  # Replace this line with your code.


if __name__ == "__main__":
    from splice_modes import run

    run(build_tree, format_tree, proportion, evaluate, plot_thresholds)
