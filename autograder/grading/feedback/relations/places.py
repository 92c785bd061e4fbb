"""Relations that say where the wrong values are, and not what they are."""

from collections.abc import Iterator, Sequence

import numpy as np

from autograder.checks.compare import numeric
from autograder.grading.feedback.relations.pairs import (
    ENOUGH_EVIDENCE,
    Pair,
    Relation,
    evidence,
    same,
)


def partly_right(pairs: Sequence[Pair]) -> Iterator[Relation]:
    """These are easy to meet by chance, so the part that is right has to be telling."""
    tables = [(numeric(pair.got), numeric(pair.want)) for pair in pairs]
    alike = [(a, b) for a, b in tables if a is not None and b is not None and a.shape == b.shape]
    if len(alike) < len(pairs) or not all(want.ndim and want.size for _, want in alike):
        return
    got, want = alike[-1]  # the largest
    is_filled = np.count_nonzero(got) >= np.count_nonzero(want) / 3
    if is_filled and evidence(np.unique(a) for a, _ in alike) > 2 * ENOUGH_EVIDENCE:
        yield Relation(
            "Wherever your result is wrong, it is 0, and the rest is right. Is every place filled "
            "in? Look at where each loop starts and ends, and at what is indented under it.",
            lambda p: same(p.got, np.where(numeric(p.got) == 0, 0, p.want)),
            is_slip=True,
            is_exact=False,
        )
    if evidence(b[0] for _, b in alike) >= 2 * ENOUGH_EVIDENCE and not same(got[-1], got[0]):
        yield Relation(
            "The first item or row of your result is always right, and later ones are not. Does "
            "one pass of a loop leave something behind that changes the next?",
            lambda p: same(p.got[0], p.want[0]),
            is_slip=True,
            is_exact=False,
        )
