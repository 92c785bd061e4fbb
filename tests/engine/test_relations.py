"""A hint says how a value relates to the right one, and is never a coincidence."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.checks import Call, difference
from autograder.course.mistakes import Mistake
from autograder.evidence.observations import Expectation
from autograder.evidence.relations import relations_in
from autograder.feedback.hints import ValueHints
from autograder.feedback.kit_hints import from_plain, to_plain
from autograder.feedback.pretty_printing import laid_out
from autograder.feedback.small_calls import fails_alike
from autograder.sandbox.connection import Reply
from autograder.sandbox.values import Drawn, Handle, Opaque
from tests.engine.test_values import plain

RNG = np.random.default_rng(0)
TABLES = [RNG.uniform(0.1, 0.9, shape) for shape in ((3, 4), (4, 3), (5, 5), (6, 4))]


def table(x):
    return x


def mean(x):
    return float(x.mean())


def row(x):
    return x[0].tolist()


def pair(x):
    return mean(x), x


def counts(x):
    return dict(zip(["ac", "cg", "gt"], (x[:3, 0] * 100).astype(int).tolist(), strict=True))


def observe(right, wrong, inputs=TABLES):
    expectation = Expectation("f", difference, lambda call: iter([right(*call.values)]))
    return [expectation.judge(Call((x,)), Reply(wrong(x))) for x in inputs]


def hint(right, wrong, inputs=TABLES, **known):
    values = SimpleNamespace(
        mistakes=[Mistake(name=name, target="f", hint=name, edits=[]) for name in known],
        typical=lambda function: [],
        mistaken=lambda mistake, call: known[mistake.name](*call.values),
    )
    seen = observe(right, wrong, inputs)
    hints = ValueHints(values, seen)
    found = hints.certain or hints.likely([each for each in seen if each.complaint])
    return found.text if found else ""


@pytest.mark.parametrize(
    ("right", "wrong", "words", "is_slip"),
    [
        (mean, lambda x: 3 * mean(x), "3 times", True),
        (mean, lambda x: mean(x) + 0.25, "too high by 0.25", True),
        (mean, lambda x: 100 * mean(x), "percentage", True),
        (mean, lambda x: 1 - mean(x), "1 minus", True),
        (mean, lambda x: -mean(x), "opposite sign", True),
        (mean, lambda x: mean(x) * math.log(2), "natural logarithms", True),
        (mean, lambda x: round(mean(x), 3), "rounded", True),
        (mean, lambda x: x.sum(), "number of entries of argument 1", True),
        (table, lambda x: x.T, "transposed", True),
        (table, lambda x: np.roll(x, 1, axis=1), "right columns", False),
        (table, lambda x: x[:, 1:], "first column is missing", True),
        (table, lambda x: [x[0]] * len(x), "rows of your result are alike", False),
        (table, lambda x: x / x.sum(axis=1, keepdims=True), "Each row has the right", False),
        (table, lambda x: x - x.mean(axis=0), "Within each column", False),
        (table, lambda x: x.ravel(), "another shape", True),
        (table, lambda x: x.cumsum(axis=0), "includes those before it", True),
        (table, lambda x: np.triu(x), "it is 0", False),
        (
            table,
            lambda x: np.r_[x[:1], x[1:] * x[:-1]],
            "first item or row of your result is",
            False,
        ),
        (
            table,
            lambda x: x * 0 + x.sum(axis=1)[:, None],
            "columns of your result are alike",
            False,
        ),
        (row, lambda x: row(x)[::-1], "reverse", True),
        (row, lambda x: row(x)[:-1], "last item is missing", True),
        (row, lambda x: [*row(x), 0], "last item should not be there", True),
        (row, lambda x: [0, *row(x)[:-1]], "too late", True),
        (row, lambda x: [y for n in row(x) for y in (n / 2, n)], "inner loop", False),
        (row, lambda x: row(x)[:1], "stops too soon", False),
        (counts, lambda x: {"ac": counts(x)["ac"], "cg": counts(x)["cg"]}, "missing", False),
        (counts, lambda x: counts(x) | {"tt": 7}, "or extra", False),
        (counts, lambda x: {tuple(k): n for k, n in counts(x).items()}, "tuples", True),
        (counts, lambda x: {k: n - 1 for k, n in counts(x).items()}, "too low by exactly 1", True),
        (
            pair,
            lambda x: (mean(x), x.T),
            "result[1] by itself. The result is the right one tr",
            True,
        ),
        (pair, lambda x: (x.max(), -x), "result[1] by itself. Each wrong value", False),
    ],
)
def test_a_relation_is_named_and_only_a_plain_slip_counts_as_one(right, wrong, words, is_slip):
    assert words in hint(right, wrong)
    assert all(r and r.is_slip for r in relations_in(observe(right, wrong)).values()) == is_slip


def test_a_relation_is_silent_where_much_of_the_work_is_right():
    inputs = [RNG.uniform(0.1, 0.9, (rows, 2)) for rows in range(2, 10)]
    assert "too high by exactly 1" in hint(mean, lambda x: mean(x) + (len(x) > 2), inputs)
    assert not hint(mean, lambda x: mean(x) + (len(x) > 3), inputs)


def test_a_value_that_a_slip_leaves_right_does_not_silence_it():
    assert "twice" in hint(mean, lambda x: 2 * mean(x), [*TABLES, *(0 * x for x in TABLES)])


@given(st.sampled_from([mean, row, table, pair]), st.integers(0, 999))
def test_unrelated_values_get_no_hint(right, seed):
    rng = np.random.default_rng(seed)
    assert not hint(right, lambda x: right(rng.uniform(0.1, 0.9, x.shape)))


@pytest.mark.parametrize("constant", [0, 0.5, [], None, np.zeros((3, 4)), np.ones(4), {}, "text"])
@pytest.mark.parametrize("right", [mean, row, table, pair, counts])
def test_a_constant_gets_no_hint(right, constant):
    assert not hint(right, lambda x: constant)


@given(plain, plain, plain)
def test_no_value_breaks_the_search_for_a_hint(right, wrong, mistaken):
    for inputs in (TABLES[:1], TABLES):
        hint(lambda x: right, lambda x: wrong, inputs, known=lambda x: mistaken)
    for usual in (table, pair, counts):
        hint(usual, lambda x: wrong, known=lambda x: mistaken)


@pytest.mark.parametrize("odd", [Drawn([{}]), Opaque("Node"), Handle(0), frozenset(), 1j, 10**400])
def test_nor_does_a_value_that_is_no_plain_data(odd):
    for usual in (mean, row, pair, counts):
        assert "top" not in hint(usual, lambda x: odd, top=np.max)
    assert "item should not" in hint(row, lambda x: [*row(x), odd])


def test_one_small_number_is_no_evidence_and_one_exception_spoils_a_relation():
    assert not hint(lambda x: 2, lambda x: 4, TABLES[:1])
    assert not hint(mean, lambda x: mean(x) * (2 if len(x) < 6 else 3))


def test_a_known_mistake_is_recognised_in_one_element_or_in_most_cases():
    assert hint(pair, lambda x: (x.max(), x + x.min()), top=lambda x: (x.max(), x)) == "top"
    assert not hint(mean, lambda x: round(x.max(), 4), top=np.max)
    assert "not all" in hint(mean, lambda x: x.max() * (len(x) > 3), top=np.max)
    assert hint(mean, lambda x: x.max() if len(x) > 3 else mean(x), top=np.max) == "top"


def test_agreeing_only_on_small_cases_or_with_two_mistakes_is_not_enough():
    assert not hint(mean, lambda x: x[:4].max() if len(x) < 5 else x.min(), top=np.max)
    assert not hint(mean, lambda x: x.max() if len(x) > 5 else mean(x), top=np.max)
    assert not hint(mean, np.max, top=np.max, other=np.max)


def test_a_comparison_that_lets_anything_pass_is_no_evidence():
    def lax(got, want):
        return None if want < 0 else difference(got, want)

    expectation = Expectation("f", lax, lambda call: iter([mean(*call.values)]))
    seen = [expectation.judge(Call((x,)), Reply(x.max())) for x in TABLES]
    assert not any(relations_in(seen).values())


def test_a_smaller_call_must_not_suggest_another_mistake():
    original, other, off_by_one = observe(lambda i: i + 3, lambda i: 8 * i + 4, [5, 1, 0])
    assert fails_alike(original, other) and not fails_alike(original, off_by_one)
    finite, infinite = observe(lambda x: x or math.inf, lambda x: 2 * x, [0.3, 0.0])
    assert not fails_alike(finite, infinite)


def test_tables_and_trees_are_laid_out():
    assert laid_out("x: ", np.array([[1, 20], [300, 4]])).split("\n") == [
        "x: np.array([[  1, 20],",
        "             [300,  4]])",
    ]
    leaf = {"positives": 1, "negatives": 2}
    text = laid_out("", tree := {"position": 3, "yes": leaf, "no": {"yes": leaf, "no": leaf}})
    assert text.split("\n")[1] == ' "yes": {"positives": 1, "negatives": 2},'
    assert eval(text) == tree


@given(plain)
def test_any_value_can_be_laid_out_briefly_and_stored_for_a_kit(value):
    assert len(laid_out("  returned: ", value)) < 1000
    assert repr(to_plain(from_plain(to_plain(value)))) == repr(to_plain(value))
