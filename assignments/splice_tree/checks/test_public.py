"""The checks that students see in full."""

from functools import partial
from math import nan

import numpy as np
from public_figures import (
    curves_fault,
    logo_fault,
    require_curves_in_view,
    require_logo_in_view,
    require_named,
    steps_fault,
    suspect_other_names,
    suspect_whole_heights,
)
from public_text import text_fault
from public_trees import has_pure_leaves, inner, leaf, same_bits, same_entries, same_tree

from autograder.checks import check

POSITIVES = ["CAAGGTAAGT", "CAAGGTAAGT", "CAAGGTGAGT"]
NEGATIVES = ["CAACGTAAGT", "CAATGTAAGT", "CAAGGTAAAT", "CAAGGTAACT", "CAAGGTAATT"]
TREE = inner(9, "G", 0.3475898814, inner(4, "G", 0.9709505945, leaf(3, 0), leaf(0, 2)), leaf(0, 3))
STUMP = inner(9, "G", 0.3475898814, leaf(3, 2), leaf(0, 3))
LARGER_TREE = inner(
    9,
    "G",
    0.0874694092,
    inner(4, "T", 0.1690683148, leaf(12, 31), leaf(56, 17)),
    inner(7, "A", 0.1276970582, leaf(23, 19), leaf(14, 95)),
)
# A question about each position that can vary.
QUESTIONS = [(1, "G"), (2, "T"), (3, "C"), (4, "A"), (7, "T"), (8, "C"), (9, "A"), (10, "G")]
# At positions 7 and 8, these differ in ways that take two questions to tell.
FORK_POSITIVES = [f"CAAGGT{pair}GT" for pair in ("AA", "AC", "GA", "GA", "GA")]
FORK_NEGATIVES = [f"CAAGGT{pair}GT" for pair in ("AG", "AT", "CA", "CC", "CC", "GC")]

SITES = ["AAAGGTAAGT", "CAAGGTAAGT", "GCAGGTAAGT", "TCAGGTGAGT"]
A, G, T = [1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]
PROFILE = np.array([[0.25] * 4, [0.5, 0.5, 0, 0], A, G, G, T, [0.75, 0, 0.25, 0], A, G, T])
BITS = np.array([0, 1, 2, 2, 2, 2, 1.1887218755, 2, 2, 2])


def totals(*values):
    names = ["tp", "fp", "tn", "fn", "accuracy", "sensitivity", "specificity", "precision"]
    return dict(zip(names, values, strict=True))


def sites(position, bases, like="CAAGGTAAGT"):
    """A 10-mer for each of the bases, which stands at the position. The rest is `like`."""
    return [like[: position - 1] + base + like[position:] for base in bases]


def lone_positive(position, base):
    """One positive that has the base at the position, and two negatives that have others."""
    return sites(position, base), sites(position, "ACGT".replace(base, "")[:2])


@check("answers.toml", points=0, problem=1)
def test_answers_readable(student):
    """Every answer is filled in and readable."""
    student.answers_are_readable()


@check("entropy", points=1, problem=3)
def test_entropy_examples(student):
    """Measures even, uneven, pure and nearly pure sets."""
    cases = [((4, 4), 1.0), ((3, 5), 0.9544340029), ((0, 3), 0.0), ((3, 0), 0.0)]
    student.expect_each([*cases, ((999, 1), 0.0114077577)], compare=same_bits)


@check("information_gain", points=0, problem=3)
def test_gain_examples(student):
    """Measures three questions about the handout's example, and one with two mixed branches."""
    gains = {(9, "G"): 0.3475898814, (4, "G"): 0.2044340029, (5, "G"): 0.0}
    cases = [((POSITIVES, NEGATIVES, *question), gain) for question, gain in gains.items()]
    cases.append(((FORK_POSITIVES, FORK_NEGATIVES, 8, "A"), 0.3113233929))
    student.expect_each(cases, compare=same_bits)


@check("information_gain", points=0, problem=3)
def test_gain_ends(student):
    """Reads the first and the last position, and handles a missing class or branch."""
    cases = [((*lone_positive(*question), *question), 0.9182958341) for question in QUESTIONS]
    cases += [((POSITIVES, [], 7, "A"), 0.0), (([], NEGATIVES, 4, "G"), 0.0)]
    cases += [((POSITIVES, NEGATIVES, 1, "T"), 0.0)]
    student.expect_each(cases, compare=same_bits)


# No two questions tie in the examples for build_tree, so each has just one right tree.
@check("build_tree", points=0, problem=3)
def test_tree_example(student):
    """Grows the handout's tree."""
    student.expect(POSITIVES, NEGATIVES, None, 1, 0.0, returns=TREE, compare=same_tree)


