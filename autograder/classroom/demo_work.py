"""Giving the demo's students work of their own, where `made_up` builds it on the reference."""

import ast
import re
from collections.abc import Collection

from autograder.course.assignment import Assignment
from autograder.course.stubs import BEGIN
from autograder.submission.reading import Files

# Without it, all who have one solution would have the very same code.
SCRATCH = """

def try_it():
    for size in range({0}, 2 * {0}):
        print("Made-up student", {0}, "tries a size of", size)
"""
SHORTHAND = {"the": "", "a": "", "an": "", "is": "= ", "and": "& ", "so": "→ ", "with": "w/ "}
SMALL_WORD = re.compile(rf"(?<= )({'|'.join(SHORTHAND)}) ")


def own_code(assignment: Assignment, work: Files, solution: Files, number: int) -> Files:
    """`work` with the code of another right `solution`, and at most one mistake to a module."""
    code = {name: content for name, content in solution.items() if name.endswith(".py")}
    for name, asked in assignment.manifest.modules.items():
        lines = code[name].decode().split("\n")
        # With more than a part of the reference in it, a module would be like that again.
        if BEGIN.encode() in work[name] and len(asked) > 1:
            right, theirs = _functions(assignment.reference_files[name]), _functions(work[name])
            own = _functions(code[name])
            wrong = [f for f in asked if f in own and ast.dump(theirs[f]) != ast.dump(right[f])]
            for function in wrong[:1]:
                new = "\n\n\n".join(
                    map(ast.unparse, _with_needs(theirs[function], work[name], asked))
                )
                lines[own[function].lineno - 1 : own[function].end_lineno] = [new]
        code[name] = ("\n".join(lines) + SCRATCH.format(number)).encode()
    return {name: content for name, content in work.items() if not name.endswith(".py")} | code


def own_words(assignment: Assignment, work: Files) -> Files:
    """`work`, with its answers cut down to notes."""
    notes = {}
    for name in assignment.manifest.write_ups.values():
        given = assignment.blanks[name].decode().split("\n")
        lines = (
            line if line in given else SMALL_WORD.sub(lambda match: SHORTHAND[match[1]], line)
            for line in work[name].decode().split("\n")
        )
        notes[name] = "\n".join(lines).encode()
    return work | notes


def _functions(source: bytes) -> dict[str, ast.FunctionDef]:
    return {each.name: each for each in ast.parse(source).body if isinstance(each, ast.FunctionDef)}


def _with_needs(function: ast.stmt, source: bytes, asked: Collection[str]) -> list[ast.stmt]:
    """The function, after the imports, constants and helpers of `source` that it depends on."""
    statements, used = ast.parse(source).body, [function]
    for user in used:
        names = {each.id for each in ast.walk(user) if isinstance(each, ast.Name)} - {*asked}
        used += [each for each in statements if each not in used and _defines(each) & names]
    return [each for each in statements if each in used] + [function]


def _defines(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {each.asname or each.name.partition(".")[0] for each in statement.names}
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        names = (each for each in ast.walk(statement) if isinstance(each, ast.Name))
        return {each.id for each in names if isinstance(each.ctx, ast.Store)}
    return {statement.name} if isinstance(statement, ast.FunctionDef | ast.ClassDef) else set()
