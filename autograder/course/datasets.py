"""Choosing an assignment's data: given with --data, downloaded, or shipped."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from autograder.course.layout import Course
from autograder.course.manifest import Data
from autograder.course.modules import call_quietly
from autograder.errors import Refused
from autograder.result import DataInUse
from autograder.sandbox.values import File
from autograder.text import decode

MAX_FILE_MB = 50

Loaded = TypeVar("Loaded")


class DataSet:
    """Text files, held as UTF-8 with `\\n` line ends however they were saved."""

    def __init__(self, texts: dict[str, str], description: str, practice: bool) -> None:
        self.texts = texts
        digest = hashlib.sha256(repr(sorted((n, t.split()) for n, t in texts.items())).encode())
        self.in_use = DataInUse(
            description=description, practice=practice, fingerprint=digest.hexdigest()[:12]
        )
        self.files = {name: text.encode() for name, text in texts.items()}
        self.loaded: dict[tuple[Callable[[str], Any], File], Any] = {}

    def replacing(self, texts: dict[str, str]) -> "DataSet":
        if not texts:
            return self
        return DataSet(self.texts | texts, self.in_use.description, self.in_use.practice)

    def file(self, name: str) -> File:
        return File(name, self.texts[name])

    def load(self, loader: Callable[[str], Loaded], source: str | File) -> Loaded:
        """What `loader` makes of a data file, or of a check's own. It is kept: do not change it."""
        file = source if isinstance(source, File) else self.file(source)
        if (loader, file) not in self.loaded:
            try:
                self.loaded[loader, file] = call_quietly(loader, (file,))
            except ValueError as error:
                raise Refused(f"The data file {file.name} cannot be used: {error}") from error
        loaded: Loaded = self.loaded[loader, file]
        return loaded


def shipped_data(course: Course, name: str, spec: Data) -> DataSet:
    texts = _read(course.root / "data" / name, [*spec.files, *spec.optional])
    return DataSet(texts, spec.description, spec.practice)


def choose_data(course: Course, name: str, spec: Data, given: Path | None) -> DataSet:
    shipped = shipped_data(course, name, spec)
    places = [(course.downloads / name, "the original data, as downloaded")]
    if given is not None:
        if not given.is_dir():
            raise Refused(f"--data {given}: there is no such folder.")
        places.insert(0, (given / name, f"the files in {given / name}"))
        if any((given / file).exists() for file in spec.files):
            places.insert(1, (given, f"the files in {given}"))
    for folder, description in places:
        if folder.is_dir():
            replaced = [*spec.files, *(file for file in spec.optional if (folder / file).exists())]
            texts = shipped.texts | _read(folder, replaced)
            # Another model beside the practice texts does not make them the real ones.
            practice = spec.practice and all(texts[f] == shipped.texts[f] for f in spec.files)
            chosen = DataSet(texts, description, practice)
            return shipped if chosen.in_use.fingerprint == shipped.in_use.fingerprint else chosen
    return shipped


def _read(folder: Path, names: list[str]) -> dict[str, str]:
    texts = {}
    for name in names:
        path = folder / name
        if not path.is_file():
            raise Refused(f"The data folder {folder} has no {name}.")
        if path.stat().st_size > MAX_FILE_MB * 2**20:
            raise Refused(f"{path} is larger than the limit for a data file, {MAX_FILE_MB} MB.")
        texts[name] = decode(path.read_bytes())
        if not texts[name].strip() or "\0" in texts[name]:
            raise Refused(f"{path} is empty, or is not plain text.")
    return texts
