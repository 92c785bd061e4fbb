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
    definitions, helpers = {}, []
    given = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    for name, content in work.items():
        source = content.decode() if name.endswith(".py") else ""
        for node in ast.parse(source).body:
            text = ast.get_source_segment(source, node)
            if isinstance(node, ast.FunctionDef) and f"def {node.name}(" in given:
                definitions[node.name] = text
            elif not isinstance(node, ast.Expr | ast.If) and text not in given:
                is_module = isinstance(node, ast.ImportFrom) and f"{node.module}.py" in work
                helpers += [] if is_module else [text]
    answers = tomllib.loads(work.get("answers.toml", b"").decode())
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    code[1].source = "\n\n".join([code[1].source, *helpers])
    for cell in code[2:]:
        if function := re.match(r"def (\w+)", cell.source):
            cell.source = definitions[function[1]]
        elif cell.source.startswith("%%written FLAG.txt"):
            cell.source = f"%%written FLAG.txt\n{FLAG}"
        elif cell.source.startswith("%%written"):
            cell.source += "Because it is *so*."
        elif cell.source.startswith("# answers.toml"):
            cell.source = re.sub(
                r'(\w+) = ""', lambda m: f'{m[1]} = "{answers[m[1]]}"', cell.source
            )
    return notebook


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
