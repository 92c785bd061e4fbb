"""What a file holds, told from its text alone: it is never imported or run, and need not parse."""

import re
from collections.abc import Collection
from functools import lru_cache
from pathlib import PurePosixPath

from autograder.answers.entries import read_entries
from autograder.course.assignment import Assignment
from autograder.course.manifest import ANSWERS_FILE
from autograder.loading.functions import code_lines, skim
from autograder.text import decode

MAX_TEXT_BYTES = 2**20
NO_WORK = re.compile(r"pass|\.\.\.|raise\s+NotImplementedError.*|def\s.*:")


def text_of(content: bytes) -> str:
    return decode(content[:MAX_TEXT_BYTES])


def is_blank(content: bytes, blank: bytes) -> bool:
    """Whether a file is empty, or still the stub or template `blank`."""
    if len(content) > 3 * len(blank) + 100:
        return False
    return not content.strip() or decode(content).split() == blank.decode().split()


def is_unstarted(assignment: Assignment, name: str, content: bytes) -> bool:
    """Whether the file `name` is blank. A name or a comment typed into a stub is no work."""
    blank = assignment.blanks.get(name, b"")
    if name in (*assignment.manifest.modules, ANSWERS_FILE) and len(content) <= MAX_TEXT_BYTES:
        return set(map(str.strip, _code(content))) <= {"", *map(str.strip, _code(blank))}
    return is_blank(content, blank)


def parts_asked(assignment: Assignment, name: str) -> Collection[str]:
    """The functions of a module, or the keys of the answers file. Other files have no parts."""
    if name == ANSWERS_FILE:
        return [key.casefold() for key in assignment.manifest.answers]
    return assignment.manifest.modules.get(name, [])


def parts_done(assignment: Assignment, name: str, content: bytes) -> set[str]:
    """The parts of the file `name` on which `content` has some work."""
    asked = parts_asked(assignment, name)
    if name == ANSWERS_FILE:
        return set(read_entries(text_of(content))).intersection(asked)
    own, stub = definitions(content), definitions(assignment.blanks.get(name, b""))
    return {each for each in asked if _work(own.get(each, [])) - _work(stub.get(each, []))}


@lru_cache(maxsize=8)  # a stub is compared with every cell of a notebook
def definitions(source: bytes) -> dict[str, list[str]]:
    """The lines of code of each top-level function's last definition."""
    lines = [line.rstrip() for line in _code(source)]
    return {each.name: list(filter(None, each.within(lines))) for each in skim(text_of(source))}


def _code(source: bytes) -> list[str]:
    return code_lines(text_of(source))


def _work(lines: list[str]) -> set[str]:
    return {line for line in map(str.strip, lines) if not NO_WORK.fullmatch(line)}


def imported_names(content: bytes) -> set[str]:
    """Every word of the import statements, so modules and the names taken from them."""
    statements = (line for line in _code(content) if line.lstrip().startswith(("import ", "from ")))
    return set(re.findall(r"\w+", " ".join(statements)))


def module_name(path: str) -> str:
    return PurePosixPath(path).stem
