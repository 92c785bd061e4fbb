"""`forbid`: work that uses what a function may not gets none of that function's marks."""

import ast
import re
from functools import partial

from autograder.checks.verdicts import Explained
from autograder.course.suite import Check
from autograder.evidence.observations import Evidence, Shortfall
from autograder.grading.program import Program
from autograder.loading.functions import statements_in
from autograder.loading.statements import TooCostly
from autograder.loading.uses import Uses
from autograder.result import Status
from autograder.submission.notebooks import place_of
from autograder.text import decode, shorten


def ruled_out(check: Check, program: Program) -> Evidence | None:
    """What takes the place of running the check, if anything."""
    if not (forbidden := program.manifest.forbidden_in(check.target)):
        return None
    listed = ", ".join(forbidden)
    try:
        found = _first_use(check.target, forbidden, program)
    except (TooCostly, RecursionError):
        reason = f"The code is too large to be searched for {listed}. Move any data out of it."
        return Evidence(check, Status.FAULT, reason)
    if not found:
        return None
    error = Explained(f"{found}\nIt gets no marks while it uses any of: {listed}.")
    return Evidence(check, Status.FAILED, shortfalls=(Shortfall(0, error=error),))


def _first_use(target: str, forbidden: list[str], program: Program) -> str:
    assignment, module = program.assignment, program.manifest.module_of[target]
    files = program.files_for(module)
    sources = {n[:-3].replace("/", "."): decode(files[n]) for n in files if n.endswith(".py")}
    if module not in files:
        return ""
    course = assignment.blanks | assignment.provided_files
    given = [each for n in course if n.endswith(".py") for each in _statements(decode(course[n]))]
    given += [method for each in given if isinstance(each, ast.ClassDef) for method in each.body]
    dumps = set(map(ast.dump, given))
    modules = {name: partial(_statements, source) for name, source in sources.items()}
    uses = Uses(modules, target, program.manifest.module_of, lambda each: ast.dump(each) in dumps)
    for use in uses.in_module(module[:-3]):
        for name in (each for each in forbidden if f"{use.name}.".startswith(f"{each}.")):
            own = rf"\bdef\s+{re.escape(name[1:])}\b"  # `.sort` may be a method of their own
            if name[0] != "." or not any(re.search(own, text) for text in sources.values()):
                file = f"{use.module}.py"
                line = sources[use.module].split("\n")[use.line - 1].strip()
                place = place_of(file, files.get(file, b""), use.line)
                return f"{target} may not use {name}, and it does:\n  {place}: {shorten(line, 120)}"
    return ""


def _statements(source: str) -> list[ast.stmt]:
    if (statements := statements_in(source)) is None:
        raise TooCostly
    return [each for each in statements if isinstance(each, ast.stmt)]
