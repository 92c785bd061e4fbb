"""The modules and builtins that a function uses, found by following its names as Python would.

needs.py errs towards too many. Marks hang on this, so it errs towards too few.
"""

import ast
import builtins
import itertools
import math
import random
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from autograder.loading.needs import DEFINITIONS, IMPORTS, names_in
from autograder.loading.statements import TooCostly

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
SCOPES = (*FUNCTIONS, ast.ClassDef, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
NOT_RUN = ("annotation", "returns")
FOR_DEBUGGING = ("__repr__", "__str__")
STARRED = {each.__name__: each for each in (itertools, math, random)}  # whose names are known here
MAX_ATTRIBUTES = 3  # `a = b.left` and `b = a.right` would lead on for ever
MAX_STEPS = 300_000


class Use(NamedTuple):
    module: str
    line: int
    name: str  # in full, as "numpy.linalg.solve" or "sorted"; or ".sort" for any attribute


class Scope:
    """A module, class, function or comprehension, with the statements that set each name."""

    def __init__(self, node: ast.AST, module: str, outer: "Scope | None" = None) -> None:
        self.node, self.module, self.outer = node, module, outer
        self.setters: dict[str, list[ast.stmt]] = {}
        self._sure: set[tuple[ast.AST, str]] = set()  # under no `if`, `try` or loop
        self._body = set(ast.iter_child_nodes(node))
        self._read(node, node, set())

    def _read(self, node: ast.AST, statement: ast.AST, declared: set[str]) -> None:
        for part in ast.iter_child_nodes(node):
            own, names = part if isinstance(part, ast.stmt) else statement, []
            match part:
                case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()])):
                    continue
                case ast.Global(found) | ast.Nonlocal(found) if self.outer:
                    declared.update(found)
                case ast.Name(name, ast.Store()) | ast.arg(name):
                    names = [name]
                case ast.alias(name, other):
                    names = [other or name.partition(".")[0]]
                case _ if isinstance(getattr(part, "name", None), str):  # def, class or except
                    names = [vars(part)["name"]]
                case ast.Expr() | ast.Assign() | ast.AugAssign() if not self.outer:
                    altered = names_in(part).alters & self.setters.keys()
                    for name in (n for n in altered if not isinstance(self.setters[n][0], IMPORTS)):
                        self.setters[name].append(part)
            for name in set(names) - declared:
                self.setters.setdefault(name, []).append(own)  # type: ignore[arg-type]
                if own in self._body and not isinstance(own, ast.For | ast.AugAssign):
                    self._sure.add((own, name))
            if not isinstance(part, SCOPES):
                self._read(part, own, declared)

    def in_force(self, name: str, line: float) -> list[ast.stmt]:
        """Those that a module or a class has run by `line`, from the last that surely sets it."""
        found = self.setters.get(name, [])
        if not isinstance(self.node, ast.Module | ast.ClassDef):
            return found
        found = [each for each in found if each.lineno < line]
        if any(isinstance(each, DEFINITIONS) for each in found):
            # The loader gives a function its name back from a line such as `rmse = rmse(a, b)`.
            found = [e for e in found if not isinstance(getattr(e, "value", None), ast.Call)]
        sure = (at for at, each in enumerate(found) if (each, name) in self._sure)
        return found[max(sure, default=0) :]


