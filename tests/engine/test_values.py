"""Values on their way from the child, through a comparison, into a message."""

import io
import json
from collections import Counter
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograder.checks import Call, as_array, difference, joined, show
from autograder.evidence.observations import Expectation
from autograder.feedback.small_calls import smallest
from autograder.sandbox import wire
from autograder.sandbox.connection import Reply
from autograder.sandbox.wire import Garbled
from autograder.text import decode, printable

scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3)
plain = st.recursive(
    scalars
    | st.lists(st.floats(), min_size=5, max_size=6)
    | arrays.arrays(st.sampled_from(["f8", "i4", "?"]), arrays.array_shapes(max_side=3)),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.tuples(inner, inner)
        | st.dictionaries(st.text(max_size=3) | st.integers(), inner, max_size=3)
    ),
    max_leaves=8,
)


def carried(value):
    return wire.decode(wire.encode(value))


@given(plain)
def test_plain_data_arrives_as_it_left(value):
    assert repr(carried(value)) == repr(value)
    assert difference(carried(value), value) is None


@given(plain, plain)
def test_any_two_values_can_be_compared(got, want):
    complaint = difference(got, want)
    assert complaint is None or 0 < len(complaint) < 1000


@given(plain)
def test_a_shown_value_can_be_pasted(value):
    assert difference(eval(show(value, 10_000), {"np": np}), value) is None


@given(plain, st.integers(1, 80))
def test_a_value_that_is_cut_short_begins_as_the_whole_does(value, limit):
    whole, cut = show(value, 10**6), show(value, limit)
    assert cut == whole if len(whole) <= limit else cut.startswith(f"{whole[:limit]}… (")


@given(arrays.arrays("f8", 3), arrays.arrays("f8", 3), st.sampled_from([0, 1e-7, 1e-5]))
def test_arrays_differ_where_numpy_says_so(want, other, error):
    with np.errstate(all="ignore"):
        for got in (other, want * (1 + error), np.where([1, 1, 0], want, other)):
            if not np.allclose(got, want, 1.1e-6, 1e-9, equal_nan=True):
                assert difference(got, want)
            elif np.allclose(got, want, 1e-6, 1e-9, equal_nan=True):
                assert difference(got, want) is None


@given(st.lists(st.sampled_from([*"aaaaé\0", "", "ab", "a\0", "\0a", None]), max_size=7))
def test_only_single_characters_are_joined(items):
    arrived = wire.decode(wire.encode(items))
    is_letters = all(item and len(item) == 1 for item in items)
    assert arrived == items
    assert joined(arrived) == joined(tuple(items)) == ("".join(items) if is_letters else None)


TAGS = [
    "floats",
    "dict",
    "letters",
    "tuple",
    "set",
    "array",
    "complex",
    "bytes",
    "file",
    "handle",
    "drawn",
]


def tagged(tag, parts):
    return {wire.TAG: [tag, *parts]}


@given(
    st.recursive(
        st.integers(-2, 4) | st.sampled_from(["O", "<f8", "V8", "AAAA", "", None, 10**12]),
        lambda inner: (
            st.lists(inner, max_size=3)
            | st.builds(tagged, st.sampled_from(TAGS), st.lists(inner, max_size=2))
        ),
    ),
    st.binary(max_size=40),
)
def test_a_forged_message_is_plain_data_or_garbled(forged, raw):
    try:
        value = wire.decode(json.dumps(forged).encode() + b"\n" + raw)
    except Garbled:
        return
    assert len(show(value)) < 500


@pytest.mark.parametrize(
    "forged",
    [
        [tagged("bytes", [16]), tagged("bytes", [1])],
        [tagged("bytes", [16]), tagged("bytes", [-16]), tagged("bytes", [16])],
        tagged("floats", [3]),
        tagged("array", ["<f8", [3]]),
        tagged("array", ["O", [2]]),
        tagged("array", ["<f8", [-1, -2]]),
        tagged("array", ["<f8", [10**9, 0]]),
        json.loads("[" * 200 + "]" * 200),
        json.loads('{"a":' * 200 + "1" + "}" * 200),
    ],
)
def test_a_message_cannot_claim_more_than_it_holds(forged):
    with pytest.raises(Garbled):
        wire.decode(json.dumps(forged).encode() + b"\n" + bytes(16))


@given(st.lists(st.binary(max_size=20), min_size=1), st.data())
def test_a_stream_gives_whole_bodies_or_ends(bodies, data):
    stream = io.BytesIO()
    for body in bodies:
        wire.send(stream, body)
    sent = stream.getvalue()
    cut, arrived = io.BytesIO(sent[: data.draw(st.integers(0, len(sent) - 1))]), []
    with pytest.raises(EOFError):
        while True:
            arrived.append(wire.receive(cut))
    assert arrived == bodies[: len(arrived)] != bodies


