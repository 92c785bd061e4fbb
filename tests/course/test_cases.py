"""The checks' cases are many and varied, treat mirror images alike, and mislead nobody."""

from functools import cache

import pytest

from autograder.evidence.observations import Raised
from autograder.result import Status
from autograder.sandbox.connection import Reply
from autograder.submission.locating import locate
from tests.course.test_unlisted_mistakes import graded, share
from tests.support import SHIPPED


@pytest.fixture(scope="module")
def cases_of(grader_of, perfect):
    """cases_of(name): by function, each of its checks that has cases, with those."""

    @cache
    def cases(name):
        grader, found = grader_of(name), {}
        with grader.judged(locate(grader.assignment, perfect(name))) as judging:
            for each in judging.in_order:
                if each.cases:
                    found.setdefault(each.check.target, []).append((each.check, each.cases))
        return found

    return cases


def accepts(case, value):
    return value is not Raised and not case.expectation.judge(case.call, Reply(value)).complaint


def beyond_trivial(cases):
    """How many of them the best constant, or the best argument handed back, gets wrong."""
    constants = [[each.reply.value] * len(cases) for each in cases]
    arguments = zip(*(each.call.values for each in cases), strict=False)
    return len(cases) - max(sum(map(accepts, cases, tried)) for tried in (*constants, *arguments))


@pytest.mark.parametrize("name", SHIPPED)
def test_no_trivial_function_comes_near_passing(cases_of, name):
    for function, checks in cases_of(name).items():
        assert beyond_trivial([case for _, seen in checks for case in seen]) >= 6, function
        assert not [c.name for c, seen in checks if c.hidden and not beyond_trivial(seen)]


@pytest.mark.parametrize("name", SHIPPED)
def test_a_slip_that_fails_a_check_without_points_fails_a_hidden_one(cases_of, grader_of, name):
    values = grader_of(name).values

    def fails(slip, cases):
        return not all(accepts(case, values.mistaken(slip, case.call)) for case in cases)

    for function, checks in cases_of(name).items():
        free = [case for check, seen in checks if not check.points for case in seen]
        hidden = [case for check, seen in checks if check.hidden for case in seen]
        slips = values.typical(function) if free else []
        assert not [each.source for each in slips if not fails(each, hidden) and fails(each, free)]


LABELS_THAT_STICK = """scores, labels = np.zeros((len(X_test), 2)), np.zeros(len(X_test), int)
        for row in range(len(X_test)):
            scores[row] = np.where(X_test[row, kept], theta[:, kept], 1 - theta[:, kept]).prod(1)
            scores *= prior
            labels[scores[:, 1] > scores[:, 0]] = 1"""
SCORES = "scores = log_scores(prior, theta[:, kept], X_test[:, kept])"
LIMITS = ["depth_left", "min_examples", "min_gain"]


@pytest.mark.parametrize(
    ("name", "target", "edits"),
    [
        (
            "protease",
            "selection_curve",
            [(SCORES, LABELS_THAT_STICK), ("predict(scores)", "labels")],
        ),
        ("protease", "fit", [("sizes / len(y)", "np.sort(sizes)[::-1] / len(y)")]),
        ("protease", "tests_needed", [("<= threshold", "<= max(threshold, 0.5)")]),
        ("bayes_nets", "train_naive_bayes", [("= prior\n", "= np.sort(prior)[::-1]\n")]),
        ("bayes_nets", "cross_validate", [("errors = []", "errors, X = [], X.squeeze()")]),
        (
            "splice_tree",
            "evaluate",
            [("    tp =", "    threshold = min(threshold, 0.99)\n    tp =")],
        ),
        ("splice_tree", "plot_logo", [("frequency * bits", "frequency * (bits or 2)")]),
        *(
            ("splice_tree", "build_tree", [(call, call.replace(limit, default))])
            for branch in ("yes", "no")
            for call in [f"{branch}_neg, {', '.join(LIMITS)}"]
            for limit, default in zip(LIMITS, ["max_depth", "1", "0.0"], strict=True)
        ),
    ],
)
def test_code_that_leans_on_an_accident_of_the_inputs_loses_marks(grader_of, name, target, edits):
    rows, _ = graded(grader_of(name), target, *edits)
    assert any(row.hidden and row.score < row.max_score for row in rows)


