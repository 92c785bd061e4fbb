import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.course.assignment import Assignment
from autograder.course.stubs import BEGIN, END, PLACEHOLDER, make_stub
from autograder.course.student_files import regenerate
from autograder.errors import GraderFault
from tests.support import autograder


def function(*lines):
    return "def f(x):\n" + "".join(f"    {line}\n" for line in lines)


def test_blocks_go_and_everything_else_stays():
    helper = f"{BEGIN}\ndef secret():\n    return 1\n\n\n{END}\n"
    body = function(f'"""Say {BEGIN}."""', "y = 1", BEGIN, "# why", "if x:", "    return 2", END)
    stub = make_stub(helper + body, "m.py", ["f"])
    assert stub == function(f'"""Say {BEGIN}."""', "y = 1", PLACEHOLDER)


@pytest.mark.parametrize(
    ("lines", "complaint"),
    [
        ((BEGIN, "return 1"), "line 2: .* never closed"),
        (("return 1", END), "line 3: expected"),
        ((BEGIN, BEGIN, "return 1", END), "line 3: expected"),
        (("# BEGIN SOLUTON", "return 1", "# END SOLUTON"), "line 2: expected"),
        (("#begin solution", "return 1", "#end solution"), "line 2: expected"),
        ((f"return 1  {BEGIN}", END), "line 2: expected"),
        (("return 1",), "f has no"),
        ((BEGIN, END, "return 1"), "whole statements"),
        ((BEGIN, "return (1,", END, "2)"), "whole statements"),
        (("y = (1,", BEGIN, "2)", "return y", END), "whole statements"),
        (("if x:", f"    {BEGIN}", "    x = 1", "return x", END), "whole statements"),
    ],
)
def test_a_bad_marker_is_an_error(lines, complaint):
    with pytest.raises(GraderFault, match=complaint):
        make_stub(function(*lines), "m.py", ["f"])


@given(st.data())
def test_no_slip_in_both_markers_lets_a_helper_through(data):
    def slip(marker):
        at = data.draw(st.integers(2, len(marker) - 1))
        return marker[:at] + data.draw(st.sampled_from(["", "x", "_", "  "])) + marker[at + 1 :]

    with pytest.raises(GraderFault):
        make_stub(f"{slip(BEGIN)}\nsecret = 1\n{slip(END)}\n", "m.py", [])


def test_regenerating_updates_stubs_but_never_typed_work(toy_copy):
    regenerate(Assignment(toy_copy, "toy"), write=True)
    folder, source = toy_copy.root / "assignments/toy", toy_copy.source("toy")
    assert {path.name for path in folder.rglob("*") if path.is_file()} == {
        *("sums.py", "other.py", "answers.toml", "FLAG.txt", "README.problem2.txt", "numbers.txt"),
        *("handout.md", "test_public.py", ".generated.json"),
    }
    assert "0.33" not in (folder / "answers.toml").read_text()
    assert autograder("stubs", "--check", "--course", toy_copy.root).returncode == 0

    (folder / "sums.py").write_text("my work")
    for name in ("sums.py", "other.py"):
        (source / name).write_text("# new\n" + (source / name).read_text())
    stale = autograder("stubs", "--check", "--course", toy_copy.root)
    assert (stale.returncode, "other.py: stale" in stale.stdout) == (1, True)
    for _ in range(2):
        assert "sums.py: someone has typed" in autograder("stubs", "--course", toy_copy.root).stdout
        assert (folder / "sums.py").read_text() == "my work"
    assert (folder / "other.py").read_text().startswith("# new")
