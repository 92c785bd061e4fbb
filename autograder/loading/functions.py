"""The one way to find a function in source. The source is never run, and need not parse."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator
from copy import copy
from dataclasses import dataclass
from functools import lru_cache

from autograder.loading.statements import (
    STARTS_STATEMENT,
    Broken,
    Statement,
    TooCostly,
    read_statements,
)

# Python's parser may take 1 kB and 3 µs for each character, and reads again after each error.
MAX_CHARACTERS, MAX_PARSED = 200_000, 1_000_000
# For each dot of an import, and each field of an f-string, it may go over the whole text.
MAX_CHARACTERS_TIMES_MARKS = 400_000_000
DOCSTRING_OR_COMMENT = re.compile(r"#[^\n]*|(\"\"\"|''').*?(?:\1|\Z)", re.DOTALL)
DEFINED_NAME = re.compile(r"(?:def|class)\s+(\w+)|(\w+)\s*=\s*lambda\b")
VARIABLE = re.compile(r"(\w+) *(?::[^=]*)?=(?!=)")


@dataclass(frozen=True)
class Definition:
    """A `def`, `name = lambda`, class or method. Lines count from 1; `last_line` is its own."""

    name: str
    first_line: int  # below any decorators
    last_line: int
    tree: ast.FunctionDef | None  # None if it is no sound function, or was only skimmed

    def within(self, lines: list[str]) -> list[str]:
        return lines[self.first_line - 1 : self.last_line]


def functions_in(source: str, variables: Collection[str] = ()) -> dict[str, Definition]:
    """The last definition of each, as the loader reads them. A huge source is only skimmed."""
    statements = statements_in(source)
    found = {each.name: each for each in skim(source, variables)}
    if statements is None:
        return found
    classes = (each.name for each in statements if isinstance(each, ast.ClassDef))
    others = {name: found[name] for name in {*classes, *variables} & found.keys()}
    return others | {d.name: d for each in with_methods(statements) if (d := _definition(each))}


def with_methods(statements: Iterable[Statement]) -> Iterator[Statement]:
    """Each class without its methods, and then each of those as a function, such as HMM.viterbi."""
    for statement in statements:
        if isinstance(statement, ast.ClassDef):
            methods = [copy(each) for each in statement.body if isinstance(each, ast.FunctionDef)]
            rest = copy(statement)
            rest.body = [each for each in rest.body if not isinstance(each, ast.FunctionDef)]
            for method in methods:
                method.name = f"{rest.name}.{method.name}"
            yield from (rest, *methods)
        else:
            yield statement


@lru_cache(maxsize=8)
def statements_in(source: str, max_parsed: int = MAX_PARSED) -> list[Statement] | None:
    """None if that could cost the grader more than a few seconds."""
    marks = source.count(".") + source.count("{")
    if len(source) > MAX_CHARACTERS or len(source) * marks > MAX_CHARACTERS_TIMES_MARKS:
        return None
    try:
        return read_statements(source, "", max_parsed)
    except TooCostly:
        return None


def _definition(statement: Statement) -> Definition | None:
    match statement:
        case Broken(name=str(name), function_lines=(first, last)):
            return Definition(name, first, last, None)
        case ast.FunctionDef():
            tree = statement
        case ast.Assign([ast.Name(name)], ast.Lambda(parameters, value)):
            tree = ast.FunctionDef(name, parameters, [ast.Return(value)], [], None)
            ast.copy_location(tree.body[0], value)
            ast.copy_location(tree, statement)
        case _:
            return None
    return Definition(tree.name, tree.lineno, tree.end_lineno or tree.lineno, tree)


def skim(source: str, variables: Collection[str] = ()) -> list[Definition]:
    """Functions, classes and these variables, by indentation: quick enough for a whole upload."""
    found: list[tuple[str, list[int]]] = []
    numbers: list[int] = []
    for number, line in enumerate(code_lines(source), start=1):
        if STARTS_STATEMENT.match(line):
            numbers = []
            if name := DEFINED_NAME.match(line):
                found.append((name[1] or name[2], numbers))
            elif (name := VARIABLE.match(line)) and name[1] in variables:
                found.append((name[1], numbers))
        if line.strip():
            numbers.append(number)
    return [Definition(name, numbers[0], numbers[-1], None) for name, numbers in found]


def code_lines(source: str) -> list[str]:
    """Line for line, without comments and docstrings."""
    return DOCSTRING_OR_COMMENT.sub(lambda text: "\n " * text[0].count("\n"), source).split("\n")
