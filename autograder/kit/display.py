"""Outputs for a notebook, and Markdown for the summary of a GitHub Actions job."""

import re
from collections.abc import Iterator
from html import escape
from textwrap import indent

from autograder.errors import GraderFault
from autograder.reports import wording
from autograder.result import Result, Status
from autograder.text import printable

Outputs = Iterator[dict[str, str]]  # each by media type

# They suit a light theme and a dark one.
COLOURS = {
    Status.PASSED: "#2a9150",
    Status.FAILED: "#dc4437",
    Status.NOT_STARTED: "#868e99",
    Status.WAITING: "#b97e0a",
    Status.FAULT: "#b85fc9",
}
# Notebooks drop style sheets. The two classes keep Jupyter from reading $...$ as a formula.
BOX = (
    '<div class="tex2jax_ignore mathjax_ignore" style="white-space: pre-wrap; line-height: 1.5; '
    'padding: 2px 10px; border-left: 4px solid %s">%s</div>'
)
SHADED = "white-space: pre-wrap; word-break: normal; padding: 6px; background: rgba(%s, 0.12)"
AS_MARKED = """<style>
.as-marked p { white-space: pre-wrap }
.as-marked .columns-of-text { font-family: monospace }
.as-marked .title { font-weight: 600 }
</style><div class="as-marked tex2jax_ignore mathjax_ignore">%s</div>"""


def show_checks(result: Result, selected: bool) -> Outputs:
    """If some parts were `selected`, it says nothing of the work as a whole."""
    for target in wording.checked_targets(result):
        colour, text = COLOURS[target.status], f"{target.name}: {target.state}"
        page = f'<b style="color: {colour}">{escape(text)}</b> ({target.marks})'
        text += f" ({target.marks})\n"
        for row in wording.to_explain(target.rows):
            if row.status is not Status.NOT_STARTED:
                page += f"<div>{escape(row.title)}</div>"
            elif not selected:
                continue
            text += f"{row.title}\n{indent(wording.feedback(row), '  ')}\n"
            evidence = wording.feedback(row.model_copy(update={"hint": ""}))
            page += f'<pre style="{SHADED % "128, 128, 128"}">{escape(evidence)}</pre>'
            if hint := _with_code(printable(row.hint)):
                page += f'<div style="{SHADED % "60, 130, 230"}"><b>Hint:</b> {hint}</div>'
        yield {"text/plain": text, "text/html": BOX % (colour, page)}
        for row in (row for row in target.rows if selected and row.pictures):
            yield remark(f"Your last figure in the check “{row.title}”:", target.status)
            yield from ({"image/png": picture} for picture in row.pictures)
    lines = [wording.headline(result), *wording.remarks(result)]
    if text := "\n".join(map(str, result.notes) if selected else lines):
        yield remark(text, Status.NOT_STARTED)


def remark(text: str, status: Status = Status.FAILED) -> dict[str, str]:
    """Its words wrap, and it stands out from the word of success."""
    return {"text/plain": text, "text/html": BOX % (COLOURS[status], _with_code(text))}


def _with_code(text: str) -> str:
    return re.sub("`(.+?)`", r"<code>\1</code>", escape(text))


def explain(error: Exception) -> str:
    """Why a command has no result."""
    fault = "A fault of the grader. Please tell the course staff: " * isinstance(error, GraderFault)
    return printable(f"{fault}{error}")


def render_summary(result: Result | Exception) -> str:
    if not isinstance(result, Result):
        return f"## Not graded\n\n{verbatim(str(result))}"
    lines = [f"## {_plain(result.title)}", "", f"**{wording.headline(result)}**", ""]
    lines += ["| Part | Marks | State |", "|---|--:|---|"]
    for problem in wording.by_problem(result):
        lines.append(f"| **{_plain(problem.name)}** | **{problem.marks}** | |")
        lines += [f"| {_plain(t.name)} | {t.marks} | {t.state} |" for t in problem.targets]
    lines += ["", verbatim("\n".join([result.data.line, *wording.remarks(result)]))]
    for row in wording.to_fix(result.rows):
        lines += [f"### {_plain(row.name)}", "", verbatim(wording.feedback(row))]
    return "\n".join(lines)


def verbatim(text: str) -> str:
    """A block that nothing in `text` can end."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{printable(text)}\n{fence}\n"


def _plain(text: str) -> str:
    return re.sub(r"[\\`*_<>\[\]|$&~]", r"\\\g<0>", text)
