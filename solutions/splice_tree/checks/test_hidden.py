"""The checks that use other inputs than the handout's."""

import numpy as np
from other_inputs import (
    ANY_DEPTH,
    ANY_GAIN,
    CHAIN,
    DECOYS,
    DEEP,
    DONORS,
    FORK,
    STUMP,
    TREE,
    distinct,
    eighths,
    fly,
    one_change,
    site,
    zigzag,
)
from public_figures import (
    MEASURES,
    curves_fault,
    has_heights,
    logo_fault,
    require_curves_in_view,
    require_logo_in_view,
    require_named,
    right_stacks,
    shows_measure,
    steps_fault,
    suspect_other_names,
    suspect_whole_heights,
)
from public_text import names_every_node, text_fault
from public_trees import is_inner, leaf, nodes, same_bits, same_entries
from tree_hints import require_valid_trees
from validation import asking

from autograder.checks import check


@check("answers.toml", points=1, problem=1)
def test_1a_base(student):
    """1a, the attributes that name the base."""
    student.answers_are_right("p1a_base")


@check("answers.toml", points=1, problem=1)
def test_1a_equals(student):
    """1a, the attributes that ask for one base."""
    student.answers_are_right("p1a_equals")


@check("answers.toml", points=2, problem=1)
def test_1a_subset(student):
    """1a, the attributes that ask for a set of bases."""
    student.answers_are_right("p1a_subset")


@check("answers.toml", points=1, problem=1)
def test_1b_base(student):
    """1b, the leaves with attributes that name the base."""
    student.answers_are_right("p1b_base")


@check("answers.toml", points=1, problem=1)
def test_1b_others(student):
    """1b, the leaves with the other two kinds."""
    student.answers_are_right("p1b_equals", "p1b_subset")


@check("entropy", points=3, problem=3)
def test_entropy_mixed(student):
    """Measures other sets."""
    student.agrees([(1, 2), (7, 1), (1, 1), (13, 29), (640, 85), (1, 4000)], compare=same_bits)


@check("entropy", points=1, problem=3)
def test_entropy_pure(student):
    """Tells pure sets from nearly pure ones."""
    student.agrees([(1, 0), (0, 1), (250, 0), (0, 17), (250, 1), (1, 90)], compare=same_bits)


@check("information_gain", points=4, problem=3)
def test_gain_other(student, rng):
    """Measures questions about other sites."""
    questions = [(9, "G"), (1, "A"), (10, "T"), (3, "C"), (7, "A"), (4, "G"), (2, "T"), (8, "A")]
    sets = [list(map(distinct, fly(rng, *sizes))) for sizes in ((14, 23), (21, 12))]
    cases = [(*sets[n % 2], *question) for n, question in enumerate(questions)]
    student.agrees(cases, compare=same_bits)


@check("information_gain", points=3, problem=3)
def test_gain_edges(student):
    """Handles repeats, empty branches and a missing class."""
    a, t = site(p2="A"), site(p2="T")
    cases = [([a, a, a, t], [a, t, t], 2, "A"), ([a], [t], 2, "T"), ([a, a], [a], 2, "A")]
    cases += [([a, t], [t], *question) for question in ((2, "G"), (5, "G"))]
    cases += [([t], [a, t], 6, "A"), ([t], [a, t], 6, "T"), ([a, t, t], [a, a, a, t], 2, "T")]
    student.agrees([*cases, ([a, t], [], 2, "A"), ([], [a, t], 2, "T")], compare=same_bits)


@check("build_tree", points=5, problem=3)
def test_tree_splits(student, rng):
    """Asks a best question at every node, for other sites."""
    ends = [site(p1="T"), site(p10="A"), site(p10="G")], [site(), site(p10="T"), site(p1="A")]
    sets = [ends, *(list(map(distinct, fly(rng, *sizes))) for sizes in ((8, 4), (15, 30)))]
    require_valid_trees(student, [(*each, ANY_DEPTH, 1, ANY_GAIN) for each in sets])


@check("build_tree", points=2, problem=3)
def test_tree_stored_gain(student):
    """Stores the gain of each node's own question."""
    a, g = site(p7="A"), site(p7="G")
    sets = [(DONORS[:6], DECOYS[:12]), ([a] * 5 + [g] * 6, [a] * 6 + [g] * 7)]
    require_valid_trees(student, [(*each, ANY_DEPTH, 1, 0.0) for each in sets], judges_gain=True)


@check("build_tree", points=2.5, problem=3)
def test_tree_depth(student):
    """Stops at max_depth, and only there."""
    donors = [site(p2="A"), site(p3="G"), site(p4="A"), site(p7="T"), site(p8="A"), site(p9="G")]
    cases = [(donors, [site()], depth, 1, ANY_GAIN) for depth in (1, 2, 0, 3, 5, None)]
    real = distinct(DONORS[:40]), distinct(DECOYS[:90])
    require_valid_trees(student, [*cases, (*real, 2, 1, ANY_GAIN)])


