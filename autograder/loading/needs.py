"""Which top-level statements a function needs, going by the names in them."""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from autograder.loading.functions import MAX_CHARACTERS, MAX_PARSED, statements_in, with_methods
from autograder.loading.statements import Broken, Statement

ANY_NAME = "*"  # what `from module import *` gives
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
LOOK_UPS = {"getattr", "globals", "vars", "eval", "exec"}  # they find a function by a string


@dataclass
class Names:
    """The global names of one statement. Those of a function count when it is called."""

    uses: set[str] = field(default_factory=set)
    calls: set[str] = field(default_factory=set)
    binds: set[str] = field(default_factory=set)
    imports: set[tuple[str, str]] = field(default_factory=set)  # (g, f) in `import f as g`
    alters: set[str] = field(default_factory=set)  # in place, as `table.append(row)` does
    passes: set[tuple[str, str]] = field(default_factory=set)  # (fill, table) in `fill(table)`
    attributes: set[tuple[str, str]] = field(default_factory=set)  # (helper, f) in `helper.f`


def names_in(statement: Statement) -> Names:
    if isinstance(statement, Broken):
        return Names(binds={statement.name} if statement.name else statement.bears_on)
    names, declared, defined = Names(), set[str](), set[str]()
    for node in ast.walk(statement):
        match node:
            case ast.Name(name, ast.Load()):
                names.uses.add(name)
            case ast.Name(name) | ast.arg(name):
                names.binds.add(name)
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                defined.add(name)
            case ast.alias(name, other):
                names.imports.add((other or name.partition(".")[0], name))
            case ast.Global(found):
                declared.update(found)
            case ast.Call(ast.Name(name)):
                names.calls.add(name)
            case ast.Attribute(owner, attribute, ast.Load()):
                names.attributes.add((getattr(owner, "id", ""), attribute))
            case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                names.alters.add(_root(node))
            case ast.Expr(ast.Call(ast.Name(name), arguments)):
                names.passes.update((name, _root(each)) for each in arguments)
            case ast.Expr(ast.Call(method)):
                names.alters.add(_root(method))
    imported = {name for name, _ in names.imports}
    if isinstance(statement, DEFINITIONS):
        own = (names.binds | defined) - declared - {statement.name}
        # A name that is called may be local only to a comprehension, or be that of a method too.
        names.uses, names.calls = names.uses - (own - names.calls), names.calls - own
        names.alters, names.binds = names.alters - own - imported | declared, {statement.name}
    else:
        # `rmse = rmse(a, b)` is no definition of rmse.
        names.binds = names.binds - names.calls | defined | imported
    return names


def _root(node: ast.AST) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


class Needs:
    """Over the statements of all the files at once, as they take names from each other.

    "fill()" stands for the calls of `fill`, which are needed by whatever `fill` alters.
    """

    def __init__(self, statements: Iterable[Statement]) -> None:
        self.names = {each: names_in(each) for each in statements}
        self.functions = {each.name for each in self.names if isinstance(each, DEFINITIONS)}
        self.imported = {name for names in self.names.values() for name, _ in names.imports}
        self.setters: dict[str, list[Statement]] = defaultdict(list)
        self.leads_to: dict[str, list[str]] = defaultdict(list)  # other names that each needs
        libraries = self.imported - {"sys"}  # `plt.show()` and its like alter nothing of note
        for statement, names in self.names.items():
            for name, original in names.imports:
                self.leads_to[name].append(original)
            effects = names.alters - libraries | {f"{name}()" for name in names.calls}
            effects |= {name for function, name in names.passes if function in self.functions}
            if isinstance(statement, DEFINITIONS):
                owner, _, method = statement.name.partition(".")
                if method:  # it is reached through any attribute of its name, or by Python itself
                    self.leads_to[
                        owner if method[:2] == method[-2:] == "__" else f".{method}"
                    ].append(statement.name)
                for name in effects:
                    self.leads_to[name].append(f"{statement.name}()")
                decorators = (getattr(each, "func", each) for each in statement.decorator_list)
                effects = {f"{_root(each)}()" for each in decorators}
            for name in names.binds | effects:
                self.setters[name].append(statement)

    def of(self, wanted: Iterable[str]) -> tuple[set[Statement], set[str]]:
        """The statements that these names need, directly or not, and the global names in those."""
        waiting, seen, needed = list(wanted), set[str](), set[Statement]()
        while waiting:
            if not (name := waiting.pop()) or name in seen:
                continue
            seen.add(name)
            waiting += [*self.leads_to.get(name, []), name.partition(".")[0]]
            if name.isidentifier() and name not in self.setters and not hasattr(builtins, name):
                waiting.append(ANY_NAME)
            for statement in set(self.setters.get(name, [])) - needed:
                needed.add(statement)
                names = self.names[statement]
                waiting += (
                    names.uses | names.binds if isinstance(statement, DEFINITIONS) else names.uses
                )
                waiting += (f".{attribute}" for _, attribute in names.attributes)
                waiting += (
                    attribute
                    for owner, attribute in names.attributes
                    if attribute in (self.setters if owner in self.imported else self.functions)
                )
        return needed, {name for name in seen if name.rpartition(".")[2].isidentifier()}


def functions_used(sources: Iterable[str], function: str) -> set[str]:
    """The functions that `function` may reach, itself aside. It errs towards too many.

    Other global names and attributes, such as ".fit", are among them, as a function may be missing.
    A method reaches other methods one by one, and anything else a whole class.
    """
    sources = tuple(sources)
    if needs := _needs_of(sources, by_method="." in function):
        _, reached = needs.of([function])
        if reached.isdisjoint(LOOK_UPS):
            return reached - {function}
    return _words_of(sources) - {function}


@lru_cache(maxsize=4)
def _needs_of(sources: tuple[str, ...], by_method: bool) -> Needs | None:
    """None if they are too much to parse."""
    if (size := sum(map(len, sources))) > MAX_CHARACTERS:
        return None
    statements: list[Statement] = []
    for source in sources:
        # Each has its share, or many small files could cost far more than one large one.
        share = MAX_PARSED * len(source) // max(size, 1)
        if (found := statements_in(source, share)) is None:
            return None
        statements += with_methods(found) if by_method else found
    return Needs(statements)


@lru_cache(maxsize=1)
def _words_of(sources: tuple[str, ...]) -> set[str]:
    return {word[0] for source in sources for word in re.finditer(r"\w+", source)}
