"""What a running notebook's checks and its zip are made from, and what its first cell installs."""

import json
import tomllib

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from autograder.course.manifest import Manifest
from autograder.errors import GraderFault
from autograder.kit import environment
from autograder.kit.cells import Run, as_last_run, edited_since_run, read_saved
from autograder.release.stub_parts import StubParts, shared_start
from tests.support import ROOT


def saved(*sources):
    cells = [{"cell_type": "code", "id": str(n), "source": s} for n, s in enumerate(sources)]
    return read_saved(json.dumps({"cells": cells}).encode())


def sources(cells, *runs):
    runs = [Run(source, n, 10, identifier) for n, (source, identifier) in enumerate(runs, start=1)]
    return [cell["source"] for cell in json.loads(as_last_run(cells, runs))["cells"]]


def returns(name, value):
    return f"def {name}():\n    return {value}"


@given(
    st.lists(st.sets(st.sampled_from("fgh"), min_size=1), max_size=4),
    st.lists(st.tuples(st.sets(st.sampled_from("fgh"), min_size=1), st.booleans()), max_size=8),
)
@example([], [({"f"}, True), ({"f", "g"}, False), ({"f"}, True)])
def test_each_function_is_as_the_kernel_has_it(on_disk, history):
    def cell(names, value):
        return "\n".join(returns(name, value) for name in sorted(names))

    before = [cell(names, -n) for n, names in enumerate(on_disk)]
    runs = [
        (cell(names, n), "".join(sorted(names)) if has_id else None)
        for n, (names, has_id) in enumerate(history, start=1)
    ]
    kernel, packed = {}, {}
    exec("\n".join([*before, *(source for source, _ in runs)]), kernel)
    exec("\n".join(sources(saved(*before), *runs)), packed)
    assert {n: packed[n]() for n in "fgh" if n in packed} == {
        n: kernel[n]() for n in "fgh" if n in kernel
    }


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (returns("f", 1), "import math\n\n\ndef f(\n    x,\n):\n    return ("),
        ("%%written 1a\n> Why?", "%%written 1a\nBecause."),
        ('# answers.toml\n# One.\np1 = "1"', '# answers.toml\np1 = "2"'),
    ],
)
def test_a_run_takes_the_place_of_its_cell_without_an_id(old, new):
    assert sources(saved(old, "x = 1"), (new, None), ("%check f", None)) == [new, "x = 1"]


def test_a_cell_that_builds_on_another_replaces_nothing():
    cells = ["x = [1, 2]", "for i in x:\n    x[0] += i"]
    more = ["x = x[:1]", "for i in x:\n    print(i)"]
    assert sources(saved(*cells), *((source, None) for source in more)) == cells + more


def test_a_cell_can_use_a_later_one_and_is_not_repeated_again_and_again():
    found = sources(saved("y = 0"), ("x = 5", "new"), *[("y = x", "0")] * 3)
    assert found == ["y = x", "x = 5", "y = x"]


def test_a_change_that_was_saved_and_not_run_is_named():
    cells, runs = saved("%%written 1a\nLonger."), [Run("%%written 1a\nShort.", 7, 10, "0")]
    assert edited_since_run(cells, 11, runs) == [7]
    assert edited_since_run(cells, 9, runs) == []


def test_two_modules_cannot_give_one_name_two_values():
    modules = {"a.py": ["f"], "b.py": ["g"]}
    manifest = Manifest(title="T", order=1, points=1, problems=[], modules=modules)
    stubs = {
        file: StubParts(file, f"SIZE = {size}\n{returns(names[0], 0)}", manifest)
        for size, (file, names) in enumerate(modules.items())
    }
    with pytest.raises(GraderFault, match="each have a SIZE"):
        shared_start(stubs)


def test_only_what_is_absent_or_too_old_is_installed(tmp_path, monkeypatch):
    pins = {"numpy": "2.4.0", "matplotlib": "3.11.0", "pytest": "9.0.1", "rich": "13.9.4"}
    (tmp_path / "requirements").write_text("\n".join(pins))
    (tmp_path / "constraints").write_text("\n".join(f"{n}=={v}" for n, v in pins.items()))
    for name, version in {"numpy": "2.0.2", "matplotlib": "3.10.0", "pytest": "8.4.2"}.items():
        (folder := tmp_path / f"{name}-{version}.dist-info").mkdir()
        (folder / "METADATA").write_text(f"Name: {name}\nVersion: {version}\n")
    monkeypatch.setattr(environment, "REQUIREMENTS", tmp_path / "requirements")
    monkeypatch.setattr(environment, "CONSTRAINTS", tmp_path / "constraints")
    monkeypatch.setattr(environment, "manifest", dict)
    with monkeypatch.context() as patch:
        patch.setattr("sys.path", [str(tmp_path)])
        assert environment.missing() == ["pytest", "rich"]


def test_the_oldest_versions_are_those_that_the_project_asks_for():
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    for name, version in environment.OLDEST.items():
        assert f"{name}>={'.'.join(map(str, version))}" in needs
