"""Finds matches and runs with array comparisons."""

import generate_HMM_sequence as generator
import numpy as np
from given import QUERY
from numpy.lib.stride_tricks import sliding_window_view


def compute_state_frequencies(hidden, seen, motif):
    if len(motif) > len(seen):
        return {}
    matches = (sliding_window_view(np.array(seen), len(motif)) == np.array(motif)).all(axis=1)
    paths = ["".join(row) for row in sliding_window_view(np.array(hidden), len(motif))[matches]]
    return dict(zip(*np.unique(paths, return_counts=True), strict=True))


def compute_average_length(hidden):
    path = np.array(hidden)
    starts = np.flatnonzero(np.append(True, path[1:] != path[:-1]))
    lengths = np.diff(starts, append=len(path))
    return {state: lengths[path[starts] == state].mean() for state in np.unique(path)}


def run_analyze_sequence(out):
    hidden, seen = generator.generate_HMM_sequence("HMM.parameters.txt", 10**5)
    np.savetxt(out, ["".join(hidden), "".join(seen)], fmt="%s")
    results = compute_average_length(hidden) | compute_state_frequencies(hidden, seen, list(QUERY))
    print(*(f"{name}\t{number:.4g}" for name, number in results.items()), sep="\n")


if __name__ == "__main__":
    run_analyze_sequence("nucleotide_sequence.txt")
