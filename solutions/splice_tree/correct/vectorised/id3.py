"""Arrays throughout: all gains at once, a random tie-break, a queue, and a table for the text."""

import matplotlib.pyplot as plt
import numpy as np

LETTERS = np.array(list("ACGT"))
rng = np.random.default_rng()


def one_hot(sequences):
    return np.array([list(s) for s in sequences], dtype="U1").reshape(-1, 10, 1) == LETTERS


def x_log_x(counts):
    return counts * np.log2(np.maximum(counts, 1))


def disorder(pos, neg):
    return x_log_x(pos + neg) - x_log_x(pos) - x_log_x(neg)


def entropy(positives, negatives):
    return disorder(positives, negatives) / (positives + negatives)


def all_gains(pos, neg):
    p, n, yes_p, yes_n = len(pos), len(neg), pos.sum(axis=0), neg.sum(axis=0)
    return (disorder(p, n) - disorder(yes_p, yes_n) - disorder(p - yes_p, n - yes_n)) / (p + n)


def information_gain(positives, negatives, position, base):
    return all_gains(one_hot(positives), one_hot(negatives))[position - 1, "ACGT".index(base)]


def build_tree(positives, negatives, max_depth, min_examples, min_gain):
    root = {}
    queue = [(root, one_hot(positives), one_hot(negatives), 0)]
    for node, pos, neg, depth in queue:
        node.update(pos=np.int64(len(pos)), neg=np.int64(len(neg)))
        gains = all_gains(pos, neg)
        if (
            depth == max_depth
            or len(pos) + len(neg) < min_examples
            or gains.max() < min_gain + 1e-9
        ):
            continue
        row, column = rng.choice(np.argwhere(gains > gains.max() - 1e-12))
        node.update(position=row + 1, base=LETTERS[column], gain=gains[row, column], yes={}, no={})
        for branch, answer in (("yes", True), ("no", False)):
            sides = (each[each[:, row, column] == answer] for each in (pos, neg))
            queue.append((node[branch], *sides, depth + 1))
    return root


def format_tree(tree):
    lines, stack = [], [("", tree)]
    while stack:
        answer, node = stack.pop()
        lines.append(f"{answer:4}[{node['pos']:4}+ {node['neg']:4}-]")
        if "gain" in node:
            lines[-1] += " position {position:2} = {base} ? gain {gain:.3e}".format(**node)
            stack += [(branch.upper(), node[branch]) for branch in ("no", "yes")]
    return "\n\n".join(lines)


def shares(node, table):
    if "gain" not in node:
        return np.full(len(table), node["pos"] / (node["pos"] + node["neg"]))
    asked = table[:, node["position"] - 1, "ACGT".index(node["base"])]
    return np.where(asked, shares(node["yes"], table), shares(node["no"], table))


def proportion(tree, sequence):
    return shares(tree, one_hot([sequence]))[0]


def evaluate(tree, positives, negatives, threshold):
    (fn, tp), (tn, fp) = (
        np.bincount(shares(tree, one_hot(each)) > threshold, minlength=2)
        for each in (positives, negatives)
    )
    with np.errstate(invalid="ignore"):
        ratios = np.array([tp + tn, tp, tn, tp]) / [tp + tn + fp + fn, tp + fn, tn + fp, tp + fp]
    names = ["tp", "fp", "tn", "fn", "accuracy", "sensitivity", "specificity", "precision"]
    return dict(zip(names, [tp, fp, tn, fn, *ratios], strict=True))


def plot_thresholds(tree, positives, negatives):
    steps = np.unique([0, *shares(tree, one_hot(positives + negatives)), 1])
    figure, panels = plt.subplots(1, 2, sharey=True)
    for axes, name in zip(panels, ("specificity", "sensitivity"), strict=True):
        axes.step(
            steps, [evaluate(tree, positives, negatives, t)[name] for t in steps], where="post"
        )
        axes.axvline(0.5, color="grey")
        axes.set_title(name)
    figure.supxlabel("threshold")
    figure.supylabel("share")
    return figure, panels
