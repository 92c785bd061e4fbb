"""Finding what a tree's text puts beside the wrong node.

The layout is free, so a text is refused only if it follows one pattern at every node, and that
pattern gives some node what belongs to another.
"""

import re
from functools import lru_cache

from public_trees import BRANCHES, is_inner, nodes

NUMBER = re.compile(r"(?<!\d)\d*\.\d+(?:[eE][-+]?\d+)?|\d+")
BASE = re.compile(r"(?<![A-Za-z])[ACGT](?![A-Za-z])")
OF_PARENT = re.compile(r"parent|from|via|above|prev|incoming", re.IGNORECASE)
CLASSES = ("pos", "neg")


@lru_cache(maxsize=500)  # most texts round the same gains in the same ways
def stands_for(number, gain):
    """Right to its last decimal, and to two at least: round(0.203, 2) prints as 0.2."""
    mantissa, _, exponent = number.lower().partition("e")
    decimals = len(mantissa.partition(".")[2]) - int(exponent[:4] or 0)
    return abs(float(number) - gain) < 10.0 ** -min(max(decimals, 2), 6)


def misplaced(text, tree):
    every = list(nodes(tree))
    owners = {node[name]: node for node in every for name in CLASSES}
    if len(owners) < 2 * len(every):
        return None  # a count does not tell which node is meant
    counts = [match for match in NUMBER.finditer(text) if float(match[0]) in owners]
    cuts = [0, *(edge for match in counts for edge in match.span()), len(text)]
    gaps = [text[start:end] for start, end in zip(cuts[::2], cuts[1::2], strict=True)]
    holders = [owners[float(match[0])] for match in counts]
    questions = list(filter(is_inner, every))
    is_placed = {}
    for key in ("gain", "position", "base"):
        values = {node[key] for node in questions}
        readings = list(_readings([_given(gap, key, values) for gap in gaps], holders))
        wrong = [[n for n in questions if n[key] not in r.get(id(n), ())] for r in readings]
        is_placed[key] = not all(wrong)
        for taken, lacking in zip(readings, wrong, strict=True):
            if not is_placed[key] and _is_regular(taken, key, questions):
                return _fault(lacking[0], key, min(taken[id(lacking[0])]))
    if fault := _counts_mixed(text, owners):
        return fault
    return None if is_placed["gain"] else _gains_handed_down(text, questions, owners)


def _given(part, key, values):
    """Those of these gains, positions or bases that this part of the text has."""
    if key == "base":
        return values.intersection(BASE.findall(part))
    if key == "gain" and "." not in part:
        return set()
    numbers = NUMBER.findall(part)
    if key == "position":
        return {v for n in map(float, numbers) for v in values if n == v}
    return {v for n in numbers if "." in n for v in values if stands_for(n, v)}


def _readings(given, holders):
    """What each node gets if values between two counts go with the first, and with the second."""
    for takers in ([None, *holders], [*holders, None]):
        taken = {}
        for taker, values in zip(takers, given, strict=True):
            if values:
                taken.setdefault(id(taker), set()).update(values)
        yield taken


def _is_regular(taken, key, questions):
    """In a layout that puts values on the branches, or after the subtrees, leaves get some too."""
    return (
        taken.keys() == set(map(id, questions))
        and set().union(*taken.values()) == {node[key] for node in questions}
        # A depth can pass for a position, and a T for true.
        and (key == "gain" or all(len(values) == 1 for values in taken.values()))
    )


def _counts_mixed(text, owners):
    """Each line that has counts has one of each class, but not of one node."""
    lines = map(NUMBER.findall, text.splitlines())
    rows = [row for line in lines if (row := [n for n in map(float, line) if n in owners])]
    if all(sorted(owners[n]["pos"] == n for n in row) == [False, True] for row in rows):
        for first, second in rows:
            if owners[first] is not owners[second]:
                return (
                    f"The text puts two nodes' counts, {first:g} and {second:g}, beside each other."
                )
    return None


def _gains_handed_down(text, questions, owners):
    """Below the root, each question is followed on its line by its parent's gain alone."""

    def inherits(node, parent):
        lines = [
            line for line in text.splitlines() if node["pos"] in map(float, NUMBER.findall(line))
        ]
        if len(lines) != 1 or OF_PARENT.search(line := lines[0]):
            return False
        numbers = {float(match[0]): match.end() for match in NUMBER.finditer(line)}
        if numbers.keys() & owners != {node["pos"], node["neg"]}:
            return False
        if _given(line, "position", {node["position"], parent["position"]}) != {node["position"]}:
            return False
        parts = line, line[numbers[node["position"]] :]
        gains = {node["gain"], parent["gain"]}
        return all(_given(part, "gain", gains) == {parent["gain"]} for part in parts)

    pairs = [(node[b], node) for node in questions for b in BRANCHES if is_inner(node[b])]
    if all(inherits(*pair) for pair in pairs):
        return _fault(pairs[0][0], "gain", pairs[0][1]["gain"])
    return None


def _fault(node, key, value):
    found, own = (f"{each:.2f}" if key == "gain" else each for each in (value, node[key]))
    return (
        f"The text puts another node's {key}, {found}, beside {node['pos']} positives and "
        f"{node['neg']} negatives. The node with those counts has {key} {own}."
    )
