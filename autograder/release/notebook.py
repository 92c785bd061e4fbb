"""NAME.ipynb: the handout, with the stubs' code and the templates' blanks where it sets them."""

import ast
import html
import json
import re
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.course.stubs import names_set_by
from autograder.errors import BrokenAssignment
from autograder.loading.needs import IMPORTS
from autograder.release.handout import with_images_inside
from autograder.submission.notebooks import seal
from autograder.submission.slots import Slot, slots_of
from autograder.text import decode

Cell = tuple[str, str]  # "markdown" or "code", and its text

LABEL = re.compile(r"\*\*(Code|Plot|Run|Answer|Written)\b ?([^*]*)\*\*[^`]*(?:`([^`]*)`)?")
FOR_A_TERMINAL = "## Check, run and hand in"  # the heading in closing.md
INTRODUCTION = """\
## Using this notebook

Run the next two cells at the start of each sitting, and if a cell says that a magic is \
`not found`. Then work downwards.

- **Write in the cells that start with `%%`, keep that line, and run them** (Shift+Enter). That \
stores your work in the kit's files, which are all that is checked, run and handed in. Where the \
text names a file to write in, use the cell below it.
- **Put imports, constants and helpers in the cell of the function that needs them.**
- A short answer goes between its quotes. Give three significant figures, or the arithmetic.
- Add cells of your own to try things out. Nothing in them is stored, nor in a Markdown cell.
- Each version is kept. `%restore NAME` lists those of a function.

On Colab, first upload `{name}.zip` in the **Files** pane, on the left. A new runtime has lost the \
files: upload it again, and choose **Run all**."""
START = "# What your functions can use. This cell is not stored, so add nothing to it."
PROSE = "> Write your answer below this line, and run the cell.\n"
ENDING = """\
## Check and pack

The first cell checks everything. The second makes `{name}-submission.zip`, which you hand in. \
On Colab, download it from the **Files** pane, where it is in the folder `{name}`."""
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def render_notebook(assignment: Assignment, files: Mapping[str, bytes]) -> str:
    """`files` are the student's."""
    cells: list[dict[str, object]] = [
        {"cell_type": kind, "id": f"cell-{number}-{seal(text)}", "metadata": {}}
        | ({"execution_count": None, "outputs": []} if kind == "code" else {})
        | {"source": text.lstrip().splitlines(keepends=True)}
        for number, (kind, text) in enumerate(_cells(assignment, files), start=1)
    ]
    first = next(cell for cell in cells if cell["cell_type"] == "code")
    first["metadata"] = {"jupyter": {"source_hidden": True}}  # folded to its first line
    notebook = {"cells": cells, "metadata": METADATA, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def _cells(assignment: Assignment, files: Mapping[str, bytes]) -> Iterator[Cell]:
    tasks = _Tasks(assignment)
    opening, *passages = _passages(_self_contained(decode(files["handout.md"]), files))
    yield "markdown", opening
    yield "markdown", INTRODUCTION.format(name=assignment.name)
    yield "code", f"{_first_cell()}\n\n\nset_up({json.dumps(assignment.name)})"
    yield "code", f"{START}\n{shared_start(assignment.manifest.modules, tasks.blanks)}"
    for passage in (each for each in passages if not each.startswith(FOR_A_TERMINAL)):
        yield "markdown", _with_magics(passage.rstrip())
        if label := LABEL.match(passage):
            yield from (("code", text) for text in tasks.asked_by(*label.groups("")))
    yield from (("code", text) for text in tasks.remaining())
    yield "markdown", ENDING.format(name=assignment.name)
    yield "code", "%check"
    yield "code", "%pack"


def _with_magics(text: str) -> str:
    """A written question is marked for the style sheet in kit/magics.py."""
    text = re.sub(r"\A\*\*Written.*?\*\*", r'\g<0><span class="written-question"></span>', text)
    return text.replace("python grade.py run", "%experiment").replace("python grade.py", "%check")


def shared_start(modules: Mapping[str, list[str]], stubs: Mapping[str, str]) -> str:
    """What all the modules have above their graded functions, with nothing twice."""
    code: dict[str, str] = {}
    meanings: dict[str, tuple[str, str]] = {}  # the file and the code that first set each name
    for file, targets in modules.items():
        body, graded = ast.parse(stubs[file]).body, {name.partition(".")[0] for name in targets}
        own = (at for at, node in enumerate(body) if not isinstance(node, ast.If))  # not the script
        last = max(at for at in own if names_set_by(body[at]) & graded)
        for node in body[:last]:
            is_own_import = f"{getattr(node, 'module', '')}.py" in modules
            if is_own_import or isinstance(node, ast.Expr) or names_set_by(node) & graded:
                continue
            plain = ast.unparse(node)
            code.setdefault(plain, ast.get_source_segment(stubs[file], node) or plain)
            for name in [] if isinstance(node, IMPORTS) else sorted(names_set_by(node)):
                other, meaning = meanings.setdefault(name, (file, plain))
                if meaning != plain and other != file:
                    raise BrokenAssignment(
                        f"{other} and {file} each have a {name} of their own, and the "
                        f"kit's notebook holds both modules. Rename one of the two."
                    )
    imports = sorted(code.pop(text) for text in list(code) if text.startswith(("import ", "from ")))
    return "\n\n".join(["\n".join(imports), *code.values()])


def _first_cell() -> str:
    source = (Path(__file__).with_name("skeleton") / "first_cell.py").read_text("utf-8")
    return re.sub(r"  # noqa:.*", "", source).strip()


def _self_contained(handout: str, files: Mapping[str, bytes]) -> str:
    """Colab shows no figure from a file, and each editor names headings' anchors its own way."""
    handout = re.sub(
        r"!\[([^\]]*)\]\(([^)\s]+)\)",
        lambda match: f'<img alt="{html.escape(match[1])}" src="{match[2]}">',
        handout,
    )
    handout = re.sub(r"\[([^\]]*)\]\(#[^)]*\)", r"\1", handout)
    return with_images_inside(handout, files)


def _passages(handout: str) -> list[str]:
    """A passage starts at each heading and at each task's label."""
    passages, is_fenced = [""], False
    for line in handout.splitlines(keepends=True):
        is_fenced ^= line.lstrip().startswith("```")
        if not is_fenced and passages[-1].strip() and (line.startswith("#") or LABEL.match(line)):
            passages.append("")
        passages[-1] += line
    return passages


class _Tasks:
    """The code cells of each thing to do. Each is handed out once."""

    def __init__(self, assignment: Assignment) -> None:
        self.manifest = assignment.manifest
        self.blanks = {name: decode(blank) for name, blank in assignment.blanks.items()}
        self.slots = slots_of(self.manifest)
        self.unchecked = set(self.manifest.module_of)
        self.unrun = [shlex.split(command) for command in self.manifest.scripts]

    def asked_by(self, kind: str, number: str, code: str) -> Iterator[str]:
        if kind == "Run":
            command = shlex.split(code.partition("grade.py run")[2])
            yield from map(self.experiment, [command] if command else list(self.unrun))
            return
        headers = {"Written": f"%%written {number}", "Answer": f"%%answers {number}"}
        target = "" if kind in headers else self.manifest.target_written(code)
        header = headers.get(kind, f"%%code {target.partition('.')[0]}")
        for each in [each for each in self.slots if f"{each}.".startswith(f"{header}.")]:
            yield self.cell(self.slots.pop(each), PROSE)
        if target in self.unchecked:
            self.unchecked.remove(target)
            yield f"%check {target}"

    def remaining(self) -> Iterator[str]:
        """What the handout has no label for."""
        prompts = {item.id: " ".join(item.prompt.split()) for item in self.manifest.written}
        for slot in self.slots.values():
            yield self.cell(slot, f"> {prompts.get(slot.name)}\n")
            yield from [f"%check {slot.name}"] if slot.kind == "code" else []
        yield from map(self.experiment, list(self.unrun))

    def cell(self, slot: Slot, question: str) -> str:
        return f"{slot.header}\n{slot.read(self.blanks[slot.file]) or question}"

    def experiment(self, command: list[str]) -> str:
        self.unrun = [each for each in self.unrun if each != command]
        return f"%experiment {shlex.join(command)}"
