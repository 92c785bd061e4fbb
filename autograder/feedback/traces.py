"""A small failing call, step by step: the student's own variables, and the lines that never ran."""

import ast
from itertools import groupby

from pydantic import BaseModel, ValidationError

from autograder.checks.calls import SHOWN_CHARACTERS
from autograder.evidence.observations import Evidence, Observation
from autograder.feedback.messages import Work, ending
from autograder.loading.functions import functions_in
from autograder.submission.notebooks import line_shown
from autograder.text import decode

MAX_STEPS = 16
FOLDED_START, FOLDED_END, MAX_FOLDED = 10, 5, 40  # past this, folding would hide the fault
MAX_CODE, MAX_VALUES = 44, 90  # characters in a step
# These leave no sign of having run, or say nothing by not running.
SILENT = (ast.Global, ast.Nonlocal, ast.Pass, ast.Raise, ast.FunctionDef, ast.ClassDef)


class Traced(BaseModel, defer_build=True):
    """What a child's `Tracer` reports."""

    steps: list[tuple[int, dict[str, str]]] = []  # a line, and what it changed. Empty if too many
    lines: set[int] = set()  # all that ran, or none if that is not known
    changed_argument: int = 0


def stepped_over(function: str, work: Work) -> list[str]:
    """The other graded functions, and those that came finished and have not been changed."""
    stub = work.assignment.blanks.get(work.module_of(function), b"")
    given, own = (functions_in(decode(each)) for each in (stub, work.source_of(function)))
    dumps = {ast.dump(each.tree) for each in given.values() if each.tree}
    unchanged = (name for name, each in own.items() if each.tree and ast.dump(each.tree) in dumps)
    return sorted({*work.assignment.manifest.module_of, *unchanged} - {function})


def changed_argument(evidence: Evidence, work: Work) -> int:
    """The place, from 1, of an argument that the check's first case changes; or 0."""
    return _traced(evidence.observations[0], evidence, work).changed_argument


def trace_of(case: Observation, evidence: Evidence, work: Work) -> str:
    function, source = evidence.check.target, work.source_of(evidence.check.target)
    definitions = functions_in(text := decode(source))
    tree = definitions[function].tree if function in definitions else None
    is_method = "." in function  # so its call has a second line
    if tree is None or len(case.call.written("")) > SHOWN_CHARACTERS * (1 + is_method):
        return ""
    traced, code = _traced(case, evidence, work), text.split("\n")
    # A statement over several lines is one step. Inner statements come later, and so win.
    starts = {
        line: node.lineno
        for each in definitions.values()
        if each.tree and not traced.lines.isdisjoint(range(each.first_line, each.last_line + 1))
        for node in _statements(each.tree)
        for line in range(node.lineno, (node.end_lineno or 0) + 1)
    }
    steps = []
    for start, alike in groupby(traced.steps, lambda step: starts.get(step[0], 0)):
        changes = {name: value for _, changed in alike for name, value in changed.items()}
        values = ", ".join(f"{name}{value}" for name, value in changes.items())
        steps += [(line_shown(source, start), code[start - 1].strip(), values)] if start else []
    lines = _table(steps) if 1 < len(steps) <= MAX_FOLDED else []
    ran = {starts.get(line) for line in traced.lines}
    unrun = sorted({node.lineno for node in _statements(tree) if _leaves_a_sign(node)} - ran)
    # Of a function that returns a function, only the second call is followed.
    if traced.lines and unrun and not case.reply.failure and (is_method or case.call.then is None):
        numbers = [line_shown(source, line) for line in unrun]
        lines.append(f"Never ran in this call: line{'s' * (len(numbers) > 1)} {_ranges(numbers)}")
    return "\n".join(lines)


def _traced(case: Observation, evidence: Evidence, work: Work) -> Traced:
    """Empty unless the call ends as it did before."""
    again = work.observe(evidence, case.expectation, case.call, True)
    try:
        return Traced.model_validate(again.reply.trace if ending(again) == ending(case) else {})
    except ValidationError:  # it comes from the child, so it could be anything
        return Traced()


def _statements(function: ast.FunctionDef) -> list[ast.stmt | ast.ExceptHandler]:
    return [node for node in ast.walk(function) if isinstance(node, ast.stmt | ast.ExceptHandler)]


def _leaves_a_sign(node: ast.AST) -> bool:
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    is_declaration = isinstance(node, ast.AnnAssign) and node.value is None
    return not (is_docstring or is_declaration or isinstance(node, SILENT))


def _table(steps: list[tuple[int, str, str]]) -> list[str]:
    width = min(MAX_CODE, max(len(code) for _, code, _ in steps))
    lines = [
        f"{line:>5}  {_cut(code, MAX_CODE):<{width}}  {_cut(values, MAX_VALUES)}".rstrip()
        for line, code, values in steps
    ]
    if len(lines) > MAX_STEPS:
        lines[FOLDED_START:-FOLDED_END] = ["    …"]
    return ["Your code in that call, line by line:", *lines]


def _cut(text: str, limit: int) -> str:
    text = " ".join(text[: 2 * limit].splitlines())
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def _ranges(numbers: list[int]) -> str:
    """5, 6, 7, 12 as "5 to 7, 12"."""
    runs = groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    ends = [[number for _, number in run] for _, run in runs]
    return ", ".join(f"{run[0]} to {run[-1]}" if run[1:] else str(run[0]) for run in ends[:8])
