"""Problem 3f: draw a sequence from a hidden Markov model."""

import numpy as np
from hmm_parameters import read_hmm


def generate_HMM_sequence(hmm_file: str, seq_length: int) -> tuple[list[str], list[str]]:
    """Return (states, symbols): two lists, each of seq_length single characters.

    symbols[i] is emitted by states[i]. It has to work for any model that read_hmm can read.
    """
    hmm = read_hmm(hmm_file)
    states = []
    symbols = []
    for i in range(seq_length):
        probs = []
        for s in hmm.states:
            if i == 0:
                probs.append(hmm.initial[s])
            else:
                probs.append(hmm.transition[states[i - 1]][s])
        state = np.random.choice(hmm.states, p=probs)
        states.append(state)
        probs = []
        for x in hmm.symbols:
            probs.append(hmm.emission[state][x])
        symbols.append(np.random.choice(hmm.symbols, p=probs))
    return states, symbols


if __name__ == "__main__":
    for sequence in generate_HMM_sequence("HMM.parameters.txt", 70):
        print("".join(sequence))