@pytest.mark.parametrize("lookup", ["{}.index(residue)", "{}.find(residue)"])
def test_capitals_only_and_small_letters_only_earn_the_same(grader_of, lookup):
    def marks(alphabet):
        edits = (".upper()", ""), ("RESIDUES.index(residue)", lookup.format(alphabet))
        return share(graded(grader_of("protease"), "encode", *edits)[0])

    assert 0.4 < marks("RESIDUES") == pytest.approx(marks("RESIDUES.lower()"), abs=0.01)


ALL, FEW = "alphas, accuracies_all, m", "alphas, accuracies_few, m"
MEASURE = "[result[measure] for result in results]"
CLASSES = 'enumerate(["Not cut", "Cut"])'


@pytest.mark.parametrize(
    ("name", "target", "old", "new"),
    [
        ("protease", "plot_smoothing", ALL, ALL.removeprefix("alphas, ")),
        ("protease", "plot_smoothing", FEW, FEW.removeprefix("alphas, ")),
        ("protease", "plot_projection", CLASSES, '[(0, "Not cut")]'),
        ("protease", "plot_projection", CLASSES, '[(1, "Cut")]'),
        ("pca_gp", "plot_spectra", "spectra.items()", "[*spectra.items()][1:]"),
        ("pca_gp", "plot_spectra", "spectra.items()", "[*spectra.items()][:-1]"),
        ("splice_tree", "plot_thresholds", '("sensitivity", ', "("),
        ("splice_tree", "plot_thresholds", '"specificity", "p', '"p'),
        ("splice_tree", "plot_logo", "frequency * bits", "frequency * bits * (position < 10)"),
    ],
)
def test_a_figure_with_one_wrong_curve_keeps_a_share(grader_of, name, target, old, new):
    rows, in_kit = graded(grader_of(name), target, (old, new))
    assert in_kit and 0.35 < share(rows) <= 0.5
    assert not {row.mistake for row in rows + in_kit} - {""}


@pytest.mark.parametrize(
    ("name", "target", "edits"),
    [
        ("protease", "plot_smoothing", [(c, c.removeprefix("alphas, ")) for c in (ALL, FEW)]),
        ("protease", "plot_projection", [("== label].T", "== label].T ** 3")]),
        ("pca_gp", "plot_spectra", [("+ 1), shares,", "+ 1), shares**2,")]),
        ("splice_tree", "plot_thresholds", [(MEASURE, "thresholds")]),
        ("splice_tree", "plot_logo", [("frequency * bits", "frequency * 2")]),
    ],
)
def test_a_figure_with_no_right_curve_keeps_nothing(grader_of, name, target, edits):
    assert share(graded(grader_of(name), target, *edits)[0]) == 0


NARROW = "blocks[:, : blocks.argmax(axis=1).max() + 1].reshape(blocks.size)"
IN_TURN = (
    "sorted(followers)[next(vars(random).setdefault('n', iter(range(10**6)))) % len(followers)]"
)


@pytest.mark.parametrize(
    ("name", "target", "old", "new", "fitting"),
    [
        ("protease", "encode", "blocks.ravel()", NARROW, ""),
        ("markov", "display_dict", '{followers}")', '{followers}", end="")', "rows-on-one-line"),
        ("markov", "display_dict", '{followers}")', '{followers}", end=" ")', "rows-on-one-line"),
        ("markov", "display_dict", "{n}", "{n + 1}", ""),
        ("markov", "display_dict", "entry['count']", "len(entry['followers'])", ""),
        ("markov", "display_dict", "{ktuple:<8}", "{ktuple.upper()}", ""),
        (
            "markov",
            "generate_next_character",
            "return random",
            f"return {IN_TURN} or random",
            "deals-from-a-deck",
        ),
        (
            "splice_tree",
            "plot_thresholds",
            "result[measure]",
            "result[measure] / (1 + ('pre' in measure))",
            "",
        ),
    ],
)
def test_work_is_not_told_of_a_mistake_that_it_lacks(grader_of, name, target, old, new, fitting):
    rows, in_kit = graded(grader_of(name), target, (old, new))
    for failed in ([row for row in rows if row.status is Status.FAILED], in_kit):
        assert failed and {row.mistake for row in failed} == {fitting}
