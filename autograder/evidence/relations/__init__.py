"""How wrong values relate to the right ones, where that is the same in every failing case."""

from collections.abc import Sequence

from autograder.checks.calls import Call
from autograder.evidence.elements import (
    ENOUGH_WEIGHT,
    WHOLE,
    Element,
    Pair,
    Relation,
    elements_of,
    weight_of,
)
from autograder.evidence.observations import Observation
from autograder.evidence.relations.arithmetic import changed_numbers, scaled_or_moved
from autograder.evidence.relations.arrangement import partly_right, rearranged

MUCH = 0.25  # of the calls. With so many right, the fault is in a special case and not the formula


def wrong_values(seen: Sequence[Observation]) -> list[Observation]:
    """The cases that returned a wrong value, the smallest first, as those are quick to try."""
    return sorted((each for each in seen if each.complaint), key=lambda s: len(s.call.packed[0]))


def relations_in(seen: Sequence[Observation]) -> dict[Element, Relation | None]:
    """That of the whole value; or else each wrong element, with its relation if it has one."""
    wrong = wrong_values(seen)
    if not wrong or any(isinstance(each.expected, Call) for each in wrong):  # many values are right
        return {}
    whole, elements = _relation(WHOLE, seen), elements_of(wrong)
    all_in_elements = all(any(element.is_wrong(each) for element in elements) for each in wrong)
    if (whole and (whole.is_slip or isinstance(wrong[0].expected, dict))) or not all_in_elements:
        return {WHOLE: whole}
    return {each: _relation(each, seen) for each in elements if any(map(each.is_wrong, wrong))}


def _relation(element: Element, seen: Sequence[Observation]) -> Relation | None:
    """The first that holds wherever the element is wrong, and is no coincidence. Slips go first."""
    pairs = [Pair(each, element) for each in wrong_values(seen) if element.is_wrong(each)]
    if weight_of(pair.got for pair in pairs) <= 1:
        return None
    # A call is right only if it is so in every check, as each may look at another aspect.
    calls = {each.call.packed: each for each in seen if not each.call.is_derived}
    wrong = {each.call.packed for each in seen if each.reply.failure or element.is_wrong(each)}
    right = [Pair(calls[call], element) for call in calls if call not in wrong]
    kinds = rearranged, changed_numbers, scaled_or_moved, partly_right
    relations = (relation for kind in kinds for relation in kind(pairs))
    for relation in sorted(relations, key=lambda each: not each.is_slip):
        if all(map(relation.holds, pairs)):
            # A slip may leave a value right, as a factor does 0.
            against = [pair for pair in right if not (relation.is_slip and relation.holds(pair))]
            is_telling = weight_of((pair.want for pair in pairs), relation.fitted) >= ENOUGH_WEIGHT
            if is_telling and len(against) < MUCH * len(calls):
                return relation
    return None
