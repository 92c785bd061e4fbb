"""A class download, zip or folder, as one tree. Only one student's files are read at a time."""

import os
import shutil
import stat
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import IO

from autograder.course.manifest import Limits
from autograder.errors import Refused
from autograder.submission.archives import DAMAGE, is_archive, open_in_zip, zip_entry
from autograder.submission.reading import (
    Allowance,
    Files,
    is_clutter,
    read_archive,
    read_entries,
    read_upload,
    refuse_large_archive,
)

UTF8_FLAG = 0x800


def _is_ignored(name: str) -> bool:
    """Registries enter a dot for a name that someone lacks, so ". Sample" is no hidden file."""
    return is_clutter(name) and not name.startswith((". ", ".,"))


class OnDisk:
    def __init__(self, path: Path, skipped: Path | None = None) -> None:
        self.path, self.name, self.skipped = path, path.name, skipped
        self.is_link = path.is_symlink()
        self.is_folder = path.is_dir()

    @cached_property
    def children(self) -> dict[str, "Node"]:
        paths: list[Path] = []
        if self.is_folder and not self.is_link:
            with suppress(OSError):  # reading it says why, in that student's row
                paths = sorted(self.path.iterdir())
        kept = (path for path in paths if not _is_ignored(path.name) and path != self.skipped)
        return {path.name: OnDisk(path, self.skipped) for path in kept}

    @property
    def size(self) -> int:
        return self.path.lstat().st_size

    def open(self) -> IO[bytes]:
        if self.is_link or not self.path.is_file():
            raise Refused(f"{self.name} is a link or a device, not a file or folder.")
        return self.path.open("rb")

    def read_as(self, name: str, allowance: Allowance) -> Files:
        if self.is_folder and not self.is_link:
            files = read_upload(self.path, allowance)
            return {f"{name}/{path}".lstrip("/"): content for path, content in files.items()}
        with self.open() as stream:
            allowance.take(name, self.size)
            return {name: stream.read()}


class InZip:
    def __init__(self, archive: zipfile.ZipFile, name: str) -> None:
        self.archive, self.name = archive, name
        self.entry: zipfile.ZipInfo | None = None
        self.below: list[tuple[str, zipfile.ZipInfo]] = []  # by path from here

    @property
    def is_folder(self) -> bool:
        return bool(self.below)

    @cached_property
    def children(self) -> dict[str, "Node"]:
        nodes: dict[str, InZip] = {}
        for path, entry in self.below:
            name, slash, rest = path.partition("/")
            if path.startswith(("/", "../")):  # under nobody's folder, so it is listed whole
                name, slash = f"({path})", ""
            if name and not _is_ignored(name):
                node = nodes.setdefault(name, InZip(self.archive, name))
                if slash:
                    node.below.append((rest, entry))
                else:
                    node.entry = entry
        return dict(sorted(nodes.items()))

    @property
    def size(self) -> int:
        return self.entry.file_size if self.entry else 0

    def open(self) -> IO[bytes]:
        entry = self.entry
        if entry is None or stat.S_ISLNK(entry.external_attr >> 16):
            raise Refused(f"{self.name} is a link or a folder, not a file.")
        return open_in_zip(self.archive, entry, self.name)

    def read_as(self, name: str, allowance: Allowance) -> Files:
        prefix = f"{name}/" if name else ""
        named = [(prefix + path, entry) for path, entry in self.below if path]
        if not named and self.entry:
            named = [(name, self.entry)]
        entries = (zip_entry(self.archive, entry, path, "The upload") for path, entry in named)
        return read_entries(entries, "The upload", allowance)


Node = OnDisk | InZip
Part = tuple[str, Node]  # its name in the submission: "" for a folder that is the submission


@contextmanager
def open_tree(path: Path, skipped: Path) -> Iterator[Node]:
    if path.is_dir():
        yield OnDisk(path.resolve(), skipped.resolve())
        return
    if not path.is_file():
        raise Refused(f"There is no folder or zip file at {path}.")
    if path.suffix.casefold() != ".zip" and not zipfile.is_zipfile(path):
        yield OnDisk(path.resolve())  # one student's file, if its name says whose
        return
    try:
        archive = zipfile.ZipFile(path)
    except DAMAGE as error:
        cause = f"{path} is not a zip file, or it is damaged or truncated ({error})."
        raise Refused(f"{cause} Download it again, or unpack it and give the folder.") from error
    with archive:
        root = InZip(archive, path.stem)
        root.below = [(_entry_name(entry), entry) for entry in archive.infolist()]
        yield root


def as_only_entry(root: Node) -> Node:
    """A folder that holds nothing but the download itself."""
    if isinstance(root, InZip):
        root = OnDisk(Path(str(root.archive.filename)).resolve())
    folder = OnDisk(root.path.parent)
    folder.children = {root.name: root}
    return folder


def _entry_name(entry: zipfile.ZipInfo) -> str:
    name = entry.filename
    if not entry.flag_bits & UTF8_FLAG:  # macOS and Ruby write UTF-8 without saying so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/").removeprefix("./")


@contextmanager
def reading(label: str) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        raise Refused(f"{label} is damaged, or cannot be read ({error}).") from error


def read_start(node: Node, limit: int) -> bytes:
    with reading(node.name), node.open() as stream:
        return stream.read(limit)


def read_parts(parts: Sequence[Part], limits: Limits) -> Files:
    """One student's files, by the readers and within the limits of `autograder grade`."""
    allowance, files = Allowance(limits), {}
    while len(parts) == 1 and parts[0][1].is_folder and len(parts[0][1].children) == 1:
        (child,) = parts[0][1].children.values()
        if child.is_folder or not is_archive(child.name):
            break
        parts = [(child.name, child)]
    with reading("The upload"):
        if len(parts) == 1 and not parts[0][1].is_folder and is_archive(parts[0][0]):
            files = _read_archive(*parts[0], allowance)
        else:
            for name, node in parts:
                files |= node.read_as(name, allowance)
    return {os.fsencode(name).decode(errors="replace"): files[name] for name in sorted(files)}


def _read_archive(name: str, node: Node, allowance: Allowance) -> Files:
    """An archive that is the whole upload may be larger than the limit, for its clutter."""
    refuse_large_archive(name, node.size, allowance.limits)
    with node.open() as stream:
        if isinstance(node, OnDisk):
            return read_archive(stream, name, allowance)
        with tempfile.TemporaryFile() as unpacked:  # each seek inside a zip would unpack it anew
            shutil.copyfileobj(stream, unpacked)
            unpacked.seek(0)
            return read_archive(unpacked, name, allowance)
