"""Why a total has to wait: a file or a cell that may hold missing work was not read."""

import re
from collections.abc import Iterator
from itertools import pairwise

from autograder.course.assignment import Assignment
from autograder.course.manifest import ANSWERS_FILE, FLAG_FILE
from autograder.loading.functions import code_lines
from autograder.submission.archives import is_archive
from autograder.submission.contents import definitions, imported_names, is_unstarted, parts_done
from autograder.submission.naming import kind_of, listed, mentions, module_name, nearness
from autograder.submission.notebooks import COPIES, NOT_GRADED, SET_UP, Cell, is_notebook, seal
from autograder.submission.reading import Files
from autograder.submission.slots import slots_of
from autograder.text import printable

TEXT_KINDS = {".py", ".pyw", ".txt", ".text", ".md", ".toml", ".bak", ""}
OUTPUT_KINDS = {".txt", ".text", ".out", ".fa", ".fasta", ""}
DOCUMENT_KINDS = {".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".html", ".url", ".pyc"}
SAYS_SOMETHING = re.compile(r"\d|!\[|(\s\S++){3}")  # a number, a picture, or more than "To do"
STRAY_HEADER = re.compile(r"(?im)^ *%+ *written\b")
SENTENCE = re.compile(r"\b([\w']{1,20}+,? ){5}\w")
KITS_ID = re.compile(r"cell-\d+(?:-(\w+))?")  # with no seal in a kit of 0.4.0
KITS_TEXT = re.compile(r"#|\*\*(Code|Plot|Run|Answer|Written)")


class Gaps:
    """`used` has the graded files, by the names asked for. `spare` has the student's others."""

    def __init__(self, assignment: Assignment, used: Files, spare: Files) -> None:
        self.assignment, self.manifest = assignment, (manifest := assignment.manifest)
        self.slots, self.spare, self.used = slots_of(manifest), dict(spare), used
        # The files that the graded modules import, directly or not, are read when those run.
        read = list(used.values())
        for content in read if spare else []:
            names = {f"{word}.py" for word in imported_names(content)} - manifest.modules.keys()
            helpers = [path for path in self.spare if path.rpartition("/")[2] in names]
            read += map(self.spare.pop, helpers)
        asked = {name: set(manifest.defined_by(name)) for name in manifest.modules}
        asked |= {name: set() for name in manifest.outputs}
        if manifest.required_answers:
            asked[ANSWERS_FILE] = {key.casefold() for key in manifest.required_answers}
        self.blank = [name for name in asked if is_unstarted(assignment, name, used.get(name, b""))]
        for name, parts in asked.items():
            for content in (used.get(name, b""), *read[len(used) :]):
                parts -= parts_done(assignment, name, content)
        # Each checked file that is not whole, with the parts that it lacks.
        self.lacking = {name: parts for name, parts in asked.items() if parts or name in self.blank}

    def in_files(self, notebooks: dict[str, list[Cell]], lacks_write_up: bool) -> Iterator[str]:
        for path in sorted(self.spare):
            if path not in notebooks or self.has_other_names(path, notebooks[path]):
                missing = [what for name in self.lacking if (what := self.might_hold(path, name))]
                if lacks_write_up and is_archive(path):
                    missing.append("a write-up")
                if missing:
                    yield f"{path} was not read, and may hold missing work: {listed(missing)}."

    def has_other_names(self, path: str, cells: list[Cell]) -> bool:
        """Whether a notebook has code, and none of our functions."""
        own = (c for c in cells if c.kind == "code" and not c.first_line.startswith(NOT_GRADED))
        code = [cell.python.encode() for cell in own if cell.python.strip() and COPIES not in path]
        defined = {name for source in code for name in definitions(source)}
        is_likely = code if self.manifest.modules.keys() <= set(self.blank) else defined
        return bool(is_likely) and defined.isdisjoint(self.manifest.defined_in)

    def might_hold(self, path: str, name: str) -> str:
        """The file `name`, or those parts that it lacks, if `path` might hold them; or else ""."""
        kind, content = kind_of(path), self.spare[path]
        if kind == ".pdf" and b"/Creator (Matplotlib" in content:
            return ""  # a figure
        if is_archive(path) or is_notebook(path):
            return name
        if name in self.manifest.outputs:
            could_be_text = kind in {*OUTPUT_KINDS, *DOCUMENT_KINDS, ".gz"}
            return name if could_be_text and nearness(path, name) > 1 else ""
        if kind in TEXT_KINDS and (done := parts_done(self.assignment, name, content)):
            found = sorted(done & self.lacking[name])
            return f"{listed(found)} of {name}" if found else ""
        is_script = kind == ".py" and name != ANSWERS_FILE
        # A script that imports the module tries it out, so it is not the module.
        if name not in self.blank or (is_script and module_name(name) in imported_names(content)):
            return ""
        has_no_code = name != ANSWERS_FILE and self.used.keys().isdisjoint(self.manifest.modules)
        is_likely = mentions(path, name) or has_no_code
        return name if is_likely and (is_script or kind in DOCUMENT_KINDS) else ""

    def in_cells(self, notebooks: dict[str, list[Cell]], answered: set[str]) -> Iterator[str]:
        """`answered` are the written questions that the write-ups answer."""
        done = {
            p for name, own in self.used.items() for p in parts_done(self.assignment, name, own)
        }
        done.update(
            (f"Written {each}" for each in answered), *map(imported_names, self.used.values())
        )
        lacks_prose = len(answered) < len(self.manifest.written)
        named: set[str] = set()  # each text once, however many copies of the notebook there are
        for cells in notebooks.values():
            own = own_text(cells)
            for above, cell in pairwise([Cell("", ""), *cells]):
                if missing := sorted((work := self.work_in(cell)) - done):
                    yield f"{cell.place} was not read, and may hold {listed(missing)}."
                is_text = cell in own and not (work or cell.first_line in self.slots)
                may_answer = lacks_prose and SAYS_SOMETHING.search(cell.source)
                follows = above.first_line.startswith("%%written ")
                if is_text and (may_answer or follows) and cell.source not in named:
                    named.add(cell.source)
                    ending = " ".join(cell.source.split())[-40:]
                    yield (
                        f'{cell.place} was not read. It ends "{printable(ending)}". If that is '
                        f"an answer, move it into its %%written cell."
                    )

    def work_in(self, cell: Cell) -> set[str]:
        """Functions, keys of answers, or a written question. In Markdown, code may be fenced."""
        if (slot := self.slots.get(cell.first_line)) and slot.kind == "written":
            is_answered = slot.file != FLAG_FILE and slot.text_of(cell.body)
            return {f"Written {slot.name}"} if is_answered else set()
        code = re.sub(r"(?m)^(```.*|%%.*)|^[ >]+(?=def )|^\.\.\. ", "", cell.source).encode()
        if (
            slot
            and slot.kind == "code"
            and (defined := definitions(code))
            and slot.name not in defined
        ):
            return {slot.name}  # under another name
        names = (*self.manifest.modules, ANSWERS_FILE)
        return {part for name in names for part in parts_done(self.assignment, name, code)}


def own_text(cells: list[Cell]) -> set[Cell]:
    """The cells of prose that are neither the kit's nor mere headings."""
    is_kits = any(SET_UP in cell.source for cell in cells)
    seals = {cell: match[1] for cell in cells if (match := KITS_ID.fullmatch(cell.id))}
    # An editor may change all the IDs.
    untouched = [c for c in seals if seals[c] in (None, seal(c.source))] if seals else cells
    given = {cell for cell in untouched if is_kits and KITS_TEXT.match(cell.source)}
    text = {c for c in cells if c.kind != "code" and re.search(r"(?m)^ *+[^#\s]", c.source)}
    return text - given | {cell for cell in cells if cell.kind == "code" and _is_prose(cell)}


def _is_prose(cell: Cell) -> bool:
    """In a code cell: under a mistyped first line, or as comments or bare text."""
    has_code = re.search(r"[=(\[]|^(import|from|pip) |^[%!]", "\n".join(code_lines(cell.source)))
    return bool(STRAY_HEADER.search(cell.source) or (SENTENCE.search(cell.source) and not has_code))
