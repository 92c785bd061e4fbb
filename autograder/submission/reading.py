"""Reading a folder or an archive into memory, within the limits. Nothing is unpacked to disk."""

import os
import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from autograder.course.manifest import Limits
from autograder.errors import Refused
from autograder.submission.archives import Member, open_archive
from autograder.submission.notebooks import is_notebook

MB = 2**20
CLUTTER = {"__MACOSX", "__pycache__", "node_modules", "site-packages", "Thumbs.db"}
ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
ARCHIVE_FACTOR = 10  # an archive may be this much larger than the limit, for its clutter
ENTRIES_FACTOR = 50  # and a tar archive may have this many times as many entries
MAX_NAME_BYTES, MAX_PATH_BYTES = 255, 1000

Files = dict[str, bytes]


class Allowance:
    def __init__(self, limits: Limits) -> None:
        self.limits, self.files, self.bytes = limits, 0, 0

    def take(self, name: str, size: int) -> None:
        self.files += 1
        self.bytes += size
        if self.files > self.limits.submission_files:
            raise Refused(
                f"The submission has more than {self.limits.submission_files:,} files, which is "
                f"the limit. Hand in only the files that the handout lists."
            )
        if self.bytes > self.limits.submission_mb * MB:
            raise Refused(
                f"The submission is larger than the limit of {self.limits.submission_mb} MB "
                f"({name} has {size / MB:,.0f} MB). Hand in only the files that the handout lists."
            )
        parts = os.fsencode(name).split(b"/")
        if max(map(len, parts)) > MAX_NAME_BYTES or len(os.fsencode(name)) > MAX_PATH_BYTES:
            raise Refused(f"The submission has a path that is too long: {name[:60]}…")


def read_upload(path: Path | Files, allowance: Allowance) -> Files:
    if not isinstance(path, Path):
        members = (Member(name, len(path[name]), partial(path.__getitem__, name)) for name in path)
        return read_entries(members, "The upload", allowance)
    try:
        if path.is_dir():
            return _read_folder(path.resolve(), allowance)
        if not path.is_file():
            raise Refused(f"There is no folder or zip file at {path}.")
        with path.open("rb") as stream:
            start, size = stream.peek(), path.stat().st_size
            if is_notebook(path.name, start) or path.suffix.lower() == ".py":
                allowance.take(path.name, size)
                return {path.name: stream.read()}
            refuse_large_archive(path.name, size, allowance.limits)
            return read_archive(stream, path.name, allowance)
    except OSError as error:
        raise Refused(f"Cannot read {error.filename or path}: {error.strerror}.") from error


def is_clutter(name: str) -> bool:
    return name in CLUTTER or name.startswith(".")


def _read_folder(root: Path, allowance: Allowance) -> Files:
    found: dict[str, Path] = {}
    pending = [root]
    while pending:
        folder = pending.pop()
        names = sorted(os.listdir(folder))
        if folder != root and ENVIRONMENT_MARKS.intersection(names):
            continue
        for path in (folder / name for name in names if not is_clutter(name)):
            name = os.fsencode(path.relative_to(root).as_posix()).decode(errors="replace")
            if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(root):
                raise Refused(f"{name} is a link that points outside the submission.")
            if path.is_file():
                allowance.take(name, path.stat().st_size)
                found[name] = path
            elif path.is_dir() and not path.is_symlink():
                allowance.take(name, 0)
                pending.append(path)
    return {name: path.read_bytes() for name, path in found.items()}


def refuse_large_archive(name: str, size: int, limits: Limits) -> None:
    limit = ARCHIVE_FACTOR * limits.submission_mb
    if size > limit * MB:
        raise Refused(f"{name} is larger than the limit for an archive, {limit:,} MB.")


def read_archive(stream: IO[bytes], label: str, allowance: Allowance) -> Files:
    max_bytes = ARCHIVE_FACTOR * allowance.limits.submission_mb * MB
    max_entries = ENTRIES_FACTOR * allowance.limits.submission_files
    with open_archive(stream, label, max_bytes, max_entries) as entries:
        return read_entries(entries, label, allowance)


def read_entries(entries: Iterable[Member], label: str, allowance: Allowance) -> Files:
    named: dict[PurePosixPath, Member] = {}
    for entry in entries:
        path = PurePosixPath(entry.name.replace("\\", "/"))
        if path.is_absolute() or ".." in path.parts or re.search("(^|/)[A-Za-z]:/", f"{path}/"):
            raise Refused(f"{label} holds a path that leads outside it: {entry.name[:100]}")
        named.pop(path, None)  # the order stays the archive's, as a tar is slow to read backwards
        named[path] = entry
    environments = {path.parent for path in named if path.name in ENVIRONMENT_MARKS}
    environments.discard(PurePosixPath())
    kept = {
        path: entry
        for path, entry in named.items()
        if not (entry.name.endswith(("/", "\\")) or any(map(is_clutter, path.parts)))
        if not environments or environments.isdisjoint(path.parents)
    }
    for path, entry in kept.items():
        allowance.take(str(path), entry.size)
        if not path.name or not kept.keys().isdisjoint(path.parents):
            raise Refused(f"{label} uses one name for both a file and a folder: {path}")
    files = {str(path): entry.read() for path, entry in kept.items()}
    links = {path: files.pop(str(path)).decode() for path, entry in kept.items() if entry.is_link}
    for path, link in links.items():
        target = os.path.normpath(path.parent / link).replace("\\", "/")
        if target.startswith(("/", "..")):
            raise Refused(f"{path} in {label} is a link that points outside the submission.")
        if target in files:
            allowance.take(str(path), len(files[target]))
            files[str(path)] = files[target]
    return files
