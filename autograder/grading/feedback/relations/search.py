"""Finding the one relation that holds in every failing case, and is no coincidence."""

from collections.abc import Iterator, Sequence
from itertools import chain

from autograder.checks.calls import Call
from autograder.grading.cases import Observation
from autograder.grading.feedback.relations.arithmetic import changed_numbers, scaled_or_moved
from autograder.grading.feedback.relations.arrangement import rearranged
from autograder.grading.feedback.relations.pairs import (
    ENOUGH_EVIDENCE,
    WHOLE,
    Pair,
    Piece,
    Relation,
    evidence,
    pieces_of,
)
from autograder.grading.feedback.relations.places import partly_right


def wrong_values(seen: Sequence[Observation]) -> list[Observation]:
    """The cases that returned a wrong value, the smallest first, as those are quick to try."""
    wrong = (each for each in seen if WHOLE.is_wrong(each))
    return sorted(wrong, key=lambda each: len(each.call.packed[0]))


def find_relation(pairs: Sequence[Pair], only_slips: bool = False) -> Relation | None:
    kinds = rearranged, changed_numbers, scaled_or_moved, partly_right
    for relation in chain.from_iterable(kind(pairs) for kind in kinds):
        if (relation.is_slip or not only_slips) and all(map(relation.holds, pairs)):
            of_right = evidence((pair.want for pair in pairs), relation.fitted)
            if of_right >= ENOUGH_EVIDENCE and evidence(pair.got for pair in pairs) > 1:
                return relation
    return None


def relations_in(
    seen: Sequence[Observation], only_slips: bool = False
) -> Iterator[tuple[Piece, Relation | None]]:
    """That of the whole value; or else each wrong piece, with its relation if it has one."""
    if not (wrong := wrong_values(seen)):
        return
    if any(isinstance(each.expected, Call) for each in wrong):  # many values are right
        yield WHOLE, None
        return
    whole = find_relation([Pair(each, WHOLE, each.expected) for each in wrong], only_slips)
    pieces = pieces_of(wrong)
    all_in_pieces = all(any(piece.is_wrong(each) for piece in pieces) for each in wrong)
    if (whole and (whole.is_slip or isinstance(wrong[0].expected, dict))) or not all_in_pieces:
        yield WHOLE, whole
        return
    for piece in pieces:
        if pairs := [Pair(each, piece, each.expected) for each in wrong if piece.is_wrong(each)]:
            yield piece, find_relation(pairs, only_slips)
