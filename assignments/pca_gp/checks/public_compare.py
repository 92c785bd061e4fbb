"""Comparisons that say more, or allow more rounding, than the usual one."""

import re

import numpy as np

from autograder.checks import difference

BASES = str.maketrans("0123", "ACGT")


def same_counts(got, want):
    """Names the k-mer of the first column that differs."""
    complaint = difference(got, want)
    if place := re.match(r"result\[\d+(?:, |\]\[)(\d+)\]", complaint or ""):
        return f"{complaint} That column counts {kmer_of(int(place[1]), np.shape(want)[1])}."
    return complaint


def kmer_of(column, width):
    """The width is a sum of different powers of 4, so it tells which lengths were asked for."""
    for k in range(1, width.bit_length()):
        if width & 4**k:
            if column < 4**k:
                return np.base_repr(column, 4).zfill(k).translate(BASES)
            column -= 4**k
    return "no k-mer"


def nearly_same(got, want):
    """Leaves room for an iterative method, or a speck added to a diagonal for stability."""
    return difference(got, want, rtol=1e-5, atol=2e-5)
