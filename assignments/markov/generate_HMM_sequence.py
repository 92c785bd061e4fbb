"""Problem 3f: draw a sequence from a hidden Markov model."""

import random

from hmm_parameters import read_hmm


def generate_HMM_sequence(hmm_file: str, seq_length: int) -> tuple[list[str], list[str]]:
    """Return (states, symbols): two lists, each of seq_length single characters.

    symbols[i] is emitted by states[i]. It has to work for any model that read_hmm can read.
    """
    hmm = read_hmm(hmm_file)
    raise NotImplementedError  # Replace this line with your code.


if __name__ == "__main__":
    for sequence in generate_HMM_sequence("HMM.parameters.txt", 70):
        print("".join(sequence))
