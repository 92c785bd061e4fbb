"""The checks of splice_tree are fair: to ties, and to work with one mistake."""

from copy import deepcopy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.course.assignment import Assignment
from autograder.course.modules import Modules
from autograder.result import Status
from tests.support import COURSE, lost, said

NAME = "splice_tree"
ASSIGNMENT = Assignment(COURSE, NAME)
HELPERS = ("public_trees.py", "validation.py")
CHECKS = Modules({name: (ASSIGNMENT.checks / name).read_bytes() for name in HELPERS})
LOOPS = {
    path.name: path.read_text() for path in ASSIGNMENT.source.glob("correct/nested_loops/*.py")
}

# Few distinct sites, so that ties, repeats and both labels are common.
sites = st.lists(st.builds("AC{}GGT{}AG{}".format, *[st.sampled_from("ACG")] * 3), max_size=8)
calls = st.tuples(
    sites, sites, st.none() | st.integers(0, 3), st.integers(0, 6), st.sampled_from([0, 0.2, 1])
).filter(lambda call: call[0] or call[1])


@given(calls)
def test_trees_with_other_tie_breaks_are_valid(call):
    vectorised = (ASSIGNMENT.source / "correct/vectorised/id3.py").read_bytes()
    for solution in (ASSIGNMENT.solution.reference, Modules({"id3.py": vectorised})):
        assert CHECKS.tree_fault(solution.build_tree(*deepcopy(call)), *call) is None


@given(calls, st.data())
def test_any_damage_to_a_tree_is_found(call, data):
    tree = ASSIGNMENT.solution.reference.build_tree(*call)
    node = data.draw(st.sampled_from(list(CHECKS.nodes(tree))))
    key = data.draw(st.sampled_from(sorted(node)))
    if key in ("pos", "neg", "gain"):
        node[key] += 1 if key != "gain" else 1e-4
    else:
        del node[key]
    assert CHECKS.tree_fault(tree, *call)


def test_a_gain_within_rounding_of_min_gain_may_go_either_way():
    a, c = "AAAAGTAAAA", "CAAAGTAAAA"
    call = [a, c, c], [a, a, c, c, c, c], None, 1, 0.0
    split = CHECKS.inner(1, "A", 1e-16, CHECKS.leaf(1, 2), CHECKS.leaf(2, 4))
    assert CHECKS.tree_fault(split, *call) is None
    assert CHECKS.tree_fault(CHECKS.leaf(3, 6), *call) is None


SHOWS_ENTROPY = """
plain = format_tree
def format_tree(tree):
    print(entropy(tree["pos"], tree["neg"]))
    return plain(tree)
"""


@pytest.mark.parametrize(
    ("parts", "body"),
    [
        (("entropy", "proportion", "information_content"), "return 0"),
        (("information_gain", "evaluate"), "raise NotImplementedError"),
    ],
)
def test_a_broken_part_costs_only_itself(grade_changed, parts, body):
    append = {"id3.py": SHOWS_ENTROPY, "logo.py": ""}
    for part in parts:
        append[ASSIGNMENT.manifest.module_of[part]] += f"\ndef {part}(*given):\n    {body}\n"
    assert lost(grade_changed(NAME, append=append)) == set(parts)


def loops_with(*edits):
    files = dict(LOOPS)
    for file, old, new in edits:
        assert files[file].count(old) == 1
        files[file] = files[file].replace(old, new)
    return {name: text.encode() for name, text in files.items()}


