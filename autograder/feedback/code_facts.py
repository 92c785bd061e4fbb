"""Facts about the code of a function that has failed, such as a parameter that it never uses.

Each is told as a fact and not as the cause, since right code may have it too.
"""

import ast
import contextlib
import re
from collections.abc import Callable, Container, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Any

from autograder.loading.functions import functions_in, statements_in
from autograder.submission.notebooks import place_of
from autograder.text import decode

MAX_HELPERS = 4
MAX_NODES = 700  # of a function and its helpers, as the work grows with their square
# Calls that do nothing but give a new value.
PURE_CALL = re.compile(
    r"sorted|round|np\.(append|sort|where|array|log2?|exp|sqrt|clip|concatenate|[vh]stack)"
    r"|.+\.(upper|lower|strip|replace|reshape|astype|flatten|ravel|transpose)"
)
METHODS = {
    *("copy", "reverse", "sort", "pop", "keys", "items", "upper", "lower", "strip", "split"),
    *("sum", "mean", "max", "min", "argmax", "argmin", "tolist", "flatten", "ravel", "transpose"),
}
EMPTY = re.compile(r"[01](\.0)?|''|\[\]|\{\}|(np\.(zeros|ones)|plt\.(figure|subplots))\(.*")
SIZE = r"(len\([^()]*\)|[\w.]+(\[\d\])?)"  # len(x), x.shape[0] or n
SHORT_RANGES = (
    (rf"range\(1, {SIZE}\)", "- 1", 0, "starts at 1, so it skips index 0"),
    (rf"range\((0, )?{SIZE} - 1\)", "+ 1", -1, "stops before the last index"),
)

Loop = ast.For | ast.While
Facts = Iterator[tuple[ast.stmt | ast.expr, str]]  # a place, and what follows "In FILE, line N, "


class StudentCode:
    """A function and its helpers, which are those functions that are not `graded`."""

    def __init__(self, file: str, source: bytes, function: str, graded: Container[str]) -> None:
        self.file, self.source = file, source
        defined = {name: each.tree for name, each in functions_in(decode(source)).items()}
        own = defined.get(function)
        self.parameters = [each.arg for each in own.args.args][("." in function) :] if own else []
        names = [*(reads(own) if own else ())]
        owner = function.partition(".")[0]
        names += (f"{owner}.{each.attr}" for each in (every(own, ast.Attribute) if own else ()))
        classes = (s for s in statements_in(decode(source)) or () if isinstance(s, ast.ClassDef))
        lines = (line for each in classes if each.name == owner for line in each.body)
        self.made_once = [getattr(line, "value", None) for line in lines]
        self.made_once += own.args.defaults if own else []
        others = [name for name in dict.fromkeys(names) if name not in graded]
        trees = list(filter(None, [own, *map(defined.get, others)]))[: 1 + MAX_HELPERS]
        sizes = accumulate(len(every(tree, ast.expr | ast.stmt)) for tree in trees)
        self.trees = [tree for tree, size in zip(trees, sizes, strict=True) if size <= MAX_NODES]

    @cached_property
    def defect(self) -> str:
        """What has to be mended, whatever else the values may look like."""
        return self._first([_ends_in_first_pass, _returns_for_yield, _writes_to_shared_rows])

    @cached_property
    def fact(self) -> str:
        return self._first([self._is_shared, *FINDERS, self._attribute_is_unused])

    def _attribute_is_unused(self, function: ast.FunctionDef) -> Facts:
        """A constructor may well keep something for a method that is still to be written."""
        for each in every(function, ast.Attribute) if "__" not in function.name else ():
            is_set = isinstance(each.ctx, ast.Store) and ast.unparse(each.value) == "self"
            if is_set and len(re.findall(rf"\.{each.attr}\b", decode(self.source))) == 1:
                yield each, f"`self.{each.attr}` is set, and used nowhere. Check its spelling."

    def _is_shared(self, _: ast.FunctionDef) -> Facts:
        for each in self.made_once:
            if isinstance(each, ast.List | ast.Dict) and ast.unparse(each) in ("[]", "{}"):
                yield each, f"`{ast.unparse(each)}` is made once, so all objects or calls share it."

    def _first(self, finders: Sequence[Callable[[ast.FunctionDef], Facts]]) -> str:
        with contextlib.suppress(StopIteration, RecursionError):
            place, fact = next(fact for find in finders for t in self.trees for fact in find(t))
            return f"In {place_of(self.file, self.source, place.lineno)}, {fact}"
        return ""


