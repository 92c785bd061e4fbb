"""The arguments that the handout allows, so that a failing call is never shrunk past them."""


def build_dict(contents, k):
    return k >= 1


collect_counts = build_dict


def compute_state_frequencies(states, symbols, subsequence):
    return len(states) == len(symbols) > 0 and len(subsequence) > 0


def compute_average_length(states):
    return len(states) > 0
