"""The checks that students see in full."""

import numpy as np
from public_shapes import (
    all_tumours,
    as_binning,
    require_curve,
    require_lasting_classifier,
    same_probability,
    shows_curve,
    suspect_changed_prior,
    voting_accuracy,
)

from autograder.checks import Call, check, difference

PATIENT = {"a": 0, "s": 1, "t": 0, "l": 0, "b": 1, "e": 0, "x": 0, "d": 1}

SPAM = [[1, 0, 1], [1, 1, 0], [1, 0, 1], [0, 0, 0]]
NOT_SPAM = [[0, 1, 1], [0, 1, 0], [1, 1, 0], [0, 0, 0], [0, 1, 1]]
PI, THETA = 4 / 9, np.array([[0.2, 0.8, 0.4], [0.75, 0.25, 0.5]])

X = np.array([[1, 1], [1, 2], [2, -1], [3, 2], [2, 2]])
T = np.array([0, 0, 0, 1, 1])
GAMMA = np.array([2.0, 1.0])
NEW = np.array([[2, 2], [-1, 2], [1, 2], [3, 1]])


def with_benign(p_malignant):
    return np.array([[1.0 - p, p] for p in p_malignant])


BAYES_EXAMPLE = (
    Call((X, T, "bayes", 1.5, GAMMA, 3), then=(NEW,)),
    with_benign([9 / 16, 1 / 2, 9 / 44, 27 / 62]),
)


def expect_probabilities(student, pairs):
    suspect_changed_prior(student, lambda: pairs)
    student.expect_each(pairs)


@check("joint", points=1, problem=1)
def test_joint_examples(student, assignment):
    """Gives the handout's two probabilities, and those of four more patients."""
    cases = [
        ((dict(zip(PATIENT, map(int, row), strict=True)),), float(p))
        for row, p in assignment.manifest.examples.items()
        if row.isdigit()
    ]
    cases.insert(1, ((PATIENT | {"t": 1},), 0.0))
    student.expect_each(cases, compare=same_probability)


@check("query", points=0, problem=1)
def test_query_examples(student, assignment):
    """Answers the handout's three questions, and two with more evidence."""
    p = {name: float(value) for name, value in assignment.manifest.examples.items()}
    student.expect("t", {}, returns=p["t"])
    student.expect("l", {"s": 0}, returns=p["l | not s"])
    student.expect("s", {"b": 1}, returns=p["s | b"])
    student.expect("l", {"x": 1, "s": 1}, returns=p["l | x, s"])
    student.expect("b", {"d": 1, "x": 0}, returns=p["b | d, not x"])


@check("answers.toml", points=0, problem=1)
def test_answers_readable(student):
    """Both answers are filled in and readable."""
    student.answers_are_readable()


@check("fit_mle", points=1, problem=2)
def test_fit_example(student):
    """Fits the handout's nine emails, and three with words in all of a class or in none."""
    student.expect(np.array(SPAM + NOT_SPAM), np.array([1] * 4 + [0] * 5), returns=(PI, THETA))
    theta = np.array([[1, 0], [0, 0.5]])
    student.expect(np.array([[0, 1], [1, 0], [0, 0]]), np.array([1, 0, 1]), returns=(2 / 3, theta))


@check("spam_probability", points=0, problem=2)
def test_spam_examples(student):
    """Scores the handout's three new emails, and one with a very rare word."""
    emails = np.array([[1, 0, 1], [0, 1, 0], [0, 0, 0]])
    student.expect(PI, THETA, emails, returns=np.array([225 / 241, 25 / 409, 25 / 57]))
    student.expect(0.5, np.array([[0.0006], [0.0008]]), np.array([[1]]), returns=np.array([4 / 7]))


@check("spam_probability", points=0, problem=2)
def test_spam_long_example(student):
    """Gives the prior when 2,000 words say nothing, and is sure when they all agree."""
    emails = np.arange(2000)[np.newaxis] % 2
    student.expect(0.25, np.full((2, 2000), 0.5), emails, returns=np.array([0.25]))
    telling, clear = np.repeat([[0.25], [0.75]], 2000, axis=1), np.repeat([[0], [1]], 2000, axis=1)
    student.expect(0.25, telling, clear, returns=np.array([0.0, 1.0]))


@check("spam_probability", points=0, problem=2)
def test_spam_torn_example(student):
    """Gives the prior when 1,000 words point to spam, and the next 1,000 as strongly away."""
    telling, torn = np.repeat([[0.25], [0.75]], 2000, axis=1), np.repeat([[1, 0]], 1000, axis=1)
    student.expect(0.25, telling, torn, returns=np.array([0.25]))


@check("log_odds_weights", points=1, problem=2)
def test_weights_example(student):
    """Gives the handout's weights."""
    student.expect(
        PI, THETA, returns=(-0.24686008, np.array([2.48490665, -2.48490665, 0.40546511]))
    )


@check("log_odds_weights", points=0, problem=2)
def test_weights_extremes(student):
    """Gives the weights of a very rare word, and of 2,000 words."""
    rare = np.array([[0.0008], [0.5]])
    student.expect(0.5, rare, returns=(-0.69234686, np.array([7.13009851])))
    telling = np.repeat([[0.25], [0.75]], 2000, axis=1)
    w = np.full(2000, 2.19722458)
    student.expect(0.5, telling, returns=(-2197.2245773, w))
    student.suspect(
        "w0-is-the-log-of-a-product",
        lambda: not difference(student.call(0.5, telling), (-np.inf, w)),
    )


