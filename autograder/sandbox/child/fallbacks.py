"""Running one top-level statement, and saving what can be saved of one that fails."""

import __future__

import ast
import contextlib
import os
from collections.abc import Iterator, Mapping
from typing import Any, NoReturn

FLAGS = __future__.annotations.compiler_flag  # annotations are not evaluated, so none can fail
Namespace = dict[str, Any]


class MissingDefault:
    """In place of a default value that could not be computed. Most calls never need it."""


def attempt(statement: ast.stmt, namespace: Namespace) -> BaseException | None:
    """What stopped it, if anything. An error in compiling it has no traceback."""
    try:
        path = namespace["__spec__"].origin
        code = compile(ast.Module([statement], []), path, "exec", FLAGS, dont_inherit=True)
    except (SyntaxError, RecursionError) as error:
        return error.with_traceback(None)
    try:
        exec(code, namespace)
    except MemoryError:
        raise  # the memory may still be held, so the grader starts again without this statement
    except BaseException as error:
        return error
    return None


def define_somehow(function: ast.FunctionDef, namespace: Namespace) -> None:
    """Without the defaults that fail, and if need be without its decorators."""

    def usable(default: Any) -> Any:
        if default and attempt(ast.copy_location(ast.Expr(default), default), namespace):
            namespace["_missing_default"] = MissingDefault()
            return ast.copy_location(ast.Name("_missing_default", ast.Load()), default)
        return default

    function.args.defaults = list(map(usable, function.args.defaults))
    function.args.kw_defaults = list(map(usable, function.args.kw_defaults))
    if attempt(function, namespace):
        function.decorator_list = []
        attempt(function, namespace)


def define_raising(name: str, header: str | None, error: SyntaxError, namespace: Namespace) -> None:
    """A function with a syntax error raises it when it is called."""

    def raising(*arguments: Any, **options: Any) -> NoReturn:
        raise error.with_traceback(None)

    scope = namespace | {name: raising, "_raising": raising}
    with contextlib.suppress(Exception):  # with its own parameters, its stand-in takes keywords
        exec(compile(f"{header} _raising()", "<header>", "exec", FLAGS), scope)
    namespace[name] = scope[name]


def import_somehow(
    statement: ast.Import | ast.ImportFrom,
    namespace: Namespace,
    folder: str,
    graded: Mapping[str, str],
) -> bool:
    """Each of its names by itself. True if all were found."""

    def ways(alias: ast.alias) -> Iterator[ast.stmt]:
        """As written; without the folders, which an upload loses; from a module since renamed."""
        if isinstance(statement, ast.Import):
            yield ast.Import([alias])
            if alias.asname and is_handed_in(module := alias.name.rpartition(".")[2]):
                yield ast.Import([ast.alias(module, alias.asname)])
            return
        yield ast.ImportFrom(statement.module, [alias], statement.level)
        modules = (statement.module or "").rpartition(".")[2], graded.get(alias.name, "")[:-3]
        yield from (ast.ImportFrom(each, [alias], 0) for each in filter(is_handed_in, modules))
        if is_handed_in(alias.name):
            yield ast.Import([alias])

    def is_handed_in(module: str) -> bool:
        return os.path.isfile(os.path.join(folder, f"{module}.py"))

    def works(way: ast.stmt) -> bool:
        return not attempt(ast.fix_missing_locations(ast.copy_location(way, statement)), namespace)

    missing = [alias for alias in statement.names if not any(map(works, ways(alias)))]
    return not missing
