"""Recognising a mistake in build_tree, whatever the tie-breaks: the trees obey other rules."""

from functools import partial

from other_inputs import ANY_DEPTH, site
from public_trees import BITS, BRANCHES, is_inner, nodes
from validation import asking, tree_fault

ARGUMENTS = ("positives", "negatives", "max_depth", "min_examples", "min_gain")


def changed(name, change):
    return lambda call: call | {name: call[name] if call[name] is None else change(call[name])}


def at_each_question(change):
    def mended(node):
        if not is_inner(node):
            return node
        node = node | {branch: mended(node[branch]) for branch in BRANCHES}
        return node | change(node)

    return changed("tree", mended)


def without_repeats(call):
    return call | {name: sorted(set(call[name])) for name in ARGUMENTS[:2]}


def depth_of(node):
    return 1 + max(depth_of(node[branch]) for branch in BRANCHES) if is_inner(node) else 0


def with_a_limit_for_none(call):
    # Nobody takes less than 3 for no limit, so a shallower tree has stopped for another reason.
    limit = max(3, depth_of(call["tree"]))
    return call | {"max_depth": limit} if call["max_depth"] is None else call


def with_more_gain_needed(call):
    """Up to 0.01 more, as far as the questions that the tree does ask allow."""
    asked = [node["gain"] - BITS / 2 for node in nodes(call["tree"]) if is_inner(node)]
    return call | {"min_gain": max(call["min_gain"], min([call["min_gain"] + 0.01, *asked]))}


def asking_only(may_ask):
    return lambda call: call | {"may_ask": may_ask}


def with_true_gain(is_excused):
    def change(node):
        true = asking(None, None, node["yes"], node["no"])["gain"]
        return {"gain": true} if is_excused(node["gain"], true) else {}

    return at_each_question(change)


def is_rounded(gain, true):
    return any(gain == round(true, digits) for digits in range(1, 6))


# For each mistake, the change that would make its trees right.
EXCUSES = {
    "one-level-too-deep": changed("max_depth", lambda depth: depth + 1),
    "root-at-depth-one": changed("max_depth", lambda depth: max(0, depth - 1)),
    "depth-zero-is-no-limit": changed("max_depth", lambda depth: depth or None),
    "no-limit-is-a-limit": with_a_limit_for_none,
    "small-gains-ignored": with_more_gain_needed,
    "stops-at-min-examples": changed("min_examples", lambda count: count + 1),
    "splits-at-min-gain": changed("min_gain", lambda gain: gain - BITS / 2),
    "tree-positions-from-zero": at_each_question(lambda node: {"position": node["position"] + 1}),
    "branches-swapped": at_each_question(lambda node: {"yes": node["no"], "no": node["yes"]}),
    "tree-drops-repeats": without_repeats,
    "depth-ignored": changed("max_depth", lambda depth: None),
    "depth-not-counted": changed("max_depth", lambda depth: None if depth else 0),
    "min-examples-ignored": changed("min_examples", lambda count: 1),
    "min-gain-ignored": changed("min_gain", lambda gain: 0),
    "first-position-never-asked": asking_only(lambda question, above: question[0] != 1),
    "last-position-never-asked": asking_only(lambda question, above: question[0] != 10),
    "last-position-is-zero": at_each_question(lambda node: {"position": node["position"] or 10}),
    "position-asked-once": asking_only(lambda question, above: question[0] not in dict(above)),
    "gain-rounded": with_true_gain(is_rounded),
    "last-gain-stored": with_true_gain(
        lambda gain, true: gain == 0 or (0 < gain < true and not is_rounded(gain, true))
    ),
}


def varying(position, *groups):
    return [[site(**{f"p{position}": base}) for base in bases] for bases in groups]


# Many mistakes can cost a tree one question. These examples show whether it is never asked:
# for each mistake, the depth that its trees stop at, and the sets.
NEVER_ASKED = {
    "first-position-never-asked": (0, [varying(1, "A", "GT"), varying(1, "T", "AC")]),
    "last-position-never-asked": (0, [varying(10, "A", "GT"), varying(10, "T", "AC")]),
    "position-asked-once": (1, [varying(3, "AC", "GT")]),
}


def never_asks(student, mistake):
    depth, sets = NEVER_ASKED.get(mistake, (0, []))
    return all(depth_of(student.call(*each, ANY_DEPTH, 1, 0.0)) == depth for each in sets)


def require_valid_trees(student, cases, judges_gain=False):
    """The gain that a node stores has a check of its own, so that a slip there costs once."""
    seen = []

    def fault(tree, *arguments):
        call = dict(zip(ARGUMENTS, arguments, strict=True), tree=tree, judges_gain=judges_gain)
        seen.append((call, found := tree_fault(**call)))
        return found

    def explains(mistake):
        wrong = [call for call, found in seen if found]
        calls = (*wrong[-1:], *(call for call, _ in seen))
        is_excused = wrong and not any(tree_fault(**EXCUSES[mistake](call)) for call in calls)
        # A question whose branches are both None reads as a leaf, but it did not stop by a rule.
        parts = (node for call in calls for node in nodes(call["tree"]))
        is_whole = is_excused and all(is_inner(node) or not node.get("base") for node in parts)
        return is_whole and never_asks(student, mistake)

    for mistake in EXCUSES:
        student.suspect(mistake, partial(explains, mistake))
    student.satisfies(cases, fault)
