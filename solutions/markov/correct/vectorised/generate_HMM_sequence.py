"""Draws every step's outcome for every state beforehand, then picks along the path."""

import numpy as np
from hmm_parameters import read_hmm


def generate_HMM_sequence(path, n):
    rng = np.random.default_rng()
    hmm = read_hmm(path)

    def columns(rows):
        return np.array([rng.choice(len(row), n, p=list(row.values())) for row in rows.values()])

    emitted, moves = columns(hmm.emission), columns(hmm.transition)
    states = np.empty(n, int)
    states[0] = rng.choice(len(hmm.states), p=list(hmm.initial.values()))
    for i in range(1, n):
        states[i] = moves[states[i - 1], i]
    symbols = emitted[states, np.arange(n)]
    return [list(np.array(hmm.states)[states]), list(np.array(hmm.symbols)[symbols])]
