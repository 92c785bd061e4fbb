"""The marks as Markdown, for the summary of a GitHub Actions job."""

import re

from autograder.reports import wording
from autograder.result import Result
from autograder.text import printable


def render_summary(result: Result) -> str:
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
