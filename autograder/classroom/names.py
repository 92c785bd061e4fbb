"""A student, and how IDs and names are compared, hashed and put into file names."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Generic, TypeVar

from autograder.files import DEVICES
from autograder.text import printable

Item = TypeVar("Item")


@dataclass(eq=False)
class Student:
    id: str
    name: str
    aliases: list[str] = field(default_factory=list)  # other IDs, and the email address
    submitted: datetime | None = None  # without a zone if the LMS gives none
    late: bool | None = None  # Canvas's marker
    team: str = ""  # the same for those who share one upload
    edition: str = ""  # if the roster ties them to one
    notes: list[str] = field(default_factory=list)  # for the student
    flags: list[str] = field(default_factory=list)  # for staff

    def __post_init__(self) -> None:
        self.id = clean(self.id) or "(blank)"
        self.name = clean(self.name) or self.id

    @property
    def label(self) -> str:
        return self.id if self.name == self.id else f"{self.name} ({self.id})"

    @property
    def stem(self) -> str:
        return file_stem(self.id)


def clean(text: str) -> str:
    """One line, with accents composed: macOS stores them apart from their letters."""
    return printable(" ".join(unicodedata.normalize("NFC", text).split()))[:200]


def loose(identifier: str) -> str:
    """What is left of an ID whatever a spreadsheet or a typist has done to it."""
    text = clean(identifier).casefold()
    number = re.fullmatch(r"0*(\d+)(?:[.,]0+)?", text)
    return number[1] if number else text


def letters(name: str) -> str:
    """A name without its case, accents, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name.casefold()))


def spellings(name: str) -> list[str]:
    """Family name first and last, as `letters` leaves them."""
    words = clean(name).replace(",", " ").split()
    return [letters("".join(words[at:] + words[:at])) for at in range(len(words))]


def could_be(given: str, name: str) -> bool:
    """Whether `given`, which may have lost its spaces, has at least a word of `name` in it."""
    words = [word for word in map(letters, re.split(r"[\s,-]+", name)) if len(word) > 1]
    return letters(given) in spellings(name) or any(word in letters(given) for word in words)


def short_hash(text: str, length: int) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:length]


def digest(salt: str, files: dict[str, bytes]) -> str:
    total = hashlib.sha256(salt.encode())
    for name in sorted(files):
        total.update(ascii((name, len(files[name]))).encode())
        total.update(files[name])
    return total.hexdigest()


def file_stem(identifier: str) -> str:
    """Safe in a path and a link, and distinct even where the file system ignores case."""
    if re.fullmatch(rf"(?!({DEVICES})$)[a-z0-9][a-z0-9_-]{{0,59}}", identifier):
        return identifier
    plain = unicodedata.normalize("NFKD", identifier).encode("ascii", "ignore").decode()
    return f"{'-'.join(re.findall('[a-z0-9]+', plain.lower()))[:50]}_{short_hash(identifier, 8)}"


class Directory(Generic[Item]):
    """Finds items by any of their labels. An exact match beats a loose one."""

    def __init__(self, labelled: Iterable[tuple[Item, Iterable[str]]]) -> None:
        self.exact: dict[str, list[Item]] = {}
        self.near: dict[str, list[Item]] = {}
        for item, labels in labelled:
            given = set(filter(None, map(clean, labels)))
            for label in given:
                self.exact.setdefault(label, []).append(item)
            for label in set(map(loose, given)):
                self.near.setdefault(label, []).append(item)

    def find(self, label: str) -> list[Item]:
        return self.exact.get(clean(label)) or self.near.get(loose(label), [])
