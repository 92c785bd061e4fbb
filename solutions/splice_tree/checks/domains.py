"""The arguments that the handout allows, so that a failing call is never shrunk past them."""

import re

import numpy as np


def _are_sites(sequences):
    return all(re.fullmatch("[ACGT]{4}GT[ACGT]{4}", sequence) for sequence in sequences)


def _is_like_the_handouts(sequence):
    return sum(a != b for a, b in zip(sequence, "CAAGGTAAGT", strict=True)) <= 2


def _is_tree(node):
    if node.keys() == {"pos", "neg"}:
        return True
    return len(node) == 7 and _is_tree(node["yes"]) and _is_tree(node["no"])


def entropy(positives, negatives):
    return positives + negatives > 0


def information_gain(positives, negatives, position, base):
    is_question = 1 <= position <= 10 and base in list("ACGT")
    return len(positives + negatives) > 0 and _are_sites(positives + negatives) and is_question


def build_tree(positives, negatives, max_depth, min_examples, min_gain):
    """The public examples stay whole: each states one tree, and with fewer, questions may tie."""
    examples = positives + negatives
    return _are_sites(examples) and not all(map(_is_like_the_handouts, examples))


def format_tree(tree):
    return _is_tree(tree)


def proportion(tree, sequence):
    return _is_tree(tree) and _are_sites([sequence])


def evaluate(tree, positives, negatives, threshold):
    examples = positives + negatives
    return _is_tree(tree) and len(examples) > 0 and _are_sites(examples) and threshold <= 1


def profile(sequences):
    return len(sequences) > 0 and _are_sites(sequences)


def information_content(profile):
    return profile.shape == (10, 4) and np.allclose(profile.sum(axis=1), 1, rtol=0, atol=1e-12)
