from hypothesis import example, given
from hypothesis import strategies as st

from autograder.text import decode


@given(st.text(st.characters(categories=["L", "N", "P"]), min_size=1))
@example("冯勘场赋冯勘场赋冯勘场赋")
def test_valid_utf_8_is_never_read_as_anything_else(words):
    text = f'student = "1042"\ndue = "2027-03-08 23:59"\nreason = "{words}"\n'
    assert decode(text.encode()) == text
