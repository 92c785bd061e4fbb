"""Finding each written answer in what a student handed in, without ever dropping one."""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import PurePosixPath
from string import digits

from pydantic import BaseModel

from autograder.classroom.names import short_hash
from autograder.course.assignment import Assignment
from autograder.course.manifest import Written
from autograder.errors import GraderFault
from autograder.submission.locating import Submission
from autograder.submission.reading import Files
from autograder.text import decode, printable, shorten

TEXT_KINDS = {".txt", ".md", ".text", ".rst", ""}
# Any other kind is saved as .txt, so that a browser runs nothing that a student wrote.
INERT_KINDS = {
    *(".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".xlsx", ".ods", ".pptx", ".ipynb"),
    *(".png", ".jpg", ".jpeg", ".gif", ".heic", ".webp", ".zip"),
}
WORD_PROCESSOR_KINDS = (".doc", ".docx", ".odt", ".rtf")
NEVER_PROSE = {".py", ".pyc", ".toml", ".json", ".npy", ".npz", ".pkl"}
MAX_SPLIT_BYTES, MAX_SHOWN, MAX_TEXTS = 200_000, 8_000, 10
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


class Link(BaseModel):
    name: str
    file: str  # under written/files/
    problem: int | None = None  # where its name says so


class Answer(BaseModel):
    text: str  # what stands under the question's heading
    whole: list[str] = []  # the write-ups to show in full, as the answer may be elsewhere in them
    links: list[Link] = []
    version: str  # changes when the answer does
    beside: str = ""  # a digest of the student's figures and numbers that are shown with it
    is_blank: bool = False  # nothing was handed in that may hold it

    def links_for(self, item: Written) -> list[Link]:
        """Its own problem's write-ups first, and none that is named for another problem."""
        own = [link for link in self.links if link.problem == item.problem]
        return own + [link for link in self.links if link.problem is None]


class WriteUps(BaseModel):
    answers: dict[str, Answer] = {}
    texts: dict[str, str] = {}  # by file name


def read_write_ups(assignment: Assignment, submission: Submission) -> tuple[WriteUps, Files]:
    """The answers, and the files that they link to."""
    manifest, files = assignment.manifest, submission.files
    found = WriteUps()
    attachments: Files = {}
    if not manifest.written:
        return found, attachments
    named = {path: n for n, paths in submission.write_ups.items() for path in paths}
    # Stored marks hang on the files that an answer links to, and these kinds go with every answer.
    problem_of = {p: n for p, n in named.items() if not p.lower().endswith(WORD_PROCESSOR_KINDS)}
    prompts = {
        line
        for template in manifest.write_ups.values()
        for line in assignment.blanks[template].decode().split("\n")
        if line.startswith((">", "# "))
    }
    links: dict[str, Link] = {}
    texts: dict[str, str] = {}
    parts: dict[str, dict[str, str]] = {}
    for path in [*problem_of, *_other_documents(assignment, submission, problem_of)]:
        content, kind = files[path], PurePosixPath(path).suffix.lower()
        is_text = kind in TEXT_KINDS and len(content) <= MAX_SPLIT_BYTES and len(texts) < MAX_TEXTS
        text = decode(content) if is_text and not content.startswith(b"%PDF") else ""
        if text:
            lines = [line for line in text.split("\n") if line.rstrip() not in prompts]
            own = [item for item in manifest.written if item.problem == problem_of.get(path)]
            parts[path] = split(lines, manifest.written, own)
            texts[path] = "\n".join(lines).strip()
        if not text or len(text) > MAX_SHOWN:
            kind = ".pdf" if content.startswith(b"%PDF") else kind
            file = hashlib.sha256(content).hexdigest()[:20] + (
                kind if kind in INERT_KINDS else ".txt"
            )
            links[path] = Link(name=printable(path), file=file, problem=named.get(path))
            attachments[file] = content
    for item in manifest.written:
        sections = [part[item.id] for part in parts.values() if part.get(item.id)]
        mine = [
            path
            for path in {**texts, **links}
            if problem_of.get(path, item.problem) == item.problem
            or parts.get(path, {}).get(item.id)
        ]
        whole = [
            path
            for path in mine
            if path in parts
            and any(parts[path].values())
            and (not sections or _is_doubtful(parts[path], item, manifest.written))
        ]
        # A stray log or figure that changes with each run is no change to an answer.
        counted = [path for path in mine if path in problem_of or not sections]
        # Nor is a prompt that staff have reworded since, and that now passes for the student's.
        evidence = [_unquoted(text) or text for text in sections or map(texts.__getitem__, whole)]
        evidence += [links[path].file for path in counted if path in links and path not in texts]
        found.answers[item.id] = Answer(
            text=_shown("\n\n".join(sections)),
            whole=list(map(printable, whole)),
            links=[links[path] for path in mine if path in links],
            version=short_hash(" ".join(" ".join(evidence).split()), 6),
            is_blank=not sections
            and links.keys().isdisjoint(mine)
            and all(_is_left_empty(parts[path], item) for path in whole),
        )
        found.texts |= {printable(path): _shown(texts[path]) for path in whole}
    return found, attachments


def _shown(text: str) -> str:
    return printable(shorten(text, MAX_SHOWN))


def _unquoted(text: str) -> str:
    return "\n".join(line for line in text.split("\n") if not line.startswith(">")).strip()


def _is_doubtful(parts: dict[str, str], item: Written, written: list[Written]) -> bool:
    """Whether some of this question's answer may stand outside its section."""
    others = (other.id for other in written if other.problem == item.problem)
    is_blank = not _unquoted(parts.get(item.id, ""))
    return is_blank or _has_stray_text(parts) or not all(name in parts for name in others)


def _has_stray_text(parts: dict[str, str]) -> bool:
    return bool(parts.get("") or parts.get(UNKNOWN))


def _is_left_empty(parts: dict[str, str], item: Written) -> bool:
    """Whether the question's heading is there, and no other answer says that it covers this too."""
    mention = re.compile(rf"(?<![\w.])q?{re.escape(item.id)}(?!\.?\d|\w)", re.IGNORECASE)
    return (
        item.id in parts
        and not _has_stray_text(parts)
        and not any(map(mention.search, parts.values()))
    )


def _other_documents(
    assignment: Assignment, submission: Submission, write_ups: Iterable[str]
) -> list[str]:
    """Whatever else may hold an answer: answers.pdf, notes.txt, a photograph of a page."""
    claimed = {*submission.found.values(), *write_ups}
    claimed |= {path for paths in submission.ambiguous.values() for path in paths}
    given = {"handout.md", "handout.html", *assignment.data.files, *assignment.manifest.outputs}
    blanks = [b"".join(blank.split()) for blank in assignment.blanks.values()]
    names = {PurePosixPath(path).name for path in submission.files}
    if {"README.md", "Makefile"} <= names:  # a whole kit was handed in
        blanks += _kit_texts(assignment)
    return [
        path
        for path, content in submission.files.items()
        if path not in claimed
        and PurePosixPath(path).name not in given
        and PurePosixPath(path).suffix.lower() not in NEVER_PROSE
        and not (path.endswith(".svg") and PurePosixPath(path).parent.name == "figures")
        and content.strip()
        and (len(content) > MAX_SPLIT_BYTES or b"".join(content.split()) not in blanks)
    ]


@cache
def _kit_texts(assignment: Assignment) -> list[bytes]:
    from autograder.release.contents import kit_files  # slow to import, and seldom needed

    try:
        return [b"".join(content.split()) for content in kit_files(assignment).values()]
    except GraderFault:  # this course cannot make a kit
        return []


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
