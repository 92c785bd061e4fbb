"""`verify` on the starter, with no mistake listed."""

import pytest

from autograder.cli.authors import new
from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.grading.grader import Grader
from autograder.verification.slips import try_slips
from autograder.verification.trials import verify_assignment

HEAD = "from autograder.checks import check\n"
CHECK = '@check("{}", points={}, problem=1)\ndef test_{}(student):\n    "Works."\n    {}\n'


@pytest.fixture
def source(tmp_path):
    (tmp_path / "solutions/old").mkdir(parents=True)
    (tmp_path / "solutions/old/assignment.toml").write_text("order = 1")
    new("gc", tmp_path)
    (tmp_path / "solutions/gc/mistakes.toml").unlink()
    return tmp_path / "solutions/gc"


def loaded(source):
    return Assignment(Course(source.parents[1]), "gc")


def gaps(source):
    return [gap for each in verify_assignment(loaded(source)) for gap in each.gaps]


def slips_with(launcher, source, *lines):
    """With these lines as the only checks."""
    (source / "checks/test_public.py").unlink(missing_ok=True)
    checks = (CHECK.format("richest_window", 1, n, line) for n, line in enumerate(lines))
    (source / "checks/test_hidden.py").write_text(HEAD + "".join(checks))
    return try_slips("richest_window", Grader(launcher, loaded(source)))


def test_no_mistake_has_to_be_listed(source):
    assert gaps(source) == []


def test_a_slip_that_passes_is_named_with_a_call_that_closes_the_gap(launcher, source):
    cases = [("ATGCATA", 2), ("GCATAT", 2), ("ATAGC", 2), ("ATGCGAT", 2)]
    [gap] = [
        g
        for g in slips_with(launcher, source, f"student.agrees({cases})").gaps
        if "is always 2" in g
    ]
    call = gap.splitlines()[1].split("richest_window")[1]
    mended = slips_with(launcher, source, f"student.agrees([*{cases}, {call}])")
    assert "is always 2" not in str(mended)


def test_a_call_that_the_handout_rules_out_is_no_gap(launcher, source):
    check = 'student.agrees([("ATGCATA", 2), ("GCATAT", 2), ("ATAGC", 2), ("ATGCGAT", 2)])'
    (source / "checks/domains.py").unlink()
    assert "is always 2" in str(slips_with(launcher, source, check).gaps)
    (source / "checks/domains.py").write_text("def richest_window(s, w): return w == 2 <= len(s)")
    found = slips_with(launcher, source, check)
    assert "is always 2" in str(found.notes) and "is always 2" not in str(found.gaps)


def test_a_check_without_cases_gets_notes(launcher, source):
    found = slips_with(launcher, source, 'assert student.call("ATGCA", 2) >= 0')
    assert not found.gaps and "the lowest is taken" in str(found.notes)


def test_a_file_that_a_script_writes_has_to_be_listed(source):
    with (source / "composition.py").open("a") as module:
        module.write('if __name__ == "__main__":\n    for name in "ab": open(f"{name}.txt", "w")\n')
    manifest = source / "assignment.toml"
    manifest.write_text('scripts = ["composition.py"]\nmakes = ["a.txt"]\n' + manifest.read_text())
    assert [gap.split()[0] for gap in gaps(source)] == ["b.txt"]
