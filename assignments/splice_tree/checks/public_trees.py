"""Writing trees down, and reading the ones that come back."""

import numpy as np

from autograder.checks import difference

BITS = 1e-6  # two amounts of information that are this close are the same
BRANCHES = ("yes", "no")


def leaf(pos, neg):
    return {"pos": pos, "neg": neg}


def inner(position, base, gain, yes, no):
    counts = leaf(yes["pos"] + no["pos"], yes["neg"] + no["neg"])
    return counts | {"position": position, "base": base, "gain": gain, "yes": yes, "no": no}


def is_inner(node):
    """As in the provided scripts, a leaf may have empty branches, such as None or {}."""
    return any(isinstance(child, np.ndarray) or child for child in map(node.get, BRANCHES))


def nodes(tree):
    yield tree
    for branch in BRANCHES if is_inner(tree) else ():
        yield from nodes(tree[branch])


def has_pure_leaves(tree):
    if isinstance(tree, dict) and is_inner(tree):
        return all(has_pure_leaves(tree.get(branch)) for branch in BRANCHES)
    return any(not same_entries(tree, {label: 0}) for label in ("pos", "neg"))


def same_bits(got, want):
    return difference(got, want, atol=BITS)


def same_entries(got, want):
    """A dict may have keys of the student's own as well."""
    if isinstance(got, dict):
        got = {key: got[key] for key in want if key in got}
    return difference(got, want)


def same_tree(got, want):
    return _other_shape(got, want) or difference(_without_extras(got), want, atol=BITS)


def _other_shape(got, want, place="result"):
    """A leaf where a question is due, or the reverse, below questions that are right."""
    if not isinstance(got, dict) or same_entries(got, leaf(*map(want.get, ("pos", "neg")))):
        return None
    if not is_inner(want):
        return f"{place} asks a question, but should be a leaf." if is_inner(got) else None
    if not is_inner(got) and not got.get("position"):
        return f"{place} is a leaf, but should ask “is position {want['position']} {want['base']}?”"
    if same_entries(got, {key: want[key] for key in ("position", "base")}):
        return None
    faults = (_other_shape(got.get(key), want[key], f'{place}["{key}"]') for key in BRANCHES)
    return next(filter(None, faults), None)


def _without_extras(node):
    if not isinstance(node, dict):
        return node
    keys = ("pos", "neg", *(("position", "base", "gain", *BRANCHES) if is_inner(node) else ()))
    return {key: _without_extras(node[key]) for key in keys if key in node}
