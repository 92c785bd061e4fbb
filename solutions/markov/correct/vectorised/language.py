"""Counts by sorting with numpy, and a table with a column for each follower."""

from pathlib import Path

import numpy as np
from tidy_text import tidy_text

rng = np.random.default_rng()


def tally(text, width, how_many):
    if how_many <= 0:
        return {}
    points = np.array([ord(character) for character in text])
    windows = np.lib.stride_tricks.sliding_window_view(points, width)[:how_many]
    rows, counts = np.unique(windows, axis=0, return_counts=True)
    return {"".join(map(chr, row)): count for row, count in zip(rows, counts, strict=True)}


def build_dict(text, order):
    return tally(text, order, len(text) - order)


def collect_counts(text, order):
    table = {}
    for gram, count in tally(text, order + 1, len(text) - order).items():
        entry = table.setdefault(gram[:-1], {"followers": {}, "count": np.int64(0)})
        entry["followers"][gram[-1]] = count
        entry["count"] += count
    return table


def display_dict(table):
    columns = sorted({name for entry in table.values() for name in entry["followers"]})
    print("tuple", "total", "followers", sep=" | ")
    for key, entry in table.items():
        cells = (f"{name}:{entry['followers'].get(name, 0)}" for name in columns)
        print(key, entry["count"], *cells, sep=" | ")


def generate_next_character(key, table):
    followers = table[key]["followers"]
    totals = np.cumsum(list(followers.values()))
    return np.array(list(followers))[np.searchsorted(totals, rng.integers(totals[-1]), "right")]


if __name__ == "__main__":
    for book in ("heart.of.darkness", "paradise.lost"):
        contents = Path(tidy_text(book + ".txt")).read_text().replace("\n", "")
        for k in range(1, 5):
            model, made = collect_counts(contents, k), contents[:k]
            while len(made) < 1000 + k:
                known = made[-k:] in model
                made += generate_next_character(made[-k:], model) if known else contents[:k]
            # Lines of a fixed width, which break inside words.
            lines = [made[start : start + 72] for start in range(0, len(made), 72)]
            Path(f"{book}.mm.{k}.txt").write_text("\r\n".join(lines), newline="")
