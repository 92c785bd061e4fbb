"""A beginner's way: lists of lists, and letters in a fixed order at Python's indices."""

import math

import matplotlib.pyplot as plt
from splice_drawing import draw_letter


def profile(seqs):
    rows = []
    for i in range(10):
        column = [seq[i] for seq in seqs]
        rows.append([column.count(c) / len(seqs) for c in "ACGT"])
    return rows


def information_content(rows):
    result = []
    for row in rows:
        bits = 2
        for f in row:
            if f != 0:
                bits += f * math.log(f) / math.log(2)
        result.append(bits)
    return result


def plot_logo(rows):
    fig, ax = plt.subplots()
    bits = information_content(rows)
    for i in range(10):
        y = 0
        for j in range(4):
            if rows[i][j] * bits[i] > 0.01:
                draw_letter(ax, "ACGT"[j], i, y, rows[i][j] * bits[i])
            y += rows[i][j] * bits[i]
    plt.xticks(range(10), range(1, 11))
    plt.xlabel("position")
    plt.ylabel("bits")
    plt.title("logo")
    return fig