def _ends_in_first_pass(function: ast.FunctionDef) -> Facts:
    def always_leaves(line: ast.stmt) -> bool:
        if isinstance(line, ast.If) and line.orelse:
            return always_leaves(line.body[-1]) and always_leaves(line.orelse[-1])
        return isinstance(line, ast.Return | ast.Break)

    for loop in every(function, Loop):
        if always_leaves(loop.body[-1]) and not every(loop, ast.Continue):
            word = "return" if every(loop.body[-1], ast.Return) else "break"
            fact = f"the loop never gets past its first pass, because `{word}` is inside it."
            yield loop, f"{fact} Check the indentation."


def _returns_for_yield(function: ast.FunctionDef) -> Facts:
    if every(function, ast.Yield | ast.YieldFrom) and len(every(function, ast.FunctionDef)) == 1:
        for line in (each for each in every(function, ast.Return) if each.value):
            yield line, "`return` ends the generator, and hands over nothing. That takes `yield`."


def _writes_to_shared_rows(function: ast.FunctionDef) -> Facts:
    for line in every(function, ast.Assign):
        match line:
            case ast.Assign([table], ast.BinOp(ast.List([row]), ast.Mult())):
                cell = rf"(?m)^ +{re.escape(ast.unparse(table))}\[.*\]\[.*\] .?= "
                is_mutable = isinstance(row, ast.List | ast.Dict | ast.BinOp)
                if is_mutable and re.search(cell, ast.unparse(function)):
                    yield line, "`*` makes no copy of the list or dict, so all change together."


def _only_last_pass_counts(function: ast.FunctionDef) -> Facts:
    assignments = sorted(every(function, ast.Assign), key=lambda line: line.lineno)
    for loop in (each for each in every(function, Loop) if not every(each, ast.Break)):
        used = set(reads(loop))
        for line in _assignments_in(loop.body):
            above = [node.id for node in every(loop, ast.Name) if node.lineno < line.lineno]
            for name in replaces(line):
                first = next(each for each in assignments if name in writes(each))
                is_total = first.lineno < loop.lineno and EMPTY.fullmatch(ast.unparse(first.value))
                if name in used and line in loop.body and name not in above:
                    question = "Does a later line belong inside the loop, or this one before it?"
                elif name in used or not (line in loop.body or is_total):
                    continue
                elif is_total or (first is not line and every(line, ast.BinOp | ast.Call)):
                    question = "Is that `=` meant to be `+=` or `*=`?"
                else:
                    question = "Check what is indented under what."
                if is_read_after(function, loop, name):
                    fact = f"each pass of the loop replaces `{name}`, and only the last is kept."
                    yield line, f"{fact} {question}"


def _assignments_in(lines: list[ast.stmt]) -> Iterator[ast.Assign]:
    """Also under an `if`, unless that keeps the best so far."""
    for line in lines:
        if isinstance(line, ast.Assign):
            yield line
        elif isinstance(line, ast.If) and not {*reads(line.test)} & {*writes(line)}:
            yield from _assignments_in(line.body + line.orelse)


def _line_has_no_effect(function: ast.FunctionDef) -> Facts:
    for value in (line.value for line in every(function, ast.Expr)):
        is_pure = isinstance(value, ast.Call) and PURE_CALL.fullmatch(ast.unparse(value.func))
        if is_pure or isinstance(value, ast.Compare | ast.BinOp):
            yield value, "a value is worked out and then thrown away. `name = …` would keep it."


