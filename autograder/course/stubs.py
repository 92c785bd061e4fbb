"""Making a student's stub from a reference module, by Python's own tokens and syntax tree."""

import ast
import io
import re
import tokenize
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher

from autograder.errors import GraderFault

BEGIN, END = "# BEGIN SOLUTION", "# END SOLUTION"
PLACEHOLDER = "raise NotImplementedError  # Replace this line with your code."


def make_stub(source: str, file: str, graded: Collection[str]) -> str:
    """A marked block in a function becomes a placeholder; one at the top level vanishes."""
    try:
        tree = ast.parse(source)
    except SyntaxError as error:
        raise GraderFault(f"{file}, line {error.lineno}: {error.msg}") from error
    lines = io.StringIO(source).readlines()
    stubbed, bodies = set(), list(_bodies(tree))
    for begin, end in reversed(list(marked_blocks(source, file))):
        first, owner = _enclosed(bodies, begin, end, file)
        if owner is None:
            while end < len(lines) and not lines[end].strip():
                end += 1
            # A definition that comes next keeps its two blank lines.
            is_tight = begin > 2 and lines[begin - 3].strip() and not lines[begin - 2].strip()
            follows = "".join(lines[end : end + 1]).startswith(("def ", "class ", "@"))
            lines[begin - 1 : end] = ["\n"] if is_tight and follows else []
        else:
            stubbed.add(owner)
            lines[begin - 1 : end] = [" " * first.col_offset + PLACEHOLDER + "\n"]
    if unmarked := sorted(set(graded) - stubbed):
        raise GraderFault(f"{file}: the graded function {unmarked[0]} has no {BEGIN!r} block.")
    return "".join(lines).rstrip() + "\n"


def marked_blocks(source: str, file: str) -> Iterator[tuple[int, int]]:
    opened = None
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type != tokenize.COMMENT or not _resembles_marker(token.string):
            continue
        line, expected = token.start[0], END if opened else BEGIN
        if token.line.strip() != expected:
            found = token.line.strip()
            raise GraderFault(f"{file}, line {line}: expected {expected!r} alone, not {found!r}.")
        if opened:
            yield opened, line
        opened = None if opened else line
    if opened:
        raise GraderFault(f"{file}, line {opened}: {BEGIN!r} is never closed by {END!r}.")


def _resembles_marker(comment: str) -> bool:
    letters = re.sub("[^A-Z]", "", comment.upper())
    return "SOLUTION" in comment or any(
        SequenceMatcher(None, letters, marker).ratio() > 0.72
        for marker in ("BEGINSOLUTION", "ENDSOLUTION", "SOLUTIONBEGIN", "SOLUTIONEND")
    )


def _enclosed(
    bodies: list[list[ast.stmt]], begin: int, end: int, file: str
) -> tuple[ast.stmt, str | None]:
    """The block's first statement, and the top-level function or class that it lies in."""
    inside = [node for body in bodies for node in body if begin < node.lineno < end]
    first = min(inside, key=lambda node: node.lineno, default=None)
    siblings = next((body for body in bodies if first in body), [])
    covered = {part for node in siblings if node in inside for part in ast.walk(node)}
    ends_inside = [node for node in siblings if begin < (node.end_lineno or 0) < end]
    if first is None or not covered >= set(inside) or set(ends_inside) != set(inside) & {*siblings}:
        raise GraderFault(f"{file}, line {begin}: the markers must enclose whole statements.")
    if first in bodies[0]:
        return first, None
    outer = next(node for node in bodies[0] if first.lineno <= (node.end_lineno or 0))
    return first, getattr(outer, "name", "")


def _bodies(tree: ast.Module) -> Iterator[list[ast.stmt]]:
    """Every list of statements, starting with the module's own."""
    for node in ast.walk(tree):
        for _, value in ast.iter_fields(node):
            if isinstance(value, list) and value and isinstance(value[0], ast.stmt):
                yield value
