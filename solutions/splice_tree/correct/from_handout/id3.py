"""Problems 3 and 5: grow a decision tree that recognises donor sites, and test it.

`python id3.py train` grows a tree, and `python id3.py test` tries it. `--help` lists the options.
"""

import math

import matplotlib.pyplot as plt
from matplotlib.figure import Figure
from splice_data import BASES, POSITIONS, Tree


def entropy(positives: int, negatives: int) -> float:
    """The entropy, in bits, of the label of a set with these two counts.

    >>> entropy(4, 4)
    1.0
    """
    h = 0
    for count in [positives, negatives]:
        if count > 0:
            p = count / (positives + negatives)
            h -= p * math.log2(p)
    return h


def information_gain(positives: list[str], negatives: list[str], position: int, base: str) -> float:
    """The bits gained by asking whether a 10-mer has this base at this position (1 to 10).

    >>> information_gain(["CAAGGTAAGT"], ["CAAGGTAACT"], 9, "G")
    1.0
    """
    p, n = len(positives), len(negatives)
    py = len([s for s in positives if s[position - 1] == base])
    ny = len([s for s in negatives if s[position - 1] == base])
    gain = entropy(p, n)
    gain -= (py + ny) / (p + n) * entropy(py, ny)
    gain -= (p + n - py - ny) / (p + n) * entropy(p - py, n - ny)
    return gain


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
    node = {"pos": len(positives), "neg": len(negatives)}
    if len(positives) == 0 or len(negatives) == 0 or max_depth == 0:
        return node
    if len(positives) + len(negatives) < min_examples:
        return node
    best = None
    best_gain = min_gain
    for position in POSITIONS:
        for base in BASES:
            gain = information_gain(positives, negatives, position, base)
            if gain > best_gain:
                best_gain = gain
                best = (position, base)
    if best is None:
        return node
    position, base = best
    py = [s for s in positives if s[position - 1] == base]
    pn = [s for s in positives if s[position - 1] != base]
    ny = [s for s in negatives if s[position - 1] == base]
    nn = [s for s in negatives if s[position - 1] != base]
    if len(py + ny) == 0 or len(pn + nn) == 0:
        return node
    if max_depth is not None:
        max_depth = max_depth - 1
    node["position"] = position
    node["base"] = base
    node["gain"] = best_gain
    node["yes"] = build_tree(py, ny, max_depth, min_examples, min_gain)
    node["no"] = build_tree(pn, nn, max_depth, min_examples, min_gain)
    return node


def format_tree(tree: Tree) -> str:
    """Text with every node's counts, and each inner node's question, gain and two branches."""
    text = "[" + str(tree["pos"]) + "+ " + str(tree["neg"]) + "-]"
    if "yes" in tree:
        text += (
            " position "
            + str(tree["position"])
            + " = "
            + tree["base"]
            + "? gain "
            + str(round(tree["gain"], 2))
        )
        for branch in ["yes", "no"]:
            text += "\n  " + branch + " " + format_tree(tree[branch]).replace("\n", "\n  ")
    return text


def proportion(tree: Tree, sequence: str) -> float:
    """P, the share of positives in the leaf that the 10-mer reaches."""
    while "yes" in tree:
        if sequence[tree["position"] - 1] == tree["base"]:
            tree = tree["yes"]
        else:
            tree = tree["no"]
    return tree["pos"] / (tree["pos"] + tree["neg"])


def evaluate(
    tree: Tree, positives: list[str], negatives: list[str], threshold: float
) -> dict[str, float]:
    """How well the tree does if it calls a 10-mer positive when P > threshold.

    The keys are "tp", "fp", "tn", "fn", "accuracy", "sensitivity", "specificity" and "precision".
    """

    def divide(a, b):
        if b == 0:
            return float("nan")
        return a / b

    tp = len([s for s in positives if proportion(tree, s) > threshold])
    fp = len([s for s in negatives if proportion(tree, s) > threshold])
    fn = len(positives) - tp
    tn = len(negatives) - fp
    return {
        "tp": tp,
        "fp": fp,
        "tn": tn,
        "fn": fn,
        "accuracy": divide(tp + tn, tp + tn + fp + fn),
        "sensitivity": divide(tp, tp + fn),
        "specificity": divide(tn, tn + fp),
        "precision": divide(tp, tp + fp),
    }


def plot_thresholds(tree: Tree, positives: list[str], negatives: list[str]) -> Figure:
    """A figure of sensitivity and specificity on these 10-mers, for thresholds from 0 to 1."""
    ts = [i * 0.1 for i in range(11)]
    fig = plt.figure()
    for name in ["sensitivity", "specificity", "precision"]:
        plt.plot(ts, [evaluate(tree, positives, negatives, T)[name] for T in ts], label=name)
    plt.xlabel("T")
    plt.ylabel("value")
    plt.title("Thresholds")
    plt.legend()
    return fig


if __name__ == "__main__":
    from splice_modes import run

    run(build_tree, format_tree, proportion, evaluate, plot_thresholds)