class Uses:
    """Of one `target`. Other `graded` ones answer for themselves, and the course for its code."""

    def __init__(
        self,
        modules: Mapping[str, Callable[[], list[ast.stmt]]],
        target: str,
        graded: Collection[str],
        is_given: Callable[[ast.stmt], bool],
    ) -> None:
        self.modules, self.target, self.graded = modules, target, graded
        self.is_given, self.steps = cache(is_given), 0
        self.found: set[Use] = set()
        self.seen: set[object] = set()
        self.scope = cache(lambda node, outer: Scope(node, outer.module, outer))
        self.top = cache(lambda name: Scope(ast.Module(modules[name](), []), name))

    def in_module(self, module: str) -> list[Use]:
        self.look_up(self.target.split("."), self.top(module), Use(module, 0, ""), math.inf)
        return sorted(self.found, key=lambda use: (use.module != module, use))

    def visit(self, node: ast.AST, scope: Scope, rest: list[str]) -> None:
        """`rest` are the attributes that are taken of it."""
        if (node, *rest) in self.seen:
            return
        self.seen.add((node, *rest))
        place = Use(scope.module, getattr(node, "lineno", 0), "")
        match node:
            case ast.Name(name, ast.Load()):
                self.look_up([name, *rest], scope, place, place.line)
            case ast.Attribute(owner, name) | ast.Call(
                ast.Name("getattr"), [owner, ast.Constant(str(name))]
            ):
                self.found.add(place._replace(name=f".{name}"))
                self.visit(owner, scope, [name, *rest][:MAX_ATTRIBUTES])
            case ast.Call(function, [ast.Constant(str(name))]) if ast.unparse(function).endswith(
                ("__import__", "import_module")
            ):
                self.imported([*name.split("."), *rest], place)
            case _:
                inner = self.scope(node, scope) if isinstance(node, SCOPES) else scope
                for part in _parts_that_run(node):
                    self.visit(part, inner, [])
                for default in _defaults(node):  # as in `def f(x, sorted=sorted)`
                    self.visit(default, scope, [])

    def look_up(self, names: list[str], scope: Scope, place: Use, line: float) -> None:
        name, here = names[0], scope
        while not (setters := here.in_force(name, line)) and here.outer:
            line = math.inf if isinstance(here.node, FUNCTIONS) else line
            here = here.outer
            while isinstance(here.node, ast.ClassDef) and here.outer:  # a method sees past it
                here = here.outer
        self.steps += 1 + len(here.setters.get(name, []))
        if self.steps > MAX_STEPS:
            raise TooCostly
        if not here.outer and name in self.graded and name != self.target:
            return
        for setter in setters:
            self.follow(setter, names, here, place)
        if setters:
            return
        stars = [getattr(each, "module", None) or "" for each in here.setters.get("*", [])]
        if own := [m for m in stars if m in self.modules and name in self.top(m).setters]:
            self.imported([own[-1], *names], place)
        elif hasattr(builtins, name) or name == "__builtins__":
            self.imported(["builtins", *names[name == "__builtins__" :]], place)
        elif stars := [m for m in stars if m not in STARRED or hasattr(STARRED[m], name)]:
            self.imported([*stars[-1].split("."), *names], place)

    def follow(self, setter: ast.AST, names: list[str], scope: Scope, place: Use) -> None:
        name, *rest = names
        match setter:
            case ast.Import(aliases) | ast.ImportFrom(_, aliases):
                one = next(a for a in aliases if name == (a.asname or a.name.partition(".")[0]))
                path = [getattr(setter, "module", None) or "", one.name if one.asname else name]
                self.imported([*filter(None, ".".join(path).split(".")), *rest], place)
            case ast.Assign([ast.Name()], ast.Name() | ast.Attribute() as value):
                is_a_step = ast.unparse(value).startswith(f"{name}.")  # as in `node = node.left`
                self.visit(value, scope, [] if is_a_step else rest)
            case ast.ClassDef() if rest or any(each.startswith(f"{name}.") for each in self.graded):
                self.member(rest, self.scope(setter, scope), place)
            case ast.FunctionDef(args=ast.arguments(args=[first, *_])) if setter is scope.node:
                if name == first.arg and scope.outer:  # `self`
                    self.member(rest, scope.outer, place)
            case ast.stmt() if setter is not scope.node and not self.is_given(setter):
                self.visit(setter, scope, [])

    def member(self, names: list[str], scope: Scope, place: Use) -> None:
        if not (names and isinstance(scope.node, ast.ClassDef) and scope.outer):
            return
        method = f".{names[0]}"
        if any(each.endswith(method) for each in self.graded) and not self.target.endswith(method):
            return
        for setter in (setters := scope.in_force(names[0], math.inf)):
            self.follow(setter, names, scope, place)
        if not any(each.endswith(".__init__") for each in self.graded):
            for init in scope.in_force("__init__", math.inf):
                for value in [] if self.is_given(init) else _stored_in(init, names[0]):
                    self.visit(value, self.scope(init, scope), [])
        for base in [] if setters else scope.node.bases:
            self.visit(base, scope.outer, names)

    def imported(self, names: list[str], place: Use) -> None:
        if (key := (place, *names)) in self.seen:  # modules may import each other
            return
        self.seen.add(key)
        module, *rest = names
        if rest and module in self.modules and {"*", rest[0]} & self.top(module).setters.keys():
            self.look_up(rest, self.top(module), place, math.inf)
        else:  # a stray numpy.py hides nothing
            self.found.add(place._replace(name=".".join(names).removeprefix("builtins.")))


def _parts_that_run(node: ast.AST) -> Iterator[ast.AST]:
    skipped = [getattr(node, field, None) for field in NOT_RUN]
    for part in ast.iter_child_nodes(node):
        is_for_debugging = getattr(part, "name", None) in FOR_DEBUGGING
        if part not in skipped and not is_for_debugging and not isinstance(part, ast.arguments):
            yield part


def _stored_in(method: ast.stmt, attribute: str) -> Iterator[ast.expr]:
    for node in ast.walk(method):
        match node:
            case ast.Assign([ast.Attribute(_, name)], value) | ast.AnnAssign(
                ast.Attribute(_, name), _, ast.expr() as value
            ) if name == attribute:
                yield value


def _defaults(node: ast.AST) -> list[ast.expr]:
    if not isinstance(node, FUNCTIONS):
        return []
    return [*node.args.defaults, *filter(None, node.args.kw_defaults)]
