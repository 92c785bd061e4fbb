"""What is kept of a submission for comparing it with others: copydetect's fingerprints."""

import hashlib
import importlib
import importlib.util
import keyword
import re
import sys
import zlib
from functools import cache, lru_cache
from pathlib import PurePosixPath
from types import ModuleType

import numpy as np

from autograder.course.assignment import Assignment
from autograder.submission.locating import Submission
from autograder.text import decode

RUN_OF_TOKENS, WINDOW = 14, 4
MAX_CHARACTERS = 40_000
OTHER_CODE = "other code"
# copydetect's own filter goes through Pygments, which is slower than all the rest.
TOKEN = re.compile(
    r"""#.*|"{3}[\s\S]*?(?:"{3}|\Z)|'{3}[\s\S]*?(?:'{3}|\Z)"""
    r"""|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|\.[^\W\d]\w*|\w+|\S"""
)
KEPT_WORDS = {*keyword.kwlist, "range", "len", "sum", "zip", "enumerate", "sorted", "print", "open"}


@cache
def _copydetect() -> ModuleType:
    """Its utilities alone: the package imports pyplot, which costs more than a class's prints."""
    if "copydetect" in sys.modules:
        return importlib.import_module("copydetect.utils")
    spec = importlib.util.find_spec("copydetect")
    assert spec
    sys.modules["copydetect"] = importlib.util.module_from_spec(spec)
    try:
        return importlib.import_module("copydetect.utils")
    finally:
        del sys.modules["copydetect"]


@lru_cache(maxsize=5000)
def _code(token: str) -> int:
    """0 for a comment or docstring, and one number for all names and one for all strings.

    Numbers, because the hash of a tuple of them is the same in every process.
    """
    if token.startswith(("#", '"""', "'''")):
        return 0
    if token[0] in "\"'":
        return 1
    return 2 if token.isidentifier() and token not in KEPT_WORDS else 3 + zlib.crc32(token.encode())


def _hashes(source: str) -> np.ndarray:
    codes = tuple(filter(None, map(_code, TOKEN.findall(source))))
    # 52 bits, as the winnowing compares them as floats
    return np.asarray(_copydetect().hashed_kgrams(codes, RUN_OF_TOKENS), np.int64) >> 12


@cache
def given_prints(assignment: Assignment) -> frozenset[int]:
    """Every run of tokens in the code that students were given."""
    given = assignment.blanks | assignment.provided_files
    sources = (decode(content) for name, content in given.items() if name.endswith(".py"))
    return frozenset(value for source in sources for value in _hashes(source).tolist())


def own_prints(assignment: Assignment, source: str) -> list[int]:
    chosen, _ = _copydetect().winnow(_hashes(source), WINDOW)
    return sorted(set(chosen.tolist()) - given_prints(assignment))


def lines_with(source: str, prints: set[int]) -> list[tuple[str, bool]]:
    """Each line, and whether one of the fingerprints covers part of it."""
    offsets = [match.start() for match in TOKEN.finditer(source) if _code(match[0])]
    starts = [at for at, value in enumerate(_hashes(source).tolist()) if value in prints]
    covered = {offsets[at + step] for at in starts for step in range(RUN_OF_TOKENS)}
    lines, start = [], 0
    for line in source.split("\n"):
        lines.append((line, not covered.isdisjoint(range(start, start + len(line)))))
        start += len(line) + 1
    return lines


def own_sources(assignment: Assignment, submission: Submission) -> dict[str, str]:
    """Each module that was asked for, and the student's helper modules as one."""
    files, modules = submission.files, assignment.manifest.modules
    paths = {name: path for name, path in submission.found.items() if name in modules}
    folders = {PurePosixPath(path).parent for path in paths.values()}
    helpers = [
        content
        for path, content in files.items()
        if path.endswith(".py")
        and path not in paths.values()
        and PurePosixPath(path).parent in folders
        and PurePosixPath(path).name not in assignment.provided_files
    ]
    sources = {name: files[path] for name, path in paths.items()}
    if helpers:
        sources[OTHER_CODE] = b"\n".join(helper[:MAX_CHARACTERS] for helper in helpers)
    return {name: decode(content[:MAX_CHARACTERS]) for name, content in sources.items()}


def output_digests(assignment: Assignment, submission: Submission) -> dict[str, str]:
    """The same for the same text, whatever its line ends and encoding."""
    digests = {}
    for name in assignment.manifest.outputs:
        content = (submission.content(name) or b"").translate(None, b" \t\r\n\0")
        if content := content.lstrip(b"\xef\xbb\xbf\xff\xfe"):
            digests[name] = hashlib.sha256(content).hexdigest()[:16]
    return digests
