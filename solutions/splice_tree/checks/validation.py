"""Whether ID3 could have grown a tree. Any attribute of the best gain is right."""

import math
from collections import Counter
from functools import cache, lru_cache

from public_trees import BITS, BRANCHES, inner, is_inner

from autograder.checks import as_number, difference, show


@cache
def _disorder(pos, neg):
    """The entropy, times the number of examples."""
    return sum(count * math.log2((pos + neg) / count) for count in (pos, neg) if count)


def gain_of(pos, neg, yes_pos, yes_neg):
    left = _disorder(yes_pos, yes_neg) + _disorder(pos - yes_pos, neg - yes_neg)
    return max(0.0, (_disorder(pos, neg) - left) / (pos + neg))


def asking(position, base, yes, no):
    """An inner node with its true gain."""
    node = inner(position, base, None, yes, no)
    return node | {"gain": gain_of(node["pos"], node["neg"], yes["pos"], yes["neg"])}


@lru_cache(maxsize=500)  # every student meets the same examples
def _gains(positives, negatives):
    pos, neg = (
        Counter(pair for s in each for pair in enumerate(s, 1)) for each in (positives, negatives)
    )
    questions = [(position, base) for position in range(1, 11) for base in "ACGT"]
    return {q: gain_of(len(positives), len(negatives), pos[q], neg[q]) for q in questions}


def tree_fault(
    tree, positives, negatives, max_depth, min_examples, min_gain, *, judges_gain=True, may_ask=None
):
    """The first thing that is wrong, from the root down, or None.

    `may_ask(question, above)` narrows the questions, given those that were asked further up.
    """

    def reason_to_stop(pos, neg, depth):
        if not (pos and neg):
            return "it is pure"
        if depth == max_depth:
            return f"it lies at depth {depth}, which is max_depth"
        return f"it has only {pos + neg} examples" if pos + neg < min_examples else None

    def visit(node, positives, negatives, path, above):
        place = "result" + "".join(f'["{branch}"]' for branch in path) if path else "the root"
        pos, neg = len(positives), len(negatives)
        assert isinstance(node, dict), difference(node, {}, place=place if path else "the result")
        _require_keys(node, ("pos", "neg"), place)
        assert not difference([node["pos"], node["neg"]], [pos, neg]), (
            f"{place} has the counts {show(node['pos'], 30)} and {show(node['neg'], 30)}, but "
            f"the examples that reach it are {pos} positive and {neg} negative."
        )
        if stop := reason_to_stop(pos, neg, len(path)):
            assert not is_inner(node), f"{place} should be a leaf, as {stop}."
            return
        gains = _gains(tuple(positives), tuple(negatives))
        best = max((q for q in gains if not may_ask or may_ask(q, above)), key=gains.get)
        offer = f"{_in_words(best)} gains {gains[best]:.6g}"
        if not is_inner(node):
            assert gains[best] < min_gain + BITS, (
                f"{place} is a leaf, but no rule stops it: it lies at depth {len(path)}, has "
                f"{pos} positive and {neg} negative examples, and {offer}."
            )
            return
        (position, base), gain = _question(node, gains, place)
        assert not may_ask or may_ask((position, base), above), f"{place} may not ask that."
        # Rounding may carry a gain over min_gain, but an even set's gain is free of it.
        is_above = gains[best] > min_gain - BITS and (
            pos != neg or gain > min_gain or gains[best] > min_gain
        )
        assert is_above, (
            f"{place} should be a leaf, as no gain is above min_gain: at best, {offer}."
        )
        true, asked = gains[position, base], _in_words((position, base))
        assert true > gains[best] - BITS, (
            f"{place} asks {asked}, which gains {true:.6g}, but {offer}."
        )
        assert abs(gain - true) < 2 * BITS or not judges_gain, (
            f"{place} has the gain {gain:.6g}, but {asked} gains {true:.6g}."
        )
        for branch in BRANCHES:
            reaching = (
                [s for s in each if (s[position - 1] == base) == (branch == "yes")]
                for each in (positives, negatives)
            )
            visit(node[branch], *reaching, [*path, branch], [*above, (position, base)])

    try:
        visit(tree, positives, negatives, [], [])
    except AssertionError as error:
        return f"First fault: {error}"
    return None


def _require_keys(node, keys, place):
    for key in keys:
        assert key in node, f'{place} has no key "{key}".'


def _question(node, gains, place):
    _require_keys(node, ("position", "base", "gain", *BRANCHES), place)
    position, base = as_number(node["position"], f"the position of {place}"), node["base"]
    assert isinstance(base, str) and (position, base) in gains, (
        f"{place} asks about position {position:g} and base {show(base, 30)}. "
        f'Positions are 1 to 10, and bases are "A", "C", "G" and "T".'
    )
    return (int(position), base), as_number(node["gain"], f"the gain of {place}")


def _in_words(question):
    return "“is position {} {}?”".format(*question)
