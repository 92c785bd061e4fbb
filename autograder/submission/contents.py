"""What a file holds, told from its text alone: it is never imported or run, and need not parse."""

import json
import re
from collections.abc import Collection
from pathlib import PurePosixPath

from autograder.course.assignment import Assignment
from autograder.course.manifest import ANSWERS_FILE
from autograder.submission.answers import read_entries
from autograder.text import decode

MAX_TEXT_BYTES = 2**20
DOCSTRING = re.compile(r"(\"\"\"|''').*?(?:\1|\Z)", re.DOTALL)
DEFINITION = re.compile(r"def\s+(\w+)\s*\(|(\w+)\s*=\s*lambda\b")
NO_WORK = re.compile(r"|pass|\.\.\.|raise\s+NotImplementedError.*|def\s.*:")


def text_of(content: bytes) -> str:
    return decode(content[:MAX_TEXT_BYTES])


def is_blank(content: bytes, blank: bytes) -> bool:
    """Whether a file is empty, or still the stub or template `blank`."""
    if len(content) > 3 * len(blank) + 100:
        return False
    return not content.strip() or decode(content).split() == blank.decode().split()


def parts_asked(assignment: Assignment, name: str) -> Collection[str]:
    """The functions of a module, or the keys of the answers file. Other files have no parts."""
    if name == ANSWERS_FILE:
        return [key.casefold() for key in assignment.manifest.answers]
    return assignment.manifest.modules.get(name, [])


def parts_done(assignment: Assignment, name: str, content: bytes) -> set[str]:
    """The parts of the file `name` on which `content` has some work."""
    asked, text = parts_asked(assignment, name), text_of(content)
    if name == ANSWERS_FILE:
        return set(read_entries(text)).intersection(asked)
    own, stub = _functions(text), _functions(text_of(assignment.blanks.get(name, b"")))
    return {each for each in asked if own.get(each, set()) - stub.get(each, set())}


def _functions(source: str) -> dict[str, set[str]]:
    """The lines of code in each top-level function."""
    functions: dict[str, set[str]] = {}
    lines: set[str] = set()
    for line in DOCSTRING.sub("", source).split("\n"):
        if definition := DEFINITION.match(line):
            lines = functions.setdefault(definition[1] or definition[2], set())
        elif line[:1].isalpha():
            lines = set()
        if not NO_WORK.fullmatch(code := line.partition("#")[0].strip()):
            lines.add(code)
    return functions


def imported_names(content: bytes) -> set[str]:
    """Every word of the import statements, so modules and the names taken from them."""
    statements = re.findall(r"^[ \t]*(?:import|from) .*", text_of(content), re.MULTILINE)
    return set(re.findall(r"\w+", " ".join(line.partition("#")[0] for line in statements)))


def module_name(path: str) -> str:
    return PurePosixPath(path).stem


def notebook_has_code(content: bytes) -> bool:
    try:
        cells = json.loads(content)["cells"]
        return any(c["cell_type"] == "code" and "".join(c["source"]).strip() for c in cells)
    except (ValueError, KeyError, TypeError, RecursionError):
        return bool(content.strip())  # nobody can say what a damaged one holds
