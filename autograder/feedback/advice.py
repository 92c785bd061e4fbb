"""What the exceptions and faults that beginners meet mean."""

import re
from collections.abc import Sequence, Sized

from autograder.evidence.observations import Evidence, Observation
from autograder.result import Cause
from autograder.sandbox.connection import Failure

RETURNS_NONE = (
    "A function gives None if it ends without `return`, in any of its branches. Printing or "
    "showing a value does not return it: `print`, `plt.show`, `sort` and `append` all give None."
)

# The first pattern that is found in "TypeName: its text" gives the hint.
EXCEPTIONS = {
    r"No such file or directory": "No file has that name. Check its spelling, and use the path "
    "that your function is given, if it is given one.",
    r"^KeyError": "The dict has no such key. Compare the key with those that it has. If the key "
    "is right and is met for the first time, it needs an entry before it is read or added to.",
    r"indices must be integers or slices, not tuple": "`x[i, j]` works on a numpy array only. A "
    "list of lists takes `x[i][j]`.",
    r"indices must be integers.*not '?str": "An index has to be a whole number, and this is a "
    "string. `for x in items` gives the items, not their places.",
    r"indices must be integers|only integers, slices|arrays used as indices|"
    r"cannot be interpreted as an integer": "A whole number is needed there, as an index or a "
    "count, and this is something else. `/` always gives a float, and so does an array from "
    "`np.zeros` without `dtype=int`. `for x in items` gives the items, not their places.",
    r"boolean index did not match": "A mask of True and False must be as long as the axis that it "
    "selects from. Is it applied to the right axis, and the right array?",
    r"too many indices|invalid index to scalar|^AxisError": "The array has fewer dimensions than "
    "this line takes it to have.",
    r"assignment index out of range": "Assigning to an index cannot make a list longer. Append to "
    "it, or make it full length first.",
    r"^IndexError: .*out of (range|bounds)": "The index is past the end: n items have the indices "
    "0 to n − 1. Look at where the index comes from, and at which length or axis it runs over.",
    r"NoneType": "A value on that line is None. That is what a function gives if it ends without "
    "`return`, as `sort` and `append` do; or an argument may be None, and need a case of its own.",
    r"could not be broadcast": "`+`, `-`, `*` and `/` work entry by entry, so the two shapes must "
    "match from the right. A matrix product is `@`, and `keepdims=True` keeps a sum or a mean "
    "lined up with its rows.",
    r"matmul: |not aligned|^ValueError: solve": "In a matrix product, the first must have as many "
    "columns as the second has rows. Check the order of the two, and which is transposed.",
    r"could not broadcast input|shape mismatch|cannot reshape|must have same first dim|"
    r"must be the same size|must have same size|weights does not match": "Two sizes on that line "
    "have to be equal. Work out which of them is not what you meant.",
    r"inhomogeneous|array element with a sequence": "An array needs one number in each place, and "
    "rows that are all equally long.",
    r"truth value of an array": "`if`, `and`, `or` and `max(a, b)` need one value, and got a whole "
    "array. Pick an entry, or use `&`, `|`, `.any()` or `.all()`.",
    r"arrays can be converted to Python scalars": "That function takes one number, and got an "
    "array. numpy's functions, such as `np.log`, take arrays; those of `math` do not.",
    r"^ZeroDivisionError": "The divisor is 0 for this input. Work it out by hand. If it should "
    "not be 0, the mistake lies earlier, where it is made. If it should, that case needs handling.",
    r"math domain error|expected a positive input": "The logarithm of 0, or of a negative number, "
    "does not exist. Work the value out by hand: either it is wrong already, or 0 needs a case of "
    "its own.",
    r"^OverflowError": "A number grew too large for a float. If the formula is right, it takes "
    "ratios that stay small, or logarithms.",
    r"Cannot cast ufunc": "The array holds integers, so `+=`, `-=` or `/=` cannot put fractions "
    "in it. Make it an array of floats first.",
    r"for \^|bitwise_xor": "`^` is not a power in Python. That is `**`.",
    r"can't multiply sequence|for [-/*@ orpw()]+: '(list|tuple)'|'list' object has no attribute "
    r"'(shape|T|sum|mean|size)'": "That value is a list or a string, and the line treats it as a "
    "number or a numpy array.",
    r"can only concatenate|unsupported operand|not supported between": "The two values are of "
    "kinds that this operator cannot combine. Is one of them not what you take it for?",
    r"unhashable type": "A list or an array cannot be a key of a dict, or be in a set. A string "
    "or a tuple can.",
    r"does not support item assignment": "Strings and tuples cannot be changed in place. Build a "
    "list, or a new one.",
    r"object is not callable": "Round brackets call a function, and this is not one. An index "
    "takes square brackets, and a product needs its `*`. Or a variable has a function's name.",
    r"'dict_(keys|values|items)' object": "The keys or values of a dict are no list. `list(…)` "
    "makes one of them.",
    r"Cannot interpret .* as a data type": "A shape has brackets of its own: `np.zeros((2, 3))`.",
    r"substring not found|is not in list": "`index` cannot find that item. Compare it with those "
    "that are there: capitals matter.",
    r"expected str instance|argument must be str": "`join` and `write` take only strings. `str` "
    "makes one of a number, and `''.join` one of a list of characters.",
    r"not writable": 'The file is open for reading. Writing takes the mode "w".',
    r"must be square": "Only a square matrix has an inverse or eigenvalues. Is this the one that "
    "you mean?",
    r"object is not (subscriptable|iterable)|has no len\(\)": "The line takes a single value, or "
    "a function, for a collection. A loop over a count needs `range`.",
    r"values to unpack|cannot unpack": "The names before `=` or `in` must be as many as the "
    "values. A loop over a dict gives only its keys; `.items()` gives pairs.",
    r"positional argument": "A function is called with another number of arguments than it "
    "takes. If it is one of the stub's, keep its parameters as they were.",
    r"^UnboundLocalError": "The variable has no value yet. It is set only in a branch or a loop "
    "that did not run for this input, or further down.",
    r"^NameError": "Python does not know that name here. Check its spelling, and that it is "
    "imported or set before this line, outside the `__main__` block.",
    r"^AttributeError": "The value has no such method or attribute. Check the spelling, and "
    "whether the value is of the kind that you take it for.",
    r"changed size during iteration": "The loop adds or removes keys of the very dict or set that "
    "it runs over. Loop over a copy.",
    r"(?i:probabilities do not sum to 1)": "`p=` needs probabilities that add up to 1. Are these "
    "counts, or a column where a row is meant?",
    r"empty sequence|argument is empty|zero-size array": "There is nothing to choose from on that "
    "line. Either the items were lost earlier, or the empty case needs handling first.",
    r"Singular matrix": "The matrix has no inverse. Compare it with the one in the formula.",
}

