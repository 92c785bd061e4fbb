"""File names, as browsers, editors and people change them."""

import os
import re
from difflib import SequenceMatcher
from functools import lru_cache
from pathlib import PurePosixPath

from autograder.course.manifest import Manifest

COPY_SUFFIX = re.compile(r"([-+]\d+|\s*\(\d+\)|[ _-]+copy( \d+)?)+$")
# Canvas numbers a repeated upload before the first dot, and from the eighth on gives it a UUID.
CANVAS_REPEAT = re.compile(r"^([^.]*?)-(?:\d+|[0-9a-f]{8}-[0-9a-f-]{27})(?=\.)")
WRITE_UP_KINDS = (".txt", ".md", ".pdf", ".docx", ".doc", ".odt", ".rtf")
SEPARATORS = re.compile(r"[\s._-]+")
MAX_LISTED = 8
MISSPELT = 0.85  # how alike the letters of two names are, if one is a slip for the other


def kind_of(path: str) -> str:
    return PurePosixPath(path).suffix.lower()


def module_name(path: str) -> str:
    return PurePosixPath(path).stem


def is_named(path: str, name: str) -> bool:
    """Whether `path` is `name`, apart from its folder, case, punctuation and a copy's ending."""
    stem, kind = os.path.splitext(name.casefold())
    return _squeeze(stem) in _readings(path, kind)


def write_up_names(template: str) -> list[str]:
    return [template.removesuffix(".txt") + kind for kind in WRITE_UP_KINDS]


def asked_as(manifest: Manifest, path: str) -> str | None:
    """The file that the handout asks for by this name. Each kind of write-up is its own."""
    write_ups = (name for each in manifest.write_ups.values() for name in write_up_names(each))
    names = (name for name in (*manifest.hand_in, *write_ups) if is_named(path, name))
    return max(names, key=lambda name: kind_of(name) == kind_of(path), default=None)


def mentions(path: str, name: str) -> bool:
    """Whether the words of `name` stand in `path`'s, as in my_naive_bayes_2.py."""
    return f" {' '.join(_words(name))} " in f" {' '.join(_words(path))} "


def nearness(path: str, name: str) -> int:
    """How many letters of `name` the words of `path` account for; 0 if it lacks a number of it."""
    given, wanted = _words(path), _words(name)
    numbers = {word.lstrip("0") for word in given if word.isdigit()}
    if not all(word.lstrip("0") in numbers for word in wanted if word.isdigit()):
        return 0
    given, wanted = ([word for word in words if word.isalpha()] for words in (given, wanted))
    if SequenceMatcher(None, "".join(given), "".join(wanted)).ratio() >= MISSPELT:
        return len("".join(wanted))
    return sum(len(word) for word in wanted if any(_is_short_for(word, own) for own in given))


def listed(names: list[str]) -> str:
    """Names for a message, of which there may be a thousand."""
    if len(names) > MAX_LISTED:
        names = [*names[: MAX_LISTED - 1], f"{len(names) - MAX_LISTED + 1:,} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def _is_short_for(first: str, second: str) -> bool:
    short, long = sorted((first, second), key=len)
    return short == long or (len(short) >= 3 and long.startswith(short))


def _words(path: str) -> list[str]:
    stem = re.sub(r"\s*\(\d+\)|\.[A-Za-z]+$", "", PurePosixPath(path).name)
    return re.findall(r"[a-z]+|[0-9]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", stem).casefold())


@lru_cache(maxsize=20_000)
def _readings(path: str, kind: str) -> set[str]:
    """The stems that a file of this name may have been meant to have."""
    name = path.rpartition("/")[2].casefold()
    if kind != ".txt" and kind[1:] not in re.split(r"[\W_]+", name):
        return set()
    # An editor may add .txt to a name that has its ending already, or to which it is unknown.
    endings = rf"({re.escape(kind)}|\.txt|[ _]{re.escape(kind[1:])})$"
    readings = set()
    for stem in {name, CANVAS_REPEAT.sub(r"\1", name)}:
        for _ in range(3):
            readings |= {_squeeze(stem), _squeeze(stem := COPY_SUFFIX.sub("", stem))}
            stem = re.sub(endings, "", stem)
    return readings


def _squeeze(stem: str) -> str:
    return SEPARATORS.sub("", stem)
