"""The envelope in which a child's replies travel."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.sandbox import frames, messages


@given(st.binary(min_size=1, max_size=1), st.integers(-1, 2**62), st.text(), st.binary())
def test_a_message_arrives_as_it_was_sent(kind, number, text, payload):
    sent = kind, number, 0.25, text, payload
    assert messages.unpack(messages.pack(*sent)) == sent


@given(st.text(min_size=1), st.data())
def test_a_message_that_is_cut_before_its_payload_is_garbled(text, data):
    body = messages.pack(messages.VALUE, 1, 0, text, b"")
    with pytest.raises(frames.Garbled):
        messages.unpack(body[: data.draw(st.integers(0, len(body) - 1))])
