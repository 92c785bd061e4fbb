"""The arguments that the handout allows, so that a failing call is never shrunk past them."""


class HMM:
    def viterbi(sequence, *later):
        # A shorter sequence could be impossible in a model with zeros. Those emit no bases.
        return sequence and set(sequence) <= set("ACGT") and not later

    forward = log_likelihood = backward = posterior = viterbi

    def log_joint(path, sequence, *later):
        return len(path) == len(sequence) > 0 and not later

    def update(sequence, *later):
        return len(sequence) > 1 and HMM.viterbi(sequence, *later)


def segments(path):
    return len(path) > 0