def _method_is_not_called(function: ast.FunctionDef) -> Facts:
    """Where its result is needed. As an argument, or under another name, it may be meant."""
    called = {ast.unparse(each.func) for each in every(function, ast.Call)}
    lines = every(function, ast.Return | ast.Assign)
    values = [line.value for line in lines if called.isdisjoint(writes(line))]
    values += [loop.iter for loop in every(function, ast.For | ast.comprehension)]
    values += [each.value for each in every(function, ast.Subscript)]
    for each in every(function, ast.BinOp):
        values += [each.left, each.right]
    alone = [line.value for line in every(function, ast.Expr)]
    for value in (*alone, *values):
        if isinstance(value, ast.Attribute) and (value in alone or value.attr in METHODS):
            yield value, f"`{value.attr}` is named but not called. That takes `()`."


def _python_reads_it_otherwise(function: ast.FunctionDef) -> Facts:
    for line in every(function, ast.Assign | ast.If):
        match node := line.test if isinstance(line, ast.If) else line.value:
            case ast.BinOp(ast.List([ast.List() | ast.Dict() | ast.BinOp(ast.List())]), ast.Mult()):
                yield node, "`*` makes no copy of the list or dict, so all change together."
            case ast.Call(ast.Attribute(attr="fromkeys"), [_, ast.List() | ast.Dict()]):
                yield node, "all the keys get one and the same list or dict."
            case ast.BoolOp(ast.Or(), [ast.Compare(), ast.Constant(value)]) if value:
                yield node, "the test is always true: each side of `or` needs its own comparison."
            case ast.Compare(_, [ast.In() | ast.NotIn(), ast.Eq() | ast.Is()]):
                yield node, "`a in b == c` means `a in b and b == c`. The `in` alone is the test."
    for loop in every(function, ast.For):
        items, item = ast.unparse(loop.iter), ast.unparse(loop.target)
        if f"{items}.index({item})" in ast.unparse(loop) and not items.isupper():
            yield loop, f"the loop asks `index` where `{item}` is, which finds only its first copy."
    for text in [] if ".format(" in ast.unparse(function) else every(function, ast.Constant):
        for name in re.findall(r"(?<![\w^}])\{(\w+)[:}]", str(text.value)):
            if name in writes(function) and text.lineno > function.body[0].lineno:
                yield text, f"the string has no `f` before it, so `{{{name}}}` is not filled in."


def _parameter_is_ignored(function: ast.FunctionDef) -> Facts:
    used = set(reads(function))
    for name in (each.arg for each in function.args.args):
        if name not in used:
            yield function, f"`{function.name}` is given `{name}`, but never uses it."
        for line in function.body:
            if name in replaces(line) and not reads(line):
                yield line, f"the value that was passed in as `{name}` is overwritten."
    for loop in every(function, ast.For):
        names, items = writes(loop.target), ast.unparse(loop.iter)
        is_count = items.startswith("range(") and not items.startswith("range(len(")
        if not (is_count or "_" in names or {*names} & {*reads(loop)}):
            yield loop, f"the loop never uses `{ast.unparse(loop.target)}`."


def _range_misses_an_end(function: ast.FunctionDef) -> Facts:
    """Unless the loop looks at a neighbour, or that end is seen to elsewhere."""
    for loop in every(function, ast.For):
        index, items, body = map(ast.unparse, (loop.target, loop.iter, loop))
        indexed = re.findall(rf"\b(\w+)\[(?:[^()]{{0,40}}[\[ ])?{re.escape(index)}[],]", body)
        code = ast.unparse(function).replace(items, "")
        for pattern, step, end, words in SHORT_RANGES:
            is_seen_to = f"{index} {step}" in body or any(f"{n}[{end}]" in code for n in indexed)
            if indexed and re.fullmatch(pattern, items) and not is_seen_to:
                yield loop, f"the loop {words}. `range(n)` gives all of 0 to n − 1."


def _runs_only_once(function: ast.FunctionDef) -> Facts:
    if every(function, Loop | ast.comprehension) or function.name in reads(function):
        return
    for line in every(function, ast.If):
        is_step = any(not every(each, ast.Return) and reads(each) for each in line.body)
        if is_step and not line.orelse and {*reads(line.test)} & {*writes(line)}:
            yield line, "`if` runs its block once at most. To repeat it takes `while`."


