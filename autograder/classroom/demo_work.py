"""Giving the demo's students work of their own, where `made_up` builds it on the reference."""

import ast
import re
import textwrap
from collections.abc import Collection

from autograder.course.assignment import Assignment
from autograder.course.stubs import BEGIN
from autograder.loading.functions import functions_in, with_methods
from autograder.loading.needs import Needs
from autograder.loading.statements import Statement
from autograder.submission.reading import Files

# Without it, all who have one solution would have the very same code.
SCRATCH = """

def try_it():
    for size in range({0}, 2 * {0}):
        print("Made-up student", {0}, "tries a size of", size)
"""
SEED = re.compile(r"(?<=seed\()\d+(?=\))")  # or they would have the same random output
SHORTHAND = {"the": "", "a": "", "an": "", "is": "= ", "and": "& ", "so": "→ ", "with": "w/ "}
SMALL_WORD = re.compile(rf"(?<= )({'|'.join(SHORTHAND)}) ")


def own_code(assignment: Assignment, work: Files, solution: Files, number: int) -> Files:
    """`work` with the code of another right `solution`, and at most one mistake to a module."""
    code = {name: content for name, content in solution.items() if name.endswith(".py")}
    for name, asked in assignment.manifest.modules.items():
        lines = code[name].decode().split("\n")
        # With more than a part of the reference in it, a module would be like that again.
        if BEGIN.encode() in work[name] and len(asked) > 1:
            right, theirs = _dumps(assignment.solution.files[name]), _dumps(work[name])
            own = functions_in(code[name].decode())
            for function in [f for f in asked if f in own and theirs[f] != right[f]][:1]:
                above, new = _with_needs(function, work[name], {*asked} - {function})
                lines[own[function].first_line - 1 : own[function].last_line] = [new]
                lines[:0] = above
        text = SEED.sub(str(number), "\n".join(lines))
        code[name] = (text + SCRATCH.format(number)).encode()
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


def _dumps(source: bytes) -> dict[str, str]:
    return {name: ast.dump(f.tree) for name, f in functions_in(source.decode()).items() if f.tree}


def _with_needs(function: str, source: bytes, others: Collection[str]) -> tuple[list[str], str]:
    """The function, with the imports, constants and helpers that it needs, but for `others`.

    What a method needs from outside its class comes apart, to go above that.
    """
    owner, parts = function.rpartition(".")[0], list[Statement]()
    for each in ast.parse(source).body:
        parts += [*with_methods([each])][1:] if getattr(each, "name", None) == owner else [each]
    statements = [each for each in parts if getattr(each, "name", "") not in others]
    needed, _ = Needs(statements).of([function])
    texts = [ast.unparse(each) for each in parts if each in needed and isinstance(each, ast.stmt)]
    if not owner:
        return [], "\n\n\n".join(texts)
    methods = [text.replace(f"def {owner}.", "def ") for text in texts if f"def {owner}." in text]
    above = [text for text in texts if f"def {owner}." not in text]
    return above, textwrap.indent("\n\n".join(methods), "    ")
