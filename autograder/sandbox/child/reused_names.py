"""Giving a function its name back, after a line such as `rmse = rmse(a, b)` or `sum = 0`."""

import ast
import builtins
import sys
from collections.abc import Collection
from typing import Any

from autograder.loading.needs import DEFINITIONS, Needs, names_in
from autograder.loading.statements import Broken, Statement
from autograder.sandbox.child.fallbacks import Namespace

BUILT_IN = {name: value for name, value in vars(builtins).items() if name.isalpha()}


class FunctionNames:
    """Follows one module's names while it loads. Until then they mean what they do in Python."""

    def __init__(self, namespace: Namespace, graded: Collection[str], folder: str) -> None:
        self.namespace, self.graded, self.folder = namespace, graded, folder
        self.functions = dict(BUILT_IN)  # as last defined
        self.own = set(graded)
        self.taken: dict[str, int] = {}  # with the line that took each

    def follow(self, statement: Statement) -> None:
        if isinstance(statement, (*DEFINITIONS, Broken)):
            if statement.name and statement.name in self.namespace:
                self.own.add(statement.name)
                self.give(statement.name)
            return
        for name in self.own | (BUILT_IN.keys() & self.namespace.keys()):
            if (value := self.namespace.get(name)) is self.functions.get(name):
                self.taken.pop(name, None)
            elif (
                callable(value) and name not in self.taken and self.is_new_version(statement, name)
            ):
                self.give(name)
            elif name in self.functions:
                self.taken.setdefault(name, statement.lineno)

    def give(self, name: str) -> None:
        self.functions[name] = self.namespace[name]
        self.taken.pop(name, None)

    def is_new_version(self, statement: ast.stmt, name: str) -> bool:
        """As in `f = cache(f)`. What f returned is not, nor a library's function of that name."""
        match statement:
            case ast.Assign(value=ast.Call(ast.Name(called))):
                return called != name
            case ast.ImportFrom() if name in self.graded and name in self.functions:
                return self.is_own(self.namespace[name]) or not self.is_own(self.functions[name])
        return True

    def is_own(self, function: Any) -> bool:
        module = sys.modules.get(str(getattr(function, "__module__", "")))
        return str(getattr(module, "__file__", "")).startswith(self.folder)

    def restore(self, statements: list[Statement]) -> dict[str, int]:
        """Only names that will be called: `data = data()` may be meant, and used as a value."""
        if not self.taken:
            return {}
        needed = Needs(statements).of(self.graded)[0]
        definitions = (each for each in needed if isinstance(each, DEFINITIONS))
        called = set(self.graded).union(*(names_in(each).calls for each in definitions))
        restored = {name: self.taken[name] for name in sorted(self.taken.keys() & called)}
        self.namespace.update({name: self.functions[name] for name in restored})
        return restored
