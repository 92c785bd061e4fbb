"""Reading work from outside the class, in whatever folders and archives it is kept.

Parts are compared one by one, so nothing has to say whose a file is: its path names it.
"""

import io
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path, PurePosixPath

from autograder.classroom.model.summaries import Texts
from autograder.classroom.tree import Node, OnDisk, open_tree, read_parts
from autograder.classroom.writeups.reading import TEXT_KINDS
from autograder.course.assignment import Assignment
from autograder.course.manifest import Limits
from autograder.errors import Refused
from autograder.submission.archives import is_archive
from autograder.submission.from_notebooks import WRITTEN
from autograder.submission.locating import KIT_FILES
from autograder.submission.naming import asked_as, kind_of, mentions
from autograder.submission.notebooks import NOT_GRADED, UnreadableNotebook, is_notebook, read_cells
from autograder.submission.reading import Allowance, Files, read_archive
from autograder.text import decode, printable

MAX_CHARACTERS = 200_000
# For an archive inside another, or a tar archive. It is read whole, and may hold a class.
LIMITS, MAX_NESTING = Limits(submission_mb=250, submission_files=50_000), 3
KIT_FOLDERS = ("checks", "figures")

Found = Iterator[tuple[PurePosixPath, bytes]]


class OutsideReader:
    """`skipped` are this class's own download and results, which may lie in the same folder."""

    def __init__(self, assignment: Assignment, skipped: Collection[Path | None]) -> None:
        self.manifest, self.skipped = assignment.manifest, {p.resolve() for p in skipped if p}
        self.given = {*KIT_FILES, *self.manifest.provided, *assignment.data.files}
        self.unread: list[str] = []

    def works(self, path: Path, label: str) -> Iterator[tuple[str, Files]]:
        """Each by its path, which starts with `label`."""
        found = self._in_node(OnDisk(path.resolve(), Path()), PurePosixPath(label))
        for work, files in groupby(found, lambda file: self._work_of(file[0])):
            yield printable(str(work)), {printable(file.name): content for file, content in files}

    def texts(self, label: str, files: Files) -> Texts | None:
        """None if a notebook cannot be read."""
        texts = Texts()
        for name, content in files.items():
            if is_notebook(name):
                try:
                    texts.code[name], texts.prose[name] = _in_notebook(name, content)
                except UnreadableNotebook as error:
                    self.unread.append(f"{label}: {error}")
                    return None
            elif name.lower().endswith((".py", ".py.txt")):
                texts.code[name] = decode(content[:MAX_CHARACTERS])
            elif any(mentions(name, output) for output in self.manifest.outputs):
                texts.outputs[name] = content
            else:
                texts.prose[name] = decode(content[:MAX_CHARACTERS])
        return texts

    def _work_of(self, path: PurePosixPath) -> PurePosixPath:
        """A folder's files with the handout's names are one work. Any other file is its own."""
        return path.parent if len(path.parts) > 1 and self._is_asked(path.name) else path

    def _is_asked(self, name: str) -> bool:
        return not is_notebook(name) and asked_as(self.manifest, name) is not None

    def _is_wanted(self, path: PurePosixPath) -> bool:
        is_text = is_notebook(path.name) or kind_of(path.name) in {".py", *TEXT_KINDS} - {""}
        is_of_kit = len(path.parts) > 2 and path.parent.name in KIT_FOLDERS
        return is_text and path.name not in self.given and not is_of_kit

    def _in_node(self, node: Node, path: PurePosixPath) -> Found:
        if isinstance(node, OnDisk) and node.path in self.skipped:
            return
        with self._noting(path):
            if isinstance(node, OnDisk) and node.is_link and node.is_folder:
                raise Refused("It is a link. Give the folder that it leads to.")
            if node.is_folder:
                for name in sorted(node.children, key=self._is_asked):
                    yield from self._in_node(node.children[name], path / name)
            elif isinstance(node, OnDisk) and kind_of(node.name) == ".zip":
                with open_tree(node.path, Path()) as root:
                    yield from self._in_node(root, path)
            elif is_archive(node.name):
                yield from self._in_archive(read_parts([(node.name, node)], LIMITS), path)
            elif self._is_wanted(path):
                yield from self._in_archive(read_parts([(path.name, node)], LIMITS), path.parent)

    def _in_archive(self, files: Files, archive: PurePosixPath, depth: int = 1) -> Found:
        contents = {archive / name: content for name, content in files.items()}
        for path in sorted(contents, key=self._work_of):
            if self._is_wanted(path):
                yield path, contents[path]
            elif is_archive(path.name):
                with self._noting(path):
                    if depth == MAX_NESTING:
                        raise Refused("It lies too deep in other archives.")
                    inner = read_archive(io.BytesIO(contents[path]), path.name, Allowance(LIMITS))
                    yield from self._in_archive(inner, path, depth + 1)

    @contextmanager
    def _noting(self, path: PurePosixPath) -> Iterator[None]:
        """One file that cannot be read must not hide the others."""
        try:
            yield
        except (Refused, OSError) as error:
            self.unread.append(printable(f"{path}: {error}"))


def _in_notebook(name: str, content: bytes) -> tuple[str, str]:
    """Its code, and its prose."""
    saved = read_cells(name, content)
    cells = [c for c in saved if c.kind == "code" and not c.source.startswith(NOT_GRADED)]
    code = [
        cell.body if cell.first_line.startswith("%%") else cell.source
        for cell in cells
        if cell.python
    ]
    prose = [cell.body for cell in cells if WRITTEN.fullmatch(cell.first_line)]
    prose += [cell.source for cell in saved if cell.kind == "markdown"]
    text = "\n\n".join(prose).encode(errors="replace")
    return "\n\n".join(code)[:MAX_CHARACTERS], decode(text[:MAX_CHARACTERS])
