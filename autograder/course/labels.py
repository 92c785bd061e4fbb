"""The labels of a handout's tasks, such as `**Written 1b**`, and the points that follow them.

Points that are left out are filled in, and the paragraph of a dropped task goes. Points that are
typed stay as they are.
"""

import re
from collections.abc import Callable, Iterator

from autograder.course.manifest import Manifest
from autograder.errors import Refused
from autograder.text import points

CODE_BLOCK = r"^```.*?^```[^\n]*"
TASK = (
    r"^\*\*(?P<kind>Code|Plot|Answer|Written) ?(?P<id>[^*\s]*)\*\*(?: \(optional\))?"
    r"(?P<text>\..*?)(?P<end>\n\s*\n|\s*\Z)"
)
PROBLEM = r"^## Problem (?P<problem>\d+)\b[^\n]*"
TYPED = re.compile(r"^\*\*Written ([^*\s]+)\*\* \(([\d.]+) points?\)", re.MULTILINE)


def with_points(handout: str, manifest: Manifest, worth: Callable[[str], float]) -> str:
    """`worth` gives the points of a function, or of such as "Answer 1a"."""

    def follow(match: re.Match[str]) -> str:
        if match["problem"]:
            return _heading(match[0], int(match["problem"]), manifest)
        if not match["kind"]:
            return match[0]
        label, rest = f"{match['kind']} {match['id']}".strip(), match["text"] + match["end"]
        if match["kind"] in ("Code", "Plot"):
            function = manifest.target_written(match["text"].split("`", 1)[-1])
            if function in manifest.finished:
                return f"**Given** (written for you, with no points){rest}"
            if function not in manifest.module_of:
                raise Refused(
                    f"handout.md: the first name after **{label}** is {function[:40]!r}, which is "
                    f"not under [modules] in assignment.toml."
                )
            without = ", ".join(manifest.forbidden_in(function))
            terms = points(worth(function)) + (f"; do not use {without}" if without else "")
            return f"**{label}** ({terms}){rest}"
        if label not in _questions(manifest):
            return ""
        return f"**{label}** ({points(worth(label)) if worth(label) else 'optional'}){rest}"

    return re.sub(f"{CODE_BLOCK}|{TASK}|{PROBLEM}", follow, handout, flags=re.MULTILINE | re.DOTALL)


def _heading(line: str, number: int, manifest: Manifest) -> str:
    own = [problem.points for problem in manifest.problems if problem.number == number]
    is_typed = re.search(r"\d (point|mark)", line)
    return f"{line.rstrip()} ({points(own[0])})" if own and not is_typed else line


def _questions(manifest: Manifest) -> set[str]:
    written = {f"Written {item.id}" for item in manifest.written}
    return written | {f"Answer {answer.question}" for answer in manifest.answers.values()}


def wrong_labels(handout: str, manifest: Manifest) -> Iterator[str]:
    """Of the handout as it was written."""
    worth = {item.id: item.points for item in manifest.written}
    for question, typed in TYPED.findall(handout):
        if float(typed) != worth.get(question, 0):
            yield (
                f"handout.md gives Written {question} {points(float(typed))}, and assignment.toml "
                f"{worth.get(question, 0):g}. Leave them out of the handout, and it will follow"
            )
    if unasked := _labelled(handout) - _questions(manifest):
        named = re.findall(r"\*\*(Written [^*\s]+)\*\*", handout)
        for label in sorted({f"Written {question}" for question in worth} - set(named)):
            yield f"handout.md has no **{label}**, but has **{min(unasked)}**, which is not asked"


def loose_ends(source: str, handout: str, manifest: Manifest) -> Iterator[str]:
    """Where the text that students get still speaks of a question that was dropped."""
    asked = _questions(manifest)
    for label in sorted(_labelled(source) - asked):
        if (written := label.replace("Answer", "Written")) in asked:
            yield f"{label} is dropped, and {written}, which may refer to it, is still asked."
    left = {label.split()[1] for label in asked if " " in label.strip()}
    for question in sorted({label.split()[1] for label in _labelled(source)} - left):
        mention = re.compile(rf"(?<![\w.]){re.escape(question)}(?!\w|\.\d)")
        lines = (line for line in handout.split("\n") if not line.startswith("#"))
        if not question.isdigit() and (line := next(filter(mention.search, lines), None)):
            yield f"{question} is dropped, but the handout still says “{line.strip()}”"


def _labelled(handout: str) -> set[str]:
    matches = re.finditer(TASK, handout, re.MULTILINE | re.DOTALL)
    return {f"{match['kind']} {match['id']}" for match in matches if match["id"]}