@check("build_tree", points=2, problem=3)
def test_tree_examples(student):
    """Stops below min_examples, and only there."""
    sets = [site(p2="A"), site(p3="G"), site(p7="T")], [site(p4="A"), site(p4="G"), site(p4="T")]
    cases = [(*sets, ANY_DEPTH, count, ANY_GAIN) for count in (7, 6, 5, 4, 2)]
    lopsided = [site(p8="G")], [site(), site(p1="A"), site(p9="T")]
    cases += [(*each, ANY_DEPTH, 4, ANY_GAIN) for each in (lopsided, lopsided[::-1])]
    # The rule also has to hold in both branches below the root: each of them needs a question.
    require_valid_trees(student, cases + [(*FORK, ANY_DEPTH, n, ANY_GAIN) for n in (6, 5)])


@check("build_tree", points=2, problem=3)
def test_tree_gain(student):
    """Stops where no gain is above min_gain, and only there."""
    # Each question alone tells nothing about these, though two together would tell all.
    crossed = [site(p3="A", p8="A"), site()], [site(p3="A"), site(p8="A")]
    real = distinct(DONORS[40:80]), distinct(DECOYS[90:170])
    cases = [(*crossed, ANY_DEPTH, 1, 0.0), ([site(p7="G")], [site()], ANY_DEPTH, 1, 1.0)]
    require_valid_trees(student, cases + [(*real, ANY_DEPTH, 1, g) for g in (0.6, 0.25, 0.15)])


@check("build_tree", points=2.5, problem=3)
def test_tree_edges(student):
    """Runs to the end, through repeats, 10-mers with both labels, tiny gains and great depth."""
    a, c, g, t = (site(p7=base) for base in "ACGT")
    sets = [([a, a, g], [c, t, t]), ([a, g], []), ([], [c]), ([a], [a]), ([a, a, g], [a, g, g, t])]
    sets += [(DONORS[:8] + DECOYS[:2], DECOYS[:9] + DONORS[:1] * 2)]
    sets += [([a] * 5 + [g] * 6, [a] * 6 + [g] * 7)]  # a gain of 0.00004
    sets += [([site(), *one_change("AT")], one_change("GT"))]  # 24 deep, the most that can be
    require_valid_trees(student, [(*each, None, 1, 0.0) for each in sets])


def require_texts(student, trees):
    """A text that tells the whole tree, but not as the handout asks, is a slip."""
    with student.slip(keeps=0.5):
        student.satisfies([(tree,) for tree in trees], text_fault)
    run = student.run(trees[1])
    lines = run.value if isinstance(run.value, list) else [run.value, run.printed]
    fault = text_fault(run.value, trees[1])
    assert not fault or names_every_node("\n".join(map(str, lines)), trees[1]), fault


@check("format_tree", points=2, problem=3)
def test_format_small(student):
    """Writes out a single leaf, and a tree of one question."""
    require_texts(student, [leaf(38, 21), STUMP])


@check("format_tree", points=3, problem=3)
def test_format_large(student):
    """Writes out deeper trees."""
    require_texts(student, [DEEP, TREE, CHAIN, zigzag(11)])


@check("profile", points=2, problem=4)
def test_profile_other(student, rng):
    """Gives the profiles of other sites."""
    student.agrees([(distinct(sites),) for sites in (*fly(rng, 7, 60), *fly(rng, 10, 4))])


@check("profile", points=1, problem=4)
def test_profile_edges(student):
    """Handles one site, and repeats."""
    student.agrees([(DONORS[:1],), (DONORS[:1] * 3 + DECOYS[:2],), (DECOYS[:3] * 2,)])


@check("information_content", points=3, problem=4)
def test_content_other(student, reference, rng):
    """Measures other profiles."""
    sets = DONORS, DECOYS[:50], DONORS[:3], DECOYS[:7]
    tables = [eighths(rng), eighths(rng), *map(reference.profile, sets)]
    student.agrees([(table,) for table in tables], compare=same_bits)


def require_logo_of(student, reference, table):
    plot, bits = student.figure(table), reference.information_content(table)[:, None]
    student.suspect("letters-as-frequencies", lambda: not logo_fault(plot, table))
    suspect_whole_heights(student, plot, table, bits)
    fault = logo_fault(plot, table * bits)
    if fault:
        has_right_letters = has_heights(plot, table * bits)  # though not in their places
        assert has_right_letters or right_stacks(plot, table * bits) >= 8, fault
        with student.slip(keeps=0.75 if has_right_letters else 0.5):
            raise AssertionError(fault)
    return plot


@check("plot_logo", points=4, problem=4)
def test_logo_letters(student, reference):
    """Stacks letters of the right heights, for other sites."""
    sites = [site(p2=mixed, p8=even) for mixed, even in zip("ACCTTTTT", "ACGT" * 2, strict=True)]
    require_logo_of(student, reference, reference.profile(sites))
    require_logo_of(student, reference, reference.profile(DONORS))


