"""The slips that anyone makes in any function, each made once in a copy of the reference.

Like a known mistake, such a slip is recognised by its values, whatever the student's code is like.
"""

import ast
import re
from collections.abc import Iterator
from functools import cache
from itertools import combinations, permutations

from autograder.course.mistakes import TypicalSlip

SLIP, MISSED_IDEA = 0.5, 0.25  # the shares that they keep
LAST_PASS = "only the last pass of a loop counts, as with `=` for `+=` or `*=`"
INT, FLOAT, NUMBER = "int", "float", "int | float"
ITEMS, ARRAY = 'list | str | __import__("numpy").ndarray', '__import__("numpy").ndarray'

# The kind of argument, what is passed in its place, and the same in words.
CHANGED_ARGUMENTS = [
    (INT, "{} + 1", "`{}` is 1 higher than was passed in"),
    (INT, "{} - 1", "`{}` is 1 lower than was passed in"),
    (FLOAT, "1 - {}", "`{0}` and 1 − `{0}` have changed places"),
    (NUMBER, "{} ** 2", "`{}` is squared once too often"),
    (NUMBER, "{} ** 0.5", "the square root of `{}` stands in its place"),
    (ITEMS, "{}[:-1]", "the last item of `{}` is left out"),
    (ITEMS, "{}[1:]", "the first item of `{}` is left out"),
    (ITEMS, "{}[::-1]", "`{}` is taken in reverse order"),
    (ARRAY, "{}.T", "`{}` is transposed, with rows for columns"),
    (ARRAY, "1 - {}", "`{0}` and 1 − `{0}` have changed places"),
]
SHORTER_ARRAYS = {
    "[..., :-1]": "the last column or entry of each array is left out",
    "[..., 1:]": "the first column or entry of each array is left out",
}
FIXED_VALUES = (0, 0.5, 1, 2)
CHANGED_OPERATORS: list[tuple[type[ast.AST], type[ast.AST], str]] = [
    (ast.Add, ast.Sub, "a term that should be added is subtracted"),
    (ast.Sub, ast.Add, "a term that should be subtracted is added"),
    (ast.Mult, ast.Add, "two things that should be multiplied are added"),
    (ast.Mult, ast.Div, "a division stands where a product should"),
    (ast.Div, ast.Mult, "a product stands where a division should"),
    (ast.Div, ast.FloorDiv, "`//` stands for `/`, which drops the fraction"),
    (ast.Pow, ast.Mult, "a power is worked out as a product, with `*` for `**`"),
    (ast.MatMult, ast.Mult, "`*`, which works entry by entry, stands for the matrix product `@`"),
    *(
        (old, new, words)
        for pair, words in (
            ((ast.And, ast.Or), "`and` and `or` are mixed up"),
            ((ast.Lt, ast.LtE), "a comparison goes the other way for two equal values"),
            ((ast.Gt, ast.GtE), "a comparison goes the other way for two equal values"),
            ((ast.Lt, ast.Gt), "a comparison is the wrong way round"),
            ((ast.LtE, ast.GtE), "a comparison is the wrong way round"),
            ((ast.Eq, ast.NotEq), "a test for equality picks the opposite cases"),
        )
        for old, new in permutations(pair)
    ),
]
# In the code as ast.unparse writes it: a pattern, what replaces one match, and the same in words.
CHANGED_TEXT = [
    (r"axis=0", "axis=1", "a sum or a mean runs along the wrong axis"),
    (r"axis=[12]", "axis=0", "a sum or a mean runs along the wrong axis"),
    (r"axis=\d", "axis=None", "a sum or a mean runs over the whole array, for lack of an `axis`"),
    (r" [-+*]= ", " = ", LAST_PASS),
    (r"\bwhile\b", "if", "a step that should be repeated is taken only once, as with `if`"),
    (r"\b(arg)?max\(", r"\1min(", "the lowest is taken where the highest is asked for"),
    (r"\b(arg)?min\(", r"\1max(", "the highest is taken where the lowest is asked for"),
    (r"\.mean\(", ".sum(", "a sum stands where a mean should: a division is missing"),
    (r"\.sum\(", ".mean(", "a mean stands where a sum should"),
]
CHANGED_LOOPS = {
    "[:-1]": "a loop stops before its last pass",
    "[1:]": "a loop leaves out its first pass",
    "[:1]": "a loop ends after its first pass",
    "[-1:]": LAST_PASS,
}


