"""The checks that use other inputs than the handout's."""

from functools import cache

import cases
import numpy as np
from cases import EVEN, UNEVEN, every_value_seen
from public_shapes import (
    all_tumours,
    as_binning,
    require_curve,
    require_lasting_classifier,
    same_probability,
    shows_curve,
    suspect_changed_prior,
)

from autograder.checks import Call, as_list, check, difference

# Unbinned, the tumours are classified 97.4% right. Every way to cut 1 to 10 into two or more
# ranges loses less than this; keeping only one feature, or only odd and even, loses more.
AFFORDABLE_LOSS = 0.05
SCRIPT_ALPHAS = np.array([0.01, 0.1, 1, 3, 10, 30, 100, 300, 1000, 3000, 10_000])


@check("joint", points=3, problem=1)
def test_joint_other(student, rng):
    """Gives the probability of other patients, impossible ones among them."""
    student.agrees(cases.patients(rng), compare=same_probability)


@check("query", points=2, problem=1)
def test_query_forwards(student):
    """Reasons from causes to effects, and from no evidence."""
    given_causes = [("x", {"a": 1}), ("d", {"s": 1, "t": 1}), ("e", {"s": 0, "a": 0})]
    student.agrees([*given_causes, ("b", {}), ("x", {})])


@check("query", points=2.5, problem=1)
def test_query_backwards(student):
    """Reasons from effects to causes."""
    student.agrees(
        [
            ("l", {"x": 1, "d": 1}),
            ("t", {"d": 1, "x": 0, "a": 1}),
            ("b", {"d": 1, "e": 1}),
            ("s", {"d": 0}),
            ("a", {"e": 1, "l": 0}),
        ]
    )


@check("query", points=1.5, problem=1)
def test_query_edges(student):
    """Handles certain answers, rare evidence, and evidence on all seven others."""
    rare = {"d": 0, "x": 0, "e": 1, "b": 1, "l": 1, "t": 1, "s": 0}
    certain = [("t", {"e": 1, "l": 0}), ("l", {"e": 0, "x": 1}), ("e", {"t": 1})]
    student.agrees([*certain, ("a", rare), ("x", {"a": 1, "t": 1, "l": 1, "s": 0})])


@check("answers.toml", points=1, problem=1)
def test_1b(student):
    """1b, independence."""
    student.answers_are_right("p1b_independent")


@check("answers.toml", points=1, problem=1)
def test_1c(student):
    """1c, independence given the X-ray."""
    student.answers_are_right("p1c_independent")


def same_number(got, want):
    """Of a pair of a number and an array, each of which has marks of its own."""
    return difference(as_list(got, 2)[0], want[0], place="result[0]")


def same_array(got, want):
    return difference(as_list(got, 2)[1], want[1], place="result[1]")


def other_emails(rng):
    return [cases.emails(rng, *shape) for shape in ((20, 4, 0), (7, 12, 1), (301, 5, 1), (6, 6, 0))]


@check("fit_mle", points=0.75, problem=2)
def test_fit_pi(student, rng):
    """Gives pi for other emails."""
    student.agrees(other_emails(rng) + cases.few_emails(), compare=same_number)


@check("fit_mle", points=1.5, problem=2)
def test_fit_other(student, rng):
    """Gives theta for other emails."""
    student.agrees(other_emails(rng), compare=same_array)


@check("fit_mle", points=0.75, problem=2)
def test_fit_edges(student):
    """Handles words in no email or in all, a single spam, and a single word."""
    student.agrees(cases.few_emails(), compare=same_array)


@check("spam_probability", points=3.5, problem=2)
def test_spam_other(student, rng):
    """Scores other emails, under other models."""
    shapes = ((6, 4), (1, 7), (5, 1), (3, 25))
    models = [(*cases.spam_model(rng, d), rng.integers(0, 2, (n, d))) for n, d in shapes]
    rare = (0.9, np.array([[0.008, 0.4, 0.997], [0.002, 0.7, 0.991]]), np.eye(3, dtype=int))
    rarer = (0.3, np.array([[0.0005], [0.4]]), np.array([[1]]))
    student.agrees([*models, rare, rarer])


