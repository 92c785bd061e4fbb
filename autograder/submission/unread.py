"""Why a total has to wait: something is missing, and a file that might hold it was not read."""

from collections.abc import Collection
from pathlib import PurePosixPath

from autograder.course.assignment import Assignment
from autograder.course.manifest import ANSWERS_FILE, FLAG_FILE
from autograder.submission.archives import is_archive
from autograder.submission.contents import (
    imported_names,
    is_unstarted,
    module_name,
    parts_asked,
    parts_done,
)
from autograder.submission.naming import kind_of, listed, mentions, nearness
from autograder.submission.notebooks import is_notebook
from autograder.submission.reading import Files

TEXT_KINDS = {".py", ".pyw", ".txt", ".text", ".md", ".toml", ".bak", ""}
OUTPUT_KINDS = {".txt", ".text", ".out", ".fa", ".fasta", ""}
DOCUMENT_KINDS = {".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".html", ".url", ".pyc"}
MAX_HOLDS = 10


def find_holds(
    assignment: Assignment, used: Files, spare: Files, lacks_write_up: bool
) -> list[str]:
    """`used` has the graded files, by the names asked for. `spare` has the student's others."""
    if not spare:
        return []
    helpers = _helpers(assignment, used, spare)
    gaps = find_gaps(assignment, used, helpers.values())
    has_code = any(name in used for name in assignment.manifest.modules)
    holds = []
    for path in sorted(spare.keys() - helpers.keys()):
        missing = [
            what
            for name, lacking in gaps.items()
            if (what := _might_hold(assignment, path, spare[path], name, lacking, has_code))
        ]
        if lacks_write_up and is_archive(path):
            missing.append("a write-up")
        if missing:
            holds.append(f"{path} was not read, and may hold missing work: {listed(missing)}.")
    return holds[:MAX_HOLDS]


def _helpers(assignment: Assignment, used: Files, spare: Files) -> Files:
    """The files that the graded modules import, directly or not: they are read when those run."""
    modules = assignment.manifest.modules
    waiting: dict[str, list[str]] = {}
    for path in spare:
        if kind_of(path) == ".py" and PurePosixPath(path).name not in modules:
            waiting.setdefault(module_name(path), []).append(path)
    helpers: Files = {}
    sources = [used[name] for name in modules if name in used]
    while sources and waiting:
        for word in imported_names(sources.pop()):
            for path in waiting.pop(word, []):
                helpers[path] = spare[path]
                sources.append(spare[path])
    return helpers


def find_gaps(
    assignment: Assignment, used: Files, helpers: Collection[bytes] = ()
) -> dict[str, set[str] | None]:
    """Each checked file that is not whole, with the parts that it lacks; None for all of it."""
    manifest = assignment.manifest
    gaps: dict[str, set[str] | None] = {}
    for name in manifest.hand_in:
        if name == FLAG_FILE or name in manifest.write_ups.values():
            continue
        asked = set(parts_asked(assignment, name))
        if name == ANSWERS_FILE:
            asked = {key.casefold() for key in manifest.required_answers}
            if not asked:
                continue
        if is_unstarted(assignment, name, used.get(name, b"")):
            gaps[name] = None
        elif asked:
            done = (parts_done(assignment, name, source) for source in (used[name], *helpers))
            if lacking := asked.difference(*done):
                gaps[name] = lacking
    return gaps


def _might_hold(
    assignment: Assignment,
    path: str,
    content: bytes,
    name: str,
    lacking: set[str] | None,
    has_code: bool,
) -> str:
    """The file `name`, or those parts that it lacks, if `path` might hold them; or else ""."""
    kind = kind_of(path)
    if kind == ".pdf" and b"/Creator (Matplotlib" in content:
        return ""  # a figure
    if is_archive(path) or is_notebook(path):
        return name
    if name in assignment.manifest.outputs:
        could_be_text = kind in {*OUTPUT_KINDS, *DOCUMENT_KINDS, ".gz"}
        return name if could_be_text and nearness(path, name) > 1 else ""
    if kind in TEXT_KINDS and (done := parts_done(assignment, name, content)):
        found = sorted(done if lacking is None else done & lacking)
        return f"{listed(found)} of {name}" if found else ""
    if lacking is not None:
        return ""
    is_script = kind == ".py" and name != ANSWERS_FILE
    if is_script and module_name(name) in imported_names(content):
        return ""  # it tries the module out, so it is not the module
    is_likely = mentions(path, name) or (not has_code and name != ANSWERS_FILE)
    return name if is_likely and (is_script or kind in DOCUMENT_KINDS) else ""
