"""format_tree may use any layout, but must keep what it writes with the right node."""

import json
import pprint
import textwrap
from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.course.assignment import Assignment
from autograder.course.modules import Modules
from tests.support import COURSE

ASSIGNMENT = Assignment(COURSE, "splice_tree")
HELPERS = ("public_trees.py", "public_places.py", "public_text.py", "validation.py")
CHECKS = Modules({name: (ASSIGNMENT.checks / name).read_bytes() for name in HELPERS})
ask, leaf = CHECKS.asking, CHECKS.leaf
EVEN = ask(
    9, "G", ask(1, "A", leaf(25, 44), leaf(93, 14)), ask(10, "T", leaf(47, 29), leaf(17, 112))
)
DEEP = ask(8, "C", leaf(13, 75), ask(2, "T", ask(7, "A", leaf(64, 19), leaf(22, 41)), leaf(97, 11)))


def laid_out(node, inner, leaf, name="root", depth=0):
    total = node["pos"] + node["neg"]
    values = node | {"name": name, "depth": depth, "n": total, "p": node["pos"] / total}
    values["h"] = ASSIGNMENT.reference.entropy(node["pos"], node["neg"])
    if "yes" not in node:
        return leaf.format(**values)
    below = {b: laid_out(node[b], inner, leaf, b, depth + 1) for b in ("yes", "no")}
    return inner.format(**values | below)


def template(inner, leaf="{pos}+ {neg}-"):
    return lambda tree: laid_out(tree, inner, leaf)


def table(tree):
    rows, queue = ["id branch pos neg position base gain"], [("root", tree)]
    for number, (name, node) in enumerate(queue):
        cells = [node.get(key, "-") for key in ("pos", "neg", "position", "base", "gain")]
        rows.append(" ".join(map(str, [f"#{number + 200}", name, *cells])))
        queue += [(b, node[b]) for b in ("yes", "no") if b in node]
    return "\n".join(rows)


def two_sections(tree):
    counts = template("{pos} {neg}\nT: {yes}\nF: {no}")(tree)
    return counts + "\n" + template("{position}={base} {gain:.2f}\n{yes}{no}", "")(tree)


def by_level(tree):
    lines, level = [], [tree]
    while level:
        lines.append("   ".join(f"{node['pos']}/{node['neg']}" for node in level))
        asked = [node for node in level if "yes" in node]
        lines.append("   ".join(f"{n['position']}{n['base']} {n['gain']:.2f}" for n in asked))
        lines.append("   ".join("yes no" for _ in asked))
        level = [node[b] for node in asked for b in ("yes", "no")]
    return "\n".join(lines)


PLAIN = template(
    "[{pos}+ {neg}-] position {position} = {base}? gain {gain:.2f}\nyes {yes}\nno {no}"
)
READABLE = [
    PLAIN,
    template("gain {gain:.3f} for {position}{base} on {pos}/{neg}\nno: {no}\nyes: {yes}"),
    template("({pos},{neg} {position}={base} {gain} yes {yes} no {no})", "({pos},{neg})"),
    template("{pos} pos\n{neg} neg\nis {position} {base}\n{gain:.2e}\nyes\n{yes}\nno\n{no}"),
    template("{no}\n{name} {pos}:{neg} {position}{base} {gain:.4f}\n{yes}", "{name} {pos}:{neg}"),
    template("{pos}+ {neg}- H={h:.2f} {position}={base} {gain:.2f}\nyes {yes}\nno {no}"),
    lambda tree: json.dumps(tree, indent=2),
    table,
]
# Here a gain stands, rightly, next to the counts of another node.
OTHERS = [
    template(
        "{pos}+ {neg}-\n{position}={base} ({gain:.2f}) {yes}\n{position}!={base} ({gain:.2f}) {no}"
    ),
    template("{yes} if {position}={base} {gain:.2f}\n{no} if not, {gain:.2f}\n{pos}+ {neg}-"),
    template(
        "{pos}+ {neg}- {position}={base}\nyes, gain {gain:.2f}: {yes}\nno, gain {gain:.2f}: {no}"
    ),
    template("{pos}+ {neg}- {position}={base} (yes {yes}, no {no}) gain {gain:.2f}"),
    two_sections,
    by_level,
    pprint.pformat,
]


@pytest.mark.parametrize("tree", [EVEN, DEEP])
@pytest.mark.parametrize("layout", READABLE + OTHERS)
def test_a_right_text_passes(layout, tree):
    assert CHECKS.text_fault(layout(tree), tree) is None


PARTS = ["{pos}+", "{neg}-", "at {position}", "is {base}", "gain {gain:.2f}"]
PARTS += ["yes ( {yes} )", "no ( {no} )"]
EXTRAS = ["depth {depth}", "n={n}", "P={p:.2f}", "{p:.0%}", "H={h:.2f}"]


@settings(max_examples=400)
@given(st.sampled_from([EVEN, DEEP]), st.lists(st.sampled_from(EXTRAS), unique=True), st.data())
def test_no_order_of_the_parts_is_taken_for_a_misplacement(tree, extras, data):
    repeats = data.draw(st.lists(st.sampled_from(PARTS[:5]), max_size=2))
    parts = data.draw(st.permutations(PARTS + extras + repeats))
    parts = [part + data.draw(st.sampled_from(" \n")) for part in parts]
    own = [part for part in parts if part[:-1] in PARTS[:2] + extras]
    text = laid_out(tree, "".join(parts), "".join(own))
    if width := data.draw(st.just(0) | st.integers(20, 100)):
        text = textwrap.fill(text, width)
    assert CHECKS.misplaced(text, tree) is None


