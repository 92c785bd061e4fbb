"""Formulas as students type them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from autograder.answers.entries import read_answers
from autograder.answers.keys import is_right
from autograder.course.manifest import Answer

SYMBOLS = {"p": (0, 1), "q": (0, 1), "theta_1": (0, 1), "N": (9, 20), "n": (1, 9), "k": (0, 1)}
ALGEBRA = Answer(ask="", symbols=SYMBOLS, whole=["k"])
NET = Answer(ask="", variables=["a", "b", "c"])
seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def reading(text, answer=ALGEBRA):
    return read_answers(f'f = "{text}"', {"f": answer})["f"]


def read(text, answer=ALGEBRA):
    found = reading(text, answer)
    assert not found.complaint
    return found.value


def equal(text, key, answer=ALGEBRA):
    return is_right(read(text, answer), read(key, answer))


EQUAL = {
    "2*p*(1-p)": (
        *("2p(1-p)", "2 p(1 − p)", "2×p×(1–p)", "2 x p x (1-p)", "2p - 2p^2", "2p-2p²", "2P[1-P]"),
        *("H = 2p(1-p)", "P(t = 1 | p) = 2p - 2p**2 = (1-p)p*2.", "p(1-p)/0,5", "２ｐ（１－ｐ）"),
        *(r"$2p \cdot \left(1-p\right)$", "1 - p^2 - (1-p)^2", "-2p(p-1)", "2(1-p)p"),
    ),
    "ln(theta_1/(1-theta_1))": (
        *("log(θ1) - log(1-θ₁)", "ln θ_1 − ln(1 − theta[1])", "np.log(Theta1/(1-theta1))"),
        *(r"\ln\frac{\theta_{1}}{1-\theta_1}", "-LN(1/theta1 - 1)", "log2(θ1/(1-θ1)) ln(2)"),
    ),
    "4^n": ("4**n", "4ⁿ", "2^(2n)", "2²ⁿ", "2^{2n}", "exp(n ln 4)", "e^(n*log(4))", "√(16^n)"),
    "p^2*q": ("p²q", "p^2 q", "qp^2", "ppq", "p^2(q)"),
    "p^k*(1-p)^(1-k)": ("kp + (1-k)(1-p)", "p^k(1-p)^(1-k)"),  # as k is 0 or 1
    "p - p": ("0", "(p + q) - q - p"),
}


@pytest.mark.parametrize(("key", "typed"), [(k, t) for k, texts in EQUAL.items() for t in texts])
def test_an_equal_form_is_right(key, typed):
    assert equal(typed, key)


@pytest.mark.parametrize(
    ("key", "typed"),
    [
        *(("n/N", "N/n"), ("4^n", "4n"), ("4^n", "n^4"), ("p/3", "0.333p"), ("-p^2", "(-p)^2")),
        *(("ln(p)", "log10(p)"), ("p", "p + 0/0"), ("p", "sqrt(-p)^2"), ("p", "9^(9^(9^9))")),
        *(("p^N", "0"), ("p^N", "p^(N+1)"), ("p - 0.5", "sqrt((p - 0.5)^2)"), ("k", "1")),
    ],
)
def test_another_formula_is_not(key, typed):
    assert not equal(typed, key)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        *(("1/2p", "a/(b*c) or (a/b)*c"), ("p/q(1-p)", "a/bc"), ("e^2p", "a^bc")),
        *(("p^q^n", "a^b^c"), ("ln p/q", "where ln ends"), ("ln(p)^2", "(ln(a))^b")),
        *(("p2", "between p and 2"), ("2(p", "brackets"), ("p)", "brackets"), ("(p]", "brackets")),
        *(("p +", "at the end"), ("p * / q", 'before "/"'), ("2z", "Use p, q, theta_1")),
        *(("theta2", '"theta2" is not known'), ("p or q", '"or"'), ("p, q", '","')),
        *(
            ("e^2θ1", "a^bc"),
            ("4^n (1024)", "could mean 4^n alone"),
            ("2^n (2**n)", "could mean 2^n alone"),
            ("2^n where n = 5", '"where" is not known'),
            ("log2p", "where log2 ends"),
            ("p >= q", '">"'),
            ("1,000p", "1000 or 1.000"),
            ("__import__('os')", "not known"),
        ),
        *(("p+" * 200 + "p", "longer than"), ("(" * 290, "more than"), ("(" * 148, "missing")),
    ],
)
def test_what_is_unclear_is_named_and_not_guessed(typed, cause):
    assert cause in reading(typed).complaint


def test_a_key_that_is_repeated_without_end_is_refused_unread():
    assert "5,000 lines" in read_answers("f = p\n" * 5000, {"f": ALGEBRA})["f"].complaint


def test_the_reading_spells_out_every_product():
    assert read("w = 2pθ₁[1−q]² + log n") == "2 * p * theta_1 * (1 - q)^2 + ln(n)"


def test_products_of_probabilities_follow_the_rules_of_probability():
    key = "P(a) P(b) P(c | a, b)"
    for typed in (
        "p(c|b,a)p(b)p(a)",
        "P(a,b,c) = Pr(A)*Pr(B)*Pr(C|A B)",
        "P(a)P(b)P(a,b,c)/P(a,b)",
    ):
        assert equal(typed, key, NET)
    for typed in ("P(a,b,c)", "P(a)P(b|a)P(c|a,b)", "P(a)P(b)P(c|a)P(c|b)", "P(a)P(b)P(a,b|c)"):
        assert not equal(typed, key, NET)
    assert "only a, b, c" in reading("P(z)", NET).complaint


def test_a_number_may_be_given_room_to_vary():
    assert [is_right(given, 2.0, within=0.1) for given in (1.85, 2.19, 2.3)] == [True, True, False]


@pytest.mark.parametrize(
    "fields", [{"symbols": {"p": (1, 0)}}, {"symbols": {"p q": (0, 1)}}, {"whole": ["n"]}]
)
def test_unsound_symbols_are_refused(fields):
    with pytest.raises(ValidationError):
        Answer(ask="", **fields)


# Two ways to write one operation. Every part stays positive, so each has a value everywhere.
REWRITINGS = (
    ("({0} + {1})", "[{1} − (−{0})]"),
    ("({0} * {1})", "(({1})({0}))"),
    ("({0} * {1})", "exp(ln({0}) + log({1}))"),
    ("({0} / {1})", "(({1})^-1 × {0})"),
    ("({0} / (1 + {1}))", r"(\frac{{2({0})}}{{2({1}) + 2}})"),
    ("sqrt({0} + {1})", "(({1} + {0})**0.5)"),
)
LEAVES = [("p", "P"), ("q", "q"), ("theta_1", "θ₁"), ("n", "n"), ("2", "2.0"), ("0.25", "(1/4)")]


def combined(ways, first, second):
    return tuple(way.format(a, b) for way, a, b in zip(ways, first, second, strict=True))


pairs = st.recursive(
    st.sampled_from(LEAVES),
    lambda parts: st.builds(combined, st.sampled_from(REWRITINGS), parts, parts),
    max_leaves=6,
)


@seeded
@given(pairs)
def test_any_rewriting_is_right_and_its_reading_reads_the_same(pair):
    key, typed = pair
    assert equal(typed, key)
    assert read(read(typed)) == read(typed)


@seeded
@given(pairs, st.sampled_from(["1.000001*{}", "{} + 0.001", "-{}", "{}*p", "{}*(1 + k)", "{}/N"]))
def test_any_perturbation_is_not(pair, change):
    key, typed = pair
    assert not equal(change.format(typed), key)


PIECES = [*"pqnNe120.,+-*/^()[]{}=_|\\ π²√", "ln", "log2", "exp", "frac", "theta1", "1e308"]


@settings(seeded, max_examples=400)
@given(st.lists(st.sampled_from(PIECES) | st.characters(min_codepoint=36), max_size=8).map("".join))
def test_any_text_is_judged_or_refused_and_never_breaks_the_reader(text):
    found = reading(f"p{text}")
    assert found.complaint or is_right(found.value, read("p")) in (True, False)
