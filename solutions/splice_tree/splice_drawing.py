"""Draw a tree, and the letters of a logo. Provided; do not change it."""

from functools import cache
from itertools import count

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from splice_data import Tree

COLOURS = {"A": "#009E73", "C": "#0072B2", "G": "#E69F00", "T": "#D55E00"}
LETTER_WIDTH = 0.9


def draw_letter(axes: Axes, base: str, position: float, bottom: float, height: float) -> None:
    """Draw a letter centred on x = position, from y = bottom up to y = bottom + height.

    A height of 0 draws nothing. The axis limits grow to fit, so you need not set them.
    """
    if height <= 0:
        return
    shape = _unit_letter(base)
    corner = (position - LETTER_WIDTH / 2, bottom)
    outline = Path(np.asarray(shape.vertices) * (LETTER_WIDTH, height) + corner, shape.codes)
    letter = PathPatch(outline, facecolor=COLOURS[base], linewidth=0, label=base)
    letter.sticky_edges.y.append(0)
    axes.add_artist(letter)
    # Every logo gets the whole scale of 2 bits, so that two can be compared.
    axes.update_datalim([(position - 0.5, 0), (position + 0.5, max(2, bottom + height))])
    axes.margins(0.01)  # which also has the limits worked out afresh


@cache
def _unit_letter(base: str) -> Path:
    """The letter's outline, stretched to fill a square of side 1."""
    text = TextPath((0, 0), base, prop=FontProperties(family="DejaVu Sans", weight="bold"))
    points = np.array(text.vertices)
    points[text.codes == Path.CLOSEPOLY] = points[0]  # these have no place of their own
    return Path((points - points.min(axis=0)) / np.ptp(points, axis=0), text.codes)


def draw_tree(tree: Tree, levels: int = 5) -> Figure:
    """The tree from left to right, down to depth `levels`. Bluer nodes have more positives."""
    figure, axes = plt.subplots()
    rows = count()

    def place(node: Tree, depth: int) -> float:
        text = f"{node['pos']} pos, {node['neg']} neg"
        if node.get("yes") and depth < levels:
            text = (
                f"Position {node['position']} is {node['base']}?\n{text}\ngain {node['gain']:.3f}"
            )
            ends = {branch: place(node[branch], depth + 1) for branch in ("yes", "no")}
            row = (ends["yes"] + ends["no"]) / 2
            for branch, end in ends.items():
                axes.plot([depth, depth, depth + 1], [row, end, end], color="grey", linewidth=1)
                axes.text(depth + 0.47, end - 0.04, branch, ha="center", va="bottom", fontsize=9)
        else:
            text += "\n(splits further)" if node.get("yes") else ""
            row = next(rows)
        share = node["pos"] / max(1, node["pos"] + node["neg"])
        box = {"boxstyle": "round", "facecolor": (1 - 0.6 * share, 1 - 0.3 * share, 1)}
        axes.text(depth, row, text, ha="center", va="center", fontsize=9, bbox=box)
        return row

    place(tree, 0)
    height, width = next(rows), round(max(axes.dataLim.x1, 0)) + 1
    axes.set(xlim=(-0.5, width - 0.5), ylim=(height, -1), position=(0, 0, 1, 1))
    axes.set_axis_off()
    figure.set_size_inches(2.1 * width, 0.5 * (height + 1))
    return figure
