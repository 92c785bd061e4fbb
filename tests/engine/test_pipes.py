"""Frames through both kinds of pipe, however they are cut up."""

import os
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.sandbox import frames
from autograder.sandbox.pipes import PolledPipes, ThreadedPipes


def threaded(requests, replies):
    return ThreadedPipes(os.fdopen(requests, "wb"), os.fdopen(replies, "rb"))


def connect(kind):
    """The parent's pipes, and the child's two streams."""
    (their_in, requests), (replies, their_out) = os.pipe(), os.pipe()
    return kind(requests, replies), os.fdopen(their_in, "rb"), os.fdopen(their_out, "wb", 0)


pytestmark = pytest.mark.parametrize("kind", [PolledPipes, threaded])


@settings(max_examples=25)
@given(bodies=st.lists(st.binary(max_size=30), min_size=1, max_size=4), cut=st.integers(0, 60))
def test_bodies_arrive_whole_and_in_order(kind, bodies, cut):
    pipes, their_in, their_out = connect(kind)
    stream = b"".join(map(frames.frame, bodies))
    with their_in, their_out:
        their_out.write(stream[:cut])
        if cut < len(frames.frame(bodies[0])):
            assert pipes.collect(0, 100) is None
        their_out.write(stream[cut:])
        assert [pipes.collect(30, 100) for _ in bodies] == bodies
    with pytest.raises(EOFError):
        pipes.collect(30, 100)
    pipes.close()


def test_a_child_that_does_not_read_holds_nothing_up_and_loses_nothing(kind):
    pipes, their_in, their_out = connect(kind)
    body = os.urandom(10**6)
    echo = threading.Thread(
        target=lambda: their_out.write(frames.frame(frames.receive(their_in))), daemon=True
    )
    with their_in, their_out:
        pipes.post(body)
        assert pipes.collect(0.01, len(body)) is None
        echo.start()
        assert pipes.collect(30, len(body)) == body
        echo.join()
    pipes.close()


def test_a_body_past_the_limit_is_refused_by_its_header(kind):
    pipes, their_in, their_out = connect(kind)
    with their_in, their_out, pytest.raises(frames.Garbled):
        their_out.write(frames.frame(bytes(101))[: frames.HEADER_BYTES])
        pipes.collect(30, 100)
    pipes.close()
