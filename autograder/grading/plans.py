"""A check that only states cases makes the same ones for everyone, so its body runs once."""

import ast
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from autograder.checks.calls import Call
from autograder.grading.exact import Exact

STATING = ("expect", "expect_each", "agrees")


@dataclass
class Step:
    exact: Exact
    calls: Sequence[Call]
    repeatable: bool  # whether it may be taken again, for another student


def holds_no_state(function: Callable[..., Any] | None) -> bool:
    if function is None:
        return True
    return inspect.isfunction(function) and not (function.__closure__ or function.__defaults__)


def only_states_cases(test: Callable[..., Any]) -> bool:
    """Whether it ends in calls of `student` that return nothing, and has no other use for it."""
    code = test.__code__
    body = _bodies(Path(code.co_filename).read_bytes()).get(code.co_firstlineno, [])
    stating = 0
    while stating < len(body) and _states_cases(body[-1 - stating]):
        stating += 1
    nodes = [node for statement in body for node in ast.walk(statement)]
    names = [node.id for node in nodes if isinstance(node, ast.Name)]
    return "chance" not in names and 0 < stating == names.count("student")


def _states_cases(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name("student"), method))):
            return method in STATING
    return False


@lru_cache(maxsize=4)
def _bodies(source: bytes) -> dict[int, list[ast.stmt]]:
    """Each function's, by the line of its first decorator."""
    return {
        node.decorator_list[0].lineno: node.body
        for node in ast.parse(source).body
        if isinstance(node, ast.FunctionDef) and node.decorator_list
    }
