"""Problem 3f: draw a sequence from a hidden Markov model."""

import random

from hmm_parameters import read_hmm


def generate_HMM_sequence(hmm_file: str, seq_length: int) -> tuple[list[str], list[str]]:
    """Return (states, symbols): two lists, each of seq_length single characters.

    symbols[i] is emitted by states[i]. It has to work for any model that read_hmm can read.

    A model may have any number of states and symbols, with any names and any probabilities, very
    small ones and 0 included. seq_length is at least 1.

    Any random generator will do: chance fails right work less than once in a billion. A character
    that numpy has drawn prints as np.str_('W'), and is as good as a plain one.
    """
    hmm = read_hmm(hmm_file)
    raise NotImplementedError  # Replace this line with your code.


if __name__ == "__main__":
    for sequence in generate_HMM_sequence("HMM.parameters.txt", 70):
        print("".join(sequence))
