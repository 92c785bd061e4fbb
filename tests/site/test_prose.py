from html.parser import HTMLParser

import pytest
from hypothesis import given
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
        r"$\def\a{bb}\a$",
    ],
)
def test_plain_text_reads_as_typed(text):
    assert Parsed(text).text.strip() == text


def test_only_columns_get_a_typeface_of_fixed_width():
    assert "class" in Parsed("WWSS   31\nWSSW    7").attributes
    assert not Parsed("It rises.  Then it falls.  \nWhy?  Noise.").attributes


PIECES = ["$", "$$", "\n", "`", "**", "|", "}", r"\text{", r"\href{//x}{", r"\style{color:red}{"]
PIECES += ["<script>", "&lt;img src=x&gt;", "![a](//x)", "[a](javascript:x)", r"\color{", '"']


@given(
    st.lists(st.sampled_from(PIECES), max_size=8),
    st.sampled_from(["{}", r"$\text{{{}}}$", "${}{{a}}}}$"]),
)
def test_text_stays_text(pieces, frame):
    parsed = Parsed(frame.format("".join(pieces)))
    assert not parsed.tags & {"script", "img", "a"}
    assert not parsed.attributes & {"href", "src", "style", "onerror"}
