import re
from base64 import b64encode

import pytest

from autograder.errors import GraderFault
from autograder.release.handout import render_handout
from tests.support import COURSE


def render(text):
    return render_handout("A <title>", {"handout.md": text.encode(), "figures/a b.png": b"PNG"})


@pytest.mark.parametrize("name", COURSE.names)
def test_each_handout_needs_no_network_and_has_no_raw_formula(name, files_of):
    page = files_of(name)["handout.html"].decode()
    assert "<math" in page
    assert not re.search(r"<script|<link|@import|src=.(?!data:)", page)
    assert not re.search(r"\$|\\[a-z]{2}", re.sub(r"(?s)<code.*?</code>", "", page))


def test_formulas_tables_and_figures_are_rendered():
    page = render("$x_1$ costs $5 or $6\n\n$$\\frac{a}{b}$$\n\n|h|\n|-|\n|c|\n\n`$y$`")
    for part in ("<msub>", "$5 or $6", "<mfrac>", "<td>c</td>", "<code>$y$</code>", "A &lt;title"):
        assert part in page
    both = render('![x](<figures/a b.png>) <img width="9" src="./figures/a b.png">')
    assert both.count(f"data:image/png;base64,{b64encode(b'PNG').decode()}") == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("![x](figures/gone.svg)", "figures/gone.svg"),
        ("![x](https://example.org/a.png)", "example.org"),
        (r"$\farc{a}{b}$", "farc is not known"),
        ("$x^$", "cannot read the formula"),
    ],
)
def test_a_page_that_would_be_broken_is_an_error(text, cause):
    with pytest.raises(GraderFault, match=cause):
        render(text)


def test_the_name_of_a_function_is_set_apart_once():
    assert render(r"$0 \log_2 0 + \ln x$").count('class="named"') == 2
