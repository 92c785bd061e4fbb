"""Answers that are named with braces, and mistakes that are named by their headings."""

from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.course.manifest import Manifest, read_toml
from autograder.course.mistakes import Mistakes
from autograder.errors import BrokenAssignment

HEAD = 'title = "T"\norder = 1\nproblems = []\nmodules = {}\n[answers]\n'
WORDS = st.lists(st.text("abW01", min_size=1, max_size=2), min_size=1, max_size=3, unique=True)


@pytest.fixture
def read(tmp_path):
    def read(text, model):
        (path := tmp_path / "file.toml").write_text(text)
        return read_toml(path, model)

    return read


@given(st.lists(WORDS, max_size=3))
def test_braces_mean_the_same_as_every_key_and_choice_typed_in_order(options):
    def manifest(answers):
        return Manifest(title="T", order=1, problems=[], modules={}, answers=answers)

    pattern = "_".join(["v", *("{" + ", ".join(each) + "}" for each in options)])
    names = ["_".join(each) for each in product("v", *options)]
    short = manifest({pattern: {"ask": "1a. ?", "choices": pattern}})
    typed = manifest({name: {"ask": "1a. ?", "choices": names} for name in names})
    assert short == typed and list(short.answers) == names


def test_braces_in_a_list_of_choices_stay(read):
    manifest = read(HEAD + 'a = { ask = "1a. ?", choices = ["{A,C}", "{G}"] }', Manifest)
    assert manifest.answers["a"].choices == ["{A,C}", "{G}"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('"v{0,1".ask = "?"', "in 'v{0,1', put each set of options in braces"),
        ('"v{0,{1,2}}".ask = "?"', "in braces"),
        ('"a,b".ask = "?"', "in braces"),
        ('a = { ask = "?", choices = "yes, no" }', "answers, a, choices: .* in braces"),
        ('"v{0,1}".ask = "?"\nv1.ask = "?"', "two answers have the key v1"),
        ('"v{0,1}".asks = "?"', r"answers, v\{0,1\}, asks: no such key"),
    ],
)
def test_a_slip_with_braces_is_named(read, text, message):
    with pytest.raises(BrokenAssignment, match=message):
        read(HEAD + text, Manifest)


def test_both_forms_of_a_mistake_mean_the_same_and_can_be_mixed(read):
    body = 'hint = "H."\nanswers.a = "1"\n'
    listed = [
        f'[[mistake]]\nname = "{name}"\ntarget = "{target}"\n{body}'
        for target, name in (("f", "one"), ("f", "two"), ("HMM.fit", "three"))
    ]
    mixed = f'{listed[0]}[f.two]\n{body}["HMM.fit".three]\n{body}'
    assert read(mixed, Mistakes) == read("".join(listed), Mistakes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[f.one]\nhint = "H."\nkeeps = 2', "mistake one, keeps: "),
        ("[f.one]", "mistake one, hint: this key is missing"),
        ('[one]\nhint = "H."', "one: no such key .* the heading above it"),
        ('[HMM.fit.one]\nhint = "H."', "one: no such key .* the heading above it"),
        ('[f.one]\nhint = "H."\n[g.one]\nhint = "H."', "two mistakes are named one"),
    ],
)
def test_a_slip_in_a_mistake_is_named(read, text, message):
    with pytest.raises(BrokenAssignment, match=message):
        read(text, Mistakes)
