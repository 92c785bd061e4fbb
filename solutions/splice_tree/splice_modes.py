"""The training and testing modes of `python id3.py`. Provided; do not change it."""

import argparse
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from copy import deepcopy
from pathlib import Path

from matplotlib.figure import Figure
from splice_data import Tree, load_tree, read_set, save_tree
from splice_drawing import draw_tree

TREE_FILE = "tree.json"
COUNTS = ("tp", "fp", "tn", "fn")
MEASURES = ("accuracy", "sensitivity", "specificity", "precision")

Proportion = Callable[[Tree, str], float]


def run(
    build_tree: Callable[[list[str], list[str], int | None, int, float], Tree],
    format_tree: Callable[[Tree], str],
    proportion: Proportion,
    evaluate: Callable[[Tree, list[str], list[str], float], dict[str, float]],
    plot_thresholds: Callable[[Tree, list[str], list[str]], Figure],
) -> None:
    options = _parser().parse_args()
    try:
        positives, negatives = read_set(options.on)
        tree = load_tree(TREE_FILE) if options.mode == "test" else {}
    except (OSError, ValueError) as error:
        sys.exit(str(error))

    if options.mode == "train":
        limits = options.max_depth, options.min_examples, options.min_gain
        tree = build_tree(positives, negatives, *limits)
        save_tree(tree, TREE_FILE)
        draw_tree(tree).savefig("tree.png", dpi=110)
        print(format_tree(tree))
        print(f"\nLeaves: {len(list(_leaves(tree)))}. Saved {TREE_FILE} and tree.png")
    else:
        calls_file = f"calls_{options.on}.csv"
        reached = _save_calls(calls_file, tree, positives, negatives, options.threshold, proportion)
        _print_leaves(tree, reached)
        totals = evaluate(tree, positives, negatives, options.threshold)
        print(f"\nTotals for the {options.on} set at T = {options.threshold:g}")
        print(*(f"{name:12}{totals[name]:6g}" for name in COUNTS), sep="\n")
        print(*(f"{name:12}{totals[name]:6.3f}" for name in MEASURES), sep="\n")
        plot_thresholds(tree, positives, negatives).savefig(f"thresholds_{options.on}.png", dpi=150)
        print(f"Saved thresholds_{options.on}.png, and the call for each 10-mer in {calls_file}")


def _parser() -> argparse.ArgumentParser:
    def depth(text: str) -> int | None:
        return None if text.lower() == "none" else int(number(text, int))

    def number(text: str, kind: Callable[[str], float] = float) -> float:
        if not kind(text) >= 0:
            raise argparse.ArgumentTypeError(f"{text} is not 0 or more")
        return kind(text)

    parser = argparse.ArgumentParser(
        description="Grow a decision tree for donor sites, or test it."
    )
    modes = parser.add_subparsers(dest="mode", required=True, metavar="train|test")
    shown = " (default: %(default)s)"
    train = modes.add_parser("train", help=f"grow a tree, print it, and save it in {TREE_FILE}")
    train.set_defaults(on="training")
    train.add_argument("--max-depth", type=depth, default=5, help="or none" + shown)
    train.add_argument("--min-examples", type=int, default=20, help="to split a node" + shown)
    train.add_argument("--min-gain", type=number, default=0.01, help="in bits" + shown)
    test = modes.add_parser("test", help=f"classify 10-mers with the tree in {TREE_FILE}")
    test.add_argument("--threshold", type=number, default=0.5, help="T" + shown)
    test.add_argument(
        "--on", choices=("training", "validation"), default="validation", help="the set" + shown
    )
    return parser


def _leaves(node: Tree, path: str = "") -> Iterator[tuple[str, Tree]]:
    """Each leaf, with the answers that lead to it."""
    if not node.get("yes"):
        yield path.strip() or "the root", node
        return
    for branch, sign in (("yes", "="), ("no", "!=")):
        yield from _leaves(node[branch], f"{path} {node['position']}{sign}{node['base']}")


def _save_calls(
    file: str,
    tree: Tree,
    positives: list[str],
    negatives: list[str],
    threshold: float,
    proportion: Proportion,
) -> Counter[tuple[int, str]]:
    """Write a line for each 10-mer, and count how many of each label reach each leaf."""
    # In a copy whose leaves all have different shares, P tells which leaf a 10-mer reaches.
    numbered, leaves = deepcopy(tree), list(_leaves(tree))
    for number, (_, leaf) in enumerate(_leaves(numbered), 1):
        leaf.update(pos=number, neg=len(leaves) - number)

    reached: Counter[tuple[int, str]] = Counter()
    lines = ["10-mer,label,P,donor?,leaf"]
    for label, sequences in (("pos", positives), ("neg", negatives)):
        for sequence in sequences:
            share = proportion(tree, sequence)
            number = round(proportion(numbered, sequence) * len(leaves))
            reached[number, label] += 1
            call = "yes" if share > threshold else "no"
            lines.append(f"{sequence},{label},{share:.3f},{call},{number}")
    Path(file).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return reached


def _print_leaves(tree: Tree, reached: Counter[tuple[int, str]]) -> None:
    print("      in the tree    in this set\nleaf    pos   neg      pos   neg  path")
    for number, (path, leaf) in enumerate(_leaves(tree), 1):
        here = f"{reached[number, 'pos']:8} {reached[number, 'neg']:5}"
        print(f"{number:4} {leaf['pos']:6} {leaf['neg']:5} {here}  {path}")
