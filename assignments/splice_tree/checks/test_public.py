"""The checks that students see in full."""

from math import nan

import numpy as np
from public_figures import (
    curves_fault,
    logo_fault,
    require_curves_in_view,
    require_logo_in_view,
    require_named,
    steps_fault,
)
from public_text import text_fault
from public_trees import inner, is_inner, leaf, same_bits, same_entries, same_tree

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

SITES = ["AAAGGTAAGT", "CAAGGTAAGT", "GCAGGTAAGT", "TCAGGTGAGT"]
A, G, T = [1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]
PROFILE = np.array([[0.25] * 4, [0.5, 0.5, 0, 0], A, G, G, T, [0.75, 0, 0.25, 0], A, G, T])
BITS = np.array([0, 1, 2, 2, 2, 2, 1.1887218755, 2, 2, 2])


def totals(*values):
    names = ["tp", "fp", "tn", "fn", "accuracy", "sensitivity", "specificity", "precision"]
    return dict(zip(names, values, strict=True))


def same_unless_tied(got, want):
    """A failing call is tried again with fewer examples, on which questions may tie."""
    may_tie = is_inner(want) and want["pos"] + want["neg"] < len(POSITIVES + NEGATIVES)
    return None if may_tie else same_tree(got, want)


@check("answers.toml", points=0, problem=1)
def test_answers_readable(student):
    """Every answer is filled in and readable."""
    student.answers_are_readable()


@check("entropy", points=1, problem=3)
def test_entropy_examples(student):
    """Measures an even set, the handout's set and a pure set."""
    cases = [((4, 4), 1.0), ((3, 5), 0.9544340029), ((0, 3), 0.0), ((3, 0), 0.0)]
    student.expect_each(cases, compare=same_bits)


@check("information_gain", points=0, problem=3)
def test_gain_examples(student):
    """Measures three questions about the handout's example."""
    gains = {(9, "G"): 0.3475898814, (4, "G"): 0.2044340029, (5, "G"): 0.0}
    cases = [((POSITIVES, NEGATIVES, *question), gain) for question, gain in gains.items()]
    student.expect_each(cases, compare=same_bits)


@check("build_tree", points=0, problem=3)
def test_tree_example(student):
    """Grows the handout's tree."""
    student.expect(POSITIVES, NEGATIVES, None, 1, 0.0, returns=TREE, compare=same_unless_tied)


@check("build_tree", points=0, problem=3)
def test_tree_stopping_examples(student):
    """Stops by each of the rules, in the handout's example."""
    trees = {(0, 1, 0.0): leaf(3, 5), (1, 1, 0.0): STUMP, (None, 5, 0.0): TREE}
    trees |= {(None, 6, 0.0): STUMP, (None, 1, 0.5): leaf(3, 5)}
    cases = [((POSITIVES, NEGATIVES, *limits), tree) for limits, tree in trees.items()]
    cases += [((POSITIVES[:1], POSITIVES[:1], None, 1, 0.0), leaf(1, 1))]
    student.expect_each(cases, compare=same_unless_tied)


@check("format_tree", points=0, problem=3)
def test_format_example(student):
    """Writes out a tree of three questions."""
    student.satisfies([(LARGER_TREE,)], text_fault)


@check("profile", points=1, problem=4)
def test_profile_example(student, data, provided):
    """Gives the profile of the handout's four sites."""
    for name in data.texts:  # so that staff hear of a broken data file before the students do
        data.load(provided.read_sequences, name)
    student.expect(SITES, returns=PROFILE)


@check("information_content", points=1, problem=4)
def test_content_example(student):
    """Measures the handout's profile."""
    student.expect(PROFILE, returns=BITS, compare=same_bits)


@check("plot_logo", points=0, problem=4)
def test_logo_example(student):
    """Draws the logo of the handout's profile, with labels and a title."""
    plot = student.figure(PROFILE)
    assert not (fault := logo_fault(plot, PROFILE * BITS[:, None])), fault
    require_logo_in_view(plot, PROFILE * BITS[:, None])
    plot.require_labels()


@check("proportion", points=1, problem=5)
def test_proportion_examples(student):
    """Follows 10-mers down the handout's two trees."""
    student.expect_each([((STUMP, "CAACGTAAGT"), 0.6), ((STUMP, "CAAGGTAACT"), 0.0)])
    student.expect_each([((TREE, "CAACGTAAGT"), 0.0), ((TREE, "TTTGGTTTGA"), 1.0)])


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


@check("plot_thresholds", points=0, problem=5)
def test_thresholds_example(student):
    """Draws the curves of the handout's example, with labels, a title and a legend."""
    plot = student.figure(STUMP, POSITIVES, NEGATIVES)
    levels = {"sensitivity": [1, 0], "specificity": [0.6, 1]}
    assert not (fault := curves_fault(plot, [0, 0.6, 1], levels)), fault
    assert not (fault := steps_fault(plot, [0, 0.6, 1])), fault
    plot.require_labels()
    require_named(plot, [0, 0.6, 1], levels)
    require_curves_in_view(plot, [0, 0.6, 1], levels)
