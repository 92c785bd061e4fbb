"""Small questions about a student's syntax tree. Nothing here runs the code."""

import ast
import re
from functools import lru_cache
from typing import Any

Loop = ast.For | ast.While


def every(tree: ast.AST, kind: Any) -> list[Any]:
    return [node for node in _nodes(tree) if isinstance(node, kind)]


@lru_cache(maxsize=500)
def _nodes(tree: ast.AST) -> list[ast.AST]:
    return [node for node in ast.walk(tree) if not isinstance(node, ast.expr_context)]


def reads(tree: ast.AST) -> list[str]:
    """`x += 1` reads x too."""
    names = [node for node in every(tree, ast.Name) if isinstance(node.ctx, ast.Load)]
    names += [line.target for line in every(tree, ast.AugAssign)]
    return [node.id for node in names if isinstance(node, ast.Name)]


def writes(tree: ast.AST) -> list[str]:
    return [node.id for node in every(tree, ast.Name) if isinstance(node.ctx, ast.Store)]


def replaces(line: ast.AST) -> list[str]:
    """The names that an assignment gives a value which owes nothing to their old one."""
    if not isinstance(line, ast.Assign):
        return []
    return [name for name in writes(line) if name not in reads(line)]


def grown(tree: ast.AST) -> list[str]:
    """The x of each `x += …`, `x = x + …`, `x[i] += …` and `x.append(…)`."""
    places = [line.target for line in every(tree, ast.AugAssign)]
    places += [each.value for each in every(tree, ast.Attribute) if each.attr == "append"]
    places += [
        line.targets[0]
        for line in every(tree, ast.Assign)
        if ast.unparse(line.value).startswith(f"{ast.unparse(line.targets[0])} ")
    ]
    return [re.split(r"\W", ast.unparse(place))[0] for place in places]


def is_read_after(function: ast.FunctionDef, loop: Loop, name: str) -> bool:
    """Whether the next line that names it needs the value which the loop has left."""
    if any(name in writes(each.target) for each in every(function, ast.comprehension)):
        return False  # that is another variable of the same name
    uses = [node for node in every(function, ast.Name) if node.id == name]
    later = [node for node in uses if node.lineno > (loop.end_lineno or 0)]
    if not (first := min(later, key=lambda node: (node.lineno, node.col_offset), default=None)):
        return False
    lines = every(function, ast.Assign | ast.AugAssign)
    return isinstance(first.ctx, ast.Load) or any(
        line.lineno == first.lineno and name in reads(line) for line in lines
    )
