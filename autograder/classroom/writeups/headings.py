"""The headings by which students say which question they are answering."""

import re
from string import digits

from autograder.course.manifest import Written

TEMPLATE_HEADING = re.compile(r"## (?P<id>\S+) \([\d.]+ points?\)(?P<rest>.*)")
OWN_HEADING = re.compile(
    r"[#*_\s]{0,12}(?:(?:problem|question|part|q)[ .]{0,2})?"
    r"(?P<id>\d\d?\.\d\d?|\d\d?[ .-]?\(?[a-z]|\(?[a-z](?=[.):])|\d\d?(?=[.):*]\D|\W{0,4}$))"
    r"(?![\w'])[*_.:)]{0,5}\s*(?:\([\d.]+ points?\))?[*_]{0,2}\s*(?P<rest>.*)",
    re.IGNORECASE,
)
PROBLEM_HEADING = re.compile(r"[#*_\s]{0,12}(?:problem|question) ?(\d\d?)", re.IGNORECASE)
POINTS = re.compile(r"\([\d.]+ points?\)")
UNKNOWN = "?"  # the question of a heading that the assignment does not have


def split(lines: list[str], written: list[Written], own: list[Written]) -> dict[str, str]:
    """Text by question, with "" for what precedes them. `own` may go by their letter alone."""
    names = _names(written, own)
    headings = {at: h for at, line in enumerate(lines) if (h := _heading(line, names))}
    # "3c says..." may open a line of another answer, so the template's own headings come first.
    formal = {question for at, (question, _) in headings.items() if lines[at].startswith("##")}
    sections: dict[str, list[str]] = {"": []}
    current = ""
    for at, line in enumerate(lines):
        question, rest = headings.get(at, ("", ""))
        if question and (line.startswith("##") or question not in {*formal, *sections}):
            current = question
            sections.setdefault(current, []).append(rest)
            if not line.startswith("##"):  # a guess, so the page shows the whole file too
                sections[""].append(line)
        else:
            sections[current].append(line)
    return {name: "\n".join(part).strip("\n").rstrip() for name, part in sections.items()}


def find_heading(lines: list[str], written: list[Written], item: Written) -> int | None:
    """The line of a whole document at which the answer to `item` seems to start."""
    start = 0
    for at, line in enumerate(lines):
        if (match := PROBLEM_HEADING.match(line)) and int(match[1]) == item.problem:
            start = at
            break
    names = _names(written, [other for other in written if other.problem == item.problem])
    found = [
        at
        for at, line in enumerate(lines)
        if (heading := _heading(line, names)) and heading[0] == item.id
    ]
    # A line of another answer may open with "3c says", and every problem may have a part (b).
    return min(found, key=lambda at: (not POINTS.search(lines[at]), at < start), default=None)


def _names(written: list[Written], own: list[Written]) -> dict[str, str]:
    """The ID of a question, by each way to write it."""
    names = {_squeezed(item.id): item.id for item in written}
    return names | {tail: item.id for item in own if (tail := item.id.lstrip(digits)).isalpha()}


def _heading(line: str, names: dict[str, str]) -> tuple[str, str] | None:
    match = TEMPLATE_HEADING.fullmatch(line) or OWN_HEADING.match(line)
    name = match and _squeezed(match["id"])
    if match and name in names:
        return names[name], match["rest"]
    # The answer to a question that staff have dropped is no part of the answer before it.
    return (UNKNOWN, line) if TEMPLATE_HEADING.fullmatch(line) else None


def _squeezed(label: str) -> str:
    """1(b) and 1.b are 1b, but 1.2 is not 12."""
    return re.sub(r"[^\w.]|\.(?!\d)", "", label).lower()