@check("spam_probability", points=2.5, problem=2)
def test_spam_long(student, rng):
    """Scores emails of thousands of words that are doubtful, clear, or pull both ways."""
    doubtful = cases.long_emails(rng, 3000, 0.005)
    clear = (*cases.telling_model(2500), np.repeat([[1], [0]], 2500, axis=1))
    student.agrees([doubtful, clear, cases.torn_emails()])


def other_models(rng):
    long_models = cases.long_emails(rng, 2000, 0.1)[:2], cases.telling_model(2500)
    models = [cases.spam_model(rng, words) for words in (4, 1, 30)]
    rare = (0.3, np.array([[0.0005, 0.3], [0.8, 0.9995]]))
    return [*models, rare, *long_models]


@check("log_odds_weights", points=1.5, problem=2)
def test_weights_other(student, rng):
    """Gives w for other models, with very rare words and with thousands of words."""
    student.agrees(other_models(rng), compare=same_array)


@check("log_odds_weights", points=1, problem=2)
def test_w0_other(student, rng):
    """Gives w0 for other models, and for very rare words."""
    student.agrees(other_models(rng)[:-2], compare=same_number)


@check("log_odds_weights", points=0.5, problem=2)
def test_w0_long(student, rng):
    """Gives w0 for thousands of words."""
    student.agrees(other_models(rng)[-2:], compare=same_number)


def right_value(reference, call):
    return reference.train_naive_bayes(*call.arguments)(*call.then)


def require_classifiers(student, reference, calls):
    calls = [cases.with_classes_exchanged(c) if n % 2 else c for n, c in enumerate(calls)]
    suspect_changed_prior(student, lambda: ((c, right_value(reference, c)) for c in calls))
    student.agrees(calls)


@check("train_naive_bayes", points=2.5, problem=3)
def test_mle(student, reference, rng):
    """In mode "mle", classifies other tables, of one column to a few dozen."""
    calls = [every_value_seen(rng, "mle", 2.5, UNEVEN, *size) for size in ((3, 4), (1, 2))]
    require_classifiers(student, reference, [*calls, cases.wide_table(rng, "mle")])


@check("train_naive_bayes", points=2, problem=3)
def test_mle_unseen(student, reference):
    """In mode "mle", handles values unseen in one class, and in both."""
    require_classifiers(student, reference, [cases.unseen_values("mle", 2.5, k) for k in (6, 5)])


@check("train_naive_bayes", points=2, problem=3)
def test_mle_missing(student, reference, rng):
    """In mode "mle", leaves missing values out, in training and in prediction."""
    call = every_value_seen(rng, "mle", 2.5, UNEVEN, 4, 3, missing=0.3)
    require_classifiers(student, reference, [call, cases.sparse_rows("mle")])


@check("train_naive_bayes", points=3, problem=3)
def test_bayes(student, reference, rng):
    """In mode "bayes", classifies other tables under other priors."""
    settings = ((2.0, UNEVEN, 3, 4), (0.5, EVEN, 1, 2), (40.0, np.array([0.5, 12.0]), 4, 5))
    # Priors that weigh as much as the 21 training rows, and far more.
    settings += ((3.0, np.array([4.25, 16.75]), 2, 2), (1.5, np.array([310.3, 190.1]), 2, 3))
    calls = [every_value_seen(rng, "bayes", *setting) for setting in settings]
    require_classifiers(student, reference, [*calls, cases.wide_table(rng, "bayes")])


@check("train_naive_bayes", points=2.5, problem=3)
def test_bayes_unseen(student, reference):
    """In mode "bayes", gives unseen values their share."""
    require_classifiers(
        student,
        reference,
        [cases.unseen_values("bayes", 3.0, 6), cases.unseen_values("bayes", 0.01, 12)],
    )


@check("train_naive_bayes", points=2.5, problem=3)
def test_bayes_missing(student, reference, rng):
    """In mode "bayes", leaves missing values out, in training and in prediction."""
    call = every_value_seen(rng, "bayes", 2.0, UNEVEN, 4, 3, missing=0.3)
    require_classifiers(
        student, reference, [call, cases.sparse_rows("bayes"), cases.unmeasured_features()]
    )