def _never_starts_afresh(function: ast.FunctionDef) -> Facts:
    for loop in every(function, ast.For):
        inner = [each for line in loop.body for each in every(line, Loop)]
        deep = {line for each in inner for line in every(each, ast.Assign)}
        deep -= {line for each in inner for line in each.body}  # leaving those under an `if`
        fresh = {name for line in {*every(loop, ast.Assign)} - deep for name in replaces(line)}
        fresh |= {name for each in every(loop, ast.For) for name in writes(each.target)}
        used, totals, code = reads(loop), grown(loop), ast.unparse(loop)
        stored = re.findall(r"\.(?:append|extend)\((\w+)\)", code)
        # A total that an inner loop adds to, or a row that is filled in and then stored.
        names = [n for each in inner for n in grown(each) if used.count(n) > totals.count(n)]
        names += [n for n in stored if re.search(rf"(?m)^ +{n}\[.*\] \+?= ", code)]
        for name in names:
            is_own = name in writes(function) and name not in {*fresh, *reads(loop.iter)}
            if is_own and not is_read_after(function, loop, name):
                fact = f"each pass of the loop starts with what the last one left in `{name}`."
                yield loop, f"{fact} Should that be set back inside the loop?"


def _value_is_unused(function: ast.FunctionDef) -> Facts:
    used = {*reads(function), "_"}
    for line in every(function, ast.Assign):
        # What a plotting call returns is seldom needed.
        is_worked_out = reads(line.value) and not re.match("plt|ax|fig", ast.unparse(line.value))
        if isinstance(name := line.targets[0], ast.Name) and name.id not in used and is_worked_out:
            fact = f"`{name.id}` is worked out, but never used."
            yield line, f"{fact} Is it missing further down, or does another name stand for it?"


def every(tree: ast.AST, kind: Any) -> list[Any]:
    return [node for node in _nodes(tree) if isinstance(node, kind)]


@lru_cache(maxsize=500)
def _nodes(tree: ast.AST) -> list[ast.AST]:
    return [node for node in ast.walk(tree) if not isinstance(node, ast.expr_context)]


def reads(tree: ast.AST) -> list[str]:
    """`x += 1` reads x too."""
    names = [node for node in every(tree, ast.Name) if isinstance(node.ctx, ast.Load)]
    names += [line.target for line in every(tree, ast.AugAssign)]
    return [node.id for node in names if isinstance(node, ast.Name)]


def writes(tree: ast.AST) -> list[str]:
    return [node.id for node in every(tree, ast.Name) if isinstance(node.ctx, ast.Store)]


def replaces(line: ast.AST) -> list[str]:
    """The names that an assignment gives a value which owes nothing to their old one."""
    if not isinstance(line, ast.Assign):
        return []
    return [name for name in writes(line) if name not in reads(line)]


def grown(tree: ast.AST) -> list[str]:
    """The x of each `x += …`, `x = x + …`, `x[i] += …` and `x.append(…)`."""
    places = [line.target for line in every(tree, ast.AugAssign)]
    places += [each.value for each in every(tree, ast.Attribute) if each.attr == "append"]
    places += [
        line.targets[0]
        for line in every(tree, ast.Assign)
        if ast.unparse(line.value).startswith(f"{ast.unparse(line.targets[0])} ")
    ]
    return [re.split(r"\W", ast.unparse(place))[0] for place in places]


def is_read_after(function: ast.FunctionDef, loop: Loop, name: str) -> bool:
    """Whether the next line that names it needs the value which the loop has left."""
    if any(name in writes(each.target) for each in every(function, ast.comprehension)):
        return False  # that is another variable of the same name
    uses = [node for node in every(function, ast.Name) if node.id == name]
    later = [node for node in uses if node.lineno > (loop.end_lineno or 0)]
    if not (first := min(later, key=lambda node: (node.lineno, node.col_offset), default=None)):
        return False
    lines = every(function, ast.Assign | ast.AugAssign)
    return isinstance(first.ctx, ast.Load) or any(
        line.lineno == first.lineno and name in reads(line) for line in lines
    )


FINDERS = (  # the most telling first
    _only_last_pass_counts,
    _line_has_no_effect,
    _method_is_not_called,
    _python_reads_it_otherwise,
    _parameter_is_ignored,
    _range_misses_an_end,
    _runs_only_once,
    _never_starts_afresh,
    _value_is_unused,
)
