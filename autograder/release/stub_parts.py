"""A stub taken apart for the notebook, in which an assignment's modules share their names."""

import ast
import textwrap
from collections.abc import Mapping

from autograder.course.manifest import Manifest
from autograder.course.stubs import names_set_by
from autograder.errors import BrokenAssignment


class StubParts:
    def __init__(self, file: str, source: str, manifest: Manifest) -> None:
        self.functions: dict[str, str] = {}  # the graded ones
        self.start: list[tuple[ast.stmt, str]] = []  # imports, constants and finished helpers
        source = _without_imports_of(source, manifest)
        tree, lines, graded = ast.parse(source), source.split("\n"), manifest.modules[file]
        body, end, driver = tree.body, 0, []
        if ast.get_docstring(tree) is not None:
            body, end = body[1:], body[0].end_lineno or 0
        for node in body:
            # With the blank lines and the comments above it.
            text, end = "\n".join(lines[end : node.end_lineno]), node.end_lineno or 0
            if getattr(node, "name", None) in graded:
                self.functions[getattr(node, "name", "")] = text.strip()
            elif isinstance(node, ast.If) and "__name__" in ast.unparse(node.test):
                driver.append("\n\n" + textwrap.dedent("\n".join(lines[node.lineno : end])))
            elif len(self.functions) == len(graded):
                driver.append(text)
            else:
                self.start.append((node, text))
        self.driver = "\n".join(driver).strip()  # what runs when the file does


def shared_start(stubs: Mapping[str, StubParts]) -> str:
    """All the modules' imports, then their constants and helpers, with nothing twice."""
    imports: dict[str, str] = {}
    others: dict[str, str] = {}
    meanings: dict[str, tuple[str, str]] = {}  # the file and the code that first set each name
    for file, stub in stubs.items():
        for node, text in stub.start:
            code = ast.unparse(node)
            if isinstance(node, ast.Import | ast.ImportFrom):
                imports.setdefault(code, text.strip())
                continue
            others.setdefault(code, text)
            for name in sorted(names_set_by(node)):
                if meanings.setdefault(name, (file, code))[1] != code and meanings[name][0] != file:
                    raise BrokenAssignment(
                        f"{meanings[name][0]} and {file} each have a {name} of their own, and the "
                        f"kit's notebook holds both modules. Rename one of the two."
                    )
    ordered = sorted(imports.values(), key=lambda text: ("__future__" not in text, text[0] == "f"))
    return "\n".join([*ordered, *others.values()]).strip()


def _without_imports_of(source: str, manifest: Manifest) -> str:
    """In the notebook, the other modules' functions are at hand, and their files are stubs."""
    dropped = {
        number
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.ImportFrom) and f"{node.module}.py" in manifest.modules
        for number in range(node.lineno, (node.end_lineno or 0) + 1)
    }
    return "\n".join(line for n, line in enumerate(source.split("\n"), 1) if n not in dropped)
