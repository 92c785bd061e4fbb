"""A student's Markdown and formulas as HTML, in which their text stays text.

Most answers are typed as plain text. So only the Markdown that nobody types by accident is
obeyed: "- 0.3" is no list, "# of paths" is no heading, and a*b*c keeps its stars.
"""

import html
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

RULES = ["backticks", "blockquote", "emphasis", "fence", "heading", "table"]
BRACKETED = re.compile(r"\\\((?P<inline>.{1,2000}?)\\\)|\\\[(?P<display>[\s\S]{1,2000}?)\\\]")
PRODUCT = re.compile(r"(?<=[\w)\]])\*+(?=[\w(\[-])")
GAP = re.compile(r"[^\s.!?](?: {2,}|\t+)\S")  # not the two spaces after a sentence
# Macros that define each other can make a formula of any size.
DEFINITION = re.compile(r"\\(?:def|let|(?:re)?new|provide|Declare)")
MAX_FORMULA = 2000
# Others, such as href and style, could reach outside the formula.
LAYOUT_ATTRIBUTES = {
    *("accent", "columnalign", "display", "displaystyle", "fence", "form", "linethickness"),
    *("mathvariant", "movablelimits", "stretchy"),
}


@lru_cache(maxsize=20_000)
def prose(text: str) -> Markup:
    return Markup(_markdown().render(BRACKETED.sub(_with_dollars, text)))


def _with_dollars(match: re.Match[str]) -> str:
    return f"${match['inline'].strip()}$" if match["inline"] else f"$${match['display']}$$"


@cache
def _markdown() -> MarkdownIt:
    markdown = MarkdownIt("zero").enable(RULES)
    markdown.use(
        dollarmath_plugin,
        allow_digits=False,
        double_inline=True,
    )
    # That rule takes quadratic time where a $$ is never closed, and the inline one reads $$ too.
    markdown.disable("math_block")
    for rule in ("math_inline", "math_inline_double"):
        markdown.add_render_rule(rule, lambda _, tokens, at, *__: _formula(tokens[at]))
    markdown.inline.ruler.before("emphasis", "product", _keep_product)
    markdown.add_render_rule("paragraph_open", _open_paragraph)
    markdown.add_render_rule("heading_open", _open_heading)
    markdown.add_render_rule("heading_close", lambda *_: "</p>")
    return markdown


def _keep_product(state: StateInline, silent: bool) -> bool:
    match = PRODUCT.match(state.src, state.pos)
    if match:
        state.pos = match.end()
        if not silent:
            state.pending += match[0]
    return bool(match)


def _open_paragraph(_: Any, tokens: Sequence[Token], at: int, *__: Any) -> str:
    """Columns that were lined up with spaces need a typeface of fixed width."""
    lines_with_gaps = sum(bool(GAP.search(line)) for line in tokens[at + 1].content.split("\n"))
    return '<p class="columns-of-text">' if lines_with_gaps > 1 else "<p>"


def _open_heading(_: Any, tokens: Sequence[Token], at: int, *__: Any) -> str:
    return "<p># " if tokens[at].markup == "#" else '<p class="title">'


def _formula(token: Token) -> str:
    """MathML, or the formula as typed where it cannot be read."""
    latex = token.content
    as_typed = f"<code>{token.markup}{html.escape(latex)}{token.markup}</code>"
    if len(latex) > MAX_FORMULA or DEFINITION.search(latex):
        return as_typed
    try:
        tree = convert_to_element(latex, display="block" if token.markup == "$$" else "inline")
    except Exception:  # the converter's errors have no common base
        return as_typed
    # The converter's own serialiser would let \text{<script>} through.
    for element in tree.iter():
        element.text = html.unescape(element.text or "")
        element.attrib = {k: v for k, v in element.attrib.items() if k in LAYOUT_ATTRIBUTES}
    return tostring(tree, encoding="unicode")
