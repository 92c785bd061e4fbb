"""Numbers as students type them, and the keys that they are judged by."""

import math
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.answers.entries import read_answers
from autograder.answers.keys import is_right, is_right_to_two_figures, read_key
from autograder.course.manifest import Answer

ASKED = {"x": Answer(ask="1a. The number of introns in two thirds of a thousand genes.")}
seeded = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def reading(text):
    return read_answers(f'x = "{text}"', ASKED)["x"]


def key(text):
    return read_key(f'x = "{text}"', ASKED)["x"]


@pytest.mark.parametrize(
    "line",
    [
        *("x = 0.343", 'x = "34.3%"', "x = 34.3 %", "X=.343  # by Bayes", "x = '343/1,000'"),
        *("x = “0,343”", "x: 3.43E-1", 'x = "3.43 × 10^-1"', 'x = ""\nx = 0.343', 'x = "" 0.343'),
        *("ｘ ＝ ０．３４３", "x = 3.43×10⁻¹", "x = 7^3/10**3", "x = 0.343\nx = .343,"),
        "not toml at all\n[table]\nx = 0.343",
    ],
)
def test_a_line_as_people_type_it(line):
    assert read_answers(line, ASKED)["x"].value == pytest.approx(0.343)


FORMS = {
    32: (
        *("8*4", "8 x 4", "8X4", "8 times 4", "8·4.0", "2^5 = 32", "32 = 2^5", "2(4)(4)", "032"),
        *("(8)(4)", "about 32", "n = 32", "≈ 32", "=32", "sqrt(1 024)", "2^{5}", "32.", "√1024"),
        *("32 leaves", "32 Leaf nodes", "32 (leaves)", "32bp", "32 introns", "2^5 people in total"),
        *("2^d = 2^5 = 32 leaves", "number of leaves = 32", "32 positive tests", "32 bits"),
        *("32 base pairs long", "32\u200b"),
    ),
    100 / 3: ("33 1/3", "33⅓ bases", "1/0.03 = 33.3", "1 ÷ (1 − 97%)", "mean length 1/p = 1/.03"),
    0.125: (
        *("1 in 8", "1 out of 2^3", "12.5 per cent", "5%/40%", "1 - 87.5%", "125 per thousand"),
        *("0,125", "1.25 × 10^-1", "1/8 = 0.13", r"$\frac{1}{8}$", r"12.5\%", "0.5(0.5)^2"),
        *("1 in 8 people", "12,500.0/100,000", "1/8 * 100%"),
    ),
    3 / 7: ("P(ill | +) = 0.9*0.2/(0.9*0.2 + 0.8*0.3)", "0.9(0.2)/(0.9(0.2) + 0.8(0.3))"),
    1e-6: ("1 in a million", "1 per million", "1/1,000,000", "2 in 2 million", "1 in 1 000 000"),
    1.5e6: ("1.5 million years", "1,500,000", "1_500_000"),
    -2.5: ("-2 1/2", "−2.5", "-250%"),
    1 / 3: ("33 1/3%", "1-2/3"),
    0.98: ("1 - 2%", "1-0.02", "1-2e-2"),
    -1: ("2*16 - 33", "log2(2) - 2"),
    2: ("log2(8) - 1", "log_2(4)", "10 - 8", "log10(100)"),
    math.log(2): ("log(2)", "ln 2", "np.log(2)"),
    1 / math.e: ("e^-1", "exp(-1)", "1/e"),
    math.sqrt(2): ("√2", "2^0.5", "sqrt(2)"),
    2 * math.pi: ("2π", "2 pi"),
    0: ("0.1 + 0.2 - 0.3", "0%"),
}


@pytest.mark.parametrize(("value", "text"), [(v, t) for v, texts in FORMS.items() for t in texts])
def test_arithmetic_and_units(value, text):
    assert reading(text).value == pytest.approx(value, rel=1e-12, abs=0), reading(text).complaint


