"""The standard library's containers, with build_dict built on collect_counts."""

import textwrap
from collections import Counter, defaultdict

from helpers import race
from tidy_text import tidy_text


def collect_counts(s, n):
    table = defaultdict(lambda: {"count": 0, "followers": Counter()})
    for *before, after in zip(*(s[shift:] for shift in range(n + 1)), strict=False):
        table["".join(before)]["count"] += 1
        table["".join(before)]["followers"][after] += 1
    return table


def build_dict(s, n):
    print("debugging:", len(s), n)
    return Counter({key: entry["count"] for key, entry in collect_counts(s, n).items()})


def display_dict(d):
    print("debugging:", d)
    print("=== Model ===")
    for key in reversed(list(d)):
        print(key, d[key]["count"])
        pairs = [f"{name!r}: {count}" for name, count in reversed(d[key]["followers"].items())]
        print(repr(key), f"({d[key]['count']})", ", ".join(pairs))


def generate_next_character(context, d):
    return race(d[context]["followers"])


if __name__ == "__main__":
    for book in ("paradise.lost", "heart.of.darkness"):
        with open(tidy_text(f"{book}.txt")) as tidy:
            source = "".join(tidy.read().splitlines())
        for k in (4, 3, 2, 1):
            model, text = collect_counts(source, k), source[:k]
            while len(text) < 1000:
                text += (
                    generate_next_character(text[-k:], model) if text[-k:] in model else source[:k]
                )
            with open(f"{book}.mm.{k}.txt", "w", encoding="utf-16") as out:
                print(textwrap.fill(text, 72), file=out)