# These go first in a method. {0} is its class.
IN_A_METHOD = {
    r"^NameError": "Python does not know that name here. Check its spelling. An attribute or a "
    "method of the object needs `self.` before it.",
    r"'{0}' object has no attribute": "The object has nothing of that name. An attribute is made "
    "by `self.name = …`, and a method by a `def` that is indented in the class. Is it misspelt?",
    r"{0}\.\w+\(\) (takes|missing) \d+ (required )?positional": "Python passes `self` by itself: a "
    "method's `def` has it first, and a call such as `self.f(x)` leaves it out.",
    r"{0}\(\) takes no arguments": "The class has no `__init__`. That name has two underscores on "
    "each side, and its `def` is indented in the class.",
}
CAUSES: dict[Cause | None, str] = {
    Cause.NO_VALUE: RETURNS_NONE,
    Cause.AXES_EXCHANGED: "Your axes are exchanged. `plot` and `scatter` take x first.",
    Cause.NO_X_VALUES: "Your x values are 0, 1, 2 or 1, 2, 3 and so on, as when `plot` is given "
    "only the heights.",
    Cause.NO_DATA: "The figure that you return is empty. Each `plt.figure()` or `plt.subplots()` "
    "makes a new one: is this the one that you draw on?",
    Cause.NO_LABEL: "Each label and the title take a call, such as `axes.set_xlabel(…)` or "
    "`axes.set_title(…)`, on the figure that you return.",
    Cause.NO_LEGEND: "It takes a `label=` for each series, and then `axes.legend()`.",
}


def in_general(evidence: Evidence, seen: Sequence[Observation], parameters: Sequence[str]) -> str:
    """`seen` are the cases of all the function's checks."""
    if (worst := evidence.worst) is None:
        return ""
    if failure := worst.reply.failure:
        owner = evidence.check.target.rpartition(".")[0]
        return "" if failure.fatal else _about_exception(failure, seen, parameters, owner)
    if worst.case and worst.reply.value is None and worst.case.expected is not None:
        return RETURNS_NONE
    return CAUSES.get(evidence.cause, "")


def _about_exception(
    failure: Failure, seen: Sequence[Observation], parameters: Sequence[str], owner: str
) -> str:
    given = {id(each): each.call.given_to(each.expectation.function) for each in seen}
    for place, name in enumerate(parameters):
        cases = [each for each in seen if place < len(given[id(each)])]
        raised = [
            each for each in cases if (own := each.reply.failure) and own.kind == failure.kind
        ]
        is_empty = all(_is_empty(given[id(each)][place]) for each in raised)
        if raised and is_empty and len(raised) < len(cases):
            return (
                f"It raises only when `{name}` is empty. There is then no first or last item, and "
                f"no loop over it makes a pass. What should it return in that case?"
            )
    text = f"{failure.kind}: {failure.text[:400]}"
    hints = [(pattern.format(owner), hint) for pattern, hint in IN_A_METHOD.items() if owner]
    hints += EXCEPTIONS.items()
    return next((hint for pattern, hint in hints if re.search(pattern, text)), "")


def _is_empty(value: object) -> bool:
    return isinstance(value, Sized) and len(value) == 0