@pytest.mark.parametrize(
    "mistakes",
    [
        {
            "one-level-too-deep": ("id3.py", "depth >= max_depth", "depth > max_depth"),
            "precision-for-specificity": ("id3.py", 'ity", r["tn"]', 'ity", r["tp"]'),
            "content-in-nats": ("logo.py", " / math.log(2)", ""),
        },
        {
            "stops-at-min-examples": ("id3.py", "< min_examples", "<= min_examples"),
            "walk-positions-from-zero": ("id3.py", 'tree["position"] - 1', 'tree["position"]'),
            "counts-for-frequencies": ("logo.py", " / len(seqs)", ""),
        },
        {
            "splits-at-min-gain": (
                "id3.py",
                "not best[0] > min_gain",
                "best[0] < min_gain or len(set(pos + neg)) == 1",
            )
        },
    ],
)
def test_a_mistake_in_another_style_gets_its_hint(grade_changed, mistakes):
    result = grade_changed(NAME, replace=loops_with(*mistakes.values()))
    assert {row.mistake for row in result.rows if row.hint} == set(mistakes)
    assert lost(result) == {m.target for m in ASSIGNMENT.solution.mistakes if m.name in mistakes}


def test_unlisted_mistakes_get_a_small_call_and_no_known_ones_hint(grade_changed):
    files = loops_with(
        ("id3.py", 'for c in "ACGT"', 'for c in "AC"'),
        ("id3.py", 'r["fp"] + r["fn"]', 'r["fp"]'),
        ("logo.py", "/ len(seqs)", "/ (len(seqs) + 1)"),
    )
    result = grade_changed(NAME, replace=files)
    assert lost(result) == {"build_tree", "evaluate", "profile"}
    assert not {row.mistake for row in result.rows if row.mistake}
    assert 'build_tree(["GAAGGTAAGT"], ["AAAGGTAAGT", "CAAGGTAAGT"], None' in said(result)


def reference_with(old, new):
    source = ASSIGNMENT.solution.files["id3.py"].decode()
    assert source.count(old) == 1
    return {"id3.py": source.replace(old, new).encode()}


@pytest.mark.parametrize("empty", ["None", "{}"])
def test_a_leaf_may_have_empty_branches(grade_changed, empty):
    files = reference_with("node: Tree = {", f"node: Tree = {{'yes': {empty}, 'no': {empty}, ")
    result = grade_changed(NAME, replace=files)
    assert not lost(result) and not said(result, "build_tree").strip()


@pytest.mark.parametrize(
    ("old", "new", "mistake"),
    [
        (
            "max_depth == 0",
            "(max_depth := 5 if max_depth is None else max_depth) == 0",
            "no-limit-is-a-limit",
        ),
        (
            "max_depth == 0",
            "(max_depth := 23 if max_depth is None else max_depth) == 0",
            "no-limit-is-a-limit",
        ),
        ("min_gain + ROUNDING", "(min_gain or 0.01)", "small-gains-ignored"),
        ("min_gain + ROUNDING", "min_gain + 1e-4", "small-gains-ignored"),
    ],
)
def test_a_limit_that_was_not_asked_for_is_found(grade_changed, old, new, mistake):
    result = grade_changed(NAME, replace=reference_with(old, new))
    assert lost(result) == {"build_tree"}
    assert {row.mistake for row in result.rows if row.hint} == {mistake}


def test_the_allowance_for_rounding_may_be_used_in_full(grade_changed):
    assert not lost(grade_changed(NAME, replace=reference_with("= 1e-12", "= 1e-6")))


def test_a_tie_break_is_not_shown_as_the_fault(grade_changed):
    files = reference_with('"gain": gain,', '"gain": round(gain, 4),')
    files["id3.py"] = files["id3.py"].replace(b"max(gains,", b"max(reversed(gains),")
    result = grade_changed(NAME, replace=files)
    messages = [row.message for row in result.rows if row.status is Status.FAILED]
    assert messages and all("gain" in m.partition("First ")[2].splitlines()[0] for m in messages)


def test_a_text_that_leaves_out_deep_nodes_is_found(grade_changed):
    shortened = """
whole = format_tree
def format_tree(tree):
    return "\\n".join(line for line in whole(tree).splitlines() if not line.startswith(" " * 22))
"""
    assert lost(grade_changed(NAME, append={"id3.py": shortened})) == {"format_tree"}
