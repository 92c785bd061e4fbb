"""Comparisons that say more than the usual one, or treat small errors otherwise."""

import re
from contextlib import suppress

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


def nearly_same_unrounded(got, want):
    return nearly_same(got, want) or rounding(got, want)


def same_unrounded(got, want):
    return difference(got, want) or rounding(got, want)


def rounding(got, want):
    """Rounding can hide inside a tolerance, but no other error ends every value at six places."""
    with suppress(TypeError, ValueError):  # a mistaken `want` need not be numbers
        got, want = (np.asarray(each, complex).real.ravel() for each in (got, want))
        errors = abs(got - want)
        if np.array_equal(got, got.round(6)) and errors.max() > 1e-9:
            at = errors.argmax()
            return f"the result is rounded: it has {got[at]} for {want[at]:.12g}."
    return None
