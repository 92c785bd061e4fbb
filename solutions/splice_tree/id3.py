"""Problems 3 and 5: grow a decision tree that recognises donor sites, and test it.

`python grade.py run id3.py train` grows a tree, and `python grade.py run id3.py test` tries it.
Add `--help` to either for its options.
"""

import math

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from splice_data import BASES, POSITIONS, Tree

# BEGIN SOLUTION
ROUNDING = 1e-12  # a gain of exactly 0 can come out as 1e-16


def split(sequences: list[str], position: int, base: str) -> tuple[list[str], list[str]]:
    """Those that have the base at the position, and those that do not."""
    yes = [sequence for sequence in sequences if sequence[position - 1] == base]
    no = [sequence for sequence in sequences if sequence[position - 1] != base]
    return yes, no


# END SOLUTION


def entropy(positives: int, negatives: int) -> float:
    """The entropy, in bits, of the label of a set with these two counts.

    One of the counts may be 0.

    >>> entropy(4, 4)
    1.0
    """
    # BEGIN SOLUTION
    total = positives + negatives
    return sum(
        count / total * math.log2(total / count) for count in (positives, negatives) if count
    )
    # END SOLUTION


def information_gain(positives: list[str], negatives: list[str], position: int, base: str) -> float:
    """The bits gained by asking whether a 10-mer has this base at this position (1 to 10).

    One of the lists may be empty. The gain is 0 if every example gives the same answer. Here and
    below, a 10-mer is a string of the capitals A, C, G and T.

    >>> information_gain(["CAAGGTAAGT"], ["CAAGGTAACT"], 9, "G")
    1.0
    """
    # BEGIN SOLUTION
    total = len(positives) + len(negatives)
    yes_pos, no_pos = split(positives, position, base)
    yes_neg, no_neg = split(negatives, position, base)
    remainder = 0.0
    for pos, neg in ((len(yes_pos), len(yes_neg)), (len(no_pos), len(no_neg))):
        if pos or neg:
            remainder += (pos + neg) / total * entropy(pos, neg)
    return entropy(len(positives), len(negatives)) - remainder
    # END SOLUTION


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
    # BEGIN SOLUTION
    node: Tree = {"pos": len(positives), "neg": len(negatives)}
    is_pure = not positives or not negatives
    if is_pure or max_depth == 0 or len(positives) + len(negatives) < min_examples:
        return node

    gains = {}
    for position in POSITIONS:
        present = {sequence[position - 1] for sequence in positives + negatives}
        for base in BASES:
            if base in present and len(present) > 1:  # or one branch would be empty
                gains[position, base] = information_gain(positives, negatives, position, base)
    if not gains:
        return node
    position, base = max(gains, key=lambda each: gains[each])
    gain = gains[position, base]
    if gain <= min_gain + ROUNDING:
        return node

    yes_pos, no_pos = split(positives, position, base)
    yes_neg, no_neg = split(negatives, position, base)
    depth_left = None if max_depth is None else max_depth - 1
    yes = build_tree(yes_pos, yes_neg, depth_left, min_examples, min_gain)
    no = build_tree(no_pos, no_neg, depth_left, min_examples, min_gain)
    return node | {"position": position, "base": base, "gain": gain, "yes": yes, "no": no}
    # END SOLUTION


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
    # BEGIN SOLUTION
    text = f"[{tree['pos']}+ {tree['neg']}-]"
    if "position" in tree:
        text += f" position {tree['position']} = {tree['base']}? gain {tree['gain']:.2f}"
        for branch in ("yes", "no"):
            below = f"\n{branch:3} {format_tree(tree[branch])}"
            text += below.replace("\n", "\n  ")
    return text
    # END SOLUTION


def proportion(tree: Tree, sequence: str) -> float:
    """P, the share of positives in the leaf that the 10-mer reaches."""
    # BEGIN SOLUTION
    node = tree
    while "position" in node:
        node = node["yes"] if sequence[node["position"] - 1] == node["base"] else node["no"]
    return float(node["pos"] / (node["pos"] + node["neg"]))
    # END SOLUTION


def evaluate(
    tree: Tree, positives: list[str], negatives: list[str], threshold: float
) -> dict[str, float]:
    """How well the tree does if it calls a 10-mer positive when P > threshold.

    The keys are "tp", "fp", "tn", "fn", "accuracy", "sensitivity", "specificity" and "precision".

    The measures are fractions, or NaN for 0/0. One of the lists may be empty. You may add keys of
    your own.
    """

    # BEGIN SOLUTION
    def ratio(part: int, whole: int) -> float:
        return part / whole if whole else math.nan

    tp = sum(proportion(tree, sequence) > threshold for sequence in positives)
    fp = sum(proportion(tree, sequence) > threshold for sequence in negatives)
    fn = len(positives) - tp
    tn = len(negatives) - fp
    return {
        "tp": tp,
        "fp": fp,
        "tn": tn,
        "fn": fn,
        "accuracy": ratio(tp + tn, tp + fp + tn + fn),
        "sensitivity": ratio(tp, tp + fn),
        "specificity": ratio(tn, tn + fp),
        "precision": ratio(tp, tp + fp),
    }
    # END SOLUTION


def plot_thresholds(tree: Tree, positives: list[str], negatives: list[str]) -> Figure:
    """A figure of sensitivity and specificity on these 10-mers, for thresholds from 0 to 1.

    The legend calls the curves "sensitivity" and "specificity".

    Case, order and other words are free. If each curve has its own panel, the panels' titles may
    name them instead.
    """
    # BEGIN SOLUTION
    thresholds = np.linspace(0, 1, 51)
    results = [evaluate(tree, positives, negatives, threshold) for threshold in thresholds]
    figure, axes = plt.subplots()
    for measure in ("sensitivity", "specificity", "precision", "accuracy"):
        axes.plot(thresholds, [result[measure] for result in results], label=measure)
    axes.set_xlabel("Threshold T")
    axes.set_ylabel("Share")
    axes.set_title("Calling a donor when P > T")
    axes.legend()
    return figure
    # END SOLUTION


if __name__ == "__main__":
    from splice_modes import run

    run(build_tree, format_tree, proportion, evaluate, plot_thresholds)
