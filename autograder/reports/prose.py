"""A student's Markdown and formulas as HTML, in which their text stays text and none of it is lost.

Most answers are typed as plain text. So only the Markdown that nobody types by accident is
obeyed: "- 0.3" is no list, "> 0.5" no quotation, "# of paths" no heading, and a*b*c has its stars.
"""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup

RULES = ["backticks", "emphasis", "fence", "heading", "strikethrough", "table"]
FORMULA = re.compile(
    r"\$\$(?P<block>[^$].{0,2000}?)\$\$|\\\[(?P<square>.{1,2000}?)\\\]|\\\((?P<round>.{1,2000}?)\\\)"
    r"|(?P<environment>\\begin\{(?P<name>[a-zA-Z]+\*?)\}.{1,2000}?\\end\{(?P=name)\})"
    r"|\$(?P<inline>(?:\\.|[^$\\]){1,2000})\$",
    re.DOTALL,
)
MONEY = re.compile(r"\$[^\\^_]*\s[a-z]{2,}\s[^\\^_]*\$.?|\$\d[^\\^_]*\$\d", re.DOTALL)
# Stars that multiply or raise, as in a*b and x **2, and tildes that say "about", as in p~~0.5.
SIGN = re.compile(r"(?<=[\w)\]])(?:\*+(?=[\w(\[-])|~~(?=\.?\d))|(?<=[\w)\]] )\*\*(?=[\d.]+ [-+*/])")
# How a word processor's text looked. Nobody types these brackets.
LOOK = re.compile(r"<<br>>|<<(s|b|u|mark|sub|sup|cite)>>((?:(?!<<\1>>).)*?)<</\1>>")
TYPED = {
    "s": "~~{}~~",
    "b": "**{}**",
    "u": "_{}_",
    "mark": "=={}==",
    "sub": "_({})",
    "sup": "^({})",
}
GAP = re.compile(r"[^\s.!?](?: {2,}|\t+)\S")  # not the two spaces after a sentence
# Macros that define each other can make a formula of any size.
DEFINITION = re.compile(r"\\(?:def|let|(?:re)?new|provide|Declare)")
# Typeset, the words of a proof would run together, and 2^10 or 10^-3 would be another number.
MISLEADING = re.compile(
    r"\\begin\{(?:itemize|enumerate|proof|document|center|quote|verbatim|figure|table|solution)"
    r"|[\^_]-?\d\d|\^-\w|\\text\w*\{[^}]*\Z"
)
LINED_UP = re.compile(r"(?<=\{)(?:aligned|gather|gathered|eqnarray|multline)\*?(?=\})")
COMMAND = re.compile(r"\\(?:begin\{array\}|begin|end|color|textcolor)\{.*?\}|\\[A-Za-z]+|\\.")
# Others, such as href and style, could reach outside the formula.
LAYOUT_ATTRIBUTES = {
    *("accent", "columnalign", "display", "displaystyle", "fence", "form", "linethickness"),
    *("mathvariant", "minsize", "movablelimits", "stretchy"),
}


@lru_cache(maxsize=20_000)
def prose(text: str) -> Markup:
    return Markup(_markdown().render(text))


def as_typed(text: str) -> str:
    """With a word processor's looks in the signs that a typist would use."""
    return LOOK.sub(lambda m: TYPED.get(m[1], " {} ").format(as_typed(m[2] or "")), text)


@cache
def _markdown() -> MarkdownIt:
    markdown = MarkdownIt("zero").enable(RULES)
    markdown.block.ruler.at("heading", _heading, {"alt": ["paragraph"]})
    markdown.block.ruler.at("table", _table, {"alt": ["paragraph"]})
    markdown.inline.ruler.before("backticks", "formula", _formula)
    markdown.inline.ruler.before("backticks", "look", _look)
    markdown.inline.ruler.before("strikethrough", "sign", _keep_sign)
    markdown.add_render_rule("paragraph_open", _open_paragraph)
    markdown.add_render_rule("heading_open", lambda *_: '<p class="title">')
    markdown.add_render_rule("heading_close", lambda *_: "</p>")
    markdown.add_render_rule("fence", _fence)
    for rule in ("em_open", "em_close", "strong_open", "strong_close"):
        markdown.add_render_rule(rule, _emphasis)
    return markdown


def _line(state: StateBlock, at: int) -> str:
    return state.src[state.bMarks[at] : state.eMarks[at]].strip()


