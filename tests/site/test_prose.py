import re
from collections import Counter
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.reports.prose import prose


class Parsed(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(str(prose(text)))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attrs}

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("form", ["${}$", "$${}$$", r"\( {} \)", r"\[{}\]", "$$\n{}\n$$"])
def test_formulas(form):
    assert "mfrac" in Parsed("It is\n\n" + form.format(r"\frac{\theta_i}{2}")).tags


@pytest.mark.parametrize(
    "text",
    [
        "P(a)*P(b)*P(c) = 0.3**2*0.2**2 = a * b * c",
        "x = 1\n- 0.3\n+ 0.2\n---",
        "# of paths is 16",
        "[1]: Durbin",
        "It costs $5, or $10.",
        "p_i < q_j &amp; <b>",
        ">0.5 of them\n> 0.2",
        "0.5 *0.3* 0.2 in __init__",
        "It is 5$ or 10$, or $5-$10.",
        "p~~0.5, q~~0.3",
        "x **2 + y** 2",
        "$2^10$ or $10^-3$",
        r"\begin{proof} It is not so. \end{proof}",
        "<<s>> and <</b>>",
        r"$\def\a{bb}\a$",
    ],
)
def test_plain_text_reads_as_typed(text):
    assert Parsed(text).text.strip() == text


def test_only_columns_get_a_typeface_of_fixed_width():
    assert "class" in Parsed("WWSS   31\nWSSW    7").attributes
    assert not Parsed("It rises.  Then it falls.  \nWhy?  Noise.").attributes


PIECES = ["$", "$$", "\n", "`", "**", "|", "}", r"\text{", r"\href{//x}{", r"\style{color:red}{"]
PIECES += [
    "<<s>>",
    "<</s>>",
    "<script>",
    "&lt;img src=x&gt;",
    "![a](//x)",
    "[a](javascript:x)",
    r"\color{",
    '"',
]


@given(
    st.lists(st.sampled_from(PIECES), max_size=8),
    st.sampled_from(["{}", r"$\text{{{}}}$", "${}{{a}}}}$"]),
)
def test_text_stays_text(pieces, frame):
    parsed = Parsed(frame.format("".join(pieces)))
    assert not parsed.tags & {"script", "img", "a"}
    assert not parsed.attributes & {"href", "src", "style", "onerror"}


def test_formulas_keep_their_rows_and_signs():
    rows = prose("$$\\begin{aligned}\na &= 1 \\\\\n&= 2\n\\end{aligned}$$")
    assert rows.count("<mtr>") == 2 and "&amp;" not in rows
    assert Parsed("$$\nP(365)\n> 0.99\n$$").text.strip() == "P(365)>0.99"
    assert Parsed(r"2$\times$3 is $50% + 1$").text.strip() == "2×3 is 50%+1"
    assert "line-through" in prose(r"$\cancel{0.3} 0.7$")


@pytest.mark.parametrize("frame", ["`{}`", "```\n{}\n```"])
def test_code_is_never_a_formula(frame):
    assert Parsed(frame.format(r"\(a\) $b$")).text.strip() == r"\(a\) $b$"


def test_formulas_neither_lose_a_tilde_nor_gain_numbers():
    assert Parsed("$X ~ N(0,1)$").text.strip() == "X~N(0,1)"
    assert (
        Parsed(r"\begin{align} a &= b \\[2pt] &= c \label{x} \end{align}").text.strip() == "a=b=c"
    )


def test_a_table_loses_no_cell():
    parsed = Parsed("| a | b |\n|-|-|\n| 1 | 2 |\n| P(x|y) | 3 |")
    assert "td" in parsed.tags and "| P(x|y) | 3 |" in parsed.text


WORDS = [
    "not",
    "0.3",
    "P(a)",
    "θ",
    "7",
    ">",
    "<",
    "=",
    "+",
    "/",
    "%",
    "!",
    "&",
    " ",
    " ",
    "\n",
    "\n\n",
]
MARKUP = ["$", "$$", "`", "```", "**", "~~", "|", "\n|-|-|\n", "## ", "#", "_", "^", "{", "}", "\\"]
MARKUP += [r"\(", r"\)", r"\[", r"\]", r"\frac ", r"\text", "[", "]", "<!--", "*"]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(WORDS + MARKUP), max_size=14))
def test_no_word_or_sign_vanishes(pieces):
    def signs(text):
        return Counter(re.findall(r"[^\W_]|[<>=+/%]", text))

    typed = "".join(pieces)
    assert not signs(re.sub(r"\\[a-zA-Z]+|\\.", "", typed)) - signs(Parsed(typed).text)


@given(st.lists(st.sampled_from([*WORDS, "*x", "_", "- ", "# ", "\\", "[a]", "1. "]), max_size=14))
def test_text_without_markup_loses_nothing_at_all(pieces):
    assert Parsed("".join(pieces)).text.split() == "".join(pieces).split()
