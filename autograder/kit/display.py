"""A result as HTML for a notebook, and as Markdown for the summary of a GitHub Actions job."""

import re
from functools import cache
from html import escape

from jinja2 import Template

from autograder.reports import wording
from autograder.reports.html import environment
from autograder.result import Result, Status
from autograder.text import printable

# They suit a light theme and a dark one.
COLOURS = {
    Status.PASSED: "#2a9150",
    Status.FAILED: "#dc4437",
    Status.NOT_STARTED: "#868e99",
    Status.WAITING: "#b97e0a",
    Status.FAULT: "#b85fc9",
}
# Notebooks drop style sheets. The two classes keep Jupyter from reading $...$ as a formula.
PAGE = """
<div class="tex2jax_ignore mathjax_ignore" style="line-height: 1.5">
{% for target in targets %}
<div style="border-left: 4px solid {{ colours[target.status] }}; padding: 2px 10px; margin: 4px 0">
<b>{{ target.name }}</b>:
<b style="color: {{ colours[target.status] }}">{{ target.state }}</b>
<span style="opacity: 0.7">({{ target.marks }})</span>
{% for row in wording.to_explain(target.rows) if selected or row.status != Status.NOT_STARTED %}
{% if row.status != Status.NOT_STARTED %}
<div style="margin-top: 6px">{{ row.title }}</div>
{% endif %}
<pre style="white-space: pre-wrap; margin: 4px 0; padding: 6px; background: rgba(128,128,128,0.1)">
{{- wording.feedback(row.model_copy(update={"hint": ""})) }}</pre>
{% if row.hint %}
<div style="white-space: pre-wrap; padding: 6px; background: rgba(60, 130, 230, 0.15)">
{{- "" }}<b>Hint:</b> {% for piece in row.hint.split("`") %}
{%- if loop.index is even %}<code>{{ piece }}</code>{% else %}{{ piece }}{% endif %}
{%- endfor %}</div>
{% endif %}
{% endfor %}
{% for row in target.rows if selected %}{% for picture in row.pictures %}
<div style="opacity: 0.7">Your last figure in the check “{{ row.title }}”:</div>
<div><img alt="The figure from {{ row.target }}" src="data:image/png;base64,{{ picture }}"></div>
{% endfor %}{% endfor %}
</div>
{% endfor %}
{% if not selected %}<div><b>{{ wording.headline(result) }}</b></div>{% endif %}
{% for remark in remarks %}<div style="white-space: pre-wrap">{{ remark }}</div>{% endfor %}
</div>
"""
AS_MARKED = """<style>
.as-marked p { white-space: pre-wrap }
.as-marked .columns-of-text { font-family: monospace }
.as-marked .title { font-weight: 600 }
</style><div class="as-marked tex2jax_ignore mathjax_ignore">%s</div>"""


def render_checks(result: Result, selected: bool) -> str:
    """If some parts were `selected`, it says nothing of the work as a whole."""
    return _page().render(
        result=result,
        selected=selected,
        targets=wording.checked_targets(result),
        remarks=[] if selected else wording.remarks(result),
        colours=COLOURS,
    )


def warning(text: str) -> dict[str, str]:
    """A notebook's output, by media type, that stands out from the word of success."""
    style = f"white-space: pre-wrap; padding: 6px; border-left: 4px solid {COLOURS[Status.FAILED]}"
    marked = re.sub("`(.+?)`", r"<code>\1</code>", escape(text))
    page = f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{marked}</div>'
    return {"text/plain": text, "text/html": page}


@cache
def _page() -> Template:
    return environment().from_string(PAGE)


def render_summary(result: Result | str) -> str:
    """Of a result, or of the reason why there is none."""
    if isinstance(result, str):
        return f"## Not graded\n\n{verbatim(result)}"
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
