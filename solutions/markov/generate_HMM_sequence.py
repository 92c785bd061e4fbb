"""Problem 3f: draw a sequence from a hidden Markov model."""

import random

from hmm_parameters import read_hmm


# BEGIN SOLUTION
def draw(distribution: dict[str, float]) -> str:
    """Lay the probabilities end to end along [0, 1), and see where a uniform number lands."""
    remaining = random.random()
    for outcome, probability in distribution.items():
        remaining -= probability
        if remaining < 0:
            return outcome
    return draw(distribution)  # rounding left the total a hair short of 1


# END SOLUTION
def generate_HMM_sequence(hmm_file: str, seq_length: int) -> tuple[list[str], list[str]]:
    """Return (states, symbols): two lists, each of seq_length single characters.

    symbols[i] is emitted by states[i]. It has to work for any model that read_hmm can read.

    A model may have any number of states and symbols, with any names and any probabilities, very
    small ones and 0 included. seq_length is at least 1.

    Any random generator will do: chance fails right work less than once in a billion. A character
    that numpy has drawn prints as np.str_('W'), and is as good as a plain one.
    """
    hmm = read_hmm(hmm_file)
    # BEGIN SOLUTION
    states = [draw(hmm.initial)]
    while len(states) < seq_length:
        states.append(draw(hmm.transition[states[-1]]))
    # Given the path, each symbol depends on its own state and on nothing else.
    symbols = [draw(hmm.emission[state]) for state in states]
    return states, symbols
    # END SOLUTION


if __name__ == "__main__":
    for sequence in generate_HMM_sequence("HMM.parameters.txt", 70):
        print("".join(sequence))
