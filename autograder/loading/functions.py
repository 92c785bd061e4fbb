"""The one way to find a function in source. The source is never run, and need not parse."""

import ast
from dataclasses import dataclass
from functools import lru_cache

from autograder.loading.statements import read_statements


@dataclass(frozen=True)
class Definition:
    """A top-level function. Lines count from 1, and `last_line` is its own."""

    name: str
    first_line: int
    last_line: int
    tree: ast.FunctionDef | None  # None if it has a syntax error


@lru_cache(maxsize=32)
def functions_in(source: str) -> dict[str, Definition]:
    """The last definition of each."""
    found = {}
    for each in read_statements(source, ""):
        if isinstance(each, ast.FunctionDef):
            found[each.name] = Definition(each.name, each.lineno, each.end_lineno or 0, each)
    return found
