"""Matching what was handed in to what was asked for, as browsers and people rename files."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path, PurePosixPath

from autograder.course.assignment import Assignment
from autograder.errors import Refused
from autograder.submission.reading import Allowance, Files, read_upload, read_zip
from autograder.text import decode

COPY_SUFFIX = re.compile(r"(-\d+|\s*\(\d+\)|[ _-]+copy( \d+)?)+$")
# Canvas numbers a repeated upload before the first dot, and from the eighth on gives it a UUID.
CANVAS_REPEAT = re.compile(r"^([^.]*?)-(?:\d+|[0-9a-f]{8}-[0-9a-f-]{27})(?=\.)")
WRITE_UP_KINDS = (".txt", ".md", ".pdf")


@dataclass
class Submission:
    files: Files
    found: dict[str, str] = field(default_factory=dict)  # name asked for -> path handed in
    ambiguous: dict[str, list[str]] = field(default_factory=dict)
    write_ups: dict[int, list[str]] = field(default_factory=dict)  # all but untouched templates
    notes: list[str] = field(default_factory=list)
    origin: Path | None = None
    # Why the total waits for staff: something is missing, and an unread file might hold it.
    holds: list[str] = field(default_factory=list)

    def content(self, name: str) -> bytes | None:
        return self.files[self.found[name]] if name in self.found else None


def open_submission(assignment: Assignment, path: Path | Files) -> Submission:
    allowance = Allowance(assignment.manifest.limits)
    files = read_upload(path, allowance)
    submission = locate(assignment, files)
    archives = [name for name in files if name.lower().endswith(".zip")]
    if archives and not set(assignment.manifest.modules) <= set(submission.found):
        unread = []
        for name in archives:
            try:
                inner = read_zip(files.pop(name), name, allowance)
            except Refused as refusal:
                if not set(assignment.manifest.modules) & set(submission.found):
                    raise
                unread.append(f"Left unopened: {refusal}")
            else:
                files |= {f"{name}/{path}": content for path, content in inner.items()}
        submission = locate(assignment, files)
        submission.notes += unread
    submission.origin = path if isinstance(path, Path) else None
    return submission


def locate(assignment: Assignment, files: Files) -> Submission:
    manifest, submission = assignment.manifest, Submission(files)
    for number, template in manifest.write_ups.items():
        names = [str(PurePosixPath(template).with_suffix(kind)) for kind in WRITE_UP_KINDS]
        paths = {path for name in names for path in _candidates(name, files)}
        blank = assignment.blanks[template]
        submission.write_ups[number] = sorted(p for p in paths if not _is_blank(files[p], blank))
    for name in manifest.hand_in:
        if name not in manifest.write_ups.values():
            _choose(submission, name, assignment.blanks.get(name, b""))
    return submission


def _choose(submission: Submission, name: str, blank: bytes) -> None:
    files = submission.files
    ranks = {
        path: (_is_blank(files[path], blank), path.count("/"), PurePosixPath(path).name != name)
        for path in _candidates(name, files)
    }
    if not ranks:
        return
    best = [path for path in ranks if ranks[path] == min(ranks.values())]
    if len({files[path] for path in best}) > 1:
        submission.ambiguous[name] = best
        return
    submission.found[name] = chosen = best[0]
    depth = chosen.count("/")
    others = [p for p in ranks if p.count("/") <= depth and files[p] != files[chosen]]
    if chosen != name or others:
        ignored = f", and not {' or '.join(others[:3])}" if others else ""
        submission.notes.append(f"Used {chosen} as {name}{ignored}.")


def _candidates(name: str, files: Mapping[str, bytes]) -> list[str]:
    wanted = PurePosixPath(name.casefold())
    key = _squeeze(wanted.stem)
    return sorted(path for path in files if key in _readings(path, wanted.suffix))


@lru_cache(maxsize=20_000)
def _readings(path: str, suffix: str) -> set[str]:
    """The stems that a file of this name may have been meant to have."""
    name = path.rpartition("/")[2].casefold()
    # An editor may add .txt to a name that has its ending already, or to which it is unknown.
    endings = re.escape(suffix) + (r"|\.txt" if suffix != ".pdf" else "")
    readings = set()
    for stem in {name, CANVAS_REPEAT.sub(r"\1", name)}:
        for _ in range(3):
            readings |= {_squeeze(stem), _squeeze(stem := COPY_SUFFIX.sub("", stem))}
            stem = re.sub(f"({endings}|[ _]{re.escape(suffix[1:])})$", "", stem)
    is_other_kind = suffix != ".txt" and suffix[1:] not in re.split(r"[\W_]+", name)
    return set() if is_other_kind else readings


def _squeeze(stem: str) -> str:
    return re.sub(r"[\s._-]+", "", stem)


def _is_blank(content: bytes, blank: bytes) -> bool:
    if len(content) > 3 * len(blank) + 100:
        return False
    return not content.strip() or decode(content).split() == blank.decode().split()