UNCLEAR = {
    "alone, or": ("32 (8*4)", "32(8*4)", "33.3 (1/0.03)", "0.011 (1.1%)", "1/8 (0.125)", "0.(3)"),
    "4*10^-5 or": ("4.03 x 10-5", "1.1*10-2", "4.03 × 10 −5", "10-5"),
    "4e-5 or": ("4.03 e-5", "4.03e^-5", "4.03 x 10e-5", "4.03*e-5", "4.03e -5"),
    "could mean": (
        *("1,234", "2*1,125", "1/3%", "100 - 1.1%", "33·3", "1.02 x 103", "33.3 +- 0.1"),
        *("1/4 x 10^5", "1 in 4*8", "2^3^2", "log(8,2)", r"33\frac{1}{3}", r"\sqrt[3]{8}"),
        *("2.7 ≈ 3", "1/2(3)(4)", "sqrt(1024)(32)", "(8*4)(32)", "4.03^-5", "4.03*(10-5)"),
    ),
    "not a number with": (
        *("2 to the power of five", "2 thirds", "366 minus one", "4 squared", "32 or 64", "5!"),
        *("2 hundred", "3 dozen", "40k", "2n", "1/2 million", "32 (at most)", "not 32", "1:8"),
        *(
            "32 when d = 5",
            "32, d = 5",
            "32 @ d=5",
            "< 0.01",
            "32 pie",
            "8 ‰",
            ",5",
            "0.3...",
            "2 thousands",
            "183 pairs",
            "1&5",
        ),
    ),
    "a range": (
        *("32-33", "32 – 33 leaves", "about 0.1-0.2", "30%-35%", "1-2%", "1/4-1/3", "(32-33)"),
        *("9e-6 - 1e-5", "2-3e-5", "2-3 x 10^-5", "(2-3)*10^-5", "-3 - -2", "n = 32-33", "[0-1]"),
    ),
    "lacks a sign": ("1 5", "32 64/2", "1/2 1/4", "0.5 125", "1.024.000", "7%2"),
    "two sides": ("2^5 = 64",),
    'at "in"': ("1 - 1 in 8",),
    "commas": ("10,40,70",),
}


@pytest.mark.parametrize(("told", "text"), [(k, t) for k, texts in UNCLEAR.items() for t in texts])
def test_what_could_mean_two_things_is_never_guessed(told, text):
    found = reading(text)
    assert (found.value, found.cause) == (None, "unclear")
    assert told in found.complaint and f'x is "{found.typed}", which ' in found.complaint


@pytest.mark.parametrize(
    ("text", "told"),
    [
        *((text, "not a number") for text in ("small", "nan", "4^d", "leaves", "e x", "sqrt", "?")),
        *((text, "not a number") for text in ("about", "in", "-", "%", "()")),
        *((text, "not a finite") for text in ("1/0", "9^(9^9)", "1e999", "ln(0)", "(0/0)^0")),
        ("1+" * 150 + "1", "longer than"),
        ("1" + " " * 5000 + "+ 1", "longer than"),
        ("(" * 200 + "1", "more than"),
    ],
)
def test_nonsense_is_told_from_what_is_unclear(text, told):
    assert told in reading(text).complaint and reading(text).cause == "nonsense"


def test_two_lines_that_differ_are_named_by_their_cells():
    found = read_answers("x = 1\nx = 2", ASKED, {2: "work.ipynb, cell 3, line 1"})["x"]
    assert found.complaint.startswith('work.ipynb, cell 3, line 1: x is "2", which differs')
    assert "line 1. Keep one" in found.complaint


def test_a_choice_with_more_words_is_unclear_and_another_word_is_nonsense():
    asked = dict.fromkeys("abc", Answer(ask="", choices=["yes", "no"]))
    found = read_answers("a = True\nb = yes, I think\nc = maybe", asked).values()
    assert [each.value or each.cause for each in found] == ["yes", "unclear", "nonsense"]


def test_a_reading_never_passes_for_a_whole_number():
    shown = [reading(text).shown for text in ("365.99999", "4^15", "1/3", "-0")]
    assert shown == ["365.99999", "1073741824", "0.333333", "0"]


@st.composite
def documented(draw):
    """A value, and one of the forms that the manual shows."""
    a, b, n = draw(st.integers(1, 999)), draw(st.integers(2, 99)), draw(st.integers(1, 9))
    forms = {
        f"{a}": a,
        f"0.{a}": Fraction(f"0.{a}"),
        f"0,{a}": Fraction(f"0.{a}"),
        f"{a}e-{n}": a / 10**n,
        f"{n}.{b} × 10^-{n}": Fraction(f"{n}.{b}") / 10**n,
        f"{a}%": a / 100,
        f"{a} in {b}": a / b,
        f"{a} 1/{b}": a + 1 / b,
        f"{a}*{b}": a * b,
        f"{b}^{n}": b**n,
        f"1/(1 - 0.{b})": 1 / (1 - Fraction(f"0.{b}")),
        f"sqrt({a})": math.sqrt(a),
        f"{a} leaves": a,
        f"2^{n} = {2**n}": 2**n,
    }
    text = draw(st.sampled_from(list(forms)))
    return text, float(forms[text])


