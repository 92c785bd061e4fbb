"""Running a student's file a statement at a time, and saving what can be of one that fails."""

import __future__

import ast
import builtins
import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from importlib.abc import Loader
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from autograder.loading.needs import DEFINITIONS, IMPORTS, Needs, names_in
from autograder.loading.statements import Broken, Statement, read_statements
from autograder.sandbox.child.tracebacks import describe_error

FLAGS = __future__.annotations.compiler_flag  # annotations are not evaluated, so none can fail
BUILT_IN = {name: value for name, value in vars(builtins).items() if name.isalpha()}
MAX_REPORTED = 25
Described = dict[str, Any]  # a failure, as describe_error gives it


class MissingDefault:
    """In place of a default value that could not be computed. Most calls never need it."""


@dataclass(eq=False, repr=False)
class StudentLoader(Loader):
    folder: str
    # Asked before a statement that could end the child: how it ended an earlier one, if it did.
    earlier_failure: Callable[[str, int], Described | None]
    after_loading: Callable[[ModuleType], None] = lambda module: None
    # Told after each statement which names are settled, as variables may be made from them.
    once_set: Callable[[ModuleType, set[str]], None] | None = None
    sources: dict[str, bytes] = field(default_factory=dict)  # of modules that are in no file
    graded: dict[str, str] = field(default_factory=dict)  # each function, with its module's file
    wanted: list[str] = field(default_factory=list)  # those that this child is for
    only_needed: list[str] = field(default_factory=list)  # files of which nothing else is run
    statements: list[Statement] = field(default_factory=list)  # of every file
    passed_over: list[tuple[Statement | None, Described]] = field(default_factory=list)

    def exec_module(self, module: ModuleType) -> None:
        path = str(module.__file__)
        if (source := self.sources.get(module.__name__)) is not None:  # the course's, so sound
            exec(compile(source, path, "exec", dont_inherit=True), vars(module))
        else:
            # Not with the codec utf-8-sig, which every child would have to import.
            text = Path(path).read_text("utf-8", "replace").removeprefix("\ufeff")
            FileRun(self, path, module).run_all(read_statements(text, path))
        self.after_loading(module)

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


