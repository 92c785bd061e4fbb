"""What is kept of a submission for comparing it with others: copydetect's fingerprints."""

import hashlib
import keyword
import re
import zlib
from functools import cache, lru_cache
from pathlib import PurePosixPath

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


def tokens(source: str) -> list[tuple[int, int]]:
    """The code of each token that counts, and where in `source` it starts."""
    found = ((_code(match[0]), match.start()) for match in TOKEN.finditer(source))
    return [(code, start) for code, start in found if code]


def _prints(source: str, window: int) -> set[int]:
    """One hash from each `window` runs of tokens."""
    # Imported late: it loads pyplot, which a run with nothing to grade has no need of.
    from copydetect.utils import hashed_kgrams, winnow

    codes = tuple(code for code, _ in tokens(source))
    # 52 bits, as the winnowing compares them as floats
    chosen, _ = winnow(hashed_kgrams(codes, RUN_OF_TOKENS).astype("int64") >> 12, window)
    return set(chosen.tolist())


@cache
def given_sources(assignment: Assignment) -> tuple[str, ...]:
    given = assignment.blanks | assignment.provided_files
    return tuple(decode(content) for name, content in given.items() if name.endswith(".py"))


@cache
def _given_prints(assignment: Assignment) -> set[int]:
    return {value for source in given_sources(assignment) for value in _prints(source, window=1)}


def own_prints(assignment: Assignment, source: str) -> list[int]:
    return sorted(_prints(source, WINDOW) - _given_prints(assignment))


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
