"""Running a student's file a statement at a time, and passing over each one that fails."""

import ast
import os
from collections.abc import Callable
from importlib.abc import Loader
from pathlib import Path
from types import ModuleType
from typing import Any

from autograder.loading.needs import DEFINITIONS, IMPORTS, Needs
from autograder.loading.statements import Broken, Statement, read_statements
from autograder.sandbox.child.fallbacks import (
    Namespace,
    attempt,
    define_raising,
    define_somehow,
    import_somehow,
)
from autograder.sandbox.child.reused_names import FunctionNames
from autograder.sandbox.child.tracebacks import describe_error

MAX_REPORTED = 25
Described = dict[str, Any]  # a failure, as describe_error gives it


class StudentLoader(Loader):
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.graded: dict[str, str] = {}  # each graded function, with its module's file
        self.wanted: list[str] = []  # those that this child is for
        self.only_needed: list[str] = []  # files of which only what those need is run
        # Asked before a statement that could end the child: how it ended an earlier one, if it did.
        self.earlier_failure: Callable[[str, int], Described | None] = lambda file, line: None
        self.statements: list[Statement] = []  # of every file
        self.last_function = ""
        self.passed_over: list[tuple[Statement | None, Described]] = []

    def exec_module(self, module: ModuleType) -> None:
        path, namespace = str(module.__file__), vars(module)
        file = os.path.relpath(path, self.folder).replace(os.sep, "/")
        # Not with the codec utf-8-sig, which every child would have to import.
        text = Path(path).read_text("utf-8", "replace").removeprefix("\ufeff")
        statements = read_statements(text, path)
        self.statements += statements
        namespace["display"] = print  # a notebook has it without an import
        sparing = file in self.only_needed
        # What is done to sys, such as its path or its recursion limit, bears on everything.
        needed = Needs(self.statements).of([*self.wanted, "sys"])[0] if sparing else set()
        names = FunctionNames(namespace, self.graded, self.folder)
        for statement in statements:
            is_plain = _is_plain(statement)
            if isinstance(statement, Broken):
                self.pass_over_broken(statement, namespace)
            elif sparing and not is_plain and statement not in needed:
                continue
            elif (sparing or not is_plain) and (
                failure := self.earlier_failure(file, statement.lineno)
            ):
                self.passed_over.append((statement, failure))
            else:
                self.run(statement, namespace)
            names.follow(statement)
            if isinstance(statement, ast.FunctionDef):
                self.last_function = statement.name
        for name, line in names.restore(self.statements).items():
            reuse = {"kind": "name reused", "text": name, "lines": [(file, line, "<module>")]}
            self.passed_over.append((None, reuse))

    def run(self, statement: ast.stmt, namespace: Namespace) -> None:
        if (error := attempt(statement, namespace)) is None:
            return
        if isinstance(error, SyntaxError) and error.__traceback__ is None:  # it did not compile
            is_body = isinstance(statement, ast.Return)
            broken = Broken(error, getattr(statement, "name", None), is_body=is_body)
            self.statements.append(broken)
            self.pass_over_broken(broken, namespace)
        elif not (
            isinstance(statement, IMPORTS)
            and import_somehow(statement, namespace, self.folder, self.graded)
        ):
            self.passed_over.append((statement, describe_error(error, self.folder)))
            if isinstance(statement, ast.FunctionDef):
                define_somehow(statement, namespace)

    def pass_over_broken(self, broken: Broken, namespace: Namespace) -> None:
        self.passed_over.append((broken, describe_error(broken.error, self.folder)))
        if broken.name:
            define_raising(broken.name, broken.header, broken.error, namespace)
        elif broken.is_body:
            broken.bears_on.add(self.last_function)

    def report(self) -> list[Described]:
        """Each failure, with the graded functions that may need it. Those with any come first."""
        if not self.passed_over:
            return []
        needs = Needs(self.statements)
        needed = {function: needs.of([function])[0] for function in self.wanted}
        report = [
            failure | {"needed_by": [name for name in needed if statement in needed[name]]}
            for statement, failure in self.passed_over
        ]
        return sorted(report, key=lambda entry: not entry["needed_by"])[:MAX_REPORTED]


def _is_plain(statement: Statement) -> bool:
    """Whether it is unlikely to take long or to end Python."""
    match statement:
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()]), orelse=[]):
            return True
        case ast.Assign() | ast.AnnAssign() | ast.Expr():
            return not any(isinstance(n, ast.Call | ast.comprehension) for n in ast.walk(statement))
    return isinstance(statement, (*DEFINITIONS, *IMPORTS, ast.Pass))
