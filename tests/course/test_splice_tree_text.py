"""format_tree's text is right in the handout's layout, and only if it says what the tree says."""

import re
from copy import deepcopy

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from autograder.course.assignment import Assignment
from autograder.course.modules import Modules
from tests.support import COURSE

ASSIGNMENT = Assignment(COURSE, "splice_tree")
HELPERS = ("public_trees.py", "public_text.py")
CHECKS = Modules({name: (ASSIGNMENT.checks / name).read_bytes() for name in HELPERS})
inner, leaf, format_tree = CHECKS.inner, CHECKS.leaf, ASSIGNMENT.solution.reference.format_tree
TREE = inner(9, "G", 0.34759, inner(4, "G", 0.97095, leaf(3, 0), leaf(0, 2)), leaf(0, 3))
TEXT = format_tree(TREE)

trees = st.recursive(
    st.builds(leaf, st.integers(0, 30), st.integers(0, 30)),
    lambda below: st.builds(
        inner, st.integers(1, 10), st.sampled_from("ACGT"), st.floats(0, 1), below, below
    ),
    max_leaves=8,
)


def test_the_handout_shows_what_the_reference_writes():
    assert f"```text\n{TEXT}\n```" in (ASSIGNMENT.source / "handout.md").read_text()


@given(trees, st.data())
def test_spacing_capitals_branch_words_and_their_order_are_free(tree, data):
    def one_of(*options):
        return data.draw(st.sampled_from(options))

    words = one_of({"yes": "yes", "no": "no"}, {"yes": "match", "no": "mismatch"})
    gap, colon, decimals = one_of("", " ", " \t"), one_of("", ":"), one_of(".2f", ".5f", ".3e", "")

    def lines(node, start):
        parts = [start, "[", node["pos"], "+", node["neg"], "-", "]"]
        if "gain" in node:
            parts += ["position", node["position"], "=", node["base"], "?"]
            parts += ["gain", format(node["gain"], decimals)]
        yield gap.join(map(str, parts))
        if "gain" in node:
            for branch in one_of(("yes", "no"), ("no", "yes")):
                yield from lines(node[branch], gap + words[branch] + colon)

    text = one_of("\n", "\r\n", "\n\n").join(lines(tree, ""))
    assert CHECKS.text_fault(one_of(str, str.upper, str.lower)(text), tree) is None


@given(trees, st.data())
def test_any_changed_value_is_found(tree, data):
    changed = deepcopy(tree)
    node = data.draw(st.sampled_from(list(CHECKS.nodes(changed))))
    key = data.draw(st.sampled_from(sorted(node.keys() - {"yes", "no"})))
    if key == "base":
        node[key] = "C" if node[key] == "A" else "A"
    else:
        node[key] += 0.011 if key == "gain" else 1
    assert CHECKS.text_fault(format_tree(changed), tree)


@given(trees, st.data())
def test_a_line_that_is_left_out_or_repeated_is_found(tree, data):
    lines = format_tree(tree).splitlines()
    at = data.draw(st.integers(0, len(lines) - 1))
    for changed in (lines[:at] + lines[at + 1 :], lines[: at + 1] + lines[at:]):
        assert CHECKS.text_fault("\n".join(changed), tree)


@given(trees, st.data())
def test_two_leaves_that_change_places_are_found(tree, data):
    changed = deepcopy(tree)
    leaves = st.sampled_from([node for node in CHECKS.nodes(changed) if "gain" not in node])
    first, second = data.draw(leaves), data.draw(leaves)
    assume(first != second)
    for key in ("pos", "neg"):
        first[key], second[key] = second[key], first[key]
    assert CHECKS.text_fault(format_tree(changed), tree)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "ends before the root"),
        ("My tree\n" + TEXT, 'Line 1, "My tree", could not be read. The layout is'),
        (TEXT.replace("[0+ 2-]", "(0, 2)"), 'Line 4, "no  (0, 2)", could not be read'),
        (TEXT.replace("[3+ 5-]", f"[{'3' * 5000}+ 5-]"), "could not be read"),
        ("yes " + TEXT, "is the root"),
        (TEXT.replace("no ", "yes"), "stands where the no branch of the node [3+ 2-] should be"),
        (re.sub("yes|no", "", TEXT), "does not start with yes or no"),
        (TEXT.replace("0.35", "0.3"), 'should read "[3+ 5-] position 9 = G? gain 0.35"'),
        (TEXT.replace(" position 4 = G? gain 0.97", ""), 'should read "[3+ 2-] position 4'),
        (TEXT + " position 1 = A? gain 0.00", 'should read "[0+ 3-]"'),
        (TEXT.rpartition("\n")[0], "ends before the no branch of the node [3+ 5-]"),
    ],
    ids=lambda text: text[:20],
)
def test_a_wrong_text_is_told_the_cause(text, cause):
    assert cause in CHECKS.text_fault(text, TREE)
