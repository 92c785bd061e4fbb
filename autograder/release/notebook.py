"""NAME.ipynb: the handout, with the stubs' code and the templates' blanks where it sets them."""

import html
import json
import re
import shlex
import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.course.manifest import ANSWERS_FILE, FLAG_FILE
from autograder.release.handout import with_images_inside
from autograder.release.stub_parts import StubParts, shared_start
from autograder.submission.from_notebooks import ANSWERS_CELL
from autograder.text import decode

Cell = tuple[str, str]  # "markdown" or "code", and its text

LABEL = re.compile(r"\*\*(Code|Plot|Run|Answer|Written)\b ?([^*]*)\*\*[^`]*(?:`([^`]*)`)?")
INTRODUCTION = """\
## Using this notebook

Run the next two cells first, and again after each restart. Then work downwards, and **run each \
cell that you write in** (Shift+Enter), answers too: a check judges your cells as they last ran. \
Add cells of your own wherever you like. Where the text names a file to write in or a command to \
run, use the cell below it.

On Colab, first upload `{name}.zip` in the **Files** pane, on the left."""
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
        {"cell_type": kind, "id": f"cell-{number}", "metadata": {}}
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
    yield "code", shared_start(tasks.stubs) or "# Imports of your own can go here."
    for passage in passages:
        yield "markdown", passage.rstrip()
        if label := LABEL.match(passage):
            yield from (("code", text) for text in tasks.asked_by(*label.groups("")))
    yield from (("code", text) for text in tasks.remaining())
    yield "markdown", ENDING.format(name=assignment.name)
    yield "code", "%check"
    yield "code", "%pack"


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
        self.manifest = manifest = assignment.manifest
        self.blanks = {name: decode(blank) for name, blank in assignment.blanks.items()}
        self.stubs = {
            file: StubParts(file, self.blanks[file], manifest) for file in manifest.modules
        }
        self.functions = dict(manifest.module_of)
        self.answers = dict(manifest.answers)
        self.written = {item.id: item.prompt for item in manifest.written}
        self.unrun = [shlex.split(command) for command in manifest.scripts]

    def asked_by(self, kind: str, number: str, code: str) -> Iterator[str]:
        if kind == "Written":
            if self.written.pop(number, None):
                yield _write_up(number, "Write your answer below this line, and run the cell.")
        elif kind == "Answer":
            yield from self.answer(f"{number}.")
        elif kind == "Run":
            command = shlex.split(code.partition("grade.py run")[2])
            for each in [command] if command else list(self.unrun):
                yield from self.experiment(each)
        else:
            yield from self.function(code.partition("(")[0])

    def remaining(self) -> Iterator[str]:
        """What the handout has no label for."""
        for name in list(self.functions):
            yield from self.function(name)
        for command in list(self.unrun):
            yield from self.experiment(command)
        yield from self.answer("")
        for number, prompt in self.written.items():
            yield _write_up(number, prompt)
        if self.manifest.flag:
            yield f"%%written {FLAG_FILE}\n{self.blanks[FLAG_FILE]}"

    def function(self, name: str) -> Iterator[str]:
        if file := self.functions.pop(name, None):
            yield self.stubs[file].functions[name]
            yield f"%check {name}"

    def experiment(self, command: list[str]) -> Iterator[str]:
        self.unrun = [each for each in self.unrun if each != command]
        stub = self.stubs.get(command[0])
        code = stub.driver if stub else ""
        code = code or f"import runpy\n\nrunpy.run_path({command[0]!r}, run_name='__main__')"
        yield f"%%experiment {shlex.join(command)}\n{code}"

    def answer(self, number: str) -> Iterator[str]:
        keys = [key for key, answer in self.answers.items() if answer.ask.startswith(number)]
        if not keys:
            return
        header, *blocks = self.blanks[ANSWERS_FILE].strip().split("\n\n")
        lines = [ANSWERS_CELL]
        if len(self.answers) == len(self.manifest.answers):
            lines.append(header)
        own = [block for block in blocks if block.rpartition("\n")[2].split()[0] in keys]
        yield "\n\n".join(["\n".join(lines), *own])
        self.answers = {key: self.answers[key] for key in self.answers if key not in keys}
        if not self.answers or any(self.manifest.answers[key].written for key in keys):
            yield f"%check {ANSWERS_FILE}"


def _write_up(number: str, prompt: str) -> str:
    quoted = textwrap.fill(prompt, 88, initial_indent="> ", subsequent_indent="> ")
    return f"%%written {number}\n{quoted}\n"
