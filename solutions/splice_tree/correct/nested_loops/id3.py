"""A beginner's way: index loops, a depth counter, the last of equal gains, and debug prints."""

import math

import matplotlib.pyplot as plt


def entropy(p, n):
    if p == 0 or n == 0:
        return 0
    a = p / (p + n)
    b = 1 - a
    return -a * math.log(a, 2) - b * math.log(b, 2)


def information_gain(pos, neg, i, c):
    counts = [[0, 0], [0, 0]]
    for label, group in enumerate([pos, neg]):
        for k in range(len(group)):
            if group[k][i - 1] == c:
                counts[0][label] += 1
            else:
                counts[1][label] += 1
    gain = entropy(len(pos), len(neg))
    for side in counts:
        gain -= sum(side) / (len(pos) + len(neg)) * entropy(side[0], side[1])
    return gain


def build_tree(pos, neg, max_depth, min_examples, min_gain, depth=0):
    node = {"pos": len(pos), "neg": len(neg), "depth": depth}
    if entropy(len(pos), len(neg)) == 0 or len(pos) + len(neg) < min_examples:
        return node
    if max_depth is not None and depth >= max_depth:
        return node
    best = (-1, None, None)
    for i in [1, 2, 3, 4, 7, 8, 9, 10]:
        for c in "ACGT":
            gain = information_gain(pos, neg, i, c)
            if gain >= best[0]:
                best = (gain, i, c)
    print("best at depth", depth, best)
    if not best[0] > min_gain:
        return node
    node["gain"], node["position"], node["base"] = best
    moved = [[], []]
    for label, group in enumerate([pos, neg]):
        for seq in list(group):
            if seq[best[1] - 1] == best[2]:
                group.remove(seq)
                moved[label].append(seq)
    node["no"] = build_tree(pos, neg, max_depth, min_examples, min_gain, depth + 1)
    node["yes"] = build_tree(moved[0], moved[1], max_depth, min_examples, min_gain, depth + 1)
    return node


def format_tree(tree, indent="", answer=""):
    text = indent + answer + "[" + str(tree["pos"]) + "+" + str(tree["neg"]) + "-]"
    if "yes" not in tree:
        return text + "\n"
    text += " Position " + str(tree["position"]) + "=" + tree["base"]
    text += "? Gain " + str(tree["gain"]) + "\n"
    text += format_tree(tree["no"], indent + "\t", "mismatch: ")
    text += format_tree(tree["yes"], indent + "\t", "match: ")
    return text


def proportion(tree, seq):
    if "yes" not in tree:
        return 1 - tree["neg"] / (tree["pos"] + tree["neg"])
    if seq[tree["position"] - 1] == tree["base"]:
        return proportion(tree["yes"], seq)
    return proportion(tree["no"], seq)


def evaluate(tree, pos, neg, t):
    r = {"tp": 0, "fp": 0, "tn": 0, "fn": 0, "threshold": t}
    for seq in pos:
        r["tp" if proportion(tree, seq) > t else "fn"] += 1
    for seq in neg:
        r["fp" if proportion(tree, seq) > t else "tn"] += 1
    for name, top, rest in [
        ("accuracy", r["tp"] + r["tn"], r["fp"] + r["fn"]),
        ("sensitivity", r["tp"], r["fn"]),
        ("specificity", r["tn"], r["fp"]),
        ("precision", r["tp"], r["fp"]),
    ]:
        try:
            r[name] = top / (top + rest)
        except ZeroDivisionError:
            r[name] = float("nan")
    return r


def plot_thresholds(tree, pos, neg):
    plt.figure()
    for k in range(11):
        r = evaluate(tree, pos, neg, k / 10)
        plt.scatter(k / 10, 100 * r["sensitivity"], color="red")
        plt.scatter(k / 10, 100 * r["specificity"], color="blue")
    plt.legend(["sensitivity", "specificity"])
    plt.xlabel("T")
    plt.ylabel("%")
    plt.title("Thresholds")
    plt.show()
    return plt.gcf()