def test_a_body_past_the_limit_is_not_read():
    with pytest.raises(Garbled):
        wire.receive(io.BytesIO(b"\xff" * 8), limit=1000)


def test_a_dict_that_looks_like_a_tag_stays_a_dict():
    assert carried(tagged("handle", [1])) == tagged("handle", [1])


def test_equal_arguments_arrive_as_separate_objects_that_can_be_changed():
    table = np.asfortranarray(np.eye(2))
    table.flags.writeable = False
    first, second = carried((table, table))
    first += 1
    assert second.tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("got", "want"),
    [
        (np.float32(0.1), 0.1),
        (np.array(3), 3),
        (Fraction(1, 3), 1 / 3),
        (Counter("aab"), {"b": 1, "a": 2}),
        ({np.str_("W"): np.int64(2)}, {"W": 2.0}),
        ([[1, 0], (0, True)], np.eye(2)),
        (np.array([True, False]), [1, 0]),
        (np.array([2 + 1e-17j]), np.array([2.0])),
        (np.array(["A", "C"]), ["A", "C"]),
        (zip([1], [2], strict=True), [(1, 2)]),
        (np.array([-np.inf, np.nan]), np.array([-np.inf, np.nan])),
    ],
)
def test_right_values_in_other_forms(got, want):
    assert difference(carried(got), want) is None


@pytest.mark.parametrize(
    ("got", "want", "complaint"),
    [
        (None, 1, "Is a `return` missing?"),
        ("1", 1, "is a string"),
        (np.zeros((3, 1)), np.zeros(3), "has shape (3, 1)"),
        (np.array([[1, 2], [3, 5]]), np.array([[1, 2], [3, 4]]), "result[1, 1] is 5"),
        ({"a": {"b": 1}}, {"a": {"b": 2}}, 'result["a"]["b"] is 1'),
        ({"a": 1, "b": 1}, {"a": 1}, 'the key "b"'),
        (np.array([-1e300]), np.array([-np.inf]), "should be -np.inf"),
        (np.nan, 0.0, "is np.nan"),
        (10_000_001, 10_000_000, "should be"),
        (10**400, 1.0, "should be"),
    ],
)
def test_the_first_difference(got, want, complaint):
    assert complaint in difference(got, want)


@pytest.mark.parametrize(
    "value", [None, "ab", [1, "a"], [[1], [1, 2]], [1, np.nan], [1], [10**400, 1]]
)
def test_as_array_fails_the_check_and_never_breaks_it(value):
    with pytest.raises(AssertionError):
        as_array(value, (2,))


def test_a_tree_whose_nodes_know_their_parents_arrives_without_those():
    root, shared = {"name": "root"}, [1, 2]
    root |= {side: {"parent": root, "seen": shared} for side in ("yes", "no")}
    arrived = wire.decode(wire.encode(root))
    assert [arrived[side]["seen"] for side in ("yes", "no")] == [shared, shared]
    assert show(arrived["no"]["parent"]) == "<a circular dict object>"


def test_the_largest_float_is_not_shown_as_infinity():
    assert float(show(np.nan_to_num(-np.inf))) == np.finfo(float).min


@given(st.integers(2, 40), st.data())
def test_shrinking_keeps_rows_with_their_labels(rows, data):
    guilty = data.draw(st.integers(0, rows - 1))
    X, y = np.arange(rows * 3).reshape(rows, 3) // 3, np.arange(rows)

    domains = SimpleNamespace(f=lambda rows, labels, _: len(rows) == len(labels) and rows.size)

    def observe(call):
        rows, labels, _ = call.values
        fails = (rows[:, 0] == labels).all() and guilty in labels
        return Expectation("f", difference, lambda _: iter([0])).judge(call, Reply(5 * fails))

    small = smallest(observe(Call((X, y, 9))), domains, observe).call
    assert show(small.values) == f"(np.array([[{guilty}]]), np.array([{guilty}]), 1)"


@given(
    st.lists(st.text("ACGT é–", min_size=1), min_size=1),
    st.sampled_from(["\n", "\r\n", "\r", "\r\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_text_reads_the_same_however_it_was_saved(lines, end, encoding):
    assert decode(end.join(["title", *lines]).encode(encoding)).split("\n") == ["title", *lines]


@given(st.text(st.characters(max_codepoint=0xFFFF, categories=["C", "L"])))
def test_printable_text_has_no_controls(text):
    assert not {b for b in printable(text).encode() if b < 32} - {9, 10}


@pytest.mark.parametrize("got", [np.array([[1, 0]]), [[1, 0]]])
def test_whole_numbers_are_shown_as_whole(got):
    assert difference(got, np.array([[1, 2]])) == "result[0, 1] is 0, but should be 2."


def test_a_set_stays_one_that_can_be_changed():
    [outer] = wire.decode(wire.encode([{frozenset("AC")}]))
    assert (type(outer), [*map(type, outer)]) == (set, [frozenset])