@check("build_tree", points=0, problem=3)
def test_tree_questions(student):
    """Asks about any position and any base, and about one position twice."""
    for question in QUESTIONS:
        tree = inner(*question, 0.9182958341, leaf(1, 0), leaf(0, 2))
        student.expect(*lone_positive(*question), None, 1, 0.0, returns=tree, compare=same_tree)
    tree = inner(8, "A", 0.3112781245, leaf(4, 0), inner(8, "C", 1.0, leaf(2, 0), leaf(0, 2)))
    arguments = sites(8, "AAAACC"), sites(8, "GT"), None, 1, 0.0
    student.expect(*arguments, returns=tree, compare=same_tree)


@check("build_tree", points=0, problem=3)
def test_tree_stopping_examples(student):
    """Stops by each of the rules, in the handout's example."""
    trees = {(0, 1, 0.0): leaf(3, 5), (1, 1, 0.0): STUMP, (None, 5, 0.0): TREE}
    trees |= {(None, 6, 0.0): STUMP, (None, 9, 0.0): leaf(3, 5), (None, 1, 0.5): leaf(3, 5)}
    cases = [((POSITIVES, NEGATIVES, *limits), tree) for limits, tree in trees.items()]
    cases += [((POSITIVES[:1], POSITIVES[:1], None, 1, 0.0), leaf(1, 1))]
    cases += [((POSITIVES, [], None, 1, 0.0), leaf(3, 0))]
    cases += [(([], NEGATIVES, None, 1, 0.0), leaf(0, 5))]
    student.expect_each(cases, compare=same_tree)


@check("build_tree", points=0, problem=3)
def test_tree_stopping_below(student):
    """Keeps to the rules in both branches, below the root."""
    yes = inner(7, "C", 0.7219280949, leaf(0, 1), leaf(4, 0))
    no = inner(7, "A", 0.1908745046, leaf(1, 2), leaf(0, 3))
    branches = {(2, 1, 0.0): (yes, no), (None, 6, 0.0): (leaf(4, 1), no)}
    branches |= {(None, 1, 0.25): (yes, leaf(1, 5)), (2, 3, 0.0): (yes, no)}
    for limits, both in branches.items():
        tree = inner(8, "A", 0.3113233929, *both)
        student.expect(FORK_POSITIVES, FORK_NEGATIVES, *limits, returns=tree, compare=same_tree)


@check("build_tree", points=0, problem=3)
def test_tree_gain_examples(student):
    """Stops at a gain that only equals min_gain, and goes on at a small one above it."""
    slight = inner(2, "A", 0.0014910804, leaf(5, 6), leaf(6, 6))
    cases = [
        ((sites(2, "AA"), sites(2, "CG"), None, 1, 1.0), leaf(2, 2)),
        ((sites(2, "AC"), sites(2, "AC"), None, 1, 0.0), leaf(2, 2)),
        ((sites(2, "AAAAACCCGGG"), sites(2, "AAAAAACCCGGG"), 1, 1, 0.0), slight),
    ]
    student.expect_each(cases, compare=same_tree)


@check("build_tree", points=0, problem=3, after="test_tree_questions")
def test_tree_without_limit(student):
    """With no limit, goes on until every leaf is pure, even at a depth of 16."""
    plain = "TTTTGTTTTT"
    positives = [each for position, _ in QUESTIONS for each in sites(position, "AC", plain)]
    negatives = [plain, *(sites(position, "G", plain)[0] for position, _ in QUESTIONS)]
    deep_enough = partial(student.call, positives, negatives, 40, 1, 0.0)
    student.suspect("no-limit-is-a-limit", lambda: has_pure_leaves(deep_enough()))
    assert has_pure_leaves(student.call(positives, negatives, None, 1, 0.0)), (
        "no 10-mer here has both labels, so every leaf should be pure."
    )


@check("format_tree", points=0, problem=3)
def test_format_example(student):
    """Writes out a tree of three questions, one of four levels, and a single leaf."""
    deeper = inner(10, "C", 0.0310265, leaf(9, 2), inner(1, "A", 0.0052, LARGER_TREE, leaf(0, 4)))
    student.satisfies([(LARGER_TREE,), (deeper,), (leaf(7, 2),)], text_fault)


@check("profile", points=1, problem=4)
def test_profile_example(student, data, provided):
    """Gives the profile of the handout's four sites, and of three with a repeat."""
    for name in data.texts:  # so that staff hear of a broken data file before the students do
        data.load(provided.read_sequences, name)
    student.expect(SITES, returns=PROFILE)
    thirds = np.array([[0, 1, 0, 0], A, A, G, G, T, [2 / 3, 0, 1 / 3, 0], A, G, T])
    student.expect(POSITIVES, returns=thirds)


