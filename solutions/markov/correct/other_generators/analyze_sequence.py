"""Regular expressions, exact fractions, and a 0 for each path that is never seen."""

import re
from fractions import Fraction
from itertools import groupby, product

from generate_HMM_sequence import generate_HMM_sequence as generate
from given import QUERY


def compute_state_frequencies(z, x, word):
    counts = {"".join(path): 0 for path in product(set(z), repeat=len(word))}
    for match in re.finditer(f"(?=({re.escape(''.join(word))}))", "".join(x)):
        counts["".join(z[match.start(1) : match.end(1)])] += 1
    return counts


def compute_average_length(z):
    runs = [(state, len(list(run))) for state, run in groupby(z)]
    lengths = {state: [n for s, n in runs if s == state] for state in set(z)}
    return {state: Fraction(sum(ns), len(ns)) for state, ns in lengths.items()}


def run_analyze_sequence(name):
    z, x = generate(length=100000, parameters="HMM.parameters.txt")
    with open(name, "w", newline="") as out:
        out.write("".join(z) + " \r" + "".join(x))
    print(z, x)
    for path, count in compute_state_frequencies(z, x, list(QUERY)).items():
        print(count, path)
    for state, mean in compute_average_length(z).items():
        print(f"{state}={float(mean):.1f}")


if __name__ == "__main__":
    run_analyze_sequence("nucleotide_sequence.txt")