def _heading(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    is_meant = re.fullmatch(r"#{2,6} .*[^#]", _line(state, start))
    return bool(is_meant) and rules_block.heading(state, start, end, silent)


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """It ends above a row of another width, such as one with P(a|b): that would lose a cell."""
    if not rules_block.table(state, start, end, True):
        return False

    def width(at: int) -> int:
        return len(re.findall(r"(?<=[^\\])\|(?=.)", _line(state, at)))

    last = next((at for at in range(start + 2, end) if width(at) != width(start)), end)
    return rules_block.table(state, start, last, silent)


def _keep_sign(state: StateInline, silent: bool) -> bool:
    if match := SIGN.match(state.src, state.pos):
        state.pos = match.end()
        state.pending += "" if silent else match[0]
    return bool(match)


def _look(state: StateInline, silent: bool) -> bool:
    if not (match := LOOK.match(state.src, state.pos)):
        return False
    if not silent:
        tag, inner = match[1], state.md.renderInline(match[2] or "")
        state.push("html_inline", "", 0).content = f"<{tag}>{inner}</{tag}>" if tag else "<br>"
    state.pos = match.end()
    return True


def _formula(state: StateInline, silent: bool) -> bool:
    match = FORMULA.match(state.src, state.pos)
    if not match or LOOK.search(match[0]):
        return False
    if match["inline"] and MONEY.fullmatch(state.src, state.pos, match.end() + 1):
        return False
    if not silent:
        latex = next(filter(None, match.groups()))
        mathml = _mathml(latex, "inline" if match["inline"] or match["round"] else "block")
        state.push("html_inline", "", 0).content = mathml or f"<code>{html.escape(match[0])}</code>"
    state.pos = match.end()
    return True


def _open_paragraph(_: Any, tokens: Sequence[Token], at: int, *__: Any) -> str:
    """Columns that were lined up with spaces need a typeface of fixed width."""
    lines_with_gaps = sum(bool(GAP.search(line)) for line in tokens[at + 1].content.split("\n"))
    return '<p class="columns-of-text">' if lines_with_gaps > 1 else "<p>"


def _fence(_: Any, tokens: Sequence[Token], at: int, *__: Any) -> str:
    title = "" if tokens[at].info in ("", "python") else f"{tokens[at].info}\n"
    return f"<pre>{html.escape(title + tokens[at].content)}</pre>"


def _emphasis(_: Any, tokens: Sequence[Token], at: int, *__: Any) -> str:
    """In 0.5 *0.3* 0.2 the stars multiply, so all signs but ** stay."""
    token = tokens[at]
    sign = "" if token.markup == "**" else token.markup
    return f"<{token.tag}>{sign}" if token.nesting > 0 else f"{sign}</{token.tag}>"


def _mathml(latex: str, display: str) -> str:
    """Nothing, if the formula cannot be read, or would lose a letter, a digit or a sign."""
    if DEFINITION.search(latex) or MISLEADING.search(latex):
        return ""
    latex = re.sub(r"(?<=\s)~(?=\s)|~(?=\s*[A-Z]\w*\()", r"\\sim ", latex)  # as in X ~ N(0, 1)
    latex = re.sub(r"\\label\{.*?\}|\\nonumber|(?<=\\\\)\[[\d.]+(?:pt|e[mx]|[cm]m)\]", "", latex)
    latex = re.sub(r"\{(align|equation)\}", r"{\1*}", latex)  # or it would gain numbers
    latex = LINED_UP.sub("align*", re.sub(r"(?<!\\)%", r"\\%", latex)).replace(r"\not=", "≠")
    if re.search(r"\\\\|(?<!\\)&", latex) and r"\begin" not in latex:
        latex = rf"\begin{{align*}}{latex}\end{{align*}}"
    try:
        tree = convert_to_element(latex, display=display)
    except Exception:  # the converter's errors have no common base
        return ""
    _make_safe(tree, is_struck=False)
    if _signs(COMMAND.sub("", latex)) - _signs("".join(tree.itertext())):
        return ""
    # The converter's own serialiser would let \text{<script>} through.
    return tostring(tree, encoding="unicode")


def _make_safe(element: Element, is_struck: bool) -> None:
    """Browsers draw no line for \\cancel, so it becomes a style."""
    is_struck = is_struck or "strike" in element.get("notation", "")
    element.text = html.unescape(element.text or "").replace("⧸", "/")  # few fonts have the first
    is_overlay = element.tag == "mpadded" and element.get("width") == "0"  # as \not is
    element.attrib = {k: v for k, v in element.attrib.items() if k in LAYOUT_ATTRIBUTES}
    element.attrib |= {"width": "0", "lspace": "0.4em"} if is_overlay else {}
    if is_struck:
        element.set("style", "text-decoration: line-through")
    for child in element:
        _make_safe(child, is_struck)


def _signs(text: str) -> Counter[str]:
    plain = unicodedata.normalize("NFKC", text).replace("−", "-")
    return Counter(re.findall(r"[^\W_]|[-+*/=<>!]", plain))
