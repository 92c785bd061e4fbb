"""The handout as one page that needs no network: formulas as MathML, and figures inside it."""

import re
from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from autograder.errors import BrokenAssignment
from autograder.reports.html import environment
from autograder.text import decode

MEDIA_TYPES = {".svg": "image/svg+xml", ".png": "image/png"}
# A browser would end a line after the minus of `-np.inf`, or between a formula and its comma.
UNBROKEN = re.compile(r'<code>[^<\s]{1,24}</code>|<span class="math inline">.*?</span>[.,;:?)]*')


def render_handout(title: str, files: Mapping[str, bytes]) -> str:
    """`files` are the student's, with handout.md and its figures among them."""
    if "handout.md" not in files:
        raise BrokenAssignment("The assignment has no handout.md.")
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    markdown.use(anchors_plugin)
    markdown.use(dollarmath_plugin, renderer=_formula, allow_digits=False, double_inline=True)
    body = with_images_inside(markdown.render(decode(files["handout.md"])), files)
    body = UNBROKEN.sub(r'<span class="unbroken">\g<0></span>', body)
    page = environment().from_string(Path(__file__).with_suffix(".html").read_text("utf-8"))
    return page.render(title=title, body=body)


def with_images_inside(html: str, files: Mapping[str, bytes]) -> str:
    return re.sub(
        r"""(<img\b[^>]*?\bsrc=["'])(?!data:)([^"']*)""",
        lambda match: match[1] + _inlined(match[2], files),
        html,
    )


def _formula(latex: str, options: dict[str, Any]) -> str:
    try:
        mathml = convert(latex, display="block" if options["display_mode"] else "inline")
    except Exception as error:  # the converter's errors have no common base
        raise BrokenAssignment(
            f"handout.md: cannot read the formula {latex} ({error!r})"
        ) from error
    if unknown := re.search(r">(\\[A-Za-z]+)<", mathml):
        raise BrokenAssignment(f"handout.md: {unknown[1]} is not known, in the formula {latex}")
    # Browsers leave no room round a function's name: 0log0.
    return re.sub(
        r"<(mi|msub)(?=>(<mi>)?(log|ln|exp)<)(?<!<msub><mi)", r'<\1 class="named"', mathml
    )


def _inlined(source: str, files: Mapping[str, bytes]) -> str:
    path = PurePosixPath(unquote(source))
    if str(path) not in files or path.suffix not in MEDIA_TYPES:
        raise BrokenAssignment(
            f"handout.md shows {source}, which is not an SVG or PNG in figures/."
        )
    return f"data:{MEDIA_TYPES[path.suffix]};base64,{b64encode(files[str(path)]).decode()}"
