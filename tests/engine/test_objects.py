"""Objects as arguments and as results, and stand-ins for the methods of linked ones."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.checks import Call, Instance, difference, show
from autograder.feedback.kit_hints import from_plain, to_plain
from autograder.sandbox import wire
from tests.engine.test_variables import grading
from tests.support import lost, said

SOURCE = """from dataclasses import dataclass


@dataclass
class Node:
    value: int
    next: object = None


class Queue:
    def __init__(self):
        self.head = self.tail = None

    def add(self, value):
        node = Node(value)
        if self.tail:
            self.tail.next = node
        self.head, self.tail = self.head or node, node

    def __iter__(self):
        node = self.head
        while node:
            yield node.value
            node = node.next

    def __eq__(self, other):
        return list(self) == list(other)


def take(stream, n):
    return [next(stream) for _ in range(n)]
"""
MANIFEST = """
title = "Queues"
order = 1
problems = [{ number = 1, title = "Queues" }]
modules = { "lab.py" = ["Queue.add", "Queue.__iter__", "Queue.__eq__", "take"] }
builds_on = { "Queue.__iter__" = ["Queue.add"], "Queue.__eq__" = ["Queue.__iter__"] }
"""
CHECKS = """
from autograder.checks import Call, Instance, New, check

LISTS = [[1], [1, 2], [2, 1], [3, 1, 2], [1, 2, 2, 5]]

def queue(values, start=Call(())):
    for value in values:
        start = start.method("add", value)
    return start

@check("Queue.add", points=1, problem=1)
def test_add(student):
    "Links."
    student.agrees(queue(each).attribute("head") for each in LISTS)
    student.expect(queue([4, 5]).attribute("head.next"), returns=Instance("Node", {"value": 5}))

@check("Queue.__iter__", points=1, problem=1)
def test_iter(student):
    "Goes from the head."
    student.agrees(queue(each).method("__iter__") for each in LISTS)

@check("Queue.__eq__", points=1, problem=1)
def test_eq(student):
    "Compares."
    student.agrees(queue(a).method("__eq__", queue(b, New("Queue"))) for a in LISTS for b in LISTS)

@check("take", points=1, problem=1)
def test_take(student):
    "Stops."
    student.agrees((New("itertools.count", (n,)), n) for n in range(5))
"""


@pytest.fixture(scope="module")
def graded(launcher, tmp_path_factory):
    return grading(launcher, tmp_path_factory.mktemp("course"), SOURCE, MANIFEST, CHECKS)


@pytest.mark.parametrize(
    "edits",
    [
        ("@dataclass", "@dataclass(slots=True)"),
        ("    value: int\n", "    _value: int\n    value = property(lambda self: self._value)\n"),
        (
            "node = Node(value)",
            "node = Node(value)\n        node.owner, node.back = self, self.tail",
        ),
        ("    def __init__(self):\n        self.head = self.tail = None", "    head = tail = None"),
    ],
)
def test_right_work_gets_full_marks(graded, edits):
    assert graded(*edits).score == 4


@pytest.mark.parametrize(
    ("target", "old", "new", "told"),
    [
        (
            "Queue.add",
            "self.tail.next",
            "self.head.next",
            "result.next.value is 2, but should be 1",
        ),
        ("Queue.add", "Node(value)", "Node(value, self.head)", "expected: Node("),
        ("Queue.__iter__", "while node:", "while node.next:", "expected: [1]"),
        ("Queue.__eq__", "list(self) == list(other)", "{*self} == {*other}", "other.add(2)\n"),
        ("take", "[next(stream) for _ in range(n)]", "stream[:n]", "take(itertools.count(0), 0)"),
    ],
)
def test_one_mistake_costs_once_and_is_shown(graded, target, old, new, told):
    assert lost(result := graded(old, new)) == {target} and told in said(result)


def test_a_list_that_all_objects_share_is_named(graded):
    result = graded(
        *("class Queue:", "class Queue:\n    values = []"),
        *("node = Node(value)", "self.values.append(value)\n        node = Node(self.values[0])"),
    )
    assert lost(result) == {"Queue.add"} and "all objects or calls share it" in said(result)


@pytest.mark.parametrize("argument", [iter([1]), object(), [len]])
def test_an_argument_that_cannot_travel_breaks_the_check(argument):
    with pytest.raises(TypeError, match="New"):
        _ = Call((argument,)).packed


@given(
    st.recursive(
        st.integers(),
        lambda inner: st.builds(Instance, st.text(max_size=3), st.dictionaries(st.text(), inner)),
        max_leaves=5,
    )
)
def test_an_object_is_the_same_after_the_wire_and_a_kits_hints(value):
    for again in (wire.decode(wire.encode(value)), from_plain(to_plain(value))):
        assert not difference(again, value) and show(again) == show(value)


def test_a_dense_graph_is_cut_short():
    class Vertex:
        pass

    vertices = [Vertex() for _ in range(15)]
    for each in vertices:
        each.neighbours = vertices[:]
    assert len(wire.decode(wire.encode(vertices[0], Instance.of)).attributes["neighbours"]) == 15
