"""A kit's notebook, filled in as a student would, and run in a real kernel."""

import ast
import re
import tomllib

import nbformat
from nbclient import NotebookClient

FLAG = "Name: Ada Example\nID: 1\nHours: 3\nI pledge: yes\n"


def read(path):
    return nbformat.read(path, as_version=4)


def fill_in(notebook, work):
    """Types the functions and answers of `work`, by file name, into the cells that ask for them."""
    cells = {}
    for name in (name for name in work if name.endswith(".py")):
        source, helpers = work[name].decode(), []
        asked = [cell.source.split()[1] for cell in starting_with(notebook, "%%code")]
        tree = ast.parse(source)
        for node in tree.body:
            text = ast.get_source_segment(source, node)
            if getattr(node, "name", None) in asked:
                cells[node.name] = text
            elif not isinstance(node, ast.Expr | ast.If) and "def main" not in text:
                helpers.append(text)
        for function in (node.name for node in tree.body if getattr(node, "name", None) in asked):
            cells[function] = "\n\n".join([*helpers, cells[function]])
    answers = tomllib.loads(work.get("answers.toml", b"").decode())
    for cell in starting_with(notebook, "%%"):
        kind, name = cell.source.split()[:2]
        if kind == "%%code":
            cell.source = f"%%code {name}\n{cells[name]}"
        elif name == "FLAG.txt":
            cell.source = f"%%written FLAG.txt\n{FLAG}"
        elif kind == "%%written":
            cell.source += "Because it is *so*."
        else:
            cell.source = re.sub(
                r'(\w+) = ""', lambda m: f'{m[1]} = "{answers[m[1]]}"', cell.source
            )
    return notebook


def starting_with(notebook, start):
    return [c for c in notebook.cells if c.cell_type == "code" and c.source.startswith(start)]


def with_cells(notebook, *sources):
    """Its first two code cells, and then these."""
    start = [cell for cell in notebook.cells if cell.cell_type == "code"][:2]
    return nbformat.v4.new_notebook(cells=[*start, *map(nbformat.v4.new_code_cell, sources)])


def client(notebook, folder, **options):
    return NotebookClient(
        notebook,
        timeout=600,
        startup_timeout=300,
        kernel_name="python3",
        resources={"metadata": {"path": str(folder)}},
        **options,
    )


def shown(cell, media_type="text/plain"):
    parts = (out.get("data", {"text/plain": out.get("text", "")}) for out in cell.outputs)
    return "".join(part.get(media_type, "") for part in parts)
