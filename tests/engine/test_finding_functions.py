"""Finding functions in source that is never run, and what each of them uses."""

import ast
import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.course.layout import PACKAGE
from autograder.loading import statements
from autograder.loading.functions import MAX_PARSED, functions_in, skim
from autograder.loading.needs import functions_used

TOTAL = "def total(values):\n    return sum(values)\n"
UNUSED = "def unused():\n    return total([])\n"


def outline(source):
    return [
        (f.name, f.first_line, f.last_line, bool(f.tree)) for f in functions_in(source).values()
    ]


@pytest.mark.parametrize(
    ("code", "found"),
    [
        ("def f(x)\n    return x\n", [("f", 1, 2, False)]),
        ("@cache\ndef f(x):\n    return (x\n\n", [("f", 2, 3, False)]),
        ('def f(x):\n    """Open\n    return x\n', [("f", 1, 3, False)]),
        ("def f(): pass\ndef f(:\n    pass\n", [("f", 2, 3, False)]),
        ("%time 1\ndef f(x):\n    !ls\n    return [\n1]\n", [("f", 2, 5, True)]),
        ("def f[T](x):\n    return x\n", [("f", 1, 2, True)]),
        ("f = lambda x: x\n", [("f", 1, 1, True)]),
        ("def f(x):\n    return " + "-" * 50_000 + "x\n", [("f", 1, 2, False)]),
        (
            '"""\ndef f(): pass\n"""\nclass C:\n    def f(self): (\n',
            [("C", 4, 5, False), ("C.f", 5, 5, True)],
        ),
    ],
    ids=range(9),
)
def test_sound_and_broken_functions_are_found_with_their_lines(code, found):
    lines = code.count("\n")
    assert outline(code + TOTAL) == [*found, ("total", lines + 1, lines + 2, True)]


def test_the_parser_and_the_skim_agree_on_the_references():
    sources = [path.read_text("utf-8") for path in PACKAGE.parent.glob("solutions/*/*.py")]
    assert sources
    for source in sources:
        skimmed = [(f.name, f.first_line, f.last_line, True) for f in skim(source)]
        assert {each for each in outline(source) if "." not in each[0]} == {
            (*each[:3], f"class {each[0]}" not in source) for each in skimmed
        }


def test_a_lambda_has_the_tree_of_a_def():
    tree = functions_in("f = lambda x: x + 1")["f"].tree
    assert ast.unparse(tree) == "def f(x):\n    return x + 1"


def test_the_parser_warns_of_nothing():
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert outline("def f(): return '\\d', 1if f else 2") == [("f", 1, 1, True)]
    assert not caught


@pytest.mark.parametrize("size", [20_000, 2**20])
@pytest.mark.parametrize("piece", ["$\n", "(\n", " !a\n", "a.", "{a}", " ", '"""\n', "def f(\n"])
def test_the_parser_reads_a_bounded_amount_of_any_source(monkeypatch, piece, size):
    parse, read = statements.parse, []
    monkeypatch.setattr(statements, "parse", lambda *a: read.append(len(a[0])) or parse(*a))
    source = f"{TOTAL}def mean(v):\n    return total(v)\nimport {piece * (size // len(piece))}"
    assert functions_in(source)["total"].last_line == 2
    assert "total" in functions_used([source], "mean")
    assert sum(read) <= 2 * (MAX_PARSED + len(source))


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*"\n\r\f ()[':@$\0\\\ud800", '"""', "\ndef f", "lambda", "g ="])))
def test_any_text_gives_functions_that_lie_within_it(pieces):
    source = TOTAL + "x\n" + "".join(pieces)
    found = [*functions_in(source).values(), *skim(source)]
    assert found[0].name == "total"
    assert all(1 <= f.first_line <= f.last_line <= len(source.splitlines()) for f in found)


@pytest.mark.parametrize(
    "code",
    [
        "def mean(v): return helper(v)\ndef helper(v): return total(v)",
        "from sums import total as add\ndef mean(v): return add(v)",
        "import sums as s\ndef mean(v): return s.total(v)",
        "import sums\nother = sums\ndef mean(v): return other.total(v)",
        "def mean(v):\n    from sums import total\n    return map(total, v)",
        "def mean(v):\n    import course.sums\n    return course.sums.total(v)",
        "add = total\nmean = lambda v: add(v)",
        "def mean(v, total=total): return total(v)",
        "def mean(v): return [total for total in v], total(v)",
        "WAYS = {'sum': total}\ndef mean(v): return WAYS['sum'](v)",
        "WAYS = []\ndef add(f): WAYS.append(f)\nadd(total)\ndef mean(v): return WAYS[0](v)",
        "W = []\ndef add(f): W.append(f)\n@add\ndef g(v): total(v)\ndef mean(v): return W[0](v)",
        "class C:\n    def total(self): return total([])\ndef mean(v): return C()",
        "if True:\n    def g(v): return total(v)\n    g([])\ndef mean(v): return g(v)",
        "$\ndef mean(v):\n    %time 1\n    return total(v)",
    ],
)
def test_a_function_reaches_another_by_any_way_that_names_it(code):
    used = functions_used([TOTAL + UNUSED, code], "mean")
    assert "total" in used and used.isdisjoint({"unused", "mean"})


@pytest.mark.parametrize(
    "code", ["def mean(v): return total(v)", "def mean(v): return globals()['total'](v)"]
)
def test_a_function_that_is_missing_or_found_by_a_string_is_reached(code):
    assert "total" in functions_used([code], "mean")


@pytest.mark.parametrize(
    "code",
    [
        'def mean(v):\n    """Use total."""\n    return 0  # total(v)',
        "def mean(v):\n    total = sum(v)\n    return total",
        "from sums import total, unused\ndef mean(v): return 0",
        "from sums import total, other\ndef mean(v): return other(v)",
        "def mean(v): return 0\nif __name__ == '__main__':\n    v = total([])\n    mean(v)",
        "def mean(v): return total(v",
    ],
)
def test_a_function_does_not_reach_what_only_stands_near_it(code):
    assert "total" not in functions_used([TOTAL, code], "mean")


def test_an_attribute_does_not_lead_to_every_function_that_calls_a_method():
    source = "def f(x):\n    return x.T\ndef main():\n    draw().show()\nmain()\n"
    assert "main" not in functions_used([source], "f")