@check("plot_logo", points=1, problem=4, after="test_logo_letters")
def test_logo_labels(student, reference, data, provided):
    """Labels the axes of a logo, gives it a title, and hides nothing of the script's."""
    table = reference.profile(data.load(provided.read_sequences, "training_positives.txt"))
    heights = table * reference.information_content(table)[:, None]
    plot = require_logo_of(student, reference, table)
    plot.require_labels()
    require_logo_in_view(plot, heights)


@check("proportion", points=3, problem=5)
def test_proportion_other(student, rng):
    """Follows other sites down other trees."""
    ends = [site(), site(p10="T"), site(p9="G"), site(p1="A", p9="G")]
    chain = [site(p7="A"), site(), site(p3="A"), site(p3="A", p7="G"), site(p3="A", p4="T", p7="G")]
    cases = [(tree, each) for tree in (STUMP, TREE) for each in ends] + [(leaf(2, 7), site())]
    cases += [(DEEP, each) for sites in fly(rng, 3, 3) for each in sites]
    student.agrees(cases + [(CHAIN, each) for each in chain])


def same_counts(got, want):
    return same_entries(got, {key: want[key] for key in ("tp", "fp", "tn", "fn")})


def same_measures(got, want):
    return same_entries(got, {key: want[key] for key in MEASURES})


def evaluations(rng):
    few, many = (list(map(distinct, fly(rng, *sizes))) for sizes in ((13, 22), (24, 15)))
    return [(STUMP, *few, 0.5), (TREE, *many, 0.2), (TREE, *few, 0.7)]


@check("evaluate", points=2, problem=5)
def test_evaluate_counts(student, rng):
    """Counts the calls on other sites, at several thresholds."""
    student.agrees(evaluations(rng), compare=same_counts)


@check("evaluate", points=2, problem=5)
def test_evaluate_measures(student, rng):
    """Works out the four measures for other sites."""
    student.agrees(evaluations(rng), compare=same_measures)


@check("evaluate", points=1.5, problem=5)
def test_evaluate_ties(student):
    """Handles repeats, and a P that equals the threshold."""
    tree, a, c = asking(2, "A", leaf(3, 1), leaf(1, 1)), site(p2="A"), site()
    cases = [(tree, [a, a, c], [a, c, c, c], threshold) for threshold in (0.5, 0.25)]
    cases += [(asking(2, "A", leaf(3, 1), leaf(0, 4)), [a, c], [c, c, a], 0.0)]
    cases += [(asking(2, "A", leaf(4, 0), leaf(1, 3)), [a, c, a], [c, a], 1.0)]
    student.agrees(cases, compare=same_counts)


@check("evaluate", points=1.5, problem=5)
def test_evaluate_empty(student):
    """Gives NaN for each 0/0, and only for those."""
    t, c = site(p10="T"), site()
    sets = [([t, c], [c], 0.9), ([], [t, c], 0.5), ([t, c], [], 0.5), ([c], [t], 0.5)]
    student.agrees([(STUMP, *each) for each in sets], compare=same_entries)


def edges_of(tree):
    """The ends of T's range, and each T at which the tree's calls change."""
    shares = [n["pos"] / (n["pos"] + n["neg"]) for n in nodes(tree) if not is_inner(n)]
    return [0, *sorted(shares), 1]


def require_curves_of(student, reference, tree, sites, positives, negatives):
    """`sites` has one for each leaf, and the two counts say how often it is in each class."""
    sets = [np.repeat(sites, counts).tolist() for counts in (positives, negatives)]
    edges = edges_of(tree)

    def levels(positives, negatives):
        results = [reference.evaluate(tree, positives, negatives, t + 1e-9) for t in edges[:-1]]
        return {name: [result[name] for result in results] for name in MEASURES}

    plot = student.figure(tree, *sets)
    if fault := curves_fault(plot, edges, levels(*sets)):
        is_swapped = not curves_fault(plot, edges, levels(*sets[::-1]))
        right = [name for name in MEASURES[:2] if shows_measure(plot, edges, levels(*sets)[name])]
        assert is_swapped or right, fault
        student.suspect("classes-swapped-in-plot", lambda: is_swapped)
        with student.slip(keeps=0.75 if is_swapped else 0.5):
            raise AssertionError(fault)
    return plot, edges, levels(*sets)


@check("plot_thresholds", points=3, problem=5)
def test_thresholds_curves(student, reference):
    """Draws sensitivity and specificity over T, for another tree and other sites."""
    sites = [site(), site(p1="A", p9="G"), site(p10="T"), site(p9="G")]
    require_curves_of(student, reference, TREE, sites, [1, 1, 2, 3], [4, 2, 2, 1])


@check("plot_thresholds", points=1, problem=5, after="test_thresholds_curves")
def test_thresholds_labels(student, reference):
    """Takes T from 0 to 1 in small steps, all in view, with labels, a title and a legend."""
    sites = [site(), site(p10="T")]
    plot, edges, levels = require_curves_of(student, reference, STUMP, sites, [1, 3], [4, 1])
    assert not (fault := steps_fault(plot, edges)), fault
    plot.require_labels()
    suspect_other_names(student, plot, edges, levels)
    require_named(plot, edges, levels)
    require_curves_in_view(plot, edges, levels)