@check("information_content", points=1, problem=4)
def test_content_example(student):
    """Measures the handout's profile, and one with uneven first rows."""
    student.expect(PROFILE, returns=BITS, compare=same_bits)
    uneven = np.array([[0.1, 0.2, 0.3, 0.4], [0.7, 0, 0.1, 0.2], *PROFILE[2:]])
    student.expect(uneven, returns=np.r_[0.1535606553, 0.8432203506, BITS[2:]], compare=same_bits)


@check("plot_logo", points=0, problem=4)
def test_logo_example(student):
    """Draws the handout's logo, and one with a stack of three, with labels and a title."""
    plot = student.figure(PROFILE)
    student.suspect("letters-as-frequencies", lambda: not logo_fault(plot, PROFILE))
    suspect_whole_heights(student, plot, PROFILE, BITS[:, None])
    assert not (fault := logo_fault(plot, PROFILE * BITS[:, None])), fault
    three, bits = np.array([[0.3, 0, 0.3, 0.4], *PROFILE[1:]]), np.array([0.429, *BITS[1:]])
    assert not (fault := logo_fault(student.figure(three), three * bits[:, None])), fault
    require_logo_in_view(plot, PROFILE * BITS[:, None])
    plot.require_labels()


@check("proportion", points=1, problem=5)
def test_proportion_examples(student):
    """Follows 10-mers down the handout's two trees, a deeper one, and a single leaf."""
    student.expect_each([((STUMP, "CAACGTAAGT"), 0.6), ((STUMP, "CAAGGTAACT"), 0.0)])
    student.expect_each([((TREE, "CAACGTAAGT"), 0.0), ((TREE, "TTTGGTTTGA"), 1.0)])
    ends = inner(10, "T", 0.02, inner(1, "G", 0.01, leaf(1, 6), LARGER_TREE), leaf(2, 9))
    shares = {"CAAGGTAAGA": 2 / 11, "GAAGGTAAGT": 1 / 7, "CAAGGTCACT": 14 / 109}
    student.expect_each([((ends, sequence), share) for sequence, share in shares.items()])
    student.expect(leaf(1, 4), "CAAGGTAAGT", returns=0.2)


@check("evaluate", points=0, problem=5)
def test_evaluate_examples(student):
    """Gives the handout's totals at T = 0.5, and where T equals a leaf's P."""
    results = {
        0.5: totals(3, 2, 3, 0, 0.75, 1, 0.6, 0.6),
        0.0: totals(3, 2, 3, 0, 0.75, 1, 0.6, 0.6),
        1.0: totals(0, 0, 5, 3, 0.625, 0, 1, nan),
    }
    cases = [((STUMP, POSITIVES, NEGATIVES, t), result) for t, result in results.items()]
    student.expect_each(cases, compare=same_entries)


@check("evaluate", points=0, problem=5)
def test_evaluate_uneven(student):
    """Tells the four counts and the four measures apart, and handles a missing class."""
    positives, negatives = sites(9, "GGGGA"), sites(9, "GGACT")
    cases = [
        ((STUMP, positives, negatives, 0.3), totals(4, 2, 3, 1, 0.7, 0.8, 0.6, 2 / 3)),
        ((STUMP, [], negatives, 0.3), totals(0, 2, 3, 0, 0.6, nan, 0.6, 0)),
        ((STUMP, positives, [], 0.3), totals(4, 0, 0, 1, 0.8, 0.8, nan, 1)),
    ]
    student.expect_each(cases, compare=same_entries)


@check("plot_thresholds", points=0, problem=5)
def test_thresholds_example(student):
    """Draws the curves of the handout's example, with labels, a title and a legend."""
    plot = student.figure(STUMP, POSITIVES, NEGATIVES)
    levels = {"sensitivity": [1, 0], "specificity": [0.6, 1]}
    levels |= {"precision": [0.6, nan], "accuracy": [0.75, 0.625]}  # if they are drawn
    swapped = {"sensitivity": [0.4, 0], "specificity": [0, 1]}
    student.suspect("classes-swapped-in-plot", lambda: not curves_fault(plot, [0, 0.6, 1], swapped))
    assert not (fault := curves_fault(plot, [0, 0.6, 1], levels)), fault
    assert not (fault := steps_fault(plot, [0, 0.6, 1])), fault
    plot.require_labels()
    suspect_other_names(student, plot, [0, 0.6, 1], levels)
    require_named(plot, [0, 0.6, 1], levels)
    require_curves_in_view(plot, [0, 0.6, 1], levels)