class FileRun:
    """While it runs, names mean what they do in Python. Afterwards a function gets its name back
    from a line such as `rmse = rmse(a, b)` or `sum = 0`.
    """

    def __init__(self, loader: StudentLoader, path: str, module: ModuleType) -> None:
        self.loader, self.path, self.module, self.namespace = loader, path, module, vars(module)
        self.last_function = ""
        self.functions = dict(BUILT_IN)  # as last defined
        self.graded = {name.partition(".")[0] for name in loader.graded}
        self.own = set(self.graded)
        self.taken: dict[str, int] = {}  # the names of functions, with the line that took each

    def run_all(self, statements: list[Statement]) -> None:
        loader = self.loader
        file = os.path.relpath(self.path, loader.folder).replace(os.sep, "/")
        loader.statements += statements
        self.namespace["display"] = print  # a notebook has it without an import
        sparing = file in loader.only_needed
        # What is done to sys, such as its path or its recursion limit, bears on everything.
        needed = Needs(loader.statements).of([*loader.wanted, "sys"])[0] if sparing else set()
        last = _last_set(statements) if loader.once_set else {}
        for at, statement in enumerate(statements):
            is_plain = _is_plain(statement)
            if isinstance(statement, Broken):
                self.pass_over_broken(statement)
            elif sparing and not is_plain and statement not in needed:
                continue
            elif (sparing or not is_plain) and (
                failure := loader.earlier_failure(file, statement.lineno)
            ):
                loader.passed_over.append((statement, failure))
            else:
                self.run(statement)
            if loader.once_set:
                loader.once_set(self.module, {name for name in last if last[name] <= at})
            self.follow_names(statement)
            if isinstance(statement, ast.FunctionDef):
                self.last_function = statement.name
        if self.taken:
            self.give_names_back(file)

    def run(self, statement: ast.stmt) -> None:
        if (error := self.attempt(statement)) is None:
            return
        if isinstance(error, SyntaxError) and error.__traceback__ is None:  # it did not compile
            is_body = isinstance(statement, ast.Return)
            broken = Broken(error, getattr(statement, "name", None), is_body=is_body)
            self.loader.statements.append(broken)
            self.pass_over_broken(broken)
        elif not (isinstance(statement, IMPORTS) and self.import_somehow(statement)):
            self.loader.passed_over.append((statement, describe_error(error, self.loader.folder)))
            if isinstance(statement, ast.FunctionDef):
                self.define_somehow(statement)

    def attempt(self, statement: ast.stmt) -> BaseException | None:
        """What stopped it, if anything. An error in compiling it has no traceback."""
        try:
            code = compile(ast.Module([statement], []), self.path, "exec", FLAGS, dont_inherit=True)
        except (SyntaxError, RecursionError) as error:
            return error.with_traceback(None)
        try:
            exec(code, self.namespace)
        except MemoryError:
            raise  # the memory may still be held, so the grader starts again without this statement
        except BaseException as error:
            return error
        return None

    def pass_over_broken(self, broken: Broken) -> None:
        """A function with a syntax error raises it when it is called."""

        def raising(*arguments: Any, **options: Any) -> NoReturn:
            raise broken.error.with_traceback(None)

        self.loader.passed_over.append((broken, describe_error(broken.error, self.loader.folder)))
        if broken.name:
            scope = self.namespace | {broken.name: raising, "_raising": raising}
            with contextlib.suppress(Exception):  # with its parameters, its stand-in takes keywords
                exec(compile(f"{broken.header} _raising()", "<header>", "exec", FLAGS), scope)
            self.namespace[broken.name] = scope[broken.name]
        elif broken.is_body:
            broken.bears_on.add(self.last_function)

    def define_somehow(self, function: ast.FunctionDef) -> None:
        """Without the defaults that fail, and if need be without its decorators."""

        def usable(default: Any) -> Any:
            if default and self.attempt(ast.copy_location(ast.Expr(default), default)):
                self.namespace["_missing_default"] = MissingDefault()
                return ast.copy_location(ast.Name("_missing_default", ast.Load()), default)
            return default

        function.args.defaults = list(map(usable, function.args.defaults))
        function.args.kw_defaults = list(map(usable, function.args.kw_defaults))
        if self.attempt(function):
            function.decorator_list = []
            self.attempt(function)

    def import_somehow(self, statement: ast.Import | ast.ImportFrom) -> bool:
        """Each of its names by itself. True if all were found."""

        def ways(alias: ast.alias) -> Iterator[ast.stmt]:
            """As written; without the folders, which an upload loses; from a renamed module."""
            if isinstance(statement, ast.Import):
                yield ast.Import([alias])
                if alias.asname and is_handed_in(module := alias.name.rpartition(".")[2]):
                    yield ast.Import([ast.alias(module, alias.asname)])
                return
            yield ast.ImportFrom(statement.module, [alias], statement.level)
            graded_in = self.loader.graded.get(alias.name, "").removesuffix(".py")
            modules = (statement.module or "").rpartition(".")[2], graded_in
            yield from (ast.ImportFrom(each, [alias], 0) for each in filter(is_handed_in, modules))
            if is_handed_in(alias.name):
                yield ast.Import([alias])

        def is_handed_in(module: str) -> bool:
            return os.path.isfile(os.path.join(self.loader.folder, f"{module}.py"))

        def works(way: ast.stmt) -> bool:
            return not self.attempt(ast.fix_missing_locations(ast.copy_location(way, statement)))

        return not [alias for alias in statement.names if not any(map(works, ways(alias)))]

    def follow_names(self, statement: Statement) -> None:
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
            case ast.ImportFrom() if name in self.loader.graded and name in self.functions:
                return self.is_own(self.namespace[name]) or not self.is_own(self.functions[name])
        return True

    def is_own(self, function: Any) -> bool:
        module = sys.modules.get(str(getattr(function, "__module__", "")))
        return str(getattr(module, "__file__", "")).startswith(self.loader.folder)

    def give_names_back(self, file: str) -> None:
        """Only names that will be called: `data = data()` may be meant, and used as a value."""
        needed = Needs(self.loader.statements).of(self.loader.graded)[0]
        calls = (names_in(each).calls for each in needed if isinstance(each, DEFINITIONS))
        for name in sorted(self.taken.keys() & self.graded.union(*calls)):
            self.namespace[name], line = self.functions[name], (file, self.taken[name], "<module>")
            reuse = {"kind": "name reused", "text": name, "lines": [line]}
            self.loader.passed_over.append((None, reuse))


def _last_set(statements: list[Statement]) -> dict[str, int]:
    """Where each name is. A bare call, as of `levels.mean()`, may only be there to show a value."""
    found = ((at, names_in(s)) for at, s in enumerate(statements) if not isinstance(s, ast.Expr))
    return {name: at for at, names in found for name in names.binds | names.alters}


def _is_plain(statement: Statement) -> bool:
    """Whether it is unlikely to take long or to end Python."""
    match statement:
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()]), orelse=[]):
            return True
        case ast.Assign() | ast.AnnAssign() | ast.Expr():
            return not any(isinstance(n, ast.Call | ast.comprehension) for n in ast.walk(statement))
    return isinstance(statement, (*DEFINITIONS, *IMPORTS, ast.Pass))