@seeded
@given(documented())
def test_a_documented_form_reads_back(form):
    assert reading(form[0]).value == pytest.approx(form[1])


@seeded
@given(documented(), documented(), st.sampled_from(["{} ({})", "{} [{}]", "{}, {}", "{} or {}"]))
def test_a_second_number_beside_the_first_is_refused(one, other, way):
    assert reading(way.format(one[0], other[0])).cause == "unclear"


@seeded
@given(st.integers(0, 999), st.integers(1, 999), st.sampled_from(["{}-{}", "{} – {}", "{}.5-{}.5"]))
def test_a_range_is_never_read_as_a_difference(low, width, form):
    assert reading(form.format(low, low + width)).cause == "unclear"


WORDS = "thirds half minus plus one two hundred dozen squared over of per to not less k M twice e"


@seeded
@given(documented(), st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=3), st.data())
def test_words_that_may_change_a_value_are_never_dropped(form, words, data):
    parts = form[0].split("=")[-1].split()
    remark = data.draw(st.sampled_from(["{}", "({})"])).format(" ".join(words))
    parts.insert(data.draw(st.integers(0, len(parts))), remark)
    assert words == ["e"] * len(words) or reading(" ".join(parts)).value is None


@seeded
@given(documented(), st.from_regex(r" \(?[a-z]{3,8}( [a-z]{2,8})?\)?", fullmatch=True))
def test_no_word_at_the_end_changes_a_value_unseen(form, words):
    assert reading(form[0] + words).value in (None, pytest.approx(form[1]))


PIECES = [*"0123456789.,e+-*/^()[]{}% =x·√\\_", "ln", "sqrt", "frac", " in ", "million", "1e308"]


@settings(seeded, max_examples=500)
@given(st.lists(st.sampled_from(PIECES) | st.characters(min_codepoint=36), max_size=12))
def test_any_text_is_a_finite_number_or_has_a_complaint(pieces):
    for found in read_answers("x = " + "".join(pieces), ASKED).values():
        assert found.cause if found.complaint else math.isfinite(found.value)


@pytest.mark.parametrize("piece", [*PIECES, "(1", "sqrt(", "1 ", " base", "1=", "000 ", "ﷺ", "²"])
@pytest.mark.parametrize("count", [37, 74, 149, 299, 100_000])
def test_a_long_or_deep_text_gives_a_short_reading(piece, count):
    found = reading(f"{piece * count}1")
    assert 0 < len(found.complaint or found.shown) < 500


@given(st.floats(1e-30, 1e4).filter(lambda value: not value.is_integer()))
def test_two_figures_are_told_from_a_wrong_answer(true):
    assert is_right_to_two_figures(reading(f"{true:.2g}").value, true)
    assert not is_right_to_two_figures(true * 1.2, true)


@given(st.floats(1e-30, 1e4).filter(lambda value: not value.is_integer()))
def test_three_figures_suffice_and_two_percent_off_does_not(true):
    assert is_right(reading(f"{true:.3g}").value, true)
    assert not is_right(true * 1.02, true) and not is_right(0.0, true)


def test_whole_numbers_are_exact():
    assert is_right(366.0, 366.0) and not is_right(365.5, 366.0)
    assert not is_right(1e-20, 0.0)


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        *(("2.77556e-17", 0), ("-2.775557562e-17", 0), ("31.999999999999996", 32)),
        *(("exp(ln(32)/3)^3", 32), ("0.1 + 0.2 - 0.3", 0), ("0.9999999999", 0.9999999999)),
        *(
            ("4e-15", 4e-15),
            ("1e-20", 1e-20),
            ("4^-30", 4**-30),
            ("9.094947018e-13", 9.094947018e-13),
        ),
    ],
)
def test_a_key_is_clear_of_noise_and_keeps_what_is_truly_small(typed, value):
    assert key(typed) == value
    assert is_right(reading(typed).value, key(typed))


@seeded
@given(st.lists(st.integers(1, 99), min_size=2, max_size=12))
def test_sums_that_should_cancel_give_a_key_of_0(hundredths):
    left = sum(each / 100 for each in hundredths) - sum(hundredths) / 100
    assert key(f"{left:.10g}") == 0