@check("train_naive_bayes", points=1, problem=3)
def test_tumours(student, reference, rng, data, provided):
    """Classifies real tumours from a small training set."""
    X, t = all_tumours(data, provided)
    kept = [t.argmin(), t.argmax(), *rng.choice(len(t), 62)]  # both classes, whatever the data
    training = X[kept], t[kept], "bayes", 5.0, UNEVEN, 10
    calls = [Call(training, then=(X[rng.choice(len(t), rows)],)) for rows in (9, 5)]
    require_classifiers(student, reference, calls)


@check("train_naive_bayes", points=0.5, problem=3)
def test_two_classifiers(student, rng, reference):
    """A classifier keeps its answers when it is used again, and when another is trained."""
    one, other = (every_value_seen(rng, "bayes", alpha, EVEN, 2, 3) for alpha in (1.0, 9.0))
    require_lasting_classifier(student, one, right_value(reference, one), other.arguments)
    student.agrees([other])


@check("bin_features", points=4, problem=3)
def test_binning_accuracy(student, rng, data, provided, reference):
    """Keeps -1 in any column, and leaves a right model accurate on held-out tumours."""
    X, t = all_tumours(data, provided)
    gappy = cases.with_gaps(rng, X, 0.02)
    as_binning(student, gappy)
    binned = as_binning(student, X)
    got, plain = held_out_accuracy(reference, t, *binned), unbinned(reference, data, provided)
    needed = plain - AFFORDABLE_LOSS
    assert got >= needed, (
        f"with these bins, a right model classifies {got:.1%} of held-out tumours correctly. "
        f"With no binning it reaches {plain:.1%}, so at least {needed:.1%} is needed."
    )


@cache
def unbinned(reference, data, provided):
    X, t = all_tumours(data, provided)
    return held_out_accuracy(reference, t, X, 10)


def held_out_accuracy(reference, t, X, levels):
    return 1 - reference.cross_validate(X, t, [1.0], np.arange(len(t)) % 5, EVEN, levels)[0]


@check("cross_validate", points=4, problem=3)
def test_validate_other(student, rng):
    """Finds the error rates of other tables, under other priors."""
    student.agrees(
        [
            cases.validation(rng, np.arange(36) % 3, 3, 4, UNEVEN),
            cases.validation(rng, np.arange(30) % 2, 4, 7, UNEVEN[::-1] / 2),
            cases.validation(rng, np.arange(22) % 2, 1, 3, UNEVEN, commoner=1),
        ]
    )


@check("cross_validate", points=2.5, problem=3)
def test_validate_uneven(student, rng):
    """Handles folds of unequal size, missing values and unused levels."""
    folds = np.repeat([0, 1, 2, 3], [17, 1, 9, 5])
    X, t, alphas, folds, gamma, _ = cases.validation(rng, folds, 5, 4, UNEVEN, missing=0.25)
    student.agrees([(X, t, alphas, folds, gamma, levels) for levels in (4, 15)])


@check("cross_validate", points=1.5, problem=3)
def test_validate_ties(student):
    """Predicts class 0 at a tie."""
    student.agrees([cases.ties([0, 2]), cases.ties([1])])


@check("plot_cross_validation", points=2, problem=3)
def test_plot_other(student, reference, data, provided):
    """Shows other errors against their alphas, and hides none of the script's."""
    alphas = np.array([0.5, 2, 8, 5, 50, 20])
    errors = np.array([0.21, 0.15, 0.13, 0.11, 0.34, 0.18])
    require_curve(student, student.figure(alphas, errors), alphas, errors)
    for errors in script_curves(reference, data, provided):
        visible = student.figure(SCRIPT_ALPHAS, errors).in_view()
        if shows_curve(visible, SCRIPT_ALPHAS, errors):
            return
    with student.slip(keeps=0.5):
        visible.require_points("the script's curve", SCRIPT_ALPHAS, errors, scales=(1, 100))


@cache
def script_curves(reference, data, provided):
    """With no bins and with very coarse ones, as the limits may suit the student's own."""
    X, t = data.load(provided.read_tumours, "cancer_train.csv")
    folds = np.arange(len(t)) % 10
    return [
        reference.cross_validate(np.minimum(X, levels), t, SCRIPT_ALPHAS, folds, EVEN, levels)
        for levels in (10, 2)
    ]
