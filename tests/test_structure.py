"""The shape that docs/architecture.md describes."""

import ast
from collections import Counter
from graphlib import TopologicalSorter

from autograder.course.layout import PACKAGE

TREES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(
        ".__init__"
    ): ast.parse(path.read_bytes())
    for path in PACKAGE.rglob("*.py")
}


def imported_by(module):
    """Our own modules, also those that are imported inside a function."""
    found = set()
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            within = (f"{node.module}.{alias.name}" for alias in node.names)
            found |= {name if name in TREES else node.module for name in within}
    return found & TREES.keys()


def test_no_imports_form_a_cycle():
    order = TopologicalSorter({module: imported_by(module) for module in TREES}).static_order()
    assert set(order) == TREES.keys()


def test_no_two_classes_share_a_name():
    classes = (n for tree in TREES.values() for n in tree.body if isinstance(n, ast.ClassDef))
    counts = Counter(node.name for node in classes)
    assert [name for name, count in counts.items() if count > 1] == []


def test_what_runs_beside_student_code_knows_nothing_of_checks_or_marks():
    beside = ("autograder.sandbox.child", "autograder.sandbox.figures")
    reached = {
        name for module in TREES if module.startswith(beside) for name in imported_by(module)
    }
    outside = {name for name in reached if name.split(".")[1] not in ("sandbox", "loading")}
    assert outside <= {"autograder.errors", "autograder.text"}


LAYERS = (  # the lowest first
    *("errors", "text", "files", "pools", "result", "loading", "sandbox", "course", "checks"),
    *("answers", "submission", "reports", "evidence", "feedback", "grading", "kit"),
    *("verification", "release", "classroom", "cli", "__main__"),
)


def test_packages_depend_downwards_only():
    layer = {
        name: LAYERS.index(name.split(".")[1])
        for name in TREES
        if "." in name and ".starter" not in name
    }
    upwards = [
        (module, other)
        for module in layer
        for other in imported_by(module)
        if layer.get(other, 0) > layer[module]
    ]
    assert upwards == []


CLASSROOM = (  # the lowest first
    "names dates sheets tree database hand_edits",
    *("model", "settings"),
    *("lms", "writeups", "similarity", "batch", "marking"),
    "site",
    "gradebook outputs",
    "site.live",
    "enrolment slip_days",
    "migration",
    "run",
    "terminal term made_up demo",
)


def test_the_classrooms_layers_depend_downwards_only():
    places = {part: at for at, layer in enumerate(CLASSROOM) for part in layer.split()}
    inside = {name: name.split(".")[2:] for name in TREES if ".classroom." in name}
    layer = {name: places.get(".".join(at[:2]), places[at[0]]) for name, at in inside.items()}
    pairs = [(module, other) for module in layer for other in imported_by(module) & layer.keys()]
    assert [pair for pair in pairs if layer[pair[1]] > layer[pair[0]]] == []
    users = {module for module, other in pairs if inside[other][0] == "migration"}
    assert {inside[module][0] for module in users} == {"migration", "run"}


def test_scores_owe_nothing_to_feedback():
    assert not any("feedback" in name for name in imported_by("autograder.grading.scoring"))
