"""Problems 3 and 5: grow a decision tree that recognises donor sites, and test it.

`python id3.py train` grows a tree, and `python id3.py test` tries it. `--help` lists the options.
"""

import math

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from splice_data import BASES, POSITIONS, Tree


def entropy(positives: int, negatives: int) -> float:
    """The entropy, in bits, of the label of a set with these two counts.

    >>> entropy(4, 4)
    1.0
    """
    raise NotImplementedError  # Replace this line with your code.


def information_gain(positives: list[str], negatives: list[str], position: int, base: str) -> float:
    """The bits gained by asking whether a 10-mer has this base at this position (1 to 10).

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
    """
    raise NotImplementedError  # Replace this line with your code.


def format_tree(tree: Tree) -> str:
    """The tree as text, with one line for each node, in the layout of the handout's part 3d:

    [3+ 5-] position 9 = G? gain 0.35
      yes [3+ 2-]
      no  [0+ 3-]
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
    """

    raise NotImplementedError  # Replace this line with your code.


def plot_thresholds(tree: Tree, positives: list[str], negatives: list[str]) -> Figure:
    """A figure of sensitivity and specificity on these 10-mers, for thresholds from 0 to 1.

    The legend calls the curves "sensitivity" and "specificity".
    """
    raise NotImplementedError  # Replace this line with your code.


if __name__ == "__main__":
    from splice_modes import run

    run(build_tree, format_tree, proportion, evaluate, plot_thresholds)
