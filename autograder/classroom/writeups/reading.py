"""Finding each written answer in what a student handed in, without ever dropping one."""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import PurePosixPath

from autograder.classroom.model.results import Final, Link, WriteUps, WrittenAnswer
from autograder.classroom.names import short_hash
from autograder.classroom.writeups.headings import UNKNOWN, split
from autograder.course.assignment import Assignment
from autograder.course.manifest import Written
from autograder.errors import GraderFault
from autograder.grading.answer_checks import right_final_answers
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
    right = right_final_answers(submission.answers, assignment)
    for item in manifest.written:
        finals = {
            key: Final(typed=printable(each.typed), reading=each.shown, is_right=key in right)
            for key, each in submission.answers.items()
            if manifest.answers[key].written == item.id
        }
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
        found.answers[item.id] = WrittenAnswer(
            text=_shown("\n\n".join(sections)),
            whole=list(map(printable, whole)),
            links=[links[path] for path in mine if path in links],
            version=short_hash(" ".join(" ".join(evidence).split()), 6),
            finals=finals,
            is_blank=not (sections or finals)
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