@cache
def typical_slips(module: bytes, function: str) -> list[TypicalSlip]:
    """Many raise, as a change may not suit the kind of a value. Those never fit anything."""
    body = ast.parse(module).body
    owner, _, name = function.rpartition(".")
    if owner:
        body = next((t.body for t in body if isinstance(t, ast.ClassDef) and t.name == owner), [])
    tree = next((t for t in body if isinstance(t, ast.FunctionDef) and t.name == name), None)
    if tree is None:
        return []
    # A slip is code to run after the module. For a method, that makes a subclass.
    frame = f"{name} = {function}\n%s\nclass {owner}({owner}): {name} = {name}" if owner else "%s"
    if ast.get_docstring(tree):
        tree.body[0] = ast.Pass()
    right = ast.unparse(tree)
    changed = [(source, words, SLIP) for source, words in _in_the_body(right) if source != right]
    return [
        TypicalSlip(name=f"#{n}", target=function, hint=words, keeps=keeps, source=frame % source)
        for n, (source, words, keeps) in enumerate([*_in_the_arguments(tree), *changed])
    ]


def _in_the_arguments(function: ast.FunctionDef) -> Iterator[tuple[str, str, float]]:
    names = [each.arg for each in function.args.args]
    listed, names = ", ".join(names), [name for name in names if name != "self"]

    def after(test: str, change: str) -> str:
        head = f"def {function.name}({listed}, _right={function.name})"
        return f"{head}: assert {test}; {change}; return _right({listed})"

    for name in names:
        for kind, value, words in CHANGED_ARGUMENTS:
            source = after(f"isinstance({name}, {kind})", f"{name} = {value.format(name)}")
            yield source, words.format(name), SLIP
        for fixed in FIXED_VALUES:
            source = after(f"isinstance({name}, {NUMBER})", f"{name} = {fixed}")
            yield source, f"`{name}` is always {fixed}, whatever was passed in", MISSED_IDEA
    # Arguments that belong together, such as predictions and labels, lose a part together.
    for part, words in SHORTER_ARRAYS.items():
        arrays = f"(x{part} if isinstance(x, {ARRAY}) else x for x in [{listed}])"
        yield after("True", f"[{listed}] = {arrays}"), words, SLIP
    for one, other in combinations(names, 2):
        alike = f"isinstance({one}, {NUMBER}) == isinstance({other}, {NUMBER})"
        source = after(alike, f"{one}, {other} = {other}, {one}")
        yield source, f"`{one}` and `{other}` have changed places", SLIP
        for wrong, due in permutations((one, other)):
            yield after(alike, f"{due} = {wrong}"), f"`{wrong}` is used for `{due}`", MISSED_IDEA


def _in_the_body(right: str) -> Iterator[tuple[str, str]]:
    for pattern, new, words in CHANGED_TEXT:
        for found in re.finditer(pattern, right):
            yield right[: found.start()] + found.expand(new) + right[found.end() :], words
    tree = ast.parse(right)
    for node in ast.walk(tree):
        for field, new_value, words in list(_changes(node)):
            old = getattr(node, field)
            setattr(node, field, new_value)
            yield ast.unparse(tree), words
            setattr(node, field, old)


def _changes(node: ast.AST) -> Iterator[tuple[str, object, str]]:
    """A field of the node, and another value for it. A Name is written out just as it is."""
    for old, new, words in CHANGED_OPERATORS:
        if isinstance(getattr(node, "op", None), old):
            yield "op", new(), words
        elif isinstance(node, ast.Compare) and isinstance(node.ops[0], old):
            yield "ops", [new(), *node.ops[1:]], words
    if isinstance(node, ast.BinOp):
        for side in ("left", "right"):
            if isinstance(inner := getattr(node, side), ast.BinOp):
                words = "a pair of brackets is missing, so that a formula is worked out in "
                yield side, ast.Name(ast.unparse(inner)), f"{words}another order"
    if isinstance(node, ast.For | ast.comprehension):
        for part, words in CHANGED_LOOPS.items():
            # The steps of list() are not counted, and what is looped over may be endless.
            yield "iter", ast.Name(f"[_ for _ in ({ast.unparse(node.iter)})]{part}"), words
