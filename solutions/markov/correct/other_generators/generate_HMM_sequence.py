"""Draws the length of each stay at once, and then where to go: the same chain, in another order."""

import numpy as np
from hmm_parameters import read_hmm

np.random.seed(260)  # once, at the top, which is allowed


def pick(weights, size=None):
    p = np.array(list(weights.values()))
    return np.random.choice(list(weights), size, p=p / p.sum())


def generate_HMM_sequence(parameters, length):
    hmm = read_hmm(parameters)
    states, symbols = [], []
    state = pick(hmm.initial)
    while True:
        exits = {to: p for to, p in hmm.transition[state].items() if to != state}
        stay = np.random.geometric(min(sum(exits.values()), 1)) if any(exits.values()) else length
        states += [state] * stay
        symbols += list(pick(hmm.emission[state], stay))
        if len(states) >= length:
            return tuple(states[:length]), tuple(symbols[:length])
        state = pick(exits)