def moved(tree, keys, step, among=CHECKS.is_inner):
    changed = deepcopy(tree)
    old, new = (list(filter(among, CHECKS.nodes(each))) for each in (tree, changed))
    for node, other in zip(new, step(old), strict=True):
        node |= {key: other[key] for key in keys}
    return changed


@pytest.mark.parametrize("keys", [["gain"], ["pos", "neg"], ["position", "base"], ["base"]])
@pytest.mark.parametrize("layout", READABLE)
def test_what_stands_by_the_wrong_node_is_found(layout, keys):
    for tree in (EVEN, DEEP):
        for order in ((0, 2, 1), (1, 2, 0), (2, 0, 1), (2, 1, 0), (1, 0, 2)):
            wrong = moved(tree, keys, lambda old, order=order: [old[i] for i in order])
            assert CHECKS.text_fault(layout(wrong), tree), order


def test_counts_of_two_nodes_on_one_line_are_found():
    wrong = moved(EVEN, ["neg"], lambda old: old[::-1], among=lambda node: "yes" not in node)
    assert "two nodes' counts, 25 and 112" in CHECKS.text_fault(PLAIN(wrong), EVEN)


def test_leaves_under_the_other_answer_are_found():
    wrong = moved(
        EVEN, ["pos", "neg"], lambda old: [old[i ^ 1] for i in range(4)], lambda n: "yes" not in n
    )
    assert "under the other answer" in CHECKS.text_fault(PLAIN(wrong), EVEN)


@pytest.mark.parametrize(("word", "is_wrong"), [("gain", True), ("parent's gain", False)])
def test_a_gain_that_is_handed_down_must_say_so(word, is_wrong):
    def lines(node, name="root", gain=0):
        question = f"{node['position']}={node['base']}?" if "yes" in node else ""
        yield f"{name} {node['pos']}+ {node['neg']}- {question} {word} {gain:.2f}"
        for branch in ("yes", "no") if question else ():
            yield from lines(node[branch], branch, node["gain"])

    for tree in (EVEN, DEEP):
        assert bool(CHECKS.text_fault("\n".join(lines(tree)), tree)) == is_wrong


def outline(counts, yes="yes ", no="no "):
    question = " position {position} = {base}? gain {gain:.2f}"
    return template(f"{counts}{question}\n{yes}{{yes}}\n{no}{{no}}", counts)


@pytest.mark.parametrize("tree", [EVEN, DEEP])
@pytest.mark.parametrize(
    "layout",
    [
        outline("[{neg}- {pos}+]"),
        outline("-{neg}+{pos}"),
        outline("+{pos}-{neg}"),
        outline("+ {neg} neg - {pos} pos"),
        outline("y={pos} n={neg} P={p:.2f}"),
        outline("{pos} (n={n}) {neg} (p={p:.2f})"),
        outline("{pos}p {neg}n", "y ", "n "),
        outline("{neg}/{pos}", "Y:", "N:"),
        outline("n: {neg}, p: {pos}", "y: ", "n: "),
        outline("{pos}+ {neg}-", "", "no "),
        outline("no. of sites: {pos}+ {neg}-", "then\n", "else\n"),
    ],
)
def test_marks_of_classes_and_branches_are_not_confused(layout, tree):
    assert CHECKS.text_fault(layout(tree), tree) is None


@pytest.mark.parametrize("tree", [EVEN, DEEP])
@pytest.mark.parametrize(
    ("layout", "cause"),
    [
        (outline("[{neg}+ {pos}-]"), "calls the positives negative"),
        (outline("[+{neg}, -{pos}]"), "calls the positives negative"),
        (outline("p={neg} n={pos}"), "calls the positives negative"),
        (outline("({pos}p, {neg}n)", "", ""), "which branch is yes"),
        (outline("(p: {pos}, n: {neg})", "", ""), "which branch is yes"),
        (outline("{pos}+ {neg}- n={n}", no="yes "), "which branch is yes"),
        (outline("{pos}+ {neg}-", yes="no "), "both branches no"),
    ],
)
def test_wrong_marks_are_found(layout, cause, tree):
    assert cause in CHECKS.text_fault(layout(tree), tree)


@pytest.mark.parametrize("tree", [EVEN, DEEP])
@pytest.mark.parametrize(
    ("key", "is_right"),
    [
        ("Under each question, the first child is yes and the second is no.", True),
        ("The yes branch comes first.", True),
        ("upper = Y\nlower = N", True),
        ("Children: yes, then no", True),
        ("The first child is no and the second is yes.", False),
        ("Decision tree, from the top", False),
    ],
)
def test_a_key_may_name_the_branches_once_for_all(key, is_right, tree):
    bare = outline("[{pos}+ {neg}-]", "", "")(tree)
    for text in (f"{key}\n{bare}", f"{bare}\n{key}"):
        assert (CHECKS.text_fault(text, tree) is None) == is_right
