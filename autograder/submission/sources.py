"""Undoing, line for line, what editors and exports do to Python files."""

import re

from autograder.result import Note
from autograder.submission.contents import text_of
from autograder.submission.naming import listed
from autograder.submission.notebooks import HOLDS_PYTHON
from autograder.submission.reading import Files

# Colab's export makes a comment of a whole `%%time` cell, and so of any function in it.
COLAB_REMARK = "# Commented out IPython magic to ensure Python compatibility."
COMMENTED_CELL = re.compile(rf"(?<={re.escape(COLAB_REMARK)}\n)# {HOLDS_PYTHON.pattern}(\n#.*)*+")


def mended_sources(files: Files) -> tuple[Files, list[Note]]:
    """The files that change, and notes for the student."""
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
