"""What a file holds, told from its text alone: it is never imported or run, and need not parse."""

import re
from functools import lru_cache

from autograder.answers.entries import read_entries
from autograder.course.assignment import Assignment
from autograder.course.manifest import ANSWERS_FILE, FLAG_FILE
from autograder.loading.functions import code_lines, skim
from autograder.result import Note
from autograder.submission.naming import listed
from autograder.submission.notebooks import HOLDS_PYTHON
from autograder.submission.reading import Files
from autograder.text import decode

MAX_TEXT_BYTES = 2**20
NO_WORK = re.compile(r"pass|\.\.\.|raise\s+NotImplementedError.*|def\s.*:")
# Colab's export makes a comment of a whole `%%time` cell, and so of any function in it.
COLAB_REMARK = "# Commented out IPython magic to ensure Python compatibility."
COMMENTED_CELL = re.compile(rf"(?<={re.escape(COLAB_REMARK)}\n)# {HOLDS_PYTHON.pattern}(\n#.*)*+")
PLEDGE_FIELDS = {
    "name": r"\bname\b",
    "ID": r"id\b",
    "hours": r"\bhours?\b",
    "pledge": r"pledge|honou?r|standard",
}
# A value follows its label on the same line, or on the next that is not blank and has no label.
PLEDGE_LINE = re.compile(r"(?m)^(.*)[:=?]([^\S\n]*+\n\s*+[^:=?\n]*$|.*)")
MAX_PLEDGE_BYTES = 20_000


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


def parts_asked(assignment: Assignment, name: str) -> set[str]:
    """The functions of a module, or the keys of the answers file. Other files have no parts."""
    if name == ANSWERS_FILE:
        return {key.casefold() for key in assignment.manifest.answers}
    return set(assignment.manifest.defined_by(name))


def parts_done(assignment: Assignment, name: str, content: bytes) -> set[str]:
    """The parts of the file `name` on which `content` has some work."""
    asked = parts_asked(assignment, name)
    if name == ANSWERS_FILE:
        return asked.intersection(read_entries(text_of(content)))
    return asked and asked.intersection(functions_done(assignment, content))


def functions_done(assignment: Assignment, content: bytes) -> dict[str, list[str]]:
    """The code of each graded function, class or variable that is more than its stub."""
    graded, names = assignment.manifest.defined_in, tuple(assignment.manifest.defined_in)
    return {
        name: lines
        for name, lines in definitions(content, names).items()
        if (module := graded.get(name))
        for stubs in [definitions(assignment.blanks.get(module, b""), names)]
        if _work(lines) - _work(stubs.get(name, []))
    }


@lru_cache(maxsize=8)  # a stub is compared with every cell of a notebook
def definitions(source: bytes, variables: tuple[str, ...] = ()) -> dict[str, list[str]]:
    """The lines of code of the last definition of each function and class, and these variables."""
    lines, found = [line.rstrip() for line in _code(source)], skim(text_of(source), variables)
    return {each.name: list(filter(None, each.within(lines))) for each in found}


def _code(source: bytes) -> list[str]:
    return code_lines(text_of(source))


def _work(lines: list[str]) -> set[str]:
    return {line for line in map(str.strip, lines) if not NO_WORK.fullmatch(line)}


def imported_names(content: bytes) -> set[str]:
    """Every word of the import statements, so modules and the names taken from them."""
    statements = (line for line in _code(content) if line.lstrip().startswith(("import ", "from ")))
    return set(re.findall(r"\w+", " ".join(statements)))


def mended_sources(files: Files) -> tuple[Files, list[Note]]:
    """Undoes what editors and exports do. Gives the files that change, and notes on them."""
    sources = {path: content for path, content in files.items() if path.endswith(".py")}
    not_utf8 = [p for p, c in sources.items() if c != c.decode(errors="replace").encode()]
    exported = [path for path in sources if COLAB_REMARK.encode() in sources[path]]
    mended = {
        path: COMMENTED_CELL.sub(_uncommented, text_of(sources[path])).encode()
        for path in (*not_utf8, *exported)
    }
    if not not_utf8:
        return mended, []
    text = f"Converted {listed(not_utf8)} to UTF-8, the encoding that Python reads."
    return mended, [Note(text=text)]


def _uncommented(cell: re.Match[str]) -> str:
    return re.sub("(?m)^# ?", "", cell[0])


def pledge_problem(content: bytes | None) -> str | None:
    """`FLAG.txt` has a name, ID, hours and the pledge. It has no points; staff hear of gaps."""
    if content is None:
        return f"{FLAG_FILE} is missing."
    values: dict[str, str] = {}
    for label, value in PLEDGE_LINE.findall(decode(content[:MAX_PLEDGE_BYTES])):
        named = [name for name, words in PLEDGE_FIELDS.items() if re.search(words, label.lower())]
        values |= dict.fromkeys(named[-1:], value.strip())
    if not re.fullmatch(r"\W*(yes|y|true)\W*", values.get("pledge", ""), re.IGNORECASE):
        return f"The pledge in {FLAG_FILE} is not signed: its answer is not yes."
    if empty := [field for field in PLEDGE_FIELDS if not values.get(field)]:
        return f"{FLAG_FILE} gives no {' and no '.join(empty)}."
    if not re.match(r"\d+(?![\d.,])", values["hours"]):
        return f"The hours in {FLAG_FILE} are not a whole number."
    return None
