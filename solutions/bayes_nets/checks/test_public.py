"""The checks that students see in full."""

import numpy as np
from public_shapes import all_tumours, as_binning, require_curve, same_probability

from autograder.checks import Call, check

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


@check("joint", points=1, problem=1)
def test_joint_examples(student):
    """Gives the handout's two probabilities."""
    cases = [((PATIENT,), 0.20111652), ((PATIENT | {"t": 1},), 0.0)]
    student.expect_each(cases, compare=same_probability)


@check("query", points=0, problem=1)
def test_query_examples(student):
    """Answers the handout's three questions."""
    student.expect("t", {}, returns=0.0104)
    student.expect("l", {"s": 0}, returns=0.01)
    student.expect("s", {"b": 1}, returns=2 / 3)


@check("answers.toml", points=0, problem=1)
def test_answers_readable(student):
    """Both answers are filled in and readable."""
    student.answers_are_readable()


@check("fit_mle", points=1, problem=2)
def test_fit_example(student):
    """Fits the handout's nine emails."""
    student.expect(np.array(SPAM + NOT_SPAM), np.array([1] * 4 + [0] * 5), returns=(PI, THETA))


@check("spam_probability", points=0, problem=2)
def test_spam_examples(student):
    """Scores the handout's three new emails."""
    emails = np.array([[1, 0, 1], [0, 1, 0], [0, 0, 0]])
    student.expect(PI, THETA, emails, returns=np.array([225 / 241, 25 / 409, 25 / 57]))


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


@check("train_naive_bayes", points=1, problem=3)
def test_mle_example(student):
    """Gives the handout's probabilities in mode "mle"."""
    call = Call((X, T, "mle", 1.5, GAMMA, 3), then=(NEW,))
    student.expect_each([(call, with_benign([2 / 3, 4 / 7, 0, 2 / 5]))])


@check("train_naive_bayes", points=1, problem=3)
def test_bayes_example(student):
    """Gives the handout's probabilities in mode "bayes"."""
    call = Call((X, T, "bayes", 1.5, GAMMA, 3), then=(NEW,))
    student.expect_each([(call, with_benign([9 / 16, 1 / 2, 9 / 44, 27 / 62]))])


@check("bin_features", points=0, problem=3)
def test_binning_form(student, data, provided):
    """Recodes the tumours' values as 1 to levels, and keeps -1."""
    features, _ = all_tumours(data, provided)
    as_binning(student.call(features), features)


@check("cross_validate", points=0, problem=3)
def test_cross_validate_example(student):
    """Gives the handout's two error rates."""
    rows, labels = np.array([[1], [2], [1], [1], [2]]), np.array([0, 1, 0, 0, 1])
    alphas, folds = np.array([1.0, 100.0]), np.array([0, 0, 1, 1, 1])
    student.expect(rows, labels, alphas, folds, GAMMA, 2, returns=np.array([0, 5 / 12]))


@check("plot_cross_validation", points=1, problem=3)
def test_plot_example(student):
    """Shows each error against its alpha, with axis labels and a title."""
    alphas, errors = np.array([0.1, 1, 10, 100]), np.array([0.06, 0.04, 0.05, 0.2])
    plot = student.figure(alphas, errors)
    require_curve(student, plot, alphas, errors)
    plot.require_labels()