@check("train_naive_bayes", points=1, problem=3)
def test_mle_example(student):
    """Gives the handout's probabilities in mode "mle"."""
    call = Call((X, T, "mle", 1.5, GAMMA, 3), then=(NEW,))
    expect_probabilities(student, [(call, with_benign([2 / 3, 4 / 7, 0, 2 / 5]))])


@check("train_naive_bayes", points=1, problem=3)
def test_bayes_example(student):
    """Gives the handout's probabilities in mode "bayes"."""
    expect_probabilities(student, [BAYES_EXAMPLE])


@check("train_naive_bayes", points=0, problem=3)
def test_gaps_example(student):
    """Leaves out gaps in both classes and both columns, and in rows that have nothing else."""
    benign = [[2, -1], [-1, 1], [1, 3], [2, 1], [2, 3]]
    malignant = [[-1, -1], [3, 3], [2, 3], [-1, 1]]
    table = np.array(benign + malignant), np.array([0] * 5 + [1] * 4)
    new = np.array([[2, -1], [-1, 3], [2, 1], [-1, -1]])
    answers = {
        "mle": [8 / 23, 16 / 31, 16 / 61, 4 / 9],
        "bayes": [165 / 508, 55 / 118, 121 / 464, 5 / 12],
    }
    pairs = [
        (Call((*table, mode, 1.5, GAMMA, 3), then=(new,)), with_benign(p_malignant))
        for mode, p_malignant in answers.items()
    ]
    expect_probabilities(student, pairs)


@check("train_naive_bayes", points=0, problem=3)
def test_unseen_example(student):
    """Allows for values that training never showed, and tells improbable from impossible."""
    new = np.array([[5, 2], [2, 4], [1, -1]])
    unseen = Call((X, T, "bayes", 2.0, np.array([0.5, 3]), 5), then=(new,))
    # The last 30 columns say nothing, but give every row a probability below 1e-18.
    wide = np.column_stack([[1, 1, 1, 2, 1, 2, 2, 2], *[[1, 2, 3, 4] * 2] * 30])
    improbable = Call((wide, np.repeat([0, 1], 4), "mle", 1.0, GAMMA, 4), then=(wide[3:4],))
    answers = with_benign([150 / 199, 25 / 39, 25 / 109]), with_benign([0.75])
    expect_probabilities(student, list(zip((unseen, improbable), answers, strict=True)))


@check("train_naive_bayes", points=0, problem=3, after="test_bayes_example")
def test_lasting_example(student):
    """A classifier gives the same answers again, also once another has been trained."""
    require_lasting_classifier(student, *BAYES_EXAMPLE, (X, 1 - T, "bayes", 9.0, GAMMA, 3))


@check("bin_features", points=0, problem=3)
def test_binning_form(student, data, provided):
    """Recodes the tumours' values as 1 to levels, keeps -1 in any column, and loses little."""
    features, labels = all_tumours(data, provided)
    as_binning(student, np.where(np.eye(*features.shape), -1, features))
    got, plain = (voting_accuracy(x, labels) for x in (as_binning(student, features)[0], features))
    assert got >= plain - 0.06, (
        f"with these bins, a simple vote of the features classifies {got:.1%} of the tumours "
        f"correctly. With no binning it reaches {plain:.1%}, so too much is lost."
    )


@check("cross_validate", points=0, problem=3)
def test_cross_validate_example(student):
    """Gives the handout's two error rates."""
    rows, labels = np.array([[1], [2], [1], [1], [2]]), np.array([0, 1, 0, 0, 1])
    alphas, folds = np.array([1.0, 100.0]), np.array([0, 0, 1, 1, 1])
    student.expect(rows, labels, alphas, folds, GAMMA, 2, returns=np.array([0, 5 / 12]))


@check("cross_validate", points=0, problem=3)
def test_cross_validate_held_out(student):
    """Learns nothing from the fold that is held out, and predicts 0 at a tie."""
    # With the first values, each fold teaches the opposite of the other. A gap gives a tie.
    settings = np.array([0, 1, 0, 1]), np.array([1.0]), np.array([0, 0, 1, 1]), np.ones(2), 2
    student.expect(np.array([[1], [2], [2], [1]]), *settings, returns=np.array([1.0]))
    student.expect(np.array([[-1], [2], [1], [2]]), *settings, returns=np.array([0.0]))


@check("cross_validate", points=0, problem=3)
def test_cross_validate_three_folds(student):
    """Handles three shuffled folds of unequal size, unsorted alphas and an unused level."""
    rows = np.array([[3, 2], [1, 3], [3, 3], [2, 2], [-1, 2], [1, 1], [2, 3], [3, 3], [1, 2]])
    labels, folds = np.array([1, 0, 0, 1, 0, 0, 0, 0, 1]), np.array([2, 0, 1, 0, 2, 1, 2, 0, 2])
    alphas, gamma = np.array([30, 0.5, 4]), np.array([1.3, 3.1])
    student.expect(rows, labels, alphas, folds, gamma, 4, returns=np.array([1 / 3, 4 / 9, 1 / 4]))


@check("plot_cross_validation", points=1, problem=3)
def test_plot_example(student):
    """Shows each error against its alpha, all in view, with axis labels and a title."""
    # Both lie within the range of the script's curve, however coarse the bins.
    alphas, errors = np.array([0.1, 10, 1, 1000]), np.array([0.09, 0.08, 0.07, 0.2])
    plot = student.figure(alphas, errors)
    require_curve(student, plot, alphas, errors)
    plot.require_labels()
    with student.slip(keeps=0.5):
        if not shows_curve(visible := plot.in_view(), alphas, errors):
            visible.require_points("each error against its alpha", alphas, errors, scales=(1, 100))
