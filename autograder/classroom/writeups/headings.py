"""The headings by which students say which question they are answering."""

import re
from string import digits

from autograder.course.manifest import Written

TEMPLATE_HEADING = re.compile(r"## (?P<id>\S+) \((?:[\d.]+ points?|written)\)(?P<rest>.*)")
OWN_HEADING = re.compile(
    r"[#*_%\s]{0,12}(?:(?:problem|question|part|written|q)[ .]{0,2})?"
    r"(?P<id>\d\d?\.\d\d?|\d\d?[ .-]?\(?[a-z]|\(?[a-z](?=[.):])|\d\d?(?=[.):*]\D|\W{0,4}$| \(\d))"
    r"(?![\w'])[*_.:)]{0,5}\s*(?:\([\d.]+ points?\))?[*_]{0,2}\s*(?P<rest>.*)",
    re.IGNORECASE,
)
PROBLEM_HEADING = re.compile(r"[#*_\s]{0,12}(?:problem|question) ?(\d\d?)", re.IGNORECASE)
POINTS = re.compile(r"\([\d.]+ points?\)")
PAGE_NUMBER = re.compile(r"(?:\.\.|\. \.|…|\s)\s*\d{1,2}\s*$")
UNKNOWN = "?"  # the question of a heading that the assignment does not have


def split(lines: list[str], written: list[Written], own: list[Written]) -> dict[str, str]:
    """Text by question, with "" for what precedes them. `own` may go by their letter alone."""
    names = _names(written, own)
    headings = {at: h for at, line in enumerate(lines) if (h := _heading(line, names))}
    # "2.2 times as likely" may open a line of an answer, so only the surest kind of heading counts.
    sureness = {at: _sureness(lines[at], rest) for at, (_, rest) in headings.items()}
    surest = max(sureness.values(), default=0)
    sections: dict[str, list[str]] = {"": []}
    current = ""
    for at, line in enumerate(lines):
        if sureness.get(at) == surest and (surest or headings[at][0] not in sections):
            current, rest = headings[at]
            sections.setdefault(current, []).append(rest)
            if not surest:  # a guess, so the page shows the whole file too
                sections[""].append(line)
        else:
            sections[current].append(line)
    return {name: "\n".join(part).strip("\n").rstrip() for name, part in sections.items()}


def _sureness(line: str, rest: str) -> int:
    is_templates = TEMPLATE_HEADING.fullmatch(line) or (line.startswith("## ") and not rest)
    return 2 if is_templates else 1 if line.startswith("##") else 0


def find_heading(lines: list[str], written: list[Written], item: Written) -> int | None:
    """The line of a whole document at which the answer to `item` seems to start."""
    names = _names(written, [other for other in written if other.problem == item.problem])
    headings = {at: h for at, line in enumerate(lines) if (h := _heading(line, names))}
    problems = (
        at
        for at, line in enumerate(lines)
        if (match := PROBLEM_HEADING.match(line)) and not PAGE_NUMBER.search(line, match.end())
        if int(match[1]) == item.problem
    )
    start = next(problems, 0)

    def doubts(at: int) -> tuple[bool, ...]:
        """It may be in the contents, say "3c says" in an answer, or be another problem's (b)."""
        is_listed = bool(PAGE_NUMBER.search(f" {headings[at][1]}"))
        has_number = not set(digits).isdisjoint(lines[at].removesuffix(headings[at][1]))
        in_a_run = has_number and (at - 1 in headings or at + 1 in headings)
        return is_listed, not POINTS.search(lines[at]), at < start, in_a_run

    return min((at for at in headings if headings[at][0] == item.id), key=doubts, default=None)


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
