"""Making a student's stub from a reference module, by Python's own tokens and syntax tree."""

import ast
import io
import re
import tokenize
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher

from autograder.errors import BrokenAssignment
from autograder.loading.functions import with_methods

BEGIN, END = "# BEGIN SOLUTION", "# END SOLUTION"
PLACEHOLDER = "raise NotImplementedError  # Replace this line with your code."
BLANK = "...  # Replace the dots with your value."


def make_stub(source: str, file: str, graded: Collection[str]) -> str:
    """A marked block in a function becomes a placeholder. Others leave only graded variables."""
    try:
        tree = ast.parse(source)
    except SyntaxError as error:
        raise BrokenAssignment(f"{file}, line {error.lineno}: {error.msg}") from error
    lines = io.StringIO(source).readlines()
    stubbed, bodies = set(), list(_bodies(tree))
    for begin, end in reversed(list(marked_blocks(source, file))):
        first, owner = _enclosed(bodies, begin, end, file)
        own = (
            each for each in tree.body if begin < each.lineno < end and not hasattr(each, "name")
        )
        if variables := [
            name for each in own for name in sorted(names_set_by(each)) if name in graded
        ]:
            stubbed.update(variables)
            lines[begin - 1 : end] = [f"{name} = {BLANK}\n" for name in dict.fromkeys(variables)]
        elif owner is None:
            while end < len(lines) and not lines[end].strip():
                end += 1
            # A definition that comes next keeps its two blank lines.
            is_tight = begin > 2 and lines[begin - 3].strip() and not lines[begin - 2].strip()
            follows = "".join(lines[end : end + 1]).startswith(("def ", "class ", "@"))
            lines[begin - 1 : end] = ["\n"] if is_tight and follows else []
        else:
            stubbed.add(owner)
            lines[begin - 1 : end] = [" " * first.col_offset + PLACEHOLDER + "\n"]
    if lacking := sorted(set(graded) - stubbed):
        raise BrokenAssignment(f"{file}: the graded {lacking[0]} has no {BEGIN!r} block.")
    return "".join(lines).rstrip() + "\n"


def unmarked(source: str, file: str, finished: Collection[str]) -> str:
    """Without the markers in the `finished` functions, or round the helpers that those use."""
    if not finished:
        return source
    body, blocks = ast.parse(source).body, list(marked_blocks(source, file))
    helpers = [n for n in body if any(begin < n.lineno < end for begin, end in blocks)]
    methods = [each for each in with_methods(body) if isinstance(each, ast.FunctionDef)]
    helpers += [n for n in methods if any(begin < n.lineno < end for begin, end in blocks)]
    shown = [node for node in (*body, *methods) if not names_set_by(node).isdisjoint(finished)]
    for node in shown:  # which grows
        used = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
        owner = getattr(node, "name", "").partition(".")[0]
        used |= {
            f"{owner}.{each.attr}" for each in ast.walk(node) if isinstance(each, ast.Attribute)
        }
        shown += [each for each in helpers if each not in shown and used & names_set_by(each)]
    markers = {
        line
        for begin, end in blocks
        for node in shown
        if begin < (node.end_lineno or 0) and node.lineno < end
        for line in (begin, end)
    }
    return "".join(text for n, text in enumerate(io.StringIO(source), 1) if n not in markers)


def names_set_by(node: ast.stmt) -> set[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return {node.name}
    names = (part for part in ast.walk(node) if isinstance(part, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def marked_blocks(source: str, file: str) -> Iterator[tuple[int, int]]:
    opened = None
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type != tokenize.COMMENT or not _resembles_marker(token.string):
            continue
        line, expected = token.start[0], END if opened else BEGIN
        if token.line.strip() != expected:
            found = token.line.strip()
            raise BrokenAssignment(
                f"{file}, line {line}: expected {expected!r} alone, not {found!r}."
            )
        if opened:
            yield opened, line
        opened = None if opened else line
    if opened:
        raise BrokenAssignment(f"{file}, line {opened}: {BEGIN!r} is never closed by {END!r}.")


def _resembles_marker(comment: str) -> bool:
    letters = re.sub("[^A-Z]", "", comment.upper())
    return "SOLUTION" in comment or any(
        SequenceMatcher(None, letters, marker).ratio() > 0.72
        for marker in ("BEGINSOLUTION", "ENDSOLUTION", "SOLUTIONBEGIN", "SOLUTIONEND")
    )


def _enclosed(
    bodies: list[list[ast.stmt]], begin: int, end: int, file: str
) -> tuple[ast.stmt, str | None]:
    """The block's first statement, and the function or method that it lies in."""
    inside = [node for body in bodies for node in body if begin < node.lineno < end]
    first = min(inside, key=lambda node: node.lineno, default=None)
    siblings = next((body for body in bodies if first in body), [])
    covered = {part for node in siblings if node in inside for part in ast.walk(node)}
    ends_inside = [node for node in siblings if begin < (node.end_lineno or 0) < end]
    if first is None or not covered >= set(inside) or set(ends_inside) != set(inside) & {*siblings}:
        raise BrokenAssignment(f"{file}, line {begin}: the markers must enclose whole statements.")
    around = [
        node
        for node in with_methods(bodies[0])
        if isinstance(node, ast.stmt) and node.lineno < begin < (node.end_lineno or 0)
    ]
    is_bare = not around or (isinstance(around[-1], ast.ClassDef) and hasattr(first, "name"))
    return first, None if is_bare else getattr(around[-1], "name", "")


def _bodies(tree: ast.Module) -> Iterator[list[ast.stmt]]:
    """Every list of statements, starting with the module's own."""
    for node in ast.walk(tree):
        for _, value in ast.iter_fields(node):
            if isinstance(value, list) and value and isinstance(value[0], ast.stmt):
                yield value
