"""What holds for every assignment. `make verify` goes on to the mistakes and other solutions."""

import pytest

from autograder.course.student_files import regenerate
from autograder.result import Status
from autograder.submission.locating import locate
from tests.support import COURSE, ROOT, SHARED, SHIPPED, lost, needs_shared

every_assignment = pytest.mark.parametrize("name", COURSE.names)


@every_assignment
@pytest.mark.parametrize("data", [None, pytest.param(SHARED / "data", marks=needs_shared)])
def test_the_reference_gets_full_marks(grader_of, name, data):
    grader = grader_of(name, data)
    result = grader.grade(ROOT / "solutions" / name)
    assert not lost(result)
    assert {row.status for row in result.rows} == {Status.PASSED}
    assert result.score == grader.assignment.manifest.autograded_points


@every_assignment
def test_the_stubs_are_not_started(grader_of, name):
    result = grader_of(name).grade(ROOT / "assignments" / name)
    assert result.score == 0
    assert {row.status for row in result.rows} == {Status.NOT_STARTED}
    assert not any(row.files for row in result.written)


@every_assignment
def test_the_stubs_are_up_to_date(grader_of, name):
    assert regenerate(grader_of(name).assignment, write=False) == {}


@pytest.mark.parametrize("name", SHIPPED)
def test_there_are_enough_mistakes_and_other_solutions(grader_of, name):
    assignment = grader_of(name).assignment
    assert len(assignment.solution.mistakes) >= (10 if name == "decoding" else 20)
    assert len(list(assignment.source.glob("correct/*/"))) >= 3


def breaking(part):
    return f"\n{part} = lambda *given: 1 / 0\n" if "." in part else f"\ndef {part}(*given): 1 / 0\n"


@pytest.mark.parametrize("name", SHIPPED)
@pytest.mark.parametrize("depth", ["first", "all"])
def test_a_beginners_broken_parts_cost_only_themselves(grader_of, name, depth):
    """Its functions pass lists to each other, where the reference's pass arrays."""
    grader = grader_of(name)
    manifest, folder = grader.assignment.manifest, grader.assignment.source / "correct/from_handout"
    parts = {part for parts in manifest.builds_on.values() for part in parts}
    broken = parts if depth == "all" else parts - set(manifest.builds_on)
    files = {file: (folder / file).read_bytes() for file in manifest.modules}
    for part in broken:
        files[manifest.module_of[part]] += breaking(part).encode()
    result = grader.grade(locate(grader.assignment, files))
    assert lost(result) & set(manifest.module_of) == broken
