"""Which top-level statements a function needs, going by the names in them."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from autograder.loading.statements import Broken, Statement

ANY_NAME = "*"  # what `from module import *` gives
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)


@dataclass
class Names:
    """The global names of one statement. Those of a function count when it is called."""

    uses: set[str] = field(default_factory=set)
    calls: set[str] = field(default_factory=set)
    binds: set[str] = field(default_factory=set)
    alters: set[str] = field(default_factory=set)  # in place, as `table.append(row)` does
    passes: set[tuple[str, str]] = field(default_factory=set)  # (fill, table) in `fill(table)`
    attributes: set[tuple[str, str]] = field(default_factory=set)  # (helper, f) in `helper.f`


def names_in(statement: Statement) -> Names:
    if isinstance(statement, Broken):
        return Names(binds={statement.name} if statement.name else statement.bears_on)
    names, declared = Names(), set[str]()
    for node in ast.walk(statement):
        match node:
            case ast.Name(name, ast.Load()):
                names.uses.add(name)
            case ast.Name(name) | ast.arg(name) | ast.FunctionDef(name) | ast.ClassDef(name):
                names.binds.add(name)
            case ast.alias(name, other):
                names.uses.add(name)
                names.binds.add(other or name.partition(".")[0])
            case ast.Global(found):
                declared.update(found)
            case ast.Call(ast.Name(name)):
                names.calls.add(name)
            case ast.Attribute(ast.Name(name), attribute, ast.Load()):
                names.attributes.add((name, attribute))
            case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                names.alters.add(_root(node))
            case ast.Expr(ast.Call(ast.Name(name), arguments)):
                names.passes.update((name, _root(each)) for each in arguments)
            case ast.Expr(ast.Call(method)):
                names.alters.add(_root(method))
    if isinstance(statement, DEFINITIONS):
        own = names.binds - declared - {statement.name}
        names.uses, names.calls = names.uses - own, names.calls - own
        names.alters, names.binds = names.alters - own | declared, {statement.name}
    else:
        names.binds -= names.calls  # `rmse = rmse(a, b)` is no definition of rmse
    return names


def _root(node: ast.AST) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


class Needs:
    """Over the statements of all the files at once, as they take names from each other."""

    def __init__(self, statements: Iterable[Statement]) -> None:
        self.names = {id(each): (each, names_in(each)) for each in statements}
        self.functions = {s.name: n for s, n in self.names.values() if isinstance(s, DEFINITIONS)}
        self.imported = {
            name
            for statement, names in self.names.values()
            if isinstance(statement, IMPORTS)
            for name in names.binds
        }
        self.setters: dict[str, list[int]] = defaultdict(list)
        for key, (statement, names) in self.names.items():
            is_definition = isinstance(statement, DEFINITIONS)
            for name in names.binds if is_definition else {*names.binds, *self.altered(names)}:
                self.setters[name].append(key)

    def altered(self, names: Names) -> Iterator[str]:
        """By a statement, or by what it calls. `plt.show()` and its like alter nothing of note."""
        waiting, seen = [names], set[str]()
        while waiting:
            names = waiting.pop()
            yield from names.alters - (self.imported - {"sys"})
            yield from (name for function, name in names.passes if function in self.functions)
            called = (names.calls & self.functions.keys()) - seen
            seen |= called
            waiting += [self.functions[name] for name in called]

    def of(self, wanted: Iterable[str]) -> set[int]:
        """The `id` of each statement that these names need, directly or not."""
        waiting, seen, needed = list(wanted), set(), set()
        while waiting:
            if (name := waiting.pop()) in seen:
                continue
            seen.add(name)
            if name not in self.setters and not hasattr(builtins, name):
                waiting.append(ANY_NAME)
            for key in self.setters.get(name, []):
                needed.add(key)
                names = self.names[key][1]
                waiting += names.uses
                waiting += (
                    attribute
                    for owner, attribute in names.attributes
                    if owner in self.imported and attribute in self.setters
                )
        return needed
